"""The networks that can be trained, each called after its shipped model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from wallscan.detectors.network.parameters import Views
from wallscan.training.fitting.network.layers.detail import CONTEXT_STRIDE_PX
from wallscan.training.fitting.network.layers.dino import Dino
from wallscan.training.fitting.network.layers.mobilenet import MobileNet

Encoder = Dino | MobileNet


@dataclass(frozen=True)
class Architecture:
    published: str  # the encoder's name at huggingface.co
    encoder: Callable[[], Encoder]
    decoder_width: int
    encoder_rate: float  # as a share of the decoder's learning rate


@dataclass(frozen=True)
class Student(Architecture):
    token_channels: int
    views: Views


def _views(multiple_px: int, scene_sides_px: list[tuple[float, float]], detail_side_px: float) -> Views:
    return Views(
        scene_sides_px=scene_sides_px,
        scene_multiple_px=multiple_px,
        detail_side_px=detail_side_px,
        detail_multiple_px=16,
        context_stride_px=CONTEXT_STRIDE_PX,
    )


def _adapted_dino() -> Dino:
    return Dino(1024, (5, 11, 17, 23)).adapt(rank=24, first_block=4)


TEACHER = Architecture("facebook/dinov2-large", _adapted_dino, 256, 0.33)
# Not DINOv2 with registers: its huge activations do not survive 8 bits. The view sizes were chosen on the corpus.
STUDENTS = {
    "wallnet": Student(
        "facebook/dinov2-small",
        partial(Dino, 384, (3, 7, 11), drop_path=0.1),
        decoder_width=128,
        encoder_rate=0.04,
        token_channels=3 * 384,
        views=_views(Dino.multiple_px, [(200, 168), (224, 224), (280, 224), (490, 392), (800, 448)], 1760),
    ),
    "wallnet-lite": Student(
        "timm/mobilenetv4_conv_small.e2400_r224_in1k",
        MobileNet,
        decoder_width=96,
        encoder_rate=0.67,
        token_channels=MobileNet.channels,
        views=_views(MobileNet.multiple_px, [(280, 224), (595, 476)], 1400),
    ),
}
