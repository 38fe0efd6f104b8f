import pytest
from wallscan.report.quantities import band_of
from wallscan.vocabulary import Defect

from tests.reports import ANSWER, CRACK, SITE, report_of, rows_of

ROWS = {(row["element"], row["defect"], row["band"]): row for row in rows_of(report_of("quantities", SITE))}


def test_an_elements_cracks_add_up_by_band_and_its_patches_by_area():
    cracks, spalls = ROWS["North wall", "crack", "0.3 to 1 mm"], ROWS["North wall", "spall", "all"]
    assert (cracks["count"], cracks["automatic"], cracks["area_mm2"], spalls["length_mm"]) == ("2", "2", "", "")
    assert float(cracks["length_mm"]) == pytest.approx(2 * CRACK.length_mm, abs=0.01)
    assert float(spalls["area_mm2"]) == pytest.approx(2 * ANSWER.defects[Defect.SPALL].area_mm2, rel=1e-4)


def test_findings_with_no_scale_are_counted_apart_and_have_no_size():
    row = ROWS["North wall", "bughole", "no scale"]
    assert (row["count"], row["photos"], row["area_mm2"]) == ("3", "1", "")


def test_an_element_that_was_not_seen_does_not_look_like_a_sound_one():
    assert [(key[1], row["photos"], row["count"]) for key, row in ROWS.items() if key[0] != "North wall"] == [
        ("undetermined", "1", ""),
        ("failed", "1", ""),
    ]


@pytest.mark.parametrize(
    ("width_mm", "under_mm", "band"),
    [
        (0.3, None, "up to 0.3 mm"),
        (0.31, None, "0.3 to 1 mm"),
        (40, None, "over 15 mm"),
        (0.1, 0.25, "up to 0.3 mm"),
        (0.2, 2, "width not measured"),
        (None, None, "width not measured"),
    ],
)
def test_a_crack_is_put_in_a_band_only_if_its_width_is_known(width_mm, under_mm, band):
    assert (
        band_of(Defect.CRACK, CRACK.model_copy(update={"max_width_mm": width_mm, "width_under_mm": under_mm})) == band
    )
