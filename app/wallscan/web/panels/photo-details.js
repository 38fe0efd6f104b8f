// The head of the details: the photo's name and state, its element and note, and checking or removing it.
import { fill, find, say } from "../dom.js";
import { progressOf } from "../state/progress.js";
import { reviewOf } from "../state/review.js";
import { notify, offerUndo } from "./notices.js";

const DOUBLE_TAP_MS = 700;

/** Mark the photo on show as checked, and go to the next that is not. */
export function checkAndGoOn(store) {
  const { photos, photo, view } = store;
  if (view && !reviewOf(photo).checked) store.editPhoto(`Check ${photo.name}`, { checked: true });
  const at = photos.indexOf(photo);
  const open = (each) => !each.error && !reviewOf(each).checked;
  const next = [...photos.slice(at + 1), ...photos.slice(0, at)].find(open);
  if (next) store.choose(next);
  else notify(store, "No other photo is left to check.");
}

/** The next photo takes this one's place, so the second tap of a double tap would act on one that was never seen. */
function once(action) {
  let last = -Infinity;
  return ({ timeStamp }) => {
    if (timeStamp - last < DOUBLE_TAP_MS) return;
    last = timeStamp;
    action();
  };
}

export function photoDetails({ store, queue, source }) {
  const [elementField, noteField, checkedBox] = ["#element", "#note", "#checked"].map(find);
  elementField.readOnly = !source.holdsPhotos;
  elementField.oninput = () => store.change({ [store.photo.id]: { element: elementField.value } });
  noteField.oninput = () => store.change({ [store.photo.id]: { note: noteField.value } });
  checkedBox.onchange = ({ target: { checked } }) => {
    store.editPhoto(`${checked ? "Check" : "Uncheck"} ${store.photo.name}`, { checked });
  };
  find("#check-next").onclick = once(() => checkAndGoOn(store));
  find("#remove").onclick = once(() => {
    const { photos, photo } = store;
    const at = photos.indexOf(photo);
    store.editPhoto(`Remove ${photo.name}`, { removed: true });
    store.choose(photos[at + 1] ?? photos[at - 1]);
    offerUndo(store, `${photo.name} is removed.`);
  });

  return () => {
    const { photo, view } = store;
    if (!photo) return;
    const { working, error } = progressOf(queue, photo);
    const picture = source.pictureSlot(photo);
    const pictureError = queue.stateOf(picture.id, picture.field)?.error?.message;
    const { note, checked } = reviewOf(photo);
    say(find("#name"), photo.name);
    say(find("#progress"), working ? `${working}…` : photo.view?.summary);
    const stale = error && view ? " What is shown is from before your last change." : "";
    say(find("#photo-error"), error ? error + stale : pictureError);
    find("#details").ariaBusy = String(Boolean(working));
    fill(elementField, photo.element);
    fill(noteField, note ?? "");
    checkedBox.checked = checked;
    checkedBox.disabled = !view;
    noteField.disabled = !(source.holdsPhotos || view);
  };
}
