// The steps of the photo's review, each of which can be taken out, and the button that undoes the last edit.
import { element, find, onChange, rebuild } from "../dom.js";
import { defects } from "../served.js";
import { reviewOf } from "../state/review.js";

function describe({ action, defect, to, width_mm, text }) {
  const name = defects[defect]?.name;
  return {
    reject: `${name}: rejected`,
    relabel: `${name}: changed to ${defects[to]?.name.toLowerCase()}`,
    join: `${name}: two joined`,
    draw: `${name}: drawn`,
    gauge: `${name}: gauge reading ${width_mm} mm`,
    note: `${name}: ${text ? `note “${text}”` : "note cleared"}`,
    exclude: "Area excluded",
  }[action];
}

export function corrections({ store }) {
  const undo = find("#undo");
  undo.onclick = () => store.undo();

  const list = onChange((steps, unmatched) => {
    find("#corrections").hidden = !steps?.length;
    const item = (step, at) => {
      const words = describe(step);
      const onclick = () => store.editPhoto(`Take out “${words}”`, { steps: steps.filter((each) => each !== step) });
      const button = element("button", {
        className: "quiet end",
        name: `step ${at}`,
        ariaLabel: `Take out ${words}`,
        onclick,
      });
      button.append("Take out");
      const missed = unmatched?.includes(at) && element("span", { className: "troubled" }, " (no such finding now)");
      return element("li", {}, element("span", {}, words, missed), button);
    };
    rebuild(find("#corrections ol"), () => (steps ?? []).map(item));
  });

  return () => {
    const { photo, view, lastEdit } = store;
    const steps = photo && reviewOf(photo).steps;
    list(steps, steps?.length === view?.steps ? view?.unmatched : undefined);
    undo.disabled = !lastEdit;
    undo.title = lastEdit ? `Undo: ${lastEdit.label}` : "";
  };
}
