"""What an export's class names say of each photo: present, absent or unknown."""

import shlex
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Set
from functools import partial

from wallscan.progress import listed, say
from wallscan.training.datasets.dataset import Sample
from wallscan.training.datasets.drawing import Frame, draw_truths
from wallscan.training.datasets.labels import IGNORE, MEANINGS, UNSURE, defect_of, meaning_of, target_of
from wallscan.training.datasets.readers.export import Export, Labelled
from wallscan.training.datasets.readers.shapes import Box
from wallscan.vocabulary import TARGETS, Defect, Label, Target, Task


def read_meanings(export: Export, aliases: Mapping[str, str]) -> dict[str, str]:
    used = {mark.name for each in export.photos for mark in each.marks}
    meanings = {
        name: meaning
        for name in sorted(used | export.declared | export.cleared)
        if (meaning := meaning_of(name, aliases))
    }
    if renamed := [f"{name!r} as {meaning}" for name, meaning in meanings.items() if name != meaning and name in used]:
        say(f"Taking {', '.join(renamed)}.")
    return meanings


def unknown_labels(export: Export, meanings: Collection[str]) -> list[str]:
    photos = Counter(name for each in export.photos for name in {mark.name for mark in each.marks})
    unknown = [name for name, _ in photos.most_common() if name not in meanings]
    if not unknown:
        return []
    example = shlex.quote(f"{unknown[0] if unknown[0].isprintable() else 'NAME'}=crack")
    return [
        f"Unknown labels: {listed([f'{name!r} in {photos[name]} photos' for name in unknown])}. Say what each means, "
        f"as in --label {example}. The meanings are {', '.join(MEANINGS)}."
    ]


def sought_targets(export: Export, meanings: Mapping[str, str]) -> set[Target]:
    """A class that no photo has may have been lost on export, as CVAT's polylines are, so it proves nothing."""
    offered = {target: name for name, meaning in meanings.items() if (target := target_of(meaning))}
    used = export.cleared | {mark.name for each in export.photos for mark in each.marks}
    sought = {target for name in used if (target := target_of(meanings.get(name)))}
    unused = [repr(name) for target, name in offered.items() if target not in sought]
    if unused and any(each.sought is None for each in export.photos):
        say(f"No photo has a shape of {', '.join(unused)}: taken as unknown, since an export may drop shapes.")
    return sought


def sample_of(
    labelled: Labelled, frame: Frame, meanings: Mapping[str, str], sought: Set[Target], outlined: bool, source: str
) -> Sample:
    marks = [(meanings.get(mark.name, IGNORE), mark.shape) for mark in labelled.marks]
    said = {meaning for meaning, _ in marks}
    found = {target for target in map(target_of, said) if target}
    if labelled.sought is not None:  # less those whose marks --label has taken away
        sought = {defect for defect in labelled.sought if meanings.get(defect, defect) == defect}
    # A class folder says nothing of other defects, unless it is the folder of sound walls.
    absent = sought - found if (outlined or said == {Label.INTACT}) else set()
    shapes = [(meaning, shape) for meaning, shape in marks if shape]
    boxed = {defect_of(meaning) for meaning, shape in shapes if isinstance(shape, Box)}
    drawn = {defect_of(meaning) for meaning, shape in shapes if not isinstance(shape, Box)}
    masked = frozenset(defect for defect in Defect if outlined and (defect in absent or defect in drawn))
    return Sample(
        path=labelled.photo,
        source=source,
        group="",
        present={target: target in found for target in TARGETS if target in found or target in absent},
        label=_crack_spall_label(said - {IGNORE, UNSURE}, absent),
        masked=masked,
        read_truths=partial(draw_truths, frame, shapes, [each for each in Defect if each in masked or each in boxed]),
    )


def _crack_spall_label(said: Iterable[str], absent: Collection[Target]) -> Label | None:
    """The paper's class, where the photo has just one and a crack's direction is given."""
    classes = {meaning for meaning in said if defect_of(meaning) in Task.CRACK_SPALL.defects}
    if not classes:
        return Label.INTACT if Defect.CRACK in absent else None
    return next((label for label in Task.CRACK_SPALL.labels if classes == {label}), None)
