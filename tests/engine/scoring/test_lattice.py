"""The forward sum against a count of every path, on a small random transducer."""

import numpy as np
import pytest
from scipy.special import softmax

from takesmith.engine.scoring.parakeet.decoder import Context, Decoder
from takesmith.engine.scoring.parakeet.lattice import Lattice, Window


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
    decoder, start = SmallDecoder(), Context(np.zeros((1, 8)), None)
    window = Window(decoder, frames, [2], [start, decoder.after(start, 2)])
    for reading in (tokens, [*tokens[:1], 1], tokens):  # later ones reuse the earlier ones' work
        wanted = every_path(decoder, frames, start, reading)
        assert np.exp(window.fit(reading).given_audio) == pytest.approx(wanted)


class ScriptedDecoder:
    """A frame holds its own number. The script gives the odds for a frame and the last token."""

    blank, durations, _most_symbols = 7, (1,), 1
    greedy = Decoder.greedy

    def __init__(self, script):
        self.pieces = dict(enumerate(["▁L", "et", "ot", "▁Y", "our", "▁You", "▁us", "<blank>"]))
        self.tokens = {"▁": 3}  # a repeat of any word starts with a token that never follows
        self._script, self.start = script, self.after(None, self.blank)

    def after(self, context, token):
        return Context(np.array([[0, token]]), None)

    def logits(self, summed):
        odds = [self._script.get((at, self.pieces[last]), {"<blank>": 1}) for at, last in summed]
        table = [[row.get(piece, 1e-9) for piece in self.pieces.values()] for row in odds]
        return np.log(table), np.zeros((len(summed), 1))


@pytest.mark.parametrize(
    ("first", "second", "rivals"),
    [
        ({"▁L": 1}, {"et": 0.9, "ot": 0.1}, ["Lot"]),
        ({"▁L": 1}, {"et": 0.99, "ot": 0.01}, []),
        ({"▁You": 0.7, "▁Y": 0.3}, {}, ["Your"]),
        ({"▁You": 0.6, "▁Y": 0.2, "<blank>": 0.2}, {}, ["Your", ""]),
    ],
)
def test_a_runner_up_is_followed_to_the_end_of_its_word(first, second, rivals):
    script = {(0, "<blank>"): first, (1, "▁L"): second, (1, "▁Y"): {"our": 1}}
    script |= {(2, last): {"▁us": 1} for last in ("et", "ot", "our", "▁You")}
    frames = np.array([[0, 0], [1, 0], [2, 0]])
    assert Lattice(ScriptedDecoder(script), frames).rivals(0) == rivals
