"""Read a reviewed survey: the photos that a person marked as checked, with their findings as the review left them."""

from pathlib import Path

import numpy as np

from wallscan.errors import BadDatasetError, WallscanError
from wallscan.report.geometry import slit_outline
from wallscan.schema.answer import Answer
from wallscan.schema.stored import NOT_INSPECTED
from wallscan.site import Site
from wallscan.survey.store import Survey
from wallscan.training.datasets.labels import UNSURE_NAME
from wallscan.training.datasets.readers.export import Export, Labelled, Mark
from wallscan.training.datasets.readers.folder import Folder
from wallscan.training.datasets.readers.shapes import Polygon


def read_survey(out: Path) -> tuple[Folder, Export]:
    """An unchecked answer would only teach a model its own mistakes."""
    survey, export = Survey(out), Export("a survey")
    site = Site(survey)
    for photo in (site.photo(name) for name in survey.photos if name in survey.reviews):
        if photo.error:
            export.notes.append(f"Left out {photo.file}: {photo.error}")
        elif photo.answer and photo.checked and photo.status not in NOT_INSPECTED:
            try:
                survey.content(photo.name)
                export.photos.append(_labelled(survey.folder / photo.name, photo.answer))
            except WallscanError:
                export.missing.append(photo.file)
    if not export.photos:
        raise BadDatasetError(f"{out} has no checked photo that is still in its folder. Check some: `wallscan review`.")
    export.notes.append(
        f"Only photos that are marked as checked are used: {len(export.photos)} of {len(survey.photos)}."
    )
    folder = Folder(survey.folder)
    export.not_photos = set(folder.pictures)
    return folder, export


def _labelled(path: Path, answer: Answer) -> Labelled:
    unseen = [*(answer.cards or []), *(answer.review.excluded if answer.review else [])]
    marks = [Mark(UNSURE_NAME, Polygon(np.add(outline, 0.5))) for outline in unseen]
    marks += [Mark(defect, Polygon(slit_outline(region) + 0.5)) for defect, region in answer.findings()]
    sought = {defect for defect, found in answer.defects.items() if found.present or answer.quality.usable}
    return Labelled(path, marks, sought=frozenset(sought))
