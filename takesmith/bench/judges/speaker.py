"""Whether a take sounds like its reference clip, and like one speaker throughout."""

from takesmith.bench.judges.base import Judge, Measured
from takesmith.engine.audio import SCORING_RATE, Samples
from takesmith.engine.audio.clips import ClipCache
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer
from takesmith.engine.scoring import speaker
from takesmith.engine.scoring.repos import SPEAKER


class Speaker(Judge):
    model = str(SPEAKER)

    def __init__(self, name: str, renderer: Renderer) -> None:
        super().__init__(name, renderer)
        self._encoder = speaker.load(renderer.runtime.for_scorers())
        self._clips = ClipCache(self._encoder.embed, SCORING_RATE)

    def objection(self, order: Order) -> str | None:
        chose = order.settings.weights.get("speaker") and order.settings.search.chooses
        return "the same model chose the take" if chose else None

    def listen(self, order: Order, audio: Samples) -> Measured:
        half = len(audio) // 2
        steadiness = self._encoder.similarity(audio[:half], audio[half:])
        measured = {} if steadiness is None else {self.column: steadiness}
        clip = self._clips.get(order)
        if clip is not None and (take := self._encoder.embed(audio)) is not None:
            measured["speaker_similarity"] = float(clip @ take)
        return measured
