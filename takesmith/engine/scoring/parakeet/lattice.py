"""How well any words fit what Parakeet heard: sums over the lattice of frames and tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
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
SHORT_WORD, LEAST_REPEAT, LEAST_RUNNER_UP = 4, 0.02, 0.07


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
        steps = list(decoder.greedy(frames, decoder.start))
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

        window = Window(self._decoder, frames, tokens[first:last], self._contexts[first : last + 1])
        other, own = to_tokens(text, self._decoder.tokens), window.fit(tokens[first:last])
        return min(
            own.lead_over(window.fit([*tokens[first:start], *other, *tokens[stop:last]]))
            for start, stop in self._cuts(words, starts)
        )

    def rivals(self, index: int) -> list[str]:
        word, own = self._placed[index]
        bare = word.text.rstrip(punctuation)
        if not (bare.isalpha() and len(bare) <= SHORT_WORD):
            return []
        again = bare if bare.isupper() and index else bare.lower()
        others = {other.casefold(): other for at in own for other in self._runners_up(own, at)}
        others.pop(bare.casefold(), None)
        return [f"{bare} {again}"] * self._may_repeat(own, again) + [*others.values()]

    def _may_repeat(self, own: range, text: str) -> bool:
        """Whether the word could start once more, between the tokens on either side of it."""
        frames = self._frames_of(max(0, own.start - 1), own.stop, from_the_start=not own.start)
        logits, _ = self._decoder.logits(frames + self._contexts[own.stop].predicted)
        token = to_tokens(text, self._decoder.tokens)[0]
        return bool(_log_softmax(logits)[:, token].max() > np.log(LEAST_REPEAT))

    def _runners_up(self, own: range, at: int) -> Iterator[str]:
        """What it nearly wrote in the word's place, from this token on: another word, or none."""
        emission, decoder = self._emissions[at], self._decoder
        if emission.probability > 1 - LEAST_RUNNER_UP:
            return
        summed = self._frames[emission.frame] + self._contexts[at].predicted
        (symbols,) = _log_softmax(decoder.logits(summed)[0])
        begun = "".join(decoder.pieces[each.token] for each in self._emissions[own.start : at])
        endings = {decoder.blank, *(next_.token for next_ in self._emissions[own.stop :][:1])}
        for token in np.flatnonzero(symbols > np.log(LEAST_RUNNER_UP)).tolist():
            if token in endings:
                yield begun.removeprefix("▁")
            elif token != emission.token:
                start = begun + decoder.pieces[token]
                if start[0] == "▁" and start[1:].isalpha():
                    yield start[1:] + self._rest_of_word(at, token)

    def _rest_of_word(self, at: int, token: int) -> str:
        """How it would have gone on, had it chosen this token."""
        emission, decoder = self._emissions[at], self._decoder
        frames = self._frames[emission.frame + emission.duration :]
        steps = decoder.greedy(frames, decoder.after(self._contexts[at], token))
        return "".join(takewhile(str.isalpha, (decoder.pieces[step.token] for step, _ in steps)))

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


class Window:
    """Some frames, and the forward sum over every way to spread a reading's tokens over them.

    Readings start alike, so the networks run once for each start. `contexts` are those that the
    predictor gave before and after each token that was `written`.
    """

    def __init__(
        self, decoder: Decoder, frames: Samples, written: Sequence[int], contexts: Sequence[Context]
    ) -> None:
        self._decoder, self._count = decoder, len(frames)
        self._with_silence = np.vstack([frames, np.zeros_like(frames[:1])])
        self._contexts = {tuple(written[:at]): context for at, context in enumerate(contexts)}
        self._rows: dict[tuple[int, ...], tuple[Samples, Samples, Samples]] = {}

    def fit(self, tokens: Sequence[int]) -> Likelihood:
        blank, durations = self._decoder.blank, self._decoder.durations
        reached = np.full(self._count + max(durations), -np.inf)
        reached[0], prior = 0.0, 0.0
        for at, token in enumerate([*tokens, None]):
            symbols, skips, priors = self._row(tuple(tokens[:at]))
            _add_blanks(reached, symbols[:, blank, None] + skips, durations)
            if token is not None:
                reached = _emit(reached, symbols[:, token, None] + skips, durations)
                prior += priors[token]
        return Likelihood(float(np.logaddexp.reduce(reached[self._count :])), float(prior))

    def _row(self, start: tuple[int, ...]) -> tuple[Samples, Samples, Samples]:
        """After these tokens: each frame's next symbol and skip, and the token with no audio."""
        decoder = self._decoder
        if start not in self._contexts:
            self._contexts[start] = decoder.after(self._contexts[start[:-1]], start[-1])
        if start not in self._rows:
            logits, skips = decoder.logits(self._with_silence + self._contexts[start].predicted)
            priors = _log_softmax(logits[-1, : decoder.blank])
            self._rows[start] = _log_softmax(logits[:-1]), _log_softmax(skips[:-1]), priors
        return self._rows[start]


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
