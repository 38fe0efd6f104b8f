// One photo with an answer's findings drawn around them.
import { element } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { findingNumber, length } from "./wording.js";

const INK = "#14181f";
const CASINGS = { crack: "#fff", spall: INK, bughole: "#fff", efflorescence: INK };
const MOST_TAGS = 12; // for each defect, among those in view
const CROWD = 300; // more outlines than this in view get one thin line each

export const colourOf = (defect) => getComputedStyle(document.documentElement).getPropertyValue(`--${defect}`);

export function pathOf(rings) {
  const path = new Path2D();
  for (const ring of rings) {
    // Corners are pixel centres, and a ring ends on its first corner: closePath is slow on thousands of them.
    for (const [at, [x, y]] of [...ring, ring[0]].entries()) path[at ? "lineTo" : "moveTo"](x + 0.5, y + 0.5);
  }
  return path;
}

const ringsOf = (region) => [region.polygon, ...(region.holes ?? [])];

export class Viewer {
  answer = null;
  picked = null;
  tool = null;
  #image = element("img", { alt: "" });
  #canvas = element("canvas");
  #queued = false;

  constructor(frame, camera, hidden) {
    Object.assign(this, { frame, camera, hidden });
    frame.append(this.#image, this.#canvas);
    listenForGestures(this);
    new ResizeObserver(() => this.redraw()).observe(frame);
  }

  get viewport() {
    return [this.frame.clientWidth, this.frame.clientHeight];
  }

  show(url, answer) {
    if (url && this.#image.src !== url) this.#image.src = url;
    this.#image.hidden = !url;
    Object.assign(this, { answer, picked: null });
    this.redraw();
  }

  zoomBy(factor) {
    const centre = this.viewport.map((side) => side / 2);
    this.camera.move(this.viewport, centre, centre, factor);
  }

  /** The smallest finding shown within `reach` photo pixels of a point, as its defect and region. */
  findingAt([x, y], reach) {
    const context = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { lineWidth: 2 * reach });
    const hits = this.#shown([x - reach, y - reach, x + reach, y + reach])
      .flatMap(([defect, regions]) => regions.map((region) => [defect, region, pathOf(ringsOf(region))]))
      .filter(([, , path]) => context.isPointInPath(path, x, y, "evenodd") || context.isPointInStroke(path, x, y));
    return hits.sort((a, b) => a[1].area_px - b[1].area_px)[0] ?? [];
  }

  redraw() {
    if (this.#queued) return;
    this.#queued = true;
    requestAnimationFrame(() => {
      this.#queued = false;
      if (this.frame.clientWidth) this.#draw();
    });
  }

  #shown([left, top, right, bottom]) {
    const meets = ({ box_xyxy: [x0, y0, x1, y1] }) => x1 > left && x0 < right && y1 > top && y0 < bottom;
    return Object.entries(this.answer?.defects ?? {})
      .filter(([defect]) => !this.hidden.has(defect))
      .map(([defect, found]) => [defect, found.regions.filter(meets)]);
  }

  #draw() {
    const { viewport, camera } = this;
    const scale = camera.scale(viewport);
    const [left, top] = camera.toPhoto(viewport, [0, 0]);
    Object.assign(this.#image.style, {
      width: `${camera.size[0]}px`,
      height: `${camera.size[1]}px`,
      transform: `scale(${scale}) translate(${-left}px, ${-top}px)`,
    });
    [this.#canvas.width, this.#canvas.height] = viewport.map((side) => side * devicePixelRatio);
    const context = Object.assign(this.#canvas.getContext("2d"), { lineJoin: "round", lineCap: "round" });
    const shown = this.#shown([left, top, ...camera.toPhoto(viewport, viewport)]);
    context.scale(devicePixelRatio, devicePixelRatio);

    context.save();
    context.transform(scale, 0, 0, scale, -left * scale, -top * scale);
    for (const [defect, regions] of [...shown].reverse()) {
      outline(context, defect, regions, 1 / scale);
      if (regions.includes(this.picked)) highlight(context, defect, this.picked, 1 / scale);
    }
    context.setLineDash([6 / scale, 6 / scale]);
    stroke(context, pathOf(this.answer?.cards ?? []), "#fff", 1.5 / scale);
    context.setLineDash([]);
    this.tool.draw?.(context, 1 / scale);
    context.restore();

    context.font = "600 12px system-ui, sans-serif";
    this.#tag(context, shown, ([x, y]) => [(x - left) * scale, (y - top) * scale]);
    if (this.answer?.scale) scaleBar(context, this.answer.scale, scale, viewport[1]);
  }

  #tag(context, shown, toScreen) {
    const places = [];
    for (const [defect, regions] of shown) {
      const first = regions.includes(this.picked) ? [this.picked] : [];
      for (const region of [...first, ...regions.slice(0, MOST_TAGS)]) {
        const [x, y] = toScreen(region.polygon.reduce((a, b) => (b[0] > a[0] ? b : a)));
        if (places.some((other) => Math.abs(other[0] - x) < 34 && Math.abs(other[1] - y) < 20)) continue;
        places.push([x, y]);
        const text = findingNumber(defect, this.answer.defects[defect].regions.indexOf(region));
        context.fillStyle = colourOf(defect);
        context.fillRect(x + 8, y - 9, context.measureText(text).width + 8, 17);
        context.fillStyle = CASINGS[defect];
        context.fillText(text, x + 12, y + 4);
      }
    }
  }
}

export function stroke(context, path, strokeStyle, lineWidth) {
  Object.assign(context, { strokeStyle, lineWidth }).stroke(path);
}

/** Stroke wide, then rub out the inside and a gap, so that the finding itself stays bare. `px` is a screen pixel. */
function outline(context, defect, regions, px, weight = 1) {
  const path = pathOf(regions.flatMap(ringsOf));
  if (regions.length > CROWD) return stroke(context, path, colourOf(defect), px);
  stroke(context, path, CASINGS[defect], (4 + 3 * weight) * px);
  stroke(context, path, colourOf(defect), (2.5 + 3 * weight) * px);
  context.globalCompositeOperation = "destination-out";
  stroke(context, path, "#000", 2 * px);
  context.fill(path, "evenodd");
  context.globalCompositeOperation = "source-over";
}

function highlight(context, defect, region, px) {
  outline(context, defect, [region], px, 1.8);
  if (!region.max_width_xy) return;
  const ring = new Path2D();
  ring.arc(...region.max_width_xy, region.max_width_px + 18 * px, 0, 2 * Math.PI);
  stroke(context, ring, INK, 4 * px);
  stroke(context, ring, "#fff", 2 * px);
}

function scaleBar(context, { mm_per_px, source }, scale, height) {
  const roomMm = (110 * mm_per_px) / scale;
  const decade = 10 ** Math.floor(Math.log10(roomMm));
  const barMm = decade * ([5, 2].find((step) => step * decade <= roomMm) ?? 1);
  const barPx = (barMm / mm_per_px) * scale;
  const text = length(barMm) + (source === "marker" ? " at card" : "");
  context.fillStyle = "#ffffffdd";
  context.fillRect(10, height - 34, barPx + context.measureText(text).width + 24, 24);
  context.fillStyle = INK;
  context.fillRect(18, height - 24, barPx, 4);
  context.fillText(text, 26 + barPx, height - 18);
}
