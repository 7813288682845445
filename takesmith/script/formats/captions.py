"""What captions hold besides dialogue: speakers' labels, sound notes and lyrics."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import regex

from takesmith.engine.text import cues
from takesmith.engine.text.english import dictionary
from takesmith.script.casting.words import TITLES
from takesmith.script.formats import east_asian_captions
from takesmith.script.source import Source, move_directions, word_set

LYRICS = "lyrics"

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_DASH = re.compile(r"(?:[-–—](?![-\d])|>>+)\s*")
_NAME = r"\p{Lu}[\p{L}.'’-]*+(?: (?:(?:on|and|&) )?(?:\p{Lu}[\p{L}.'’-]*+|#?\d{1,2})){0,3}"
_LABEL = regex.compile(
    rf"(?:[(\[](?P<name>{_NAME})(?P<bracket>[)\]])"
    rf"|(?P<name>{_NAME})(?: ?[(\[](?P<note>[^()\[\]]*+)[)\]])?) ?:(?:\s+|$)"
)
# A name in brackets needs no colon: [Mara], (MAN 2), [Mara, whispering] or [man on radio].
_BRACKETED = regex.compile(
    r"[(\[] ?(?P<name>[^()\[\],]+?)(?:(?:, ?| (?=(?i:on|over|in|through) ))(?P<note>[^()\[\]]++))?"
    r" ?[)\]](?!\(/)(?: ?:)?\s*"
)
# Within a row, another speaker's turn can start only after the end of a sentence.
_TURN_STARTS = regex.compile(
    r"(?=<v[\s.])|(?<=[.!?…♪] )(?=>>|\[|[-–—] ?[(\[]|[(\[]?\p{Lu}{2}[^\p{Ll}:.!?]{0,30}:)"
)
_SUNG = re.compile(r"[♪♫][^♪♫]*[♪♫]*|^# [^#]*#?|^#[^#]*#$")
_ROUND = re.compile(r"\(([^()]*)\)")
# Words that people say before a colon.
_LEAD_INS = word_set(
    "advice alert answer attention breaking caution chapter danger day episode error example fact "
    "first hint important lesson level listen look message news next note notice number option "
    "part please previously problem ps question reason remember reminder result rule second status "
    "step subject target third time tip today tonight translation update urgent wanted warning"
)
_ROLES = word_set(
    "all announcer anchor audience both boy captain child computer crowd dad doctor dr driver "
    "father girl guard host interviewer judge kid man men mom mother mr mrs ms narrator nurse "
    "officer operator pilot radio reporter soldier speaker teacher tv voice waiter woman women"
)
# These stand in for the brackets of an aside while the sound notes are taken out.
_HIDE, _SHOW = str.maketrans("()", "\ue000\ue001"), str.maketrans("\ue000\ue001", "()")


class _Part(NamedTuple):
    speaker: str | None  # None if the turn goes on, and empty if someone unnamed takes over
    text: str


def turns(rows: list[str], source: Source) -> list[dict[str, Any]]:
    """The fields of a line for each speaker. A voice tag, a dash or a label starts a turn.

    Its speaker is as in `_Part`. Its text is blank if it has only notes, which still name someone.
    """
    found: list[tuple[str | None, list[str]]] = [(None, [])]
    for speaker, text in _parts(rows, source):
        if speaker is not None and (found[-1][1] or speaker or not found[-1][0]):
            found.append((speaker, []))
        if text:
            found[-1][1].append(text)
    lines = [
        {"speaker": speaker, "text": east_asian_captions.joined(texts)}
        for speaker, texts in found
        if speaker or texts
    ]
    for fields in lines:
        _keep_dialogue(fields, source)
    return lines


def _parts(rows: list[str], source: Source) -> Iterator[_Part]:
    parts = [part for row in rows for part in _TURN_STARTS.split(row)]
    for number, part in enumerate(parts, 1):
        voice = _VOICE.match(part)
        text = _VOICE.sub("", part).strip()
        speaker = voice[1] if voice else None
        if dash := _DASH.match(text):
            speaker, text = speaker or "", text[dash.end() :]
        goes_on = number < len(parts)
        named = east_asian_captions.find_label(text, goes_on, source.speakers)
        named = named or _bracketed_label(text, goes_on, source.speakers)
        label = None if voice else named or _LABEL.match(text)
        if label and (named or _is_speaker(label, bool(dash and ">" in dash[0]), source)):
            source.report.omissions.add("speakers' labels", label[0])
            note = f"[{label['note']}] " if label["note"] else ""
            speaker, text = label["name"], note + text[label.end() :]
        elif label:
            source.report.note(
                str(source.path), f"{label[0].strip()!r} is spoken; if it is a speaker, cast them"
            )
        yield _Part(speaker, text)


def _bracketed_label(text: str, goes_on: bool, cast: Collection[str]) -> regex.Match[str] | None:
    """Sound notes have the same brackets, so one who is not cast must plainly be a person."""
    label = _BRACKETED.match(text)
    if not label or label["name"].casefold() in cast:
        return label
    is_before_words = goes_on or label.end() < len(text)
    return label if is_before_words and _is_person(label["name"]) else None


def _is_person(name: str) -> bool:
    """As in "man 2", "Dr. Okafor" and "Celia", but not "man coughs" or "Thunder"."""
    first, *rest = re.findall(r"[^\W\d_]+", name) or [""]
    if first.title() in TITLES and rest:
        return all(word.istitle() or _is_proper(word) for word in rest)
    return all(word.lower() in _ROLES or _is_proper(word) for word in (first, *rest))


def _is_proper(word: str) -> bool:
    """Whether English has it only as a name. A word that it lacks may be another language's."""
    tags = dictionary.tag_as_written(word.title()), dictionary.tag_as_written(word.lower())
    return word[:1].isupper() and tags[0] == "NNP" and tags[1] in ("", "NNP")


