"""Train from published encoders: a large teacher learns from the partial labels, then labels every pixel for a student.

It needs a GPU to finish in under an hour, and takes one where torch finds it.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from wallscan.training.datasets.dataset import Sample
from wallscan.training.fitting.fitted import Job
from wallscan.training.fitting.network.architectures import TEACHER, Architecture, Encoder
from wallscan.training.fitting.network.batches import Batch
from wallscan.training.fitting.network.examples import example_of
from wallscan.training.fitting.network.layers.convolutions import resized_like
from wallscan.training.fitting.network.loop import Schedule, train
from wallscan.training.fitting.network.losses import map_loss
from wallscan.training.fitting.network.model import Logits, Tunable, normalised
from wallscan.training.fitting.network.sampling import Sampler
from wallscan.training.fitting.network.views import SIDES_PX, draw_view

TEACHER_SCHEDULE, STUDENT_SCHEDULE = Schedule(1800, 48, 1.5e-3), Schedule(6600, 48, 1.5e-3)
IMITATION_WEIGHT = 4  # of the cosine between the student's tokens and the teacher's


class Network(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.encoder: Encoder = architecture.encoder()
        self.encoder.load_published(published_weights(architecture.published))
        self.tunable = Tunable(self.encoder.channels, architecture.decoder_width)
        self.rate_factors = dict.fromkeys(self.encoder.parameters(), architecture.encoder_rate)

    def forward(self, batch: Batch) -> tuple[Logits, Tensor]:
        device = batch.scene_rgb.device.type
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            tokens = self.encoder(normalised(batch.scene_rgb))
            return self.tunable(tokens, batch), tokens.float()


class FreshViews(Dataset[Batch]):
    """Each step's batch, which depends on the seed and the step alone."""

    def __init__(self, samples: Sequence[Sample], batch_size: int, seed: int) -> None:
        self._samples, self._sampler, self._batch_size, self._seed = samples, Sampler(samples), batch_size, seed

    def __getitem__(self, step: int) -> Batch:
        rng = np.random.default_rng([self._seed, step])
        side_px, draws = int(rng.choice(SIDES_PX)), [self._sampler.draw(rng) for _ in range(self._batch_size)]
        return Batch.of([draw_view(example_of(self._samples[at]), side_px, aim, rng) for at, aim in draws])


def published_weights(name: str) -> dict[str, Tensor]:
    return load_file(hf_hub_download(name, "model.safetensors"))


def distil(architecture: Architecture, samples: Sequence[Sample], job: Job) -> Network:
    """The trained student, on the CPU."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    cv2.setNumThreads(0)  # its threads do not survive the loader's fork

    def batches(steps: range, schedule: Schedule) -> Iterator[Batch]:
        views = FreshViews(samples, schedule.batch_size, job.seed)
        return (batch.to(device) for batch in DataLoader(views, None, sampler=steps, num_workers=job.threads - 1))

    teacher = Network(TEACHER).to(device)

    def teacher_losses(steps: range) -> Iterator[Tensor]:
        return (map_loss(teacher(batch)[0], batch, None) for batch in batches(steps, TEACHER_SCHEDULE))

    train(teacher, teacher_losses, TEACHER_SCHEDULE, job.workspace / "teacher.pt", teacher.rate_factors)
    teacher.requires_grad_(False)
    student = Network(architecture).to(device)
    student.tunable.detail.load_state_dict(teacher.tunable.detail.state_dict())
    imitate = nn.Conv2d(student.encoder.channels, teacher.encoder.channels, 1).to(device)

    def student_losses(steps: range) -> Iterator[Tensor]:
        for batch in batches(steps, STUDENT_SCHEDULE):
            (logits, tokens), (taught, taught_tokens) = student(batch), teacher(batch)
            likeness = functional.cosine_similarity(resized_like(imitate(tokens), taught_tokens), taught_tokens)
            yield map_loss(logits, batch, taught) + IMITATION_WEIGHT * (1 - likeness.mean())

    both = nn.ModuleList([student, imitate])
    train(both, student_losses, STUDENT_SCHEDULE, job.workspace / "student.pt", student.rate_factors)
    return student.cpu()
