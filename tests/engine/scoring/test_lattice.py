"""The forward sum against a count of every path, on a small random transducer."""

import numpy as np
import pytest
from scipy.special import softmax

from takesmith.engine.scoring.parakeet.decoder import Context
from takesmith.engine.scoring.parakeet.lattice import likelihood


class SmallDecoder:
    """A frame holds its own logits: three tokens, the blank, and then the durations."""

    blank, durations = 3, (0, 1, 2, 4)

    def after(self, context, token):
        return Context(np.sin(3 * context.predicted + np.arange(8) * (token + 1)), None)

    def logits(self, summed):
        return summed[:, :4], summed[:, 4:]


def every_path(decoder, frames, context, tokens):
    if not len(frames):
        return float(not tokens)
    symbols, skips = (softmax(part[0]) for part in decoder.logits(frames[:1] + context.predicted))
    total = 0.0
    for skip, chance in zip(decoder.durations, skips, strict=True):
        rest = frames[skip:]
        if skip:
            total += chance * symbols[decoder.blank] * every_path(decoder, rest, context, tokens)
        if tokens:
            later = decoder.after(context, tokens[0])
            total += chance * symbols[tokens[0]] * every_path(decoder, rest, later, tokens[1:])
    return total


@pytest.mark.parametrize(("count", "tokens"), [(1, []), (1, [0, 2]), (4, [1]), (6, [2, 2, 0])])
def test_the_forward_sum_adds_up_every_path(count, tokens):
    frames = np.random.default_rng(count).normal(size=(count, 8))
    given = SmallDecoder(), frames, Context(np.zeros((1, 8)), None), tokens
    assert np.exp(likelihood(*given).given_audio) == pytest.approx(every_path(*given))
