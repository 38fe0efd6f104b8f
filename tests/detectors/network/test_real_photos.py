"""Floors for the shipped networks on real photos that they did not learn from, and on full-size ones."""

import cv2
import numpy as np
import pytest
from wallscan import Inspector
from wallscan.photo import Photo, decode_photo
from wallscan.registry import Registry, load_model, newest_shipped
from wallscan.training.datasets.readers.index import read_index
from wallscan.training.evaluation.scoring import score
from wallscan.vocabulary import Condition, Defect

PER_SOURCE = 10
# A few photos below what each model reaches on this sample: wallnet, then wallnet-lite.
FLOORS = {
    "label.accuracy": (0.93, 0.9),
    "crack.found": (0.93, 0.85),
    "crack.line_f1": (0.81, 0.74),
    "spall.found": (0.93, 0.93),
    "spall.iou": (0.67, 0.58),
    "bughole.found": (0.83, 0.83),
    "bughole.void_f1": (0.66, 0.52),
    "efflorescence.found": (0.75, 0.7),
    "efflorescence.iou": (0.23, 0.18),
    "rust.found": (0.9, 0.9),
    "rebar.found": (0.8, 0.73),
}
CEILINGS = {f"{defect}.false_alarm": (0.05, 0.08) for defect in Defect} | {
    "crack.pieces": (1.2, 1.2),
    "spall.pieces": (1.3, 1.3),
}
NAMES = ("wallnet", "wallnet-lite")


@pytest.fixture(scope="module")
def models():
    return {name: load_model(newest_shipped(name), threads=2) for name in NAMES}


@pytest.fixture(scope="module")
def inspector(models):
    return Inspector(Registry(models.values()))


@pytest.fixture(scope="module")
def val(shared):
    return read_index(shared / "corpus").val


def of_source(val, source, count=PER_SOURCE):
    samples = [sample for sample in val if sample.source == source]
    return samples[:: max(1, len(samples) // count)][:count]


@pytest.mark.parametrize("name", NAMES)
def test_the_figures_hold_on_a_sample_of_every_source(models, val, name):
    sizes = {"bd3": 40, "phinet": 40, "saltspot": 33, "dacl10k": 28}
    sources = sorted({sample.source for sample in val})
    (card,) = score([models[name]], [each for at in sources for each in of_source(val, at, sizes.get(at, PER_SOURCE))])
    figures, at = card.figures(), NAMES.index(name)
    assert {figure: figures[figure] for figure, floors in FLOORS.items() if figures[figure] < floors[at]} == {}
    assert {figure: figures[figure] for figure, most in CEILINGS.items() if figures[figure] > most[at]} == {}


def test_sound_brick_and_stone_stay_sound_at_sixteen_megapixels(inspector, val):
    for sample in of_source(val, "cladding"):
        large = cv2.resize(sample.rgb(), None, fx=2.3, fy=2.3, interpolation=cv2.INTER_CUBIC)
        assert {Defect.CRACK, Defect.SPALL, Defect.EFFLORESCENCE}.isdisjoint(inspector.inspect(Photo(large, "")).labels)


def test_peeling_paint_is_named_and_seldom_a_spall(inspector, val):
    answers = [inspector.inspect(each.path) for each in val[::2] if each.present.get(Condition.PEELING)]
    assert np.mean([answer.also_seen[Condition.PEELING] > 0.5 for answer in answers]) > 0.85
    assert np.mean([Defect.SPALL in answer.labels for answer in answers]) < 0.2


def test_the_cracked_slab_of_twelve_megapixels_has_few_findings_and_its_widest_place_is_dark(inspector, shared):
    photo = decode_photo((shared / "large/gauge-card.jpg").read_bytes())
    cracks = inspector.inspect(photo).defects[Defect.CRACK].regions
    x, y = map(round, max(cracks, key=lambda crack: crack.max_width_px or 0).max_width_xy)
    assert len(cracks) <= 4
    assert photo.rgb[y, x].mean() < 0.6 * photo.rgb[max(y - 100, 0) : y + 100, max(x - 100, 0) : x + 100].mean()


@pytest.mark.parametrize("wall", [7083, 7113])
def test_an_oblong_void_on_a_hairline_does_not_set_its_width(inspector, shared, wall):
    photo = decode_photo((shared / f"large/concrete-wall-{wall}.jpg").read_bytes())
    answers = inspector.inspect(photo), inspector.classify("crack-spall", photo)
    assert 0 < answers[0].defects[Defect.CRACK].max_width_px == answers[1].defects[Defect.CRACK].max_width_px < 4
