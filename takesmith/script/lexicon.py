"""A lexicon respells words so that they are said rightly."""

from pathlib import Path

from takesmith.engine.passages import has_words
from takesmith.errors import InputError
from takesmith.script.source import Source
from takesmith.script.table import Columns, read_table

MAX_ENTRY_CHARS = 200
_COLUMNS = Columns(
    {
        "word": ("word", "written", "spelling", "term", "name"),
        "say": ("say", "pronunciation", "respelling", "spoken", "say as"),
    }
)


def read_lexicon(source: Source | Path) -> dict[str, str]:
    source = Source(source) if isinstance(source, Path) else source
    lexicon: dict[str, str] = {}
    for place, fields in read_table(source, _COLUMNS):
        if not fields:
            continue
        word, say = fields.get("word", ""), fields.get("say", "")
        with source.report.at(place):
            check_entry(word, say)
            if lexicon.setdefault(word, say) != say:
                raise InputError(f"{word!r} is already said as {lexicon[word]!r}")
    source.report.raise_errors()
    return lexicon


def check_entry(word: str, say: str) -> None:
    if not (word.strip() and has_words(say)):
        raise InputError("a lexicon entry needs a 'word' and how to 'say' it")
    if max(len(word), len(say)) > MAX_ENTRY_CHARS:
        raise InputError(f"a lexicon entry has at most {MAX_ENTRY_CHARS} characters a side")
    if "[" in say:
        raise InputError(f"respell {word!r} in plain letters, without tags")