def _is_speaker(label: regex.Match[str], follows_chevrons: bool, source: Source) -> bool:
    """ "Mara: Hello" has a label, and "WARNING: the bridge is closed" has none."""
    name, rest = label["name"], label.string[label.end() :]
    words = re.findall(r"[^\W\d_]+", name.lower())
    if name.casefold() in source.speakers:
        return True
    if words[0] in _LEAD_INS:
        return False
    if label["bracket"] or label["note"] or follows_chevrons or _ROLES.intersection(words):
        return True
    # Capitals set a label apart only where the dialogue itself has small letters.
    if name.isupper() and not rest.isupper() and not rest[:1].islower():
        return True
    return all(map(_is_name, words)) and (name.isupper() or not rest[:1].islower())


def _is_name(word: str) -> bool:
    return dictionary.tag_as_written(word.title()) == "NNP" or not dictionary.tag(word)


def _keep_dialogue(fields: dict[str, Any], source: Source) -> None:
    """Lyrics are left out, and sound notes become the direction."""
    text = east_asian_captions.with_square_notes(fields["text"])
    if source.keeps(LYRICS):
        text = _SUNG.sub(lambda sung: sung[0].strip("♪♫#"), text)
    for sung in _SUNG.findall(text):
        source.report.omissions.add(LYRICS, sung)
    fields["text"] = _ROUND.sub(_hide_aside, _SUNG.sub("", text))
    if move_directions(fields, brackets_are_notes=True):
        source.report.omissions.add("sound notes", fields["direction"])
    fields["text"] = fields["text"].translate(_SHOW)


def _hide_aside(brackets: re.Match[str]) -> str:
    """Round brackets hold speech if they lie within a sentence, or hold a whole one."""
    inner, before = brackets[1].strip(), brackets.string[: brackets.start()].rstrip()
    is_note = inner.isupper() or cues.is_action(inner) or cues.is_manner(inner)
    is_speech = before[-1:].isalnum() or before.endswith(",") or inner.endswith((".", "!", "?"))
    return brackets[0].translate(_HIDE) if is_speech and not is_note else brackets[0]
