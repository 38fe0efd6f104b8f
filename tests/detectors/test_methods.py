"""The recipe for a new method in docs/architecture.md, carried out."""

import json

import numpy as np
import pytest
from wallscan import Inspector, Options, WallscanError
from wallscan.detectors.methods import METHODS, Method
from wallscan.evidence import DefectEvidence, Evidence
from wallscan.registry import Registry, load_model
from wallscan.schema.manifest import Manifest
from wallscan.training.fitting.fitted import Fitted
from wallscan.training.fitting.run import Order, train
from wallscan.vocabulary import Defect, Task

from tests.walls import Wall, encode


class Whiteness:
    def __init__(self, manifest, files, threads):
        self.level = json.loads(files["level.json"])

    def detect(self, rgb, defects):
        white = np.uint8(255) * (rgb[..., 1] > self.level)
        return Evidence({Defect.EFFLORESCENCE: DefectEvidence(1, white) if white.any() else DefectEvidence(0)})


def fit(dataset, job):
    palest = max(int(each.rgb().max()) for each in dataset.train if not each.present[Defect.EFFLORESCENCE])
    task = Task.EFFLORESCENCE
    manifest = Manifest(
        name=job.name,
        version=job.version,
        tasks=[task],
        labels=task.labels,
        extractor="white",
        parameters={},
        thresholds={},
    )
    return Fitted(manifest, {"level.json": json.dumps(palest + 10).encode()}, "Whatever is whiter than sound wall.")


def photo(seed, deposit):
    wall = Wall(160, 120, seed)
    return encode((wall.efflorescence(wall.rng.uniform(30, 90, 2), 40) if deposit else wall).rgb())


def test_one_row_makes_a_method_train_load_serve_and_take_marks(tmp_path, monkeypatch):
    def everywhere(manifest, detector, rgb, areas):
        return np.full((2, 2), 255, np.uint8)

    monkeypatch.setitem(
        METHODS, "white", Method(Whiteness, __name__, ("whiteness",), (Defect.EFFLORESCENCE,), everywhere)
    )
    for seed in range(16):
        (folder := tmp_path / "photos" / ("intact", "efflorescence")[seed % 2]).mkdir(parents=True, exist_ok=True)
        (folder / f"{seed}.png").write_bytes(photo(seed, seed % 2))

    folder = train(Order("whiteness", tmp_path / "photos", tmp_path / "models"))
    inspector, options = Inspector(Registry([load_model(folder)])), Options(model="my-whiteness")
    labels = [inspector.classify("efflorescence", photo(99, deposit), options).label for deposit in (True, False)]
    assert labels == ["efflorescence", "intact"]
    square = np.array([(0, 0), (9, 0), (9, 9), (0, 9)])
    areas = [
        {"label": label, "polygon": (square + at).tolist()} for label, at in (("intact", 5), ("efflorescence", 50))
    ]
    assert (
        inspector.classify("efflorescence", photo(99, False), options, areas).defects["efflorescence"].area_ratio == 1
    )

    monkeypatch.delitem(METHODS, "white")
    with pytest.raises(WallscanError, match="needs the method 'white'"):
        load_model(folder)
