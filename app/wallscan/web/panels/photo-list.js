// The list of photos, worst first, with each one's progress. Only the rows near the view exist.
import { element, find, onChange, say, showBlob } from "../dom.js";
import { progressOf } from "../state/progress.js";
import { reviewOf } from "../state/review.js";

const SPARE_ROWS = 40; // on either side of those in view

export function photoList({ store, queue }) {
  const list = find("#photos");
  const rows = new Map(); // by id. They are kept and moved, so that focus and a press in progress survive an update.
  let view = [0, 0]; // where it starts and ends, in rows

  /** The list runs down a desk's screen, and across a phone's. */
  const measure = () => {
    const style = getComputedStyle(list);
    const [axis, room] = style.display === "flex" ? ["scrollLeft", list.clientWidth] : ["scrollTop", list.clientHeight];
    const rowPx = parseFloat(style.getPropertyValue("--row"));
    view = [list[axis] / rowPx, (list[axis] + room) / rowPx];
    return { axis, rowPx };
  };
  list.onscroll = () => {
    measure();
    store.show({});
  };
  new ResizeObserver(list.onscroll).observe(list);

  const arrange = (photos, first) => {
    const focused = document.activeElement;
    const ids = new Set(photos.map(({ id }) => id));
    for (const [id, row] of rows) if (!ids.has(id) && rows.delete(id)) row.remove();
    for (const [at, { id, name }] of photos.entries()) {
      if (!rows.has(id))
        rows.set(
          id,
          makeRow(name, () => store.choose({ id })),
        );
      const { item } = rows.get(id);
      if (list.children[at] !== item) list.insertBefore(item, list.children[at]);
      Object.assign(item, { ariaPosInSet: first + at + 1, ariaSetSize: store.photos.length });
    }
    list.style.setProperty("--before", first);
    list.style.setProperty("--after", store.photos.length - first - photos.length);
    if (list.contains(focused)) focused.focus({ preventScroll: true });
  };
  const draw = onChange((photos, start, end) => {
    const first = Math.max(Math.min(start, photos.length) - SPARE_ROWS, 0);
    arrange(photos.slice(first, end + SPARE_ROWS), first);
    const inView = photos.slice(start, end).map(({ id }) => id);
    if (inView.join() !== store.screen.inView.join()) store.show({ inView });
    const checked = photos.filter((photo) => reviewOf(photo).checked).length;
    say(find("#tally"), `${checked.toLocaleString("en")} of ${photos.length.toLocaleString("en")} checked`);
  });
  const drawView = () => draw(store.photos, Math.floor(view[0]), Math.ceil(view[1]));

  /** Not scrollIntoView, which moves the page too. */
  const reveal = onChange((id, at) => {
    if (id === undefined) return;
    const { axis, rowPx } = measure();
    list[axis] += rowPx * (Math.min(at - view[0], 0) + Math.max(at + 1 - view[1], 0));
    measure();
    const focused = list.contains(document.activeElement);
    drawView();
    if (focused) rows.get(id)?.item.firstChild.focus({ preventScroll: true });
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
    const current = store.photo;
    drawView();
    reveal(current?.id, store.photos.indexOf(current));
    for (const [id, row] of rows) {
      const { working, error } = progressOf(queue, store.get(id));
      row.update(store.get(id), id === current?.id, working, error);
    }
    list.ariaBusy = queue.busy ? "true" : null;
  };
}

function makeRow(name, onclick) {
  const [image, words] = [element("img", { alt: "" }), element("span")];
  const button = element(
    "button",
    { className: "photo", title: name, onclick },
    image,
    element("bdi", {}, name),
    words,
  );
  const item = element("li", {}, button);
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
  const remove = () => {
    showThumbnail(undefined);
    item.remove();
  };
  return { item, update, remove };
}
