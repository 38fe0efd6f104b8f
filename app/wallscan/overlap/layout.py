"""From links between pairs of photos to groups of photos, each with its place on the group's map."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from wallscan.align.homography import shift_matrix, zoom_at
from wallscan.arrays import Array
from wallscan.measure.matching import tolerance_px
from wallscan.measure.plane import WallPlane, frame_of, project
from wallscan.measure.rescale import centre_of
from wallscan.overlap.adjustment import SQUARE, Ties, adjust
from wallscan.overlap.links import Link
from wallscan.schema.answer import PhotoInfo
from wallscan.schema.stored import PhotoSummary

# All as shares of a photo's side.
LEAST_LINK_ERROR = 0.0005
MAX_MISFIT = 0.02  # a link that the others contradict by more is false, or on another face of the structure
# How far a photo's corners may lie from where its scale has them: a card knows the perspective, and whoever gives
# another scale has stood square on.
CARD_SHAPE_ERROR, GIVEN_SHAPE_ERROR, UNKNOWN_SHAPE_ERROR = 0.003, 0.05, 0.2
MAX_ZOOM_RANGE = 12  # between a photo's corners; more, and the wall's horizon is near


@dataclass(frozen=True)
class Place:
    """Where a photo lies on a map, whose pixels are about as large as the photos'."""

    summary: PhotoSummary
    to_map: Array
    tolerance_px: float  # how far a finding may lie on the map from the same one in another photo
    # A ring of photos is cut open to lie flat. This takes the map near this photo to the other side of the cut.
    repeat: Array | None = None

    @cached_property
    def frame(self) -> Array:
        return project(self.to_map, frame_of(_size(self.summary.seen)))

    @cached_property
    def pixel_px(self) -> float:
        """The size on the map of a pixel at the photo's centre."""
        return zoom_at(self.to_map, centre_of(self.summary.seen)[0])


Group = dict[int, Place]


def lay_out(photos: Sequence[PhotoSummary], links: Sequence[Link]) -> Iterator[Group]:
    """Groups of two photos or more, by their positions. Only the size and the scale of a photo count."""
    for tied in _connected(links):
        members = sorted({photo for link in tied for photo in link[:2]})
        summaries = [photos[photo] for photo in members]
        to_units = np.array([_to_units(summary.seen) for summary in summaries])
        ties = _ties(tied, members, to_units)
        shapes, shape_errors = map(np.array, zip(*map(_shape, summaries, to_units), strict=True))
        homographies, misfits = adjust(ties, shapes, shape_errors)
        is_view = np.array([_is_a_view(each) for each in homographies])
        sound = ~_contradicted(ties, misfits) & is_view[ties.photos].all(1)
        if not sound.all():
            yield from lay_out(photos, [link for link, kept in zip(tied, sound, strict=True) if kept])
            continue
        slack = np.zeros(len(members))
        np.maximum.at(slack, ties.photos, 2 * (ties.errors + np.nan_to_num(misfits))[:, None])
        group = dict(zip(members, _places(summaries, homographies, to_units, slack), strict=True))
        yield _with_repeats(group, [link for link, misfit in zip(tied, misfits, strict=True) if np.isnan(misfit)])


def alone(summary: PhotoSummary) -> Place:
    """The place of a photo on a map of its own."""
    return Place(summary, np.eye(3), tolerance_px(summary.seen))


def _contradicted(ties: Ties, misfits: Array) -> Array:
    """A link that no chain of better ones leads round has nothing against it but a guess at the camera."""
    tied, contradicted = DisjointSet(ties.photos.ravel().tolist()), np.zeros(len(misfits), bool)
    for link in np.argsort(misfits):
        contradicted[link] = not tied.merge(*ties.photos[link].tolist()) and misfits[link] > MAX_MISFIT
    return contradicted


