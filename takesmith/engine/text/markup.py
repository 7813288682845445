"""Finding the markup in a line's text, and deciding what each piece of it means."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

import regex

from takesmith.engine.text import cues
from takesmith.engine.text.choices import CHOICE
from takesmith.engine.text.placeholders import PLACEHOLDER, is_no_word, is_variable, name_of

Meaning = Literal[
    "escape",  # \{ stands for {
    "pause",
    "pronounced",  # [lead](/lɛd/)
    "footnote",
    "amended",  # letters that an editor changed in a quotation: "[T]he"
    "placeholder",
    "guess",  # {count?}, where a wording or a number's format had to be guessed
    "unread",  # a tag or a choice that nothing could read
    "stress",  # *this*
    "direction",  # [sighs], which a script reader moves to the line's direction
    "cue",  # an acting cue, which keeps its place
    "label",  # [Persuade] before a sentence, which may or may not be meant for speaking
]

# Anything that looks meant as a pause is caught, so that a mistyped tag is never read aloud.
_PAUSE_TAG = r"(?i:\[\s*+pause(?!\p{L})[^\[\]]*+\]?)"
_NUMBERS = r"\[\d{1,3}(?:[,–-] ?\d{1,3})*\]"
_FOOTNOTE = (
    rf"\[\^\w+\]|(?<=\S)(?:{_NUMBERS}|\[(?:[a-z]|[a-z ]+\?|(?i:note|nb) \d+|[a-z ]+ needed)\])"
    # After a space, a number in brackets may be a key to press.
    rf"|(?<=[^\s\]])(?<!\b(?i:press|hit|tap|key|option|choose|select|slot|to|or|and)) {_NUMBERS}"
)
_SAY = r"\p{L}[\p{L}\p{M}'’ -]*+"
# A short name before "=" is likelier a formula, such as [n=12].
_ATTRIBUTE = r"(?:[a-z][\w-]{2,}+|[a-z][\w-]*+ [a-z][\w-]++)="
_UNREAD = (
    rf"{CHOICE}"
    rf"|\[(?:{_ATTRIBUTE}(?:[^\[\]]*+\]|[^\s\[]*+)|/[a-z]\w*+\]|[a-z]\w*+ ?/\])"
    rf"|<(?!alias)(?:{_ATTRIBUTE}(?:[^<>]*+>|[^\s<]*+)|/(?:[a-z][\w-]*+>?|>)|[a-z][\w-]*+ ?/>)"
    r"|\{[/#=][^{}]*+\}"
)
_MARKUP = regex.compile(
    r"(?P<escape>\\(?P<inner>[\[\]{}()*_<%$\\]))"
    rf"|(?P<pause>{_PAUSE_TAG})"
    rf"|(?P<pronounced>\[(?P<inner>[^\[\]]++)\]\((?P<say>/[^/]++/|{_SAY})\))"
    r"|(?P<amended>\[(?P<inner>\p{L}{1,4})\](?=\p{Ll})|(?<=\p{L})\[(?P<inner>e?[sd]|ing)\])"
    rf"|(?P<footnote>{_FOOTNOTE})"
    r"|(?P<guess>\{[\w.]*+\?(?P<inner>format|(?:,? [\w.-]++)*+)\})"
    rf"|(?P<unread>{_UNREAD})"
    rf"|(?P<placeholder>{PLACEHOLDER})"
    r"|(?P<angled><(?P<inner>[\p{L} ]{3,40})>)"
    r"|(?P<square>\[(?P<inner>(?:[^\[\]]|\[\w+\])*+)\])"
    r"|(?P<round>\((?P<inner>[^()]*+)\))"
    r"|(?P<stress>(?<![\w*])(?P<stars>\*{1,3}|_{1,2})(?=[^\s*_])"
    r"(?P<inner>(?:[^*_]|(?<=\w)_(?=\w))++)(?<=\S)(?P=stars)(?![\w*]))"
)
_PLAIN_MEANINGS: list[Meaning] = [
    "escape",
    "pause",
    "pronounced",
    "footnote",
    "amended",
    "guess",
    "unread",
    "placeholder",
]
_ANY_MARKUP = regex.compile(r"[\\\[({*_%$<]")
_SPECIAL = regex.compile(r"[\\\[\]{}*_<]|[%$](?=\p{L})|\((?=\p{Ll})")
_SENTENCE_OVER = regex.compile(r"(?r)(?:^|[.!?…:—。！？\])*]|--)[\s\"'“”‘’«»]*+\Z")
_SENTENCE_BEGINS = regex.compile(r"\s*+(?:$|[\"“‘«¿¡\[(*.…]*+\s*+[\p{Lu}\p{Lo}\d{]|[\[(*])")
# After one of these, a starred word is part of the sentence: "she *laughs* at me".
_LEADS_ON = regex.compile(
    r"(?r)\b(?:\p{Lu}\p{Ll}+|(?i:s?he|it|who|that|the|a|my|your|his|her|to|not|n't|is|was|are|were"
    r"|never|always|stop|of|\w+'\w+)) \Z"
)
_NEEDS_A_WORD = regex.compile(r"(?ri)(?:\b(?:to|an?|the|that|my|your|his|her|not|will|can)|n't) \Z")
_CONTEXT = 40
_PERCENT_FIRST = ("tr", "eu")  # in these languages, %5 is five percent and no placeholder


class Markup(NamedTuple):
    meaning: Meaning
    match: regex.Match[str]

    @property
    def inner(self) -> str:
        return self.match["inner"] or ""


def is_pause_tag(text: str) -> bool:
    return bool(regex.match(_PAUSE_TAG, text))


def find_markup(
    text: str, language: str, start: int = 0, end: int | None = None
) -> Iterator[Markup]:
    """From left to right. What is inside a stress is not searched."""
    if not _ANY_MARKUP.search(text, start, end):
        return
    timed = cues.is_timed(text)
    while match := _MARKUP.search(text, start, end):
        if meaning := _meaning(match, language, timed):
            yield Markup(meaning, match)
        # Brackets that hold words to say may hold other markup too.
        start = match.end() if meaning else match.start() + 1


def take_directions(text: str, brackets_are_notes: bool = False) -> tuple[str, list[str]]:
    """The text without its directions, and those. In subtitles, brackets never hold speech."""
    directions, kept, done = [], "", 0
    for match in _directions(text, brackets_are_notes):
        directions.append(match["inner"].strip())
        # A direction before a punctuation mark takes its space with it.
        kept += text[done : match.start()].rstrip() + " " * text[match.end() :][:1].isalnum()
        done = match.end()
    return kept + text[done:], directions


def _directions(text: str, brackets_are_notes: bool) -> list[regex.Match[str]]:
    if brackets_are_notes and not cues.is_timed(text):
        return [m for m in _MARKUP.finditer(text) if m["square"] or m["round"] or _is_acted(m)]
    return [match for meaning, match in find_markup(text, "") if meaning == "direction"]


def as_plain_text(text: str) -> str:
    """Escape whatever would be taken for markup, so that its words are said.

    Pause tags and footnote marks keep their meaning.
    """
    pieces, done = [], 0
    for meaning, match in find_markup(text, "en"):
        if meaning not in ("pause", "footnote", "amended", "stress"):
            plain = regex.sub(r"^[(%$]|[\\\[\]{}*_<]|[%$](?=\p{L})", r"\\\g<0>", match[0])
            pieces += [text[done : match.start()], plain]
            done = match.end()
    return "".join(pieces) + text[done:]


def escaped(text: str) -> str:
    """So that none of it is taken for markup."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def pronounced(written: str, say: str) -> str:
    """The markup for a reading that is printed above a word. Dots of emphasis are no reading."""
    is_reading = regex.fullmatch(_SAY, say) and not regex.search(r"[\[\]{}]", written)
    return f"[{written}]({say})" if is_reading else written


