"""A lexicon says how words sound. A table of variables gives placeholders their values."""

import csv
from collections.abc import Iterator, Mapping
from decimal import Decimal
from pathlib import Path

from takesmith.engine.text import espeak
from takesmith.engine.text.ipa import check_ipa
from takesmith.engine.text.lexicon import is_ipa
from takesmith.errors import InputError
from takesmith.script.source import Source
from takesmith.script.table import Columns, read_table

MAX_ENTRY_CHARS = 200
MAX_VALUE_CHARS = 2000

_LEXICON = Columns(
    {
        "word": ("word", "written", "spelling", "term", "name"),
        "say": ("say", "pronunciation", "respelling", "spoken", "say as", "ipa"),
    },
    unused=("count", "guess"),
)
_VARIABLES = Columns(
    {"word": ("name", "variable", "placeholder", "var", "key"), "say": ("value", "text")}
)


def read_lexicon(source: Source | Path) -> dict[str, str]:
    source = Source(source) if isinstance(source, Path) else source
    return dict(_entries(source, _LEXICON))


def read_variables(source: Source) -> dict[str, str]:
    return dict(_entries(source, _VARIABLES))


def _entries(source: Source, columns: Columns) -> Iterator[tuple[str, str]]:
    entries: dict[str, str] = {}
    for place, fields in read_table(source, columns):
        if not fields:
            continue
        word, say = fields.get("word", ""), fields.get("say", "")
        with source.report.at(place):
            (check_entry if columns is _LEXICON else check_variable)(word, say)
            if entries.setdefault(word, say) != say:
                raise InputError(f"{word!r} is already said as {entries[word]!r}")
    source.report.raise_errors()
    yield from entries.items()


def check_entry(word: str, say: str) -> None:
    if not (word.strip() and any(map(str.isalnum, say))):
        raise InputError("a lexicon entry needs a 'word' and how to 'say' it")
    if max(len(word), len(say)) > MAX_ENTRY_CHARS:
        raise InputError(f"a lexicon entry has at most {MAX_ENTRY_CHARS} characters a side")
    if is_ipa(say):
        check_ipa(say)
    elif any(mark in say for mark in "[]{}/ˈˌːəɪʊɛɔʃʒθŋ"):
        raise InputError(f"respell {word!r} in plain letters, or put its IPA between /slashes/")


def as_text(value: str | float) -> str:
    """A program may give a variable as a number, or as true or false."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    return f"{Decimal(str(value)):f}".removesuffix(".0")


def check_variable(name: str, value: str) -> None:
    if not name.strip():
        raise InputError("a variable needs a name, as in --var player_name=Mara")
    if max(len(name), len(value)) > MAX_VALUE_CHARS:
        raise InputError(f"a variable's name and value have at most {MAX_VALUE_CHARS:,} characters")


def write_starter(path: Path, names: Mapping[str, int], language: str) -> None:
    """A lexicon in which each name is said as it is spelled, until someone changes that."""
    voice = espeak.voice_for(language)
    try:
        # With the byte-order mark, spreadsheets show the IPA rightly.
        with path.open("x", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(("word", "say", "count", "guess"))
            for name, count in names.items():
                writer.writerow((name, name, count, f"/{espeak.word_phonemes(name, voice)}/"))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}") from error
