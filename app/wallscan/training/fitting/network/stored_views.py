"""A fixed set of training views, so that the frozen encoder runs once on each, not once a step."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator

from wallscan.detectors.network.views import side_px
from wallscan.progress import progress
from wallscan.training.datasets.dataset import Sample
from wallscan.training.fitting.network.examples import example_of
from wallscan.training.fitting.network.sampling import Sampler
from wallscan.training.fitting.network.views import SIDES_PX, View, draw_view
from wallscan.vocabulary import Target

# The largest costs the encoder six times the smallest.
SIDE_ODDS = dict(zip(SIDES_PX, (0.42, 0.5, 0.08), strict=True))
MOST_ENLARGEMENT = 1.1


class StoredViews:
    """Makes those of the ``count`` views that ``folder`` lacks."""

    def __init__(self, samples: Sequence[Sample], count: int, folder: Path, seed: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        sampler, rng = Sampler(samples), np.random.default_rng(seed)
        made = {int(path.stem.partition("-")[0]) for path in folder.glob("*.npz")}
        wanted: dict[int, list[tuple[int, Target | None]]] = defaultdict(list)
        for number in range(count):
            position, aim = sampler.draw(rng)
            if number not in made:
                wanted[position].append((number, aim))
        for position in progress(list(wanted), "Drawing views"):
            example = example_of(samples[position])
            sides = [side for side in SIDE_ODDS if side <= max(MOST_ENLARGEMENT * side_px(example.rgb), min(SIDE_ODDS))]
            odds = np.array([SIDE_ODDS[side] for side in sides])
            for number, aim in wanted[position]:
                rng = np.random.default_rng([seed, number])
                side = int(rng.choice(sides, p=odds / odds.sum()))
                with (draft := folder / f"{number}.draft").open("wb") as file:
                    np.savez(file, *draw_view(example, side, aim, rng))
                draft.replace(folder / f"{number}-{side}.npz")
        self._by_side = {side: sorted(folder.glob(f"*-{side}.npz")) for side in SIDE_ODDS}
        self.paths = [path for paths in self._by_side.values() for path in paths]

    def draw(self, count: int, rng: Generator) -> list[View]:
        """Views of one size."""
        sizes = np.array([len(paths) for paths in self._by_side.values()])
        paths = self._by_side[rng.choice(list(self._by_side), p=sizes / sizes.sum())]
        return [read_view(paths[at]) for at in rng.integers(len(paths), size=count)]


def read_view(path: Path) -> View:
    with np.load(path) as arrays:
        return View(*arrays.values())
