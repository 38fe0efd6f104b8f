import base64
from datetime import datetime
from types import SimpleNamespace

import cv2
import httpx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wallscan.client import Client
from wallscan.errors import BadOptionError, UnknownModelError
from wallscan.evidence import DefectEvidence, Evidence
from wallscan.inspector import Inspector
from wallscan.photo import Metadata, Photo, decode_photo
from wallscan.photo.metadata import Gps
from wallscan.registry import Model, Registry
from wallscan.schema.options import Options
from wallscan.vocabulary import TASK_DEFECTS, Condition, Defect, Task

from tests.walls import Wall, damaged_wall, encode, inspector_of, model_of

WALL = damaged_wall()
PHOTO = WALL.jpeg()


def mask_of(found):
    return cv2.imdecode(np.frombuffer(base64.b64decode(found.mask_png), np.uint8), cv2.IMREAD_UNCHANGED)


def test_a_photo_its_bytes_and_its_path_give_the_same_answer(tmp_path):
    (path := tmp_path / "wall.jpg").write_bytes(PHOTO)
    answers = [WALL.inspector().inspect(photo) for photo in (PHOTO, decode_photo(PHOTO), path, str(path))]
    assert answers[0].labels == list(TASK_DEFECTS)
    assert all(answer == answers[0] for answer in answers)


def test_each_model_runs_once_and_a_named_one_replaces_only_its_tasks():
    everything, voids = model_of(WALL.masks, "wallnet"), model_of({}, "voids", [Task.BUGHOLE])
    answer = Inspector(Registry([everything, voids])).inspect(PHOTO, Options(model="voids"))
    assert (everything.detector.calls, voids.detector.calls) == (1, 1)
    assert [model.name for model in answer.models] == ["wallnet", "voids"]
    assert answer.labels == [Defect.CRACK, Defect.SPALL, Defect.EFFLORESCENCE]


def test_a_model_that_is_unknown_or_for_another_task_is_refused():
    inspector = Inspector(Registry([model_of({}, "wallnet"), model_of({}, "voids", [Task.BUGHOLE])]))
    with pytest.raises(UnknownModelError):
        inspector.inspect(PHOTO, Options(model="nothing"))
    with pytest.raises(BadOptionError):
        inspector.classify(Task.EFFLORESCENCE, PHOTO, Options(model="voids"))


