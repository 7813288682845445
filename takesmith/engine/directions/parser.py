"""Reading a direction: its words, its figures, and what is left over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from takesmith.engine.directions import vocabulary
from takesmith.engine.directions.delivery import PLAIN, Delivery
from takesmith.engine.directions.vocabulary import Strengths

# The parts between these add up, as a line's direction adds to its cast's.
SEPARATOR = "; "

STRONGEST = 3.0  # however often "very" is repeated

_QUOTATION = re.compile(r'"[^"]*"|“[^”]*”')
_CLAUSE_BREAK = re.compile(r"[,:!()\[\]]|\.(?=\s|$)|\bbut\b|\s-+\s")
_FIGURE = re.compile(
    r"(?<![\w.])(?P<range>range )?(?P<number>[+-]?(?:\d{1,4}(?:\.\d{1,9})?|\.\d{1,9})) ?"
    r"(?P<unit>x|st|semitones?|db|s|secs?|seconds?)\b(?: (?P<less>slower|lower|down|quieter|softer)"
    r"| (?:faster|higher|up|louder))?"
)
# Without these checks, "in her 30s" and "1st verse" would be figures.
_DECADE = re.compile(r"\b(?:his|her|their|the|early|mid|late)[ -]\d+0s\b")
_ORDINAL = re.compile(r"(?<![\w.+-])\d*1st\b")
_WAIT = re.compile(r"\b(?:pauses?|waits?|silence|beat|after)\b")


@dataclass(frozen=True)
class Direction:
    delivery: Delivery = PLAIN
    # The axes that a search may push further, each with its sign. A figure is meant exactly.
    leanings: dict[str, int] = field(default_factory=dict)
    unknown: tuple[str, ...] = ()  # the clauses that were not understood
    limited: bool = False  # whether it asked for more than can be applied


def added(base: str | None, own: str | None) -> str | None:
    """One direction that asks for both."""
    return SEPARATOR.join(filter(None, (base, own))) or None


@lru_cache(4096)
def interpret(direction: str | None) -> Direction:
    text = _QUOTATION.sub(",", direction or "").casefold()
    text = text.translate(str.maketrans("’−–×", "'--x"))
    in_words, in_figures, unknown = PLAIN, PLAIN, []
    for part in text.split(SEPARATOR.strip()):
        found: list[Strengths] = []
        for clause in filter(None, map(str.strip, _CLAUSE_BREAK.split(part))):
            figures, rest = _figures(clause)
            words = re.findall(r"[\w']+", rest)
            meanings = list(_meanings(words))
            in_figures, found = sum(figures, in_figures), found + meanings
            if words and not (figures or meanings or vocabulary.STAGING.match(" ".join(words))):
                unknown.append(clause)
            else:
                unknown += vocabulary.EFFECT.findall(clause)
        in_words += _delivery(found)
    asked = in_words + in_figures
    delivery = asked.within_limits()
    leanings = {axis: sign for axis, sign in delivery.signs.items() if axis not in in_figures.signs}
    return Direction(delivery, leanings, tuple(unknown), limited=delivery != asked)


def _figures(clause: str) -> tuple[list[Delivery], str]:
    """The figures in the clause, and the rest of it."""
    if _DECADE.search(clause) or _ORDINAL.search(clause) or _WAIT.search(clause):
        return [], clause
    figures = [figure for match in _FIGURE.finditer(clause) if (figure := _figure(match))]
    return figures, _FIGURE.sub(" ", clause) if figures else clause


def _figure(match: re.Match[str]) -> Delivery | None:
    number, unit = float(match["number"]), match["unit"]
    amount = -abs(number) if match["less"] else number
    if unit == "db":
        return Delivery(level_db=amount)
    if unit.startswith(("st", "semi")):
        return Delivery(pitch_st=amount)
    if number <= 0:
        return None
    if unit != "x":
        return Delivery(seconds=number)
    factor = min(number, 1 / number) if match["less"] else number
    return Delivery(range=factor) if match["range"] else Delivery(pace=factor)


def _meanings(words: list[str]) -> Iterator[Strengths]:
    """What each known word or phrase asks for, scaled by a "very" or "slightly" before it."""
    words, scale = [word for word in words if word not in vocabulary.FILLERS], 1.0
    if words[:1] == [vocabulary.REACTION]:
        return
    while words:
        if words[0] in vocabulary.NEGATIONS:
            scale = 0.0  # "not angry" rules something out, and asks for nothing
        sizes = range(vocabulary.LONGEST_PHRASE, 0, -1)
        phrase = next((p for n in sizes if (p := tuple(words[:n])) in vocabulary.MEANINGS), None)
        if words[0] in vocabulary.SCALERS or phrase is None:
            scale = min(STRONGEST, scale * vocabulary.SCALERS.get(words.pop(0), 1))
            continue
        words = words[len(phrase) :]
        subject = vocabulary.SUBJECTS.get(words[0], "pitch") if words else "pitch"
        yield {
            subject if axis == "pitch" else axis: strength * scale
            for axis, strength in vocabulary.MEANINGS[phrase].items()
        }
        scale = float(scale > 0)


def _delivery(found: list[Strengths]) -> Delivery:
    """Words that pull the same way do not pile up: "soft and quiet" is as soft as either."""

    def strength(axis: str) -> float:
        asked = [0, *(each.get(axis, 0) for each in found)]
        return max(asked) + min(asked)

    pace, pitch, range_, level = map(strength, ("pace", "pitch", "range", "energy"))
    # There is more room below a voice's own pace, range and level than above them.
    return Delivery(
        pace=(1.22 if pace > 0 else 1.33) ** pace,
        pitch_st=2.5 * pitch,
        range=(1.4 if range_ > 0 else 2.0) ** range_,
        level_db=(4.5 if level > 0 else 7.0) * level,
    )
