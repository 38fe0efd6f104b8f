"""What to expect at a new site: train wallnet without some sources, then fine-tune it on 50 photos of one.

python -m benchmarks.new_site CORPUS WORKSPACE [--stage base | tune]
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from wallscan.registry import load_model
from wallscan.training.datasets.dataset import Dataset
from wallscan.training.datasets.intake import load_dataset
from wallscan.training.evaluation.scoring import score
from wallscan.training.fitting.fitted import Job
from wallscan.training.fitting.network import fit
from wallscan.training.fitting.publish import publish

SHORT_STEPS = 1500, 2500  # of the head and the fine network, so the base is weaker than the shipped model
TUNING_PHOTOS, CALIBRATING_PHOTOS = 40, 10


def train_base(dataset, left_out, job):
    """Views are made before the sources are dropped, so that a full run's encoded ones serve again."""
    torch.manual_seed(job.seed)
    model, examples = fit.Trainable(), fit.examples_of(dataset.train, job.seed)
    walls = {sample.group for sample in dataset.train if sample.source in left_out}
    varied = [each for each in (*examples, *fit.variations(examples, job.seed)) if each.group not in walls]
    rest, encoder = dataset.where(lambda sample: sample.source not in left_out), fit.new_encoder(job)
    cache = fit.TokenCache(encoder, job.workspace, job.threads)
    schedules = [replace(each, steps=steps) for each, steps in zip(fit.FROM_SCRATCH, SHORT_STEPS, strict=True)]
    (checkpoints := job.workspace / "base-checkpoints").mkdir(exist_ok=True)
    fit.train_networks(model, varied, cache, schedules, replace(job, workspace=checkpoints))
    return fit.assemble(model, encoder, fit.FIRST_FUSIONS, rest.val, cache, rest.sources(rest.train), job)


def fine_tune(dataset, source, base, job):
    site = [sample for sample in dataset.train if sample.source == source]
    photos = [site[index] for index in np.random.default_rng(job.seed).permutation(len(site))]
    few = Dataset(photos[:TUNING_PHOTOS], photos[TUNING_PHOTOS:][:CALIBRATING_PHOTOS])
    with mock.patch.object(fit, "SHIPPED_MODELS", base):
        return fit.fit(few, replace(job, name="tuned", workspace=job.workspace / "tuning"))


def show(folder, samples, threads):
    (card,) = score([load_model(folder, threads)], samples)
    print(folder.parent.name)
    for figure, parts in card.by_source().items():
        print(f"  {figure:32}", "  ".join(f"{name} {value:.3f}" for name, value in parts.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--leave-out", nargs="+", default=["tunnel", "bd3"], help="the first is fine-tuned on")
    parser.add_argument("--stage", choices=["base", "tune"], help="by default both")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    dataset, models = load_dataset(arguments.corpus), arguments.workspace / "models"
    job = Job("wallnet", "wallnet", "1.0.0", arguments.workspace, threads=arguments.threads)
    unseen = [sample for sample in dataset.val if sample.source in arguments.leave_out]
    arguments.workspace.mkdir(parents=True, exist_ok=True)
    if arguments.stage != "tune":
        base = train_base(dataset, arguments.leave_out, job)
        show(publish(models, base, {}, base.manifest.sources, ""), unseen, job.threads)
    if arguments.stage != "base":
        start = time.perf_counter()
        tuned = fine_tune(dataset, arguments.leave_out[0], models, job)
        print(f"Fine-tuning took {time.perf_counter() - start:.0f} s.")
        show(publish(models, tuned, {}, tuned.manifest.sources, ""), unseen, job.threads)


if __name__ == "__main__":
    main()
