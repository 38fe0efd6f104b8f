"""A network that a user stored in format 1 still loads, and finds what it found."""

import io
import subprocess
import tarfile
from pathlib import Path

import pytest
from wallscan import Inspector, Options
from wallscan.registry import Registry, load_model

from tests.conftest import lacking
from tests.walls import damaged_wall, encode

RELEASE = "48587b9"
FOLDER = "models/wallnet/1.0.0"
# What that release answered: each present defect's probability and its findings' boxes.
ANSWERED = {
    (640, 480, 0): {
        "crack": (0.79, [(121, 123, 227, 293)]),
        "bughole": (0.913, [(58, 282, 72, 296), (109, 378, 124, 392), (301, 90, 316, 104)]),
    },
    (800, 600, 2): {
        "crack": (0.707, [(140, 138, 161, 164), (186, 197, 279, 356)]),
        "bughole": (0.919, [(72, 352, 90, 369), (136, 472, 154, 489), (376, 112, 394, 130)]),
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


@pytest.mark.parametrize("wall", ANSWERED)
def test_it_finds_the_same_things(inspector, wall):
    answer = inspector.inspect(encode(damaged_wall(*wall).rgb()), Options(model="wallnet:1.0.0"))
    assert list(answer.defects) == ["crack", "spall", "bughole", "efflorescence"]
    assert answer.labels == list(ANSWERED[wall])
    for defect, (probability, boxes) in ANSWERED[wall].items():
        found = answer.defects[defect]
        assert found.probability == pytest.approx(probability, abs=0.02)
        assert sorted(region.box_xyxy for region in found.regions) == [pytest.approx(box, abs=4) for box in boxes]
