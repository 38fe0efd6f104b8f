// The list of photos, worst first, with each one's progress.
import { element } from "./dom.js";
import { verdict } from "./wording.js";

export class PhotoList {
  #items = new WeakMap();

  constructor(list, onPick) {
    Object.assign(this, { list, onPick });
  }

  /** Items are kept and moved, not rebuilt, so that focus and a press in progress survive an update. */
  show(photos, current) {
    const items = photos.map((photo) => this.#update(photo, photo === current));
    if (items.length === this.list.children.length && items.every((item, at) => item === this.list.children[at])) return;
    const focused = document.activeElement;
    this.list.replaceChildren(...items);
    if (this.list.contains(focused)) focused.focus({ preventScroll: true });
  }

  #update(photo, isCurrent) {
    if (!this.#items.has(photo)) {
      const parts = [element("bdi", {}, photo.file.name), element("span"), element("progress", { ariaHidden: "true" })];
      const properties = { className: "photo", title: photo.file.name, onclick: () => this.onPick(photo) };
      this.#items.set(photo, element("li", {}, element("button", properties, photo.thumbnail, ...parts)));
    }
    const item = this.#items.get(photo);
    const [, , words, progress] = item.firstChild.children;
    const troubled = photo.state === "failed" || photo.answer?.quality.usable === false;
    item.firstChild.ariaCurrent = String(isCurrent);
    Object.assign(words, { textContent: stateOf(photo), className: troubled ? "muted troubled" : "muted" });
    progress.hidden = photo.state !== "sending";
    if (photo.progress < 1) progress.value = photo.progress;
    else progress.removeAttribute("value");
    return item;
  }
}

export function stateOf({ state, progress, answer }) {
  if (state === "sending") return progress < 1 ? `Sending, ${Math.round(100 * progress)}%` : "Inspecting";
  return { waiting: "Waiting", failed: "Not judged" }[state] ?? verdict(answer);
}
