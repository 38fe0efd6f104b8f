from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from wallscan.registry import build_detector
from wallscan.training.datasets.dataset import Dataset, Sample, Truth
from wallscan.training.fitting.fitted import Job
from wallscan.vocabulary import Defect

from tests.walls import Wall, encode, meander


@pytest.fixture(autouse=True)
def _torch(extra, monkeypatch):
    torch = extra("torch")
    torch.set_num_threads(1)  # more only spin on a busy machine
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)


def sample_of(folder, seed):
    wall, path = Wall(240, 200, seed), folder / f"{seed}.png"
    path.write_bytes(encode(wall.crack(meander((30, 170), 35, 200, wall.rng)).rgb()))
    truths = {Defect.CRACK: Truth.of(wall.masks[Defect.CRACK] > 0)}
    return Sample(path, "own", str(seed), {Defect.CRACK: True}, None, frozenset(truths), truths.copy)


@pytest.fixture
def dataset(tmp_path):
    return Dataset([sample_of(tmp_path, seed) for seed in range(2)], [sample_of(tmp_path, 2)])


def evidence_of(fitted, rgb):
    return build_detector(fitted.manifest, fitted.files, 1).detect(rgb, list(Defect))


def test_fine_tuning_gives_a_model_that_serves_and_the_same_one_after_a_kill(dataset, tmp_path, monkeypatch):
    from wallscan.training.fitting.network import fit, loop, tuning

    for name in ("MAP_TUNING", "HEAD_TUNING"):
        monkeypatch.setattr(fit, name, replace(getattr(fit, name), steps=25, batch_size=2))  # a fifth, for two photos
    monkeypatch.setattr(fit, "USUAL_VIEWS", 20)
    monkeypatch.setattr(loop, "CHECKPOINT_STEPS", 2)
    first, second = (Job("wallnet", "own", "1.0.0", tmp_path / name) for name in ("first", "second"))
    whole = fit.fit(dataset, first)

    losses, loss = [], tuning.map_loss

    def dying(*tensors):
        losses.append(1)
        if len(losses) == 4:
            raise KeyboardInterrupt
        return loss(*tensors)

    monkeypatch.setattr(tuning, "map_loss", dying)
    with pytest.raises(KeyboardInterrupt):
        fit.fit(dataset, second)
    assert fit.fit(dataset, second).files["detail.onnx"] == whole.files["detail.onnx"]
    assert len(losses) == 4 + 3  # of five steps, the second run repeats only those after the checkpoint

    found = [defect for defect, seen in evidence_of(whole, dataset.val[0].rgb()).defects.items() if seen.present]
    assert found == [Defect.CRACK]
    assert {"own", "dacl10k"} <= {source.name for source in whole.manifest.sources}


@pytest.mark.parametrize(("method", "threads"), [("wallnet", 2), ("wallnet-lite", 1)])
@pytest.mark.filterwarnings("ignore:This DataLoader will create")
def test_a_teacher_and_a_student_train_from_scratch(dataset, tmp_path, monkeypatch, method, threads):
    from wallscan.training.fitting.network import distillation, fit, loop
    from wallscan.training.fitting.network.layers.dino import Dino
    from wallscan.training.fitting.network.layers.mobilenet import MobileNet

    def tiny_teacher():
        return Dino(64, (1,)).adapt(rank=2, first_block=1)

    monkeypatch.setattr(distillation, "TEACHER", replace(distillation.TEACHER, encoder=tiny_teacher, decoder_width=16))
    tiny = replace(fit.STUDENTS["wallnet"], encoder=partial(Dino, 64, (0, 1), 0.1), token_channels=128)
    monkeypatch.setitem(fit.STUDENTS, "wallnet", tiny)
    for encoder in (Dino, MobileNet):  # random weights, so that nothing is downloaded
        monkeypatch.setattr(encoder, "load_published", lambda *_: None)
    monkeypatch.setattr(distillation, "published_weights", lambda _: {})
    monkeypatch.setattr(distillation, "SIDES_PX", (224,))
    for module, name in ((distillation, "TEACHER_SCHEDULE"), (distillation, "STUDENT_SCHEDULE"), (fit, "NEW_HEAD")):
        monkeypatch.setattr(module, name, loop.Schedule(6, 2, 3e-3))
    monkeypatch.setattr(fit, "NEW_HEAD_VIEWS", 50)
    losses, loss = [], distillation.map_loss
    monkeypatch.setattr(distillation, "map_loss", lambda *tensors: losses.append(tensors) or loss(*tensors))
    stripes = np.tile(np.uint8([[(0, 90, 255)] * 20 + [(0, 200, 0)] * 20]), (240, 6, 1))
    (tmp_path / "stripes.png").write_bytes(encode(stripes))
    others = [Sample(tmp_path / "stripes.png", "others", "", {})]

    fitted = fit.fit(dataset, Job(method, "own", "1.0.0", tmp_path, 0, threads, from_scratch=True, not_walls=others))

    assert [teacher is not None for *_, teacher in losses] == [False] * 6 + [True] * 6
    assert {source.name for source in fitted.manifest.sources} == {"own", "others"}
    detector = build_detector(fitted.manifest, fitted.files, 1)
    assert list(detector.detect(stripes, list(Defect)).defects) == list(Defect)
    assert np.isfinite(detector.scene(stripes).not_a_wall_logit)  # the probe is in the graph; this one knows nothing


def test_the_probe_tells_other_photos_from_walls():
    from wallscan.training.fitting.network.not_a_wall import regression

    walls, others = (np.random.default_rng(mean).normal(mean, 3, (600, 20)) for mean in (50, 54))
    weights, bias = regression(walls[:500], others[:500])
    assert np.mean(walls[500:] @ weights + bias < 0) > 0.95 < np.mean(others[500:] @ weights + bias > 0)


def test_calibration_moves_the_threshold_between_the_classes():
    from wallscan.detectors.network.parameters import Presence
    from wallscan.training.fitting.network.calibration import Scored, fit_presence

    present = np.arange(400) % 2 == 0
    rows = np.random.default_rng(0).normal(5 + 3 * present[:, None], 1, (400, 3))
    scores = [Scored(row, has, "own") for row, has in zip(rows, present, strict=True)]
    start = Presence(weights=(0.4, 0.4, 0.4), bias=0)
    fitted = fit_presence(start, Defect.CRACK, scores)
    assert np.mean((rows @ fitted.weights + fitted.bias > 0) == present) > 0.95
    assert fit_presence(start, Defect.CRACK, scores[::2]) == start
