// The source for photos that are added on the page. They stay in this browser, and the service keeps nothing.
import { defaultOptions } from "../served.js";
import { form, parse } from "./api.js";
import { reportOn } from "./report.js";
import { reviewOf } from "./review.js";
import { fromBase64, readFile } from "./saved-file.js";
import { Storage } from "./storage.js";
import { SETTINGS, THIS_TAB, TITLE_PAGE, titlePageOf } from "./store.js";

const THUMBNAIL_PX = 104;
const NEED_NO_PIXELS = ["reject", "gauge", "note"];

export class Inspection {
  holdsPhotos = true;

  constructor(store, api) {
    Object.assign(this, { store, api, storage: new Storage(store) });
  }

  get unsaved() {
    return this.storage.unsaved;
  }

  load() {
    return this.storage.open();
  }

  retry() {
    this.storage.retry();
  }

  add(files) {
    const added = newRecords(files.map((file) => ({ name: file.name, file })));
    this.store.change(added);
    this.store.choose({ id: Object.keys(added)[0] });
    navigator.storage?.persist(); // or the browser may clear the photos when its disk runs low
  }

  clear(label = "New inspection", instead = {}) {
    const removed = Object.fromEntries(this.store.photos.map(({ id }) => [id, { removed: true }]));
    this.store.edit(label, { ...removed, [TITLE_PAGE]: titlePageOf({}), ...instead });
  }

  optionsOf(photo) {
    const { model, crack_rating, bughole_rating, metadata } = this.store.get(SETTINGS);
    const options = Object.entries({ model, crack_rating, bughole_rating, metadata, ...photo.scale });
    return Object.fromEntries(options.filter(([, value]) => value));
  }

  /** The automatic answer, then the review of it with its view, and the picture. */
  jobsOf(photo) {
    const { id, file, areas, judged } = photo;
    const options = this.optionsOf(photo);
    const inspect = async (request) => {
      const answer = await (needsModel(judged, options, areas)
        ? this.inspect(file, { ...options, thumbnail: true }, areas, request)
        : this.#rescale(photo, options, request));
      return { thumbnail: judged?.thumbnail, ...judgedOf(await parse(answer), options, areas) };
    };
    const inspection = { id, field: "judged", key: keyOf(options, areas), run: inspect };
    if (!judged) return [inspection];
    const { steps, checked } = reviewOf(photo);
    const run = (request) => this.#view(photo, { steps, checked }, request);
    return [
      inspection,
      { id, field: "view", key: JSON.stringify([judged.key, steps, checked]), run },
      this.#pictureJob(photo),
    ];
  }

  urgentJobs() {
    const run = (request) => this.api.json("v1/models", request);
    return [{ id: THIS_TAB, field: "catalogue", key: 1, onlyToShow: true, run }];
  }

  jobsInList(photo) {
    if (!photo.picture) return photo.judged ? [this.#pictureJob(photo)] : [];
    return [{ id: photo.id, field: "thumbnail", key: 1, onlyToShow: true, run: () => thumbnailOf(photo.picture.blob) }];
  }

  /** The record and field that hold a photo's picture, and the key that it must have. */
  pictureSlot({ id }) {
    return { id, field: "picture", key: 1 };
  }

  inspect(file, query, training_areas, request) {
    return this.api.call("v1/inspect", { query, body: form({ file, training_areas }), ...request });
  }

  /** Always from the service: a browser may turn, colour or crop a file otherwise than the one that judged it. */
  async picture(file, request) {
    return { blob: await this.api.call("v1/preview", { body: form({ file }), ...request }) };
  }

  report(format, queue) {
    return reportOn(this.store, this.api, queue, format);
  }

  async overlay({ file, view }) {
    const body = form({ file, answer: view.automatic, review: view.review });
    return fromBase64((await this.api.json("v1/review", { query: { overlay: true }, body })).overlay_jpeg);
  }

  /** The saved inspection takes the place of this one. Its answers stand: nothing is judged again. */
  async open(file) {
    const { header, photos } = await readFile(file, recordOf);
    const { model, crack_rating, bughole_rating, metadata } = header.page?.settings ?? {};
    const added = newRecords(photos);
    this.store.load(Object.fromEntries(Object.entries(added).map(([id, photo]) => [id, { ...photo, removed: true }])));
    this.clear(`Open ${file.name}`, {
      ...Object.fromEntries(Object.keys(added).map((id) => [id, { removed: false }])),
      [TITLE_PAGE]: titlePageOf(header.title_page ?? {}),
      [SETTINGS]: { model, crack_rating, bughole_rating, metadata },
    });
  }

  #pictureJob(photo) {
    return { ...this.pictureSlot(photo), onlyToShow: true, run: (request) => this.picture(photo.file, request) };
  }

  /** A new scale or rating needs no model, and mostly no upload. What is not named would stay as it was. */
  #rescale({ file, judged: { answer, hasCards } }, options, request) {
    const query = { ...defaultOptions, ...options, model: undefined, metadata: undefined };
    return this.api.call("v1/review", {
      query,
      body: form({ answer, file: (hasCards || options.distance_mm) && file }),
      ...request,
    });
  }