def _with_repeats(group: Group, closing: list[Link]) -> Group:
    """Each photo by a cut takes the repeat of the nearest link across it."""
    nearest: dict[int, tuple[float, Array]] = {}
    for link in closing:
        ends = (
            project(group[link.first].to_map, np.array(link.here)),
            project(group[link.second].to_map, np.array(link.there)),
        )
        for here, there in (ends, ends[::-1]):
            across = np.vstack([cv2.estimateAffine2D(here, there, ransacReprojThreshold=math.inf)[0], (0, 0, 1)])
            for photo, place in group.items():
                distance = np.linalg.norm(place.frame.mean(0) - here.mean(0)) / np.ptp(place.frame, axis=0).max()
                if distance < nearest.get(photo, (1,))[0]:
                    nearest[photo] = float(distance), across
    return group | {photo: replace(group[photo], repeat=across) for photo, (_, across) in nearest.items()}


def _connected(links: Sequence[Link]) -> list[list[Link]]:
    groups, tied = DisjointSet(photo for link in links for photo in link[:2]), defaultdict(list)
    for link in links:
        groups.merge(link.first, link.second)
    for link in sorted(links):
        tied[groups[link.first]].append(link)
    return list(tied.values())


def _size(photo: PhotoInfo) -> tuple[int, int]:
    return photo.width, photo.height


def _to_units(photo: PhotoInfo) -> Array:
    unit = 1 / math.sqrt(math.prod(_size(photo)))
    return np.asarray(np.diag([unit, unit, 1]) @ shift_matrix(-frame_of(_size(photo)).mean(0)))


def _ties(links: list[Link], members: list[int], to_units: Array) -> Ties:
    photos = np.searchsorted(members, [link[:2] for link in links])
    units, shifts = to_units[photos, :1, 0], to_units[photos, :2, 2] @ (1, 1j)
    points = np.array([(link.here, link.there) for link in links]) @ (1, 1j) * units + shifts[..., None]
    return Ties(photos, points, np.maximum([link.error_px for link in links] * units[:, 0, 0], LEAST_LINK_ERROR))


def _shape(summary: PhotoSummary, to_units: Array) -> tuple[Array, float]:
    if summary.scale is None:
        return SQUARE, UNKNOWN_SHAPE_ERROR
    plane = WallPlane.of(summary.scale)
    on_wall = plane.to_mm(project(np.linalg.inv(to_units), _xy(SQUARE))) @ (1, 1j)
    drift = plane.error_per_px / to_units[0, 0] / 2
    return on_wall / on_wall.std() * SQUARE.std(), CARD_SHAPE_ERROR + drift if drift else GIVEN_SHAPE_ERROR


def _is_a_view(homography: Array) -> bool:
    zooms = [zoom_at(homography, corner) for corner in _xy(1.2 * SQUARE)]  # about a 4:3 frame
    return max(zooms) < MAX_ZOOM_RANGE * min(zooms)


def _places(summaries: list[PhotoSummary], homographies: Array, to_units: Array, slack: Array) -> list[Place]:
    """Turn the map as most photos are turned, give it their pixels' size, and start it at zero."""
    sides = np.array([zoom_at(each, np.zeros(2)) for each in homographies])
    upward = np.array([np.diff(project(each, np.array([(0, 0), (0.01, 0)])) @ (1, 1j))[0] for each in homographies])
    mean_turn = np.angle(np.sum(upward / abs(upward)))
    turn = np.exp(-1j * np.angle(upward[np.argmax((upward / abs(upward) * np.exp(-1j * mean_turn)).real)]))
    turn /= np.median(sides * to_units[:, 0, 0])
    upright = np.array([(turn.real, -turn.imag, 0), (turn.imag, turn.real, 0), (0, 0, 1)])
    tolerances = slack + [tolerance_px(summary.seen) for summary in summaries] * to_units[:, 0, 0]
    places = list(map(Place, summaries, upright @ homographies @ to_units, tolerances * sides * abs(turn)))
    start = shift_matrix(-0.5 - np.min([place.frame for place in places], (0, 1)))
    return [replace(place, to_map=start @ place.to_map) for place in places]


def _xy(points: Array) -> Array:
    return np.column_stack([points.real, points.imag])
