from types import SimpleNamespace

import pytest
from wallscan.evidence import DefectEvidence, Evidence
from wallscan.inspector import Inspector
from wallscan.registry import Model, Registry
from wallscan.vocabulary import Defect, Task

from tests.walls import Wall, meander, model_of


def classify(wall, present=0.9, absent=0.2):
    """With a method that gives masks and no labels."""
    masks = {defect: wall.masks[defect] for defect in Task.CRACK_SPALL.defects}
    found = {
        defect: DefectEvidence(present, mask) if mask.any() else DefectEvidence(absent)
        for defect, mask in masks.items()
    }
    model = Model(model_of({}).manifest, SimpleNamespace(detect=lambda rgb, defects: Evidence(found)))
    answer = Inspector(Registry([model])).classify(Task.CRACK_SPALL, wall.jpeg())
    assert max(answer.probabilities, key=answer.probabilities.get) is answer.label
    assert sum(answer.probabilities.values()) == pytest.approx(1)
    return answer


@pytest.mark.parametrize("angle_deg", [0, 21, 22.5, 24, 45, 66, 67.5, 69, 90, 112, 157, 175])
def test_the_label_names_the_direction_of_the_crack(angle_deg):
    wall = Wall(300, 300)
    answer = classify(wall.crack(meander((150, 160), angle_deg, 130, wall.rng)))
    assert answer.label == f"{answer.defects[Defect.CRACK].regions[0].direction}_crack"


def test_a_photo_is_named_for_its_greater_defect():
    def cracked():
        return Wall(300, 300).crack([(20, 20), (25, 280)]).crack([(60, 280), (120, 280)])

    assert classify(cracked().spall((180, 140), 15)).label == "longitudinal_crack"
    assert classify(cracked().spall((180, 140), 120)).label == "spall"


def test_the_label_follows_the_masks_whatever_the_methods_threshold():
    assert classify(Wall(200, 200), absent=0.7).label == "intact"
    assert classify(Wall(200, 200).spall((99, 99), 60), present=0.3, absent=1).label == "spall"
