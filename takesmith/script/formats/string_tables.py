"""The string tables of game engines: CSV from Unity, Unreal and Godot, and gettext's `.po`."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from unicodedata import normalize

from takesmith.engine.text.alphabets import primary_language
from takesmith.script.formats.general import COLUMNS, finish_row
from takesmith.script.source import Row, Source
from takesmith.script.table import Columns, find_header, heading, read_table

_KEY_COLUMNS = Columns({"id": ("key", "keys", "id", "string id")})
_UNREAL_COLUMNS = Columns({"text": ("sourcestring", "source string")})
# Godot heads a column `fr` or `pt_BR`, and Unity `French(fr)`.
_LANGUAGE_HEADING = re.compile(r"(?i)(?:.*\()?([a-z]{2}|fil|yue)((?:[_-][a-z\d]{2,4})*)\)?")
_KEY = re.compile(r"[\w.:/,-]*[\d_./][\w.:/,-]*\w|[A-Z]{2,}")
_ESCAPE = re.compile(r"\\([nrt\"'])")
_UNREAL_TAG = re.compile(r"<[\w.]+>(?=[^<>]*</>)")


def _language_columns(source: Source) -> dict[str, str]:
    """The heading of the column for each language code, if the table has keys."""
    header = [normalize("NFKC", cell).strip() for cell in find_header(source, _KEY_COLUMNS)[1]]
    others = [cell for cell in header if not _KEY_COLUMNS.find([cell])]
    found = filter(None, map(_LANGUAGE_HEADING.fullmatch, others))
    return {match[1].lower() + match[2].replace("_", "-"): match.string for match in found}


def is_string_table(source: Source) -> bool:
    return bool(find_header(source, _UNREAL_COLUMNS)[1] or _language_columns(source))


def read_string_table(source: Source) -> Iterator[Row]:
    languages = _language_columns(source)
    headings = dict(COLUMNS.headings) | dict(_KEY_COLUMNS.headings) | dict(_UNREAL_COLUMNS.headings)
    chosen = source.columns.get("text") or _chosen_heading(source, languages)
    code = next(
        (code for code, name in languages.items() if heading(name) == heading(chosen)), None
    )
    unused = ("id", "comment", "shared comments", *languages.values())
    known = [heading(name + end) for name in unused for end in ("", " comments")]
    columns = Columns(headings, known, COLUMNS.advice)
    for row in read_table(source, columns.renamed({"text": chosen} if chosen else {})):
        if row.fields:
            row.fields["text"] = _game_text(row.fields.get("text", ""))
            row.fields.setdefault("language", code)
        yield finish_row(row, source)


def _chosen_heading(source: Source, languages: dict[str, str]) -> str:
    """Without `--language` it is English, which the default voice speaks, or else the first."""
    if not languages:
        return ""
    codes = ", ".join(languages)
    if not source.language:
        first = min(languages, key=lambda code: primary_language(code) != "en")
        if len(languages) > 1:
            source.report.note(str(source.path), f"read in {first}; --language can be {codes}")
        return languages[first]
    wanted = source.language.replace("_", "-").lower()
    exact = [code for code in languages if code.lower() == wanted]
    near = [code for code in languages if primary_language(code) == primary_language(wanted)]
    if len(exact or near) != 1:
        raise source.refusal(f"has no one column for {source.language}; choose from {codes}")
    return languages[(exact or near)[0]]


def _game_text(text: str) -> str:
    return _UNREAL_TAG.sub("", _ESCAPE.sub(lambda c: " " if c[1].isalpha() else c[1], text))


def read_po(source: Source) -> Iterator[Row]:
    """The translations. A template has none, so its source strings are read."""
    import polib

    with source.reading_as("a .po file"):
        catalogue = polib.pofile(f"{source.text}\n")  # the newline keeps it from naming a file
    entries = [entry for entry in catalogue if not entry.obsolete]
    is_template = not any(entry.msgstr or any(entry.msgstr_plural.values()) for entry in entries)
    reads_source = source.columns.get("text", "msgid" if is_template else "msgstr") == "msgid"
    language = None if reads_source else catalogue.metadata.get("Language", "").partition("@")[0]
    contexts = Counter(entry.msgctxt for entry in entries)
    for entry in entries:
        name = _po_id(entry, contexts[entry.msgctxt] == 1)
        texts = _po_texts(entry, reads_source)
        if not reads_source and (entry.fuzzy or not any(texts)):
            source.report.omissions.add("untranslated or fuzzy entries", entry.msgid)
            continue
        for form, text in enumerate(texts):
            fields = {
                "id": f"{name}-{form}" if entry.msgid_plural else name,
                "text": _game_text(text),
            }
            fields["language"] = (language or "").replace("_", "-")
            yield finish_row(Row(source.place(entry.linenum or 1), fields), source)


def _po_texts(entry: Any, reads_source: bool) -> list[str]:
    if reads_source:
        return list(filter(None, (entry.msgid, entry.msgid_plural)))
    return [text for _, text in sorted(entry.msgstr_plural.items())] or [entry.msgstr]


def _po_id(entry: Any, has_own_context: bool) -> str:
    """It is the same in every language. Unreal keeps a string's key in its context."""
    context = (entry.msgctxt or "").lstrip(",")
    if _KEY.fullmatch(entry.msgid):
        return f"{context}-{entry.msgid}" if context else entry.msgid
    if context and has_own_context:
        return context
    return hashlib.sha256(f"{context}\x04{entry.msgid}".encode()).hexdigest()[:10]
