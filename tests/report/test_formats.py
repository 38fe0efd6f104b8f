import csv
import io
import json

import ezdxf
import numpy as np
import pypdfium2
import pytest
from pycocotools.coco import COCO
from wallscan.errors import BadOptionError
from wallscan.photo import Photo
from wallscan.report.formats import start_report
from wallscan.report.pdf import LISTED_PHOTOS, PdfReport
from wallscan.schema.answer import Inspection
from wallscan.schema.options import Options
from wallscan.vocabulary import TASK_DEFECTS, Defect

from tests.walls import Wall, damaged_wall, inspector_of

WALL = damaged_wall()
WALL.masks[Defect.SPALL][105:135, 465:495] = 0
RGB = WALL.rgb()
FRESH = WALL.inspector().inspect(Photo(RGB, "0" * 64), Options(mm_per_px=0.2, reference="@cmd"))
ANSWER = Inspection.model_validate_json(FRESH.model_dump_json(exclude_none=True))  # as a survey stores it
CRACK = ANSWER.defects[Defect.CRACK].regions[0]
UNSEEN = inspector_of({}).inspect(Photo(RGB // 12, ""))


def written(kind, names=("wall.jpg",), answer=ANSWER, **title):
    report = start_report(kind, **title)
    for name in names:
        report.add(name, answer, RGB)
    return report.finish()


def text_of(pdf):
    return " ".join(" ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)).split())


def test_the_pdf_has_the_findings_their_ratings_the_model_and_the_limits():
    pdf = written("pdf")
    text = text_of(pdf)
    for expected in ("wall.jpg", "C1", "B3", CRACK.id, "category 1", "BRE Digest 251", "truth 1.0.0", "Signature"):
        assert expected in text
    assert f"{CRACK.max_width_mm:.2f} ± {CRACK.max_width_uncertainty_mm:.2f} mm" in text
    assert pdf.count(b"/DCTDecode") == 1 + 6  # the overlay, and a close-up of each finding


@pytest.mark.parametrize("word", ["Стена", "擁壁", "옹벽", "جدار", "קיר", "दीवार", "দেয়াল", "กำแพง", "ግድግዳ", "கசவர"])
def test_any_script_is_drawn_with_glyphs_of_its_own(word):
    def title_ink(title):
        return np.array(pypdfium2.PdfDocument(PdfReport(title).finish())[0].render().to_pil().convert("L"))[:90] < 128

    # Letters that a font lacks all look alike, so the word would look the same backwards.
    assert title_ink(word).any() and (title_ink(word) != title_ink(word[::-1])).any()


def test_users_text_is_not_read_as_markup():
    name = '#panic("x") *a* $b$ <c> \\'
    assert text_of(written("pdf", [name, "\udcff.jpg"], title=name)).count(name) == 3


def test_the_pdf_never_calls_an_unseen_wall_sound():
    text = text_of(written("pdf", answer=UNSEEN))
    assert "Undetermined: photo too dark" in text and "0 with none found" in text and "No defects" not in text


def test_a_long_survey_is_counted_whole_and_lists_its_worst_first():
    report, sound = PdfReport(), inspector_of({}).inspect(Photo(Wall().rgb(), ""))
    for index in range(LISTED_PHOTOS + 50):
        report.add(f"sound-{index}.jpg", sound)
    report.add("worst.jpg", ANSWER)
    report.add_failure("empty.jpg", "The file is empty.")
    text = text_of(report.finish())
    assert text.index("worst.jpg") < text.index("sound-0.jpg")
    assert all(part in text for part in ("252 photos", "250 with none found", "51 more photos", "The file is empty."))


def test_the_csv_has_a_row_a_finding_and_no_formula():
    content = written("csv", ['=SUM(1),"壁"\n.jpg'])
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert content.startswith(b"\xef\xbb\xbf")
    assert [row["number"] for row in rows] == ["C1", "S1", "B1", "B2", "B3", "E1"]
    assert (rows[0]["file"], rows[0]["reference"]) == ('\'=SUM(1),"壁"\n.jpg', "'@cmd")
    assert (rows[0]["id"], float(rows[0]["max_width_mm"])) == (CRACK.id, CRACK.max_width_mm)


def test_the_csv_says_so_when_a_photo_could_not_be_judged():
    (row,) = csv.DictReader(io.StringIO(written("csv", answer=UNSEEN).decode("utf-8-sig")))
    assert row["defect"] == "undetermined" and "dark" in row["photo_note"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")
def test_pycocotools_gets_the_masks_back():
    coco = COCO()
    coco.dataset = json.loads(written("coco", ["a.jpg", "b.jpg"]))
    coco.createIndex()
    for category in coco.loadCats(coco.getCatIds(catNms=TASK_DEFECTS)):
        annotations = coco.loadAnns(coco.getAnnIds(imgIds=2, catIds=category["id"]))
        mask, truth = np.any([coco.annToMask(each) for each in annotations], axis=0), WALL.masks[category["name"]] > 0
        assert (mask & truth).sum() / (mask | truth).sum() > 0.9
        assert not mask[110:130, 470:490].any()


def test_geojson_has_lines_for_cracks_and_closed_anticlockwise_rings_for_the_rest():
    crack, spall, *_ = json.loads(written("geojson"))["features"]
    assert (crack["id"], crack["geometry"]["type"]) == (CRACK.id, "MultiLineString")
    assert crack["properties"]["length_mm"] == CRACK.length_mm
    rings = [np.array(ring) for ring in spall["geometry"]["coordinates"]]
    areas = [(ring[:-1, 0] @ ring[1:, 1] - ring[1:, 0] @ ring[:-1, 1]) / 2 for ring in rings]
    assert all((ring[0] == ring[-1]).all() for ring in rings) and areas[0] > 0 > areas[1]
    assert sum(areas) == pytest.approx(spall["properties"]["area_px"], rel=0.02)


def test_the_dxf_passes_the_auditor_and_is_in_millimetres_with_y_up():
    drawing = ezdxf.read(io.StringIO(written("dxf", ["壁\n1.jpg", "2.jpg"]).decode()))
    auditor = drawing.audit()
    assert not auditor.errors and not auditor.fixes and drawing.units == ezdxf.units.MM
    assert {"CRACK", "SPALL", "BUGHOLE", "EFFLORESCENCE"} <= {entity.dxf.layer for entity in drawing.modelspace()}
    first, second = (np.array(line.get_points("xy")) for line in drawing.modelspace().query("*[layer=='CRACK']"))
    assert np.hypot(*np.diff(first, axis=0).T).sum() == pytest.approx(CRACK.length_mm, rel=0.002)
    assert first[first[:, 0].argmin()] == pytest.approx((64 * 0.2, 432 * 0.2), abs=1)
    assert second[:, 0].min() > 640 * 0.2


def test_a_dxf_needs_a_scale():
    with pytest.raises(BadOptionError, match="no scale"):
        written("dxf", answer=UNSEEN)
