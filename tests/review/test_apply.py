import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from wallscan import Inspection, Options, Review, apply_review
from wallscan.errors import BadReviewError
from wallscan.photo import decode_photo
from wallscan.vocabulary import Defect
from wallscan.wording import quantity, width

from tests.walls import Wall, inspector_of, meander

CRACK, SPALL = Defect.CRACK, Defect.SPALL
WALL = Wall().crack([(40, 60), (300, 60)], 6).crack([(330, 60), (480, 60)], 3).spall((150, 300), 120)
WALL.bughole((400, 300), 14)
PHOTO = decode_photo(WALL.jpeg())
AUTOMATIC = WALL.inspector().inspect(PHOTO, Options(mm_per_px=0.5, crack_rating="aashto"))
C1, C2 = AUTOMATIC.defects[CRACK].regions
(S1,) = AUTOMATIC.defects[SPALL].regions


def step(action, defect=None, **fields):
    return {"action": action, **({"defect": defect} if defect else {}), **fields}


def reviewed(*steps, automatic=AUTOMATIC, photo=PHOTO, **options):
    return apply_review(automatic, Review(steps=steps), Options(**options), photo)


def numbers(answer):
    return [region.number for _, region in answer.findings()]


def box(x0, y0, x1, y1):
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def test_an_empty_review_changes_no_finding_and_needs_no_photo():
    answer = apply_review(AUTOMATIC, Review(checked=True, note="Seen from the ladder."))
    assert answer.model_copy(update={"review": None}) == AUTOMATIC
    assert (answer.review.checked, answer.review.note) == (True, "Seen from the ladder.")


def test_totals_rating_and_severity_follow_a_rejection_and_numbers_stay():
    answer = reviewed(step("reject", CRACK, place=C1.polygon), photo=None)
    cracks = answer.defects[CRACK]
    assert numbers(answer) == ["C2", "S1", "B1"] and [each.number for each in answer.review.rejected] == ["C1"]
    assert (cracks.count, cracks.length_mm, cracks.max_width_mm) == (1, C2.length_mm, C2.max_width_mm)
    assert cracks.rating == C2.rating != AUTOMATIC.defects[CRACK].rating
    assert answer.severity < AUTOMATIC.severity


def test_a_photo_with_every_finding_rejected_is_intact():
    answer = reviewed(*(step("reject", defect, place=region.polygon) for defect, region in AUTOMATIC.findings()))
    assert (answer.status, answer.labels, answer.severity) == ("intact", [], 0)
    assert answer.defects[CRACK].probability == 0 and answer.defects[CRACK].rating is None


def test_a_point_names_the_nearest_finding_and_a_step_that_finds_none_is_listed():
    answer = reviewed(step("reject", CRACK, place=[(400, 67)]), step("reject", CRACK, place=[(400, 200)]))
    assert (numbers(answer), answer.review.unmatched) == (["C1", "S1", "B1"], [1])


def test_a_rejection_takes_every_piece_that_a_later_model_finds_but_no_longer_crack():
    rejection = step("reject", CRACK, place=C1.polygon)
    split = np.roll(WALL.masks[CRACK], 2, axis=0)
    split[:, 150:160] = 0
    answer = reviewed(rejection, automatic=inspector_of({CRACK: split}).inspect(PHOTO))
    assert [crack.box_xyxy[0] > 300 for crack in answer.defects[CRACK].regions] == [True]
    joined = WALL.masks[CRACK].copy()
    joined[56:65, 290:480] = 255
    answer = reviewed(rejection, automatic=inspector_of({CRACK: joined}).inspect(PHOTO))
    assert (numbers(answer), answer.review.unmatched) == (["C1"], [0])


def test_a_relabelled_finding_is_measured_and_rated_as_its_new_defect():
    answer = reviewed(step("relabel", SPALL, place=S1.polygon, to="rust"))
    (rust,) = answer.defects[Defect.RUST].regions
    assert (answer.labels, rust.number, rust.origin) == (["crack", "bughole", "rust"], "R1", "corrected")
    assert (rust.area_mm2, rust.rating) == (pytest.approx(S1.area_mm2, rel=0.02), None)
    assert Defect.REBAR not in answer.defects


def test_two_joined_cracks_are_one_that_spans_the_gap():
    answer = reviewed(
        step("note", CRACK, place=C2.polygon, text="Damp."), step("join", CRACK, places=[C2.polygon, C1.polygon])
    )
    (crack,) = answer.defects[CRACK].regions
    assert (crack.number, crack.origin, crack.note) == ("C1", "corrected", "Damp.")
    assert crack.length_mm == pytest.approx(220, rel=0.03)
    assert crack.max_width_mm == pytest.approx(C1.max_width_mm, rel=0.1)


