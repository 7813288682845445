"""From a line's text to its speech."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import regex

from takesmith.engine.text.alphabets import PLAIN_WORD, foreign_letters, primary_language
from takesmith.engine.text.ipa import check_ipa, with_s
from takesmith.engine.text.language import language_for
from takesmith.engine.text.lexicon import Lexicon, is_ipa
from takesmith.engine.text.possessives import after_possessive
from takesmith.engine.text.prose import GivenSound, Prose
from takesmith.engine.text.punctuation import PAUSE_SECONDS, read_gap
from takesmith.engine.text.rules import RuleMatch, Rules, Said
from takesmith.engine.text.speech import Doubt, Part, Pause, Speech, SpokenWord
from takesmith.engine.text.symbols import DECORATION, WRITE_IT_OUT
from takesmith.errors import InputError

# No rule begins at the mark that ends a clause, and trying them all is slow.
_CLAUSE_END = r"(?<=[\p{L}\d])[.;:](?:[ \"”]|$)"
# Either a word, or one character of anything but spaces and the commonest punctuation.
_NEXT = regex.compile(rf"(?V1)(?P<word>{PLAIN_WORD})|(?!{_CLAUSE_END})[^\s,!?\"“”]")
_SAYABLE = regex.compile(r"(?V1)[[\p{L}\p{N}]--[⁰¹²³⁴-⁹]]")
_A_WORD = regex.compile(r"[A-Za-z]{4}")
_DECORATION = regex.compile("|".join(rule.pattern.pattern for rule in DECORATION), regex.V1)
_RESPELLING = regex.compile(r"[\p{L}\p{M}' -]+")
_PLAIN_MARKS = str.maketrans("’ʼ‐‑\u00a0", "''-- ")
_STYLED = regex.compile(
    r"[％＄＆＠＋＝￥￡\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\U0001d400-\U0001d7ff]|\d(?<![0-9])"
)


class Span(NamedTuple):
    """A stretch of the prose, and how it is said."""

    start: int
    end: int
    said: Said


def read(
    text: str, language: str = "en", pronunciations: Mapping[str, str] | None = None
) -> Speech:
    """Raises InputError for malformed markup."""
    prose = Prose(text, language)
    plain = _plain(prose.text)
    scanned = _scan(plain, language, _given(prose, pronunciations or {}))
    heteronym = language_for(language).heteronym
    spans = [_in_context(plain, heteronym, span) for span in scanned]
    doubts = [*prose.doubts, *(_doubt(prose, span) for span in spans if span.said.guess)]
    parts = sorted([*_parts(prose, plain, spans), *prose.events], key=lambda part: part.start)
    return Speech(text, language, tuple(_without_doubled_pauses(parts)), tuple(sorted(doubts)))


def has_words(prose: Prose) -> bool:
    """Whether there is anything to say. This is much quicker than reading the line."""
    if "*" not in prose.text and _A_WORD.search(prose.text):
        return True
    return bool(_SAYABLE.search(_DECORATION.sub("", prose.text)))


def check_readable(text: str, language: str, pronunciations: Mapping[str, str]) -> Prose:
    """Refuse a line that has no words, or that a voice of its language could not read."""
    prose = Prose(text, language)
    if not has_words(prose):
        raise InputError("there are no words to speak")
    for _, _, say in prose.pronounced:
        if is_ipa(say):
            check_ipa(say)
    if not prose.text.isascii():
        given = _given(prose, pronunciations)
        visible = _DECORATION.sub(lambda face: " " * len(face[0]), prose.text)
        for run in foreign_letters(primary_language(language)).finditer(visible):
            if not any(start <= run.start() < end for start, end, _ in given):
                raise InputError(
                    f"a voice that speaks {language} cannot read {run[0][:20]!r}; give the line a "
                    "voice and language that can, or respell the word in the lexicon"
                )
    return prose


def _plain(text: str) -> str:
    """One spelling for marks and letters that have several, with every position unchanged."""
    if text.isascii():
        return text
    return _STYLED.sub(_unstyled, text.translate(_PLAIN_MARKS))


def _unstyled(found: regex.Match[str]) -> str:
    character = found[0]
    return (
        str(int(character)) if character.isdecimal() else unicodedata.normalize("NFKC", character)
    )


def _given(prose: Prose, pronunciations: Mapping[str, str]) -> list[GivenSound]:
    """What the user said how to say. A pronunciation in the line wins over the lexicon's."""
    entries = [
        GivenSound(start, end, pronunciations[form])
        for start, end, form in Lexicon(pronunciations).find(prose.text)
        if not any(start < own.end and own.start < end for own in prose.pronounced)
    ]
    return sorted(entries + prose.pronounced)


