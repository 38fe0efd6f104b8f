import shutil

import ezdxf
import numpy as np
import pytest
from wallscan.schema.review import Review
from wallscan.site import alignment
from wallscan.survey.store import Survey
from wallscan.survey.write_up import write_up

from tests.reports import text_of
from tests.surveys import save, summary, survey, table
from tests.walls import Wall

pytestmark = pytest.mark.usefixtures("plain_model")

RGB = Wall(800, 300).crack([(30, 100), (400, 190), (770, 120)], 4, darkness=0.95).rgb()
LENGTH_PX = np.hypot(370, 90) + np.hypot(370, 70)
STRANGER = Wall(400, 300, seed=5).crack([(50, 50), (50, 250)], 4, darkness=0.95).rgb()
VIEWS = {f"north/{number}.png": RGB[:, left : left + 400] for number, left in enumerate((0, 200, 400), 1)}


@pytest.fixture
def site(tmp_path):
    save(tmp_path / "photos", VIEWS | {"north/other.png": STRANGER, "photos.csv": b"file,mm_per_px\nnorth/1.png,0.5\n"})
    return tmp_path / "photos", tmp_path / "out"


def quantities(out):
    return {(row["element"], row["band"]): row for row in table(out, "quantities")}


def test_a_crack_across_three_photos_is_one_crack_in_millimetres_and_a_stranger_stays_apart(site):
    tally, out = survey(*site), site[1]
    assert "Wall maps: 1. Photos on no map: 1." in tally.describe()
    rows = quantities(out)
    assert {band: (row["count"], row["photos"]) for (_, band), row in rows.items()} == {
        "1 to 5 mm": ("1", "3"),
        "no scale": ("1", "1"),
    }
    assert float(rows["north", "1 to 5 mm"]["length_mm"]) == pytest.approx(LENGTH_PX / 2, rel=0.02)
    assert {row["file"]: row["wall_map"] for row in summary(out)} == dict.fromkeys(VIEWS, "Wall map 1") | {
        "north/other.png": ""
    }
    assert [row["file"] for row in table(out, "findings") if row["length_mm"]] == list(VIEWS)
    (crack,) = table(out, "maps/wall-map-1")
    assert all(f"C1 in {number}.png" in crack["note"] for number in (1, 2, 3))
    text = text_of((out / "report.pdf").read_bytes())
    assert "3 overlapping photos, about 400 mm by 150 mm" in text
    assert "Aligned with no other photo, and counted apart: other.png" in text


@pytest.mark.parametrize(("scaled", "units", "length"), [(True, 4, LENGTH_PX / 2), (False, 0, LENGTH_PX)])
def test_the_drawing_holds_the_crack_once_and_each_photos_frame(site, scaled, units, length):
    if not scaled:
        (site[0] / "photos.csv").unlink()
    survey(*site)
    drawing = ezdxf.readfile(site[1] / "maps/wall-map-1.dxf")
    lines = [np.array(line.get_points("xy")) for line in drawing.query("LWPOLYLINE[layer=='CRACK']")]
    assert (drawing.units, len(drawing.query("LWPOLYLINE[layer=='PHOTO']"))) == (units, 3)
    assert sum(np.hypot(*np.diff(line, axis=0).T).sum() for line in lines) == pytest.approx(length, rel=0.02)


def test_photos_of_different_elements_are_not_joined_but_copies_are(tmp_path):
    save(tmp_path / "photos", {"a/1.png": RGB[:, :400], "b/2.png": RGB[:, 200:600], "b/copy.png": RGB[:, 200:600]})
    survey(tmp_path / "photos", tmp_path / "out")
    assert [(row["element"], row["count"], row["photos"]) for row in table(tmp_path / "out", "quantities")] == [
        ("a", "1", "1"),
        ("b", "1", "2"),
    ]


def test_reports_follow_a_review_with_no_photos_and_no_aligning(site, monkeypatch):
    survey(*site)
    shutil.rmtree(site[0])
    monkeypatch.setattr(alignment, "align", None)
    gauge = {"action": "gauge", "place": [(200, 190)], "width_mm": 6}
    Survey(site[1]).reviews.save("north/2.png", Review.model_validate({"steps": [gauge]}))
    write_up(Survey(site[1]))
    row = quantities(site[1])["north", "5 to 15 mm"]
    assert (float(row["length_mm"]), row["corrected"]) == (pytest.approx(LENGTH_PX / 2, rel=0.02), "1")


def test_a_later_run_aligns_only_what_is_new_and_clears_up(site, monkeypatch):
    photos, out = site
    survey(photos, out)
    calls, align = [], alignment.align
    monkeypatch.setattr(alignment, "align", lambda *arguments: calls.append(1) or align(*arguments))
    (photos / "north/other.png").unlink()
    assert (survey(photos, out).maps, calls) == (1, [])
    (photos / "north/2.png").unlink()
    assert survey(photos, out).maps == 0
    assert (list((out / "maps").iterdir()), len(list((out / "alignment").glob("*.npz")))) == ([], 2)


def test_a_damaged_alignment_is_made_again(site):
    survey(*site)
    for path in (site[1] / "alignment").iterdir():
        path.write_bytes(path.read_bytes()[:40])
    assert survey(*site).on_maps == 3
