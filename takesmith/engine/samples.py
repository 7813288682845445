"""Text on which a voice's own delivery is measured. It is part of no script and no study."""

from takesmith.engine.line import Line
from takesmith.engine.order import Order
from takesmith.engine.settings import Settings

_ENGLISH = (
    "My neighbour keeps bees behind the old mill.",
    "Were you really away all morning?",
    "Nine long days went by, and then the rain began.",
    "Put the basket down and come inside!",
    "Nobody will remember where we were.",
    "The young man was alone by the river.",
)
# Every voice can read numbers, in its own language.
_NUMBERS = ("21, 347.", "1584?", "96, 60, 702.", "8019!", "55, 13, 470.", "2938.")


def sample_orders(order: Order, seed: int = 0) -> list[Order]:
    """Undirected sentences in the order's voice, whatever its method and seed."""
    voice = order.settings.model_dump(include={"model", "model_dir", "voice", "options"})
    settings = Settings(**voice, method="single", n=1, seed=seed)
    texts = _ENGLISH if order.language == "en" else _NUMBERS
    of_voice = order.line.model_dump(include={"language", "voice_text"})
    lines = (Line(id="sample", text=text, **of_voice) for text in texts)
    return [Order(line, settings, order.clip) for line in lines]
