"""Cracks and spalls by steerable filter, projection integrals and one-versus-one machines (Hoang 2018)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from wallscan.arrays import Array, ByteImage, FloatImage, Mask, RgbImage
from wallscan.detectors.outlines import keep_parts, outlined_evidence
from wallscan.evidence import Evidence
from wallscan.features.projection import SIDE, projection_integrals
from wallscan.features.scales import resize, scaled_size, spread, top_mean, window_grid
from wallscan.features.steerable import steerable_response
from wallscan.learners.frozen import Calibration, KernelMachine, Scaling, logit
from wallscan.learners.weights import Weights
from wallscan.schema.manifest import Manifest
from wallscan.vocabulary import Defect, Label, Task

LABELS = Task.CRACK_SPALL.labels
DEFECTS = Task.CRACK_SPALL.defects
CLAIMS = {defect: np.array([label.defect is defect for label in LABELS]) for defect in DEFECTS}

MAX_LEVELS = 4
MAX_PIXELS = 4_000_000  # of a level
MAX_ENLARGEMENT = 1.1
ENERGY_FLOOR = 0.01  # the energy of sensor noise; keeps the logarithm finite
CONTRAST_REMOVED = 0.85  # of a window's mean; left in, contrast would outweigh shape in the kernel
TOP_SHARE = 0.1  # about the share of a large photo's windows that one crack crosses

# Masks; chosen on the validation photos. Lengths are pixels of a level.
WINDOW_GATE = 0.6  # of the best window's probability
CRACK_PEAK_PERCENTILE = 99.6
CRACK_FLANK = 0.45  # of the peak response
MIN_CRACK_PX = 35
MAX_CRACK_WIDTH_PX = 9
SPALL_BLUR_PX = 7.0


def grey_pyramid(rgb: RgbImage) -> list[ByteImage]:
    """The photo with its short side at 200, 400, 800 and 1,600 pixels, as far as it allows."""
    levels = [cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)]
    scales = [SIDE * 2**level / min(rgb.shape[:2]) for level in range(MAX_LEVELS)]
    sizes = {scaled_size(rgb, scale, MAX_PIXELS, SIDE) for scale in scales if scale <= max(MAX_ENLARGEMENT, scales[0])}
    for size in sorted(sizes, reverse=True):
        levels.append(resize(levels[-1], *size))
    return levels[:0:-1]


def window_features(response: FloatImage) -> Array:
    """The paper's 40 features of each window, as ``(rows, columns, 40)``: log projections of the energy."""
    energy = np.square(np.maximum(response, 0))
    logs = np.log(projection_integrals(window_grid(energy, SIDE)) + ENERGY_FLOOR)
    features: Array = logs - CONTRAST_REMOVED * logs.mean(axis=-1, keepdims=True)
    return features


@dataclass(frozen=True)
class Level:
    grey: ByteImage
    response: FloatImage
    probabilities: Array  # (rows, columns, LABELS)

    def of(self, defect: Defect) -> Array:
        return np.asarray(self.probabilities[..., CLAIMS[defect]].sum(axis=-1))

    def score(self, defect: Defect) -> float:
        """Halfway between the best windows and all of them: in a cluttered scene some window always looks bad."""
        logits = logit(self.of(defect))
        return (top_mean(logits, TOP_SHARE) + float(logits.mean())) / 2


@dataclass(frozen=True)
class WindowClassifier:
    """The paper's classifier, run on every window of a photo."""

    r: float
    labels: list[Label]  # those of LABELS that it was shown
    scaling: Scaling
    machine: KernelMachine
    calibration: Calibration

    def scan(self, rgb: RgbImage) -> list[Level]:
        levels = []
        for grey in grey_pyramid(rgb):
            response = steerable_response(grey, self.r)
            features = window_features(response)
            decisions = self.machine.decisions(self.scaling.apply(features.reshape(-1, features.shape[-1])))
            probabilities = np.zeros((len(decisions), len(LABELS)))
            probabilities[:, [LABELS.index(label) for label in self.labels]] = self.calibration.probabilities(decisions)
            levels.append(Level(grey, response, probabilities.reshape(*features.shape[:2], -1)))
        return levels


def summarise(levels: list[Level], defect: Defect) -> Array:
    """What a photo's probability rests on. It does not grow with the number of windows."""
    judged = levels[:1] if defect is Defect.SPALL else levels  # up close, any coarse surface is as rough as a spall
    return np.array([np.mean([level.score(defect) for level in judged])])


