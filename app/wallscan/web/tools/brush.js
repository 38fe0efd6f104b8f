// Paint as strokes of round dabs: `{ label, radius, points }`.
import { distance } from "../viewer/geometry.js";

/** Add a dab to the last stroke. Dabs of the other label that it touches are rubbed out, so later paint wins. */
export function dab(strokes, point) {
  const last = strokes.at(-1);
  const rubbed = strokes.slice(0, -1).flatMap((stroke) => {
    const touched = (other) => distance(other, point) < stroke.radius + last.radius;
    if (stroke.label === last.label || !stroke.points.some(touched)) return [stroke];
    const runs = [[]];
    for (const other of stroke.points) touched(other) ? runs.push([]) : runs.at(-1).push(other);
    return runs.filter((points) => points.length).map((points) => ({ ...stroke, points }));
  });
  return [...rubbed, { ...last, points: [...last.points, point] }];
}

/** The outline of a round brush moved along the points: up one side, round the end, and back. */
export function outlineOfStroke({ points, radius }) {
  const side = (line, turn) =>
    line.flatMap(([x, y], at) => {
      const [from, to] = [line[at - 1] ?? line[at], line[at + 1] ?? line[at]];
      const heading = line.length > 1 ? Math.atan2(to[1] - from[1], to[0] - from[0]) : turn;
      const eighths = at === line.length - 1 ? [-2, -1, 0, 1] : [-2];
      const angles = eighths.map((count) => heading + (count * Math.PI) / 4);
      return angles.map((angle) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle)]);
    });
  const corners = [...side(points, 0), ...side([...points].reverse(), Math.PI)];
  return corners.map((corner) => corner.map((at) => Math.round(10 * at) / 10));
}
