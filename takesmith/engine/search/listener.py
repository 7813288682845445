"""Scoring the prefixes of one passage: their style, and the words that are heard in them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from takesmith.engine.audio import EMPTY, SCORING_RATE, Audio, Samples, join, padded, resample
from takesmith.engine.audio.levels import FRAME_S, levels, sounding_frames
from takesmith.engine.catalog import PROFILES
from takesmith.engine.models.protocol import PendingChunk
from takesmith.engine.order import Order
from takesmith.engine.scoring.protocol import (
    Excerpt,
    FindFlaws,
    Recogniser,
    RecogniserInput,
    Style,
    StyleScorer,
    Word,
)
from takesmith.engine.scoring.reward import quality, word_scores
from takesmith.engine.scoring.transcript import ends_in_repeat, lost, shifted, splice
from takesmith.engine.scoring.words import Target
from takesmith.engine.search.batching import Call
from takesmith.engine.search.prefix import Prefix, Transcript
from takesmith.engine.take import Flaw, Scores

EDGE_S = 0.12  # a word that ends this near a prefix's edge may be unfinished
CONTEXT_S = 1.6  # of the parent's audio, heard again before a candidate's own
AHEAD_S = 0.3  # a word is surely heard whole if the hearing went on this long after it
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
    find_flaws: FindFlaws | None = field(default=None, kw_only=True)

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
        contour = self._estimate(prefix, start_s)
        audio = prefix.audio(round(start_s * self.rate)) if contour is None else EMPTY
        return Excerpt(
            self.order,
            resample(audio, self.rate),
            start_s=start_s,
            fresh_s=0.0 if exhaustive else prefix.fork / self.rate,
            final=prefix.final,
            carried=None if exhaustive or prefix.parent is None else prefix.parent.style.carry,
            phones=prefix.source.phones,
            usual=self.usual,
            contour=contour,
        )

    def _estimate(self, prefix: Prefix, start_s: float) -> Samples | None:
        source, profile = prefix.source, PROFILES.get(self.order.settings.profile or "")
        is_enough = profile and profile.takes_contours and not self.order.settings.exhaustive
        if is_enough and isinstance(source, PendingChunk) and source.contour:
            return source.contour(start_s)
        return None

    async def hear(self, prefixes: Sequence[Prefix], context_s: float = CONTEXT_S) -> None:
        """Give each prefix its words: those of a recent window, after its parent's earlier ones."""
        prefixes = [prefix for prefix in prefixes if self.recogniser and not self._recall(prefix)]
        if not prefixes:
            return
        starts = [self._window_start(prefix, context_s) for prefix in prefixes]
        windows = [
            join(
                [
                    prefix.audio(round(start_s * self.rate)),
                    EMPTY if prefix.final else prefix.chunk.ahead,
                ]
            )
            for prefix, start_s in zip(prefixes, starts, strict=True)
        ]
        transcripts, unheard = await self.transcribe(windows), []
        for prefix, start_s, words in zip(prefixes, starts, transcripts, strict=True):
            if start_s and prefix.parent and prefix.parent.heard:
                earlier, later = prefix.parent.heard.words, shifted(words, start_s)
                if lost(earlier, later, start_s):
                    unheard.append(prefix)
                    continue
                words = splice(earlier, later, start_s, prefix.fork / self.rate - CONTEXT_S / 4)
            self._accept(prefix, words, prefix.length + len(prefix.chunk.ahead), not start_s)
        await self.hear(unheard, 2 * context_s)

    def _recall(self, prefix: Prefix) -> bool:
        """Give it the words that were heard ahead of its parent, if they reach far enough."""
        heard = prefix.parent and prefix.parent.heard
        if not (heard and prefix.chunk.continues):
            return False
        margin = min(len(prefix.chunk.ahead), round(AHEAD_S * self.rate))
        # At the cap, what lies ahead will never be said.
        if heard.heard_to < prefix.length + margin or (prefix.final and margin):
            return False
        self._accept(prefix, [*heard.words, *heard.ahead], heard.heard_to, heard.whole)
        return True

    def _accept(self, prefix: Prefix, words: list[Word], heard_to: int, whole: bool) -> None:
        start_s = self._window_start(prefix, CONTEXT_S)
        ending = prefix.audio(round(start_s * self.rate))
        if prefix.final:
            prefix.heard = self.check(words, ending, start_s, whole=whole)
        else:
            edge_s = prefix.length / self.rate
            count = sum(word.end_s <= edge_s - EDGE_S for word in words)
            heard = self.check(words[:count], ending, start_s, whole=whole, final=False)
            wer = 0.0 if not heard.words and edge_s <= self.lead_in_s else heard.wer
            prefix.heard = replace(
                heard, wer=wer, ahead=words[len(heard.words) :], heard_to=heard_to
            )
        if prefix.style.given_words:
            self._rate(prefix, prefix.style.with_words(prefix.heard.words))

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

    def check(
        self,
        words: list[Word],
        audio: Audio,
        start_s: float = 0,
        *,
        whole: bool,
        final: bool = True,
    ) -> Transcript:
        """Align with all of the text, or with its start if the speech goes on past the audio.

        The audio runs from `start_s` to the edge.
        """
        alignment = self.target.check([word.text for word in words], final=final)
        last = alignment.faults[-1] if alignment.faults else None
        is_extra = last and not last.target and last.heard == range(len(words) - 1, len(words))
        is_guess = is_extra and not ends_in_repeat(words)
        if is_guess and (final or alignment.length >= len(self.target.words)):
            sound_ends_s = FRAME_S * sounding_frames(levels(audio, self.rate)).stop
            room_s = start_s + sound_ends_s - words[-1].start_s
            if room_s < (LITTLE_ROOM_S if words[-1].confidence < UNSURE else NO_ROOM_S):
                return self.check(words[:-1], audio, start_s, whole=whole, final=final)
        return Transcript(self.target, words, alignment, alignment.wer, whole)

    async def hear_whole(self, audio: Audio) -> Transcript:
        (words,) = await self.transcribe([audio])
        return self.check(words, audio, whole=True)

    def flaws(self, audio: Audio, heard: Transcript | None) -> tuple[Flaw, ...]:
        """Where the sound of a finished passage is spoiled."""
        if not (self.find_flaws and len(audio)):
            return ()
        return self.find_flaws(audio, self.rate, self.order, heard.words if heard else None)

    async def assess(
        self,
        audio: Audio,
        heard: Transcript | None,
        phones: float | None,
        flaws: tuple[Flaw, ...] | None = None,
    ) -> Scores:
        """Score a finished passage, in the same way whichever method found it.

        `flaws` are those that the search has found in it already, if it looked.
        """
        measured = Style()
        if self.scorer and len(audio):
            excerpt = Excerpt(
                self.order, resample(audio, self.rate), phones=phones, usual=self.usual
            )
            (measured,) = self.scorer.score([excerpt])
        # Windows can mishear what the whole makes plain, so no take is flagged on their word.
        is_unsure = heard and not heard.whole and (heard.alignment.errors or heard.doubtful)
        if self.recogniser and (heard is None or is_unsure):
            heard, flaws = await self.hear_whole(audio), None
        terms = measured.with_words(heard.words).terms if heard else measured.terms
        style = quality(terms, self.order.settings.weights)
        flaws = self.flaws(audio, heard) if flaws is None else flaws
        scores = Scores(style=style, reward=style, terms=terms, flaws=flaws)
        if heard is None:
            return scores
        seconds = len(audio) / self.rate
        places = tuple(each.mismatch(self.target, heard.words, seconds) for each in heard.doubtful)
        scores = replace(scores, mismatches=places)
        return word_scores(scores, self.target, heard.words, heard.alignment)
