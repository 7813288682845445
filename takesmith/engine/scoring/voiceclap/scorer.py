"""The terms of the `voiceclap` profile for each candidate."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import AutoTokenizer

from takesmith.engine.audio import SCORING_RATE
from takesmith.engine.audio.clips import ClipCache
from takesmith.engine.models.moss.script import onsets
from takesmith.engine.models.moss.spec import script_of
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.checkpoints import build_from_folder, loading, read_checkpoint
from takesmith.engine.scoring import repos, speaker
from takesmith.engine.scoring.protocol import Excerpt, Style, Word
from takesmith.engine.scoring.voiceclap.bursts import BurstDetector
from takesmith.engine.scoring.voiceclap.placement import burst_term
from takesmith.engine.scoring.voiceclap.towers import WINDOW, Head, Towers
from takesmith.engine.settings import MAX_SECONDS, Settings

HEADS = {
    "genuineness": (repos.GENUINENESS, "genuineness_head.pt", 6),
    "blend": (repos.BLEND, "blend_head_commercial.pt", 10),
}
MAX_QUERY_CHARS = 600
SPEAKER_CONTEXT_S = 1.6  # the speaker is judged on the newest chunk, and this much before it
QUOTATION = re.compile(r'["“„«][^"“”«»]*["”“»]')


def style_query(order: Order) -> str:
    """The direction and the acting cues, without anything that is said."""
    asked = [cue.text for cue in order.speech.cues]
    query = QUOTATION.sub(" ", " ".join([order.line.direction or "", *asked]))
    query = re.sub(rf"(?<!\w){re.escape(order.speech.spoken)}(?!\w)", " ", query)
    return " ".join(query.split())[:MAX_QUERY_CHARS]


class Likeness:
    """How much a candidate sounds like the speaker of its order's clip."""

    def __init__(self, encoder: speaker.SpeakerEncoder) -> None:
        self._encoder, self._clips = encoder, ClipCache(encoder.embed, SCORING_RATE)

    def __call__(self, order: Order, audio: Tensor) -> float | None:
        wanted = self._clips.get(order)
        if wanted is None or (heard := self._encoder.embed(audio)) is None:
            return None
        return float(((heard @ wanted + 1) / 2).clamp(0, 1))


class VoiceClap:
    context_s = float(MAX_SECONDS)  # the whole prefix, as published; less would cost the same

    def __init__(
        self,
        towers: Towers,
        heads: dict[str, Head],
        likeness: Likeness | None = None,
        detector: BurstDetector | None = None,
    ) -> None:
        self._towers, self._heads = towers, heads
        self._likeness, self._detector = likeness, detector

    def applies(self, order: Order) -> bool:
        return True

    @torch.inference_mode()
    def score(self, batch: Sequence[Excerpt]) -> list[Style]:
        # Another line's audio could change the rounding, and a longer clip the number of windows.
        groups = defaultdict(list)
        for index, excerpt in enumerate(batch):
            groups[id(excerpt.order), max(0, len(excerpt.audio) - 1) // WINDOW].append(index)
        styles: dict[int, Style] = {}
        for group in groups.values():
            styles.update(zip(group, self._styles([batch[i] for i in group]), strict=True))
        return [styles[index] for index in range(len(batch))]

    def _styles(self, excerpts: list[Excerpt]) -> list[Style]:
        order = excerpts[0].order
        clips = [torch.as_tensor(each.audio, device=self._towers.device) for each in excerpts]
        embeddings = self._towers.hear(clips, exact=order.settings.exhaustive)
        terms = {name: head(embeddings) for name, head in self._heads.items()}
        if query := style_query(order):
            terms["style"] = self._towers.style(embeddings, query)
        rows = torch.stack(list(terms.values()), 1).tolist()
        return [
            self._with_options(excerpt, clip, dict(zip(terms, row, strict=True)))
            for excerpt, clip, row in zip(excerpts, clips, rows, strict=True)
        ]

    def _with_options(self, excerpt: Excerpt, audio: Tensor, terms: dict[str, float]) -> Style:
        if self._likeness:
            start = round(max(0, excerpt.fresh_s - SPEAKER_CONTEXT_S) * SCORING_RATE)
            terms |= _measured("speaker", self._likeness(excerpt.order, audio[start:]))
        script = script_of(excerpt.order) or []
        if not (self._detector and onsets(script, "burst")):
            return Style(terms)
        found = self._detector.find(audio)
        edge_s = math.inf if excerpt.final else len(audio) / SCORING_RATE

        def with_bursts(words: Sequence[Word] | None) -> dict[str, float]:
            return terms | _measured("burst", burst_term(script, found, words, edge_s))

        return Style(with_bursts(None), given_words=with_bursts)


def _measured(name: str, term: float | None) -> dict[str, float]:
    return {} if term is None else {name: term}


def load(settings: Settings, runtime: Runtime) -> VoiceClap:
    with loading(repos.VOICECLAP.name):
        folder = repos.VOICECLAP.fetch("*.json", "*.py", "*.safetensors", "*.txt", "*.npz")
        model = build_from_folder(folder, dtype=torch.float32).to(runtime.device)
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        towers = Towers(model, tokenizer, half_precision=runtime.device.startswith("cuda"))
        heads = {
            name: Head(read_checkpoint(repo.fetch(file) / file), top, runtime.device)
            for name, (repo, file, top) in HEADS.items()
        }
    likeness = Likeness(speaker.load(runtime)) if settings.weights.get("speaker") else None
    detector = BurstDetector.load(towers) if settings.weights.get("burst") else None
    return VoiceClap(towers, heads, likeness, detector)