@pytest.mark.parametrize("width_px", [1.5, 4, 14])
def test_a_roughly_drawn_crack_is_measured_in_the_photo(width_px):
    wall = Wall()
    line = meander((60, 400), 35, 500, wall.rng)
    photo = decode_photo(wall.crack(line, width_px).jpeg())
    missed = inspector_of({}).inspect(photo, Options(mm_per_px=0.2))
    drawn = line[::25] + wall.rng.normal(0, 2, (11, 2)) + (3, 4)
    answer = reviewed(step("draw", CRACK, points=drawn.tolist()), automatic=missed, photo=photo)
    (crack,) = answer.defects[CRACK].regions
    assert (answer.status, crack.number, crack.origin) == ("defects", "C1", "manual")
    assert crack.mean_width_px == pytest.approx(width_px, abs=0.4, rel=0.08)
    assert crack.length_mm == pytest.approx(100, rel=0.04) and crack.rating


def test_a_drawn_hairline_is_not_drawn_aside_by_a_darker_joint():
    wall = Wall().crack([(300, 40), (300, 440)], 1, darkness=0.5).crack([(312, 0), (312, 480)], 4)
    photo = decode_photo(wall.jpeg())
    drawn = step("draw", CRACK, points=[(302, 40), (299, 440)])
    (crack,) = reviewed(drawn, automatic=inspector_of({}).inspect(photo), photo=photo).defects[CRACK].regions
    assert crack.max_width_xy[0] == pytest.approx(300, abs=1)


def test_a_drawn_area_gets_the_next_number():
    answer = reviewed(step("reject", SPALL, place=S1.polygon), step("draw", SPALL, points=box(500, 200, 599, 299)))
    (spall,) = answer.defects[SPALL].regions
    assert (spall.number, spall.area_mm2) == ("S2", pytest.approx(2500, rel=0.001))


def test_a_drawn_crack_that_the_model_has_found_too_is_counted_once():
    answer = reviewed(step("draw", CRACK, points=[(45, 64), (295, 57)]))
    assert numbers(answer) == numbers(AUTOMATIC)
    assert answer.defects[CRACK].length_mm == pytest.approx(AUTOMATIC.defects[CRACK].length_mm, rel=0.03)


@pytest.mark.parametrize("scale", [{}, {"mm_per_px": 0.1}, {"mm_per_px": None}])
def test_a_gauge_reading_sets_the_width_and_the_rating_at_any_scale_or_none(scale):
    answer = reviewed(step("gauge", place=[(400, 60)], width_mm=6), photo=None, **scale)
    cracks = answer.defects[CRACK]
    gauged = cracks.regions[1]
    assert (gauged.origin, gauged.max_width_mm) == ("corrected", 6) and width(gauged, "mean")
    assert (gauged.rating.classes, gauged.rating.basis) == (["CS3"], "width 6.00 mm by gauge")
    if answer.scale:
        assert (cracks.max_width_mm, cracks.rating) == (6, gauged.rating)
        assert quantity(CRACK, cracks).endswith("6.00 mm by gauge")


def test_a_filled_crack_gets_its_width_and_rating_from_a_gauge():
    wall = Wall().crack([(20, 40), (280, 60)], 5, darkness=-0.35)
    automatic = wall.inspector().inspect(wall.jpeg(), Options(mm_per_px=0.2))
    answer = reviewed(step("gauge", place=[(150, 50)], width_mm=2), automatic=automatic, mm_per_px=0.3)
    assert automatic.defects[CRACK].rating.text == "not rated" and answer.defects[CRACK].rating.classes == ["2"]


def test_an_excluded_area_takes_out_what_lies_in_it_and_is_no_wall():
    answer = reviewed(step("exclude", polygon=box(170, 0, 640, 480)), step("exclude", polygon=box(0, 200, 640, 480)))
    (crack,) = answer.defects[CRACK].regions
    assert (numbers(answer), crack.origin) == (["C1"], "corrected")
    assert crack.length_mm == pytest.approx(65, rel=0.06)
    assert sorted(each.number for each in answer.review.rejected) == ["B1", "C2", "S1"]
    assert answer.scale.wall_area_mm2 == pytest.approx(170 * 200 / 4, rel=0.03)


def test_a_photo_that_is_all_excluded_is_not_intact():
    answer = reviewed(step("exclude", polygon=box(-5, -5, 700, 500)), photo=None)
    assert (answer.status, answer.quality.problems) == ("undetermined", ["excluded"])


@pytest.mark.parametrize(
    "options",
    [
        {"mm_per_px": 0.123, "bughole_rating": "aci-347"},
        {"scale_points": "0,0,300,400", "scale_distance_mm": 90},
        {"mm_per_px": 20},
        {"marker": True},
    ],
)
def test_a_stored_answer_takes_a_new_scale_as_if_it_had_been_inspected_with_it(options):
    stored = Inspection.model_validate_json(AUTOMATIC.model_dump_json())
    fresh = WALL.inspector().inspect(PHOTO, Options(**options, crack_rating="aashto"))
    assert apply_review(stored, options=Options(**options)) == fresh


