"""Each trainer on a user's small set of rendered walls."""

from dataclasses import replace

import numpy as np
import pytest
from wallscan.detectors.steerable import LABELS, window_features
from wallscan.errors import BadDatasetError
from wallscan.features.steerable import steerable_response
from wallscan.registry import build_detector
from wallscan.training.datasets.dataset import Dataset, Sample, Truth
from wallscan.training.fitting.fitted import Job
from wallscan.training.fitting.papers import colour, gabor, steerable
from wallscan.training.fitting.papers.patches import Patch, turned
from wallscan.vocabulary import Defect, Label, Task

from tests.walls import Wall, encode

TRAINERS = {Defect.CRACK: steerable, Defect.BUGHOLE: gabor, Defect.EFFLORESCENCE: colour}
METHODS = {
    Defect.CRACK: "steerable-lssvm",
    Defect.BUGHOLE: "gabor-ensemble",
    Defect.EFFLORESCENCE: "rgb-max-likelihood",
}


@pytest.fixture(autouse=True)
def _little_effort(monkeypatch):
    monkeypatch.setattr(gabor, "SELECTION_ROUNDS", 2)
    monkeypatch.setattr(gabor, "MEMBERS", 7)


def wall_with(defect, seed):
    wall = Wall(420, 400, seed)
    x, y = wall.rng.integers(120, 300, 2)
    if defect is Defect.CRACK:
        wall.crack([(x, 0), (x + 8, 200), (x - 5, 399)], 7)
    elif defect is Defect.BUGHOLE:
        wall.bughole((x, y), 16).bughole((x - 90, y + 60), 20).bughole((x + 70, y - 80), 14)
    elif defect is Defect.EFFLORESCENCE:
        wall.efflorescence((x, y), 170)
    return wall


def samples(folder, defect, seeds, present=True, masked=False):
    for seed in seeds:
        wall, path = wall_with(defect if present else None, seed), folder / f"{seed}.bmp"
        path.write_bytes(encode(wall.rgb(), ".bmp"))
        sample = Sample(path, "site", str(seed), {defect: present})
        truths = {defect: Truth.of(wall.masks[defect] > 0)}
        yield replace(sample, masked=frozenset([defect]), read_truths=truths.copy) if masked else sample


def fit(defect, train, folder):
    return TRAINERS[defect].fit(Dataset(list(train), []), Job(METHODS[defect], "mine", "1.0.0", folder / "work"))


@pytest.mark.parametrize("masks", [False, True], ids=["labels only", "masks only"])
@pytest.mark.parametrize("defect", TRAINERS)
def test_a_few_photos_give_a_model_that_finds_the_defect_on_a_new_wall(defect, masks, tmp_path):
    train = [*samples(tmp_path, defect, range(7), masked=masks)]
    train += [] if masks else samples(tmp_path, defect, range(10, 17), present=False)

    fitted = fit(defect, train, tmp_path)

    detector = build_detector(fitted.manifest, fitted.files, 1)
    assert detector.detect(wall_with(defect, 50).rgb(), [defect]).defects[defect].present
    assert not detector.detect(wall_with(None, 51).rgb(), [defect]).defects[defect].present


def test_a_model_that_saw_no_spall_never_answers_spall_and_still_tells_directions(tmp_path):
    train = [*samples(tmp_path, Defect.CRACK, range(7)), *samples(tmp_path, Defect.CRACK, range(10, 17), present=False)]

    fitted = fit(Defect.CRACK, train, tmp_path)

    detector = build_detector(fitted.manifest, fitted.files, 1)
    lying = np.rot90(wall_with(Defect.CRACK, 50).rgb()).copy()
    assert Label.SPALL not in fitted.manifest.labels
    assert detector.detect(Wall().spall((300, 240), 300).rgb(), []).defects[Defect.SPALL].probability == 0
    assert detector.detect(lying, []).label(Task.CRACK_SPALL) is Label.TRANSVERSE_CRACK


@pytest.mark.parametrize("defect", TRAINERS)
def test_photos_without_the_defect_are_refused_by_its_name(defect, tmp_path):
    with pytest.raises(BadDatasetError, match=f"0 examples of (a )?{defect}"):
        fit(defect, samples(tmp_path, defect, range(7), present=False), tmp_path)


def test_a_second_run_in_the_workspace_reads_no_photo_and_gives_the_same_model(tmp_path):
    train = list(samples(tmp_path, Defect.CRACK, range(7), masked=True))
    first = fit(Defect.CRACK, train, tmp_path)
    for sample in train:
        sample.path.unlink()

    assert fit(Defect.CRACK, train, tmp_path).files == first.files


def test_turning_a_patchs_features_equals_turning_the_patch():
    grey = Wall(200, 200).crack([(40, 0), (70, 199)], 5).bughole((150, 40), 25).rgb()[..., 1]
    expected, image = [], grey
    for step in range(8):
        expected.append(window_features(steerable_response(image.copy()))[0, 0])
        image = image[:, ::-1] if step % 2 else image.T

    patches = turned(Patch(expected[0], LABELS.index(Label.LONGITUDINAL_CRACK)))

    np.testing.assert_allclose([patch.features for patch in patches], expected, atol=1e-3)
    assert [LABELS[patch.label] is Label.TRANSVERSE_CRACK for patch in patches] == [False, True, True, False] * 2
