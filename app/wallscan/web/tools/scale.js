// Gives a photo its scale: by two points of a known length, by the camera's distance, or as a number.
import { fill, find, say } from "../dom.js";
import { readNumber } from "../numbers.js";
import { limits } from "../served.js";
import { plainly } from "../state/api.js";
import { circles, mark } from "../viewer/drawing.js";
import { distance } from "../viewer/geometry.js";

// By the option that the number is for.
const METHODS = {
  scale_distance_mm: { label: "Distance, mm", least: 0.1, most: 1e6 },
  distance_mm: { label: "From the wall, mm", least: 50, most: 1e6, hint: "Measure from the lens, square to the wall." },
  mm_per_px: { label: "mm per pixel", least: 1e-4, most: 1e4, hint: "For a photo that is square to the wall." },
};
const POINT_HINTS = [
  "Tap one end of a known length. By keyboard: arrows, then Enter.",
  "Tap the other end.",
  "Enter the distance between the two points.",
];

export function scaleTool({ store }) {
  const form = find("#scale-tool");
  const draft = () => ({ method: "scale_distance_mm", points: [], text: "", ...store.photo.scaleDraft });
  const redraft = (fields) => store.change({ [store.photo.id]: { scaleDraft: { ...draft(), ...fields } } });
  const byPoints = () => draft().method === "scale_distance_mm";

  form.by.onchange = () => redraft({ method: form.by.value, text: "" });
  form.number.oninput = () => redraft({ text: form.number.value });
  form.onsubmit = (event) => {
    event.preventDefault();
    const { method, points } = draft();
    const scale = { [method]: readNumber(form.number) };
    if (!scale[method]) return;
    if (byPoints())
      scale.scale_points = points
        .flat()
        .map((at) => at.toFixed(1))
        .join();
    const photos = event.submitter === find("#scale-all") ? store.photos : [store.photo];
    store.edit("Set scale", Object.fromEntries(photos.map(({ id }) => [id, { scale, scaleDraft: draft() }])));
  };
  find("#clear-scale").onclick = () => store.editPhoto("Clear scale", { scale: undefined, scaleDraft: undefined });

  return {
    tap(point) {
      const points = draft().points.length === 2 ? [] : draft().points;
      if (!byPoints() || point.some((at, axis) => at < 0 || at > store.view.size[axis])) return;
      if (points.every((other) => distance(other, point) > limits.scale_span_px + 1))
        redraft({ points: [...points, point] });
    },

    draw(context, px) {
      if (!byPoints()) return;
      const line = new Path2D();
      for (const point of draft().points) line.lineTo(...point);
      line.addPath(circles(draft().points, 8 * px));
      mark(context, line, px);
    },

    render() {
      const { method, points, text } = draft();
      const { label, least, most, hint } = METHODS[method];
      fill(form.by, method);
      fill(form.number, text);
      Object.assign(form.number.dataset, { least, most });
      say(find("#scale-label"), label);
      say(find("#scale-hint"), hint ?? POINT_HINTS[points.length]);
      say(find("#scale-now"), store.view.scale && plainly(store.view.scale_words));
      find("#apply-scale").disabled = byPoints() && points.length < 2;
      find("#scale-all").hidden = byPoints() || store.photos.length < 2;
    },
  };
}
