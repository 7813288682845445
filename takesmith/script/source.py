"""A file being read, and the rows that come out of it."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from takesmith.engine.settings import VOICE_FILE
from takesmith.engine.text.markup import take_directions
from takesmith.errors import InputError
from takesmith.script.budget import Budget
from takesmith.script.chapters import has_phrase
from takesmith.script.report import FilePlace, Report

MAX_BYTES = 256 * 2**20
MAX_ROWS = 5_000_000
AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg")

_ENCODING_ADVICE = "save it as UTF-8, or give the script's --encoding"
_FILLED_ROW = re.compile(r"\S.*")
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m|"  # the colours of text that was copied from a terminal
    "[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
)


class Row(NamedTuple):
    """A line as its file gives it, before it is checked."""

    place: FilePlace
    fields: dict[str, Any]  # named as in Line


class BookDetails(NamedTuple):
    title: str | None = None
    author: str | None = None
    cover: bytes | None = None


@dataclass(eq=False)
class Source:
    """A file, and what the user said about how to read it."""

    path: Path
    encoding: str | None = None
    report: Report = field(default_factory=Report)
    columns: Mapping[str, str] = field(default_factory=dict)  # the heading of each field
    language: str | None = None
    keep: Sequence[str] = ()  # what to read that would be left out
    speakers: Collection[str] = ()  # those in the cast, in folded case
    book: BookDetails | None = None  # a book's reader sets this
    optional_clips: bool = False  # see `Script`; the reader of such a list sets this
    budget: Budget = field(default_factory=Budget)  # the files of a folder share one

    @cached_property
    def data(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise self.refusal(f"cannot be read: {error.strerror}") from error
        if len(data) > MAX_BYTES:
            raise self.refusal(f"is larger than {MAX_BYTES >> 20} MiB; split it")
        if not data:
            raise self.refusal("is empty")
        return data

    @cached_property
    def text(self) -> str:
        from bs4.dammit import UnicodeDammit

        allowed = [self.encoding.lower()] if self.encoding else ["utf-8", "windows-1252"]
        decoded = UnicodeDammit(self.data, user_encodings=allowed)
        text, used = decoded.unicode_markup or "", decoded.original_encoding
        is_allowed = used in (*allowed, decoded.detector.sniffed_encoding)
        if not is_allowed or decoded.contains_replacement_characters or "\0" in text:
            raise self.refusal(f"is not text in {' or '.join(allowed)}; {_ENCODING_ADVICE}")
        if used == "windows-1252" and not self.encoding:
            self.report.note(str(self.path), f"read as {used}; if wrongly, {_ENCODING_ADVICE}")
        # The last character is how DOS tools marked the end of a file.
        text = text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
        if text.count("\n") > MAX_ROWS:
            raise self.refusal(f"has more than {MAX_ROWS:,} rows; split it")
        return text

    def rows(self) -> Iterator[tuple[FilePlace, str]]:
        name = str(self.path)
        for number, row in enumerate(self.text.removesuffix("\n").split("\n"), 1):
            yield FilePlace(name, number), row

    def listed_rows(self) -> Iterator[tuple[FilePlace, str]]:
        """For a file with a line in each row. Counting them is far quicker than reading them."""
        self.check_line_count(sum(1 for _ in _FILLED_ROW.finditer(self.text)))
        return self.rows()

    def check_line_count(self, count: int) -> None:
        if count > self.budget.max_lines:
            raise self.refusal(f"has more than {self.budget.max_lines:,} lines; split it")

    def place(self, row: int) -> FilePlace:
        return FilePlace(str(self.path), row)

    def keeps(self, description: str) -> bool:
        return any(has_phrase(description, phrase) for phrase in self.keep)

    def refusal(self, message: str) -> InputError:
        return InputError(f"{self.path} {message}")

    @contextmanager
    def reading_as(self, what: str) -> Iterator[None]:
        """Refuse the file if its parser fails. Parsers raise errors of every kind."""
        try:
            yield
        except Exception as error:
            if isinstance(error, InputError) and str(error).startswith(str(self.path)):
                raise
            raise self.refusal(f"cannot be read as {what}: {error}") from error

    def locate(self, voice: str) -> str:
        """A voice's file lies relative to the file that names it."""
        folder = self.path.absolute().parent

        def beside(file: re.Match[str]) -> str:
            # Up to 0.2.0 a model's file was sought only in the working folder, so that comes first.
            # Unlike `Path`, this takes a name that is too long for the disk as simply not there.
            is_beside, is_here = map(os.path.isfile, (folder / file[0], Path(file[0])))
            return str(folder / file[0]) if is_beside and not is_here else file[0]

        return str(folder / voice) if is_audio(voice) else VOICE_FILE.sub(beside, voice)


def move_directions(fields: dict[str, Any], brackets_are_notes: bool = False) -> bool:
    """Move cues such as [sighs] from the text to the direction. Says if there were any."""
    text, found = take_directions(fields.get("text", ""), brackets_are_notes)
    if found:
        fields["text"] = " ".join(text.split())
        fields["direction"] = ", ".join(filter(None, (fields.get("direction"), *found)))
    return bool(found)


def is_audio(name: str) -> bool:
    return name.lower().endswith(AUDIO_SUFFIXES)


def tidy(text: str) -> str:
    """One spelling for what looks the same, so that saving a file again changes no line."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
