// Which finding is at a point of the photo.

const ringsOf = (finding) => [finding.polygon, ...finding.holes];

/** Corners are pixel centres. */
export function pathOf(rings, closed = true) {
  const path = new Path2D();
  for (const ring of rings) {
    // A ring ends on its first corner: closePath is slow on thousands of them.
    for (const [at, [x, y]] of [...ring, closed ? ring[0] : ring.at(-1)].entries()) {
      path[at ? "lineTo" : "moveTo"](x + 0.5, y + 0.5);
    }
  }
  return path;
}

export const outlineOf = (findings) => pathOf(findings.flatMap(ringsOf));

export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export const within = (findings, [left, top, right, bottom]) =>
  findings.filter(({ box_xyxy: [x0, y0, x1, y1] }) => x1 >= left && x0 <= right && y1 >= top && y0 <= bottom);

/** The nearest finding within `reach`. A patch with room to spare gives way to a smaller one that is nearly hit. */
export function findingAt(findings, [x, y], reach) {
  const roomy = ({ area_px, box_xyxy: [x0, y0, x1, y1] }) => area_px / Math.max(x1 - x0, y1 - y0) > 2 * reach;
  const hits = within(findings, [x - reach, y - reach, x + reach, y + reach])
    .map((finding) => ({ finding, gap: gapTo(finding, [x - 0.5, y - 0.5]) }))
    .filter(({ gap }) => gap <= reach)
    .map(({ finding, gap }) => ({ finding, gap: gap + (roomy(finding) ? reach / 2 : 0) }));
  return hits.sort((a, b) => a.gap - b.gap || a.finding.area_px - b.finding.area_px)[0]?.finding;
}

/** The distance to a finding's outline, or 0 inside it. */
function gapTo(finding, [x, y]) {
  let [gap, inside] = [Infinity, false];
  for (const ring of ringsOf(finding)) {
    for (const [at, [x1, y1]] of ring.entries()) {
      const [x0, y0] = ring.at(at - 1);
      const [dx, dy] = [x1 - x0, y1 - y0];
      const along = Math.min(Math.max(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1), 0), 1);
      gap = Math.min(gap, Math.hypot(x0 + along * dx - x, y0 + along * dy - y));
      if (y0 > y !== y1 > y && x < x0 + (dx * (y - y0)) / dy) inside = !inside;
    }
  }
  return inside ? 0 : gap;
}
