"""The one function behind every reviewed answer: on the page, over HTTP, in a survey and in Python."""

from collections.abc import Callable
from functools import cache, partial
from typing import TypeAlias

from wallscan.errors import BadReviewError
from wallscan.measure import masks
from wallscan.measure.marker import find_cards
from wallscan.measure.millimetres import set_millimetres
from wallscan.measure.plane import WallPlane
from wallscan.measure.quality import set_scale, with_problems
from wallscan.measure.ratings import scales_of
from wallscan.measure.rescale import LEAST_INSPECTED_SHARE, inspected_share, less_excluded
from wallscan.measure.scale import choose_scale
from wallscan.measure.totals import add_up
from wallscan.overlay.drawing import overlay_base64
from wallscan.photo import Photo
from wallscan.photo.decode import PhotoSource, open_photo
from wallscan.photo.thumbnail import thumbnail_base64
from wallscan.review.draft import Draft
from wallscan.review.windows import Window
from wallscan.schema.answer import (
    Answer,
    DefectAnswer,
    Inspection,
    Origin,
    PhotoInfo,
    QualityProblem,
    Region,
    ReviewOutcome,
)
from wallscan.schema.options import SCALE_OPTIONS, MaskFormat, Options, RatingScales, checked_options
from wallscan.schema.review import Review
from wallscan.vocabulary import Defect

LazyPhoto: TypeAlias = PhotoSource | Callable[[], Photo] | None


def apply_review(
    automatic: Inspection, review: Review | None = None, options: Options | None = None, photo: LazyPhoto = None
) -> Inspection:
    """The answer as the review corrects it. ``automatic`` is left as it is.

    A scale or rating option that is set in ``options`` replaces the answer's own. ``photo`` is opened only if something
    must be measured or drawn, and may be a function that gives it.
    """
    options = checked_options(options or Options())
    _check(automatic, review)
    pixels = cache(partial(open_answered_photo, photo, automatic.photo))
    answer = automatic.model_copy(update={"reference": options.reference or automatic.reference, "overlay_jpeg": None})
    rescaled = not options.model_fields_set.isdisjoint({*SCALE_OPTIONS, "marker"})
    if rescaled:
        _rescale(answer, options, pixels)
    plane = WallPlane.of(answer.scale) if answer.scale else None
    draft = Draft(automatic, plane, pixels)
    if review:
        unmatched = [index for index, step in enumerate(review.steps) if not draft.apply(step)]
        answer.review = ReviewOutcome(
            checked=review.checked,
            note=review.note,
            rejected=draft.rejected,
            replaced=draft.replaced,
            excluded=draft.excluded,
            unmatched=unmatched,
        )
        _reconsider_view(answer, draft)
    given_scales = options.model_dump(include=set(RatingScales.model_fields), exclude_unset=True)
    answer.rating_scales = scales_of(automatic).model_copy(update=given_scales)
    rated_alike = not rescaled and not given_scales and not draft.excluded
    answer.defects = {}
    # A defect that the model did not know is added only where a person found it: its absence was never judged.
    for defect in dict.fromkeys([*automatic.defects, *(defect for defect in Defect if draft.regions[defect])]):
        regions, before = draft.regions[defect], automatic.defects.get(defect)
        if rescaled:
            set_millimetres(regions, defect.traits.geometry, plane)
        if before and rated_alike and regions == before.regions:
            found = before.model_copy(update={"regions": regions, "mask_png": None, "mask_rle": None})
        else:
            found = _add_up(defect, regions, before, answer)
        _attach_mask(found, None if defect in draft.reshaped else before, options.mask or _mask_form(automatic), answer)
        answer.defects[defect] = found
    answer.labels = [defect for defect, found in answer.defects.items() if found.present]
    if options.overlay:
        answer.overlay_jpeg = overlay_base64(pixels().rgb, answer)
    if options.thumbnail:
        answer.thumbnail_jpeg = automatic.thumbnail_jpeg or thumbnail_base64(pixels().rgb)
    return answer


def _check(automatic: Inspection, review: Review | None) -> None:
    if not isinstance(automatic, Inspection) or not isinstance(review, Review | None):
        raise BadReviewError("Give an Inspection and a Review. Their model_validate_json reads stored ones.")
    if automatic.review:
        raise BadReviewError("This answer already follows a review. Give the automatic answer, with all the steps.")
    if review and review.photo_sha256 not in (None, automatic.photo.sha256):
        raise BadReviewError("The review is of another photo than the answer.")
    for defect, region in automatic.findings():
        if not region.has_sizes(defect.traits.geometry):
            raise BadReviewError(f"{region.number} lacks its sizes in pixels. Give the answer whole.")


def open_answered_photo(source: LazyPhoto, wanted: PhotoInfo) -> Photo:
    """Refuses any other photo than the one that an answer describes."""
    if source is None:
        raise BadReviewError("This needs the photo itself, to measure in it or to draw on it. Send it too.")
    photo = source() if callable(source) else open_photo(source)
    if (photo.sha256, *photo.rgb.shape[:2]) != (wanted.sha256, wanted.height, wanted.width):
        raise BadReviewError("The photo is not the one that the answer was made from.")
    return photo


def _rescale(answer: Answer, options: Options, pixels: Callable[[], Photo]) -> None:
    cards = find_cards(pixels().rgb) if answer.cards and options.marker else []
    camera = pixels().metadata if options.distance_mm else None
    set_scale(answer, *choose_scale(answer.photo, options, cards, answer.cards or (), camera))


def _reconsider_view(answer: Answer, draft: Draft) -> None:
    """An excluded area is no wall, and a photo in which a person finds a defect does show one."""
    answer.scale = answer.scale and less_excluded(answer.scale, answer)
    changes = {QualityProblem.EXCLUDED: inspected_share(answer) < LEAST_INSPECTED_SHARE}
    if any(draft.regions.values()):
        changes[QualityProblem.NOT_A_WALL] = False
    answer.quality = with_problems(answer.quality, changes)


def _add_up(defect: Defect, regions: list[Region], before: DefectAnswer | None, answer: Answer) -> DefectAnswer:
    vouched = any(region.origin in (Origin.CORRECTED, Origin.MANUAL) for region in regions)
    # Where a person has overruled or confirmed the model, its probability no longer speaks for the defect.
    probability = before.probability if before and before.present == bool(regions) and not vouched else bool(regions)
    photo_px = answer.photo.width * answer.photo.height
    return add_up(defect, probability, regions, photo_px, answer.scale, scales_of(answer))


def _mask_form(answer: Answer) -> MaskFormat | None:
    forms: list[MaskFormat] = [
        "png" if found.mask_png else "rle" for found in answer.defects.values() if found.mask_png or found.mask_rle
    ]
    return next(iter(forms), None)


def _attach_mask(found: DefectAnswer, same: DefectAnswer | None, form: MaskFormat | None, answer: Answer) -> None:
    """The model's own mask while it holds, as in ``same``; else one drawn from the outlines."""
    width, height = answer.photo.width, answer.photo.height
    if same and form == "png" and same.mask_png:
        found.mask_png = same.mask_png
    elif same and form == "rle" and same.mask_rle:
        found.mask_rle = same.mask_rle
    elif form:
        masks.attach(found, Window(0, 0, width, height).cover(found.regions), height, width, form)
