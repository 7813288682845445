"""What the marks between two words mean for speech."""

from functools import lru_cache
from typing import Literal, NamedTuple

import regex

PauseKind = Literal["sentence", "ellipsis", "dash"]
# A voice's own pause at a comma is about 0.3 s, and the end of a sentence must be longer.
PAUSE_SECONDS: dict[PauseKind, float] = {"sentence": 0.45, "ellipsis": 0.4, "dash": 0.26}

_UNSAID = regex.compile(r"""[^\s,.;:!?…—–―\-"“”„‘’'«»()¿¡。、，！？；：「」『』।؟،؛]""")
_OPENING = regex.compile(r"""(?:(?<=^|\s|[—…])["'“„‘«(]|[“„(¿¡「『])[“‘"'(¿¡]*+$""")
_NO_QUOTES = str.maketrans("", "", "\"'“”„‘’«»「」『』")
_ELLIPSIS = regex.compile(r"…|\. ?\.")
_DASH = regex.compile(r"[—–―]|--|\s-|-\s")
_STOP = regex.compile(r"[!?。！？।؟]|\.(?!$)")
# What is left when a word between two marks was left out, as in "Stay close, {name}."
_STRANDED = regex.compile(r"(?:,\s*+|\s++(?!\.\.|\. \.))(?=[,.;:!?])(?<!\. )")


class Gap(NamedTuple):
    after: str  # belongs to the word before
    before: str  # belongs to the word after
    pause: PauseKind | None


@lru_cache(maxsize=4096)
def read_gap(marks: str, next_is_small: bool) -> Gap:
    """Symbols that are no punctuation, such as emoji and square brackets, are dropped here."""
    marks = " " if marks == "'" else marks  # in "5'x", it is no apostrophe of a word
    marks = _STRANDED.sub("", regex.sub(r"\s+", " ", _UNSAID.sub(" ", marks)))
    opening = _OPENING.search(marks) if marks != '"' else None
    cut = opening.start() if opening else len(marks)
    return Gap(marks[:cut], marks[cut:], _pause(marks, next_is_small))


def _pause(marks: str, next_is_small: bool) -> PauseKind | None:
    if _STOP.search(_ELLIPSIS.sub("", regex.sub(r"\.{3,}|(?:\. ){2,}\.", "", marks))):
        # In `"Stop!" he said` the sentence goes on.
        goes_on = next_is_small and (marks[0] != "." or marks[1:2] in "\"”’')")
        if not goes_on:
            return "sentence"
    if _ELLIPSIS.search(marks):
        return "ellipsis"
    return "dash" if _DASH.search(marks) else None


def without_quotes(text: str) -> str:
    return text.translate(_NO_QUOTES)


def closing_mark(marks: str) -> str:
    """The one mark that sets the intonation of the words before these."""
    for mark, forms in (("?", "?？؟"), ("!", "!！")):
        if any(form in marks for form in forms):
            return mark
    if _ELLIPSIS.search(marks):
        return "…"
    if _DASH.search(marks):
        return "—"
    for mark, forms in ((".", ".。।"), (";", ";；؛"), (":", ":："), (",", ",，、،)")):
        if any(form in marks for form in forms):
            return mark
    return ""
