// The one queue of requests. Nobody tells it to send: it compares what the store holds with what it should hold.
//
// A job is `{ id, field, key, run }`. Its `key` spells out the inputs, and the result of `run({ signal, onProgress })`
// goes with that key into the record's field. A job is due while the field holds another key. So the last entry
// wins, a request that is no longer wanted is cancelled, and a failure leaves the earlier result where it is.
// A job that `saves` is never cancelled, so that two saves cannot overtake each other.
// One that is `onlyToShow` holds up no download. One with no inputs has the key 1.
import { SETTINGS } from "./store.js";

// How many requests may be under way for one of these to start. Hung ones never block the photo on show.
const ROOM = { onShow: Infinity, current: 4, inList: 3, other: 2 };

const slotOf = ({ id, field }) => `${id} ${field}`;

export class Queue {
  /** Whether a result that a file could hold is still on its way. */
  busy = false;
  #due = new Map(); // by slot, as are the next two
  #running = new Map();
  #failed = new Map();
  #dueByPhoto = new WeakMap();
  #settings = null;
  #waiting = [];

  /** `source` lists the jobs: `jobsOf(photo)`, `urgentJobs()`, and `jobsInList(photo)` for the photos in view. */
  constructor(store, source, jobsOnShow) {
    Object.assign(this, { store, source, jobsOnShow });
    store.subscribe(() => this.#update());
  }

  /** Null if the field is up to date; otherwise `{ error }`, `{ progress }` or, while it waits, `{}`. */
  stateOf(id, field) {
    const slot = slotOf({ id, field });
    if (!this.#due.has(slot)) return null;
    return { error: this.#failed.get(slot)?.error, progress: this.#running.get(slot)?.progress };
  }

  get failures() {
    return [...this.#failed.values()];
  }

  get unsaved() {
    return (
      [...this.#due.values()].some(({ job }) => job.saves) || [...this.#running.values()].some(({ saves }) => saves)
    );
  }

  retry() {
    this.#failed.clear();
    this.store.show({});
  }

  /** Resolves once the queue is no longer `busy`. */
  settled() {
    return new Promise((resolve) => {
      this.#waiting.push(resolve);
      this.store.show({});
    });
  }

  #update() {
    this.#due = this.#listDue();
    const wanted = (slot, { key }) => this.#due.get(slot)?.job.key === key;
    for (const [slot, failure] of this.#failed) if (!wanted(slot, failure)) this.#failed.delete(slot);
    for (const [slot, request] of this.#running) {
      if (wanted(slot, request) || request.saves) continue;
      request.controller.abort();
      this.#running.delete(slot);
    }
    this.busy = false;
    for (const [slot, { job, room }] of this.#due) {
      if (this.#failed.has(slot)) continue;
      if (!job.onlyToShow) this.busy = true;
      if (!this.#running.has(slot) && this.#running.size < room) this.#run(slot, job);
    }
    if (!this.busy) for (const resolve of this.#waiting.splice(0)) resolve();
  }

  /** Most urgent first. */
  #listDue() {
    const { store, source } = this;
    const isDue = ({ id, field, key }) => store.get(id)[field]?.key !== key;
    if (this.#settings !== store.get(SETTINGS)) this.#dueByPhoto = new WeakMap();
    this.#settings = store.get(SETTINGS);
    const dueOf = (photo) => {
      if (!this.#dueByPhoto.has(photo)) this.#dueByPhoto.set(photo, source.jobsOf(photo).filter(isDue));
      return this.#dueByPhoto.get(photo);
    };
    const others = store.photos.flatMap(dueOf);
    const inView = store.screen.inView.map((id) => store.get(id)).filter(({ removed }) => !removed);
    const due = new Map();
    for (const [room, jobs] of [
      [ROOM.onShow, this.jobsOnShow().filter(isDue)],
      [ROOM.current, [...(store.photo ? dueOf(store.photo) : []), ...source.urgentJobs().filter(isDue)]],
      [ROOM.inList, inView.flatMap((photo) => source.jobsInList(photo)).filter(isDue)],
      [ROOM.other, others.filter(({ field }) => field === "view")], // an answer is not shown until it has its view
      [ROOM.other, others.filter(({ onlyToShow }) => !onlyToShow)],
      [ROOM.other, others],
    ]) {
      for (const job of jobs) if (!due.has(slotOf(job))) due.set(slotOf(job), { job, room });
    }
    return due;
  }

  async #run(slot, { id, field, key, run, saves }) {
    const request = { key, saves, controller: new AbortController(), progress: 0 };
    const { signal } = request.controller;
    const onProgress = (share) => {
      request.progress = share;
      this.store.show({});
    };
    this.#running.set(slot, request);
    try {
      const result = await run({ signal, onProgress });
      if (!signal.aborted) this.store.change({ [id]: { [field]: { ...result, key } } });
    } catch (error) {
      if (!signal.aborted) this.#failed.set(slot, { id, field, key, saves, error });
      // A save may have arrived although its reply did not, so nothing counts as saved now.
      if (saves) this.store.change({ [id]: { [field]: { ...this.store.get(id)[field], key: null } } });
    }
    if (!signal.aborted) this.#running.delete(slot);
    this.store.show({});
  }
}
