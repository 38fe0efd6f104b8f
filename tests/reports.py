"""Answers to write up, and readers of what was written."""

import csv
import io

import pypdfium2
from wallscan.photo import Photo
from wallscan.report.formats import write_report
from wallscan.schema.answer import Inspection
from wallscan.schema.options import Options
from wallscan.schema.stored import StoredPhoto, TitlePage
from wallscan.site import HeldRecords, Site
from wallscan.vocabulary import Defect

from tests.walls import Wall, damaged_wall, inspector_of

WALL = damaged_wall()
WALL.masks[Defect.SPALL][105:135, 465:495] = 0
RGB = WALL.rgb()
PHOTO = Photo(RGB, "0" * 64)
FRESH = WALL.inspector().inspect(PHOTO, Options(mm_per_px=0.2, reference="@cmd"))
ANSWER = Inspection.model_validate_json(FRESH.model_dump_json(exclude_none=True))  # as a survey stores it
CRACK = ANSWER.defects[Defect.CRACK].regions[0]
UNSCALED = WALL.inspector().inspect(PHOTO)
SOUND = inspector_of({}).inspect(Photo(Wall().rgb(), ""))
UNSEEN = inspector_of({}).inspect(Photo(RGB // 12, ""))


def held(file, answer=None, rgb=None, **fields):
    """A stored photo and its pixels. Each name stands for another photo, so that none is taken for a copy."""
    answer = answer and answer.model_copy(update={"photo": answer.photo.model_copy(update={"sha256": file})})
    return StoredPhoto(file=file, answer=answer, **fields), None if rgb is None else lambda: Photo(rgb, file)


SITE = [
    held("a.jpg", ANSWER, element="North wall", note="Below the sill", rgb=RGB),
    held("b.jpg", ANSWER, element="North wall"),
    held("far.jpg", UNSCALED, element="North wall"),
    held("sound.jpg", SOUND, element="Pier"),
    held("dark.jpg", UNSEEN, element="Vault"),
    held("cut.jpg", error="It is cut off.", element="Vault"),
]


def report_of(kind, entries, title=""):
    records = HeldRecords()
    for entry in entries:
        records.add(*entry)
    return write_report(kind, Site(records), title if isinstance(title, TitlePage) else TitlePage(title=title)).content


def written(kind, names=("wall.jpg",), answer=ANSWER, title=""):
    return report_of(kind, [held(name, answer, rgb=RGB) for name in names], title)


def text_of(pdf):
    return " ".join(" ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)).split())


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
