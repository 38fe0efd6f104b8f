"""The printed marker card: its layout, and finding it in a photo."""

from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.arrays import Array, ByteImage, RgbImage
from wallscan.measure.plane import project

# The layout, in millimetres from the centre of the page. Printed cards depend on it: never change it.
MARKER_MM, CELLS = 36, 6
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
THRESHOLD_WINDOW_PX, THRESHOLD_LEVELS = 23, 14  # ArUco's widest default window, and twice its default contrast
REFINE_VIEW_PX = 6  # a corner is sought at most this many of the view's pixels away, and within half a cell
REFINE_STOP = (cv2.TERM_CRITERIA_COUNT + cv2.TERM_CRITERIA_EPS, 20, 0.01)  # steps, and a move in pixels
UNIT_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])

_ALL_PATTERNS = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_1000)
_BITS = [_ALL_PATTERNS.generateImageMarker(marker_id, CELLS)[1:-1, 1:-1] // 255 for marker_id in MARKERS]
# Each marker as printed, then each as a selfie camera or a mirror shows it.
_BYTES = [cv2.aruco.Dictionary.getByteListFromBits(bits[:, ::step].copy()) for step in (1, -1) for bits in _BITS]
_PATTERNS = cv2.aruco.Dictionary(np.vstack(_BYTES), 4, 0)
_CORNER_ORDERS = ([0, 1, 2, 3], [1, 0, 3, 2])


@dataclass(frozen=True)
class Card:
    """A card as one photo shows it. ``to_photo`` takes the layout's millimetres to pixels."""

    to_photo: Array
    corners_px: Array  # (markers, 4, 2)
    outline_px: Array  # (4, 2), of all the paper
    misfit_px: float  # how far the corners lie from those of a flat card

    @property
    def mirrored(self) -> bool:
        return cv2.contourArea(self.corners_px[0], oriented=True) < 0


def marker_cells(marker_id: int) -> ByteImage:
    """The 6x6 cells of a marker; 0 is black."""
    return _ALL_PATTERNS.generateImageMarker(marker_id, CELLS)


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
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = THRESHOLD_WINDOW_PX
    settings.adaptiveThreshConstant = THRESHOLD_LEVELS
    settings.minMarkerPerimeterRate = 4 * MIN_FOUND_PX / max(view.shape)
    settings.polygonalApproxAccuracyRate = 0.05  # lets blurred corners pass
    settings.maxErroneousBitsInBorderRate = 0.1  # a window or a brick has no clean black border
    settings.minMarkerDistanceRate = 0.05  # the paper's edge must not replace a marker close to it
    settings.perspectiveRemoveIgnoredMarginPerCell = 0.25  # reads only the middle of a blurred cell
    corners, indices, _ = cv2.aruco.ArucoDetector(_PATTERNS, settings).detectMarkers(view)
    markers = []
    for index, quad in zip(indices.ravel() if corners else [], corners, strict=True):
        mirrored, pattern = divmod(int(index), len(MARKERS))
        in_photo = (quad.reshape(4, 2)[_CORNER_ORDERS[mirrored]] + 0.5) / shrink - 0.5
        markers.append((list(MARKERS)[pattern], _refine(rgb, in_photo, shrink)))
    return markers


def _refine(rgb: RgbImage, quad: Array, shrink: float) -> Array:
    """Place the corners below a pixel, in the full photo."""
    cell_px = np.sqrt(cv2.contourArea(quad.astype(np.float32))) / CELLS
    reach = int(np.clip(cell_px / 2, 2, REFINE_VIEW_PX / shrink))
    room = 3 * (reach + 2)  # for the window and its gradients, wherever the corner moves
    refined = []
    for corner in quad:
        x, y = np.maximum(corner - room, 0).astype(int)
        grey = cv2.cvtColor(rgb[y : y + 2 * room + 1, x : x + 2 * room + 1], cv2.COLOR_RGB2GRAY)
        start = np.array([corner - (x, y)], np.float32)
        refined.append(cv2.cornerSubPix(grey, start, (reach, reach), (-1, -1), REFINE_STOP).ravel() + np.array([x, y]))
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
    return Card(to_photo, corners, outline, float(np.sqrt(np.mean(np.sum(misses**2, axis=1)))))
