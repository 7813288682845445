"""What every judge does."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from takesmith.bench.judges import JUDGES
from takesmith.engine.audio import Samples
from takesmith.engine.order import Order

if TYPE_CHECKING:
    from takesmith.engine.renderer import Renderer

Measured = dict[str, Any]
Hear = Callable[
    ["Judge"], Measured
]  # what a judge finds in the take, kept from before if it can be


class Judge(ABC):
    """Listening is slow, so what it finds is kept. Scoring is quick, and can be done again."""

    model: str  # changes whenever `listen` could find something else

    def __init__(self, name: str, renderer: "Renderer") -> None:
        self.name = name
        self.column = JUDGES[name].column

    @property
    def version(self) -> str:
        """Changes whenever a score could come out differently."""
        return self.model

    def objection(self, order: Order) -> str | None:
        """Why this judge cannot score the order's take."""
        return None

    @abstractmethod
    def listen(self, order: Order, audio: Samples) -> Measured:
        """Measure audio at SCORING_RATE. The result must be JSON."""

    def measure(self, order: Order, hear: Hear) -> Measured:
        """What `score` is given. A judge that consults other judges overrides this."""
        return hear(self)

    def score(self, order: Order, measured: Measured) -> dict[str, float | None]:
        return measured

    def note(self, order: Order, measured: Measured) -> str | None:
        """What was heard, or why there is no score."""
        return None if measured else "too little speech"
