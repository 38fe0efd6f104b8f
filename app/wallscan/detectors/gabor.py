"""Bugholes by texture features and the voting ensemble, on 20 x 20 windows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.arrays import Array, ByteImage, FloatImage, Mask, RgbImage
from wallscan.detectors.outlines import keep_parts, outlined_evidence
from wallscan.evidence import Evidence
from wallscan.features.gabor import SIDE
from wallscan.features.scales import resize, scaled_size, spread, top_mean, window_grid
from wallscan.features.texture import texture_features
from wallscan.learners.committee import MEMBER_TYPES, Member, Points, mean_vote
from wallscan.learners.frozen import Calibration, Scaling, logit, sigmoid
from wallscan.learners.weights import Weights
from wallscan.schema.manifest import Manifest
from wallscan.vocabulary import Defect

# A window holds a void of 8 to 30 pixels of the photo at the first scale, and up to 60 at the second.
FIRST_SCALE = 0.5
LEVELS = 2
MAX_PIXELS = 3_200_000  # of the first level; a photo of more than 13 megapixels is shrunk further
TOP_SHARE = 0.003  # of the first level's windows: two in a 512 px photo, ninety in 12 megapixels

# Masks; chosen on the validation photos. Lengths are pixels of the first level.
WINDOW_GATE = 0.9  # of the best window's probability
BACKGROUND_PX = 31
MIN_DEPTH = 0.17  # a void's rim, as a share of the wall's brightness
MIN_CORE_DEPTH = 0.3
MIN_VOID_PX = 12  # area
MAX_ELONGATION = 5.0  # squared diagonal of the box over twice the area; a disc has 1.3


def grey_pyramid(rgb: RgbImage) -> list[ByteImage]:
    levels = [cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)]
    for _ in range(LEVELS):
        levels.append(resize(levels[-1], *scaled_size(levels[-1], FIRST_SCALE, MAX_PIXELS, SIDE)))
    return levels[1:]


def depth(grey: ByteImage) -> FloatImage:
    """How much darker than the wall around it each pixel is, as a share of the wall's brightness."""
    wall = cv2.medianBlur(grey, BACKGROUND_PX).astype(np.float32)
    shade: FloatImage = (wall - grey) / (wall + 16)
    return shade


@dataclass(frozen=True)
class WindowClassifier:
    """The paper's ensemble on its selected variables, run on every window of a photo."""

    variables: Sequence[int]
    scaling: Scaling
    points: Array
    members: Sequence[Member]
    calibration: Calibration

    def logits(self, grey: ByteImage) -> Array:
        """Of a void in each window, as ``(rows, columns)``."""
        windows = window_grid(grey, SIDE)
        rows = self.scaling.apply(texture_features(windows.reshape(-1, SIDE, SIDE), self.variables))
        votes = logit(mean_vote(self.members, self.points, rows))
        return logit(self.calibration.probabilities(votes[:, None])[:, 1]).reshape(windows.shape[:2])


def summarise(first_level: Array) -> Array:
    """What a photo's probability rests on. It does not grow with the number of windows."""
    return np.array([top_mean(first_level, TOP_SHARE)])


@dataclass(frozen=True)
class GaborDetector:
    windows: WindowClassifier
    photo: Calibration
    threshold: float

    def detect(self, rgb: RgbImage, defects: Collection[Defect]) -> Evidence:
        levels = grey_pyramid(rgb)
        first = self.windows.logits(levels[0])
        chance = self.photo.probability(summarise(first))

        def outline() -> Mask:
            return _voids(levels[0], [first, *map(self.windows.logits, levels[1:])])

        return Evidence({Defect.BUGHOLE: outlined_evidence(chance, chance >= self.threshold, outline)})


def _voids(grey: ByteImage, logits: Sequence[Array]) -> Mask:
    """Compact dark spots whose core lies in a positive window."""
    belief = np.max([spread(cv2.dilate(sigmoid(grid), np.ones((2, 2))), grey) for grid in logits], axis=0)
    shade = depth(grey)
    cores = (belief >= WINDOW_GATE * belief.max()) & (shade >= MIN_CORE_DEPTH)

    def void_like(parts: Array, statistics: Array) -> Mask:
        width, height, area = statistics[:, cv2.CC_STAT_WIDTH :].T
        cored = np.bincount(parts[cores], minlength=len(statistics)) > 0
        wanted: Mask = cored & (area >= MIN_VOID_PX) & (width**2 + height**2 <= 2 * MAX_ELONGATION * area)
        return wanted

    return keep_parts(shade >= MIN_DEPTH, void_like)


def load(manifest: Manifest, files: Mapping[str, bytes], threads: int) -> GaborDetector:
    weights = Weights(files)
    kinds = manifest.parameters["members"]
    windows = WindowClassifier(
        manifest.parameters["variables"],
        weights.part("scaling", Scaling),
        weights.part("training", Points).rows,
        [weights.part(f"member{number}", MEMBER_TYPES[kind]) for number, kind in enumerate(kinds)],
        weights.part("window", Calibration),
    )
    return GaborDetector(windows, weights.part(Defect.BUGHOLE, Calibration), manifest.thresholds[Defect.BUGHOLE])
