"""Length, direction and width of every crack in a photo."""

from collections.abc import Sequence

import cv2
import numpy as np

from wallscan.arrays import Array, RgbImage
from wallscan.measure.centre_lines import CentreLines, trace_centre_lines
from wallscan.measure.pieces import Piece
from wallscan.measure.plane import WallPlane
from wallscan.measure.profiles import first_rise, sample_profiles
from wallscan.measure.runs import Runs
from wallscan.measure.sizes import CrackSizes
from wallscan.measure.widths import ACROSS, Dips, find_dips, true_widths
from wallscan.schema.answer import Direction, Point

MOST_STATIONS = 8000
LINE_TOLERANCE_PX = 0.6
RESOLVED_PX = 0.8  # a finer crack gets a bound, not a width
DIAGONAL_DEG = (22.5, 67.5)

# The 90% uncertainty: the estimate's own spread, plus what rough edges and the camera's processing add.
SPREADS, FLOOR_PX, FLOOR_SHARE = 1.65, 0.7, 0.04


def measure_cracks(rgb: RgbImage, pieces: Sequence[Piece], plane: WallPlane | None) -> CrackSizes:
    """Sizes in pixels. The ``plane`` only decides where a crack in an oblique photo is widest."""
    lines = trace_centre_lines(pieces, MOST_STATIONS)
    runs = lines.runs
    points, span_px = _snap(rgb, lines)
    tangents = runs.tangents(points, 2)
    reach_px = span_px + 5
    profiles = sample_profiles(rgb, points, _normals(tangents), ACROSS * reach_px[:, None])
    dips = find_dips(profiles[runs.neighbours(1)].mean(0), reach_px, span_px / 2 + 1)
    widths_px, spreads_px = true_widths(dips)
    doubts_px = np.hypot(SPREADS * spreads_px, FLOOR_PX + FLOOR_SHARE * widths_px)

    cracks = Runs(np.bincount(lines.owners, runs.sizes).astype(int))
    # Where a model has bridged a gap there is nothing to measure; a crack with no clear station uses them all.
    weights = dips.clear + 1e-9
    polylines = _polylines(_extend(rgb, lines, points, dips), runs)
    angles_deg = _angles_deg(points, cracks)
    mm_across = plane.mm_across(points, tangents) if plane else 1

    # The greatest width must hold for a stretch, or every pit and junction would set it.
    lasting_px = runs.median((widths_px - spreads_px / 2) * weights, 4)
    order = np.lexsort((lasting_px * mm_across, lines.owners.repeat(runs.sizes)))
    widest = order[cracks.lasts]
    greatest_px = np.maximum(lasting_px[widest], _mean(widths_px, weights, cracks))
    roughness_px = runs.median(widths_px, 1)[runs.neighbours(8)[:, widest]].std(0)
    greatest_doubt_px = np.hypot(runs.median(doubts_px, 3)[widest], SPREADS * roughness_px)
    return CrackSizes(
        centre_lines=_by_crack(polylines, lines.owners),
        direction=[list(Direction)[index] for index in np.digitize(90 - np.abs(angles_deg - 90), DIAGONAL_DEG)],
        angle_deg=angles_deg,
        length_px=np.bincount(lines.owners, _lengths(polylines)).clip(1),
        mean_width_px=_mean(widths_px, weights, cracks),
        mean_width_uncertainty_px=_mean(doubts_px, weights, cracks),
        max_width_px=greatest_px,
        max_width_uncertainty_px=greatest_doubt_px,
        max_width_xy=points[widest].round(1),
        width_under_px=np.where(greatest_px < RESOLVED_PX, np.maximum(greatest_px + greatest_doubt_px, 1), np.nan),
    )


def _normals(tangents: Array) -> Array:
    return tangents[:, ::-1] * (1, -1)


def _mean(values: Array, weights: Array, cracks: Runs) -> Array:
    return np.add.reduceat(values * weights, cracks.firsts) / np.add.reduceat(weights, cracks.firsts)


def _snap(rgb: RgbImage, lines: CentreLines) -> tuple[Array, Array]:
    """Move the stations from the middle of the mask to the middle of the dark line; also give its rough width."""
    runs = lines.runs
    normals = _normals(runs.tangents(lines.points, 3))
    radii_px = runs.median(lines.radii_px, 2)
    reach_px = 2.2 * radii_px + 7
    profiles = sample_profiles(rgb, lines.points, normals, ACROSS * reach_px[:, None])
    dips = find_dips(profiles, reach_px, radii_px + 1)
    shifts_px = np.where(dips.clear, dips.centre_px, 0)
    usual_px = runs.median(shifts_px, 2)
    shifts_px = np.where(np.abs(shifts_px - usual_px) < 1.5, shifts_px, usual_px)
    points = runs.smooth(lines.points + normals * shifts_px[:, None], 1)
    return points, runs.median(np.where(dips.clear, dips.span_px, radii_px), 3)


def _extend(rgb: RgbImage, lines: CentreLines, points: Array, dips: Dips) -> Array:
    """Thinning stops short of a crack's tips, so follow each tip for as long as the photo stays dark."""
    runs = lines.runs
    tips = np.concatenate([runs.firsts[lines.free_starts], runs.lasts])
    outward = runs.tangents(points, 4)[tips] * np.where(np.arange(len(tips)) < lines.free_starts.sum(), -1, 1)[:, None]
    step_px = (1.5 * runs.median(lines.radii_px, 3)[tips] + 2) / 16
    profiles = sample_profiles(rgb, points[tips], outward, step_px[:, None] * np.arange(17))
    steps, _ = first_rise(profiles, np.zeros(len(tips)), runs.median(dips.half_level, 2)[tips])
    extended = points.copy()
    extended[tips] += outward * (steps * step_px)[:, None]
    return extended.clip(0, np.subtract(rgb.shape[1::-1], 1))


def _polylines(points: Array, runs: Runs) -> list[Array]:
    lines = np.split(points.astype(np.float32), runs.firsts[1:])
    simple = (cv2.approxPolyDP(line, LINE_TOLERANCE_PX, False).reshape(-1, 2) for line in lines)
    return [line if len(line) > 1 else line[[0, 0]] for line in simple]


def _lengths(polylines: list[Array]) -> Array:
    runs = Runs(np.array([len(line) for line in polylines]))
    travelled = np.append(0, np.hypot(*np.diff(np.vstack(polylines).astype(float), axis=0).T).cumsum())
    return travelled[runs.lasts] - travelled[runs.firsts]  # type: ignore[no-any-return]


def _by_crack(polylines: list[Array], owners: Array) -> list[list[list[Point]]]:
    centre_lines: list[list[list[Point]]] = [[] for _ in range(owners[-1] + 1)]
    for owner, line in zip(owners.tolist(), polylines, strict=True):
        centre_lines[owner].append(line.astype(float).round(1).tolist())
    return centre_lines


def _angles_deg(points: Array, cracks: Runs) -> Array:
    """Of each crack's principal axis."""
    centres = np.add.reduceat(points, cracks.firsts) / cracks.sizes[:, None]
    arms = (points - centres.repeat(cracks.sizes, axis=0)) @ (1, -1j)
    return (np.degrees(np.angle(np.add.reduceat(arms**2, cracks.firsts))) / 2).round(1) % 180
