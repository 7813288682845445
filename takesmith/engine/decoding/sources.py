"""Where the tokens of a line's rows come from: sampling, or a deterministic decoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Protocol

from takesmith.engine.decoding.masks import Mask
from takesmith.engine.decoding.options import TokenOptions
from takesmith.engine.decoding.rounds import Round
from takesmith.engine.decoding.sampling import Noise, Sampler
from takesmith.engine.decoding.teacher import Teacher


@dataclass(frozen=True)
class Stretch:
    """One row's next tokens. The end token is not among them."""

    tokens: Sequence[int]
    ended: bool
    log_likelihood: float | None = None
    rounds: tuple[dict[str, float], ...] = ()


class TokenSource(Protocol):
    def take(self, count: int) -> list[Stretch]:
        """Up to `count` more tokens for every row."""

    def fork(self, parents: Sequence[int]) -> None: ...


class Sampled:
    """Rows that sample side by side. Ended ones stay in the batch, so its shape never changes."""

    def __init__(
        self,
        teacher: Teacher,
        prompt: Sequence[int],
        options: TokenOptions,
        noise: Noise,
        rows: int,
    ) -> None:
        self._teacher, self._noise = teacher, noise
        self._sample = Sampler(options.temperature, options.top_k, options.top_p)
        self._mask = Mask(teacher.ends, 0, options.min_tokens)
        self._context, reading = teacher.start([prompt])
        self._logits = reading.logits
        self._said: list[list[int]] = [[]]
        self._ended = [False]
        self.fork([0] * rows)

    def fork(self, parents: Sequence[int]) -> None:
        self._context.fork(parents)
        self._logits = self._logits[list(parents)]
        self._said = [self._said[parent].copy() for parent in parents]
        self._ended = [self._ended[parent] for parent in parents]

    def take(self, count: int) -> list[Stretch]:
        starts = [len(said) for said in self._said]
        log_probs: list[list[float]] = [[] for _ in starts]
        for _ in range(count):
            if all(self._ended):
                break
            for row, (token, log_prob) in enumerate(self._step()):
                self._ended[row] |= token in self._teacher.ends
                if not self._ended[row]:
                    self._said[row].append(token)
                    log_probs[row].append(log_prob)
        return [
            Stretch(said[start:], ended, fmean(found) if found else None)
            for said, start, ended, found in zip(
                self._said, starts, self._ended, log_probs, strict=True
            )
        ]

    def _step(self) -> list[tuple[int, float]]:
        logits = self._mask.apply(self._logits, self._said)
        picked = self._sample(logits, self._noise.draw().to(logits.device))
        tokens, log_probs = picked.tolist(), logits.log_softmax(-1).gather(1, picked[:, None])
        self._logits = self._teacher.step(self._context, tokens).logits
        return list(zip(tokens, log_probs[:, 0].tolist(), strict=True))


class Decoded:
    """The one row of a deterministic decoder, whose rounds may run ahead of what is taken."""

    def __init__(self, rounds: Iterator[Round], ends: frozenset[int]) -> None:
        self._rounds, self._ends = rounds, ends
        self._waiting: list[int] = []
        self._ended = False

    def fork(self, parents: Sequence[int]) -> None:
        """Its one row is its own parent."""

    def take(self, count: int) -> list[Stretch]:
        measures = []
        while len(self._waiting) < count and (found := next(self._rounds, None)):
            self._ended = found.tokens[-1] in self._ends
            self._waiting += found.tokens[:-1] if self._ended else found.tokens
            measures.append(found.measures)
        tokens, self._waiting = self._waiting[:count], self._waiting[count:]
        ended = self._ended and not self._waiting
        return [Stretch(tokens, ended, rounds=tuple(filter(None, measures)))]
