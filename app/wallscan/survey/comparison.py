"""Compare two surveys. Photos are paired by what they show, whatever their names; reviews count, and no model runs."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from wallscan.align import Alignment, Features, align, candidate_pairs, find_features
from wallscan.compare import Visit
from wallscan.errors import SurveyError, WallscanError
from wallscan.limits.sizes import Limits
from wallscan.schema.answer import Inspection
from wallscan.survey.store import Survey
from wallscan.survey.write_up import survey_entry

SIDES = ("earlier", "later")


@dataclass
class SurveyPairs:
    """Each photo is paired with the one of the other survey that shows most of it."""

    surveys: tuple[Survey, Survey]
    limits: Limits
    failed: dict[str, str]  # is given the photos that could not be read, and why
    unpaired: dict[str, str]  # and those that have no partner
    pairs: list[tuple[str, str]] = field(init=False)  # names, earlier first

    def __post_init__(self) -> None:
        self._features = dict(self._readable())
        photos, features = list(self._features), list(self._features.values())
        sides = [side for side, _ in photos]
        best: dict[int, tuple[float, int, int]] = {}
        for first, second in candidate_pairs([each.keypoints.descriptors for each in features], sides=sides):
            if isinstance(alignment := align(features[first], features[second]), Alignment):
                for photo, share in zip((first, second), alignment.overlap, strict=True):
                    # A close-up lies wholly in a wide view too, so the other photo's share breaks the tie.
                    merit = share * min(alignment.overlap)
                    best[photo] = max(best.get(photo, (0, 0, 0)), (merit, first, second))
        self.pairs = sorted({(photos[first][1], photos[second][1]) for _, first, second in best.values()})
        for index, (side, name) in enumerate(photos):
            if index not in best:
                self.unpaired[self._label(side, name)] = f"No {SIDES[1 - side]} photo was found to show this wall."

    def visit(self, side: int, name: str) -> Visit:
        rgb = self.surveys[side].photo(name, self.limits).rgb
        return Visit(rgb, self._answer(side, name), self._features[side, name])

    def _readable(self) -> Iterator[tuple[tuple[int, str], Features]]:
        for side, survey in enumerate(self.surveys):
            if not survey.finished:
                raise SurveyError(f"The survey in {survey.out} is not finished. Run `wallscan survey` again.")
            for name in sorted(survey.photos):
                try:
                    answer = self._answer(side, name)
                    yield (side, name), find_features(survey.photo(name, self.limits).rgb, answer.cards or ())
                except WallscanError as error:
                    self.failed[self._label(side, name)] = str(error)

    def _answer(self, side: int, name: str) -> Inspection:
        entry = survey_entry(self.surveys[side], name, self.limits)
        if not isinstance(entry.answer, Inspection):
            raise SurveyError(entry.error)
        return entry.answer

    def _label(self, side: int, name: str) -> str:
        return f"{self.surveys[side].photos[name].file} ({SIDES[side]})"
