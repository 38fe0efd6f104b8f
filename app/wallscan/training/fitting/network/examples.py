"""A labelled photo as the networks learn from it: a state for each pixel and output."""

from dataclasses import dataclass

import cv2
import numpy as np
from skimage.morphology import skeletonize

from wallscan.arrays import Array, ByteImage, FloatImage, Mask, RgbImage
from wallscan.detectors.network.views import resized, side_px
from wallscan.training.datasets.dataset import Sample, Truth
from wallscan.training.fitting.network.states import State, grown
from wallscan.vocabulary import TARGETS, Condition, Defect, Target

LARGEST_SIDE_PX = 2048  # a little over the detail view, beyond which the networks never see a photo
OPEN_CRACK_LEVEL = 0.6  # of the grey of the wall around it
LARGEST_VOID_PX = 900  # in area; a larger outline is drawn around a field of voids


@dataclass(frozen=True, eq=False)
class Example:
    rgb: RgbImage
    states: Array
    to_centre_line_px: FloatImage | None  # the distance to the nearest crack's, so that any view can redraw it
    unplaced: frozenset[Target]  # present but not outlined: only a view of the whole photo is sure to show them


def example_of(sample: Sample) -> Example:
    rgb = sample.rgb()
    rgb = resized(rgb, min(1, LARGEST_SIDE_PX / side_px(rgb)))
    outlined: dict[Target, ByteImage] = {defect: _outlined(truth, rgb) for defect, truth in sample.truths().items()}
    stated = {False: State.SOUND, True: State.SOMEWHERE, None: State.UNLABELLED}
    planes = {output: np.full(rgb.shape[:2], stated[sample.present.get(output)], np.uint8) for output in TARGETS}
    planes |= outlined
    unplaced = frozenset(output for output in TARGETS if sample.present.get(output) and output not in outlined)
    _infer(planes, unplaced)
    _forget_void_fields(planes[Defect.BUGHOLE])
    to_centre_line_px = _thin_cracks(planes[Defect.CRACK], rgb)
    return Example(rgb, cv2.merge(list(planes.values())), to_centre_line_px, unplaced)


def _outlined(truth: Truth, rgb: RgbImage) -> ByteImage:
    """At the photo's new size. A pixel that a defect touches is marked, so that hairlines survive."""
    mask, unknown, boxed = (
        cv2.resize(each * np.uint8(255), rgb.shape[1::-1], interpolation=cv2.INTER_AREA) > 0
        for each in (truth.mask, ~truth.known, truth.boxed)
    )
    rest = State.LIKELY_SOUND if boxed.any() else State.SOUND  # whoever draws boxes leaves faint ones out
    return np.select([mask, boxed, unknown], [State.DEFECT, State.SOMEWHERE, State.UNKNOWN], rest).astype(np.uint8)


def _infer(planes: dict[Target, ByteImage], unplaced: frozenset[Target]) -> None:
    """What one label says of the outputs that nobody looked for."""

    def presume(output: Target, where: Mask | bool, state: State) -> None:
        planes[output][where & (planes[output] == State.UNLABELLED)] = state

    spall, rebar = planes[Defect.SPALL], planes[Defect.REBAR]
    if (spall == State.SOUND).any():  # a bar shows only where its cover is lost
        intact = ~grown(spall != State.SOUND, 3)
        presume(Defect.REBAR, intact, State.LIKELY_SOUND)
        for output in (Defect.REBAR, Defect.RUST):
            presume(output, ~intact, State.UNKNOWN)
        if Defect.REBAR in unplaced:
            rebar[intact & (planes[Defect.RUST] != State.DEFECT)] = State.LIKELY_SOUND
    if (exposed := rebar == State.SOMEWHERE).any():
        for output in (Defect.SPALL, Defect.RUST):
            presume(output, exposed, State.SOMEWHERE)
        for output in (Defect.SPALL, Defect.RUST, Defect.CRACK):
            presume(output, True, State.UNKNOWN)
    if not unplaced.isdisjoint(Condition):  # peeling paint and mould are their commonest look-alikes
        for output in (Defect.SPALL, Defect.EFFLORESCENCE):
            presume(output, True, State.LIKELY_SOUND)
    if not unplaced.isdisjoint((Defect.SPALL, Defect.EFFLORESCENCE)):  # such walls are often cracked or flaking too
        for other in (Defect.CRACK, Defect.SPALL, Condition.PEELING):
            presume(other, True, State.UNKNOWN)


def _forget_void_fields(plane: ByteImage) -> None:
    if (marked := plane == State.DEFECT).any():
        _, voids, statistics, _ = cv2.connectedComponentsWithStats(marked.view(np.uint8))
        plane[marked & (statistics[:, cv2.CC_STAT_AREA] > LARGEST_VOID_PX).take(voids)] = State.UNKNOWN


def _thin_cracks(plane: ByteImage, rgb: RgbImage) -> FloatImage | None:
    """Keep of the drawn strokes only where the crack gapes, and return the distance to their centre lines."""
    mask = plane == State.DEFECT
    if not mask.any():
        return None
    grey, outside = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (~mask).astype(np.float32)
    around = (2 * int(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3).clip(max=200).max()) + 15,) * 2
    plane[grown(mask, 1)] = State.UNKNOWN
    plane[mask & (grey * cv2.blur(outside, around) < OPEN_CRACK_LEVEL * cv2.blur(grey * outside, around))] = (
        State.DEFECT
    )
    return np.asarray(cv2.distanceTransform((~skeletonize(mask)).view(np.uint8), cv2.DIST_L2, 5))
