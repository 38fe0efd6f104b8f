"""Choose a photo's scale from the caller's options and the cards in it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from wallscan.arrays import Array
from wallscan.errors import BadOptionError, ScaleConflictError
from wallscan.measure.marker import Card
from wallscan.measure.plane import WallPlane, frame_of, project
from wallscan.photo import Metadata
from wallscan.schema.answer import PhotoInfo, Point, Scale, ScaleSource
from wallscan.schema.options import Options

MIN_MARKER_PX = 24  # four pixels for each of its cells
MAX_TILT_DEG, ADVISED_TILT_DEG = 50, 40  # `python -m benchmarks.measurement` checks the scale up to the second
MAX_DEPTH_RATIO = 12  # between the photo's furthest and nearest corner; more, and the wall's horizon is near
MAX_MISFIT = 0.008  # of the markers' spread; about 0.5 mm on the card
SQUARE_ON_DEG = 10  # foreshortens by 1.5%

# What each source is assumed to be good to, as a share unless in pixels.
PRINT_ERROR = 0.01  # 1 mm on the card's ruler
CORNER_ERROR_PX = 0.3
TAP_ERROR_PX = 2.0
DISTANCE_ERROR = 0.05  # EXIF rounds a phone's focal length to 2%; focusing and lens correction change it as much
AGREEMENT, DISTANCE_AGREEMENT = 0.05, 0.15
LEAST_WALL_SHARE = 0.01  # of a photo that is all card, so that shares of the wall stay finite

NO_SCALE = "No scale was given."
NO_CARD = (
    "No scale was given and no marker card was found, so sizes are in pixels and nothing is rated. "
    "A card must span at least a tenth of the photo."
)
NAMES = {
    ScaleSource.MM_PER_PX: "mm_per_px",
    ScaleSource.POINTS: "the two points",
    ScaleSource.MARKER: "the marker card",
    ScaleSource.DISTANCE: "the camera's distance",
}


@dataclass(frozen=True)
class _Choice:
    plane: WallPlane
    source: ScaleSource
    note: str | None = None


def choose_scale(
    photo: PhotoInfo,
    options: Options,
    cards: Sequence[Card] = (),
    covered: Sequence[Sequence[Point]] = (),
    camera: Metadata | None = None,
) -> tuple[Scale | None, str | None]:
    """The scale and a note on it. ``covered`` are the outlines of paper, which is no wall.

    A length that the caller measured wins over a card, which a printer may have shrunk, and a card wins over the
    camera's distance. All that are given must agree.
    """
    frame = frame_of((photo.width, photo.height))
    faults = [_fault(card, frame) for card in cards] if options.marker else []
    trusted = [card for card, fault in zip(cards, faults, strict=False) if fault is None]
    choice = _measured_length(photo, options)
    if trusted:
        choice = _with_cards(choice, trusted, frame, options)
    if options.distance_mm:
        choice = _with_distance(choice, options.distance_mm, camera, frame)
    fault = None if trusted else next(iter(faults), None)
    if choice is None:
        return None, fault or (NO_CARD if options.marker else NO_SCALE)
    mirrored = "The photo is a mirror image: left and right are swapped." if trusted and trusted[0].mirrored else None
    note = " ".join(filter(None, (choice.note, fault, mirrored)))
    return describe_plane(choice.plane, choice.source, photo, covered), note or None


def describe_plane(
    plane: WallPlane, source: ScaleSource, photo: PhotoInfo, covered: Sequence[Sequence[Point]] = ()
) -> Scale:
    """The plane as an answer gives it; ``WallPlane.of`` takes it back."""
    frame = frame_of((photo.width, photo.height))
    paper = [cv2.intersectConvexConvex(_floats(frame), _floats(np.array(outline)))[1] for outline in covered]
    rings = [ring.reshape(-1, 2) for ring in (frame, *paper) if ring is not None]
    whole_mm2, *paper_mm2 = (cv2.contourArea(_floats(plane.to_mm(ring))) for ring in rings)
    scale = Scale(
        mm_per_px=float(f"{_mm_per_px(plane, plane.anchor_px):.10g}"),
        source=source,
        homography=plane.homography.tolist(),
        wall_area_mm2=float(f"{max(whole_mm2 - sum(paper_mm2), LEAST_WALL_SHARE * whole_mm2):.6g}"),
        uncertainty=plane.error,
    )
    if plane.error_per_px:
        scale.tilt_deg = round(_tilt_deg(plane, frame), 1)
        scale.card_xy, scale.uncertainty_per_px = plane.anchor_px, plane.error_per_px
    return scale


def _floats(points: Array) -> Array:
    return points.astype(np.float32)


def _mm_per_px(plane: WallPlane, place: Array | Point) -> float:
    return math.sqrt(plane.mm2_per_px(np.array(place)))


def _stretches(plane: WallPlane, place: Array | Point) -> tuple[float, float]:
    """The least and the most millimetres that a pixel spans there, by direction."""
    most, least = np.linalg.svd(plane.jacobian(np.array(place)), compute_uv=False)
    return least, most


def _measured_length(photo: PhotoInfo, options: Options) -> _Choice | None:
    given = _Choice(WallPlane.square_on(options.mm_per_px), ScaleSource.MM_PER_PX) if options.mm_per_px else None
    if options.scale_ends is None or options.scale_distance_mm is None:
        return given
    if any(x > photo.width or y > photo.height for x, y in options.scale_ends):
        raise BadOptionError(
            f"The scale_points lie outside the upright photo, which is {photo.width} x {photo.height} px."
        )
    span_px = math.dist(*options.scale_ends)
    mm_per_px = options.scale_distance_mm / span_px
    if options.mm_per_px:
        _agree(NAMES[ScaleSource.MM_PER_PX], options.mm_per_px, NAMES[ScaleSource.POINTS], mm_per_px, mm_per_px)
    return given or _Choice(WallPlane.square_on(mm_per_px, TAP_ERROR_PX / span_px), ScaleSource.POINTS)


def _with_cards(given: _Choice | None, cards: Sequence[Card], frame: Array, options: Options) -> _Choice:
    plane, *others = map(_card_plane, cards)
    for other in others:
        theirs, ours = (_mm_per_px(each, other.anchor_px) for each in (other, plane))
        slack = 1 + float(plane.relative_error(np.array(other.anchor_px)))
        _agree("one marker card", theirs, "another", ours / slack, ours * slack)
    if given is None:
        return _Choice(plane, ScaleSource.MARKER)
    name, mm_per_px = NAMES[given.source], _mm_per_px(given.plane, (0, 0))
    if given.source is ScaleSource.POINTS and options.scale_ends:  # they give the size, and the card the perspective
        on_card = math.dist(*plane.to_mm(np.array(options.scale_ends))) / math.dist(*options.scale_ends)
        _agree(name, mm_per_px, NAMES[ScaleSource.MARKER], on_card, on_card)
        resized = np.diag([mm_per_px / on_card, mm_per_px / on_card, 1]) @ plane.homography
        given = replace(given, plane=replace(plane, homography=resized, error=given.plane.error))
    else:
        on_card = _mm_per_px(plane, plane.anchor_px)
        _agree(name, mm_per_px, NAMES[ScaleSource.MARKER], *_stretches(plane, plane.anchor_px))
        if (tilt_deg := _tilt_deg(plane, frame)) >= SQUARE_ON_DEG:
            note = f"The marker card's scale replaced mm_per_px, which cannot hold {tilt_deg:.0f}° off square."
            return _Choice(plane, ScaleSource.MARKER, note)
    if abs(mm_per_px / on_card - 1) <= PRINT_ERROR:
        return given
    printed = f"By that scale the marker card was printed at {mm_per_px / on_card:.0%}, so check its ruler."
    return replace(given, note=f"The scale from {name} was used. {printed}")


def _with_distance(chosen: _Choice | None, distance_mm: float, camera: Metadata | None, frame: Array) -> _Choice:
    if camera is None or camera.focal_length_px is None:
        raise BadOptionError(
            "distance_mm needs the focal length, and this photo's EXIF gives none that holds: it was stripped, or the "
            "photo is cropped, stitched or digitally zoomed. Send the original, or give another scale."
        )
    mm_per_px = distance_mm / camera.focal_length_px
    # This is a pinhole's scale. A lens sees as from one or two focal lengths nearer, by where the distance was taken.
    lens_error = 2 * (camera.focal_length_mm or 0) / distance_mm
    if chosen is None:
        return _Choice(WallPlane.square_on(mm_per_px, round(DISTANCE_ERROR + lens_error, 3)), ScaleSource.DISTANCE)
    name = NAMES[chosen.source]
    least, most = _stretches(chosen.plane, frame.mean(0))
    _agree(NAMES[ScaleSource.DISTANCE], mm_per_px, name, least, most, DISTANCE_AGREEMENT + lens_error)
    return replace(chosen, note=chosen.note or f"The scale from {name} was used, being surer than the distance.")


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
    return WallPlane(turn @ to_card, PRINT_ERROR, (float(centre[0]), float(centre[1])), drift)


def _tilt_deg(plane: WallPlane, frame: Array) -> float:
    """From the foreshortening at the centre of the photo, where it equals the cosine of the tilt."""
    least, most = _stretches(plane, frame.mean(0))
    return math.degrees(math.acos(least / most))


def _fault(card: Card, frame: Array) -> str | None:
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
        return f"The marker card is too oblique to give a scale. Stand within {ADVISED_TILT_DEG} degrees of square."
    return None


def _agree(first: str, mm_per_px: float, second: str, least: float, most: float, within: float = AGREEMENT) -> None:
    if not least / (1 + within) <= mm_per_px <= most * (1 + within):
        raise ScaleConflictError(
            f"The scale from {first} is {mm_per_px:.3g} mm per pixel, but from {second} it is "
            f"{math.sqrt(least * most):.3g}. Correct or drop one; marker=false ignores the card."
        )
