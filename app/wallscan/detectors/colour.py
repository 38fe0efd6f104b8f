"""Efflorescence by the colour of each pixel, looked up in a table of the fitted classifier."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from wallscan.arrays import Array, ByteImage, Mask, RgbImage
from wallscan.detectors.outlines import keep_parts, outlined_evidence
from wallscan.evidence import Evidence
from wallscan.features.colour import look_up, standardise
from wallscan.features.scales import resize, scaled_size
from wallscan.learners.frozen import Calibration, logit
from wallscan.learners.weights import Weights
from wallscan.schema.manifest import Manifest
from wallscan.vocabulary import Defect

MAX_PIXELS = 800_000  # the size of the photos that have efflorescence masks
PERCENTILES = (99, 90, 50)
MAJORITY_PX = 5
MIN_REGION_SHARE = 2e-4  # of the photo


class Table(NamedTuple):
    probabilities: Array  # per colour cell, times 255


def working_colours(rgb: RgbImage) -> RgbImage:
    """With no marked areas to fit to, standardising within the photo is what removes its light."""
    return standardise(resize(rgb, *scaled_size(rgb, 1, MAX_PIXELS)))


def pixel_probabilities(table: Array, rgb: RgbImage) -> ByteImage:
    """Times 255, after a majority filter that removes single pixels."""
    return cv2.medianBlur(look_up(table, working_colours(rgb)), MAJORITY_PX)


def summarise(probabilities: ByteImage) -> Array:
    """What a photo's probability rests on. No entry grows with the number of pixels."""
    return logit(np.percentile(probabilities[::3, ::3], PERCENTILES) / 255, margin=0.01)


@dataclass(frozen=True)
class ColourDetector:
    table: Array
    photo: Calibration
    thresholds: Mapping[str, float]

    def detect(self, rgb: RgbImage, defects: Collection[Defect]) -> Evidence:
        probabilities = pixel_probabilities(self.table, rgb)
        chance = self.photo.probability(summarise(probabilities))
        present = chance >= self.thresholds[Defect.EFFLORESCENCE]
        return Evidence(
            {Defect.EFFLORESCENCE: outlined_evidence(chance, present, lambda: self._deposit(probabilities))}
        )

    def _deposit(self, probabilities: ByteImage) -> Mask:
        smallest = MIN_REGION_SHARE * probabilities.size
        marked = probabilities >= 255 * self.thresholds["pixel"]
        return keep_parts(marked, lambda _, statistics: statistics[:, cv2.CC_STAT_AREA] >= smallest)


def load(manifest: Manifest, files: Mapping[str, bytes], threads: int) -> ColourDetector:
    weights = Weights(files)
    table = weights.part("table", Table).probabilities
    return ColourDetector(table, weights.part(Defect.EFFLORESCENCE, Calibration), manifest.thresholds)
