"""What is measured of a defect's findings. Each field is named as in ``Region``, and holds one value a finding."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from wallscan.arrays import Array
from wallscan.schema.answer import Direction, Point

SIGNIFICANT_DIGITS = 5


@dataclass(frozen=True, kw_only=True)
class Sizes:
    def rows(self) -> Iterator[dict[str, Any]]:
        """The fields of each finding in turn."""
        columns = {name: values if isinstance(values, list) else plain(values) for name, values in vars(self).items()}
        return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


@dataclass(frozen=True, kw_only=True)
class CrackSizes(Sizes):
    centre_lines: list[list[list[Point]]]
    direction: list[Direction]
    angle_deg: Array
    length_px: Array
    filled: list[bool | None]
    mean_width_px: Array  # widths are NaN where the crack is filled
    mean_width_uncertainty_px: Array
    max_width_px: Array
    max_width_uncertainty_px: Array
    max_width_xy: Array
    width_under_px: Array  # NaN where the crack is resolved


@dataclass(frozen=True, kw_only=True)
class CrackMillimetres(Sizes):
    length_mm: Array
    mean_width_mm: Array
    mean_width_uncertainty_mm: Array
    max_width_mm: Array
    max_width_uncertainty_mm: Array
    width_under_mm: Array


@dataclass(frozen=True, kw_only=True)
class PatchSizes(Sizes):
    diameter_px: Array
    extent_px: Array


@dataclass(frozen=True, kw_only=True)
class PatchMillimetres(Sizes):
    area_mm2: Array
    diameter_mm: Array
    extent_mm: Array


def plain(values: Array | float) -> Any:
    """Rounded Python numbers; NaN, which stands for "does not apply", becomes None."""
    magnitude = np.floor(np.log10(np.abs(values, dtype=float) + 1e-30))
    shift = 10 ** (SIGNIFICANT_DIGITS - 1 - magnitude).clip(0, 12)
    return np.where(np.isnan(values), np.array(None), np.rint(values * shift) / shift).tolist()
