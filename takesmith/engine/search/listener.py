"""Scoring the prefixes of one passage: their style, and the words that are heard in them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from takesmith.engine.audio import SCORING_RATE, Audio, padded, resample
from takesmith.engine.audio.levels import sound_ends_s
from takesmith.engine.order import Order
from takesmith.engine.scoring.protocol import (
    Excerpt,
    Recogniser,
    RecogniserInput,
    Style,
    StyleScorer,
    Word,
)
from takesmith.engine.scoring.reward import quality, reward
from takesmith.engine.scoring.transcript import lost, shifted, splice
from takesmith.engine.scoring.words import Target
from takesmith.engine.search.batching import Call
from takesmith.engine.search.prefix import Prefix, Transcript
from takesmith.engine.take import Scores

EDGE_S = 0.12  # a word that ends this near a prefix's edge may be unfinished
CONTEXT_S = 1.6  # of the parent's audio, heard again before a candidate's own
GRID_S = 0.04  # windows start on this grid, which holds the scorers' frames
# Recognisers mishear speech that touches the ends of its clip, and a lone word most of all.
PADDING_S = 0.16
# After a line that does not sound finished, they guess the next word. It gives itself away by
# having too little sound to be a word, or little sound and a low probability.
NO_ROOM_S, LITTLE_ROOM_S, UNSURE = 0.25, 0.45, 0.65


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
    usual: dict[str, float] | None = field(default=None, kw_only=True)  # the voice's own delivery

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
            self._rate(prefix, style)

    def _rate(self, prefix: Prefix, style: Style) -> None:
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
            usual=self.usual,
        )

    async def hear(self, prefixes: Sequence[Prefix], context_s: float = CONTEXT_S) -> None:
        """Give each prefix its words: those of a recent window, after its parent's earlier ones."""
        if self.recogniser is None or not prefixes:
            return
        starts = [self._window_start(prefix, context_s) for prefix in prefixes]
        windows = [p.audio(round(s * self.rate)) for p, s in zip(prefixes, starts, strict=True)]
        transcripts, unheard = await self.transcribe(windows), []
        for prefix, start_s, window, words in zip(
            prefixes, starts, windows, transcripts, strict=True
        ):
            if start_s and prefix.parent and prefix.parent.heard:
                earlier, later = prefix.parent.heard.words, shifted(words, start_s)
                if lost(earlier, later, start_s):
                    unheard.append(prefix)
                    continue
                words = splice(earlier, later, start_s, prefix.fork / self.rate - CONTEXT_S / 4)
            if prefix.final:
                prefix.heard = self.check(words, window, start_s, whole=not start_s)
            else:
                prefix.heard = self._check_prefix(words, prefix.length / self.rate, not start_s)
            if prefix.style.given_words:
                self._rate(prefix, prefix.style.with_words(prefix.heard.words))
        await self.hear(unheard, 2 * context_s)

    async def transcribe(self, clips: Sequence[Audio]) -> list[list[Word]]:
        assert self.recogniser is not None
        padding, language = round(PADDING_S * SCORING_RATE), self.order.language
        batch = [
            RecogniserInput(padded(resample(clip, self.rate), padding), language) for clip in clips
        ]
        if self.on_gpu or self.order.settings.exhaustive:
            transcripts: Sequence[list[Word]] = self.recogniser.transcribe(batch)
        else:
            transcripts = await Call(self.recogniser.transcribe, batch)
        return [shifted(words, -PADDING_S) for words in transcripts]

    def _check_prefix(self, words: list[Word], edge_s: float, whole: bool) -> Transcript:
        """Align with the start of the text, since the speech goes on past the edge."""
        words = [word for word in words if word.end_s <= edge_s - EDGE_S]
        alignment = self.target.check([word.text for word in words], final=False)
        leading_in = not words and edge_s <= self.lead_in_s
        return Transcript(words, alignment, 0.0 if leading_in else alignment.wer, whole)

    def check(
        self, words: list[Word], audio: Audio, start_s: float = 0, *, whole: bool
    ) -> Transcript:
        """Align with all of the text. The audio runs from `start_s` to the passage's end."""
        alignment = self.target.check([word.text for word in words], final=True)
        last = alignment.faults[-1] if alignment.faults else None
        if last and not last.target and last.heard == range(len(words) - 1, len(words)):
            room_s = start_s + sound_ends_s(audio, self.rate) - words[-1].start_s
            if room_s < (LITTLE_ROOM_S if words[-1].confidence < UNSURE else NO_ROOM_S):
                return self.check(words[:-1], audio, start_s, whole=whole)
        return Transcript(words, alignment, alignment.wer, whole)

    async def hear_whole(self, audio: Audio) -> Transcript:
        (words,) = await self.transcribe([audio])
        return self.check(words, audio, whole=True)

    async def assess(self, audio: Audio, heard: Transcript | None, phones: float | None) -> Scores:
        """Score a finished passage, in the same way whichever method found it."""
        measured = Style()
        if self.scorer and len(audio):
            excerpt = Excerpt(
                self.order, resample(audio, self.rate), phones=phones, usual=self.usual
            )
            (measured,) = self.scorer.score([excerpt])
        if self.recogniser is None:
            style = quality(measured.terms, self.order.settings.weights)
            return Scores(style=style, reward=style, terms=measured.terms)
        # Windows can mishear what the whole makes plain, so no take is flagged on their word.
        if heard is None or (heard.alignment.errors and not heard.whole):
            heard = await self.hear_whole(audio)
        terms = measured.with_words(heard.words).terms
        style = quality(terms, self.order.settings.weights)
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
            word_times=tuple((w.start_s, w.end_s) for w in heard.words for _ in w.text.split()),
        )