  async #view({ file, judged }, review, request) {
    let { answer } = judged;
    if (review.steps.length || review.checked) {
      const measures = review.steps.some(({ action }) => !NEED_NO_PIXELS.includes(action));
      answer = await this.api.call("v1/review", { body: form({ answer, review, file: measures && file }), ...request });
    }
    const blob = await this.api.call("page/view", { body: form({ answer }), ...request });
    const { summary, troubled, severity } = await parse(blob);
    return { automatic: judged.answer, review, answer, blob, summary, troubled, severity };
  }
}

const keyOf = (options, areas) => JSON.stringify([options, areas]);

/**
 * An automatic answer as a blob, what it was made with, and the little of it that is needed unread.
 * Only reports need its thumbnail, so that is kept apart and does not travel with each correction.
 */
function judgedOf({ thumbnail_jpeg, ...answer }, options, areas) {
  return {
    key: keyOf(options, areas),
    answer: new Blob([JSON.stringify(answer)]),
    ...(thumbnail_jpeg && { thumbnail: new Blob([JSON.stringify(thumbnail_jpeg)]) }),
    options,
    areas,
    severity: answer.severity,
    hasCards: Boolean(answer.cards),
  };
}

/** A photo's record, from its line in a saved file. */
function recordOf({ file, element, note, options = {}, training_areas, answer, thumbnail_jpeg, review, page, content }) {
  const { scale, scaleDraft, paint, areas, sketch } = page ?? {};
  const judged = answer && judgedOf({ thumbnail_jpeg, ...answer }, options, training_areas);
  const marks = { scale, scaleDraft, paint, areas, sketch, steps: review?.steps, checked: review?.checked };
  return { name: String(file), file: content, element, note, judged, ...marks };
}

function needsModel(judged, options, areas) {
  const modelInputs = ({ model, metadata }, marked) => JSON.stringify([model, metadata, marked]);
  return !judged || modelInputs(judged.options, judged.areas) !== modelInputs(options, areas);
}

/** Not crypto.randomUUID, which a page without HTTPS lacks. */
function newRecords(photos) {
  const id = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  const now = 1000 * Date.now();
  return Object.fromEntries(photos.map((photo, at) => [`p${id()}`, { ...photo, added: now + at }]));
}

async function thumbnailOf(picture) {
  const bitmap = await createImageBitmap(picture);
  const side = Math.min(bitmap.width, bitmap.height);
  const context = new OffscreenCanvas(THUMBNAIL_PX, THUMBNAIL_PX).getContext("2d");
  context.imageSmoothingQuality = "high";
  const corner = [(bitmap.width - side) / 2, (bitmap.height - side) / 2];
  context.drawImage(bitmap, ...corner, side, side, 0, 0, THUMBNAIL_PX, THUMBNAIL_PX);
  bitmap.close();
  return { blob: await context.canvas.convertToBlob({ type: "image/jpeg" }) };
}
