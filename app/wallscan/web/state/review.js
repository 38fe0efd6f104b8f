// A photo's review, and the edits to it. The service applies the steps; the page only lists them.
import { findingAt } from "../viewer/geometry.js";

const SAME_PLACE_PX = 3;
const NO_STEPS = [];

/** As edited here, or else as the survey holds it. Each part is a field, so undoing one leaves the others. */
export function reviewOf({ steps, checked, note, stored, listed }) {
  const base = stored?.review ?? listed ?? {};
  return { steps: steps ?? base.steps ?? NO_STEPS, checked: checked ?? base.checked ?? false, note: note ?? base.note };
}

/** `theirs`, with the changes that lead from `base` to `mine`. */
export function merged(base, mine, theirs) {
  const keyOf = (step) => JSON.stringify(step, Object.keys(step).sort());
  const known = new Set([...base.steps, ...mine.steps].map(keyOf));
  return {
    steps: [...mine.steps, ...theirs.steps.filter((step) => !known.has(keyOf(step)))],
    checked: (mine.checked === base.checked ? theirs : mine).checked,
    note: mergedNote(...[base, mine, theirs].map(({ note }) => note ?? "")) || undefined,
  };
}

/** Where both changed it, it holds both. */
function mergedNote(base, mine, theirs) {
  if (mine === base || mine === theirs) return theirs;
  if (base && theirs.includes(base)) return theirs.replace(base, () => mine);
  return [theirs, mine].filter(Boolean).join("\n");
}

export function addStep(store, label, step, photo = store.photo, fields = {}) {
  store.edit(label, { [photo.id]: { steps: [...reviewOf(photo).steps, step], ...fields } });
}

/** How a step names a finding. */
export const placeOf = ({ defect, polygon }) => ({ defect, place: polygon });

export function reject(store, finding) {
  addStep(store, `Reject ${finding.number}`, { action: "reject", ...placeOf(finding) });
}

/** With `zoom`, the photo moves to the finding. */
export function pick(store, finding, zoom = false) {
  const hidden = store.screen.hidden.filter((defect) => defect !== finding?.defect);
  const picked = finding && {
    id: finding.id,
    defect: finding.defect,
    point: finding.polygon[0],
    box: zoom && finding.box_xyxy,
  };
  store.show({ picked, hidden });
}

/** A correction or a new scale can change a finding's id and number, so it is also sought where it was. */
export function pickedFinding({ view, screen: { picked } }) {
  if (!view || !picked?.id) return undefined;
  const alike = view.findings.filter(({ defect }) => defect === picked.defect);
  return alike.find(({ id }) => id === picked.id) ?? findingAt(alike, picked.point, SAME_PLACE_PX);
}
