// One picture with findings drawn around them.
import { element, find, onChange, showBlob } from "../dom.js";
import { defects } from "../served.js";
import { drawFindings, drawScaleBar, drawUnjudged } from "./drawing.js";
import { findingAt, within } from "./geometry.js";
import { listenForGestures } from "./gestures.js";
import { meets, placeTags } from "./tags.js";

const TAP_REACH_SCREEN_PX = 12;

/** A finding's number in its defect's colours. */
export function tagOf({ defect, number }) {
  const tag = element("span", { className: "tag" }, number);
  Object.assign(tag.style, { background: defects[defect].colour, color: defects[defect].casing });
  return tag;
}

export class Viewer {
  /** What takes the taps, and may `draw(context, px)` over the findings. */
  tool = {};
  #scene = {};
  #tags = [];
  #image = element("img", { alt: "", draggable: false, onload: () => this.redraw() });
  #canvas = element("canvas");
  #tagLayer = element("div", { className: "tags", ariaHidden: "true" });
  #showPicture = onChange((blob) => {
    this.#image.hidden = true; // until it has loaded, the browser would show the last photo under these outlines
    showBlob(this.#image, blob);
  });
  #queued = false;

  constructor(frame, camera) {
    Object.assign(this, { frame, camera });
    frame.append(this.#image, this.#canvas, this.#tagLayer);
    listenForGestures(this);
    new ResizeObserver(() => this.redraw()).observe(frame);
  }

  get viewport() {
    return [this.frame.clientWidth, this.frame.clientHeight];
  }

  /** `scene` holds any of the `picture`, its `view`, the `hidden` defects and the `picked` finding. */
  show(scene) {
    this.#scene = scene;
    this.#showPicture(scene.picture);
    this.redraw();
  }

  zoomBy(factor) {
    const centre = this.viewport.map((side) => side / 2);
    this.camera.move(this.viewport, centre, centre, factor);
  }

  /** The finding whose number or outline is at a point of the photo. */
  findingAt(point) {
    const { scale, left, top } = this.#placement;
    const [x, y] = [(point[0] - left) * scale, (point[1] - top) * scale];
    const tag = this.#tags.find(({ box }) => meets(box, [x, y, x, y]));
    return tag?.finding ?? findingAt(this.#findings, point, TAP_REACH_SCREEN_PX / scale);
  }

  redraw() {
    if (this.#queued) return;
    this.#queued = true;
    requestAnimationFrame(() => {
      this.#queued = false;
      if (this.frame.clientWidth && this.frame.clientHeight) this.#draw();
    });
  }

  get #findings() {
    const { view, hidden = [] } = this.#scene;
    return view?.findings.filter(({ defect }) => !hidden.includes(defect)) ?? [];
  }

  get #placement() {
    const [left, top] = this.camera.toPhoto(this.viewport, [0, 0]);
    return { scale: this.camera.scale(this.viewport), left, top };
  }

  #draw() {
    const { viewport, camera } = this;
    const { view, picked } = this.#scene;
    const { scale, left, top } = this.#placement;
    const [width, height] = camera.size;
    this.#image.hidden = !(this.#image.complete && this.#image.naturalWidth);
    Object.assign(this.#image.style, { width: `${width}px`, height: `${height}px` });
    this.frame.style.setProperty("--photo-to-screen", `scale(${scale}) translate(${-left}px, ${-top}px)`);

    const findings = within(this.#findings, [left, top, ...camera.toPhoto(viewport, viewport)]);
    [this.#canvas.width, this.#canvas.height] = viewport.map((side) => side * devicePixelRatio);
    const context = this.#canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    context.save();
    context.transform(scale, 0, 0, scale, -left * scale, -top * scale);
    drawUnjudged(context, view?.unjudged ?? [], 1 / scale);
    drawFindings(context, findings, picked, 1 / scale);
    if (view) this.tool.draw?.(context, 1 / scale);
    context.restore();
    if (view?.scale) drawScaleBar(context, view.scale, scale, viewport[1]);

    const inView = (at, axis) => Math.min(Math.max(at * scale, 0), viewport[axis % 2]);
    const room = [-left, -top, width - left, height - top].map(inView);
    const [{ x, y }, buttons] = [this.frame, find(".zoom")].map((node) => node.getBoundingClientRect());
    const covered = [buttons.left - x, buttons.top - y, buttons.right - x, buttons.bottom - y];
    this.#tags = placeTags(findings, picked, this.#placement, room, covered);
    this.#tagLayer.replaceChildren(
      ...this.#tags.map(({ finding, box: [x0, y0, x1, y1] }) => {
        const tag = tagOf(finding);
        Object.assign(tag.style, { left: `${x0}px`, top: `${y0}px`, width: `${x1 - x0}px`, height: `${y1 - y0}px` });
        return tag;
      }),
    );
  }
}
