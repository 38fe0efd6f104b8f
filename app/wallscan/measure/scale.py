"""Choose a photo's scale from the caller's options and the cards in it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.arrays import Array
from wallscan.errors import BadOptionError, ScaleConflictError
from wallscan.measure.marker import UNIT_SQUARE, Card
from wallscan.measure.plane import WallPlane, project
from wallscan.schema.answer import Scale, ScaleSource
from wallscan.schema.options import Options

AGREEMENT = 0.05
MIN_MARKER_PX = 24
MAX_TILT_DEG = 50
MAX_DEPTH_RATIO = 12  # between the photo's furthest and nearest corner
MAX_MISFIT = 0.008  # of the markers' spread; about 0.5 mm on the card
PRINT_ERROR = 0.01
CORNER_ERROR_PX = 0.3
TAP_ERROR_PX = 2.0

NO_SCALE = (
    "No scale was given and no marker card was found, so sizes are in pixels and nothing is rated. "
    "A card must span at least a tenth of the photo."
)


@dataclass(frozen=True)
class Calibration:
    """The plane and its description, or neither; ``note`` says why a marker gave no scale."""

    plane: WallPlane | None = None
    scale: Scale | None = None
    note: str | None = None


def calibrate(width: int, height: int, cards: list[Card], options: Options) -> Calibration:
    """A trusted card wins, because it also gives the perspective. Every other scale must agree with it."""
    frame = (UNIT_SQUARE + 0.5) * (width, height) - 0.5
    given = _given_plane(width, height, options)
    doubts = [_doubt(card, frame) for card in cards] if options.marker else []
    planes = [_card_plane(card) for card, doubt in zip(cards, doubts, strict=False) if doubt is None]
    if planes:
        _check_agreement(planes[0], planes[1:], options)
        plane, source, note = planes[0], ScaleSource.MARKER, None
    elif given:
        source = ScaleSource.MM_PER_PX if options.mm_per_px else ScaleSource.POINTS
        plane, note = given, next(iter(doubts), None)
    else:
        return Calibration(note=next(iter(doubts), NO_SCALE) if options.marker else "No scale was given.")
    covered = [cv2.intersectConvexConvex(_floats(frame), _floats(card.outline_px))[1] for card in cards]
    areas = [cv2.contourArea(_floats(plane.to_mm(ring.reshape(-1, 2)))) for ring in (frame, *covered)]
    scale = Scale(
        mm_per_px=float(f"{math.sqrt(plane.mm2_per_px(np.array(plane.anchor_px))):.10g}"),
        source=source,
        homography=plane.homography.tolist(),
        wall_area_mm2=float(f"{max(areas[0] - sum(areas[1:]), areas[0] / 100):.6g}"),
        tilt_deg=round(_tilt_deg(plane, frame), 1) if planes else None,
    )
    return Calibration(plane, scale, note)


def _floats(points: Array) -> Array:
    return points.astype(np.float32)


def _given_plane(width: int, height: int, options: Options) -> WallPlane | None:
    if options.scale_ends is None or options.scale_distance_mm is None:
        return WallPlane.square_on(options.mm_per_px) if options.mm_per_px else None
    if any(x > width or y > height for x, y in options.scale_ends):
        raise BadOptionError(f"The scale_points lie outside the upright photo, which is {width} x {height} px.")
    span_px = math.dist(*options.scale_ends)
    mm_per_px = options.scale_distance_mm / span_px
    if options.mm_per_px is None:
        return WallPlane.square_on(mm_per_px, TAP_ERROR_PX / span_px)
    _agree("mm_per_px", options.mm_per_px, "the two points", mm_per_px, mm_per_px)
    return WallPlane.square_on(options.mm_per_px)


def _spread_px(card: Card) -> float:
    return float(np.sqrt(card.corners_px.reshape(-1, 2).var(0).sum()))


def _card_plane(card: Card) -> WallPlane:
    """The wall's axes follow the photo's, however the card was turned."""
    centre = project(card.to_photo, np.zeros((1, 2)))[0]
    to_card = np.linalg.inv(card.to_photo)
    left, _, right = np.linalg.svd(WallPlane(to_card).jacobian(centre))
    turn = np.eye(3)
    turn[:2, :2] = (left @ right).T
    # Perspective is read from how the card tapers, so its error grows with distance over the card's size squared.
    drift = 2 * max(CORNER_ERROR_PX, card.misfit_px) / _spread_px(card) ** 2
    return WallPlane(turn @ to_card, PRINT_ERROR, (centre[0], centre[1]), drift)


def _tilt_deg(plane: WallPlane, frame: Array) -> float:
    """From the foreshortening at the centre of the photo, where it equals the cosine of the tilt."""
    most, least = np.linalg.svd(plane.jacobian(frame.mean(0)), compute_uv=False)
    return math.degrees(math.acos(least / most))


def _doubt(card: Card, frame: Array) -> str | None:
    """Why the card cannot be trusted, if so."""
    side_px = float(np.linalg.norm(card.corners_px - np.roll(card.corners_px, 1, 1), axis=2).mean())
    if side_px < MIN_MARKER_PX:
        return (
            f"The marker card is too small to give a scale: its squares are {side_px:.0f} px wide "
            f"and need {MIN_MARKER_PX}. Move closer."
        )
    if len(card.corners_px) < 3:
        return "The marker card gives no scale: under three of its squares can be read. Show it whole and square on."
    if card.misfit_px > max(2 * CORNER_ERROR_PX, MAX_MISFIT * _spread_px(card)):
        return "The marker card is bent, so it gives no scale. Fix it flat on the wall."
    plane = _card_plane(card)
    depths = plane.depth(frame) / plane.depth(np.array(plane.anchor_px))
    if depths.min() * MAX_DEPTH_RATIO < depths.max() or _tilt_deg(plane, frame) > MAX_TILT_DEG:
        return f"The marker card is too oblique to give a scale. Stand within {MAX_TILT_DEG - 10} degrees of square."
    return None


def _check_agreement(plane: WallPlane, others: list[WallPlane], options: Options) -> None:
    if options.mm_per_px:
        most, least = np.linalg.svd(plane.jacobian(np.array(plane.anchor_px)), compute_uv=False)
        _agree("mm_per_px", options.mm_per_px, "the marker card", least, most)
    if options.scale_ends and options.scale_distance_mm:
        span_px = math.dist(*options.scale_ends)
        on_card = math.dist(*plane.to_mm(np.array(options.scale_ends))) / span_px
        _agree("the two points", options.scale_distance_mm / span_px, "the marker card", on_card, on_card)
    for other in others:
        place = np.array(other.anchor_px)
        theirs, ours = (math.sqrt(each.mm2_per_px(place)) for each in (other, plane))
        slack = 1 + float(plane.relative_error(place))
        _agree("one marker card", theirs, "another", ours / slack, ours * slack)


def _agree(first: str, mm_per_px: float, second: str, least: float, most: float) -> None:
    if not least / (1 + AGREEMENT) <= mm_per_px <= most * (1 + AGREEMENT):
        raise ScaleConflictError(
            f"The scale from {first} is {mm_per_px:.3g} mm per pixel, but from {second} it is "
            f"{math.sqrt(least * most):.3g}. Correct or drop one; marker=false ignores the card."
        )
