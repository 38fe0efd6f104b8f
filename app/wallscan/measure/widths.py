"""A crack's width from the brightness profile across it.

The camera turns a dark band into a dip. A wide crack keeps about its width at half the dip's depth; a fine one takes
on the width of the blur and loses depth instead. Sharpening, the tone curve and a shadow each move that relation by up
to a pixel, and each leaves its trace in the dip's shape, so a small regression network reads the width from the shape.
"""

import io
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from wallscan.arrays import Array
from wallscan.measure.profiles import first_rise
from wallscan.schema.manifest import Manifest, newest_version, read_model

# A model folder, written by wallscan.training.fitting.widths. It serves every detector, so no registry lists it.
MODELS, MODEL_NAME, WEIGHTS_FILE = Path(__file__).parent, "crack-width", "layers.npz"

SAMPLES = 49
ACROSS = np.linspace(-1, 1, SAMPLES, dtype=np.float32)  # in units of a profile's reach
WALL_SAMPLES = 8  # at each end
WALL_MARGIN_PX = 5  # a profile reaches this far beyond its dip's span: past the blur and a sharpening halo
WIDEST_FITTED_PX = 40  # the dips of wider cracks all have one shape
FINEST_PX = 0.1
UNSEEN_STRUCTURE = 1.1  # errors are this much larger than those fitted: `python -m benchmarks.widths`
LEAST_OF_AREA = 0.75  # the rest of a dip may be dirt or shadow
MOST_HIDDEN_PX = 2.5  # by which a lens, which blurs light and not grey levels, can narrow a dip
MIN_DEPTH = 0.03  # the faintest crack among the measured profiles of Benz and Rodehorst (2021)
MIN_BALANCE = 0.4  # the shallower side's depth over the deeper one's; less is an edge, not a line


@dataclass(frozen=True)
class Dips:
    """One value per profile. ``clear`` is false where no dark line with wall on both sides was seen."""

    centre_px: Array
    span_px: Array  # at half depth
    wall: Array  # grey level
    depth: Array  # as a share of the wall's level
    clear: Array


def find_dips(profiles: Array, reach_px: Array, search_px: Array) -> Dips:
    """The darkest dip within ``search_px`` of the middle of profiles that span ``ACROSS * reach_px``."""
    step_px = reach_px * 2 / (SAMPLES - 1)
    lowest = np.where(np.abs(ACROSS) <= (search_px / reach_px)[:, None], profiles, np.inf).argmin(1)
    floor = profiles[np.arange(len(profiles)), lowest]
    left_wall, right_wall = profiles[:, :WALL_SAMPLES].mean(1), profiles[:, -WALL_SAMPLES:].mean(1)
    right, right_rise = first_rise(profiles, lowest, (floor + right_wall) / 2)
    left, left_rise = first_rise(profiles[:, ::-1], SAMPLES - 1 - lowest, (floor + left_wall) / 2)
    wall = np.maximum((left_wall + right_wall) / 2, 1)
    depth = 1 - floor / wall
    balanced = np.minimum(left_wall, right_wall) - floor > MIN_BALANCE * (np.maximum(left_wall, right_wall) - floor)
    return Dips(
        centre_px=(right - left) / 2 * step_px,
        span_px=(right + left - (SAMPLES - 1)).clip(0) * step_px,
        wall=wall,
        depth=depth,
        clear=(left_rise > 0) & (right_rise > 0) & balanced & (depth > MIN_DEPTH),
    )


def true_widths(profiles: Array, reach_px: Array, dips: Dips) -> tuple[Array, Array]:
    """The width in pixels behind each centred profile, and the uncertainty that holds 9 times in 10."""
    values, terms = network_inputs(profiles, reach_px, dips)
    *hidden, last = _shipped_layers()
    for layer in hidden:
        values = np.maximum(values @ layer[:-1] + layer[-1], 0)
    outputs = values @ last[:-1] + last[-1]
    # Whatever the network makes of a shape that it has never met, a crack is wide enough to cast most of its dip.
    least_px = np.maximum(LEAST_OF_AREA * dips.span_px * dips.depth, FINEST_PX)
    widths_px = (outputs[:, 1:] * terms).sum(1).clip(least_px, dips.span_px + MOST_HIDDEN_PX)
    return widths_px, UNSEEN_STRUCTURE * np.exp(np.minimum(outputs[:, 0], np.log(reach_px)))


def network_inputs(profiles: Array, reach_px: Array, dips: Dips) -> tuple[Array, Array]:
    """What the network sees, and the terms that its outputs weight to give a width: span, area and one pixel."""
    shade = (1 - profiles / dips.wall[:, None]).clip(-1)
    # The darker side comes first, so that the direction in which a line was traced does not matter.
    shade = np.where((shade @ ACROSS > 0)[:, None], shade[:, ::-1], shade)
    depth = dips.depth.clip(MIN_DEPTH)
    size = np.log(reach_px.clip(max=WIDEST_FITTED_PX) / WALL_MARGIN_PX)
    shape = (shade[:, ::2] / depth[:, None]).clip(-2, 2)
    seen = np.column_stack([shape, shade[:, 1::2], depth, size, dips.span_px / reach_px])
    terms = np.column_stack([dips.span_px, dips.span_px * depth, np.ones(len(depth))])
    return seen.astype(np.float32), terms.astype(np.float32)


@cache
def _shipped() -> tuple[Manifest, dict[str, bytes]]:
    return read_model(newest_version(MODELS / MODEL_NAME))


def width_model() -> Manifest:
    return _shipped()[0]


@cache
def _shipped_layers() -> list[Array]:
    """Each layer is its weights, with the bias as the last row."""
    with np.load(io.BytesIO(_shipped()[1][WEIGHTS_FILE])) as arrays:
        return list(arrays.values())
