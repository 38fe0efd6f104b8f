"""The parameters that a new network starts with, by each defect's geometry. Fine-tuning keeps its base's."""

from wallscan.detectors.network.parameters import Outlining, Output, Parameters, Presence
from wallscan.training.fitting.network.architectures import Student
from wallscan.training.fitting.network.export import SCENE_SCORES
from wallscan.training.fitting.network.states import OUTPUTS, TRACED
from wallscan.vocabulary import Defect, Geometry

DETAIL_CELLS = {Geometry.LINE: (150,), Geometry.VOID: (12,)}  # about one small defect
# Chosen on the corpus's validation masks, by the figures of `wallscan evaluate`.
OUTLININGS = {
    Geometry.LINE: Outlining(detail_share=1, gap=0.02, crumb_cells=24, crumb_extent=0.04),
    Geometry.VOID: Outlining(detail_share=1, crumb_cells=6),
    Geometry.AREA: Outlining(gap=0.02, hole_share=0.1, crumb_extent=0.02, crumb_share=0.05),
    Geometry.PLACE: Outlining(gap=0.04, hole_share=1, crumb_extent=0.02, crumb_share=0.1),
}


def first_parameters(student: Student) -> Parameters:
    return Parameters(
        encoder=student.published,
        views=student.views,
        scene_outputs=list(OUTPUTS),
        detail_outputs=list(TRACED),
        presence={output: _first_presence(output) for output in OUTPUTS},
        outlining={defect: OUTLININGS[defect.traits.geometry] for defect in Defect},
    )


def _first_presence(output: Output) -> Presence:
    cells = DETAIL_CELLS.get(output.traits.geometry, ()) if isinstance(output, Defect) else ()
    return Presence(weights=(0.5, *[0.2] * (SCENE_SCORES - 1), *[0.3] * len(cells)), bias=0, detail_cells=cells)
