// What went wrong, where it can be seen: a passing notice, and a banner that stays until its cause is gone.
import { counted, find, onChange, say } from "../dom.js";
import { Refusal } from "../state/api.js";

const UNDO_NOTICE_MS = 10_000;
const CANNOT_KEEP =
  "This browser cannot store the inspection: it is full, or in private mode. Save it under Report before you leave.";

export function notify(store, text) {
  store.show({ notice: text && { text } });
}

/** Tell of the last edit, with a button that takes it back. */
export function offerUndo(store, text) {
  const notice = { text, edit: store.lastEdit };
  store.show({ notice });
  setTimeout(() => store.screen.notice === notice && notify(store), UNDO_NOTICE_MS);
}

/** Run an action for a button: one at a time, and a failure becomes a notice. */
export async function busy(store, button, action) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  notify(store);
  try {
    await action();
  } catch (error) {
    notify(store, error.message);
  } finally {
    button.ariaBusy = null;
  }
}

export function notices({ store, queue, source }) {
  const retry = () => {
    source.retry();
    queue.retry();
  };
  find("#retry").onclick = retry;
  addEventListener("online", retry);
  addEventListener("beforeunload", (event) => (source.unsaved || queue.unsaved) && event.preventDefault());
  find("#close-notice").onclick = () => notify(store);
  find("#undo-notice").onclick = () => store.undo();
  // An open dialog covers the rest of the page, and shuts it off from the keyboard.
  const place = onChange((dialog) => (dialog ?? find("main")).prepend(find("#notices")));

  return () => {
    const { notice, cannotKeep, dialog } = store.screen;
    place(dialog && find(`#${dialog}`));
    find("#notice").hidden = !notice;
    say(find("#notice p"), notice?.text);
    find("#undo-notice").hidden = !notice?.edit || notice.edit !== store.lastEdit;
    const trouble = troubleOf(queue.failures) ?? (cannotKeep && CANNOT_KEEP);
    find("#trouble").hidden = !trouble;
    say(find("#trouble p"), trouble);
  };
}

/** A refusal concerns one photo, and is shown with it. */
function troubleOf(failures) {
  const unsaved = failures.find(({ saves }) => saves);
  if (unsaved) return `Your latest changes are not saved; keep this tab open. ${unsaved.error.message}`;
  const passing = failures.filter(({ error }) => !(error instanceof Refusal));
  const behind = new Set(passing.filter(({ field }) => ["judged", "view"].includes(field)).map(({ id }) => id)).size;
  const count = behind ? ` ${counted(behind, "photo")} ${behind === 1 ? "is" : "are"} not up to date.` : "";
  return passing.length ? passing[0].error.message + count : undefined;
}
