"""Align a site's photos, apply their reviews, carry scales, and merge what overlaps."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from wallscan.align import Features
from wallscan.arrays import RgbImage
from wallscan.errors import WallscanError
from wallscan.overlap.coverage import needed_places
from wallscan.overlap.layout import Place
from wallscan.overlap.mosaic import draw_mosaic
from wallscan.overlap.scales import Scales
from wallscan.overlap.wall_map import WallMap
from wallscan.review import apply_review
from wallscan.schema.review import Review
from wallscan.site.alignment import Aligner, Layout
from wallscan.site.records import Records
from wallscan.site.resolved import MAP_NAME, ResolvedMap, ResolvedPhoto
from wallscan.storage.names import folded

IN_THIS_THREAD = Aligner()
PICTURED_DEPTH = 2  # photos that are blended at one place of a map; more only blur it


class Site:
    """Resolves as it is read, so that memory does not grow with the answers. No model runs.

    ``layouts`` fills with each element's. Sites of the same photos and answers may share it.
    """

    def __init__(
        self, records: Records, aligner: Aligner = IN_THIS_THREAD, layouts: dict[str, Layout] | None = None
    ) -> None:
        self.records, self._aligner, self._layouts = records, aligner, {} if layouts is None else layouts
        given = sorted({photo.element for photo in records.photos.values()})
        spellings = {folded(element): element for element in reversed(given)}
        self._spelt = {element: spellings[folded(element)] for element in given}
        self._elements: defaultdict[str, list[str]] = defaultdict(list)
        for name, photo in records.photos.items():
            self._elements[self._spelt[photo.element]].append(name)

    def __iter__(self) -> Iterator[ResolvedPhoto | ResolvedMap]:
        """Every photo in the records' order, and each wall map after the last of its photos."""
        groups = [group for element in self._elements for group in self._layout(element).groups]
        group_of = {name: at for at, group in enumerate(groups) for name in group}
        numbers, walls, added = dict[int, int](), dict[int, WallMap](), Counter[int]()
        for name in self.records.photos:
            if (at := group_of.get(name)) is None:
                yield self._reviewed(name)
                continue
            if at not in numbers:
                numbers[at] = len(numbers) + 1
                walls[at] = WallMap({place.summary.file: place for place in groups[at].values()})
            photo = _scaled(self._reviewed(name), walls[at].scales, groups[at][name])
            photo = replace(photo, wall_map=MAP_NAME.format(numbers[at]))
            if photo.answer:
                walls[at].add(photo.file, photo.answer)
            yield photo
            added[at] += 1
            if added[at] == len(groups[at]) and (finished := walls.pop(at).finish()):
                answer, sources = finished
                frames = {place.summary.file: place.frame for _, place in sorted(groups[at].items())}
                mosaic = partial(self._mosaic, groups[at], (answer.photo.width, answer.photo.height))
                yield ResolvedMap(numbers[at], photo.element, answer, frames, sources, mosaic)

    def photo(self, name: str, review: Review | None = None) -> ResolvedPhoto:
        """One photo as the reports have it, or as they would with another ``review``. Its ``wall_map`` is not told."""
        photo = self._reviewed(name, review)
        names = self._elements[photo.element]
        if photo.answer and not photo.answer.scale and any(self.records.photos[other].scale for other in names):
            for group in self._layout(photo.element).groups:
                if name in group:
                    return _scaled(photo, Scales(group.values()), group[name])
        return photo

    @property
    def not_aligned(self) -> list[str]:
        """The photos that have neither a thumbnail nor pixels, and whose overlaps therefore count again."""
        return [name for element in self._elements for name in self._layout(element).not_aligned]

    def _layout(self, element: str) -> Layout:
        if element not in self._layouts:
            self._layouts[element] = self._aligner.lay_out(self.records, element, self._elements[element])
        return self._layouts[element]

    def _reviewed(self, name: str, review: Review | None = None) -> ResolvedPhoto:
        """A photo whose review cannot be applied has failed: its automatic answer is known to be wrong."""
        stored, summary = self.records.stored(name), self.records.photos[name]
        answer, error, pixels = stored.answer, stored.error, partial(self.records.photo, name)
        if answer and (review := review or stored.review):
            try:
                answer = apply_review(answer, review, photo=pixels)
            except WallscanError as refusal:
                answer, error = None, f"Its review cannot be applied. {refusal}"
        return ResolvedPhoto(name, summary.file, self._spelt[summary.element], stored.note, answer, error, pixels)

    def _mosaic(self, group: Mapping[str, Place], size: tuple[int, int], longest_px: int) -> RgbImage:
        names, places = list(group), list(group.values())
        needed = needed_places(places, PICTURED_DEPTH)
        return draw_mosaic(
            [places[at] for at in needed], (self._features(names[at]) for at in needed), size, longest_px
        )

    def _features(self, name: str) -> Features | None:
        with suppress(WallscanError):
            return self.records.features(name)
        return None


def _scaled(photo: ResolvedPhoto, scales: Scales, place: Place) -> ResolvedPhoto:
    return replace(photo, answer=scales.carry_to(place, photo.answer)) if photo.answer else photo
