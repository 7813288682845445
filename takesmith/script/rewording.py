"""Giving a line another text or direction, as if its file had been edited and read again."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import regex
from rapidfuzz.distance import Indel, Levenshtein

from takesmith.engine.catalog import language_of
from takesmith.engine.directions import added
from takesmith.engine.line import Line, SubtitleCue
from takesmith.engine.settings import Settings
from takesmith.engine.text.alphabets import UNSPACED
from takesmith.engine.text.markup import take_directions
from takesmith.engine.text.reader import has_words
from takesmith.errors import InputError
from takesmith.script.casting.parts import Parts, own_direction, role_of
from takesmith.script.dialogue import SPEAKER_TAG
from takesmith.script.omissions import Omissions
from takesmith.script.source import tidy
from takesmith.script.tags import read_tags
from takesmith.script.texts import TextReader

_TOKEN = regex.compile(rf"(?V1s)[\w--{UNSPACED}]+|.")


def reword(
    line: Line,
    text: str,
    reader: TextReader,
    cast: Parts,
    settings: Settings,
    warn: Callable[[str], object],
) -> Line:
    """The line keeps its id, its times and its direction, to which cues in the text are added."""
    if tag := SPEAKER_TAG.search(text):
        raise InputError(f"{tag[0].strip()[:40]} is no part of a text; correct the speaker")
    omissions = Omissions()
    filled = reader.filled(tidy(read_tags(text, omissions)), lambda: language_of(line, settings))
    fields: dict[str, Any] = {}
    prose = reader.settle(fields, filled, warn)
    if not has_words(prose):
        raise InputError("it has no words to say. To cut a line, remove it from the script.")
    for message in omissions.messages():
        warn(message)
    role = role_of(line.speaker, cast)
    own = own_direction(line.direction, [role])
    if (cued := fields.get("direction")) and not _has_clause(own, cued):
        own = ", ".join(filter(None, (own, cued)))
    fields["direction"] = added(role.direction, own)
    fields.setdefault("cued_text", _with_sounds(line, fields["text"]))
    fields["cues"] = _divided(line, fields["text"])
    return reader.pronounce(Line.model_validate(dict(line) | fields), prose)


def redirect(line: Line, direction: str, cast: Parts) -> Line:
    """The direction is the line's own, and adds to its speaker's. A sound that it drops is gone."""
    _, sounds = take_directions(line.cued_text or "")
    is_kept = all(_has_clause(direction, sound) for sound in sounds)
    fields = {
        "direction": added(role_of(line.speaker, cast).direction, direction),
        "cued_text": line.cued_text if is_kept else None,
    }
    return Line.model_validate(dict(line) | fields)


def _has_clause(direction: str | None, clause: str) -> bool:
    return bool(regex.search(rf"(?:^|[,;] ?){regex.escape(clause)}(?:$|[,;])", direction or ""))


def _with_sounds(line: Line, text: str) -> str | None:
    """The new text, with sounds such as [laugh] where the old one had them."""
    cued = line.cued_text and tidy(_merged(line.text, text, line.cued_text))
    return cued if cued and tidy(take_directions(cued)[0]) == text else None


def _divided(line: Line, text: str) -> tuple[SubtitleCue, ...]:
    """The subtitles of a line that has several, each with its part of the new text."""
    if not line.cues:
        return ()
    divided = " \n".join(tidy(cue.text) for cue in line.cues)
    parts = map(tidy, _merged(line.text, text, divided).split("\n"))
    cues = (cue._replace(text=part) for cue, part in zip(line.cues, parts, strict=True))
    return tuple(cue for cue in cues if any(map(str.isalnum, cue.text)))


def _merged(old: str, new: str, marked: str) -> str:
    """The new text, with all that `marked` adds to the old one at the same places."""
    was, now, marks = (_TOKEN.findall(text) for text in (old, new, marked))
    additions: dict[int, str] = defaultdict(str)
    for edit in Indel.editops(was, marks):
        if edit.tag == "insert":
            additions[edit.src_pos] += marks[edit.dest_pos]
    # An addition goes before the first token that comes from its place or a later one.
    places: dict[int, int] = {len(was): len(now)}
    for block in Levenshtein.opcodes(was, now):
        for offset, at in enumerate(range(block.src_start, block.src_end)):
            places[at] = block.dest_start + (0 if block.tag == "delete" else offset)
    places[0] = 0
    pieces = [*now, ""]
    for at in sorted(additions, reverse=True):
        place = places[at]
        while _is_by_a_space(was, at) and not _is_by_a_space(now, place):
            place += 1  # what stood between two words must not part a word from its comma
        pieces[place] = additions[at] + pieces[place]
    return "".join(pieces)


def _is_by_a_space(tokens: list[str], at: int) -> bool:
    return at in (0, len(tokens)) or " " in tokens[at - 1 : at + 1]
