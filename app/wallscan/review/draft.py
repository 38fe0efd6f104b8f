"""An answer's findings while a review's steps change them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import assert_never

import cv2
import shapely

from wallscan.arrays import ByteImage
from wallscan.bridging import bridges
from wallscan.measure.findings import measure_pieces
from wallscan.measure.plane import WallPlane
from wallscan.photo import Photo
from wallscan.review.drawn_cracks import follow_crack
from wallscan.review.places import finding_at, findings_within
from wallscan.review.windows import Ring, Window
from wallscan.schema.answer import Answer, Origin, Point, Region, Rejected
from wallscan.schema.review import Draw, Exclude, Gauge, Join, Note, Reject, Relabel, Step
from wallscan.vocabulary import Defect, Geometry

BRIDGE_PX = 3  # wide enough to keep a centre line, and too thin to add to an area
LEAST_SHARE = 0.02  # of a finding; an excluded area that takes or leaves less than this is taken to follow its edge


class Draft:
    """Works on copies of the answer's regions. ``photo`` is called only by a step that must measure."""

    def __init__(self, answer: Answer, plane: WallPlane | None, photo: Callable[[], Photo]) -> None:
        self.regions: dict[Defect, list[Region]] = defaultdict(list)
        for defect, region in answer.findings():
            self.regions[defect].append(region.model_copy())
        self.rejected: list[Rejected] = []
        self.replaced: list[Rejected] = []
        self.excluded: list[list[Point]] = []
        self.reshaped: set[Defect] = set()  # the defects whose masks have changed
        self._numbered = defaultdict(int, {defect: len(regions) for defect, regions in self.regions.items()})
        self._size, self._plane, self._photo = answer.photo, plane, photo

    def apply(self, step: Step) -> bool:
        """Whether the step found something to act on."""
        match step:
            case Reject():
                return self._reject(step.defect, findings_within(step.place, self.regions[step.defect], self._size))
            case Relabel():
                return self._relabel(step)
            case Join():
                return self._join(step)
            case Draw():
                return self._draw(step)
            case Exclude():
                return self._exclude(step.polygon)
            case Gauge() | Note():
                return self._annotate(step)
        assert_never(step)

    def _reject(self, defect: Defect, regions: Sequence[Region]) -> bool:
        self.rejected += _taken_out(defect, regions)
        self._remove(defect, regions)
        return bool(regions)

    def _relabel(self, step: Relabel) -> bool:
        regions = findings_within(step.place, self.regions[step.defect], self._size)
        self.replaced += _taken_out(step.defect, regions)
        self._remove(step.defect, regions)
        for region in regions:
            window = Window.around([region.polygon], self._size)
            former = region.model_copy(update={"number": "", "probability": 1.0, "gauge_width_mm": None})
            self._add(step.to, window, window.cover([region]), [former])
        return bool(regions)

    def _join(self, step: Join) -> bool:
        first, second = (finding_at(place, self.regions[step.defect], self._size) for place in step.places)
        if first is None or second is None:
            return False
        if first is not second:  # else a later model has joined them itself
            window = Window.around([first.polygon, second.polygon], self._size)
            outlines = [shapely.LineString([*each.polygon, each.polygon[0]]) for each in (first, second)]
            (bridge,) = bridges(outlines, self._size.width + self._size.height)
            self._add(step.defect, window, window.stroke(bridge, BRIDGE_PX))
        return True

    def _draw(self, step: Draw) -> bool:
        if step.defect.traits.geometry is Geometry.LINE:
            line, width_px = follow_crack(self._photo().rgb, step.points)
            window = Window.around([line], self._size, width_px)
            mask = window.stroke(line, width_px)
        else:
            window = Window.around([step.points], self._size)
            mask = window.fill([step.points])
        if mask.any():
            self._add(step.defect, window, mask)
        return bool(mask.any())

    def _exclude(self, polygon: list[Point]) -> bool:
        self.excluded.append(polygon)
        reach = Window.around([polygon], self._size)
        for defect, regions in self.regions.items():
            cut_off = [region for region in regions if reach.meets(region) and self._cut(defect, region, polygon)]
            self._reject(defect, cut_off)
        return True

    def _cut(self, defect: Defect, region: Region, polygon: Ring) -> bool:
        """Take the polygon out of a finding. True if that would leave nothing of it."""
        window = Window.around([region.polygon], self._size)
        whole = window.cover([region])
        rest = cv2.subtract(whole, window.fill([polygon]))
        rest_px, whole_px = cv2.countNonZero(rest), cv2.countNonZero(whole)
        if defect.traits.geometry in (Geometry.VOID, Geometry.PLACE):  # a part of one has no size of its own
            return rest_px < whole_px / 2
        if rest_px >= (1 - LEAST_SHARE) * whole_px:
            return False
        pieces = [piece for piece in window.pieces(rest, region.probability) if piece.area_px > LEAST_SHARE * whole_px]
        if pieces:
            self.replaced += _taken_out(defect, [region])
            self._replace(defect, [region], measure_pieces(self._photo(), defect, pieces, self._plane))
        return not pieces

    def _annotate(self, step: Gauge | Note) -> bool:
        region = finding_at(step.place, self.regions[step.defect], self._size)
        if region and isinstance(step, Note):
            region.note = step.text or None
        elif region and isinstance(step, Gauge):
            region.gauge_width_mm, region.origin = step.width_mm, _origin([region])
        return region is not None

    def _add(self, defect: Defect, window: Window, mask: ByteImage, former: Sequence[Region] = ()) -> None:
        """Measure a new mask together with every finding that it touches, so that nothing is counted twice."""
        near = [region for region in self.regions[defect] if window.meets(region)]
        touched = [region for region in near if (window.cover([region]) & mask).any()]
        corners = [(window.x0, window.y0), (window.x1, window.y1)]
        whole = Window.around([corners, *(region.polygon for region in touched)], self._size)
        union = whole.cover(touched)
        union[window.y0 - whole.y0 : window.y1 - whole.y0, window.x0 - whole.x0 : window.x1 - whole.x0] |= mask
        parents = [*touched, *former]
        pieces = whole.pieces(union, max((parent.probability for parent in parents), default=1.0))
        self._replace(defect, parents, measure_pieces(self._photo(), defect, pieces, self._plane))

    def _replace(self, defect: Defect, parents: Sequence[Region], regions: list[Region]) -> None:
        """The largest of the new regions takes over the first parent's number, and what people said of them all."""
        heir = regions[0]
        heir.number = next((parent.number for parent in parents), "")
        heir.note = " ".join(parent.note for parent in parents if parent.note) or None
        heir.gauge_width_mm = max((parent.gauge_width_mm or 0 for parent in parents), default=0) or None
        for region in regions:
            region.origin = _origin(parents)
            if not region.number:
                self._numbered[defect] += 1
                region.number = f"{defect.traits.letter}{self._numbered[defect]}"
        self._remove(defect, parents)
        self.regions[defect] = sorted([*self.regions[defect], *regions], key=lambda region: -region.area_px)
        self.reshaped.add(defect)

    def _remove(self, defect: Defect, regions: Sequence[Region]) -> None:
        if gone := set(map(id, regions)):
            self.regions[defect] = [region for region in self.regions[defect] if id(region) not in gone]
            self.reshaped.add(defect)


def _taken_out(defect: Defect, regions: Sequence[Region]) -> list[Rejected]:
    return [Rejected(defect=defect, number=region.number, polygon=region.polygon) for region in regions]


def _origin(parents: Iterable[Region]) -> Origin:
    """Of what a step makes from these findings, or from none."""
    return Origin.MANUAL if all(parent.origin is Origin.MANUAL for parent in parents) else Origin.CORRECTED
