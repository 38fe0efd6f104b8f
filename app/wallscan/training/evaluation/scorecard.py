"""Figures of one model on labelled photos.

Each figure is taken per source and then averaged, so that a large easy source cannot hide a hard one.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from wallscan.arrays import Mask
from wallscan.evidence import DefectEvidence, Evidence
from wallscan.measure.masks import enlarge, threshold
from wallscan.training.datasets.dataset import Sample, Truth
from wallscan.training.evaluation.overlap import Share, findings_per_piece, line_followed, shared_pixels, voids_covered
from wallscan.vocabulary import TASK_DEFECTS, Defect, Label, Target, Task
from wallscan.wording import LIKELY

MIN_PHOTOS = 5  # of a source, for it to count in a figure
CALIBRATION_BINS = 10
LABEL_ACCURACY = "label.accuracy"

# Pixels flatter a thick stroke and a large void, so these two defects are also judged by shape.
SHAPE_FIGURES: dict[Target, tuple[str, Callable[[Mask, Mask], Share]]] = {
    Defect.CRACK: ("line_f1", line_followed),
    Defect.BUGHOLE: ("void_f1", voids_covered),
}
COUNTED = (Defect.CRACK, Defect.SPALL)  # the masks of the others do not show what an inspector would count as one

MEANINGS = {
    "found": "share of the photos with the defect that are flagged",
    "false_alarm": "share of the photos without it that are flagged",
    "iou": "pixel intersection over union",
    "line_f1": "F1 of centre lines within 4 px (more on large photos); width is ignored",
    "void_f1": "F1 of whole voids; one is matched when the other mask covers a quarter of it",
    "pieces": "findings per crack or spall in the masks; 1 is right, and more means fragments or specks",
    "calibration_error": "expected calibration error of the photo's probability, in 10 bins, sources pooled",
    "accuracy": "mean recall of the five crack-spall labels, sources pooled",
}


@dataclass(frozen=True)
class Outcome:
    """One defect or condition in one photo. ``truth`` is None where unknown; ``overlaps`` is empty without a mask."""

    sample: Sample
    truth: bool | None
    flagged: bool
    probability: float
    overlaps: dict[str, Share] = field(default_factory=dict)
    pieces: Share | None = None


class Scorecard:
    """Takes a model's evidence photo by photo, and keeps only the counts."""

    def __init__(self, defects: Collection[Defect] = TASK_DEFECTS, min_photos: int = MIN_PHOTOS) -> None:
        self.defects = tuple(defects)
        self.outcomes: dict[Target, list[Outcome]] = {defect: [] for defect in defects}  # and each condition seen
        self.labels: Counter[tuple[Label, Label]] = Counter()  # true, answered
        self._min_photos = min_photos

    def concerns(self, sample: Sample) -> bool:
        return any(defect in sample.present for defect in self.defects)

    def add(self, sample: Sample, evidence: Evidence, usable: bool = True) -> None:
        """Count one photo. Where it is not ``usable``, the service says undetermined for intact."""
        for condition, probability in evidence.also_seen.items():
            outcome = Outcome(sample, sample.present.get(condition), probability >= LIKELY, probability)
            self.outcomes.setdefault(condition, []).append(outcome)
        if not self.concerns(sample):
            return
        truths = sample.outlines() if sample.masked.intersection(self.defects) else {}
        for defect in self.defects:
            seen, present = evidence.defects[defect], sample.present.get(defect)
            overlaps, pieces = {}, None
            if truth := truths.get(defect):
                found = found_mask(seen, truth.mask.shape)
                overlaps = _overlaps(defect, found, truth)
                pieces = findings_per_piece(found, truth.mask) if present and defect in COUNTED else None
            self.outcomes[defect].append(Outcome(sample, present, seen.present, seen.probability, overlaps, pieces))
        if sample.label and Defect.CRACK in self.outcomes and evidence.crack_spall:
            answered = evidence.label(Task.CRACK_SPALL)
            self.labels[sample.label, answered if usable or answered.defect else Label.UNDETERMINED] += 1

    def by_source(self) -> dict[str, dict[str, float]]:
        """Each figure's parts: per source, but per label for the accuracy and ``all`` where pooled."""
        table: dict[str, dict[str, float]] = defaultdict(dict)
        for defect, outcomes in self.outcomes.items():
            for source in sorted({outcome.sample.source for outcome in outcomes}):
                of_source = [outcome for outcome in outcomes if outcome.sample.source == source]
                for figure, value in self._source_figures(defect, of_source).items():
                    table[f"{defect}.{figure}"][source] = value
            if known := [outcome for outcome in outcomes if outcome.truth is not None]:
                table[f"{defect}.calibration_error"]["all"] = calibration_error(known)
        totals = Counter(truth for truth, _ in self.labels.elements())
        if any(label.defect is Defect.CRACK for label in totals):  # else the data gives no directions
            table[LABEL_ACCURACY] = {label: self.labels[label, label] / totals[label] for label in sorted(totals)}
        return dict(sorted(table.items()))

    def figures(self) -> dict[str, float]:
        return {figure: round(fmean(parts.values()), 3) for figure, parts in self.by_source().items()}

    def _source_figures(self, defect: Target, outcomes: list[Outcome]) -> dict[str, float]:
        damaged, sound = ([each.flagged for each in outcomes if each.truth is truth] for truth in (True, False))
        figures = {"false_alarm": fmean(sound)} if len(sound) >= self._min_photos else {}
        if len(damaged) < self._min_photos:
            return figures
        figures["found"] = fmean(damaged)
        if overlaps := [outcome.overlaps for outcome in outcomes if outcome.overlaps]:
            figures |= mask_figures(defect, overlaps)
        if pieces := [outcome.pieces for outcome in outcomes if outcome.pieces]:
            figures["pieces"] = _pooled(pieces)
        return figures


