from dataclasses import replace

import numpy as np
import pytest
from wallscan.registry import build_detector
from wallscan.training.datasets.dataset import Dataset, Sample, Truth
from wallscan.training.fitting.fitted import Job
from wallscan.vocabulary import TASK_DEFECTS, Defect

from tests.walls import damaged_wall, encode


def sample_of(folder, seed, size=(240, 200)):
    wall, path = damaged_wall(*size, seed), folder / f"{seed}.png"
    path.write_bytes(encode(wall.rgb()))
    truths = {Defect.CRACK: Truth.of(wall.masks[Defect.CRACK] > 0)}
    return Sample(path, "own", str(seed), {Defect.CRACK: True}, None, frozenset([Defect.CRACK]), truths.copy)


def test_fine_tuning_gives_a_model_that_serves_and_the_same_one_after_a_kill(extra, tmp_path, monkeypatch):
    extra("torch")
    from wallscan.training.fitting.network import descent, fine, fit

    monkeypatch.setattr(fit, "FINE_TUNING", [replace(each, steps=20) for each in fit.FINE_TUNING])
    monkeypatch.setattr(descent, "CHECKPOINT_STEPS", 2)
    dataset = Dataset([sample_of(tmp_path, seed) for seed in range(3)], [sample_of(tmp_path, 3)])
    first, second = (Job("wallnet", "own", "1.0.0", tmp_path / name) for name in ("first", "second"))
    whole = fit.fit(dataset, first)

    losses, loss = [], fine.mask_loss

    def dying(*tensors):
        losses.append(1)
        if len(losses) == 4:
            raise KeyboardInterrupt
        return loss(*tensors)

    monkeypatch.setattr(fine, "mask_loss", dying)
    with pytest.raises(KeyboardInterrupt):
        fit.fit(dataset, second)
    assert fit.fit(dataset, second).files["fine.onnx"] == whole.files["fine.onnx"]
    assert len(losses) == 4 + 3  # of five steps, the second run repeats only those after the checkpoint

    evidence = build_detector(whole.manifest, whole.files, 1).detect(dataset.val[0].rgb(), TASK_DEFECTS)
    assert evidence.defects[Defect.CRACK].present
    assert {"own", "dacl10k"} <= {source.name for source in whole.manifest.sources}


def test_a_large_photo_teaches_at_both_scales(tmp_path):
    from wallscan.training.fitting.network.examples import State, close_ups_of, example_of, state_of

    sample = sample_of(tmp_path, 0, (2000, 1500))
    whole, (on_crack, _) = example_of(sample), close_ups_of(sample, np.random.default_rng(0))
    assert whole.rgb.shape[1] < 1200
    for example in (whole, on_crack):
        marked = state_of(example.states, Defect.CRACK) == State.DEFECT
        assert example.rgb[marked].mean() < example.rgb[~marked].mean() - 20
        assert (state_of(example.states, Defect.SPALL) == State.UNLABELLED).all()


def test_calibration_moves_the_threshold_between_the_classes():
    from wallscan.training.fitting.network.calibration import FIRST_FUSIONS, calibrated

    present = np.arange(400) % 2 == 0
    opinions = np.random.default_rng(0).normal(5 + 3 * present[:, None], 1, (400, 3))
    start = FIRST_FUSIONS[Defect.CRACK]
    fusion = calibrated(start, Defect.CRACK, opinions, present, ["own"] * 400)
    assert np.mean((opinions @ fusion.opinion_weights + fusion.opinion_bias > 0) == present) > 0.95
    assert calibrated(start, Defect.CRACK, opinions[present], present[present], ["own"] * 200) == start
