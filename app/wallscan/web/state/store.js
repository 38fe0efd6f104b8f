// All of the page's state. Panels write here and draw from here, and keep nothing of their own.
//
// A record is a plain object that is replaced, never changed. Each photo has one, which holds what the inspector
// entered and the results that the queue fetched for it. A patch is `{ [record's id]: { field: value } }`.
const UNDO_STEPS = 1000;

export const SETTINGS = "settings";
export const TITLE_PAGE = "title-page";
export const THIS_TAB = "this-tab"; // results that are not kept, such as those that only the photo on show needs

export const titlePageOf = ({ title = "", client = "", site = "", inspector = "", conclusion = "" }) => ({
  title,
  client,
  site,
  inspector,
  conclusion,
});

export class Store {
  /** What lasts only as long as the tab: the photo on show, the tool, the picked finding, the notice. */
  screen = { current: null, tool: null, picked: null, hidden: [], inView: [], notice: null };
  /** Called with each patch, to make it last. */
  keep = () => {};
  #records = new Map();
  #history = [];
  #listeners = [];
  #photos = null;
  #announced = false;

  get(id) {
    if (!this.#records.has(id)) this.#records.set(id, { id });
    return this.#records.get(id);
  }

  /** Worst first, by the automatic answer, so that correcting a photo does not move it. */
  get photos() {
    const rank = ({ judged }) => judged?.severity ?? 0.01;
    return (this.#photos ??= [...this.#records.values()]
      .filter(({ name, removed }) => name !== undefined && !removed)
      .sort((a, b) => rank(b) - rank(a) || a.added - b.added));
  }

  /** The photo on show. */
  get photo() {
    const photo = this.#records.get(this.screen.current);
    return photo?.name === undefined || photo.removed ? undefined : photo;
  }

  /** The findings of the photo on show, as the service laid them out, once they are read. */
  get view() {
    const { view } = this.get(THIS_TAB);
    return view && view.photo === this.photo?.id ? view.content : undefined;
  }

  get lastEdit() {
    return this.#history.at(-1);
  }

  /** What a job fetched, unless that was for other inputs. */
  resultIn({ id, field, key }) {
    const result = this.get(id)[field];
    return result?.key === key ? result : undefined;
  }

  subscribe(listener) {
    this.#listeners.push(listener);
    this.#announce();
  }

  show(fields) {
    this.screen = { ...this.screen, ...fields };
    this.#announce();
  }

  choose(photo) {
    this.show({ current: photo?.id, picked: null, rowCounts: null });
  }

  /** Take in what is kept already: at the start, or from another tab. */
  load(patch) {
    for (const [id, fields] of Object.entries(patch)) this.#records.set(id, { ...this.get(id), ...fields });
    if (Object.keys(patch).some((id) => id !== THIS_TAB)) this.#photos = null;
    this.#announce();
  }

  change(patch) {
    this.load(patch);
    this.keep(patch);
  }

  /** A change that `undo` takes back. `label` says what it was. */
  edit(label, patch) {
    const before = (id, fields) => Object.fromEntries(Object.keys(fields).map((name) => [name, this.get(id)[name]]));
    const undo = Object.fromEntries(Object.entries(patch).map(([id, fields]) => [id, before(id, fields)]));
    this.#history = [...this.#history.slice(1 - UNDO_STEPS), { label, undo, current: this.screen.current }];
    this.change(patch);
  }

  editPhoto(label, fields) {
    this.edit(label, { [this.photo.id]: fields });
  }

  /** Take back the last edit, and show the photo that it was made on. */
  undo() {
    const edit = this.#history.pop();
    if (!edit) return;
    this.change(edit.undo);
    this.show({ current: edit.current, picked: null, notice: null });
  }

  /** Many changes in one task make one update. */
  #announce() {
    if (this.#announced) return;
    this.#announced = true;
    queueMicrotask(() => {
      this.#announced = false;
      if (!this.photo && this.photos.length) this.screen = { ...this.screen, current: this.photos[0].id };
      for (const listener of this.#listeners) listener();
    });
  }
}
