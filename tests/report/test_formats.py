import io
import json
from dataclasses import replace
from datetime import datetime

import ezdxf
import numpy as np
import pytest
from pycocotools.coco import COCO
from wallscan import Options
from wallscan.errors import BadOptionError
from wallscan.photo.metadata import Gps, Metadata
from wallscan.report.formats import FILE_TYPES, format_of_name, start_report
from wallscan.vocabulary import TASK_DEFECTS

from tests.reports import (
    ANSWER,
    CRACK,
    PHOTO,
    RGB,
    SITE,
    UNSCALED,
    UNSEEN,
    WALL,
    held,
    report_of,
    rows_of,
    text_of,
    written,
)


@pytest.mark.parametrize("kind", sorted(FILE_TYPES.keys() - {"quantities", "findings"}))
def test_every_format_names_every_photo_and_tells_namesakes_apart(kind):
    report = start_report(kind)
    report.add("image.jpg", ANSWER, RGB)
    report.add("image.jpg", UNSEEN)
    report.add_failure("image.jpg", "It is cut off.")
    text = text_of(report.finish()) if kind == "pdf" else report.finish().decode()
    assert all(part in text for part in ("image.jpg", "image (2).jpg", "image (3).jpg", "too dark", "It is cut off."))


@pytest.mark.parametrize(
    ("name", "kind"),
    [("a.CSV", "csv"), ("quantities.csv", "quantities"), ("a.quantities.csv", "quantities"), ("a.jpg", None)],
)
def test_a_files_ending_sets_its_format(name, kind):
    assert format_of_name(name) == kind


def test_the_csv_has_a_row_a_finding_and_no_formula():
    content = written("csv", ['=SUM(1),"壁"\n.jpg'])
    rows = rows_of(content)
    assert content.startswith(b"\xef\xbb\xbf")
    assert [row["number"] for row in rows] == ["C1", "S1", "B1", "B2", "B3", "E1"]
    assert (rows[0]["file"], rows[0]["reference"]) == ('\'=SUM(1),"壁"\n.jpg', "'@cmd")
    assert (rows[0]["id"], float(rows[0]["max_width_mm"]), rows[0]["origin"]) == (
        CRACK.id,
        CRACK.max_width_mm,
        "automatic",
    )


def test_the_csv_has_a_row_for_each_photo_with_no_finding():
    rows = {row["file"]: row for row in rows_of(report_of("csv", SITE))}
    assert [(rows[name]["status"], rows[name]["defect"]) for name in ("sound.jpg", "dark.jpg", "cut.jpg")] == [
        (status, status) for status in ("intact", "undetermined", "failed")
    ]
    assert "dark" in rows["dark.jpg"]["photo_note"] and "cut off" in rows["cut.jpg"]["photo_note"]


def test_the_date_and_place_reach_the_csv_and_the_pdf_only_when_asked_for():
    photo = replace(PHOTO, metadata=Metadata(taken_at=datetime(2026, 5, 17, 9, 30), gps=Gps(59.91273, -10.74609)))
    plain, asked = (WALL.inspector().inspect(photo, Options(metadata=wanted)) for wanted in (False, True))
    row = rows_of(written("csv", answer=asked))[0]
    assert (row["taken_at"], row["latitude"], row["longitude"]) == ("2026-05-17 09:30:00", "59.91273", "-10.74609")
    assert "Taken 17 May 2026, 09:30. GPS 59.91273, -10.74609." in text_of(written("pdf", answer=asked))
    assert (
        "59.9" not in text_of(written("pdf", answer=plain)) and not rows_of(written("csv", answer=plain))[0]["latitude"]
    )


def test_coco_offers_no_unseen_wall_as_a_sound_one():
    coco = json.loads(report_of("coco", SITE))
    assert {image["file_name"] for image in coco["images"]} == {"a.jpg", "b.jpg", "far.jpg", "sound.jpg"}
    assert [category["name"] for category in coco["categories"]] == list(TASK_DEFECTS)
    assert [(each["file_name"], each["status"]) for each in coco["not_inspected"]] == [
        ("dark.jpg", "undetermined"),
        ("cut.jpg", "failed"),
    ]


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
    drawing = ezdxf.read(
        io.StringIO(report_of("dxf", [held(name, ANSWER) for name in ("壁\n1.jpg", "2.jpg")]).decode())
    )
    auditor = drawing.audit()
    assert not auditor.errors and not auditor.fixes and drawing.units == ezdxf.units.MM
    assert {"CRACK", "SPALL", "BUGHOLE", "EFFLORESCENCE"} <= {entity.dxf.layer for entity in drawing.modelspace()}
    first, second = (np.array(line.get_points("xy")) for line in drawing.modelspace().query("*[layer=='CRACK']"))
    assert np.hypot(*np.diff(first, axis=0).T).sum() == pytest.approx(CRACK.length_mm, rel=0.002)
    assert first[first[:, 0].argmin()] == pytest.approx((64 * 0.2, 432 * 0.2), abs=1)
    assert second[:, 0].min() > 640 * 0.2


def test_a_dxf_draws_the_photos_that_have_a_scale_and_names_the_others():
    report = start_report("dxf")
    report.add("near.jpg", ANSWER)
    report.add("far.jpg", UNSCALED, element="Pier")
    space = ezdxf.read(io.StringIO(report.finish().decode())).modelspace()
    (note,) = space.query("TEXT[layer=='NOT_DRAWN']")
    assert note.dxf.text.startswith("Pier, far.jpg: no scale. 1 crack") and len(space.query("*[layer=='CRACK']")) == 1


def test_a_dxf_with_no_scale_at_all_is_refused():
    with pytest.raises(BadOptionError, match="no scale"):
        written("dxf", answer=UNSCALED)
