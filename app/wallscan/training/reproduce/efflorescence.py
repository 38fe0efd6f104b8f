"""The efflorescence paper's experiments: fit to marked squares in each photo, and check at random points."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import roc_auc_score, roc_curve

from wallscan.arrays import Array, RgbImage
from wallscan.detectors.marked.colours import heat_by_colour
from wallscan.errors import BadDatasetError
from wallscan.evidence import HEAT_THRESHOLD
from wallscan.measure.masks import enlarge
from wallscan.progress import progress
from wallscan.training.datasets.dataset import Sample
from wallscan.training.reproduce.checkpoints import CHECKPOINTS, SQUARE_PX, SQUARES, areas_at, draw
from wallscan.training.reproduce.confusion import Confusion
from wallscan.training.reproduce.results import Cell, Results
from wallscan.vocabulary import Defect, Label

# Its tables 3 to 5.
PAPER = {
    "rgb-svm": Confusion(272, 30, 19, 179),
    "rgb-max-likelihood": Confusion(271, 31, 20, 178),
    "rgb-forest": Confusion(264, 38, 27, 171),
}
AS_TAKEN = "as taken"
OLD_MARKS = ", marked before the light changed"
LIGHTS = (AS_TAKEN, *(lamp + marks for marks in ("", OLD_MARKS) for lamp in ("uneven", "fluorescent")))
TRIALS = [*((method, AS_TAKEN) for method in PAPER), *(("rgb-svm", light) for light in LIGHTS[1:])]
TRUTH = np.repeat([True, False], CHECKPOINTS)


class Trial(NamedTuple):
    heat: Array  # at the checkpoints, in the order of TRUTH
    area_ratio: float
    true_area_ratio: float


def relight(rgb: RgbImage, light: str) -> RgbImage:
    """Simulate the lights of the paper's figure 8: a lamp to one side, or a greenish tube's band of glare."""
    if light == AS_TAKEN:
        return rgb
    y, x = np.ogrid[-1 : 1 : rgb.shape[0] * 1j, -1 : 1 : rgb.shape[1] * 1j]
    if light.startswith("uneven"):
        gain = (1 + 0.45 * x)[..., None]
    else:
        gain = (0.75 + 0.6 * np.exp(-((y / 0.35) ** 2)))[..., None] * (0.94, 1.03, 1.0)
    lit: RgbImage = (rgb * gain).clip(0, 255).astype(np.uint8)
    return lit


def try_photo(sample: Sample, seed: Sequence[int]) -> list[Trial] | None:
    """Each of ``TRIALS`` with the same marks and checkpoints; None if a class has no room for them."""
    truth = sample.truths()[Defect.EFFLORESCENCE]
    if (drawn := draw(truth, np.random.default_rng(seed))) is None:
        return None
    rgb, (corners, checkpoints) = sample.rgb(), drawn
    x, y = np.concatenate([checkpoints[Label.EFFLORESCENCE], checkpoints[Label.INTACT]]).T
    trials = []
    for method, light in TRIALS:
        lit = relight(rgb, light)
        if light.endswith(OLD_MARKS):
            for left, top in np.concatenate(list(corners.values())):
                square = np.s_[top : top + SQUARE_PX, left : left + SQUARE_PX]
                lit[square] = rgb[square]
        heat = enlarge(heat_by_colour(method, lit, areas_at(corners)), *rgb.shape[:2])
        found = float(np.mean(heat[truth.known] >= HEAT_THRESHOLD))
        trials.append(Trial(heat[y, x], found, truth.mask[truth.known].mean()))
    return trials


def reproduce(samples: Sequence[Sample], out: Path, seed: int) -> None:
    defect = Defect.EFFLORESCENCE
    outlined = [sample for sample in samples if defect in sample.masked and sample.present.get(defect)]
    calls = (delayed(try_photo)(sample, (seed, number)) for number, sample in enumerate(progress(outlined, "Photos")))
    photos = [trials for trials in Parallel()(calls) if trials]
    if not photos:
        raise BadDatasetError(
            f"No photo has an efflorescence mask with room for {SQUARES} squares of {SQUARE_PX} px and "
            f"{CHECKPOINTS} checkpoints in each class."
        )
    trials = dict(zip(TRIALS, zip(*photos, strict=True), strict=True))
    heats = {key: np.concatenate([trial.heat for trial in each]) for key, each in trials.items()}
    truth = np.tile(TRUTH, len(photos))
    ours = {key: Confusion.of(truth, heat >= HEAT_THRESHOLD) for key, heat in heats.items()}

    results = Results(out, "Efflorescence")
    results.note(
        f"{len(photos)} photos. In each, {SQUARES} squares of {SQUARE_PX} px per class are the marks, and "
        f"{CHECKPOINTS} random points per class outside them are the checkpoints. The photos are pooled."
    )
    _indicators(results, {method: ours[method, AS_TAKEN] for method in PAPER})
    _curves(results, truth, {method: heats[method, AS_TAKEN] for method in PAPER})
    _areas(results, {method: trials[method, AS_TAKEN] for method in PAPER})
    lit = {light: ours["rgb-svm", light] for light in LIGHTS}
    results.table(
        "light",
        "The SVM in simulated light (the paper shows pictures only)",
        ["Light", "Accuracy", "Sound wall taken for efflorescence", "Efflorescence missed"],
        [
            (light, each.accuracy, 1 - each.swapped().producers_accuracy, 1 - each.producers_accuracy)
            for light, each in lit.items()
        ],
    )


def _indicators(results: Results, ours: dict[str, Confusion]) -> None:
    columns = {f"{method}, {who}": each[method] for method in PAPER for who, each in (("ours", ours), ("paper", PAPER))}
    header = ["Classifier", *(name.replace("_", " ") for name in Confusion._fields)]
    results.table("confusion", "Confusion matrices", header, [(name, *counts) for name, counts in columns.items()])
    figures = [confusion.indicators() for confusion in columns.values()]
    rows: list[list[Cell]] = [[name, *(column[name] for column in figures)] for name in figures[0]]
    results.table("indicators", "Indicators", ["Indicator", *columns], rows)
    results.note("The paper's AUC is that of one operating point, and the F1 that it prints is the sound wall's.")


def _curves(results: Results, truth: Array, heats: dict[str, Array]) -> None:
    curves = {method: roc_curve(truth, heat)[:2] for method, heat in heats.items()}
    areas = [(method, float(roc_auc_score(truth, heat))) for method, heat in heats.items()]
    results.table("roc", "Area under the whole ROC curve", ["Classifier", "AUC"], areas)
    with results.plot("roc", "ROC; dashed: the paper", "False positive rate", "True positive rate") as axes:
        for number, (method, paper) in enumerate(PAPER.items()):
            axes.plot(*curves[method], f"C{number}", label=method)
            axes.plot([0, 1 - paper.swapped().producers_accuracy, 1], [0, paper.producers_accuracy, 1], f"C{number}--")
    with results.plot("gain", "Gain; dashed: the paper", "Share of checkpoints", "Share of efflorescence") as axes:
        shares = np.linspace(0, 1, 101)
        for number, (method, (false_rate, true_rate)) in enumerate(curves.items()):
            axes.plot((false_rate + true_rate) / 2, true_rate, f"C{number}", label=method)
            axes.plot(shares, [PAPER[method].gain(share) for share in shares], f"C{number}--")


def _areas(results: Results, trials: dict[str, Sequence[Trial]]) -> None:
    ratios = {method: np.array([trial[1:] for trial in each]).T for method, each in trials.items()}
    results.table(
        "area",
        "Area ratio against truth (the paper finds 0.567 and 0.531 in one photo, and gives no truth)",
        ["Classifier", "Mean found", "Mean true", "Median of found over true"],
        [(method, found.mean(), true.mean(), np.median(found / true)) for method, (found, true) in ratios.items()],
    )
    with results.plot("area", "Area ratio per photo", "True", "Found") as axes:
        axes.axline((0, 0), slope=1, color="grey")
        for method, (found, true) in ratios.items():
            axes.scatter(true, found, s=12, label=method)
