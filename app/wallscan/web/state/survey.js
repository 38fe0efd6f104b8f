// The source for a survey on disk, as `wallscan review` serves it. Each edit is saved into the survey's folder.
import { parse } from "./api.js";
import { reviewOf } from "./review.js";
import { THIS_TAB, TITLE_PAGE, titlePageOf } from "./store.js";

const PICTURES_KEPT = 4;
const REPORT_SILENCE_MS = 1_800_000;

const json = (value) => new Blob([JSON.stringify(value)], { type: "application/json" });

export class Survey {
  holdsPhotos = false;
  unsaved = false; // the queue knows of the saves that are due

  constructor(store, api) {
    Object.assign(this, { store, api });
  }

  async load() {
    const { photos, title_page } = await this.api.json("survey");
    const entered = titlePageOf(title_page);
    this.store.load({
      ...Object.fromEntries(photos.map((photo, id) => [id, { ...photo, added: id }])),
      [TITLE_PAGE]: entered,
      [THIS_TAB]: { titlePage: { key: JSON.stringify(entered) } },
    });
  }

  retry() {}

  /** Only a photo that was edited has jobs of its own, so a survey's size costs nothing. */
  jobsOf(photo) {
    if (!["steps", "checked", "note"].some((field) => field in photo)) return [];
    const review = reviewOf(photo);
    const save = async ({ signal }) => {
      const { saved, stored } = this.store.get(photo.id);
      const query = { revision: saved?.revision ?? stored.revision };
      const reply = await this.api.json(`survey/${photo.id}/review`, {
        method: "PUT",
        query,
        body: json(review),
        signal,
      });
      if (reply.notice) this.store.show({ notice: { text: reply.notice } });
      return reply;
    };
    return [
      { id: photo.id, field: "saved", key: JSON.stringify(review), saves: true, run: save },
      this.#viewJob(photo),
    ];
  }

  /** The photo on show, and the next one so that it is there at once. */
  urgentJobs() {
    const { photos, photo } = this.store;
    const at = photos.indexOf(photo);
    const titlePage = titlePageOf(this.store.get(TITLE_PAGE));
    const save = () => this.api.json("survey/title-page", { method: "PUT", body: json(titlePage) });
    return [
      { id: THIS_TAB, field: "titlePage", key: JSON.stringify(titlePage), saves: true, run: save },
      ...photos
        .slice(at, at + 2)
        .filter(({ error }) => !error)
        .flatMap((each) => [
          this.#fetchJob({ id: each.id, field: "stored", key: 1 }, each, "review", parse),
          ...(each.stored ? [this.#viewJob(each)] : []),
          this.#fetchJob(this.pictureSlot(each), each, "picture"),
        ]),
    ];
  }

  jobsInList(photo) {
    if (photo.error) return [];
    return [
      this.#fetchJob({ id: photo.id, field: "brief", key: 1 }, photo, "brief", parse),
      this.#fetchJob({ id: photo.id, field: "thumbnail", key: 1 }, photo, "thumbnail"),
    ];
  }

  /** The pictures take turns in a few fields, so that memory does not grow with the photos seen. */
  pictureSlot({ id }) {
    return { id: THIS_TAB, field: `picture${id % PICTURES_KEPT}`, key: id };
  }

  async report(format, queue) {
    if (queue.unsaved) throw new Error("Your latest changes are not saved yet, so the report would lack them.");
    return { blob: await this.api.call(`survey/report/${format}`, { method: "POST", silenceMs: REPORT_SILENCE_MS }) };
  }

  overlay(photo) {
    return this.api.call(`survey/${photo.id}/overlay`, { body: json(reviewOf(photo)) });
  }

  #fetchJob(slot, photo, path, read = (blob) => ({ blob })) {
    return {
      ...slot,
      onlyToShow: true,
      run: async (request) => read(await this.api.call(`survey/${photo.id}/${path}`, request)),
    };
  }

  #viewJob(photo) {
    const { steps } = reviewOf(photo);
    const run = async (request) => {
      const blob = await this.api.call(`survey/${photo.id}/view`, { body: json({ steps }), ...request });
      const { summary, troubled } = await parse(blob);
      return { review: { steps }, blob, summary, troubled };
    };
    return { id: photo.id, field: "view", key: JSON.stringify(steps), run };
  }
}
