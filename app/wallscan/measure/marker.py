"""The printed marker card: its layout, and finding it in a photo."""

from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.arrays import Array, ByteImage, RgbImage
from wallscan.measure.plane import project

# The layout, in millimetres from the centre of the page. Printed cards depend on it: never change it.
MARKER_MM = 36
CARD_MM = (150, 105)
SHEET_MM = (216, 297)  # covers both A4 and Letter
# Ids of ArUco's DICT_4X4_1000, chosen for busy patterns that windows and bricks do not mimic.
CARD_MARKERS = {280: (-51, -28.5), 287: (51, -28.5), 291: (51, 28.5), 298: (-51, 28.5)}
# These lie outside the cutting line, so seeing one means that the whole sheet is on the wall.
SHEET_MARKERS = {323: (51, -81), 406: (-51, 81)}
MARKERS = CARD_MARKERS | SHEET_MARKERS

MARGIN_MM = 4  # for the paper's edge, its shadow and a rough cut
SEARCH_SIDE_PX = 1100  # the search runs on a view with this many pixels squared
MIN_FOUND_PX = 12  # a marker's side in that view
UNIT_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])

_ALL_PATTERNS = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_1000)
_PATTERNS = cv2.aruco.Dictionary(_ALL_PATTERNS.bytesList[list(MARKERS)], 4, 0)


@dataclass(frozen=True)
class Card:
    """A card as one photo shows it. ``to_photo`` takes the layout's millimetres to pixels."""

    to_photo: Array
    corners_px: Array  # (markers, 4, 2)
    outline_px: Array  # (4, 2), of all the paper
    misfit_px: float  # how far the corners lie from those of a flat card


def marker_cells(marker_id: int) -> ByteImage:
    """The 6x6 cells of a marker; 0 is black."""
    return _ALL_PATTERNS.generateImageMarker(marker_id, 6)


def find_cards(rgb: RgbImage) -> list[Card]:
    """Every card in the photo, largest first."""
    seen = sorted(_find_markers(rgb), key=lambda marker: -cv2.contourArea(marker[1]))
    cards = []
    while seen:
        group = [seen.pop(0)]
        while (index := _next_on_card(group, seen)) is not None:
            group.append(seen.pop(index))
        cards.append(_card(group))
    return cards


def _find_markers(rgb: RgbImage) -> list[tuple[int, Array]]:
    shrink = min(1.0, SEARCH_SIDE_PX / np.sqrt(rgb.shape[0] * rgb.shape[1]))
    view = cv2.cvtColor(cv2.resize(rgb, None, fx=shrink, fy=shrink), cv2.COLOR_RGB2GRAY)
    settings = cv2.aruco.DetectorParameters()
    # One pass that asks for print's contrast: concrete's grain would give many thousands of outlines to test.
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = 23
    settings.adaptiveThreshConstant = 14
    settings.minMarkerPerimeterRate = 4 * MIN_FOUND_PX / max(view.shape)
    settings.polygonalApproxAccuracyRate = 0.05
    settings.maxErroneousBitsInBorderRate = 0.1
    settings.minMarkerDistanceRate = 0.05
    settings.perspectiveRemoveIgnoredMarginPerCell = 0.25
    corners, indices, _ = cv2.aruco.ArucoDetector(_PATTERNS, settings).detectMarkers(view)
    if not corners:
        return []
    return [
        (list(MARKERS)[int(index)], _refine(rgb, (quad.reshape(4, 2) + 0.5) / shrink - 0.5, shrink))
        for index, quad in zip(indices.ravel(), corners, strict=True)
    ]


def _refine(rgb: RgbImage, quad: Array, shrink: float) -> Array:
    """Place the corners below a pixel, in the full photo."""
    cell_px = np.sqrt(cv2.contourArea(quad.astype(np.float32))) / 6
    reach = int(np.clip(cell_px / 2, 2, 6 / shrink))
    refined = []
    for corner in quad:
        x, y = np.maximum(corner - 3 * reach - 6, 0).astype(int)
        grey = cv2.cvtColor(rgb[y : y + 6 * reach + 13, x : x + 6 * reach + 13], cv2.COLOR_RGB2GRAY)
        start = np.array([corner - (x, y)], np.float32)
        stop = (cv2.TERM_CRITERIA_COUNT + cv2.TERM_CRITERIA_EPS, 20, 0.01)
        refined.append(cv2.cornerSubPix(grey, start, (reach, reach), (-1, -1), stop).ravel() + np.array([x, y]))
    return np.array(refined, np.float32)


def _layout(group: list[tuple[int, Array]]) -> Array:
    return np.vstack([MARKERS[marker_id] + MARKER_MM * UNIT_SQUARE for marker_id, _ in group])


def _fit(group: list[tuple[int, Array]]) -> Array:
    return cv2.findHomography(_layout(group), np.vstack([quad for _, quad in group]))[0]


def _next_on_card(group: list[tuple[int, Array]], others: list[tuple[int, Array]]) -> int | None:
    """Which other marker lies where this card has it, to within a marker's side."""
    to_card = np.linalg.inv(_fit(group))
    for index, (marker_id, quad) in enumerate(others):
        off_mm = np.linalg.norm(project(to_card, quad).mean(0) - MARKERS[marker_id])
        if marker_id not in dict(group) and off_mm < MARKER_MM:
            return index
    return None


def _card(group: list[tuple[int, Array]]) -> Card:
    to_photo, corners = _fit(group), np.array([quad for _, quad in group])
    paper_mm = SHEET_MM if SHEET_MARKERS.keys() & dict(group) else CARD_MM
    outline = project(to_photo, UNIT_SQUARE * np.add(paper_mm, 2 * MARGIN_MM))
    misses = project(to_photo, _layout(group)) - corners.reshape(-1, 2)
    return Card(to_photo, corners, outline, float(np.sqrt(np.mean(misses**2) * 2)))
