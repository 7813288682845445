"""Sounds such as a laugh, for the models that read a tag at the place where one is made."""

import re
from collections import defaultdict
from typing import NamedTuple

from takesmith.engine.models.server.spec import ServerOptions
from takesmith.engine.order import Order
from takesmith.engine.text import Speech, read
from takesmith.engine.text.speech import Cue, SpokenWord, spoken_form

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
    line = read(speech.source, speech.language, order.line.pronunciations)
    cued = read(order.line.cued_text or speech.source, speech.language, order.line.pronunciations)
    # A passage holds some of the line's words, which it knows by where they start.
    starts = [word.start for word in line.words]
    before: dict[int, str] = defaultdict(str)
    after, tagged = "", set()
    for words_before, cue in _cues(cued):
        if tag := _tag_for(cue, tags):
            tagged.add(cue.text)
            if words_before < len(starts):
                before[starts[words_before]] += f" {tag} "
            elif speech.words[-1].start == starts[-1]:
                after += f" {tag}"
    text = "".join(before[word.start] + spoken_form(word) for word in speech.words) + after
    clauses = re.split("(?<=[,;]) ", order.line.direction or "")
    direction = " ".join(clause for clause in clauses if clause.rstrip(",;") not in tagged)
    return Wording(" ".join(text.split()), direction.rstrip(",;") or None)


def _tags_of(options: ServerOptions) -> dict[str, str]:
    by_name = (kind for name, kind in _MODELS.items() if re.search(name, options.model, re.I))
    return _TAGS.get(next(by_name, "none") if options.tags == "auto" else options.tags, {})


def _cues(speech: Speech) -> list[tuple[int, Cue]]:
    """Each cue, and the number of words before it."""
    found, words = [], 0
    for part in speech.parts:
        words += isinstance(part, SpokenWord)
        if isinstance(part, Cue):
            found.append((words, part))
    return found


def _tag_for(cue: Cue, tags: dict[str, str]) -> str | None:
    for tag, stems in tags.items():
        if re.search(rf"\b(?:{stems})(?:e?s?|ing|ter)\b", cue.text, re.I):
            return tag
    return None
