// Keys that get a reviewer through the photos. They work wherever no text is being entered.
import { find } from "../dom.js";
import { pick, pickedFinding, reject } from "../state/review.js";
import { checkAndGoOn } from "./photo-details.js";

export function shortcuts({ store, tools }) {
  const goToPhoto = (step) => store.choose(store.photos[store.photos.indexOf(store.photo) + step] ?? store.photo);
  const goToFinding = (step) => {
    if (!store.view || tools[store.screen.tool]?.scenes) return; // the photo's own findings are not on show
    const { findings } = store.view;
    const at = findings.indexOf(pickedFinding(store));
    pick(store, at < 0 ? findings.at(Math.min(step, 0)) : findings[at + step], true);
  };
  const rejectAndGoOn = () => {
    const finding = pickedFinding(store);
    if (!finding) return;
    reject(store, finding);
    goToFinding(1);
  };
  const actions = {
    n: () => goToPhoto(1),
    p: () => goToPhoto(-1),
    j: () => goToFinding(1),
    k: () => goToFinding(-1),
    x: rejectAndGoOn,
    e: () => find("#editor")?.querySelector("button").focus(),
    c: () => store.view && checkAndGoOn(store),
    u: () => store.undo(),
  };

  document.onkeydown = (event) => {
    const { key, target, ctrlKey, metaKey, altKey, shiftKey, repeat } = event;
    if (store.screen.dialog) return;
    if (key === "Escape" && store.screen.tool) {
      find(`[data-tool=${store.screen.tool}]`).focus();
      return store.show({ tool: null });
    }
    if (key === "Escape") return find("#first .viewer").focus({ preventScroll: true });
    if (altKey || target.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=range])")) return;
    const action = ctrlKey || metaKey ? key === "z" && !shiftKey && actions.u : actions[key.toLowerCase()];
    if (!action || (repeat && "xc".includes(key.toLowerCase()))) return; // a key that is held down decides nothing
    event.preventDefault();
    action();
  };
  return () => {};
}
