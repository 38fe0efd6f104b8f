import shutil

import pytest
from PIL import ExifTags, Image
from wallscan.overlay.drawing import overlay_jpeg
from wallscan.schema.review import Draw, Gauge, Reject, Review
from wallscan.site import Site
from wallscan.survey.store import Survey
from wallscan.survey.write_up import write_up

from tests.reports import text_of
from tests.stand_ins import encode, wall
from tests.surveys import save, summary, survey, table

ON_THE_CRACK = [(42, 60)]
REJECTED = Review(steps=[Reject(defect="crack", place=ON_THE_CRACK)], checked=True)


@pytest.fixture(autouse=True)
def surveyed(photos, out, plain_model):
    faint = wall(seed=2)
    faint[10:-10, 100:104] = 70
    save(photos, {"a.png": wall(8), "b.png": wall(4, seed=1), "faint.png": faint})
    survey(photos, out, mm_per_px=0.5, overlay=True)


def statuses(out):
    return {row["file"]: row["status"] for row in summary(out)}


def test_every_table_the_pdf_and_the_overlays_follow_the_reviews_and_say_so(out):
    stored, overlay = Survey(out), (out / "overlays/a.png.jpg").read_bytes()
    stored.reviews.save("a.png", REJECTED)
    stored.reviews.save("b.png", Review(steps=[Gauge(place=ON_THE_CRACK, width_mm=6)]))
    stored.reviews.save("faint.png", Review(steps=[Draw(defect="crack", points=[(102, 10), (102, 110)])]))
    write_up(stored)
    assert [(row["file"], row["status"], row["checked"], row["rejected"]) for row in summary(out)] == [
        ("b.png", "defects", "no", "0"),
        ("faint.png", "defects", "no", "0"),
        ("a.png", "intact", "yes", "1"),
    ]
    assert [(row["file"], row["origin"]) for row in table(out, "findings")] == [
        ("b.png", "corrected"),
        ("faint.png", "manual"),
    ]
    assert [(row["band"], row["automatic"], row["corrected"], row["manual"]) for row in table(out, "quantities")] == [
        ("1 to 5 mm", "0", "0", "1"),
        ("5 to 15 mm", "0", "1", "0"),
    ]
    text = text_of((out / "report.pdf").read_bytes())
    assert all(part in text for part in ("1 corrected", "1 entered by hand", "checked 1 photo", "not counted: 1"))
    assert (out / "overlays/a.png.jpg").read_bytes() != overlay and stored.stored("a.png").answer.labels == ["crack"]


def test_no_run_touches_a_review_which_outlasts_a_new_scale_and_a_new_name(photos, out):
    Survey(out).reviews.save("a.png", REJECTED)
    written = (out / "reviews/a.png.json").read_bytes()
    survey(photos, out, mm_per_px=0.1)
    assert statuses(out)["a.png"] == "intact"
    (photos / "north").mkdir()
    (photos / "a.png").rename(photos / "north/1.png")
    assert survey(photos, out).unused_reviews == 0 and statuses(out)["north/1.png"] == "intact"
    shutil.rmtree(photos / "north")
    assert survey(photos, out).unused_reviews == 1 and (out / "reviews/a.png.json").read_bytes() == written


def test_a_photo_taken_again_does_not_get_the_old_ones_review(photos, out):
    Survey(out).reviews.save("a.png", REJECTED)
    save(photos, {"a.png": wall(10)})
    assert survey(photos, out).unused_reviews == 1 and statuses(out)["a.png"] == "defects"


@pytest.mark.parametrize("kind", ["reviews", "results"])
def test_a_damaged_file_fails_its_photo_and_no_other(out, kind):
    save(out, {f"{kind}/a.png.json": b'{"steps": [{"act'})
    (failure,) = write_up(Survey(out)).failures
    assert f"{kind}/a.png.json is damaged" in failure
    assert statuses(out) == {"a.png": "failed", "b.png": "defects", "faint.png": "intact"}


def test_without_the_photos_the_tables_are_the_same_and_the_lack_of_pictures_is_told(photos, out):
    before = table(out, "findings")
    shutil.rmtree(photos)
    assert write_up(Survey(out), report_photos=50).missing_pictures == 3 and table(out, "findings") == before


def test_the_newest_review_counts_wherever_its_photo_goes_and_the_overlay_follows(photos, out):
    Survey(out).reviews.save("a.png", Review(note="first"))
    (photos / "a.png").rename(photos / "moved.png")
    survey(photos, out, mm_per_px=0.5, overlay=True)
    cracked = (out / "overlays/moved.png.jpg").read_bytes()
    Survey(out).reviews.save("moved.png", REJECTED)
    (photos / "moved.png").rename(photos / "a.png")
    survey(photos, out, mm_per_px=0.5, overlay=True)
    assert statuses(out)["a.png"] == "intact" and Survey(out).reviews.get("a.png").note is None
    shown = Site(Survey(out)).photo("a.png")
    assert (out / "overlays/a.png.jpg").read_bytes() == overlay_jpeg(shown.pixels(), shown.answer) != cracked


@pytest.mark.parametrize("name", ["a.png", "renamed.png"])
def test_a_review_outlasts_edits_of_its_photos_exif(photos, out, name):
    Survey(out).reviews.save("a.png", REJECTED)
    (photos / "a.png").unlink()
    for artist in ("A. Berg", "B. Berg"):
        exif = Image.Exif()
        exif[ExifTags.Base.Artist] = artist
        save(photos, {name: encode(wall(8), exif=exif)})
        assert survey(photos, out).unused_reviews == 0 and statuses(out)[name] == "intact"


def test_it_shows_as_many_photos_as_it_was_last_told_to(photos, out):
    survey(photos, out, report_photos=1, mm_per_px=0.5)
    shutil.rmtree(photos)
    assert write_up(Survey(out)).missing_pictures == 1
