"""The survey's PDF: totals over every photo, and pages for the worst."""

from collections.abc import Iterable
from pathlib import Path

from wallscan.arrays import RgbImage
from wallscan.errors import SurveyError, WallscanError
from wallscan.limits.sizes import Limits
from wallscan.photo import decode_photo
from wallscan.report.pdf import PdfReport
from wallscan.schema.answer import Inspection
from wallscan.survey.store import Store


def survey_report(folder: Path, worst_first: Iterable[str], store: Store, limits: Limits, pages: int) -> bytes:
    report = PdfReport()
    for rank, name in enumerate(worst_first):
        result = store.read(name)
        if result is None:
            raise SurveyError(f"{store.result_path(name)} went missing. Run the survey again.")
        if result.answer is None:
            report.add_failure(result.file, result.error or "")
        else:
            shown = rank < pages and result.answer.labels
            report.add(result.file, result.answer, _pixels(folder / name, result.answer, limits) if shown else None)
    return report.finish()


def _pixels(path: Path, answer: Inspection, limits: Limits) -> RgbImage | None:
    """None if the file is no longer the one that was judged."""
    try:
        photo = decode_photo(limits.read(path), limits)
    except (WallscanError, OSError):
        return None
    return photo.rgb if photo.sha256 == answer.photo.sha256 else None