def mask_figures(defect: Target, overlaps: Sequence[dict[str, Share]]) -> dict[str, float]:
    """Pooled over photos. The last figure is the one that suits the defect best."""
    pooled = {kind: _pooled(each[kind] for each in overlaps) for kind in overlaps[0]}
    if defect not in SHAPE_FIGURES:
        return pooled
    precision, recall = pooled["precision"], pooled["recall"]
    return {"iou": pooled["iou"], SHAPE_FIGURES[defect][0]: 2 * precision * recall / (precision + recall or 1)}


def reliability(outcomes: Sequence[Outcome]) -> list[tuple[float, float, int]]:
    """Per bin of probability: its mean, the share of its photos that have the defect, and their number."""
    bins = defaultdict(list)
    for outcome in outcomes:
        bins[min(int(outcome.probability * CALIBRATION_BINS), CALIBRATION_BINS - 1)].append(outcome)
    return [
        (fmean(each.probability for each in members), fmean(bool(each.truth) for each in members), len(members))
        for _, members in sorted(bins.items())
    ]


def calibration_error(outcomes: Sequence[Outcome]) -> float:
    return sum(abs(claimed - seen) * photos for claimed, seen, photos in reliability(outcomes)) / len(outcomes)


def found_mask(seen: DefectEvidence, shape: tuple[int, ...]) -> Mask:
    """The mask that the service would send for a photo of this shape."""
    if seen.heat is None:
        return np.zeros(shape[:2], bool)
    return threshold(enlarge(seen.heat, shape[0], shape[1])) > 0


def _overlaps(defect: Defect, found: Mask, truth: Truth) -> dict[str, Share]:
    found, true = found & truth.known, truth.mask & truth.known
    overlaps = {"iou": shared_pixels(found, true)}
    if defect in SHAPE_FIGURES:
        matched = SHAPE_FIGURES[defect][1]
        overlaps |= {"precision": matched(found, true), "recall": matched(true, found)}
    return overlaps


def _pooled(shares: Iterable[Share]) -> float:
    hits, total = map(sum, zip(*shares, strict=True))
    return float(hits / max(total, 1))
