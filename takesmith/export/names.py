"""What an export's files are called: safe on Windows, inside the folder, and no two alike."""

import hashlib
import re
import sqlite3
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import get_args

from pathvalidate import sanitize_filename

from takesmith.export.contents import Contents, Label
from takesmith.export.options import NAME_FIELD, ExportFormat, SubtitleFormat

MAX_STEM_BYTES = 200
MANIFEST = "manifest.csv"
LISTS = {"ljspeech": "metadata.csv", "seed-tts-eval": "meta.lst"}
TEMPLATES = {"line": "{id}", "chapter": "{number} {chapter}", "script": "{script}"}
UNKNOWN = "none"  # stands in a name for a speaker or chapter that the line does not have

_AUDIO_SUFFIX = re.compile(rf"\.(?:{'|'.join(get_args(ExportFormat))})$", re.IGNORECASE)


def safe_stem(text: str) -> str:
    # A leading dot would hide the file, and a line break would split a dataset's row.
    text = re.sub(r"^\s*\.|[^\S ]", "_", text)
    return sanitize_filename(text, replacement_text="_", max_len=MAX_STEM_BYTES) or "_"


class Names:
    def __init__(self, contents: Contents) -> None:
        """Whole-script files are named after the script, so that several can share a folder."""
        self._contents, self._options = contents, contents.options
        self._numbers = {title: number for number, title in enumerate(contents.titles, 1)}
        self._script = PurePath(contents.name).stem or "joined"
        template = self._options.name or TEMPLATES[self._options.unit]
        self._template = list(filter(None, re.split(r"[/\\]", _AUDIO_SUFFIX.sub("", template))))
        self.joined = self._options.unit == "script"
        self._folder = "wavs/" if self._options.layout == "ljspeech" else ""
        self._title = self._fill(Label("")) if self.joined else safe_stem(self._script)
        self.manifest = f"{self._title}.{MANIFEST}" if self.joined else MANIFEST
        # A temporary database spills to disk, which keeps memory flat for any number of lines.
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE stems (folded TEXT PRIMARY KEY, id TEXT)")
        if self._options.unit == "line":
            for label in contents.labels():  # ids that are good names already have the first claim
                if safe_stem(label.line) == label.line:
                    self.stem(label)

    def close(self) -> None:
        self._db.close()

    @property
    def whole(self) -> str:
        """The one file that stands for all the lines: the joined audio, or a dataset's list."""
        dataset_list = LISTS[self._options.layout] if self._options.layout else ""
        return f"{self._title}.{self._options.audio_format}" if self.joined else dataset_list

    def avoid_another_script(self) -> None:
        """For when another script has the usual manifest."""
        self.manifest = f"manifest.{safe_stem(self._script)}.csv"

    def avoid_the_whole_script(self) -> None:
        """For when only some lines are exported, and the folder has the files for them all."""
        self._title += ".selection"
        self.manifest = f"{self._title}.{MANIFEST}"

    @staticmethod
    def companions(manifest: str) -> list[str]:
        """The files that may have been written with a manifest, though it does not list them."""
        if manifest == MANIFEST:
            return list(LISTS.values())
        return [manifest.removesuffix(MANIFEST) + kind for kind in get_args(SubtitleFormat)]

    def outputs(self) -> Iterator[str]:
        """Every file but the manifest."""
        labels = self._contents.labels()
        if self._options.unit == "line":
            yield from filter(None, [self.whole])
            yield from map(self.line_file, labels)
            return
        chapters = dict.fromkeys(label.chapter for label in labels)
        for audio in [self.whole] if self.joined else map(self.chapter_file, chapters):
            yield from filter(None, (audio, self.subtitles(audio)))

    def subtitles(self, audio_file: str) -> str:
        kind = self._options.subtitle_format
        return _AUDIO_SUFFIX.sub(f".{kind}", audio_file) if kind else ""

    def line_file(self, label: Label) -> str:
        return f"{self._folder}{self.stem(label)}.{self._options.audio_format}"

    def chapter_file(self, chapter: str | None, part: int = 1) -> str:
        stem = self._free_stem(self._fill(Label("", chapter=chapter)), chapter or "")
        return f"{stem}{f' part {part}' * (part > 1)}.{self._options.audio_format}"

    def is_named_like_a_line(self, name: str) -> bool:
        """Whether a line of some id would have a file of this format, at this depth."""
        is_as_deep = name.count("/") == len(self._template) - 1 + self._folder.count("/")
        is_alike = name.startswith(self._folder) and name.endswith(f".{self._options.audio_format}")
        return self._options.unit == "line" and is_as_deep and is_alike

    def stem(self, label: Label) -> str:
        return self._free_stem(self._fill(label), label.line)

    def _fill(self, label: Label) -> str:
        """Each part of the path is made safe by itself, so no value can add or leave a folder."""
        unnamed = self._script if self._options.unit == "chapter" else UNKNOWN
        values: Mapping[str, str] = {
            "id": label.line,
            "speaker": label.speaker or UNKNOWN,
            "language": label.language or UNKNOWN,
            "chapter": (label.chapter or unnamed).rstrip(". "),
            "number": f"{self._numbers.get(label.chapter or '', 0):03}",
            "script": self._script,
        }
        parts = (NAME_FIELD.sub(lambda field: values[field[1]], part) for part in self._template)
        return "/".join(map(safe_stem, parts))

    def _free_stem(self, plain: str, owner: str) -> str:
        stem = plain
        while not self._claim(stem, owner):
            stem = f"{plain}-{hashlib.sha256((owner + stem).encode()).hexdigest()[:8]}"
        return stem

    def _claim(self, stem: str, owner: str) -> bool:
        # Windows and macOS tell neither cases nor forms of an accent apart.
        folded = unicodedata.normalize("NFD", stem.upper().casefold())
        self._db.execute("INSERT OR IGNORE INTO stems VALUES (?, ?)", (folded, owner))
        (first,) = self._db.execute("SELECT id FROM stems WHERE folded = ?", (folded,)).fetchone()
        return first == owner