@pytest.mark.parametrize("task", list(Task))
def test_a_wall_that_cannot_be_seen_is_never_intact(task):
    rgb = Wall().rgb()
    assert inspector_of({}).classify(task, encode(rgb)).label == "intact"
    dark = inspector_of({}).classify(task, encode(rgb // 12))
    assert (dark.label, dark.quality.usable) == ("undetermined", False)


@given(st.integers(0, 2**32), st.integers(1, 90), st.integers(1, 90), st.integers(128, 255), st.booleans())
def test_the_parts_of_an_answer_agree_for_any_heat(seed, rows, columns, peak, scaled):
    rng = np.random.default_rng(seed)
    heat = rng.integers(0, peak, (rows, columns), np.uint8)
    heat[rng.integers(rows), rng.integers(columns)] = peak
    photo = Photo(rng.integers(0, 256, (70, 100, 3), np.uint8), "0")
    options = Options(mask="png", overlay=True, mm_per_px=0.3 if scaled else None)
    answer = inspector_of(dict.fromkeys(Defect, heat)).inspect(photo, options)
    enlarged = cv2.resize(heat, (100, 70)) >= 128
    for defect, found in answer.defects.items():
        mask = mask_of(found)
        assert set(np.unique(mask)) <= {0, 255}
        assert (mask[enlarged] == 255).all() and not mask[cv2.resize(np.float32(heat >= 128), (100, 70)) == 0].any()
        assert found.present and found.count == len(found.regions) == cv2.connectedComponents(mask)[0] - 1 > 0
        assert sum(region.area_px for region in found.regions) == np.count_nonzero(mask)
        assert found.area_ratio == pytest.approx(np.mean(mask > 0))
        assert len({region.id for region in found.regions}) == found.count
        assert (found.rating is not None) == (scaled and defect is not Defect.RUST)
    assert type(answer).model_validate_json(answer.model_dump_json()) == answer  # NaN would come back as None


def test_an_absent_defect_has_an_empty_mask_of_the_photos_size():
    found = inspector_of({}).inspect(PHOTO, Options(mask="png")).defects[Defect.SPALL]
    assert (found.present, found.regions, found.area_ratio) == (False, [], 0)
    assert mask_of(found).shape == (480, 640) and not mask_of(found).any()


def test_a_findings_id_depends_on_the_photo_and_not_on_the_options_or_other_findings():
    def crack_id(inspector, photo, **options):
        return inspector.inspect(photo, Options(**options)).defects[Defect.CRACK].regions[0].id

    only_crack = inspector_of({Defect.CRACK: WALL.masks[Defect.CRACK]})
    assert crack_id(WALL.inspector(), PHOTO) == crack_id(only_crack, PHOTO, mm_per_px=0.2, reference="a")
    assert crack_id(only_crack, PHOTO) != crack_id(only_crack, WALL.jpeg(80))


def test_severity_puts_wide_cracks_first_and_an_unseen_wall_before_a_sound_one():
    walls = [Wall(200, 200).crack([(20, 20), (180, 180)], width) for width in (9, 2)]
    walls += [Wall(200, 200).bughole((99, 99))]
    answers = [wall.inspector().inspect(wall.jpeg()) for wall in walls]
    answers += [inspector_of({}).inspect(encode(Wall().rgb() // dimming)) for dimming in (12, 1)]
    severities = [answer.severity for answer in answers]
    assert severities == sorted(set(severities), reverse=True) and severities[-1] == 0


def rusty_wall():
    wall = Wall().crack([(20, 20), (180, 400)], 1.5)
    wall.masks[Defect.RUST][100:200, 300:400] = wall.masks[Defect.REBAR][300:320, 300:340] = 255
    return wall


def answering(evidence):
    return Inspector(Registry([Model(model_of({}).manifest, SimpleNamespace(detect=lambda rgb, defects: evidence))]))


def test_rust_has_an_area_and_rebar_only_a_place():
    answer = rusty_wall().inspector().inspect(rusty_wall().jpeg(), Options(mm_per_px=0.5))
    rust, rebar = answer.defects[Defect.RUST], answer.defects[Defect.REBAR]
    assert (answer.status, answer.labels) == ("defects", ["crack", "rust", "rebar"])
    assert [region.number for _, region in answer.findings()] == ["C1", "R1", "X1"]
    assert (rust.area_mm2, rust.rating) == (pytest.approx(2500, rel=1e-4), None)
    assert (rebar.area_mm2, rebar.surface_share, rebar.regions[0].area_mm2) == (None, None, None)
    assert "reinforcement" in rebar.rating.basis


def test_exposed_rebar_sorts_above_a_hairline_even_in_a_small_photo():
    hairline = Wall(200, 200).crack([(20, 20), (180, 180)], 2)
    severities = [wall.inspector().inspect(wall.jpeg()).severity for wall in (hairline, rusty_wall())]
    assert severities[0] < severities[1]


def test_rust_is_still_sought_when_a_model_that_does_not_know_it_takes_the_cracks():
    registry = Registry([model_of(rusty_wall().masks, "wallnet"), model_of({}, "paper", [Task.CRACK_SPALL])])
    assert Inspector(registry).inspect(PHOTO, Options(model="paper")).labels == ["rust", "rebar"]
    assert list(Inspector(registry).classify(Task.CRACK_SPALL, PHOTO).defects) == ["crack", "spall"]


def test_a_condition_is_reported_but_is_no_defect():
    answer = answering(Evidence(dict.fromkeys(Defect, DefectEvidence(0)), {}, {Condition.PEELING: 0.97})).inspect(PHOTO)
    assert (answer.also_seen, answer.labels, answer.status) == ({"peeling": 0.97}, [], "intact")


def test_a_photo_of_no_wall_has_no_findings_and_is_undetermined():
    spall = DefectEvidence(0.9, WALL.masks[Defect.SPALL])
    inspector = answering(Evidence(dict.fromkeys(Defect, spall), {}, {Condition.GROWTH: 0.9}, shows_wall=False))
    answer = inspector.inspect(PHOTO)
    assert (answer.status, answer.quality.problems) == ("undetermined", ["not_a_wall"])
    assert (answer.labels, answer.also_seen) == ([], {"growth": 0})
    assert {inspector.classify(task, PHOTO).label for task in Task} == {"undetermined"}


@pytest.mark.parametrize(("mm_per_px", "status", "problems"), [(0.5, "intact", []), (20, "undetermined", ["too_far"])])
def test_a_wall_too_far_away_to_show_a_crack_is_undetermined(mm_per_px, status, problems):
    answer = inspector_of({}).inspect(PHOTO, Options(mm_per_px=mm_per_px))
    assert (answer.status, answer.quality.problems) == (status, problems)
    assert mm_per_px / 2 <= answer.smallest_crack_mm <= 2 * mm_per_px


def test_date_and_place_are_given_only_when_asked_for():
    photo = Photo(WALL.rgb(), "0", Metadata(taken_at=datetime(2026, 5, 4, 12, 30), gps=Gps(47.5, -8.25)))
    plain, dated = (inspector_of({}).inspect(photo, Options(metadata=wanted)).photo for wanted in (False, True))
    assert (plain.taken_at, plain.gps) == (None, None)
    given = dated.model_dump(mode="json", include={"taken_at", "gps"})
    assert given == {"taken_at": "2026-05-04T12:30:00", "gps": {"latitude": 47.5, "longitude": -8.25}}


@pytest.mark.parametrize(
    "call", [lambda it: it.inspect(PHOTO, {"mm_per_px": 0.2}), lambda it: it.classify("cracks", PHOTO)]
)
def test_a_dict_of_options_or_an_unknown_task_is_refused_before_any_work(call):
    with Client(transport=httpx.MockTransport(pytest.fail)) as client:
        for interface in (inspector_of({}), client):
            with pytest.raises(BadOptionError):
                call(interface)
