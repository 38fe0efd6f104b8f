"""Findings as COCO instance labels, in the upright photo's pixels."""

import json
from typing import Any

from wallscan.report.filling import Report
from wallscan.report.geometry import properties, slit_outline
from wallscan.schema.answer import PhotoInfo, Region
from wallscan.schema.stored import NOT_INSPECTED
from wallscan.site import ResolvedPhoto
from wallscan.vocabulary import Defect


class CocoReport(Report):
    """To a trainer, an image with no annotation is a sound wall.

    So a photo that shows no wall is no image, and a defect that was not looked for is no category.
    """

    def __init__(self) -> None:
        super().__init__()
        self._parts: dict[str, list[dict[str, Any]]] = {"images": [], "annotations": [], "not_inspected": []}
        self._category_ids = {defect: number for number, defect in enumerate(Defect, 1)}
        self._sought: set[Defect] = set()

    def add(self, photo: ResolvedPhoto) -> None:
        images, annotations, not_inspected = self._parts.values()
        answer, named = photo.answer, {"file_name": photo.file, "element": photo.element, "status": photo.status}
        if answer is None or photo.status in NOT_INSPECTED:
            not_inspected.append(named | {"reason": photo.problem})
            return
        self._sought.update(answer.defects)
        images.append(
            {
                "id": len(images) + 1,
                **named,
                **answer.photo.model_dump(mode="json", exclude_none=True),
                "quality_usable": answer.quality.usable,
                "defects_sought": list(answer.defects),
                "checked": photo.checked,
                "excluded": answer.review.excluded if answer.review else [],
            }
        )
        for defect, region in answer.findings():
            category_id = self._category_ids.setdefault(defect, len(self._category_ids) + 1)
            ids = {"id": len(annotations) + 1, "image_id": len(images), "category_id": category_id}
            annotations.append(ids | _annotation(region, answer.photo))

    def finish(self) -> bytes:
        categories = [
            {"id": number, "name": defect, "supercategory": "defect"}
            for defect, number in self._category_ids.items()
            if defect in self._sought
        ]
        info = {"description": "Model-labelled by wallscan, but see each finding's origin", "format_version": 1}
        return json.dumps({"info": info, "licenses": [], **self._parts, "categories": categories}).encode()


def _annotation(region: Region, photo: PhotoInfo) -> dict[str, Any]:
    x0, y0, x1, y1 = region.box_xyxy
    return {
        "segmentation": [(slit_outline(region) + 0.5).clip(0, (photo.width, photo.height)).round(2).ravel().tolist()],
        "bbox": [x0, y0, x1 - x0, y1 - y0],
        "area": region.area_px,
        "iscrowd": 0,
        "score": region.probability,
        "finding": properties(region),
    }
