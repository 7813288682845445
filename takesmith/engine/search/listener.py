"""Scoring the prefixes of one passage: their style, and the words that are heard in them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from takesmith.engine.audio import Audio, resample
from takesmith.engine.order import Order
from takesmith.engine.scoring.protocol import Excerpt, Recogniser, Speech, StyleScorer, Word
from takesmith.engine.scoring.reward import quality, reward
from takesmith.engine.scoring.transcript import shifted, splice
from takesmith.engine.scoring.words import Target
from takesmith.engine.search.batching import Call
from takesmith.engine.search.prefix import Heard, Prefix
from takesmith.engine.take import Scores

EDGE_S = 0.12  # a word that ends this near a prefix's edge may be unfinished
CONTEXT_S = 1.6  # of the parent's audio, heard again before a candidate's own
GRID_S = 0.04  # windows start on this grid, which holds the scorers' frames


@dataclass(frozen=True)
class Listener:
    order: Order
    target: Target
    rate: int
    recogniser: Recogniser | None
    scorer: StyleScorer | None
    lead_in_s: float = 0.0
    # On a GPU a call costs the same for one row as for sixteen, but its results depend on the
    # batch's shape. So there all rows are heard at once, and never with another line's.
    on_gpu: bool = field(default=False, kw_only=True)

    def _window_start(self, prefix: Prefix, context_s: float) -> float:
        if self.order.settings.exhaustive:
            return 0.0
        return max(0.0, math.floor((prefix.fork / self.rate - context_s) / GRID_S + 0.5) * GRID_S)

    def measure(self, prefixes: Sequence[Prefix]) -> None:
        """Give each prefix its style terms and its quality."""
        if self.scorer is None or not prefixes:
            return
        excerpts = [self._excerpt(prefix, self.scorer.context_s) for prefix in prefixes]
        styles = self.scorer.score(excerpts)
        for prefix, style in zip(prefixes, styles, strict=True):
            prefix.style, prefix.quality = style, quality(style.terms, self.order.settings.weights)

    def _excerpt(self, prefix: Prefix, context_s: float) -> Excerpt:
        exhaustive, start_s = self.order.settings.exhaustive, self._window_start(prefix, context_s)
        audio = prefix.audio() if exhaustive else prefix.sketch(round(start_s * self.rate))
        return Excerpt(
            self.order,
            resample(audio, self.rate),
            start_s=start_s,
            fresh_s=0.0 if exhaustive else prefix.fork / self.rate,
            final=prefix.final,
            carried=None if exhaustive or prefix.parent is None else prefix.parent.style.carry,
            phones=prefix.source.phones,
        )

    async def hear(self, prefixes: Sequence[Prefix]) -> None:
        """Give each prefix its words: those of a recent window, after its parent's earlier ones."""
        if self.recogniser is None or not prefixes:
            return
        starts = [self._window_start(prefix, CONTEXT_S) for prefix in prefixes]
        windows = [p.audio(round(s * self.rate)) for p, s in zip(prefixes, starts, strict=True)]
        transcripts = await self.transcribe(windows)
        for prefix, start_s, words in zip(prefixes, starts, transcripts, strict=True):
            if start_s and prefix.parent and prefix.parent.heard:
                earlier, later = prefix.parent.heard.words, shifted(words, start_s)
                words = splice(earlier, later, start_s, prefix.fork / self.rate - CONTEXT_S / 4)
            edge_s = None if prefix.final else prefix.length / self.rate
            prefix.heard = self.check(words, edge_s, whole=not start_s)

    async def transcribe(self, clips: Sequence[Audio]) -> Sequence[list[Word]]:
        assert self.recogniser is not None
        batch = [Speech(resample(clip, self.rate), self.order.language) for clip in clips]
        if self.on_gpu or self.order.settings.exhaustive:
            return self.recogniser.transcribe(batch)
        return await Call(self.recogniser.transcribe, batch)

    def check(self, words: list[Word], edge_s: float | None = None, *, whole: bool) -> Heard:
        """Align with the text: with all of it, unless the speech goes on past an edge."""
        if edge_s is not None:
            words = [word for word in words if word.end_s <= edge_s - EDGE_S]
        alignment = self.target.check([word.text for word in words], final=edge_s is None)
        leading_in = not words and edge_s is not None and edge_s <= self.lead_in_s
        return Heard(words, alignment, 0.0 if leading_in else alignment.wer, whole)

    async def assess(self, audio: Audio, heard: Heard | None, phones: float | None) -> Scores:
        """Score a finished passage, in the same way whichever method found it."""
        terms = {}
        if self.scorer and len(audio):
            excerpt = Excerpt(self.order, resample(audio, self.rate), phones=phones)
            terms = self.scorer.score([excerpt])[0].terms
        style = quality(terms, self.order.settings.weights)
        if self.recogniser is None:
            return Scores(style=style, reward=style, terms=terms)
        # Windows can mishear what the whole makes plain, so no take is flagged on their word.
        if heard is None or (heard.alignment.errors and not heard.whole):
            heard = self.check((await self.transcribe([audio]))[0], whole=True)
        return Scores(
            hypothesis=heard.hypothesis,
            wer=heard.wer,
            cer=self.target.cer([word.text for word in heard.words]),
            word_errors=heard.alignment.errors,
            words=heard.alignment.length,
            wrong_words=heard.alignment.wrong_words,
            style=style,
            reward=reward(style, heard.wer),
            terms=terms,
        )
