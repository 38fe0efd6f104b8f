"""Accuracy of marked areas by the efflorescence paper's protocol, and their time on 12 megapixels.

    python benchmarks/marked_areas.py CORPUS

In each photo with an efflorescence mask, ten 10 px squares per class are drawn from the mask as the marks.
Accuracy is taken at 250 random checkpoints per class outside the squares, and averaged over photos and draws.
"""

import argparse
import base64
import time
from pathlib import Path
from statistics import fmean, median, stdev

import cv2
import numpy as np
from wallscan.arrays import Array, Mask
from wallscan.inspector import Inspector
from wallscan.photo import Photo, decode_photo
from wallscan.schema.areas import TrainingArea
from wallscan.schema.options import Options
from wallscan.settings import Settings
from wallscan.training.datasets.dataset import Sample
from wallscan.training.datasets.readers.index import read_index
from wallscan.training.reproduce.checkpoints import areas_at, draw
from wallscan.vocabulary import Defect, Label, Task

MODELS = ("wallnet", "rgb-svm", "rgb-max-likelihood", "rgb-forest")
LARGE_PIXELS = 12_000_000


def found_mask(inspector: Inspector, model: str, photo: Photo, areas: list[TrainingArea]) -> Mask:
    answer = inspector.classify(Task.EFFLORESCENCE, photo, Options(model=model, mask="png"), areas)
    png = base64.b64decode(answer.defects[Defect.EFFLORESCENCE].mask_png or "")
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE)) > 0


def measure(inspector: Inspector, model: str, sample: Sample, draws: int) -> Array | None:
    """Accuracy, intersection over union, and found area over true area: each the mean of the draws."""
    photo, truth = decode_photo(sample.path.read_bytes()), sample.truths()[Defect.EFFLORESCENCE]
    figures, random = [], np.random.default_rng(int(photo.sha256, 16))
    for _ in range(draws):
        if (drawn := draw(truth, random)) is None:
            return None
        found = found_mask(inspector, model, photo, areas_at(drawn[0])) & truth.known
        right = [found[y, x] == (label is Label.EFFLORESCENCE) for label, each in drawn[1].items() for x, y in each]
        true = truth.mask & truth.known
        figures.append((np.mean(right), (found & true).sum() / (found | true).sum(), found.sum() / true.sum()))
    return np.array(figures).mean(axis=0)


def seconds_when_large(inspector: Inspector, model: str, sample: Sample) -> float:
    """From the JPEG's bytes to the answer, on an enlarged photo: the median of three."""
    rgb, drawn = sample.rgb(), draw(sample.truths()[Defect.EFFLORESCENCE], np.random.default_rng(0))
    assert drawn
    scale = (LARGE_PIXELS / rgb[..., 0].size) ** 0.5
    jpeg = cv2.imencode(".jpg", cv2.resize(rgb[..., ::-1], None, fx=scale, fy=scale))[1].tobytes()
    times = []
    for _ in range(3):
        start = time.perf_counter()
        inspector.classify(Task.EFFLORESCENCE, jpeg, Options(model=model), areas_at(drawn[0], scale))
        times.append(time.perf_counter() - start)
    return median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", action="append")
    parser.add_argument("--draws", type=int, default=3)
    arguments = parser.parse_args()
    inspector, defect = Inspector(Settings.from_environment().load_registry()), Defect.EFFLORESCENCE
    samples = [each for each in read_index(arguments.corpus).val if defect in each.masked and each.present.get(defect)]
    print("| Model | Photos | Accuracy | Standard error | IoU | Area over truth, median | Seconds at 12 MP |")
    print("|---|---|---|---|---|---|---|")
    for model in arguments.model or MODELS:
        measured = {sample: measure(inspector, model, sample, arguments.draws) for sample in samples}
        usable = {sample: figures for sample, figures in measured.items() if figures is not None}
        accuracy, iou, area = np.array(list(usable.values())).T.tolist()
        error, seconds = stdev(accuracy) / len(usable) ** 0.5, seconds_when_large(inspector, model, next(iter(usable)))
        cells = f"{fmean(accuracy):.3f} | {error:.3f} | {fmean(iou):.2f} | {median(area):.2f} | {seconds:.2f}"
        print(f"| `{model}` | {len(usable)} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
