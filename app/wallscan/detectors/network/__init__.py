"""The learned model: a coarse pass that knows what a wall is, and a fine one that traces defects."""

from collections.abc import Collection, Mapping

from wallscan.arrays import RgbImage
from wallscan.detectors.network.close_ups import merged
from wallscan.detectors.network.doubt import settled
from wallscan.detectors.network.fusion import Fusion, Verdict
from wallscan.detectors.network.heat import evidence_of
from wallscan.detectors.network.holes import HOLES, covered, without_shadows
from wallscan.detectors.network.networks import CoarseView, Networks
from wallscan.detectors.network.scan import NOTHING, SCANNED, scan
from wallscan.detectors.network.views import OVERVIEW_SIDE_PX, overview, resized, side_px
from wallscan.evidence import Evidence
from wallscan.schema.manifest import Manifest
from wallscan.vocabulary import TASK_DEFECTS, Defect

SCAN_FROM_SIDE_PX = 1.3 * OVERVIEW_SIDE_PX
# Past about 25 megapixels a phone's lens resolves no more, so larger photos are scanned at that size.
SCAN_SIDE_PX = 5000


class NetworkDetector:
    def __init__(self, networks: Networks, fusions: Mapping[Defect, Fusion]) -> None:
        self.networks, self.fusions = networks, fusions

    def detect(self, rgb: RgbImage, defects: Collection[Defect]) -> Evidence:
        rgb = resized(rgb, min(1, SCAN_SIDE_PX / side_px(rgb)))
        view = overview(rgb)
        look = self.networks.look(view)
        first = {defect: self.fusions[defect].verdict(look, defect) for defect in TASK_DEFECTS}
        holes = [first[defect] for defect in HOLES]
        verdicts = settled({defect: first[defect] for defect in defects}, view, self._logits)
        small = [defect for defect in SCANNED if defect in defects]
        if small and side_px(rgb) > SCAN_FROM_SIDE_PX:
            for defect, cells in scan(self.networks, rgb, small).items():
                if defect is Defect.CRACK and (inside := covered(holes, cells)) is not None:
                    cells[inside] = NOTHING  # the scan sees too little of a hole to know it
                verdicts[defect] = merged(verdicts[defect], cells, rgb, defect, self._logits)
        if Defect.CRACK in verdicts:
            verdicts[Defect.CRACK] = without_shadows(verdicts[Defect.CRACK], holes)
        return evidence_from(verdicts)

    def coarse_view(self, rgb: RgbImage) -> CoarseView:
        return self.networks.coarse(overview(rgb))

    def _logits(self, view: RgbImage) -> dict[Defect, float]:
        look = self.networks.look(view)
        return {defect: self.fusions[defect].logit(look, defect) for defect in TASK_DEFECTS}


def evidence_from(verdicts: Mapping[Defect, Verdict]) -> Evidence:
    return Evidence({defect: evidence_of(verdict, defect) for defect, verdict in verdicts.items()})


def load(manifest: Manifest, files: Mapping[str, bytes], threads: int) -> NetworkDetector:
    fusions = {defect: Fusion.model_validate(manifest.parameters["fusion"][defect]) for defect in TASK_DEFECTS}
    return NetworkDetector(Networks(files, threads), fusions)
