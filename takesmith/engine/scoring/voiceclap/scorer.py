"""The terms of the `voiceclap` profile for each candidate."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoTokenizer

from takesmith.engine.audio import SCORING_RATE
from takesmith.engine.audio.clips import ClipCache
from takesmith.engine.models.moss.script import onsets
from takesmith.engine.models.moss.spec import script_of
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.checkpoints import build_from_folder, loading, read_checkpoint
from takesmith.engine.scoring import repos, speaker
from takesmith.engine.scoring.protocol import Excerpt, Style
from takesmith.engine.scoring.voiceclap.bursts import Burst, BurstDetector, burst_term
from takesmith.engine.scoring.voiceclap.towers import Head, Towers
from takesmith.engine.settings import Settings

HEADS = {
    "genuineness": (repos.GENUINENESS, "genuineness_head.pt", 6),
    "blend": (repos.BLEND, "blend_head_commercial.pt", 10),
}
MAX_QUERY_CHARS = 600
QUOTATION = re.compile(r'["“„«][^"“”«»]*["”“»]')


def style_query(order: Order) -> str:
    """The direction and the acting cues, without anything that is said."""
    asked = [cue.text for cue in order.speech.cues]
    query = QUOTATION.sub(" ", " ".join([order.line.direction or "", *asked]))
    query = re.sub(rf"(?<!\w){re.escape(order.speech.spoken)}(?!\w)", " ", query)
    return " ".join(query.split())[:MAX_QUERY_CHARS]


@dataclass(frozen=True)
class Carry:
    """What a prefix hands on, so that its children need to hear only their last seconds."""

    total: Tensor  # the windows' embeddings, each weighted by the seconds that were new in it
    bursts: tuple[Burst, ...] = ()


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
    context_s = 1.6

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
        # The tower takes no lengths, so padding, or another line's audio, could move a score.
        groups = defaultdict(list)
        for index, excerpt in enumerate(batch):
            groups[id(excerpt.order), len(excerpt.audio)].append(index)
        styles: dict[int, Style] = {}
        for group in groups.values():
            styles.update(zip(group, self._styles([batch[i] for i in group]), strict=True))
        return [styles[index] for index in range(len(batch))]

    def _styles(self, excerpts: list[Excerpt]) -> list[Style]:
        audio = torch.stack([torch.as_tensor(e.audio) for e in excerpts]).to(self._towers.device)
        totals = [*map(_total, excerpts, self._towers.hear(audio))]
        embeddings = normalize(torch.stack(totals))
        terms = {name: head(embeddings) for name, head in self._heads.items()}
        if query := style_query(excerpts[0].order):
            terms["style"] = self._towers.style(embeddings, query)
        rows = torch.stack(list(terms.values()), 1).tolist()
        return [
            self._with_options(excerpt, samples, dict(zip(terms, row, strict=True)), Carry(total))
            for excerpt, samples, row, total in zip(excerpts, audio, rows, totals, strict=True)
        ]

    def _with_options(
        self, excerpt: Excerpt, audio: Tensor, terms: dict[str, float], carry: Carry
    ) -> Style:
        order, optional = excerpt.order, {}
        if self._likeness:
            optional["speaker"] = self._likeness(order, audio)
        if self._detector and (requests := onsets(script_of(order) or [], "burst")):
            found = self._detector.find(audio, excerpt.start_s)
            carry = replace(carry, bursts=_all_bursts(excerpt, found))
            edge_s = math.inf if excerpt.final else _edge_s(excerpt)
            optional["burst"] = burst_term(requests, carry.bursts, edge_s)
        return Style(terms | {k: v for k, v in optional.items() if v is not None}, carry)


def _all_bursts(excerpt: Excerpt, found: list[Burst]) -> tuple[Burst, ...]:
    if not excerpt.start_s:
        return tuple(found)
    # What sounds as the window opens began earlier, and the parent heard it begin.
    seam_s = excerpt.start_s + 0.2
    earlier = [burst for burst in excerpt.carried.bursts if burst.start_s < seam_s]
    return (*earlier, *(burst for burst in found if burst.start_s >= seam_s))


def _edge_s(excerpt: Excerpt) -> float:
    return excerpt.start_s + len(excerpt.audio) / SCORING_RATE


def _total(excerpt: Excerpt, embedding: Tensor) -> Tensor:
    if not excerpt.start_s:  # the whole prefix was heard at once
        return embedding * max(_edge_s(excerpt), 0.01)
    return excerpt.carried.total.add(embedding, alpha=_edge_s(excerpt) - excerpt.fresh_s)


def load(settings: Settings, runtime: Runtime) -> VoiceClap:
    with loading(repos.VOICECLAP.name):
        folder = repos.VOICECLAP.fetch("*.json", "*.py", "*.safetensors", "*.txt", "*.npz")
        model = build_from_folder(folder, dtype=torch.float32).to(runtime.device)
        towers = Towers(model, AutoTokenizer.from_pretrained(folder, trust_remote_code=False))
        heads = {
            name: Head(read_checkpoint(repo.fetch(file) / file), top, runtime.device)
            for name, (repo, file, top) in HEADS.items()
        }
    likeness = Likeness(speaker.load(runtime)) if settings.weights.get("speaker") else None
    detector = BurstDetector.load(towers) if settings.weights.get("burst") else None
    return VoiceClap(towers, heads, likeness, detector)