def fill(text: str, variables: Mapping[str, str]) -> str:
    """Put in the placeholders' values, by their `name_of`. A value is text, never markup."""

    def value(match: regex.Match[str]) -> str:
        name = name_of(match[0])
        if (match["placeholder"] or match["square"]) and name in variables:
            is_whole = match["placeholder"] or " " not in match["inner"]
            if is_whole:
                return escaped(variables[name])
        if match["stress"] or match["round"] or match["square"]:
            start, end = (at - match.start() for at in match.span("inner"))
            return match[0][:start] + fill(match["inner"], variables) + match[0][end:]
        return match[0]

    return _MARKUP.sub(value, text) if variables else text


def _meaning(match: regex.Match[str], language: str, timed: bool) -> Meaning | None:
    """None is for brackets around words to say."""
    if match["stress"]:
        return "stress" if not _is_acted(match) else "cue" if timed else "direction"
    if match["angled"]:
        return "direction" if cues.is_action(match["inner"]) else None
    if language in _PERCENT_FIRST and regex.fullmatch(r"%\d", match[0]):
        return None
    if not (match["square"] or match["round"]):
        return next(meaning for meaning in _PLAIN_MEANINGS if match[meaning])
    if match["square"] and not _is_known_cue(match):
        inner = match["inner"]
        if is_variable(inner) or (not _between_sentences(match) and is_no_word(inner, language)):
            return "placeholder"
    if timed:
        return "cue"
    return _square_meaning(match) if match["square"] else _round_meaning(match)


