"""Word errors, by a recogniser that the search did not use."""

from typing import cast

from takesmith.bench.judges.base import Judge, Measured
from takesmith.bench.metrics import column_prefix
from takesmith.engine.audio import Samples
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime.hub import Repo
from takesmith.engine.scoring.protocol import Recogniser, RecogniserInput
from takesmith.engine.scoring.recognisers import REPOS
from takesmith.engine.scoring.words import NORMALISER_VERSION, Target
from takesmith.engine.settings import RecogniserName


class Words(Judge):
    def __init__(self, name: str, renderer: Renderer) -> None:
        super().__init__(name, renderer)
        self._prefix = column_prefix(name)
        self._recogniser, repo = self.load(renderer)
        self.model = str(repo)

    def load(self, renderer: Renderer) -> tuple[Recogniser, Repo]:
        name = cast(RecogniserName, self.name)
        return renderer.models.recogniser(name), REPOS[name]

    @property
    def version(self) -> str:
        return f"{self.model}, normaliser {NORMALISER_VERSION}"

    def objection(self, order: Order) -> str | None:
        chose = order.settings.recogniser == self.name and order.settings.search.chooses
        return "the same recogniser chose the take" if chose else None

    def listen(self, order: Order, audio: Samples) -> Measured:
        speech = RecogniserInput(audio, order.language, timed=False)
        words = self._recogniser.transcribe([speech])[0] if len(audio) else []
        return {"heard": [word.text for word in words]}

    def score(self, order: Order, measured: Measured) -> dict[str, float | None]:
        target = Target(order.speech)
        check = target.check(measured["heard"], final=True)
        scores = {
            "wer": check.wer,
            "cer": target.cer(measured["heard"]),
            "word_errors": check.errors,
            "words": check.length,
        }
        return {self._prefix + name: value for name, value in scores.items()}

    def note(self, order: Order, measured: Measured) -> str:
        return " ".join(measured["heard"])