@dataclass(frozen=True)
class SteerableDetector:
    windows: WindowClassifier
    photo: Mapping[Defect, Calibration]
    thresholds: Mapping[str, float]

    def detect(self, rgb: RgbImage, defects: Collection[Defect]) -> Evidence:
        levels = self.windows.scan(rgb)
        if rgb.shape[:2] == (SIDE, SIDE):  # the paper's own case: one patch, one label
            spread_over_labels = levels[0].probabilities[0, 0]
            chances = {defect: min(float(levels[0].of(defect)[0, 0]), 1) for defect in DEFECTS}
            present = {defect: LABELS[spread_over_labels.argmax()].defect is defect for defect in DEFECTS}
        else:
            known = {label.defect for label in self.windows.labels}
            chances = {
                defect: self.photo[defect].probability(summarise(levels, defect)) if defect in known else 0.0
                for defect in DEFECTS
            }
            present = {defect: chances[defect] >= self.thresholds[defect] for defect in DEFECTS}
            spread_over_labels = _label_probabilities(levels, chances)
        outlines = {Defect.CRACK: _crack_mask, Defect.SPALL: _spall_mask}
        return Evidence(
            {
                defect: outlined_evidence(chances[defect], present[defect], partial(outlines[defect], levels))
                for defect in DEFECTS
            },
            dict(zip(LABELS, spread_over_labels.tolist(), strict=True)),
        )


def _label_probabilities(levels: list[Level], chances: Mapping[Defect, float]) -> Array:
    """The chance of any defect, shared among the four defect labels as the windows share it."""
    windows = np.mean([level.probabilities.mean(axis=(0, 1)) for level in levels], axis=0)
    shares = windows * sum(chances[defect] * CLAIMS[defect] for defect in DEFECTS)
    damaged = max(chances.values())
    probabilities: Array = damaged * shares / max(shares.sum(), 1e-300)
    probabilities[LABELS.index(Label.INTACT)] = 1 - damaged
    return probabilities


def _positive_windows(levels: list[Level], defect: Defect, image: Array) -> Mask:
    """Where the windows, averaged over the levels, are nearly as sure as anywhere."""
    small = levels[0].response
    belief = np.mean([spread(level.of(defect), small) for level in levels], axis=0)
    positive: Mask = resize(belief, image.shape[1], image.shape[0]) >= WINDOW_GATE * belief.max()
    return positive


def _dark_lines(level: Level) -> FloatImage:
    """The response, except along the edge of something wide."""
    narrow = cv2.morphologyEx(level.grey, cv2.MORPH_BLACKHAT, np.ones((MAX_CRACK_WIDTH_PX,) * 2, np.uint8))
    lines: FloatImage = np.sqrt(np.maximum(level.response, 0) * cv2.blur(narrow, (3, 3)))
    return lines


def _crack_mask(levels: list[Level]) -> Mask:
    """Long ridges of the response that reach near its peak. The next level bridges gaps and fills wide cracks."""
    height, width = levels[-1].grey.shape
    ridges = sum(resize(_dark_lines(level), width, height) for level in levels[-2:])
    ridges = ridges * _positive_windows(levels, Defect.CRACK, levels[-1].grey)
    peak = np.percentile(ridges[::2, ::2], CRACK_PEAK_PERCENTILE)

    def long_and_strong(parts: Array, statistics: Array) -> Mask:
        strong = np.bincount(parts[ridges >= peak], minlength=len(statistics)) > 0
        lengths = np.hypot(statistics[:, cv2.CC_STAT_WIDTH], statistics[:, cv2.CC_STAT_HEIGHT]) * strong
        wanted: Mask = strong & (lengths >= min(MIN_CRACK_PX * len(levels), lengths[1:].max(initial=0)))
        return wanted

    return keep_parts(ridges > max(CRACK_FLANK * peak, ENERGY_FLOOR), long_and_strong)


def _spall_mask(levels: list[Level]) -> Mask:
    """The rougher part of the positive windows, with its holes filled."""
    response = levels[min(1, len(levels) - 1)].response
    roughness = cv2.GaussianBlur(np.sqrt(np.abs(response)), (0, 0), SPALL_BLUR_PX)
    roughness *= _positive_windows(levels, Defect.SPALL, response)
    rough = roughness > max(roughness[roughness > 0].mean() if roughness.any() else 0, ENERGY_FLOOR**0.25)
    outlines, _ = cv2.findContours(rough.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = [cv2.contourArea(outline) for outline in outlines]
    large = [outline for outline, area in zip(outlines, areas, strict=True) if area >= 0.1 * max(areas)]
    filled: Mask = cv2.drawContours(np.zeros(rough.shape, np.uint8), large, -1, 1, cv2.FILLED) > 0
    return filled


def load(manifest: Manifest, files: Mapping[str, bytes], threads: int) -> SteerableDetector:
    weights = Weights(files)
    windows = WindowClassifier(
        manifest.parameters["r"],
        manifest.labels,
        weights.part("scaling", Scaling),
        weights.part("machine", KernelMachine),
        weights.part("window", Calibration),
    )
    return SteerableDetector(
        windows, {defect: weights.part(defect, Calibration) for defect in DEFECTS}, manifest.thresholds
    )
