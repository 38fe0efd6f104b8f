"""From links between pairs of photos to groups of photos, each with its place on the group's map."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from wallscan.align import Alignment
from wallscan.align.homography import shift_matrix, zoom_at
from wallscan.arrays import Array
from wallscan.measure.plane import WallPlane, frame_of, project
from wallscan.overlap.adjustment import SQUARE, Ties, adjust
from wallscan.schema.answer import Answer, Point

# All as shares of a photo's side.
LEAST_LINK_ERROR = 0.0005
MAX_MISFIT = 0.02  # a link that the others contradict by more is false, or on another face of the structure
LEAST_TOLERANCE = 0.003  # for what a phone leaves of its lens's distortion, and for a wall's relief
# How far a photo's corners may lie from where its scale has them: a card knows the perspective, and whoever gives
# another scale has stood square on.
CARD_SHAPE_ERROR, GIVEN_SHAPE_ERROR, UNKNOWN_SHAPE_ERROR = 0.003, 0.05, 0.2
MAX_ZOOM_RANGE = 12  # between a photo's corners; more, and the wall's horizon is near


class Link(NamedTuple):
    """Two photos, by their positions, and four places of the wall as each shows them."""

    first: int
    second: int
    here: list[Point]
    there: list[Point]
    error_px: float  # in the first

    @classmethod
    def of(cls, first: int, second: int, alignment: Alignment) -> Self:
        """The four places spread as those that confirmed the alignment do, so they claim no more than it knows."""
        variances, axes = np.linalg.eigh(np.cov(alignment.points.T) + np.eye(2))
        here = alignment.points.mean(0) + (2 * _xy(SQUARE) * np.sqrt(variances)) @ axes.T
        return cls(first, second, _points(here), _points(project(alignment.homography, here)), alignment.error_px)


@dataclass(frozen=True)
class Place:
    """Where a photo lies on a map, whose pixels are about as large as the photos'."""

    answer: Answer
    to_map: Array
    tolerance_px: float  # how far a finding may lie on the map from the same one in another photo

    @cached_property
    def frame(self) -> Array:
        return project(self.to_map, frame_of(_size(self.answer)))


Group = dict[int, Place]


def lay_out(photos: Sequence[Answer], links: Sequence[Link]) -> Iterator[Group]:
    """Groups of two photos or more. Of each answer only the size and the scale count."""
    for tied in _connected(links):
        members = sorted({photo for link in tied for photo in link[:2]})
        answers = [photos[photo] for photo in members]
        to_units = np.array([_to_units(answer) for answer in answers])
        ties = _ties(tied, members, to_units)
        shapes, shape_errors = map(np.array, zip(*map(_shape, answers, to_units), strict=True))
        homographies, misfits = adjust(ties, shapes, shape_errors)
        sound = (misfits <= MAX_MISFIT) & np.array([_is_a_view(each) for each in homographies])[ties.photos].all(1)
        if not sound.all():
            yield from lay_out(photos, [link for link, kept in zip(tied, sound, strict=True) if kept])
            continue
        tolerances = np.zeros(len(members))
        np.maximum.at(tolerances, ties.photos, (LEAST_TOLERANCE + 2 * (ties.errors + misfits))[:, None])
        yield dict(zip(members, _places(answers, homographies, to_units, tolerances), strict=True))


def _connected(links: Sequence[Link]) -> list[list[Link]]:
    groups, tied = DisjointSet(photo for link in links for photo in link[:2]), defaultdict(list)
    for link in links:
        groups.merge(link.first, link.second)
    for link in sorted(links):
        tied[groups[link.first]].append(link)
    return list(tied.values())


def _size(answer: Answer) -> tuple[int, int]:
    return answer.photo.width, answer.photo.height


def _to_units(answer: Answer) -> Array:
    unit = 1 / math.sqrt(math.prod(_size(answer)))
    return np.asarray(np.diag([unit, unit, 1]) @ shift_matrix(-frame_of(_size(answer)).mean(0)))


def _ties(links: list[Link], members: list[int], to_units: Array) -> Ties:
    photos = np.searchsorted(members, [link[:2] for link in links])
    units, shifts = to_units[photos, :1, 0], to_units[photos, :2, 2] @ (1, 1j)
    points = np.array([(link.here, link.there) for link in links]) @ (1, 1j) * units + shifts[..., None]
    return Ties(photos, points, np.maximum([link.error_px for link in links] * units[:, 0, 0], LEAST_LINK_ERROR))


def _shape(answer: Answer, to_units: Array) -> tuple[Array, float]:
    if answer.scale is None:
        return SQUARE, UNKNOWN_SHAPE_ERROR
    plane = WallPlane.of(answer.scale)
    on_wall = plane.to_mm(project(np.linalg.inv(to_units), _xy(SQUARE))) @ (1, 1j)
    drift = plane.error_per_px / to_units[0, 0] / 2
    return on_wall / on_wall.std() * SQUARE.std(), CARD_SHAPE_ERROR + drift if drift else GIVEN_SHAPE_ERROR


def _is_a_view(homography: Array) -> bool:
    zooms = [zoom_at(homography, corner) for corner in _xy(1.2 * SQUARE)]  # about a 4:3 frame
    return max(zooms) < MAX_ZOOM_RANGE * min(zooms)


def _places(answers: list[Answer], homographies: Array, to_units: Array, tolerances: Array) -> list[Place]:
    """Turn the map as most photos are turned, give it their pixels' size, and start it at zero."""
    sides = np.array([zoom_at(each, np.zeros(2)) for each in homographies])
    upward = np.array([np.diff(project(each, np.array([(0, 0), (0.01, 0)])) @ (1, 1j))[0] for each in homographies])
    mean_turn = np.angle(np.sum(upward / abs(upward)))
    turn = np.exp(-1j * np.angle(upward[np.argmax((upward / abs(upward) * np.exp(-1j * mean_turn)).real)]))
    turn /= np.median(sides * to_units[:, 0, 0])
    upright = np.array([(turn.real, -turn.imag, 0), (turn.imag, turn.real, 0), (0, 0, 1)])
    places = list(map(Place, answers, upright @ homographies @ to_units, tolerances * sides * abs(turn)))
    start = shift_matrix(-0.5 - np.min([place.frame for place in places], (0, 1)))
    return [replace(place, to_map=start @ place.to_map) for place in places]


def _xy(points: Array) -> Array:
    return np.column_stack([points.real, points.imag])


def _points(points: Array) -> list[Point]:
    return [(x, y) for x, y in points.round(2).tolist()]
