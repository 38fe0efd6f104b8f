"""Migrate the parameters of a format-1 network, whose code held the figures that a manifest now holds."""

from collections.abc import Mapping
from typing import Any

from wallscan.detectors.network.parameters import Graphs, Outlining, Parameters, Presence, Views
from wallscan.vocabulary import Defect

VIEWS = Views(
    scene_sides_px=[(320, 224), (640, 448)],
    scene_multiple_px=14,
    detail_side_px=1760,
    detail_multiple_px=16,
    context_stride_px=16,
)
# In the graphs' order: the cells that speak for the photo, and the fewest that make a finding.
CELLS = {Defect.CRACK: (150, 24), Defect.SPALL: (200, 24), Defect.BUGHOLE: (12, 6), Defect.EFFLORESCENCE: (200, 24)}


def migrate(stored: Mapping[str, Any]) -> Parameters:
    fusions = {defect: stored["fusion"][defect] for defect in CELLS}
    return Parameters(
        encoder=stored["encoder"],
        graphs=Graphs(decoder="head.onnx", detail="fine.onnx"),
        views=VIEWS,
        scene_outputs=list(CELLS),
        detail_outputs=list(CELLS),
        presence={
            defect: Presence(
                weights=fusion["opinion_weights"], bias=fusion["opinion_bias"], detail_cells=CELLS[defect][:1]
            )
            for defect, fusion in fusions.items()
        },
        outlining={
            defect: Outlining(
                detail_share=1 - fusion["coarse_share"], bias=fusion["cell_bias"], crumb_cells=CELLS[defect][1]
            )
            for defect, fusion in fusions.items()
        },
    )
