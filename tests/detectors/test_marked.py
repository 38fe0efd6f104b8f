import json
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from fastapi.testclient import TestClient
from wallscan.api.app import create_app
from wallscan.client.requests import upload
from wallscan.detectors.marked.likeness import heat_by_likeness
from wallscan.errors import BadOptionError
from wallscan.inspector import Inspector
from wallscan.photo import Photo
from wallscan.registry import Model, Registry
from wallscan.schema.areas import parse_areas
from wallscan.schema.options import Options
from wallscan.settings import Settings
from wallscan.vocabulary import Defect, Task

from tests import stand_ins
from tests.walls import Wall, encode

METHODS = ("rgb-svm", "rgb-max-likelihood", "rgb-forest")
WALL = Wall(400, 300).efflorescence((100, 100), 100).efflorescence((290, 200), 120)
RGB, TRUTH = WALL.rgb(), WALL.masks[Defect.EFFLORESCENCE] > 0


def area(label, x, y, side=24):
    return {"label": label, "polygon": [[x, y], [x + side, y], [x + side, y + side], [x, y + side]]}


DEPOSIT, SOUND = area("efflorescence", 88, 88), area("intact", 200, 10, 90)
AREAS = [DEPOSIT, SOUND, area("intact", 20, 200, 90)]


def colour_registry():
    manifests = (stand_ins.manifest(name).model_copy(update={"parameters": {"method": name}}) for name in METHODS)
    return Registry(Model(manifest, stand_ins.DarkIsCracked()) for manifest in manifests)


def found(inspector, areas=AREAS, model=None):
    answer = inspector.classify(Task.EFFLORESCENCE, Photo(RGB, ""), Options(model=model), areas)
    return answer.defects[Defect.EFFLORESCENCE]


def iou(heat, truth):
    mask = cv2.resize(heat, truth.shape[::-1]) >= 128
    return (mask & truth).sum() / (mask | truth).sum()


def view_of(tokens, logits=-5):
    logits = {Defect.EFFLORESCENCE: np.zeros((15, 20), np.float32) + logits}
    return lambda rgb: SimpleNamespace(tokens=tokens.astype(np.float32), logits=logits)


@pytest.mark.parametrize("method", METHODS)
def test_each_paper_method_finds_the_deposit_that_was_not_marked(method):
    deposit = found(Inspector(colour_registry()), model=method)
    assert deposit.area_ratio == pytest.approx(TRUTH.mean(), rel=0.08)
    assert len(deposit.regions) == 2


def test_the_marks_decide_and_not_whiteness():
    swapped = [DEPOSIT | {"label": "intact"}, SOUND | {"label": "efflorescence"}]
    assert found(Inspector(colour_registry()), swapped).area_ratio == pytest.approx(1 - TRUTH.mean(), abs=0.03)


def test_a_small_area_inside_a_large_one_is_its_exception():
    nested = [DEPOSIT, area("intact", 0, 0, 300)]
    heat = heat_by_likeness(view_of(np.ones((15, 20, 4))), RGB, parse_areas(nested))
    assert (cv2.resize(heat, (400, 300))[[100, 250], [100, 100]] == (255, 0)).all()


def test_hundreds_of_dabs_all_stand():
    dabs = [area("intact", x, y, 6) for x in range(0, 400, 10) for y in range(200, 280, 10)]
    heat = heat_by_likeness(view_of(np.ones((15, 20, 4))), RGB, parse_areas([*dabs, DEPOSIT]))
    seen = cv2.resize(heat, (400, 300))
    assert seen[100, 100] == 255 and not seen[203:280:10, 3::10].any()


def test_colour_takes_over_where_the_networks_features_say_nothing():
    noise = np.random.default_rng(0).normal(size=(15, 20, 64))
    assert iou(heat_by_likeness(view_of(noise), RGB, parse_areas(AREAS)), TRUTH) > 0.9


def test_the_networks_features_separate_what_colour_cannot():
    plain, tokens, truth = Wall(400, 300).rgb(), np.zeros((15, 20, 2)), np.zeros((300, 400), bool)
    tokens[..., 0], truth[60:140, 60:140], truth[160:260, 240:340] = 1, True, True
    tokens[truth[10::20, 10::20]] = 0, 1
    assert iou(heat_by_likeness(view_of(tokens), plain, parse_areas(AREAS)), truth) > 0.8


def test_the_networks_belief_tips_what_the_marks_leave_open():
    tokens, logits = np.random.default_rng(0).normal(size=(15, 20, 64)), np.full((15, 20), -5, np.float32)
    logits[8:13, 12:17] = 5
    plain, areas = Wall(400, 300).rgb(), parse_areas(AREAS)
    doubting, believing = (heat_by_likeness(view_of(tokens, each), plain, areas) for each in (-5, logits))
    assert believing[170:220, 240:300].mean() > doubting[170:220, 240:300].mean() + 40


def test_the_shipped_default_finds_the_deposit_that_was_not_marked():
    assert found(Inspector()).area_ratio == pytest.approx(TRUTH.mean(), rel=0.15)


@pytest.mark.parametrize(
    ("areas", "cause"),
    [
        (b"", "Invalid JSON"),
        (b"{}", "valid array"),
        (b" " * 5_000_000, "larger than 4 MiB"),
        ([], "and one labelled intact"),
        ([DEPOSIT], "and one labelled intact"),
        ([DEPOSIT, SOUND] * 501, "at most 1000"),
        ([DEPOSIT, SOUND | {"label": "rust"}], "training_areas.1.label"),
        ([DEPOSIT, SOUND | {"polygon": [[0, 0], [9, 9]]}], "at least 3"),
        ([DEPOSIT, area("intact", float("nan"), 0)], "training_areas.1.polygon.0.0"),
        ([DEPOSIT, area("intact", 400, 0)], "training_areas.1 encloses no part .* 400 x 300"),
        ([DEPOSIT, area("intact", 0.2, 0.2, 0.5)], "in pixels"),
        ([DEPOSIT, DEPOSIT | {"label": "intact"}], "hide the other"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_areas_are_refused_with_the_cause(areas, cause):
    with pytest.raises(BadOptionError, match=cause):
        found(Inspector(colour_registry()), areas)


def test_the_service_takes_areas_for_one_request_and_for_efflorescence_alone():
    photo, areas = {"file": encode(RGB)}, {"training_areas": "\ufeff" + json.dumps(AREAS).replace("intact", "Intact")}
    with TestClient(create_app(Settings(), colour_registry())) as api:
        marked = api.post("/v1/classify/efflorescence", files=photo, data=areas).json()
        assert marked["label"] == "efflorescence"
        assert api.send(upload(api, "/v1/classify/efflorescence", photo["file"], Options(), AREAS)).json() == marked
        assert api.post("/v1/classify/efflorescence", files=photo).json()["label"] == "intact"
        refusal = api.post("/v1/classify/bughole", files=photo, data=areas)
        assert (refusal.status_code, "for efflorescence only" in refusal.json()["detail"]) == (422, True)
        body = api.get("/openapi.json").json()["paths"]["/v1/classify/{task}"]["post"]["requestBody"]["content"]
        assert parse_areas(body["multipart/form-data"]["schema"]["properties"]["training_areas"]["examples"][0])
