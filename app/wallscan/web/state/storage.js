// Keeps the store's records in this browser, and in step between its tabs.
//
// Each field is an entry of its own, so that a small edit does not write the photo again, and two tabs that change
// different things do not undo each other.
import { THIS_TAB } from "./store.js";

const TABLE = "fields";

const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = (event) => reject(event.target.error);
  });

export class Storage {
  #database = null;
  #unwritten = new Map(); // the entries that are being written, or could not be
  #name = `wallscan ${location.pathname}`;
  #tabs = new BroadcastChannel(this.#name);

  constructor(store) {
    this.store = store;
  }

  get unsaved() {
    return this.#unwritten.size > 0;
  }

  /** Fill the store, and keep what it is given from then on. Photos that were removed are now deleted. */
  async open() {
    this.store.keep = (patch) => this.#keep(patch);
    this.#tabs.onmessage = ({ data }) => this.store.load(data);
    try {
      const opening = indexedDB.open(this.#name);
      opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE, { keyPath: ["id", "field"] });
      this.#database = await resultOf(opening);
      const table = this.#database.transaction(TABLE, "readwrite").objectStore(TABLE);
      const records = {};
      for (const { id, field, value } of await resultOf(table.getAll())) (records[id] ??= {})[field] = value;
      for (const id of Object.keys(records).filter((id) => records[id].removed)) {
        table.delete(IDBKeyRange.bound([id], [id, []]));
        delete records[id];
      }
      this.store.load(records);
    } catch {
      this.store.show({ cannotKeep: true });
    }
  }

  /** Write again what could not be written. */
  retry() {
    this.#write([...this.#unwritten.values()]);
  }

  #keep({ [THIS_TAB]: _, ...patch }) {
    const entries = [];
    for (const id of Object.keys(patch)) {
      // A photo that is brought back is written whole, as another tab may have deleted it meanwhile.
      if ("removed" in patch[id] && !patch[id].removed) patch[id] = this.store.get(id);
      for (const [field, value] of Object.entries(patch[id])) entries.push({ id, field, value });
    }
    if (!entries.length) return;
    this.#tabs.postMessage(patch);
    this.#write(entries);
  }

  async #write(entries) {
    const nameOf = ({ id, field }) => `${id} ${field}`;
    for (const entry of entries) this.#unwritten.set(nameOf(entry), entry);
    try {
      const transaction = this.#database.transaction(TABLE, "readwrite");
      for (const entry of entries) transaction.objectStore(TABLE).put(entry);
      transaction.commit();
      await resultOf(transaction);
      for (const entry of entries)
        if (this.#unwritten.get(nameOf(entry)) === entry) this.#unwritten.delete(nameOf(entry));
      if (this.store.screen.cannotKeep && !this.unsaved) this.store.show({ cannotKeep: false });
    } catch {
      this.store.show({ cannotKeep: true });
    }
  }
}
