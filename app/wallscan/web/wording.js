// Answers in words and numbers.
export const DEFECTS = { crack: "Cracks", spall: "Spalls", bughole: "Bugholes", efflorescence: "Efflorescence" };

const fixed = (value, digits) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

export const findingNumber = (defect, index) => `${defect[0].toUpperCase()}${index + 1}`;

/** A photo that does not show the wall is never called sound. */
export function verdict({ labels, defects, quality }) {
  const counted = labels.map((defect) => {
    const { count } = defects[defect];
    return defect === "efflorescence" ? defect : `${fixed(count, 0)} ${defect}${count === 1 ? "" : "s"}`;
  });
  if (counted.length) return counted.join(", ");
  return quality.usable ? "No defects found" : `Undetermined: photo ${quality.problems.join(", ").replace("_", " ")}`;
}

export function length(mm, px) {
  if (mm === undefined) return `${fixed(px, 0)} px`;
  return mm >= 1000 ? `${fixed(mm / 1000, 2)} m` : `${fixed(mm, mm >= 20 ? 0 : 1)} mm`;
}

function area(mm2) {
  if (mm2 >= 1e5) return `${fixed(mm2 / 1e6, 2)} m²`;
  return mm2 >= 1000 ? `${fixed(mm2 / 100, 0)} cm²` : `${fixed(mm2, 0)} mm²`;
}

function width(crack, kind) {
  const [unit, digits] = "max_width_mm" in crack ? ["mm", 2] : ["px", 1];
  const bound = crack[`width_under_${unit}`];
  if (bound) return `under ${fixed(bound, digits)} ${unit}`;
  const [value, doubt] = ["", "_uncertainty"].map((part) => fixed(crack[`${kind}_width${part}_${unit}`], digits));
  return `${value} ± ${doubt} ${unit}`;
}

export function headline(region) {
  if (region.centre_lines) return `${width(region, "max")} wide, ${length(region.length_mm, region.length_px)} long`;
  const across = `${length(region.extent_mm, region.extent_px)} across`;
  return region.area_mm2 ? `${across}, ${area(region.area_mm2)}` : across;
}

export function facts(region) {
  const sizes = region.centre_lines
    ? { "Greatest width": width(region, "max"), "Mean width": width(region, "mean"), Direction: region.direction }
    : { "Mean diameter": length(region.diameter_mm, region.diameter_px) };
  const rating = region.rating && { Rating: `${region.rating.text} (${region.rating.scale})` };
  return Object.entries({ ...sizes, ...rating, Probability: `${fixed(100 * region.probability, 0)}%` });
}

export function total(found) {
  if (found.length_px) return `${length(found.length_mm, found.length_px)} in all`;
  const share = `${fixed(100 * found.surface_share, 2)}% of the surface`;
  return found.area_mm2 ? `${area(found.area_mm2)}, ${share}` : share;
}

export function scale(answer) {
  if (!answer.scale) return "No scale, so sizes are in pixels and nothing is rated. Use Set scale or the marker card.";
  const perPixel = `${answer.scale.mm_per_px.toPrecision(3)} mm per pixel`;
  if (answer.scale.source !== "marker") return `Scale from two points: ${perPixel}.`;
  const tilt = answer.scale.tilt_deg < 10 ? "" : `, ${fixed(answer.scale.tilt_deg, 0)}° off square`;
  return `Marker card found: ${perPixel}${tilt}.`;
}
