// The list of photos, worst first, with each one's progress.
import { element, find, onChange, say, showBlob } from "../dom.js";
import { progressOf } from "../state/progress.js";
import { reviewOf } from "../state/review.js";

export function photoList({ store, queue }) {
  const list = find("#photos");
  const rows = new Map(); // by id. They are kept and moved, so that focus and a press in progress survive an update.
  const inView = new Set();
  const watcher = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) inView[isIntersecting ? "add" : "delete"](target.dataset.id);
    store.show({ inView: [...inView] });
  });

  const rowOf = ({ id, name }) => {
    if (!rows.has(id)) {
      rows.set(
        id,
        makeRow(id, name, () => store.choose({ id })),
      );
      watcher.observe(rows.get(id).item);
    }
    return rows.get(id);
  };

  const arrange = onChange((photos) => {
    const focused = document.activeElement;
    const items = new Set(photos.map((photo) => rowOf(photo).item));
    for (const item of [...list.children]) if (!items.has(item)) item.remove();
    let next = list.firstElementChild;
    for (const item of items) {
      // A row that has sunk is taken out, or every row below it would have to be moved above it.
      if (next && next !== item && next.nextElementSibling === item) next = detach(next);
      if (item === next) next = next.nextElementSibling;
      else list.insertBefore(item, next);
    }
    if (list.contains(focused)) focused.focus({ preventScroll: true });
    const checked = photos.filter((photo) => reviewOf(photo).checked).length;
    say(find("#tally"), `${checked.toLocaleString("en")} of ${photos.length.toLocaleString("en")} checked`);
  });

  const reveal = onChange((id) => {
    if (id === undefined) return;
    const { item } = rows.get(id);
    const [row, room] = [item.getBoundingClientRect(), list.getBoundingClientRect()];
    const beyond = (start, end) => Math.min(row[start] - room[start], 0) + Math.max(row[end] - room[end], 0);
    list.scrollBy(beyond("left", "right"), beyond("top", "bottom")); // not scrollIntoView, which moves the page too
    if (list.contains(document.activeElement)) item.firstChild.focus({ preventScroll: true });
  });

  list.onkeydown = (event) => {
    const at = store.photos.indexOf(store.photo);
    const steps = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 10, PageUp: -10 };
    const step = { ...steps, End: Infinity, Home: -Infinity }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    store.choose(store.photos[Math.min(Math.max(at + step, 0), store.photos.length - 1)]);
  };

  return () => {
    const { photos, photo: current } = store;
    arrange(photos);
    for (const photo of photos) {
      const { working, error } = progressOf(queue, photo);
      rows.get(photo.id).update(photo, photo === current, working, error);
    }
    reveal(current?.id, photos.indexOf(current));
  };
}

function detach(item) {
  const next = item.nextElementSibling;
  item.remove();
  return next;
}

function makeRow(id, name, onclick) {
  const [image, words] = [element("img", { alt: "" }), element("span")];
  const button = element(
    "button",
    { className: "photo", title: name, onclick },
    image,
    element("bdi", {}, name),
    words,
  );
  const item = element("li", {}, button);
  item.dataset.id = id;
  const showThumbnail = onChange((blob) => showBlob(image, blob));
  const update = onChange((photo, isCurrent, working, error) => {
    const { summary, troubled } = photo.view ?? photo.brief ?? {};
    const state = error ? (photo.view ? "Not up to date" : "Not judged") : working;
    const { checked } = reviewOf(photo);
    words.textContent = [checked && "✓ Checked", state, summary].filter(Boolean).join(" · ");
    words.className = error || troubled ? "muted troubled" : "muted";
    // Only the photo on show is a stop for the Tab key; the arrows move within the list.
    Object.assign(button, {
      ariaCurrent: String(isCurrent),
      ariaBusy: working ? "true" : null,
      tabIndex: isCurrent ? 0 : -1,
    });
    showThumbnail(photo.thumbnail?.blob);
  });
  return { item, update };
}
