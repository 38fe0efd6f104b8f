// The source for a survey on disk, as `wallscan review` serves it. Each edit is saved into the survey's folder.
import { survey as ADDRESS } from "../served.js";
import { Refusal, form, parse } from "./api.js";
import { merged, reviewOf } from "./review.js";
import { fromBase64 } from "./saved-file.js";
import { THIS_TAB, TITLE_PAGE, titlePageOf } from "./store.js";

const PICTURES_KEPT = 4;
const PAGE_PHOTOS = 1000;
const THUMBNAIL_PX = 256;
const REPORT_SILENCE_MS = 1_800_000;
const WORST_FIRST = ["defects", "undetermined", "failed", "intact"];
const STALE = 412;
const REPLACED = "This photo has been replaced in the survey. Reload the page.";
const MERGED = "This photo was also reviewed elsewhere. Both sets of changes are saved; reload to see them all.";

const json = (value) => new Blob([JSON.stringify(value)], { type: "application/json" });
const addressOf = (kind, { name }) => `${ADDRESS}/${kind}/${name.split("/").map(encodeURIComponent).join("/")}`;

export class Survey {
  holdsPhotos = false;
  unsaved = false; // the queue knows of the saves that are due
  #sentSteps = new Map(); // by photo: every step that this tab has tried to save

  constructor(store, api) {
    Object.assign(this, { store, api });
  }

  async load() {
    const photos = [];
    for (let after = ""; after !== undefined; ) {
      const page = await this.api.json(`${ADDRESS}/photos`, { query: { after, limit: PAGE_PHOTOS } });
      photos.push(...page.photos);
      after = page.next;
    }
    const rank = ({ status }) => WORST_FIRST.indexOf(status);
    photos.sort((a, b) => rank(a) - rank(b) || b.severity - a.severity);
    const entered = titlePageOf((await this.api.json(ADDRESS)).title_page);
    this.store.load({
      ...Object.fromEntries(photos.map((photo, id) => [id, { ...recordOf(photo), added: id }])),
      [TITLE_PAGE]: entered,
      [THIS_TAB]: { titlePage: { key: JSON.stringify(entered) } },
    });
  }

  retry() {}

  /** Only a photo that was edited has jobs of its own, so a survey's size costs nothing. */
  jobsOf(photo) {
    if (!["steps", "checked", "note"].some((field) => field in photo)) return [];
    const review = reviewOf(photo);
    const run = ({ signal }) => this.#save(this.store.get(photo.id), review, signal);
    return [{ id: photo.id, field: "saved", key: JSON.stringify(review), saves: true, run }, this.#viewJob(photo)];
  }

  /** The photo on show, and the next one so that it is there at once. */
  urgentJobs() {
    const { photos, photo } = this.store;
    const at = photos.indexOf(photo);
    const title_page = titlePageOf(this.store.get(TITLE_PAGE));
    const save = () => this.api.json(ADDRESS, { method: "PUT", body: json({ title_page }) });
    return [
      { id: THIS_TAB, field: "titlePage", key: JSON.stringify(title_page), saves: true, run: save },
      ...photos
        .slice(at, at + 2)
        .filter(({ error }) => !error)
        .flatMap((each) => [
          { id: each.id, field: "stored", key: 1, onlyToShow: true, run: (request) => this.#read(each, request) },
          ...(each.stored ? [this.#viewJob(each)] : []),
          this.#previewJob(this.pictureSlot(each), each),
        ]),
    ];
  }

  jobsInList(photo) {
    if (photo.error) return [];
    const brief = async (request) => {
      const { summary, troubled } = await this.#view(photo, undefined, request);
      return { summary, troubled };
    };
    return [
      { id: photo.id, field: "brief", key: 1, onlyToShow: true, run: brief },
      this.#previewJob({ id: photo.id, field: "thumbnail", key: 1 }, photo, { max_side_px: THUMBNAIL_PX }),
    ];
  }

  /** The pictures take turns in a few fields, so that memory does not grow with the photos seen. */
  pictureSlot({ id }) {
    return { id: THIS_TAB, field: `picture${id % PICTURES_KEPT}`, key: id };
  }

  async report(format, queue) {
    if (queue.unsaved) throw new Error("Your latest changes are not saved yet, so the report would lack them.");
    const query = { format: format === "csv" ? "findings" : format };
    return { blob: await this.api.call(`${ADDRESS}/report`, { query, silenceMs: REPORT_SILENCE_MS }) };
  }

  async overlay(photo) {
    const body = json({ ...reviewOf(photo), photo_sha256: photo.sha256 });
    const answer = await this.api.json(addressOf("answers", photo), { query: { overlay: true }, body });
    return fromBase64(answer.overlay_jpeg);
  }

  /** The stored review, and the `revision` that a save must name. */
  async #read(photo, request) {
    const stored = await this.#reviewCall(photo, request);
    if (stored.review.photo_sha256 !== photo.sha256) throw new Refusal(REPLACED);
    return stored;
  }

  /** What was changed here since the last save goes onto what is stored now, so that nobody's work is lost. */
  async #save(photo, mine, signal) {
    let stored = photo.saved?.review ? photo.saved : (photo.stored ?? (await this.#read(photo, { signal })));
    const base = photo.saved?.mine ?? stored.review;
    const known = [...(this.#sentSteps.get(photo.id) ?? stored.review.steps)];
    this.#sentSteps.set(photo.id, new Set([...known, ...mine.steps]));
    for (;;) {
      const review = merged({ ...base, steps: known }, mine, stored.review);
      const body = json({ ...review, photo_sha256: photo.sha256 });
      try {
        const saved = await this.#reviewCall(photo, { method: "PUT", body, ifMatch: stored.revision, signal });
        if (stored.isNew && JSON.stringify(review) !== JSON.stringify(mine)) this.store.show({ notice: { text: MERGED } });
        return { ...saved, mine };
      } catch (error) {
        if (error.status !== STALE) throw error;
        stored = { ...(await this.#read(photo, { signal })), isNew: true };
      }
    }
  }

  async #reviewCall(photo, request) {
    let revision;
    const onHeaders = (header) => (revision = header("ETag"));
    return { review: await this.api.json(addressOf("reviews", photo), { ...request, onHeaders }), revision };
  }

  #previewJob(slot, photo, query) {
    const run = async (request) => ({ blob: await this.api.call(addressOf("previews", photo), { query, ...request }) });
    return { ...slot, onlyToShow: true, run };
  }

  #viewJob(photo) {
    const { steps } = reviewOf(photo);
    const run = async (request) => {
      const view = await this.#view(photo, json({ steps, photo_sha256: photo.sha256 }), request);
      const blob = json({ ...view, notes: [photo.tableNote ?? [], view.notes].flat() });
      return { review: { steps }, blob, summary: view.summary, troubled: view.troubled };
    };
    return { id: photo.id, field: "view", key: JSON.stringify(steps), run };
  }

  /** With the review in `body`, or else the stored one. */
  async #view(photo, body, request) {
    const answer = await this.api.call(addressOf("answers", photo), { body, ...request });
    return this.api.json("page/view", { body: form({ answer }), ...request });
  }
}

function recordOf({ file, element, note, status, error, photo, checked }) {
  const brief = error ? null : { summary: status };
  return { name: file, element, tableNote: note, error, sha256: photo?.sha256, listed: { checked }, brief };
}
