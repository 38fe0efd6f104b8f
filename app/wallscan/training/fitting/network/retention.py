"""Keep a fine-tuned model from forgetting the defects that its new photos say nothing of."""

from dataclasses import replace

import numpy as np

from wallscan.arrays import FloatImage
from wallscan.detectors.network import NetworkDetector
from wallscan.detectors.network.heat import evidence_of
from wallscan.training.evaluation.scorecard import found_mask
from wallscan.training.fitting.network.examples import Example, State, mark, state_of
from wallscan.vocabulary import TASK_DEFECTS


def completed(example: Example, base: NetworkDetector, tokens: FloatImage) -> Example:
    """Fill in each defect that has no mask with the base model's, unless the photo's label contradicts it."""
    look = base.networks.look(example.rgb, tokens)
    states, present = example.states.copy(), dict(example.present)
    for defect in TASK_DEFECTS:
        state = state_of(states, defect)
        if (state == State.DEFECT).any() or np.mean(state == State.SOUND) > 0.5:
            continue
        seen = evidence_of(base.fusions[defect].verdict(look, defect), defect)
        if present.setdefault(defect, seen.present) == seen.present:
            mask = found_mask(seen, states.shape)
            mark(states, defect, mask, State.DEFECT)
            mark(states, defect, ~mask, State.SOUND)
    return replace(example, states=states, present=present)
