// Paint over some deposit and some sound wall, to fit efflorescence to one photo.
import { find } from "../dom.js";
import { notify } from "../panels/notices.js";
import { defects, ink, limits } from "../served.js";
import { stroke } from "../viewer/drawing.js";
import { distance, pathOf } from "../viewer/geometry.js";
import { dab, outlineOfStroke } from "./brush.js";

const BRUSH_RADIUS_SCREEN_PX = 9;
const MIN_RADIUS_PX = 2; // the service takes no smaller area
const MAX_DABS = limits.area_corners / 2 - 10; // in one stroke: each dab has two corners, and its ends have more

export function paintTool({ store }) {
  const form = find("#paint-tool");
  const strokes = () => store.photo.paint ?? [];
  const onPhoto = (point) => point.every((at, axis) => at >= 0 && at <= store.view.size[axis]);
  let brush = null; // while a finger is down: where it last was, and whether its stroke goes on from there

  const touch = (point, radius) => {
    brush.at = point;
    if (!onPhoto(point)) return (brush.open = false);
    const goesOn = brush.open && strokes().at(-1).points.length < MAX_DABS;
    const paint = dab(goesOn ? strokes() : [...strokes(), { label: form.brush.value, radius, points: [] }], point);
    brush.open = paint.length <= limits.areas;
    if (!brush.open) return notify(store, "This photo can take no more paint. A few strokes of each kind are enough.");
    if (brush.painted) store.change({ [store.photo.id]: { paint } });
    else store.editPhoto("Paint", { paint });
    brush.painted = true;
  };
  const radiusAt = (scale) => Math.max(BRUSH_RADIUS_SCREEN_PX / scale, MIN_RADIUS_PX);
  const begin = (point, scale) => {
    brush = {};
    touch(point, radiusAt(scale));
  };

  form.onsubmit = (event) => {
    event.preventDefault();
    const areas = strokes().map((each) => ({ label: each.label, polygon: outlineOfStroke(each) }));
    store.editPhoto("Apply areas", { areas });
    store.show({ tool: null });
    find("[data-tool=paint]").focus();
  };
  find("#clear-areas").onclick = () => store.editPhoto("Clear paint", { paint: undefined, areas: undefined });

  return {
    tap: begin,
    begin,

    /** Dabs follow each other a radius apart, however fast the finger moves. */
    drag(point, scale) {
      const radius = radiusAt(scale);
      for (let gap; (gap = distance(brush.at, point)) >= radius;) {
        touch(
          brush.at.map((at, axis) => at + ((point[axis] - at) * radius) / gap),
          radius,
        );
      }
    },

    cancel() {
      if (brush.painted) store.undo();
    },

    draw(context, px) {
      for (const each of strokes()) {
        const path = pathOf([outlineOfStroke(each)]);
        context.fillStyle = each.label === "intact" ? `${ink}88` : `${defects[each.label].colour}aa`;
        context.fill(path);
        stroke(context, path, each.label === "intact" ? "#fff" : ink, 1.5 * px);
      }
    },

    render() {
      find("#apply-areas").disabled = new Set(strokes().map(({ label }) => label)).size < 2;
    },
  };
}
