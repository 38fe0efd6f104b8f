"""A plain model and small photos, for tests of everything around the models."""

import io

import numpy as np
from PIL import Image
from wallscan.evidence import DefectEvidence, Evidence
from wallscan.registry import Model, Registry
from wallscan.schema.manifest import Manifest
from wallscan.vocabulary import Defect, Label, Task


class DarkIsCracked:
    """Calls nearly black pixels a crack, unless they are most of the photo."""

    def detect(self, rgb, defects):
        dark = rgb.max(axis=2) < 40
        cracked = 0 < dark.mean() < 0.5
        found = dict.fromkeys(Defect, DefectEvidence(0.0))
        if cracked:
            found[Defect.CRACK] = DefectEvidence(1.0, dark.astype(np.uint8) * 255)
        label = Label.LONGITUDINAL_CRACK if cracked else Label.INTACT
        return Evidence(found, {each: float(each is label) for each in Task.CRACK_SPALL.labels})


def manifest(name="plain", version="1.0.0", tasks=tuple(Task)):
    return Manifest(
        name=name, version=version, tasks=tasks, labels=[], extractor="colour", parameters={}, thresholds={}
    )


def registry(detector=None, version="1.0.0"):
    return Registry([Model(manifest(version=version), detector or DarkIsCracked())])


def wall(crack_px=0, width=160, height=120, seed=0):
    """Grainy grey, with a black vertical line ``crack_px`` wide left of the middle."""
    rgb = np.random.default_rng(seed).integers(130, 170, (height, width, 1), np.uint8) + np.uint8([12, 6, 0])
    rgb[10:-10, 40 : 40 + crack_px] = 5
    return rgb


def encode(image, format="PNG", **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, format, **options)
    return file.getvalue()
