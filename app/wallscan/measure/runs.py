"""Many lines of points kept in one array, so that thousands are worked on at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wallscan.arrays import Array


def travelled_along(points: Array) -> Array:
    """The distance from the first point to each, by way of those between."""
    return np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())


@dataclass(frozen=True)
class Runs:
    """Line ``i`` is the next ``sizes[i]`` rows of the array."""

    sizes: Array

    @cached_property
    def firsts(self) -> Array:
        return np.cumsum(self.sizes) - self.sizes  # type: ignore[no-any-return]

    @cached_property
    def lasts(self) -> Array:
        return np.cumsum(self.sizes) - 1  # type: ignore[no-any-return]

    @cached_property
    def _ends(self) -> tuple[Array, Array]:
        return self.firsts.repeat(self.sizes), self.lasts.repeat(self.sizes)

    def neighbours(self, reach: int) -> Array:
        """``(2 * reach + 1, stations)`` indices of those before and after; a line's ends repeat."""
        shifted = np.arange(len(self._ends[0])) + np.arange(-reach, reach + 1)[:, None]
        return np.minimum(np.maximum(shifted, self._ends[0]), self._ends[1])  # type: ignore[no-any-return]

    def window(self, reach: Array, samples: int) -> Array:
        """``(2 * samples + 1, stations)`` indices over each station's own reach, slid inward at a line's ends."""
        firsts, lasts = self._ends
        reach = np.minimum(reach, (lasts - firsts) / 2)
        centres = np.arange(len(firsts)).clip(firsts + reach, lasts - reach)
        return np.rint(centres + np.linspace(-1, 1, 2 * samples + 1)[:, None] * reach).astype(int)  # type: ignore[no-any-return]

    def sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self.firsts)

    def lengths(self, points: Array) -> Array:
        travelled = travelled_along(points)
        return travelled[self.lasts] - travelled[self.firsts]

    def resample(self, values: Array, along: Array, stations: "Runs") -> Array:
        """``values`` (n, k) at new ``stations``, spread evenly over each line by the rising measure ``along``."""
        spacings = (along[self.lasts] - along[self.firsts]) / np.maximum(stations.sizes - 1, 1)
        steps = np.arange(stations.sizes.sum()) - stations.firsts.repeat(stations.sizes)
        places = along[self.firsts].repeat(stations.sizes) + steps * spacings.repeat(stations.sizes)
        return np.column_stack([np.interp(places, along, column) for column in values.T])

    def to_ends(self) -> Array:
        """How many stations each one is from the nearer end of its line."""
        here = np.arange(self.sizes.sum())
        return np.minimum(here - self._ends[0], self._ends[1] - here)  # type: ignore[no-any-return]

    def median(self, values: Array, reach: int) -> Array:
        """A running median. The window slides inward at a line's ends, so that an odd end is outvoted too."""
        window = self.neighbours(reach)
        before, here, after = window[[0, reach, -1]]
        centres = before + after - here
        return np.sort(values[window], axis=0)[reach][centres]  # type: ignore[no-any-return]

    def smooth(self, points: Array, reach: int) -> Array:
        """A running mean whose window narrows towards the ends, which therefore stay in place."""
        window = self.neighbours(reach)
        here = window[reach]
        half = np.minimum(here - window[0], window[-1] - here)
        sums = np.vstack([(0, 0), np.cumsum(points, axis=0)])
        return (sums[here + half + 1] - sums[here - half]) / (2 * half + 1)[:, None]  # type: ignore[no-any-return]

    def tangents(self, points: Array, reach: int) -> Array:
        window = self.neighbours(reach)
        chords = points[window[-1]] - points[window[0]] + (1e-9, 0)
        return chords / np.hypot(*chords.T)[:, None]  # type: ignore[no-any-return]
