"""Read both photos across the cracks of both visits, at the same stations."""

from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.arrays import Array
from wallscan.compare.groups import Groups
from wallscan.compare.pair import Pair
from wallscan.compare.views import WINDOW_PX
from wallscan.measure.polygons import stack
from wallscan.measure.runs import Runs, travelled_along
from wallscan.measure.stations import normals
from wallscan.measure.widths import ACROSS, WALL_MARGIN_PX, WALL_SAMPLES, Dips, find_dips

# Sizes are in pixels of the coarser photo.
SPACING_PX, MOST_STATIONS = 2, 5000
AVERAGED = 3  # stations on each side, whose profiles are averaged against noise
SLACK_PX = 2  # how far the photos may lie apart after they are registered
SLACK_SAMPLES = 4  # the same in samples of a fine crack's profile
DARKNESS = 0.78  # of a fine crack's inside against its wall; measured cracks range from 0.7 to 1
WIDE_PX = (6, 12)  # between these widths, the change of span takes over from that of area
POOR_SHARE = 0.35  # of the wall beside a station, that may look different or be too dark or bright


@dataclass(frozen=True)
class Readings:
    """One value per station. Sizes are in pixels of the earlier photo."""

    runs: Runs
    points: Array
    tangents: Array
    spacing_px: Array
    groups: Array
    later: Array  # the station is on a line that was found in the later photo
    shared: Array  # both photos show it
    clear: Array  # and the wall beside it looks alike in them
    width_px: Array  # roughly, at the earlier visit
    change_px: Array
    signal: Array  # the depth of the dip in the station's own photo, over the noise between the photos
    correlation: Array  # how much of that dip the other photo shows: about 1, or 0 if there is no crack


def read_cracks(pair: Pair, groups: Groups) -> Readings:
    lines = [
        (line, group, findings is groups.after, crack.max_width_px or 0)
        for findings in (groups.before, groups.after)
        for crack, group in zip(findings.regions, findings.groups, strict=True)
        for line in crack.centre_lines or []
    ]
    corners, polylines = stack([line for line, *_ in lines])
    group, later, widest_px = (np.array(column) for column in list(zip(*lines, strict=True))[1:])
    moved = later.repeat(polylines.sizes)
    corners[moved] = pair.from_after(corners[moved])
    points, runs, spacing_px = _stations(corners, polylines, SPACING_PX * pair.pixel_px)
    group_widest_px = np.zeros(groups.count)
    np.maximum.at(group_widest_px, group, np.where(later, widest_px / pair.zoom, widest_px))
    group, later = group.repeat(runs.sizes), later.repeat(runs.sizes)
    tangents = runs.tangents(points, 2)
    across = normals(tangents)

    slack_px = SLACK_PX * pair.pixel_px + group_widest_px[group] / 4
    reach_px = group_widest_px[group] + 2 * (WALL_MARGIN_PX * pair.pixel_px + abs(pair.blur_px))
    profiles = [
        pair.profiles(side, points, across, reach_px)[runs.neighbours(AVERAGED)].mean(0) for side in (False, True)
    ]
    dips = [find_dips(levels, reach_px, slack_px) for levels in profiles]
    shades = [1 - levels / dip.wall[:, None] for levels, dip in zip(profiles, dips, strict=True)]
    width_px, change_px = _width_changes(shades, dips, reach_px, pair.pixel_px)

    arms = across * reach_px[:, None]
    shared = pair.at(pair.views.shared, points - arms) & pair.at(pair.views.shared, points + arms)
    signal, correlation = _correlations(shades, dips, change_px, later, runs)
    clear = shared & _alike_beside(pair, points, across, reach_px, runs)
    return Readings(
        runs, points, tangents, spacing_px, group, later, shared, clear, width_px, change_px, signal, correlation
    )


def _stations(corners: Array, polylines: Runs, wanted_px: float) -> tuple[Array, Runs, Array]:
    """Evenly spaced points along each polyline, and their spacing."""
    lengths_px = polylines.lengths(corners)
    runs = Runs(2 + (lengths_px / max(wanted_px, lengths_px.sum() / MOST_STATIONS)).astype(int))
    points = polylines.resample(corners, travelled_along(corners), runs)
    return points, runs, (lengths_px / (runs.sizes - 1)).repeat(runs.sizes)


def _width_changes(shades: list[Array], dips: list[Dips], reach_px: Array, pixel_px: float) -> tuple[Array, Array]:
    """A fine crack's dip gains area as it opens, whatever the blur. A wide one's gains span, whatever the contrast."""
    step_px = reach_px * (ACROSS[1] - ACROSS[0])
    darkness = np.maximum(dips[0].depth, dips[1].depth).clip(DARKNESS)
    before_px, after_px = (shade[:, WALL_SAMPLES:-WALL_SAMPLES].sum(1) * step_px / darkness for shade in shades)
    by_span = np.interp(np.minimum(before_px, after_px) / pixel_px, WIDE_PX, (0, 1)) * dips[0].clear * dips[1].clear
    change_px = by_span * (dips[1].span_px - dips[0].span_px) + (1 - by_span) * (after_px - before_px)
    return before_px.clip(0), change_px


def _correlations(
    shades: list[Array], dips: list[Dips], change_px: Array, later: Array, runs: Runs
) -> tuple[Array, Array]:
    """Match each station's own dip against the other photo, within the slack."""
    before, after = shades
    own, other = np.where(later[:, None], after, before), np.where(later[:, None], before, after)
    depth = np.where(later, dips[1].depth * dips[1].clear, dips[0].depth * dips[0].clear)
    template = (own - depth[:, None] / 4).clip(0) * (np.abs(ACROSS) < 0.5)
    template -= template.mean(1, keepdims=True)
    matches = [(np.roll(other, shift, 1) * template).sum(1) for shift in range(-SLACK_SAMPLES, SLACK_SAMPLES + 1)]
    window = runs.neighbours(AVERAGED)
    correlation = np.max([match[window].sum(0) for match in matches], axis=0) / (
        (own * template).sum(1)[window].sum(0) + 1e-9
    )
    # A line that is only out of focus there has lost its shape, but kept its area.
    area_px = depth * np.where(later, dips[1].span_px, dips[0].span_px) / np.maximum(depth, DARKNESS)
    correlation = np.maximum(
        correlation, 1 - np.where(later, change_px, -change_px)[window].sum(0) / (area_px[window].sum(0) + 1e-9)
    )
    difference = after - before
    scatter = np.sqrt((difference[:, :WALL_SAMPLES].var(1) + difference[:, -WALL_SAMPLES:].var(1)) / 2)
    rounding = 1 / np.minimum(dips[0].wall, dips[1].wall)  # one grey level
    noise = np.hypot(runs.median(scatter, 5 * AVERAGED), rounding)
    return depth / noise, correlation


def _alike_beside(pair: Pair, points: Array, across: Array, reach_px: Array, runs: Runs) -> Array:
    """Whether the wall on both sides looks the same in both photos, so that nothing covered the place."""
    views = pair.views
    poor = cv2.blur((views.shared & (views.unlike | ~views.exposed)).astype(np.float32), (WINDOW_PX, WINDOW_PX))
    aside = across * (reach_px + WINDOW_PX / pair.view_zoom)[:, None]
    sides = [pair.at(poor, points + sign * aside)[runs.neighbours(3 * AVERAGED)].mean(0) for sign in (-1, 1)]
    return np.mean(sides, axis=0) < POOR_SHARE  # type: ignore[no-any-return]
