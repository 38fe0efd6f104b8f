"""Compare two surveys. Photos are paired by what they show, whatever their names; reviews count, and no model runs."""

from collections.abc import Iterator
from typing import NamedTuple

from wallscan.align import Alignment, Features, align, candidate_pairs, find_features
from wallscan.compare import Visit, compare_visits
from wallscan.errors import SurveyError, WallscanError
from wallscan.limits.sizes import Limits
from wallscan.report.comparison import ComparedPair, LeftOut, Result
from wallscan.schema.answer import Inspection
from wallscan.survey.alignment import stored_features
from wallscan.survey.store import Survey
from wallscan.survey.write_up import survey_entry

SIDES = ("earlier", "later")


class _Photo(NamedTuple):
    side: int
    survey: Survey
    name: str

    @property
    def file(self) -> str:
        return self.survey.photos[self.name].file

    def left_out(self, reason: object, unreadable: bool = True) -> LeftOut:
        return LeftOut(f"{self.file} ({SIDES[self.side]})", str(reason), unreadable)

    def answer(self, limits: Limits) -> Inspection:
        entry = survey_entry(self.survey, self.name, limits)
        if not isinstance(entry.answer, Inspection):
            raise SurveyError(entry.error)
        return entry.answer

    def features(self, limits: Limits) -> Features:
        sha256 = self.survey.photos[self.name].sha256
        if sha256 and (stored := stored_features(self.survey, sha256)):
            return stored
        cards = self.answer(limits).cards or ()
        return find_features(self.survey.photo(self.name, limits).rgb, cards)


def compare_surveys(before: Survey, after: Survey, limits: Limits) -> Iterator[Result]:
    """Each photo is compared with the one of the other survey that shows most of it."""
    features: dict[_Photo, Features] = {}
    for side, survey in enumerate((before, after)):
        if not survey.finished:
            raise SurveyError(f"The survey in {survey.out} is not finished. Run `wallscan survey` again to resume it.")
        for photo in (_Photo(side, survey, name) for name in sorted(survey.photos)):
            try:
                features[photo] = photo.features(limits)
            except WallscanError as error:
                yield photo.left_out(error)
    partners = _partners(features)
    for pair in sorted(set(partners.values()), key=lambda pair: (pair[0].name, pair[1].name)):
        visits = []
        for photo in pair:
            try:
                visits.append(Visit(photo.survey.photo(photo.name, limits).rgb, photo.answer(limits), features[photo]))
            except WallscanError as error:
                yield photo.left_out(error)
        if len(visits) == len(pair):
            yield ComparedPair((pair[0].file, pair[1].file), compare_visits(*visits), (visits[0].rgb, visits[1].rgb))
    for photo in features:
        if photo not in partners:
            yield photo.left_out(f"No {SIDES[1 - photo.side]} photo was found to show this wall.", unreadable=False)


def _partners(features: dict[_Photo, Features]) -> dict[_Photo, tuple[_Photo, _Photo]]:
    """Each photo's best pair, earlier photo first. A close-up lies in a wide view too, so both shares count."""
    photos, partners = list(features), {}
    descriptors, merits = [each.keypoints.descriptors for each in features.values()], dict.fromkeys(photos, 0.0)
    for first, second in candidate_pairs(descriptors, sides=[photo.side for photo in photos]):
        pair = photos[first], photos[second]
        if isinstance(alignment := align(features[pair[0]], features[pair[1]]), Alignment):
            for photo, share in zip(pair, alignment.overlap, strict=True):
                if (merit := share * min(alignment.overlap)) > merits[photo]:
                    merits[photo], partners[photo] = merit, pair
    return partners
