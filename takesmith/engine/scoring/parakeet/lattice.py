"""How well any words fit what Parakeet heard: sums over the lattice of frames and tokens."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from string import punctuation
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from takesmith.engine.audio import Samples
from takesmith.engine.scoring.parakeet.decoder import Context, Decoder
from takesmith.engine.scoring.parakeet.tokens import placed_words, to_tokens
from takesmith.engine.scoring.protocol import Word

# The predictor favours common words. We know the text, so this much of that bias is taken out.
PRIOR_WEIGHT = 0.6
# The bias grows with every token, so without a limit a long name would fit even silence.
MOST_PRIOR = 8.0
# It smooths over only short words. A rival is worth a sum if its token is ever this likely.
SHORT_WORD, LEAST_REPEAT, LEAST_RUNNER_UP = 4, 0.02, 0.1


class Likelihood(NamedTuple):
    """The log-probability of some tokens."""

    given_audio: float
    prior: float  # with no audio

    def lead_over(self, other: "Likelihood") -> float:
        bias = np.clip(PRIOR_WEIGHT * (self.prior - other.prior), -MOST_PRIOR, MOST_PRIOR)
        return self.given_audio - other.given_audio - float(bias)


class Lattice:
    """One hearing. It keeps the encoder's frames, which are nearly all of a hearing's cost."""

    def __init__(self, decoder: Decoder, frames: Samples) -> None:
        self._decoder, self._frames = decoder, frames
        steps = list(decoder.greedy(frames))
        self._emissions = [emission for emission, _ in steps]
        self._contexts = [decoder.start, *(context for _, context in steps)]
        self._placed = placed_words(self._emissions, decoder.pieces)

    def words(self) -> list[Word]:
        return [replace(word, origin=(self, at)) for at, (word, _) in enumerate(self._placed)]

    def margin(self, words: range, text: str) -> float:
        """Both readings are summed from the word before to the word after, and no further."""
        tokens = [emission.token for emission in self._emissions]
        starts = [*(own.start for _, own in self._placed), len(tokens)]
        first = starts[words.start - 1] if words.start else 0
        last = starts[min(words.stop + 1, len(self._placed))]
        frames = self._frames_of(first, last, from_the_start=not words.start)

        fit = partial(likelihood, self._decoder, frames, self._contexts[first])
        other, own = to_tokens(text, self._decoder.tokens), fit(tokens[first:last])
        return min(
            own.lead_over(fit([*tokens[first:start], *other, *tokens[stop:last]]))
            for start, stop in self._cuts(words, starts)
        )

    def rivals(self, index: int) -> list[str]:
        word, own = self._placed[index]
        bare = word.text.rstrip(punctuation)
        if not (bare.isalpha() and len(bare) <= SHORT_WORD):
            return []
        again = bare if bare.isupper() and index else bare.lower()
        return [f"{bare} {again}"] * self._may_repeat(own, again) + self._runner_up(own)

    def _may_repeat(self, own: range, text: str) -> bool:
        """Whether the word could start once more, between the tokens on either side of it."""
        frames = self._frames_of(max(0, own.start - 1), own.stop, from_the_start=not own.start)
        logits, _ = self._decoder.logits(frames + self._contexts[own.stop].predicted)
        token = to_tokens(text, self._decoder.tokens)[0]
        return bool(_log_softmax(logits)[:, token].max() > np.log(LEAST_REPEAT))

    def _runner_up(self, own: range) -> list[str]:
        """What it nearly wrote in the word's place: another word of one token, or nothing."""
        emission, decoder = self._emissions[own.start], self._decoder
        if emission.probability > 1 - LEAST_RUNNER_UP:
            return []
        summed = self._frames[emission.frame] + self._contexts[own.start].predicted
        (symbols,) = _log_softmax(decoder.logits(summed)[0])
        tokens = {*np.flatnonzero(symbols > np.log(LEAST_RUNNER_UP)).tolist()} - {emission.token}
        if tokens & {decoder.blank, *(next_.token for next_ in self._emissions[own.stop :][:1])}:
            return [""]
        pieces = [decoder.pieces[token] for token in sorted(tokens) if len(own) == 1]
        # A lone letter is only the start of some word.
        return [piece[1:] for piece in pieces if piece[0] == "▁" and len(piece) > 2]

    def _frames_of(self, first: int, last: int, from_the_start: bool) -> Samples:
        start = 0 if from_the_start else self._emissions[first].frame
        if last == len(self._emissions):
            return self._frames[start:]
        stop = max(self._emissions[last].frame, self._emissions[last - 1].frame + 1)
        return self._frames[start:stop]

    def _cuts(self, words: range, starts: list[int]) -> set[tuple[int, int]]:
        """The tokens to replace. Added words may go on either side of a punctuation mark."""
        start = starts[words.start]
        stop = self._placed[words.stop - 1][1].stop if words.stop else 0
        return {(start, stop)} if words else {(start, start), (stop, stop)}


def likelihood(
    decoder: Decoder, frames: Samples, context: Context, tokens: Sequence[int]
) -> Likelihood:
    """The forward sum over every way to spread the tokens over the frames."""
    contexts = accumulate(tokens, decoder.after, initial=context)
    with_silence = np.vstack([frames, np.zeros_like(frames[:1])])
    reached = np.full(len(frames) + max(decoder.durations), -np.inf)
    reached[0], prior = 0.0, 0.0
    for own, token in zip(contexts, [*tokens, None], strict=True):
        logits, durations = decoder.logits(with_silence + own.predicted)
        symbols, skips = _log_softmax(logits[:-1]), _log_softmax(durations[:-1])
        _add_blanks(reached, symbols[:, decoder.blank, None] + skips, decoder.durations)
        if token is not None:
            reached = _emit(reached, symbols[:, token, None] + skips, decoder.durations)
            prior += _log_softmax(logits[-1, : decoder.blank])[token]
    return Likelihood(float(np.logaddexp.reduce(reached[len(frames) :])), float(prior))


def _add_blanks(reached: NDArray[np.float64], steps: Samples, durations: list[int]) -> None:
    """A blank moves on by at least one frame, and from there another may follow."""
    moving = np.flatnonzero(durations)
    skips = np.take(durations, moving)
    for frame, step in enumerate(steps[:, moving]):
        reached[frame + skips] = np.logaddexp(reached[frame + skips], reached[frame] + step)


def _emit(
    reached: NDArray[np.float64], steps: Samples, durations: list[int]
) -> NDArray[np.float64]:
    after, count = np.full_like(reached, -np.inf), len(steps)
    for skip, step in zip(durations, steps.T, strict=True):
        after[skip : skip + count] = np.logaddexp(
            after[skip : skip + count], reached[:count] + step
        )
    return after


def _log_softmax(logits: Samples) -> Samples:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
