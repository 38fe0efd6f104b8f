"""Answers to write up, and readers of what was written."""

import csv
import io

import pypdfium2
from wallscan.photo import Photo
from wallscan.report.entry import Entry
from wallscan.report.formats import start_report
from wallscan.schema.answer import Inspection
from wallscan.schema.options import Options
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
SITE = [
    Entry("a.jpg", ANSWER, element="North wall", note="Below the sill", rgb=RGB),
    Entry("b.jpg", ANSWER, element="North wall"),
    Entry("far.jpg", UNSCALED, element="North wall"),
    Entry("sound.jpg", SOUND, element="Pier"),
    Entry("dark.jpg", UNSEEN, element="Vault"),
    Entry("cut.jpg", error="It is cut off.", element="Vault"),
]


def report_of(kind, entries, title=""):
    report = start_report(kind, title)
    for entry in entries:
        report.add_entry(entry)
    return report.finish()


def written(kind, names=("wall.jpg",), answer=ANSWER, title=""):
    return report_of(kind, [Entry(name, answer, rgb=RGB) for name in names], title)


def text_of(pdf):
    return " ".join(" ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)).split())


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
