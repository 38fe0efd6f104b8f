"""A network that a user stored in format 1 still loads, and finds what it found.

The encoder rounds its activations to 8 bits, so a difference in the last bit of a sum, as between two processors'
instructions, grows from layer to layer. It moves a close call by 0.1 or more, and a clear case by 0.01. The walls here
are therefore clear cases. Brightening a few pixels by one level sets off the same rounding, and stands for other
processors.
"""

import io
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest
from wallscan import Inspector, Options
from wallscan.registry import Registry, load_model

from tests.conftest import lacking
from tests.walls import Wall, encode, meander

RELEASE = "48587b9"
FOLDER = "models/wallnet/1.0.0"
# What that release answered: each present defect's probability and its findings' boxes.
ANSWERED = {
    (640, 480, 0): {
        "crack": (0.987, [(148, 39, 304, 342)]),
        "bughole": (0.956, [(472, 112, 489, 130), (532, 372, 550, 390)]),
    },
    (800, 600, 2): {
        "crack": (0.984, [(147, 39, 252, 375)]),
        "bughole": (0.982, [(472, 112, 489, 129), (532, 373, 550, 389)]),
    },
}


@pytest.fixture(scope="module")
def inspector(program, tmp_path_factory):
    archive = subprocess.run(
        [program("git"), "archive", RELEASE, FOLDER], cwd=Path(__file__).parents[3], capture_output=True
    )
    if archive.returncode:
        lacking(f"commit {RELEASE} in the checkout's history")
    root = tmp_path_factory.mktemp("stored")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(root, filter="data")
    return Inspector(Registry([load_model(root / FOLDER)]))


def clear_case(width, height, seed):
    wall = Wall(width, height, seed)
    wall.crack(meander((150, 40), -70, 420, wall.rng, sway=0.8), 4)
    return wall.bughole((480, 120), 16).bughole((540, 380), 16).rgb()


@pytest.mark.parametrize("brightened", [0, 20, 40])
@pytest.mark.parametrize("wall", ANSWERED)
def test_it_finds_the_same_things(inspector, wall, brightened):
    rgb = clear_case(*wall)
    rgb[tuple(np.random.default_rng(0).integers(0, 400, (2, brightened)))] += 1
    answer = inspector.inspect(encode(rgb), Options(model="wallnet:1.0.0"))
    assert list(answer.defects) == ["crack", "spall", "bughole", "efflorescence"]
    assert answer.labels == list(ANSWERED[wall])
    for defect, (probability, boxes) in ANSWERED[wall].items():
        found = answer.defects[defect]
        assert found.probability == pytest.approx(probability, abs=0.03)
        assert sorted(region.box_xyxy for region in found.regions) == [pytest.approx(box, abs=4) for box in boxes]
