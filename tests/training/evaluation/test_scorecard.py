import csv
import runpy
from pathlib import Path

import cv2
import numpy as np
import pytest
from wallscan.evidence import DefectEvidence, Evidence
from wallscan.training.datasets.dataset import Sample
from wallscan.training.datasets.readers.index import read_index
from wallscan.training.evaluation.overlap import line_followed, voids_covered
from wallscan.training.evaluation.scorecard import Scorecard, found_mask
from wallscan.vocabulary import TASK_DEFECTS, Condition, Defect, Label, Task

LIT = np.full((4, 4), 255, np.uint8)


def card_of(*photos):
    """Each photo is (source, has bugholes, probability), flagged from a half up."""
    card = Scorecard([Defect.BUGHOLE])
    for source, truth, probability in photos:
        seen = DefectEvidence(probability, LIT if probability >= 0.5 else None)
        card.add(Sample(Path(), source, "", {Defect.BUGHOLE: truth}), Evidence({Defect.BUGHOLE: seen}))
    return card


def test_a_large_easy_source_does_not_hide_a_small_hard_one_and_a_tiny_one_has_no_vote():
    card = card_of(*[("easy", True, 1)] * 95, *[("hard", True, 0)] * 5, *[("tiny", True, 0)] * 4)
    assert card.figures()["bughole.found"] == 0.5


def test_calibration_error_weighs_each_bin_by_its_photos():
    honest = [("a", truth, 0.25) for truth in (True, False, False, False)] * 2
    boastful = [("a", truth, 1.0) for truth in (True, False)]
    assert card_of(*honest, *boastful).figures()["bughole.calibration_error"] == 0.1


def test_a_line_is_followed_whatever_its_width_but_not_from_afar():
    thin, thick, far = (
        cv2.line(np.zeros((60, 100), np.uint8), (10, y), (90, y), 1, width) > 0
        for y, width in ((20, 1), (22, 9), (26, 1))
    )
    assert line_followed(thick, thin).hits == line_followed(thick, thick).total > 70
    assert line_followed(far, thin) == (0, 81)


def test_a_void_counts_from_a_quarter_covered():
    voids, cover = np.zeros((2, 4, 10), bool)
    voids[:, :4] = voids[:, 6:] = True
    cover[0, :9] = True
    assert voids_covered(voids, cover) == (1, 2)


def test_an_unusable_photo_is_not_counted_as_rightly_intact():
    card = Scorecard(Task.CRACK_SPALL.defects)
    nothing = Evidence(dict.fromkeys(Defect, DefectEvidence(0)), dict.fromkeys(Task.CRACK_SPALL.labels, 0.2))
    card.add(Sample(Path(), "a", "", {Defect.CRACK: False}, Label.INTACT), nothing, usable=False)
    assert card.labels == {(Label.INTACT, Label.UNDETERMINED): 1}


def test_figures_equal_those_of_the_corpus_own_scorer(shared):
    outside, root = runpy.run_path(str(shared / "tools/score.py")), shared / "corpus"
    with (root / "index.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "val"]
    pairs = list(zip(rows, read_index(root).val, strict=True))
    chosen = pairs[::16] + [pair for pair in pairs if pair[0]["source"] == "sdnet"][:14]
    tally, card, rng = outside["Tally"](root), Scorecard(), np.random.default_rng(0)
    for row, sample in (pair for pair in chosen if card.concerns(pair[1])):
        truths, seen = {defect: truth for defect, truth in sample.outlines().items() if defect in TASK_DEFECTS}, {}
        for defect in TASK_DEFECTS:
            heat = np.roll(truths[defect].mask, 5, 0)[::2, ::2] * LIT[0, 0] if defect in truths else LIT * 0
            heat[:3, :3] = 255 * (rng.random() < 0.3)
            seen[defect] = DefectEvidence(0.5, heat if heat.any() else None)
        evidence = Evidence(seen, dict(zip(Task.CRACK_SPALL.labels, rng.dirichlet(np.ones(5)), strict=True)))
        card.add(sample, evidence)
        masks = {defect: found_mask(seen[defect], truth.mask.shape) for defect, truth in truths.items()}
        present = {defect: each.present for defect, each in seen.items()}
        counts = {defect: cv2.connectedComponents(np.uint8(mask))[0] - 1 for defect, mask in masks.items()}
        tally.add(row, outside["Answer"](present, masks, evidence.label(Task.CRACK_SPALL), counts))
    ours = {name: value for name, value in card.figures().items() if "calibration" not in name}
    assert "crack.pieces" in ours and ours == pytest.approx(tally.figures())
    assert {"bughole.void_f1", "crack.line_f1", "label.accuracy"} <= ours.keys()


def test_a_condition_is_scored_by_its_probability():
    card = Scorecard([Defect.CRACK], min_photos=1)
    for truth, probability in ((True, 0.9), (True, 0.2), (False, 0.1)):
        card.add(
            Sample(Path(), "a", "", {Condition.PEELING: truth}),
            Evidence({}, also_seen={Condition.PEELING: probability}),
        )
    assert (card.figures()["peeling.found"], card.figures()["peeling.false_alarm"]) == (0.5, 0)
