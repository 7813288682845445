"""Sounds such as a laugh, for the models that read a tag at the place where one is made."""

import re
from typing import NamedTuple

from takesmith.engine.models.server.spec import ServerOptions
from takesmith.engine.order import Order
from takesmith.engine.text.sounds import places_in
from takesmith.engine.text.speech import spoken_form

# Each model's own tags, by the words that writers use for the sound. It would say others aloud.
_COMMON = {
    "laugh": "laugh|giggl",
    "chuckle": "chuckl",
    "sigh": "sigh",
    "gasp": "gasp",
    "cough": "cough",
    "groan": "groan",
}
_CHATTERBOX = _COMMON | {"sniff": "sniff|sniffl", "shush": "shush", "clear throat": "throat|ahem"}
_ORPHEUS = _COMMON | {"sniffle": "sniff|sniffl", "yawn": "yawn"}
_TAGS = {
    "square": {f"[{name}]": stems for name, stems in _CHATTERBOX.items()},
    "angled": {f"<{name}>": stems for name, stems in _ORPHEUS.items()},
}
_MODELS = {"chatterbox.*turbo": "square", "orpheus": "angled"}


class Wording(NamedTuple):
    text: str
    direction: str | None  # without the sounds that have become tags


def with_tags(order: Order, options: ServerOptions) -> Wording:
    """The order's words, with a tag for each of its sounds that the model knows."""
    tags, speech = _tags_of(options), order.speech
    if not tags:
        return Wording(speech.spoken, order.line.direction)
    sounds, pieces = order.sounds, [*map(spoken_form, speech.words)]
    tagged = {sound.text: tag for sound in sounds if (tag := _tag_for(sound.text, tags))}
    for place, sound in reversed(places_in(speech, sounds)):
        pieces.insert(place, f" {tagged[sound]} " if sound in tagged else "")
    clauses = re.split("(?<=[,;]) ", order.line.direction or "")
    direction = " ".join(clause for clause in clauses if clause.rstrip(",;") not in tagged)
    return Wording(" ".join("".join(pieces).split()), direction.rstrip(",;") or None)


def _tags_of(options: ServerOptions) -> dict[str, str]:
    by_name = (kind for name, kind in _MODELS.items() if re.search(name, options.model, re.I))
    return _TAGS.get(next(by_name, "none") if options.tags == "auto" else options.tags, {})


def _tag_for(sound: str, tags: dict[str, str]) -> str | None:
    for tag, stems in tags.items():
        if re.search(rf"\b(?:{stems})(?:e?s?|ing|ter)\b", sound, re.I):
            return tag
    return None
