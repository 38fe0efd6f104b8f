"""Two visits to one rendered wall, and a model that finds the dark lines in any photo of it."""

import cv2
import numpy as np
from wallscan.evidence import DefectEvidence, Evidence
from wallscan.inspector import Inspector
from wallscan.vocabulary import TASK_DEFECTS, Defect

from tests import stand_ins
from tests.shots import pose, shoot
from tests.walls import Wall, encode, meander

SIZE = (480, 400)
LINE = meander((90, 300), 35, 360, np.random.default_rng(1))


class DarkLines:
    def detect(self, rgb, defects):
        grey = cv2.GaussianBlur(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (0, 0), 1)
        wall = cv2.medianBlur(grey, 31)
        mask = cv2.dilate(np.uint8(grey < 0.82 * wall) * 255, np.ones((5, 5)))
        found = dict.fromkeys(TASK_DEFECTS, DefectEvidence(0.0))
        return Evidence(found | ({Defect.CRACK: DefectEvidence(1.0, mask)} if mask.any() else {}))


def registry():
    return stand_ins.registry(DarkLines())


def inspector():
    return Inspector(registry())


def wall(width_px=2.5, share=1.0, seed=0):
    """With the first ``share`` of the crack."""
    surface = Wall(*SIZE, seed)
    return surface.crack(LINE[: round(share * len(LINE))], width_px) if share else surface


def retake(surface, zoom=1.1, tilt_deg=15, blur_px=0.7, centre=(245, 205)):
    """The photo, and the homography to it."""
    homography = pose(SIZE, centre, zoom, tilt_deg, axis_deg=70, roll_deg=4)
    return shoot(surface.rgb(), homography, SIZE, np.random.default_rng(2), blur_px, light=0.7, quality=80), homography


def photos(before, after, **camera):
    return encode(before.rgb()), encode(retake(after, **camera)[0])
