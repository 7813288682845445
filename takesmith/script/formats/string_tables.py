"""The string tables of game engines: CSV from Unity, Unreal and Godot, and gettext's `.po`."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any
from unicodedata import normalize

from takesmith.engine.text.alphabets import primary_language
from takesmith.engine.text.markup import escaped
from takesmith.engine.text.tags import Engine
from takesmith.script.formats.general import COLUMNS, finish_row
from takesmith.script.source import Row, Source, tidy
from takesmith.script.table import Columns, find_header, heading, read_table

_KEYS = ("key", "keys", "id", "string id")
_UNREAL_COLUMNS = Columns({"text": ("sourcestring", "source string")})
_GODOT_FIELDS = {"context": ("?context",), "plural": ("?plural",)}
# Godot heads a column `fr` or `pt_BR`, and Unity `French(fr)`.
_LANGUAGE_HEADING = re.compile(r"(?i)(?:.*\()?([a-z]{2}|fil|yue)((?:[_-][a-z\d]{2,4})*)\)?")
_KEY = re.compile(r"(?=.*[\d_./].)[\w.:/,-]*\w|[A-Z]{2,}")
_QUOTED_FORM = re.compile(r"\}\|[a-z]+\(")
# Unreal's formats escape with a backtick.
_ESCAPE = re.compile(r"\\[nrt]|`[`|{}]|\\'")


class _TableColumns(Columns):
    """Godot takes the first column for the keys, whatever its heading."""

    def spelled(self, header: Iterable[str | None]) -> list[str]:
        cells = [_cell(cell) for cell in header]
        names = [cell.lower() if cell.startswith("?") else heading(cell) for cell in cells]
        if not _is_godot(cells):
            return names
        # A heading that starts with an underscore marks a comment.
        names = ["" if cell[:1] == "_" else name for cell, name in zip(cells, names, strict=True)]
        return ["key", *names[1:]] if not _is_source_language(cells[0]) else names


class _KeyColumns(_TableColumns):
    """For finding the header, before the languages are known."""

    def find(self, header: Iterable[str | None]) -> dict[str, int]:
        cells = [_cell(cell) for cell in header]
        return {"id": 0} if _is_godot(cells) else super().find(cells)


def _cell(cell: str | None) -> str:
    return tidy(normalize("NFKC", cell or ""))


def _is_godot(header: list[str]) -> bool:
    """Whether the first column has keys for the bare language codes that follow it."""
    later = [cell for cell in header[1:] if cell and cell[0] not in "_?"]
    codes = [cell for cell in later if "(" not in cell and _LANGUAGE_HEADING.fullmatch(cell)]
    if not codes:
        return False
    first, names = heading(header[0]), set(map(heading, later))
    is_usual = any(code[:2].islower() for code in codes)  # "a,No" is a row of text
    if len(codes) < len(later):  # with columns of the user's own, such as a speaker's
        return is_usual and (first == "keys" or (not first and names.isdisjoint(_KEYS)))
    if first in _KEYS:
        return True
    if "id" in names and first and not _is_source_language(header[0]):
        return False  # `id` may as well hold the keys
    is_marked = any(cell.startswith("?") for cell in header[1:])
    has_english = "en" in map(primary_language, [header[0], *codes])
    return is_marked or has_english or (is_usual and (len(codes) > 1 or not first))


def _is_source_language(first_heading: str) -> bool:
    """Then the keys are the text in that language."""
    return heading(first_heading) != "id" and bool(_LANGUAGE_HEADING.fullmatch(first_heading))


def _header(source: Source) -> list[str]:
    return [_cell(cell) for cell in find_header(source, _KeyColumns({"id": _KEYS}))[1]]


def _language_columns(header: list[str]) -> dict[str, str]:
    """The heading of the column for each language code."""
    # After Godot's keys, `id` is Indonesian.
    is_id_a_language = _is_godot(header)
    others = [c for at, c in enumerate(header) if heading(c) != "id" or (at and is_id_a_language)]
    found = filter(None, map(_LANGUAGE_HEADING.fullmatch, others))
    return {match[1].lower() + match[2].replace("_", "-"): match.string for match in found}


def is_string_table(source: Source) -> bool:
    return bool(find_header(source, _UNREAL_COLUMNS)[1] or _language_columns(_header(source)))


def read_string_table(source: Source) -> Iterator[Row]:
    header = _header(source)
    languages = _language_columns(header)
    chosen = source.columns.get("text") or _chosen_heading(source, languages)
    code = next(
        (code for code, name in languages.items() if heading(name) == heading(chosen)), None
    )
    # Its keys may be a language's text, which then serves as both.
    first = heading(header[0]) if _is_godot(header) and _is_source_language(header[0]) else None
    headings = {**COLUMNS.headings, **_UNREAL_COLUMNS.headings, **_GODOT_FIELDS}
    headings["id"] = (first,) if first else _KEYS
    unused = ("id", "comment", "shared comments", *languages.values())
    known = [heading(name + end) for name in unused for end in ("", " comments")]
    columns = _TableColumns(headings, known, COLUMNS.advice)
    rows = read_table(source, columns.renamed({"text": chosen} if chosen else {}))
    if first:
        rows = _keyed_by_text(rows, is_read=first == heading(chosen))
    engine: Engine | None = "godot" if _is_godot(header) else None
    for row in _with_godot_ids(rows):
        if row.fields:
            row.fields["text"] = _game_text(row.fields.get("text", ""))
            row.fields.setdefault("language", code)
        yield finish_row(row, source, engine)


def _keyed_by_text(rows: Iterable[Row], is_read: bool) -> Iterator[Row]:
    """A sentence makes no file name, so it gets the id that it would have in a `.po` file."""
    for row in rows:
        key = row.fields.get("text" if is_read else "id")
        if key:
            is_rule = key.lower() == "?pluralrule"
            row.fields["id"] = key if is_rule else _id(key, row.fields.pop("context", ""))
        yield row
        if is_read and key and "plural" in row.fields:
            yield Row(row.place, {"text": row.fields["plural"]})


def _with_godot_ids(rows: Iterable[Row]) -> Iterator[Row]:
    """A context is part of the id. The rows with no key under a plural are its other forms."""
    plural, form = None, 0
    for place, fields in rows:
        fields = dict(fields)
        context, starts_plural = fields.pop("context", None), fields.pop("plural", None)
        if fields.get("id", "").lower() == "?pluralrule":
            continue
        if "id" in fields:
            fields["id"] = f"{context}-{fields['id']}" if context else fields["id"]
            plural, form = fields["id"] if starts_plural else None, 0
        if plural and "text" in fields:
            fields["id"], form = f"{plural}-{form}", form + 1
        yield Row(place, fields)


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
    if not _QUOTED_FORM.search(text):  # within a choice's quotes, the backslash is still needed
        text = text.replace('\\"', '"')
    return _ESCAPE.sub(lambda c: " " if c[0][1].isalpha() else escaped(c[0][1]), text)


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
        name = _id(entry.msgid, (entry.msgctxt or "").lstrip(","), contexts[entry.msgctxt] == 1)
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


def _id(message: str, context: str, has_own_context: bool = False) -> str:
    """It is the same in every language. Unreal keeps a string's key in its context."""
    if _KEY.fullmatch(message):
        return f"{context}-{message}" if context else message
    if context and has_own_context:
        return context
    return hashlib.sha256(f"{context}\x04{message}".encode()).hexdigest()[:10]
