"""Keep the marker card out of the findings."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from wallscan.arrays import Array, ByteImage
from wallscan.evidence import HEAT_THRESHOLD, DefectEvidence, Evidence
from wallscan.vocabulary import Label


def blank_evidence(evidence: Evidence, outlines_px: Sequence[Array], width: int, height: int) -> Evidence:
    """The evidence with nothing inside the outlines. A defect seen only there becomes absent and unlikely."""
    defects, crack_spall = dict(evidence.defects), dict(evidence.crack_spall)
    for defect, seen in evidence.defects.items():
        if seen.heat is None:
            continue
        heat = _blank(seen.heat, outlines_px, width, height)
        if (peak := int(heat.max())) >= HEAT_THRESHOLD:
            defects[defect] = DefectEvidence(seen.probability, heat)
            continue
        defects[defect] = DefectEvidence(seen.probability * peak / 255)
        for label in [label for label in crack_spall if label.defect is defect]:
            withdrawn = crack_spall[label] * (1 - peak / 255)
            crack_spall[label] -= withdrawn
            crack_spall[Label.INTACT] += withdrawn
    return replace(evidence, defects=defects, crack_spall=crack_spall)


def _blank(heat: ByteImage, outlines_px: Sequence[Array], width: int, height: int) -> ByteImage:
    blanked = heat.copy()
    for outline in outlines_px:
        cells = (outline + 0.5) * (heat.shape[1] / width, heat.shape[0] / height) - 0.5
        ring = [cells.round().astype(np.int32)]
        cv2.fillPoly(blanked, ring, 0)
        cv2.polylines(blanked, ring, True, 0, 2)  # enlarging spreads each cell over its neighbours
    return blanked
