"""The learned models: a scene network that knows what it sees, and a detail network that traces what is thin."""

from collections.abc import Collection, Mapping

from scipy.special import expit

from wallscan.arrays import FloatImage, RgbImage
from wallscan.detectors.network.findings import blended, heat_of
from wallscan.detectors.network.format_1 import migrate
from wallscan.detectors.network.networks import Networks, Scene, photo_scores
from wallscan.detectors.network.parameters import NOT_A_WALL, Parameters
from wallscan.detectors.network.views import views_of
from wallscan.evidence import DefectEvidence, Evidence
from wallscan.schema.manifest import Manifest
from wallscan.vocabulary import Condition, Defect, Geometry, Target


class NetworkDetector:
    def __init__(self, manifest: Manifest, files: Mapping[str, bytes], threads: int) -> None:
        read = migrate if manifest.format_version == 1 else Parameters.model_validate
        self.parameters, self.thresholds = read(manifest.parameters), manifest.thresholds
        self.networks = Networks(self.parameters, files, threads)

    def detect(self, rgb: RgbImage, defects: Collection[Defect]) -> Evidence:
        scene_view, detail_view = views_of(rgb, self.parameters.views)
        scene = self.networks.scene(scene_view)
        # Measuring a crack needs the voids too, and the detail network traces both at once.
        traced, detail = self.parameters.detail_outputs, {}
        if any(defect in traced for defect in defects):
            defects, detail = dict.fromkeys([*defects, *traced]), self.networks.detail(detail_view, scene)
        conditions = [output for output in self.parameters.scene_outputs if isinstance(output, Condition)]
        return Evidence(
            {defect: self._defect(defect, scene, detail.get(defect)) for defect in defects},
            also_seen={condition: self._probability(condition, scene, None) for condition in conditions},
            shows_wall=scene.not_a_wall_logit is None or expit(scene.not_a_wall_logit) < self.thresholds[NOT_A_WALL],
        )

    def scene(self, rgb: RgbImage) -> Scene:
        return self.networks.scene(views_of(rgb, self.parameters.views)[0])

    def _probability(self, output: Target, scene: Scene, detail: FloatImage | None) -> float:
        rule = self.parameters.presence[output]
        return float(expit(photo_scores(scene.scores[output], detail, rule.detail_cells) @ rule.weights + rule.bias))

    def _defect(self, defect: Defect, scene: Scene, detail: FloatImage | None) -> DefectEvidence:
        probability, rule = self._probability(defect, scene, detail), self.parameters.outlining[defect]
        if probability <= self.thresholds[defect]:
            return DefectEvidence(probability)
        logits = blended(scene.logits[defect], detail, rule)
        return DefectEvidence(probability, heat_of(logits, rule, defect.traits.geometry is Geometry.LINE))
