"""Length, direction and width of every crack in a photo."""

from collections.abc import Sequence

import cv2
import numpy as np

from wallscan.arrays import Array, ByteImage, RgbImage
from wallscan.measure.centre_lines import CentreLines, trace_centre_lines
from wallscan.measure.pieces import Piece
from wallscan.measure.plane import WallPlane
from wallscan.measure.profiles import first_rise, sample_profiles
from wallscan.measure.runs import Runs
from wallscan.measure.sizes import CrackSizes
from wallscan.measure.stations import Stations, read_stations, running_medians
from wallscan.schema.answer import Direction, Point

MOST_STATIONS = 5000  # for a photo; beyond that they lie further apart, so crazing takes no longer
LINE_TOLERANCE_PX = 0.6  # a centre line drops the corners that move it less: they are noise, and would add length
RESOLVED_PX = 0.8  # a finer crack gets a bound, not a width: its uncertainty is half its width or more
DIAGONAL_DEG = (22.5, 67.5)  # each direction takes the angles nearest to it
TIP_RADII, TIP_MARGIN_PX = 1.5, 2  # thinning stops about one radius of the mask short of a tip
TIP_SAMPLES = np.linspace(0, 1, 17)
FILLED_SHARE = 0.6  # of the stations that show a line at all; a few dark ones do not give a filled crack's width


def measure_cracks(
    rgb: RgbImage, pieces: Sequence[Piece], plane: WallPlane | None, voids: ByteImage | None
) -> CrackSizes:
    """Sizes in pixels. The ``plane`` only decides where a crack in an oblique photo is widest."""
    lines = trace_centre_lines(pieces, MOST_STATIONS)
    stations = read_stations(rgb, lines, voids)
    cracks = Runs(np.bincount(lines.owners, lines.runs.sizes).astype(int))
    polylines = _polylines(_extend(rgb, lines, stations), lines.runs)
    angles_deg = _angles_deg(stations.points, cracks)

    filled, dark = cracks.sums(stations.filled), cracks.sums(stations.dark)
    filled = filled > FILLED_SHARE * (filled + dark)
    unless_filled = np.where(filled, np.nan, 1)
    weights, medians = stations.weights, running_medians(stations)
    without_pits_px = np.minimum(stations.widths_px, medians.widths_px + 2 * medians.uncertainties_px)
    mean_px = cracks.sums(without_pits_px * weights) / cracks.sums(weights)
    mean_uncertainty_px = cracks.sums(stations.uncertainties_px * weights) / cracks.sums(weights)

    mm_across = plane.mm_across(stations.points, stations.tangents) if plane else 1
    merits = medians.widths_px * medians.trust * mm_across
    widest = np.lexsort((merits, lines.owners.repeat(lines.runs.sizes)))[cracks.lasts]
    greatest_px = np.maximum(medians.widths_px[widest], mean_px) * unless_filled
    greatest_uncertainty_px = medians.uncertainties_px[widest] * unless_filled
    return CrackSizes(
        centre_lines=_by_crack(polylines, lines.owners),
        direction=[list(Direction)[index] for index in np.digitize(90 - np.abs(angles_deg - 90), DIAGONAL_DEG)],
        angle_deg=angles_deg,
        length_px=np.bincount(lines.owners, _lengths(polylines)).clip(1),
        filled=[each or None for each in filled.tolist()],
        mean_width_px=mean_px * unless_filled,
        mean_width_uncertainty_px=mean_uncertainty_px * unless_filled,
        max_width_px=greatest_px,
        max_width_uncertainty_px=greatest_uncertainty_px,
        max_width_xy=stations.points[medians.middles[widest]].round(1),
        width_under_px=np.where(
            greatest_px < RESOLVED_PX, np.maximum(greatest_px + greatest_uncertainty_px, 1), np.nan
        ),
    )


def _extend(rgb: RgbImage, lines: CentreLines, stations: Stations) -> Array:
    """Thinning stops short of a crack's tips, so follow each tip for as long as the photo stays dark."""
    runs, points, dips = lines.runs, stations.points, stations.dips
    tips = np.concatenate([runs.firsts[lines.free_starts], runs.lasts])
    outward = runs.tangents(points, 4)[tips] * np.where(np.arange(len(tips)) < lines.free_starts.sum(), -1, 1)[:, None]
    reach_px = TIP_RADII * runs.median(lines.radii_px, 3)[tips] + TIP_MARGIN_PX
    profiles = sample_profiles(rgb, points[tips], outward, reach_px[:, None] * TIP_SAMPLES)
    half_levels = runs.median(dips.wall * (1 - dips.depth / 2), 2)[tips]
    steps, _ = first_rise(profiles, np.zeros(len(tips)), half_levels)
    extended = points.copy()
    extended[tips] += outward * (steps * TIP_SAMPLES[1] * reach_px * ~stations.filled[tips])[:, None]
    return extended.clip(0, np.subtract(rgb.shape[1::-1], 1))


def _polylines(points: Array, runs: Runs) -> list[Array]:
    lines = np.split(points.astype(np.float32), runs.firsts[1:])
    simple = (cv2.approxPolyDP(line, LINE_TOLERANCE_PX, False).reshape(-1, 2) for line in lines)
    return [line if len(line) > 1 else line[[0, 0]] for line in simple]


def _lengths(polylines: list[Array]) -> Array:
    runs = Runs(np.array([len(line) for line in polylines]))
    return runs.lengths(np.vstack(polylines).astype(float))


def _by_crack(polylines: list[Array], owners: Array) -> list[list[list[Point]]]:
    centre_lines: list[list[list[Point]]] = [[] for _ in range(owners[-1] + 1)]
    for owner, line in zip(owners.tolist(), polylines, strict=True):
        centre_lines[owner].append(line.astype(float).round(1).tolist())
    return centre_lines


def _angles_deg(points: Array, cracks: Runs) -> Array:
    """Of each crack's principal axis."""
    centres = cracks.sums(points) / cracks.sizes[:, None]
    arms = (points - centres.repeat(cracks.sizes, axis=0)) @ (1, -1j)
    return (np.degrees(np.angle(cracks.sums(arms**2))) / 2).round(1) % 180
