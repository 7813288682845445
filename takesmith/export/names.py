"""What an export's files are called: safe on Windows, inside the folder, and no two alike."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import get_args

from pathvalidate import sanitize_filename

from takesmith.export.contents import Contents, Label
from takesmith.export.options import NAME_FIELD, ExportFormat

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


def timings_file(audio_file: str) -> str:
    return _AUDIO_SUFFIX.sub(".json", audio_file)


class Names:
    def __init__(self, contents: Contents) -> None:
        """Whole-script files are named after the script, so that several can share a folder."""
        self._contents, self._options = contents, contents.options
        self._numbers = {title: number for number, title in enumerate(contents.titles, 1)}
        self._script = PurePath(contents.name).stem or "joined"
        template = self._options.name or TEMPLATES[self._options.unit]
        template = template.removesuffix(self._options.video.suffix if self._options.video else "")
        self._template = list(filter(None, re.split(r"[/\\]", _AUDIO_SUFFIX.sub("", template))))
        self.joined = self._options.unit == "script"
        self._folder = "wavs/" if self._options.layout == "ljspeech" else ""
        self._plain_title = self._fill(Label("")) if self.joined else safe_stem(self._script)
        self._title = self._plain_title
        self.manifest = f"{self._title}.{MANIFEST}" if self.joined else MANIFEST
        self._owners: dict[str, tuple[str, str]] = {}  # the line and the suffix that have each stem
        if self._options.unit == "line":
            for label in contents.labels:  # ids that are good names already have the first claim
                if safe_stem(label.line) == label.line and not label.suffix:
                    self.stem(label)

    @property
    def whole(self) -> str:
        """The one file that stands for all the lines: the joined audio, or a dataset's list."""
        dataset_list = LISTS[self._options.layout] if self._options.layout else ""
        return f"{self._title}.{self._options.audio_format}" if self.joined else dataset_list

    @property
    def video(self) -> str:
        video = self._options.video
        return self._title + video.suffix.lower() if video else ""

    def avoid_another_script(self) -> None:
        """For when another script has the usual manifest."""
        self.manifest = f"manifest.{safe_stem(self._script)}.csv"

    def add_to_title(self, ending: str) -> None:
        """For when only some lines are exported, and the usual names hold others."""
        self._title = self._plain_title + ending
        self.manifest = f"{self._title}.{MANIFEST}"

    def outputs(self) -> Iterator[str]:
        """Every file but the manifest."""
        labels = self._contents.labels
        if self._options.unit == "line":
            yield from filter(None, [self.whole])
            for audio in map(self.line_file, labels):
                yield from (audio, *[timings_file(audio)] * self._options.timings)
            return
        yield from filter(None, [self.video])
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
        return self._free_stem(self._fill(label), label.line, label.suffix)

    def _fill(self, label: Label) -> str:
        """Each part of the path is made safe by itself, so no value can add or leave a folder."""
        unnamed = self._script if self._options.unit == "chapter" else UNKNOWN
        values: Mapping[str, str] = {
            "id": label.line + label.suffix,
            "speaker": label.speaker or UNKNOWN,
            "language": label.language or UNKNOWN,
            "chapter": (label.chapter or unnamed).rstrip(". "),
            "number": f"{self._numbers.get(label.chapter or '', 0):03}",
            "script": self._script,
        }
        parts = (NAME_FIELD.sub(lambda field: values[field[1]], part) for part in self._template)
        *folders, stem = map(safe_stem, parts)
        # A folder must not have the name of a manifest beside it.
        return "/".join([*(name + "_" * name.lower().endswith(".csv") for name in folders), stem])

    def _free_stem(self, plain: str, owner: str, suffix: str = "") -> str:
        stem = plain
        while self._owners.setdefault(_folded(stem), (owner, suffix)) != (owner, suffix):
            stem = f"{plain}-{hashlib.sha256((owner + stem).encode()).hexdigest()[:8]}"
        return stem


def _folded(stem: str) -> str:
    """Windows and macOS tell neither cases nor forms of an accent apart."""
    return unicodedata.normalize("NFD", stem.upper().casefold())
