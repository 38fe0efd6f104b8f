"""A network that a user stored in format 2 still loads, and finds what it found."""

import numpy as np
import pytest
from wallscan import Inspector, Options
from wallscan.registry import Registry, load_model

from tests.released.samples import SAMPLES
from tests.walls import Wall, damaged_wall, encode

# What that release answered: each defect's probability and its findings' boxes.
ANSWERED = {
    "crack": (0.889, [(62, 46, 292, 434)]),
    "spall": (0.806, [(412, 65, 545, 180)]),
    "bughole": (0.694, [(60, 284, 70, 294), (110, 380, 121, 390), (302, 92, 313, 102)]),
    "efflorescence": (0.947, [(415, 292, 543, 402)]),
    "rust": (0.01, []),
    "rebar": (0.002, []),
}


@pytest.fixture(scope="module")
def registry():
    return Registry([load_model(SAMPLES / "models/tiny/1.0.0")])


def inspect(registry, rgb):
    return Inspector(registry).inspect(encode(rgb), Options(model="tiny:1.0.0"))


def test_it_finds_the_same_things(registry):
    answer = inspect(registry, damaged_wall().rgb())
    assert list(answer.defects) == list(ANSWERED)
    for defect, (probability, boxes) in ANSWERED.items():
        found = answer.defects[defect]
        assert found.probability == pytest.approx(probability, abs=0.02)
        assert sorted(region.box_xyxy for region in found.regions) == [pytest.approx(box, abs=4) for box in boxes]


def test_it_still_takes_green_for_growth_and_blue_for_no_wall(registry):
    grey, green, blue = (inspect(registry, np.uint8(Wall().rgb() * tint)) for tint in (1, (0.6, 1, 0.6), (0.3, 0.6, 1)))
    assert (grey.status, grey.also_seen) == ("intact", pytest.approx({"peeling": 0.119, "growth": 0.036}, abs=0.02))
    assert green.also_seen["growth"] == pytest.approx(0.984, abs=0.02)
    assert (blue.status, blue.quality.problems) == ("undetermined", ["not_a_wall"])


def test_it_keeps_its_sources_and_figures(registry):
    manifest = registry.find("tiny").manifest
    assert [(source.name, source.photos, source.licence) for source in manifest.sources] == [
        ("rendered walls", 1, "as wallscan")
    ]
    assert manifest.validation == {"crack.found": 0.75}
