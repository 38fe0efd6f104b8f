"""``wallscan evaluate``: models side by side on labelled photos, as one HTML page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score, roc_curve

from wallscan.errors import BadDatasetError
from wallscan.registry import Model
from wallscan.training.datasets.dataset import Dataset, Sample
from wallscan.training.evaluation.scorecard import MEANINGS, Outcome, Scorecard, calibration_error, reliability
from wallscan.training.evaluation.scoring import score
from wallscan.training.evaluation.worst import FOUND_RGB, TRUE_RGB, worst_photos
from wallscan.vocabulary import TARGETS, Label, Target, Task

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
IDEALS = {"false_alarm": 0, "calibration_error": 0}  # for every other figure it is 1


@dataclass(frozen=True)
class Entry:
    model: Model
    card: Scorecard
    colour: str

    @property
    def name(self) -> str:
        return f"{self.model.manifest.name}:{self.model.manifest.version}"


@dataclass(frozen=True)
class Comparison:
    root: Path
    split: str
    photos: int
    entries: list[Entry]
    cautions: list[str]

    def figures(self) -> dict[str, dict[str, float]]:
        return {entry.name: entry.card.figures() for entry in self.entries}

    def page(self) -> str:
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("wallscan.training.evaluation"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
        )
        return templates.get_template("comparison.html").render(
            comparison=self,
            rows=_figure_rows(self.entries),
            sections={defect: parts for defect in TARGETS if (parts := _defect_parts(self.entries, defect))},
            labels=[*Task.CRACK_SPALL.labels, Label.UNDETERMINED],
            true_rgb=TRUE_RGB,
            found_rgb=FOUND_RGB,
        )


def compare(models: Sequence[Model], dataset: Dataset, root: Path, split: str | None = None) -> Comparison:
    """By default on the folder's held-out photos; on all if it has none of its own and no model was fitted on it."""
    is_new = not dataset.came_split and not any(_shares_a_source(model, dataset.train) for model in models)
    split = split or ("all" if is_new else "test" if dataset.test else "val")
    sides = {"train": dataset.train, "val": dataset.val, "test": dataset.test}
    samples = [sample for side, held in sides.items() if split in (side, "all") for sample in held]
    if not samples:
        raise BadDatasetError(f"{root} has no {split} photos. Choose another --split.")
    scored = [pair for pair in zip(models, score(models, samples), strict=True) if pair[1].figures()]
    if not scored:
        raise BadDatasetError(f"The photos in {root} are not labelled for the defects that these models find.")
    entries = [Entry(model, card, COLOURS[at % len(COLOURS)]) for at, (model, card) in enumerate(scored)]
    cautions = []
    if split in ("all", "train") and (seen := [each.name for each in entries if _shares_a_source(each.model, samples)]):
        cautions.append(f"These figures may flatter {', '.join(seen)}, fitted on this source. Use --split val.")
    photos = sum(any(entry.card.concerns(sample) for entry in entries) for sample in samples)
    return Comparison(root, split, photos, entries, cautions)


def _shares_a_source(model: Model, samples: Sequence[Sample]) -> bool:
    return not {source.name for source in model.manifest.sources}.isdisjoint(sample.source for sample in samples)


def _figure_rows(entries: Sequence[Entry]) -> list[dict[str, Any]]:
    figures, parts = [entry.card.figures() for entry in entries], [entry.card.by_source() for entry in entries]
    rows = []
    for name in sorted({name for each in figures for name in each}):
        values = [each.get(name) for each in figures]
        given = [value for value in values if value is not None]
        ideal = IDEALS.get(name.partition(".")[2], 1)
        best = min((abs(value - ideal), value) for value in given)[1] if len(set(given)) > 1 else None
        sources = sorted({source for each in parts for source in each.get(name, {})})
        detail = {source: [each.get(name, {}).get(source) for each in parts] for source in sources}
        meaning = MEANINGS[name.partition(".")[2]]
        rows.append({"name": name, "cells": values, "best": best, "meaning": meaning, "detail": detail})
    return rows


def _defect_parts(entries: Sequence[Entry], defect: Target) -> list[dict[str, Any]]:
    parts = []
    for entry in entries:
        if known := [outcome for outcome in entry.card.outcomes.get(defect, []) if outcome.truth is not None]:
            confusion = Counter((_word(defect, each.truth), _word(defect, each.flagged)) for each in known)
            worst = worst_photos(entry.model, entry.card, defect)
            parts.append({"entry": entry, "confusion": confusion, "curves": _curves(known), "worst": worst})
    return parts


def _word(defect: Target, present: bool | None) -> str:
    return defect if present else f"no {defect}"


def _curves(known: Sequence[Outcome]) -> dict[str, tuple[list[tuple[float, float]], float]]:
    """Each curve's points, and the one number that sums it up. A ranking needs both kinds of photo."""
    truth, probability = [bool(each.truth) for each in known], [each.probability for each in known]
    if len(set(truth)) < 2:
        return {}
    false_alarms, found, _ = roc_curve(truth, probability)
    precision, recall, _ = precision_recall_curve(truth, probability, drop_intermediate=True)
    return {
        "roc": (list(zip(false_alarms, found, strict=True)), roc_auc_score(truth, probability)),
        "precision": (list(zip(recall, precision, strict=True)), average_precision_score(truth, probability)),
        "reliability": ([(claimed, seen) for claimed, seen, _ in reliability(known)], calibration_error(known)),
    }
