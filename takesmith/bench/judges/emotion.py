"""How high the emotion that the direction names ranks among those heard in the take."""

import re

from takesmith.bench.judges.base import Judge, Measured
from takesmith.engine.audio import Samples
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer
from takesmith.engine.scoring import emotion
from takesmith.engine.scoring.repos import EMOTIONS

_ADJECTIVES = {
    "Affection": "affectionate tender loving",
    "Amusement": "amused",
    "Anger": "angry furious",
    "Astonishment_Surprise": "astonished surprised",
    "Contentment": "calm content",
    "Disgust": "disgusted",
    "Elation": "elated excited happy",
    "Fatigue_Exhaustion": "exhausted tired weary",
    "Fear": "afraid fearful frightened scared",
    "Sadness": "sad",
}
NAMES = {word: name for name in EMOTIONS for word in name.lower().split("_") if len(word) > 3}
NAMES |= {word: name for name, words in _ADJECTIVES.items() for word in words.split()}


class Emotion(Judge):
    def __init__(self, name: str, renderer: Renderer) -> None:
        super().__init__(name, renderer)
        self._judge = emotion.load(renderer.runtime.for_scorers())
        self.model = self._judge.version

    def objection(self, order: Order) -> str | None:
        return None if named_emotion(order) else "the direction names no emotion"

    def listen(self, order: Order, audio: Samples) -> Measured:
        return {self.column: self._judge.rank_percentile(audio, named_emotion(order))}

    def note(self, order: Order, measured: Measured) -> str:
        absent = " has no head" if measured[self.column] is None else ""
        return named_emotion(order) + absent


def named_emotion(order: Order) -> str:
    """The first in the direction, leaving out what follows a negation in its clause."""
    asked = re.sub(r"\b(not|never|no|without)\b[^,.;]*", "", (order.line.direction or "").lower())
    return next((NAMES[word] for word in re.findall(r"\w+", asked) if word in NAMES), "")
