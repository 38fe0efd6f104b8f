"""What the networks minimise. Where the labels are silent, a teacher's logits stand in for them."""

import torch
from torch import Tensor
from torch.nn import functional

from wallscan.training.fitting.network.batches import Batch
from wallscan.training.fitting.network.model import Logits
from wallscan.training.fitting.network.states import TRACED, TRACED_CHANNELS, State
from wallscan.vocabulary import TARGETS, Defect, Target

# Without a teacher, how far an output counts as absent where nobody looked. Cracks and voids often go unlabelled.
UNLABELLED_WEIGHTS: dict[Target, float] = {Defect.EFFLORESCENCE: 0.15, Defect.RUST: 0.15, Defect.REBAR: 0.3}
USUAL_UNLABELLED_WEIGHT, LIKELY_SOUND_WEIGHT = 0.04, 0.4
LABEL_SHARE, LIKELY_SOUND_SHARE = 0.85, 0.5  # of the target, with one
# The outputs that have true outlines weigh most.
IMPORTANCE: dict[Target, float] = {Defect.CRACK: 1, Defect.SPALL: 1, Defect.EFFLORESCENCE: 1}
USUAL_IMPORTANCE, DETAIL_IMPORTANCE, PRESENCE_WEIGHT = 0.4, 2, 0.6
STRONGEST_CELLS = 12
SOMEWHERE_SHARE = 0.03  # of such an area, at least, shows the output
# Of a view, for it to show an output: a void of 8 px in 336, or a patch of 18.
SHOWN_TRACED_SHARE, SHOWN_SHARE = 4e-4, 3e-3


def map_loss(logits: Logits, batch: Batch, teacher: Logits | None) -> Tensor:
    importance = _per_output(IMPORTANCE, USUAL_IMPORTANCE, logits.scene)
    unlabelled = _per_output(UNLABELLED_WEIGHTS, USUAL_UNLABELLED_WEIGHT, logits.scene)
    scene = _pixel_loss(logits.scene, batch.scene_states, teacher.scene if teacher else None, unlabelled)
    detail = _pixel_loss(
        logits.detail, batch.crop_states, teacher.detail if teacher else None, unlabelled[TRACED_CHANNELS]
    )
    missed = _missed_loss(logits.scene, batch.scene_states[..., ::2, ::2])
    if teacher:  # it has placed these; demanding those that are too faint to see teaches guessing
        missed = missed.index_fill(0, torch.tensor(TRACED_CHANNELS, device=missed.device), 0)
    scene = scene + PRESENCE_WEIGHT * (missed + _false_alarm_loss(logits.scene, batch.scene_states))
    detail = detail + PRESENCE_WEIGHT * _false_alarm_loss(functional.avg_pool2d(logits.detail, 2), batch.crop_states)
    return scene @ importance + DETAIL_IMPORTANCE * detail @ importance[TRACED_CHANNELS]


def head_loss(photo_logits: Tensor, votes: Tensor, states: Tensor, teacher: Tensor | None) -> Tensor:
    """The view's label for the pooled votes, and the pixels' for each vote."""
    marked = states == State.DEFECT
    sound, likely, unlabelled, somewhere = (
        (states == state).float().mean((2, 3))
        for state in (State.SOUND, State.LIKELY_SOUND, State.UNLABELLED, State.SOMEWHERE)
    )
    least_share = _per_output(dict.fromkeys(TRACED, SHOWN_TRACED_SHARE), SHOWN_SHARE, votes)
    shown = (marked.float().mean((2, 3)) > least_share) | (somewhere > 0.01)
    clear = ~marked.any((2, 3)) & (sound + likely + unlabelled > 0.98)
    absence = sound + LIKELY_SOUND_WEIGHT * likely
    target, weight = shown.float(), shown + clear * absence
    if teacher is None:
        weight = weight + clear * unlabelled * _per_output(UNLABELLED_WEIGHTS, USUAL_UNLABELLED_WEIGHT, target)
    else:
        target, weight = torch.lerp(teacher.sigmoid(), target, weight), torch.ones_like(weight)
    photo = functional.binary_cross_entropy_with_logits(
        photo_logits, 0.01 + 0.98 * target.expand_as(photo_logits), weight
    )
    cover, known = (
        functional.adaptive_avg_pool2d(x.float(), votes.shape[-1]) for x in (marked, states <= State.DEFECT)
    )
    return photo + functional.binary_cross_entropy_with_logits(votes, (3 * cover).clamp(max=1).expand_as(votes), known)


def _per_output(values: dict[Target, float], usual: float, like: Tensor) -> Tensor:
    return like.new_tensor([values.get(output, usual) for output in TARGETS])


def _pixel_loss(logits: Tensor, states: Tensor, teacher: Tensor | None, unlabelled: Tensor) -> Tensor:
    """Cross-entropy and soft Dice over the batch, for each output."""

    def pooled(pixels: Tensor) -> Tensor:
        return functional.avg_pool2d(pixels.float(), states.shape[2] // logits.shape[2])

    target, weight = pooled(states == State.DEFECT), pooled(states <= State.DEFECT)
    if teacher is None:
        weight += LIKELY_SOUND_WEIGHT * pooled(states == State.LIKELY_SOUND)
        weight += unlabelled.view(-1, 1, 1) * pooled(states == State.UNLABELLED)
    else:
        labels_share = LABEL_SHARE * weight + LIKELY_SOUND_SHARE * pooled(states == State.LIKELY_SOUND)
        target = teacher.sigmoid() * (1 - labels_share) + LABEL_SHARE * target
        weight = 0.6 + 0.4 * weight
    cells, found = (0, 2, 3), logits.sigmoid()
    entropy = functional.binary_cross_entropy_with_logits(logits, target, weight, reduction="none").mean(cells)
    slack = 0.05 * len(logits) * logits.shape[2]
    dice = (2 * (found * target * weight).sum(cells) + slack) / (((found**2 + target**2) * weight).sum(cells) + slack)
    return 4 * entropy + 1 - dice


def _false_alarm_loss(logits: Tensor, states: Tensor) -> Tensor:
    """In a view that is sound throughout, even the strongest cells must not be marked."""
    strongest = logits.flatten(2).topk(STRONGEST_CELLS).values
    return (functional.softplus(strongest).mean(2) * (states == State.SOUND).all((2, 3))).mean(0)


def _missed_loss(logits: Tensor, states: Tensor) -> Tensor:
    """The strongest cells of an area that shows the output somewhere must be marked."""
    somewhere = (states == State.SOMEWHERE).flatten(2)
    area, cells = somewhere.sum(2, keepdim=True), somewhere.shape[2]
    ranked = logits.flatten(2).masked_fill(~somewhere, -30).topk(int(SOMEWHERE_SHARE * cells)).values
    count = (SOMEWHERE_SHARE * area).clamp(min=1)
    taken = (torch.arange(ranked.shape[2], device=logits.device) < count) & (area > 0.01 * cells)
    return (functional.softplus(-ranked) * taken / count).sum(2).mean(0)