def _scan(text: str, language: str, given: list[GivenSound]) -> Iterator[Span]:
    position = 0
    for start, end, say in given:
        if start < position:  # the "s" of a possessive has an entry of its own
            continue
        yield from _by_rule(text, language, position, start)
        position = after_possessive(text, end)
        yield Span(start, position, _as_given(text[start:end], say, position > end, language))
    yield from _by_rule(text, language, position, len(text))


def _as_given(written: str, say: str, possessive: bool, language: str) -> Said:
    ending = "'s" * possessive
    if is_ipa(say):
        return Said(written + ending, "name", with_s(say[1:-1]) if possessive else say[1:-1])
    if not _RESPELLING.fullmatch(say):
        say = read(say, language).spoken
    return Said(say + ending, "name")


def _by_rule(text: str, language: str, position: int, end: int) -> Iterator[Span]:
    rules = language_for(language).rules()
    while found := _NEXT.search(text, position, end):
        span = None
        if not (found["word"] and rules.is_ordinary(found)):
            span = _first_reading(rules, text, language, found.start(), end)
        span = span or _as_written(found)
        position = span.end if span else found.end()
        if span:
            yield span


def _first_reading(rules: Rules, text: str, language: str, start: int, end: int) -> Span | None:
    for rule in rules.rules:
        match = rule.pattern.match(text, start)
        if (
            match
            and match.end() <= end
            and (said := rule.read(RuleMatch(match, language))) is not None
        ):
            return Span(start, match.end(), Said(said) if isinstance(said, str) else said)
    return None


def _as_written(found: regex.Match[str]) -> Span | None:
    """None is for punctuation and symbols, which lie between the words."""
    if found["word"]:
        return Span(found.start(), found.end(), Said(found[0], "plain"))
    if found[0].isalnum() or unicodedata.category(found[0]) in ("Sc", "Nl", "No"):
        return Span(found.start(), found.end(), Said("", guess=WRITE_IT_OUT, flagged=True))
    return None


def _in_context(text: str, heteronym: Callable[[str, int, int], Said | None], span: Span) -> Span:
    """With the right reading of a heteronym."""
    start, end, said = span
    reading = heteronym(text, start, end) if said.kind == "plain" else None
    return (
        Span(start, end, reading._replace(words=said.words, stressed=said.stressed))
        if reading
        else span
    )


def _doubt(prose: Prose, span: Span) -> Doubt:
    start, end, said = span
    about_sounds = bool(said.ipa) and said.kind == "plain"
    sounds = f"/{said.ipa}/" if about_sounds else f'"{said.words}"'
    problem = f"is read as {sounds}, which is a guess" if said.words else "is left out"
    if said.words == prose.text[start:end] and not said.ipa:
        problem = "is left for the voice to read"
    return Doubt(
        prose.origin(start),
        prose.text[start:end],
        problem,
        str(said.guess),
        said.flagged,
        about_sounds,
    )


def _parts(prose: Prose, plain: str, spans: list[Span]) -> Iterator[SpokenWord | Pause]:
    for start, end, said in spans:
        if not said.words:  # the colon of a smiley is no punctuation
            plain = plain[:start] + " " * (end - start) + plain[end:]
    spans = [span for span in spans if span.said.words]
    stresses = set().union(*prose.stresses)
    before = read_gap(" " + plain[: spans[0].start], False).before if spans else ""
    for (start, end, said), following in zip(spans, [*spans[1:], None], strict=False):
        stop = following.start if following else len(plain)
        gap = read_gap(plain[end:stop] + " " * (not following), plain[stop : stop + 1].islower())
        stressed = said.stressed or start in stresses
        first, last = prose.origin(start), prose.origin(end - 1) + 1
        written = prose.text[start:end]
        yield SpokenWord(
            first, last, written, said.words, said.kind, said.ipa, stressed, before, gap.after
        )
        if gap.pause and following:
            marks_end = last + len(gap.after.rstrip())
            yield Pause(last, marks_end, PAUSE_SECONDS[gap.pause], gap.pause)
        before = gap.before


def _without_doubled_pauses(parts: list[Part]) -> Iterator[Part]:
    """A pause that the writer timed replaces the one that the punctuation would give."""
    for part, following in zip(parts, [*parts[1:], None], strict=False):
        is_timed = following and following.kind in ("silence", "pause")
        if not (isinstance(part, Pause) and part.kind != "silence" and is_timed):
            yield part
