"""What an export's files are called: safe on Windows, inside the folder, and no two alike."""

import hashlib
import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import get_args

from pathvalidate import sanitize_filename

from takesmith.export.options import ExportOptions, SubtitleFormat

MAX_STEM_BYTES = 200
MANIFEST = "manifest.csv"
LISTS = {"ljspeech": "metadata.csv", "seed-tts-eval": "meta.lst"}


def safe_stem(text: str) -> str:
    # A leading dot would hide the file, and a line break would split a dataset's row.
    text = re.sub(r"^\s*\.|[^\S ]", "_", text)
    return sanitize_filename(text, replacement_text="_", max_len=MAX_STEM_BYTES) or "_"


class Names:
    def __init__(self, script: str, ids: Iterable[str], options: ExportOptions) -> None:
        """Whole-script files are named after the script, so that several can share a folder."""
        title = safe_stem(PurePath(script).stem or "joined")
        subfolder = "wavs/" if options.layout == "ljspeech" else ""
        self.line_pattern = f"{subfolder}*.{options.audio_format}"
        self.joined = options.join
        # The one file that stands for all the lines: the joined audio, or a dataset's list.
        dataset_list = LISTS[options.layout] if options.layout else ""
        self.whole = f"{title}.{options.audio_format}" if options.join else dataset_list
        self.subtitles = f"{title}.{options.subtitle_format}" if options.join else ""
        self.manifest = f"{title}.{MANIFEST}" if options.join else MANIFEST
        self.second_manifest = f"manifest.{title}.csv"  # for when another script has the first
        # A temporary database spills to disk, which keeps memory flat for any number of lines.
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE stems (folded TEXT PRIMARY KEY, id TEXT)")
        for line_id in ids:  # ids that are good names already have the first claim
            if safe_stem(line_id) == line_id:
                self._claim(line_id, line_id)

    def close(self) -> None:
        self._db.close()

    @staticmethod
    def companions(manifest: str) -> list[str]:
        """The files that may have been written with a manifest, though it does not list them."""
        if manifest == MANIFEST:
            return list(LISTS.values())
        return [manifest.removesuffix(MANIFEST) + kind for kind in get_args(SubtitleFormat)]

    def outputs(self, ids: Iterable[str]) -> Iterator[str]:
        """Every file but the manifest."""
        yield from filter(None, (self.whole, self.subtitles))
        if not self.joined:
            yield from map(self.line_file, ids)

    def line_file(self, line_id: str) -> str:
        return self.line_pattern.replace("*", self.stem(line_id))

    def stem(self, line_id: str) -> str:
        stem = plain = safe_stem(line_id)
        while not self._claim(stem, line_id):
            stem = f"{plain}-{hashlib.sha256((line_id + stem).encode()).hexdigest()[:8]}"
        return stem

    def _claim(self, stem: str, line_id: str) -> bool:
        # Windows and macOS tell neither cases nor forms of an accent apart.
        folded = unicodedata.normalize("NFD", stem.upper().casefold())
        self._db.execute("INSERT OR IGNORE INTO stems VALUES (?, ?)", (folded, line_id))
        (owner,) = self._db.execute("SELECT id FROM stems WHERE folded = ?", (folded,)).fetchone()
        return owner == line_id
