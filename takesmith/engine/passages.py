"""Turning a line's text into what a model is given: passages to say, and pauses between them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import regex

from takesmith.engine.lexicon import Lexicon
from takesmith.errors import InputError

MAX_PAUSE_S = 60
MAX_LINE_PAUSE_S = 600

# Anything that looks meant as a pause is caught, so that a mistyped tag is never read aloud.
PAUSE_TAG = regex.compile(r"(?i)\[\s*+pause(?!\p{L})([^\[\]]*+)(\]?)")
_LENGTH = regex.compile(r"(?i)[\s:=]*+(\d*+\.?\d*+(?<=\d))\s*+(ms|s|secs?|seconds?)\s*")
_SAYABLE = regex.compile(r"[\p{L}\p{N}]")

_CLOSERS = r"""["'”’»)\]]{0,3}"""
_ABBREVIATION = r"(?:\b(?:\p{L}|Mrs?|Ms|Dr|Prof|St|Mt|Capt|Lt|Sgt|Col|Gen|Rev|No|vs))"
_CONJUNCTION = r"(?:and|but|or|so|because|although|though|while|when|where|which|who|until)\b"
# Places to cut, best first. Each matches where the next passage would begin.
_BOUNDARIES = tuple(
    map(
        regex.compile,
        (
            rf"(?:[!?…।؟]|(?<!{_ABBREVIATION})\.){_CLOSERS}\s(?!\p{{Ll}})|[。！？][」』”]?",
            rf"[;:.!?…](?<!{_ABBREVIATION}\.){_CLOSERS}\s|[；：—]|\s(?:--?|–)\s",
            rf"[,)،]{_CLOSERS}\s|[，、]",
            rf"\s(?={_CONJUNCTION})",
            r"\s",
            r"\X",
        ),
    )
)


@dataclass(frozen=True)
class Pause:
    seconds: float


def has_words(text: str) -> bool:
    """Whether there is anything to say, pause tags aside."""
    return bool(_SAYABLE.search(strip_pauses(text)))


def strip_pauses(text: str) -> str:
    return " ".join(PAUSE_TAG.sub(" ", text).split())


def pauses(text: str) -> list[Pause]:
    """The text's pauses, in order. Raises InputError for a malformed or absurd tag."""
    found = [_pause(tag) for tag in PAUSE_TAG.finditer(text)]
    if sum(pause.seconds for pause in found) > MAX_LINE_PAUSE_S:
        raise InputError(f"the pauses of one line may add up to {MAX_LINE_PAUSE_S} s at most")
    return found


def split(text: str, max_chars: int) -> list[str | Pause]:
    """Cut at pause tags, and at sense boundaries wherever a passage would be too long."""
    first, *others = PAUSE_TAG.split(text)[:: PAUSE_TAG.groups + 1]
    parts: list[str | Pause] = [*_passages(first, max_chars)]
    for pause, stretch in zip(pauses(text), others, strict=True):
        parts += [pause, *_passages(stretch, max_chars)]
    return parts


def sentences(passage: str) -> list[str]:
    ends = [0, *(match.end() for match in _BOUNDARIES[0].finditer(passage)), len(passage)]
    return [
        passage[start:end].strip() for start, end in pairwise(ends) if has_words(passage[start:end])
    ]


def respell(text: str, pronunciations: Mapping[str, str]) -> str:
    """A passage as the model should say it."""
    pieces, done = [], 0
    for start, end, form in Lexicon(pronunciations).find(text):
        pieces += [text[done:start], pronunciations[form]]
        done = end
    return "".join(pieces) + text[done:]


def _pause(tag: regex.Match[str]) -> Pause:
    length = _LENGTH.fullmatch(tag[1])
    if not (length and tag[2]):
        raise InputError(f"cannot read {tag[0][:40]!r}; write [pause 1.5s] or [pause 300ms]")
    seconds = float(length[1]) / (1000 if length[2].lower() == "ms" else 1)
    if not 0 < seconds <= MAX_PAUSE_S:
        raise InputError(f"{tag[0][:40]}: a pause is longer than 0 and at most {MAX_PAUSE_S} s")
    return Pause(seconds)


def _passages(text: str, max_chars: int) -> Iterator[str]:
    text = " ".join(text.split())
    start = 0
    while start < len(text):
        end = _cut(text, start, max_chars)
        if _SAYABLE.search(text, start, end):
            yield text[start:end].strip()
        start = end + text.startswith(" ", end)


def _cut(text: str, start: int, max_chars: int) -> int:
    """The end of the next passage: the best kind of boundary that leaves no scrap either side."""
    if len(text) - start <= max_chars:
        return len(text)
    scrap = max_chars // 10
    first, last = start + scrap, min(start + max_chars, len(text) - scrap)
    for boundary in _BOUNDARIES:
        # The search runs past the last place to cut, because the patterns look ahead.
        matches = boundary.finditer(text, start, last + 20)
        ends = [match.end() - match[0].endswith(" ") for match in matches]
        if fitting := [end for end in ends if first < end <= last]:
            return fitting[-1]
    return last
