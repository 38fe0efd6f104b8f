"""Compare two visits to a site. Photos are paired by what they show, whatever their names; no model runs."""

from collections.abc import Iterator
from typing import NamedTuple

from wallscan.align import Alignment, Features, align, candidate_pairs, likeliest
from wallscan.arrays import RgbImage
from wallscan.compare import Visit, compare_visits
from wallscan.errors import SurveyError, WallscanError
from wallscan.schema.comparison import Comparison
from wallscan.site.resolving import Site

SIDES = ("earlier", "later")
CANDIDATES = 5  # for each photo


class ComparedPair(NamedTuple):
    names: tuple[str, str]  # the earlier first
    comparison: Comparison
    photos: tuple[RgbImage, RgbImage]


class LeftOut(NamedTuple):
    name: str
    reason: str
    unreadable: bool


Result = ComparedPair | LeftOut


class _Key(NamedTuple):
    side: int
    site: Site
    name: str

    @property
    def file(self) -> str:
        return self.site.records.photos[self.name].file

    def left_out(self, reason: object, unreadable: bool = True) -> LeftOut:
        return LeftOut(f"{self.file} ({SIDES[self.side]})", str(reason), unreadable)

    def features(self) -> Features:
        if (summary := self.site.records.photos[self.name]).photo is None:
            raise SurveyError(summary.error)
        return self.site.records.features(self.name)

    def visit(self) -> Visit:
        resolved = self.site.photo(self.name)
        if resolved.answer is None:
            raise SurveyError(resolved.error)
        return Visit(resolved.photo().rgb, resolved.answer, self.features())


def compare_sites(before: Site, after: Site) -> Iterator[Result]:
    """Each photo is compared with the one of the other visit that shows most of it."""
    photos = []
    for side, site in enumerate((before, after)):
        for photo in (_Key(side, site, name) for name in sorted(site.records.photos)):
            try:
                photo.features()
                photos.append(photo)
            except WallscanError as error:
                yield photo.left_out(error)
    partners = _partners(photos)
    for pair in sorted(set(partners.values()), key=lambda pair: (pair[0].name, pair[1].name)):
        visits = []
        for photo in pair:
            try:
                visits.append(photo.visit())
            except WallscanError as error:
                yield photo.left_out(error)
        if len(visits) == len(pair):
            yield ComparedPair((pair[0].file, pair[1].file), compare_visits(*visits), (visits[0].rgb, visits[1].rgb))
    for photo in photos:
        if photo not in partners:
            yield photo.left_out(f"No {SIDES[1 - photo.side]} photo was found to show this wall.", unreadable=False)


def _partners(photos: list[_Key]) -> dict[_Key, tuple[_Key, _Key]]:
    """Each photo's best pair, earlier photo first. A close-up lies in a wide view too, so both shares count."""
    partners, merits, earlier = {}, dict.fromkeys(photos, 0.0), sum(photo.side == 0 for photo in photos)
    candidates = candidate_pairs((photo.features().keypoints for photo in photos), len(photos))[0]
    for first, second in likeliest(
        candidates[(candidates[:, 0] < earlier) & (candidates[:, 1] >= earlier)], CANDIDATES
    ):
        pair = photos[first], photos[second]
        if isinstance(alignment := align(pair[0].features(), pair[1].features()), Alignment):
            for photo, share in zip(pair, alignment.overlap, strict=True):
                if (merit := share * min(alignment.overlap)) > merits[photo]:
                    merits[photo], partners[photo] = merit, pair
    return partners
