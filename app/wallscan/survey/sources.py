"""Open what a report can be made from as a survey, so that every report takes one way."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from wallscan.errors import SurveyError
from wallscan.schema.options import Options
from wallscan.settings import Settings
from wallscan.survey.claim import claim
from wallscan.survey.files import list_photos
from wallscan.survey.folder import is_survey
from wallscan.survey.photo_table import PlannedPhoto, plan_photos
from wallscan.survey.run import Track, update_results
from wallscan.survey.saved import is_saved, unpack
from wallscan.survey.store import Survey
from wallscan.survey.workers import LocalWorkers


def has_answers(sources: Sequence[Path]) -> bool:
    """Whether they are one survey or one saved inspection, and not photos."""
    stored = [path for path in sources if is_survey(path) or is_saved(path)]
    if stored and len(sources) > 1:
        raise SurveyError(f"{stored[0]} holds stored answers. Give it alone.")
    return bool(stored)


@contextmanager
def open_sources(
    sources: Sequence[Path], options: Options, settings: Settings, track: Track = iter
) -> Iterator[Survey]:
    """A survey as it is. A saved inspection is unpacked, and photos are inspected, for as long as the block lasts."""
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "survey")
        if has_answers(sources):
            stored = sources[0]
            survey = Survey(stored, settings.limits) if is_survey(stored) else unpack(stored, out, settings.limits)
            survey.check_finished()
            yield survey
            return
        root, photos = _plan([Path(os.path.normpath(path.absolute())) for path in sources], options)
        workers = LocalWorkers(settings)
        with claim(out, root, workers.limits) as survey:
            update_results(survey, photos, workers, track)
            yield survey


def _plan(sources: list[Path], options: Options) -> tuple[Path, list[PlannedPhoto]]:
    """The folder that holds them all, and each photo once, by its path from there."""
    root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in sources]))
    photos = [PlannedPhoto.of(path.relative_to(root).as_posix(), options) for path in sources if not path.is_dir()]
    for folder in filter(Path.is_dir, sources):
        for photo in plan_photos(folder, (PlannedPhoto.of(name, options) for name in list_photos(folder).names)):
            photos.append(replace(photo, name=(folder.relative_to(root) / photo.name).as_posix()))
    if not photos:
        raise SurveyError(f"{sources[0]} holds no photos.")
    return root, list({photo.name: photo for photo in photos}.values())
