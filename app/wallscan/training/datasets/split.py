"""Divide labelled photos into those to fit on and those to validate on, keeping each group whole."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

import numpy as np

from wallscan.progress import listed, say
from wallscan.training.datasets.dataset import Dataset, Sample
from wallscan.training.datasets.readers.folder import Folder, PhotoFinder, read_lines, read_yaml_files, side_of

ORDER = ("train", "val", "test")  # what is claimed by two sides goes to the first
VAL_SHARE = 0.2
LARGEST_VAL_SHARE = 0.5  # of a class; a group that would take more stays in train


def split_samples(folder: Folder, samples: list[Sample], seed: int) -> Dataset:
    """Keep the export's own sides, but move to ``train`` whatever has a twin there."""
    in_lists = _listed_sides(folder, [sample.path for sample in samples])
    stated = [in_lists.get(sample.path) or folder.side(sample.path) or "train" for sample in samples]
    sides: dict[str, str] = {}
    for sample, side in zip(samples, stated, strict=True):
        sides[sample.group] = min(side, sides.get(sample.group, side), key=ORDER.index)
    moved = [folder.name(each.path) for each, side in zip(samples, stated, strict=True) if sides[each.group] != side]
    if moved:
        say(f"Moved to the side of a near-duplicate: {listed(moved)}.")
    if len(set(sides.values())) == 1:
        sides = dict.fromkeys(sides, "train")
    if "val" not in sides.values():
        spare = [each for each in samples if sides[each.group] == "train"]
        sides |= dict.fromkeys(_validation_groups(spare, seed), "val")
    train, val, test = ([each for each in samples if sides[each.group] == side] for side in ORDER)
    return Dataset(train, val, test=test, came_split="train" in stated and len(set(stated)) > 1)


def _listed_sides(folder: Folder, photos: list[Path]) -> dict[Path, str]:
    """From lists of photos such as ``test.txt``, or any that YOLO's YAML file names for a side."""
    named = {
        PureWindowsPath(name).name: side
        for content in read_yaml_files(folder)
        for side in ORDER[::-1]
        if isinstance(name := content.get(side), str)
    }
    lists = [(named.get(path.name) or side_of(path.stem), path) for path in folder.ending(".txt")]
    finder = PhotoFinder(folder, photos)
    return {
        photo: side
        for side in ORDER[::-1]
        for listed_side, path in lists
        if listed_side == side
        for line in read_lines(path)
        if (photo := finder.find(f"{line}.*", path) or finder.find(line, path))  # Pascal VOC lists no suffix
    }


def _validation_groups(samples: Sequence[Sample], seed: int) -> set[str]:
    """About a fifth of every class. The rarest class chooses first."""
    held: dict[str, Counter[str]] = defaultdict(Counter)
    for sample in samples:
        held[sample.group].update(_classes(sample))
    totals = Counter(name for sample in samples for name in _classes(sample))
    groups = sorted(held)
    shuffled = [groups[at] for at in np.random.default_rng(seed).permutation(len(groups))]
    chosen: set[str] = set()
    taken: Counter[str] = Counter()
    for name in sorted(totals, key=lambda name: (totals[name], name)):
        for group in shuffled:
            if taken[name] >= VAL_SHARE * totals[name]:
                break
            fits = all(taken[each] + count <= LARGEST_VAL_SHARE * totals[each] for each, count in held[group].items())
            if held[group][name] and group not in chosen and fits:
                chosen.add(group)
                taken += held[group]
    return chosen


def _classes(sample: Sample) -> set[str]:
    classes = {defect if present else f"no {defect}" for defect, present in sample.present.items()}
    return classes | ({sample.label} if sample.label else set())
