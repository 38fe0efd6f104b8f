"""The parameters that a new network starts with, by each defect's geometry. Fine-tuning keeps its base's."""

from wallscan.detectors.network.parameters import Outlining, Parameters, Presence
from wallscan.training.fitting.network.architectures import Student
from wallscan.training.fitting.network.export import SCENE_SCORES
from wallscan.training.fitting.network.states import TRACED
from wallscan.vocabulary import TARGETS, Defect, Geometry

BY_SCENE = Presence(weights=(0.25,) * SCENE_SCORES, bias=0)
# The cells are about one small defect. In a large photo only the detail network sees a void, so it decides.
PRESENCES = {
    Geometry.LINE: Presence(weights=(*BY_SCENE.weights, 0.25), bias=0, detail_cells=(150,)),
    Geometry.VOID: Presence(weights=(0,) * SCENE_SCORES + (1,), bias=0, detail_cells=(12,)),
}
# Chosen on the corpus's validation masks, by the figures of `wallscan evaluate`.
OUTLININGS = {
    Geometry.LINE: Outlining(detail_share=1, gap=0.02, crumb_cells=24, crumb_extent=0.03, crumb_peak=0.7),
    Geometry.VOID: Outlining(detail_share=1, bias=0.8, crumb_cells=6),
    Geometry.AREA: Outlining(bias=0.6, gap=0.02, hole_share=0.1, crumb_extent=0.02, crumb_share=0.02, crumb_peak=1),
    Geometry.PLACE: Outlining(gap=0.04, hole_share=1, crumb_extent=0.02, crumb_share=0.1),
}


def first_parameters(student: Student) -> Parameters:
    return Parameters(
        encoder=student.published,
        views=student.views,
        scene_outputs=list(TARGETS),
        detail_outputs=list(TRACED),
        presence=dict.fromkeys(TARGETS, BY_SCENE) | {defect: PRESENCES[defect.traits.geometry] for defect in TRACED},
        outlining={defect: OUTLININGS[defect.traits.geometry] for defect in Defect},
    )