def _square_meaning(match: regex.Match[str]) -> Meaning | None:
    inner = match["inner"].strip()
    if _between_sentences(match):
        return "direction" if _is_known_cue(match) or not inner[:1].isupper() else "label"
    # Within a sentence, capitals mark the name of a key, an item or a spell.
    return "direction" if _is_known_cue(match) and not inner.istitle() else None


def _round_meaning(match: regex.Match[str]) -> Meaning | None:
    """Round brackets mostly hold an aside, unless they open the line as in "(sighs) Fine."."""
    inner = match["inner"].strip()
    if inner.lower() in ("pause", "beat"):
        return "direction"
    if not match.start() and match.string[match.end() :].strip() and _between_sentences(match):
        is_aside = not (len(inner) > 2 and inner[0].islower()) and not _is_known_cue(match)
        return None if is_aside else "direction"
    if cues.is_burst(match[0]):
        return "cue"
    return "direction" if _between_sentences(match) and _is_known_cue(match) else None


def _is_known_cue(match: regex.Match[str]) -> bool:
    inner = match["inner"].strip()
    is_sentence = inner[:1].isupper() and inner.endswith((".", "!", "?"))
    return not is_sentence and (cues.is_action(inner) or cues.is_manner(inner))


def _is_acted(match: regex.Match[str]) -> bool:
    """Whether starred words are an action, as in "*sighs* Fine", and not a stress."""
    inner = match["inner"] or ""
    if not match[0].startswith("*") or inner.endswith(("!", "?")):
        return False
    if _between_sentences(match):
        return cues.is_action(inner) or bool(regex.match(r"\p{Ll}{2,}(?<!s)s\b", inner))
    # A bare noise is acted anywhere but where a verb or a noun must stand.
    leads_on = _NEEDS_A_WORD if cues.is_bare_noise(inner) else _LEADS_ON
    in_sentence = leads_on.search(match.string, max(0, match.start() - _CONTEXT), match.start())
    return cues.is_action(inner) and not in_sentence


def _between_sentences(match: regex.Match[str]) -> bool:
    text, start = match.string, match.start()
    before = text[max(0, start - _CONTEXT) : start]
    return bool(_SENTENCE_OVER.search(before) and _SENTENCE_BEGINS.match(text, match.end()))
