"""Finding the speech in paragraphs, between quotation marks or after a dialogue dash."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from takesmith.script.casting.tags import UNMARKED_TAG, opens_with_tag

MAX_UNMARKED = 12  # paragraphs in the middle of one speech that have no mark of their own
MAX_PHRASE_WORDS = 8  # more than this between marks is speech, however it ends
MAX_INNER_MARKS = 200  # that are searched for the end of a quotation
DASH_SHARE = 0.2  # in a book with fewer dashes than this for each quotation, they are no dialogue

_DOUBLE, _SINGLE, _GUILLEMETS, _CORNERS = '"“”„', "'‘’‚", "«»", "「」"
_FAMILY = {mark: marks for marks in (_DOUBLE, _SINGLE, _GUILLEMETS, _CORNERS) for mark in marks}
# An apostrophe within a word is no mark.
_MARK = regex.compile(rf"[{_DOUBLE}{_GUILLEMETS}{_CORNERS}]|(?<!\w)[{_SINGLE}]|[{_SINGLE}](?!\w)")
_STOPS = ".,;:!?…—–。！？，-"
_ELISION = regex.compile(r"(?i)(?:t(?:is|was|were|will|would|ill?)|em|cause|bout|n|\d\ds?)\b")
_CLOSES_SPEECH = regex.compile(rf"""(?r)(?:[{_STOPS}][\s_*)”“"’‘'»«]*|」)$""")
_CLOSING_SINGLE = regex.compile(rf"""(?<=["”*_{_STOPS}]).|(?<!in).,""")  # not that of "mornin',"
_TRAILING_MARKS = regex.compile(r"[.,;:!?…)]*+")
_OPENING_DASH = regex.compile(r"(?:[—–―]|--?)\s*+(?=.*[.!?…,:—])")
_INNER_DASH = regex.compile(r"(?<=[\s.,!?…])(?:[—–―]|--?)|(?:[—–―]|--?)(?=[\s.,;:]|$)")


class Span(NamedTuple):
    start: int
    end: int
    runs_on: bool = False  # it has no closing mark, as its speaker goes on in the next paragraph
    has_opening: bool = True


def find_speech(paragraphs: Sequence[str]) -> list[list[Span]]:
    """The spans of each paragraph that someone says, with their marks."""
    found = [list(_quoted(text)) for text in paragraphs]
    for index, spans in enumerate(found):
        if spans and spans[-1].runs_on:
            _run_on(paragraphs, found, index)
    found = [
        [span for span in spans if _is_speech(text, span)]
        for text, spans in zip(paragraphs, found, strict=True)
    ]
    dashed = {n: spans for n, text in enumerate(paragraphs) if (spans := _dashed(text))}
    # A hyphen may as well open an item of a list, so it takes a speech tag to make it a dash.
    if not any(spans[0].end < len(paragraphs[n]) for n, spans in dashed.items()):
        dashed = {n: spans for n, spans in dashed.items() if paragraphs[n][0] != "-"}
    if len(dashed) < DASH_SHARE * sum(map(bool, found)):
        return found
    return [dashed.get(index, spans) for index, spans in enumerate(found)]


def _quoted(text: str) -> Iterator[Span]:
    """The outermost quotations. Curly and straight marks may be mixed."""
    marks = [match.start() for match in _MARK.finditer(text)]
    done = 0
    for index, at in enumerate(marks):
        if at < done:
            continue
        family = _FAMILY[text[at]]
        later = (n for n in marks[index + 1 : index + MAX_INNER_MARKS] if text[n] in family)
        if family == _SINGLE:
            span = _single(text, at, later)
        elif _opens(text, at, None):
            span = _double(text, at, later)
        else:  # the opening mark is in an earlier paragraph, or was lost to a drop cap
            is_first = not done and text[at - 1 : at] in _STOPS
            span = Span(0, at + 1, has_opening=False) if is_first else None
        if span:
            trailing = _TRAILING_MARKS.match(text, span.end)
            done = trailing.end() if trailing else span.end
            yield span._replace(end=done)


