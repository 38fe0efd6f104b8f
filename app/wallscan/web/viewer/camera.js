// Which part of the photo is in view. Viewers side by side share one camera, so they move together.
const MAX_SCREEN_PX_PER_PX = 12;

export class Camera {
  size = [1, 1]; // of the photo
  centre = [0, 0];
  zoom = 1; // times the size that fits

  constructor(onMove) {
    this.onMove = onMove;
  }

  fit(size = this.size) {
    Object.assign(this, { size, centre: size.map((side) => side / 2), zoom: 1 });
    this.onMove();
  }

  /** Screen pixels for one photo pixel, in a viewport of this width and height. */
  scale(viewport) {
    return this.zoom * Math.min(viewport[0] / this.size[0], viewport[1] / this.size[1]);
  }

  toPhoto(viewport, point) {
    return point.map((at, axis) => this.centre[axis] + (at - viewport[axis] / 2) / this.scale(viewport));
  }

  /** Zoom by `factor`, and bring what was at the screen point `from` to `to`. */
  move(viewport, from, to, factor = 1) {
    const held = this.toPhoto(viewport, from);
    this.#zoomBy(viewport, factor);
    this.#centreOn(held.map((at, axis) => at - (to[axis] - viewport[axis] / 2) / this.scale(viewport)));
  }

  frame(viewport, [x0, y0, x1, y1]) {
    const wanted = Math.min(0.75 * (viewport[0] / (x1 - x0)), 0.75 * (viewport[1] / (y1 - y0)), 4);
    this.#zoomBy(viewport, wanted / this.scale(viewport));
    this.#centreOn([(x0 + x1) / 2, (y0 + y1) / 2]);
  }

  #zoomBy(viewport, factor) {
    this.zoom = Math.max(1, this.zoom * Math.min(factor, MAX_SCREEN_PX_PER_PX / this.scale(viewport)));
  }

  #centreOn(point) {
    this.centre = point.map((at, axis) => Math.min(Math.max(at, 0), this.size[axis]));
    this.onMove();
  }
}
