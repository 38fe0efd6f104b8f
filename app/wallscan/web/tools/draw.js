// Draws a finding that was missed, or an area that is not to be inspected.
import { element, find, say } from "../dom.js";
import { defects } from "../served.js";
import { addStep } from "../state/review.js";
import { circles, mark } from "../viewer/drawing.js";
import { distance, pathOf } from "../viewer/geometry.js";

const EXCLUDE = "exclude";
const STEP_SCREEN_PX = 6;

export function drawTool({ store }) {
  const form = find("#draw-tool");
  const sketch = () => store.photo.sketch ?? [];
  const isLine = () => defects[form.what.value]?.line;
  // A point in the margin goes to the photo's edge, so that an area can reach it.
  const extended = (point) => {
    const inside = point.map((at, axis) => Math.round(Math.min(Math.max(at - 0.5, 0), store.view.size[axis] - 1)));
    return { sketch: [...sketch(), inside] };
  };
  const begin = (point) => store.editPhoto("Draw", extended(point));

  const choices = [...Object.entries(defects), [EXCLUDE, { name: "Area to exclude" }]];
  form.what.append(...choices.map(([value, { name }]) => element("option", { value }, name)));
  form.what.onchange = () => store.show({});
  form.onsubmit = (event) => {
    event.preventDefault();
    const defect = form.what.value;
    const step =
      defect === EXCLUDE ? { action: EXCLUDE, polygon: sketch() } : { action: "draw", defect, points: sketch() };
    addStep(store, "Add drawing", step, store.photo, { sketch: undefined });
    find("#first .viewer").focus({ preventScroll: true });
  };
  find("#clear-sketch").onclick = () => store.editPhoto("Clear drawing", { sketch: undefined });

  return {
    tap: begin,
    begin,

    drag(point, scale) {
      const next = extended(point);
      if (distance(...next.sketch.slice(-2)) * scale >= STEP_SCREEN_PX) store.change({ [store.photo.id]: next });
    },

    cancel: () => store.undo(),

    draw(context, px) {
      if (!sketch().length) return;
      mark(context, pathOf([sketch()], !isLine()), px);
      mark(context, circles([sketch()[0], sketch().at(-1)], 4 * px), px);
    },

    render() {
      say(find("#draw-hint"), isLine() ? "Tap or drag along the crack, from end to end." : "Tap or drag around it.");
      find("#add-sketch").disabled = sketch().length < (isLine() ? 2 : 3);
    },
  };
}
