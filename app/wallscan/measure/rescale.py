"""Give an answer a scale that was carried over from another photo of the same wall."""

from wallscan.measure.millimetres import set_millimetres
from wallscan.measure.plane import WallPlane
from wallscan.measure.quality import set_scale
from wallscan.measure.ratings import scales_of
from wallscan.measure.scale import describe_plane
from wallscan.measure.totals import add_up
from wallscan.schema.answer import Inspection, ScaleSource


def rescaled(automatic: Inspection, plane: WallPlane, note: str) -> Inspection:
    """A copy with its millimetres and ratings from ``plane``. The answer must not follow a review yet."""
    answer = automatic.model_copy(update={"defects": {}})
    set_scale(answer, describe_plane(plane, ScaleSource.OVERLAP, answer.photo, answer.cards or ()), note)
    photo_px = answer.photo.width * answer.photo.height
    for defect, found in automatic.defects.items():
        regions = [region.model_copy() for region in found.regions]
        set_millimetres(regions, defect.traits.geometry, plane)
        totals = add_up(defect, found.probability, regions, photo_px, answer.scale, scales_of(automatic))
        answer.defects[defect] = totals.model_copy(update={"mask_png": found.mask_png, "mask_rle": found.mask_rle})
    return answer