def test_a_card_gives_its_scale_again():
    wall = Wall().card((320, 300), 0.5).crack([(40, 60), (300, 90)], 6)
    photo = wall.jpeg()
    unscaled = wall.inspector().inspect(photo, Options(marker=False))
    answer, fresh = apply_review(unscaled, options=Options(marker=True), photo=photo), wall.inspector().inspect(photo)
    assert answer.scale == fresh.scale
    assert answer.defects[CRACK].max_width_mm == pytest.approx(fresh.defects[CRACK].max_width_mm, rel=0.002)


def test_an_answer_of_the_first_release_keeps_its_rating_scales():
    fields = json.loads(
        WALL.inspector()
        .inspect(PHOTO, Options(mm_per_px=0.5, crack_rating="aci-224r", bughole_rating="aci-347"))
        .model_dump_json()
    )
    del fields["rating_scales"]
    defects = reviewed(automatic=Inspection(**fields), mm_per_px=0.4).defects
    assert (defects[CRACK].rating.scale, defects[Defect.BUGHOLE].rating.scale) == ("ACI 224R", "ACI 347.3R")


def test_masks_follow_the_review_and_a_stale_overlay_is_dropped():
    automatic = WALL.inspector().inspect(PHOTO, Options(mask="rle", overlay=True))
    answer = reviewed(step("reject", CRACK, place=C1.polygon), automatic=automatic)
    mask = answer.defects[CRACK].mask_array()
    assert mask[60, 400] and not mask[:, :320].any() and answer.overlay_jpeg is None
    assert answer.defects[SPALL].mask_rle == automatic.defects[SPALL].mask_rle
    assert reviewed(automatic=automatic, overlay=True).overlay_jpeg == automatic.overlay_jpeg


@pytest.mark.parametrize(
    ("apply", "cause"),
    [
        (lambda: reviewed(step("draw", CRACK, points=[(1, 1), (90, 90)]), photo=None), "needs the photo"),
        (lambda: reviewed(photo=Wall(seed=1).jpeg(), overlay=True), "not the one"),
        (lambda: apply_review(AUTOMATIC, Review(photo_sha256="0" * 64)), "another photo"),
        (lambda: reviewed(automatic=reviewed()), "already follows"),
        (lambda: apply_review(AUTOMATIC, {"steps": []}), "a Review"),
    ],
)
def test_what_cannot_be_applied_is_refused_with_its_cause(apply, cause):
    with pytest.raises(BadReviewError, match=cause):
        apply()


@pytest.mark.parametrize(
    "fields", [{"step": []}, {"steps": [step("draw", SPALL, points=[(0, 0), (9, 9)])]}, {"steps": [step("erase")]}]
)
def test_a_misspelt_or_senseless_review_is_refused(fields):
    with pytest.raises(ValidationError):
        Review(**fields)


POINTS = st.tuples(st.floats(-60, 700), st.floats(-60, 540))
PLACES = st.sampled_from([region.polygon for _, region in AUTOMATIC.findings()]) | st.lists(
    POINTS, min_size=1, max_size=4
)
DEFECTS, OUTLINES = st.sampled_from(Defect), st.lists(POINTS, min_size=3, max_size=5)
STEPS = st.one_of(
    st.builds(step, st.just("reject"), DEFECTS, place=PLACES),
    st.builds(step, st.just("relabel"), DEFECTS, place=PLACES, to=DEFECTS),
    st.builds(step, st.just("join"), DEFECTS, places=st.tuples(PLACES, PLACES)),
    st.builds(step, st.just("draw"), DEFECTS, points=OUTLINES),
    st.builds(step, st.just("gauge"), place=PLACES, width_mm=st.floats(0.05, 30)),
    st.builds(step, st.just("exclude"), polygon=OUTLINES),
)


@given(st.lists(STEPS, max_size=8))
def test_the_parts_of_an_answer_agree_after_any_steps_and_the_automatic_one_is_untouched(steps):
    before = AUTOMATIC.model_dump_json()
    answer = reviewed(*steps)
    assert AUTOMATIC.model_dump_json() == before
    assert len(set(numbers(answer))) == len(numbers(answer)) == len({region.id for _, region in answer.findings()})
    assert answer.labels == [defect for defect, found in answer.defects.items() if found.regions]
    for found in answer.defects.values():
        assert found.count == len(found.regions) and found.present == (found.probability > 0.5)
        assert (found.length_mm or 0) == pytest.approx(sum(each.length_mm or 0 for each in found.regions), rel=1e-3)
    assert Inspection.model_validate_json(answer.model_dump_json()) == answer


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "review.md").read_text()
    wall = Wall(640, 600).crack([(40, 60), (300, 60)]).crack([(410, 80), (455, 300), (440, 520)])
    wall.masks[CRACK][:, 400:] = 0
    (tmp_path / "wall.jpg").write_bytes(wall.jpeg())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("wallscan.inspector.Inspector", wall.inspector)
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], example := {})
    (crack,) = example["answer"].defects[CRACK].regions
    assert (crack.number, crack.origin, crack.max_width_mm) == ("C2", "manual", 0.6)