def _opens(text: str, at: int, opened_by: str | None) -> bool:
    """A mark is told by the spaces around it, and only then by its shape, which may be wrong."""
    before, mark, after = text[at - 1 : at], text[at], text[at + 1 : at + 2]
    if not at or (before in " ([" and after not in " ,;:!?)"):
        return True
    if not after or (before != " " and after == " " and mark not in "«„"):
        return False
    if opened_by is None:
        return mark not in "”»」"
    return mark == opened_by and mark in "“„«「"


def _double(text: str, start: int, later: Iterator[int]) -> Span:
    depth = 1
    for at in later:
        depth += 1 if _opens(text, at, text[start]) else -1
        if not depth:
            return Span(start, at + 1)
    return Span(start, len(text), runs_on=True)


def _single(text: str, start: int, later: Iterator[int]) -> Span | None:
    """A single mark may be an apostrophe, as in 'tis or the boys' boat."""
    if not _may_open(text, start):
        return None
    is_elision = text[start] != "‘" and _ELISION.match(text, start + 1)
    is_set_off, fallback = not text[max(0, start - 2) : start].strip().isalpha(), None
    for at in later:
        if _may_open(text, at):
            if text[at + 1].isupper() and (fallback or is_elision):
                break
        elif not is_set_off or _CLOSING_SINGLE.match(text, at):
            return Span(start, at + 1)
        else:
            fallback = fallback or Span(start, at + 1)
    else:
        if text[start + 1].isupper() and not (is_elision or fallback):
            return Span(start, len(text), runs_on=True)
    return None if is_elision else fallback


def _may_open(text: str, at: int) -> bool:
    is_first = text[at - 1 : at] in " (—–-" and text[at] != "’"
    return is_first and text[at + 1 : at + 2] not in " ,;:!?)"


def _run_on(paragraphs: Sequence[str], found: list[list[Span]], index: int) -> None:
    """Some books mark only the start and the end of a speech of several paragraphs."""
    following = range(index + 1, min(index + 2 + MAX_UNMARKED, len(found)))
    last = next((n for n in following if found[n]), None)
    if last is not None and not found[last][0].has_opening:
        for between in range(index + 1, last):
            found[between] = [Span(0, len(paragraphs[between]), True, has_opening=False)]


def _is_speech(text: str, span: Span) -> bool:
    """A name or a phrase in quotation marks ends with a letter, and stays with the narrator.

    In „Komm“, sagte sie, the comma stands outside, but the speech opens the sentence.
    """
    quoted, before = text[span.start : span.end], _before(text, span.start)
    inner = quoted.rstrip(".,;:!?…)")
    is_set_off = not before.strip("*_") or before[-1] in _STOPS
    is_whole = span.end == len(text) or inner != quoted or opens_with_tag(_after(text, span.end))
    words = quoted.count(" ") + 1
    if words > MAX_PHRASE_WORDS or (is_set_off and (is_whole or words > MAX_PHRASE_WORDS / 2)):
        return True
    return bool(_CLOSES_SPEECH.search(quoted if span.runs_on else inner))


def _dashed(text: str) -> list[Span]:
    """In `—Entra —dijo ella—. Ahora.`, dashes set the tag apart. English and French use commas."""
    if not (opening := _OPENING_DASH.match(text)):
        return []
    edges = [0]
    for dash in _INNER_DASH.finditer(text, opening.end()):
        before, after = _before(text, dash.start()), _after(text, dash.end())
        if len(edges) % 2 == 0:
            closing = regex.match(r"[.,;:]+", after)
            edges.append(dash.end() + closing.end() if closing else dash.start())
        elif after.strip() and (before[-1:] in ".,!?…" or opens_with_tag(after)):
            edges.append(dash.start())
    if len(edges) == 1:
        edges += [at for tag in UNMARKED_TAG.finditer(text) for at in tag.span()]
    edges += [len(text)] * (len(edges) % 2)
    return [Span(*pair) for pair in zip(edges[::2], edges[1::2], strict=True) if pair[0] < pair[1]]


def _before(text: str, at: int) -> str:
    return text[max(0, at - 10) : at].strip()


def _after(text: str, at: int) -> str:
    return text[at : at + 100]
