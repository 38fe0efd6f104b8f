// Draws on a viewer's canvas. Lengths are pixels of the photo, and `px` is one pixel of the screen.
import { defects, ink } from "../served.js";
import { outlineOf, pathOf } from "./geometry.js";

const CROWD = 300; // more outlines of one defect than this get one thin line each
const layer = new OffscreenCanvas(1, 1).getContext("2d");

export function stroke(context, path, strokeStyle, lineWidth) {
  Object.assign(context, { strokeStyle, lineWidth, lineJoin: "round", lineCap: "round" }).stroke(path);
}

/** A white line with a dark edge, which shows on any wall. */
export function mark(context, path, px) {
  stroke(context, path, ink, 4 * px);
  stroke(context, path, "#fff", 2 * px);
}

export function circles(points, radius) {
  const path = new Path2D();
  for (const [x, y] of points) {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
  }
  return path;
}

export function drawFindings(context, findings, picked, px) {
  for (const defect of Object.keys(defects).reverse()) {
    const own = findings.filter((finding) => finding.defect === defect);
    if (own.length > CROWD) stroke(context, outlineOf(own), defects[defect].colour, px);
    else if (own.length) outline(context, own, px, 1);
  }
  if (!findings.includes(picked)) return;
  outline(context, [picked], px, 1.8);
  if (picked.max_width_xy) mark(context, circles([picked.max_width_xy], picked.max_width_px + 18 * px), px);
}

/** Marker cards and excluded areas. */
export function drawUnjudged(context, polygons, px) {
  const path = pathOf(polygons);
  context.fillStyle = `${ink}44`;
  context.fill(path);
  context.setLineDash([6 * px, 6 * px]);
  stroke(context, path, "#fff", 1.5 * px);
  context.setLineDash([]);
}

/** Stroke wide, then rub out the inside and a gap, so that the finding itself stays bare.
 * That is done on a layer of its own, or it would rub out the findings that lie within this one. */
function outline(context, findings, px, weight) {
  const { colour, casing } = defects[findings[0].defect];
  const path = outlineOf(findings);
  Object.assign(layer.canvas, { width: context.canvas.width, height: context.canvas.height });
  layer.setTransform(context.getTransform());
  stroke(layer, path, casing, (4 + 3 * weight) * px);
  stroke(layer, path, colour, (2.5 + 3 * weight) * px);
  layer.globalCompositeOperation = "destination-out";
  stroke(layer, path, "#000", 2 * px);
  layer.fill(path, "evenodd");
  context.save();
  context.resetTransform();
  context.drawImage(layer.canvas, 0, 0);
  context.restore();
}

/** In pixels of the screen, at its lower left. */
export function drawScaleBar(context, { mm_per_px, source }, scale, height) {
  const roomMm = (110 * mm_per_px) / scale;
  const decade = 10 ** Math.floor(Math.log10(roomMm));
  const barMm = Number((decade * ([5, 2].find((step) => step * decade <= roomMm) ?? 1)).toPrecision(1));
  const barPx = (barMm / mm_per_px) * scale;
  const text = `${barMm.toLocaleString("en")} mm${source === "marker" ? " at card" : ""}`;
  context.font = "600 12px system-ui, sans-serif";
  context.fillStyle = "#ffffffdd";
  context.fillRect(10, height - 34, barPx + context.measureText(text).width + 24, 24);
  context.fillStyle = ink;
  context.fillRect(18, height - 24, barPx, 4);
  context.fillText(text, 26 + barPx, height - 18);
}
