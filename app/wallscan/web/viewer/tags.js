// Where the findings' numbers go: beside their own finding, on the photo, and clear of all others.
import { outlineOf } from "./geometry.js";

const MOST_TAGS = 12; // for each defect, among those in view
const MOST_AVOIDED = 100; // among thousands of bugholes there would be no room
const HEIGHT_PX = 20;
const CHARACTER_PX = 8;
const GAP_PX = 8;
const CELL_PX = 4; // of the map of what is taken
const CORNERS_TRIED = 24;

/** Each tag with its box on the screen: inside `room`, the photo in view, and off `covered`, where buttons are. */
export function placeTags(findings, picked, { scale, left, top }, room, covered) {
  const firstOfEach = (most, counts = {}) =>
    findings.filter((each) => (counts[each.defect] = (counts[each.defect] ?? 0) + 1) <= most || each === picked);
  const tagged = firstOfEach(MOST_TAGS);
  if (!tagged.length) return [];
  const isClear = mapOfOutlines(firstOfEach(MOST_AVOIDED), { scale, left, top }, room);
  const tags = [];
  for (const finding of tagged) {
    const width = CHARACTER_PX * (finding.number.length + 1);
    const step = Math.ceil(finding.polygon.length / CORNERS_TRIED);
    const boxes = finding.polygon
      .filter((_, at) => at % step === 0)
      .map(([x, y]) => [(x - left) * scale, (y - top) * scale])
      .flatMap(([x, y]) => [
        [x + GAP_PX, y - HEIGHT_PX / 2],
        [x - GAP_PX - width, y - HEIGHT_PX / 2],
        [x - width / 2, y - GAP_PX - HEIGHT_PX],
        [x - width / 2, y + GAP_PX],
      ])
      .map(([x, y]) => [x, y, x + width, y + HEIGHT_PX])
      .filter((box) => holds(room, box) && !meets(covered, box) && !tags.some((tag) => meets(tag.box, box)));
    const box = boxes.find(isClear) ?? (finding === picked && boxes[0]);
    if (box) tags.push({ finding, box });
  }
  return tags;
}

export const meets = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];

const holds = (outer, box) => box[0] >= outer[0] && box[1] >= outer[1] && box[2] <= outer[2] && box[3] <= outer[3];

/** A test of whether a box on the screen touches none of the findings' outlines. */
function mapOfOutlines(findings, { scale, left, top }, room) {
  const [width, height] = room.slice(2).map((side) => Math.ceil(side / CELL_PX) + 1);
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context.scale(scale / CELL_PX, scale / CELL_PX);
  context.translate(-left, -top);
  Object.assign(context, { lineWidth: CELL_PX / scale, lineJoin: "round" }).stroke(outlineOf(findings));
  const { data } = context.getImageData(0, 0, width, height);
  return (box) => {
    const [x0, y0, x1, y1] = box.map((at) => Math.floor(at / CELL_PX));
    for (let y = y0; y <= y1; y++) for (let x = x0; x <= x1; x++) if (data[4 * (y * width + x) + 3] > 64) return false;
    return true;
  };
}
