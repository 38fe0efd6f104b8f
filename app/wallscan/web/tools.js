// The tools that mark a photo. `apply(changes)` judges it again with those options; `redraw` repaints the marks.
import { busy, find } from "./dom.js";
import { colourOf, pathOf, stroke } from "./viewer.js";

const MIN_SPAN_PX = 10; // as the API demands
const BRUSH_RADIUS_SCREEN_PX = 9;

function connect(form, button, onApply) {
  form.onsubmit = (event) => {
    event.preventDefault();
    busy(button, onApply);
  };
}

export class ScaleTool {
  panel = find("#scale-tool");
  #points = [];

  constructor(apply, redraw) {
    this.redraw = redraw;
    const distance = find("#distance");
    const points = () => this.#points.flat().map((at) => at.toFixed(1)).join();
    connect(this.panel, find("#apply-scale"), () => apply({ scale_points: points(), scale_distance_mm: distance.value }));
    find("#clear-scale").onclick = ({ target }) =>
      busy(target, () => apply({ scale_points: undefined, scale_distance_mm: undefined }));
  }

  open({ own, answer }) {
    const [x1, y1, x2, y2] = own.scale_points?.split(",").map(Number) ?? [];
    this.size = [answer.photo.width, answer.photo.height];
    this.#points = own.scale_points ? [[x1, y1], [x2, y2]] : [];
    find("#distance").value = own.scale_distance_mm ?? "";
    this.#update();
  }

  tap(point) {
    if (point.some((at, axis) => at < 0 || at > this.size[axis])) return;
    if (this.#points.length === 2) this.#points = [];
    if (this.#points.some(([x, y]) => Math.hypot(x - point[0], y - point[1]) <= MIN_SPAN_PX)) return;
    this.#points.push(point);
    this.#update();
  }

  draw(context, px) {
    const path = new Path2D();
    for (const point of this.#points) path.lineTo(...point);
    for (const [x, y] of this.#points) {
      path.moveTo(x + 8 * px, y);
      path.arc(x, y, 8 * px, 0, 2 * Math.PI);
    }
    stroke(context, path, "#000", 4 * px);
    stroke(context, path, "#fff", 2 * px);
  }

  #update() {
    find("#scale-hint").textContent = [
      "Tap one end of a known length. By keyboard: arrows, then Enter.",
      "Tap the other end.",
      "Enter the distance between the two points.",
    ][this.#points.length];
    find("#apply-scale").disabled = this.#points.length < 2;
    this.redraw();
  }
}

export class PaintTool {
  panel = find("#paint-tool");
  #areas = [];
  #stroke = [];

  constructor(apply, redraw) {
    this.redraw = redraw;
    connect(this.panel, find("#apply-areas"), () => apply({ training_areas: [...this.#areas] }));
    find("#undo-area").onclick = () => this.cancel();
    find("#clear-areas").onclick = ({ target }) => busy(target, () => apply({ training_areas: undefined }));
  }

  open({ own }) {
    this.#areas = [...(own.training_areas ?? [])];
    this.#update();
  }

  tap(point, scale) {
    this.begin(point, scale);
  }

  begin(point, scale) {
    this.#stroke = [point];
    this.#areas.push({ label: this.panel.brush.value, polygon: ribbon(this.#stroke, BRUSH_RADIUS_SCREEN_PX / scale) });
    this.#update();
  }

  drag(point, scale) {
    const radius = BRUSH_RADIUS_SCREEN_PX / scale;
    const [x, y] = this.#stroke.at(-1);
    if (Math.hypot(point[0] - x, point[1] - y) < radius) return;
    this.#stroke.push(point);
    this.#areas.at(-1).polygon = ribbon(this.#stroke, radius);
    this.redraw();
  }

  cancel() {
    this.#areas.pop();
    this.#update();
  }

  draw(context, px) {
    for (const { label, polygon } of this.#areas) {
      const path = pathOf([polygon]);
      context.fillStyle = label === "intact" ? "#14181f88" : `${colourOf("efflorescence")}aa`;
      context.fill(path);
      stroke(context, path, label === "intact" ? "#fff" : "#14181f", 1.5 * px);
    }
  }

  #update() {
    find("#apply-areas").disabled = new Set(this.#areas.map(({ label }) => label)).size < 2;
    find("#undo-area").disabled = !this.#areas.length;
    this.redraw();
  }
}

/** The outline of a round brush moved along the points: up one side, round the end, and back. */
function ribbon(points, radius) {
  const side = (line, turn) =>
    line.flatMap(([x, y], at) => {
      const [from, to] = [line[at - 1] ?? line[at], line[at + 1] ?? line[at]];
      const heading = line.length > 1 ? Math.atan2(to[1] - from[1], to[0] - from[0]) : turn;
      const eighths = at === line.length - 1 ? [-2, -1, 0, 1] : [-2];
      const angles = eighths.map((count) => heading + (count * Math.PI) / 4);
      return angles.map((angle) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle)]);
    });
  return [...side(points, 0), ...side([...points].reverse(), Math.PI)];
}
