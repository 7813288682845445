"""Labelled sentences: WikipediaHomographData's, and this folder's."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Sentence(NamedTuple):
    text: str
    start: int
    end: int
    label: str  # the data set's name for the pronunciation, or "1" or "2"

    @property
    def word(self) -> str:
        return self.text[self.start : self.end].lower()


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def wikipedia(folder: Path, split: str) -> Iterator[Sentence]:
    for path in sorted((folder / "data" / split).glob("*.tsv")):
        for row in table(path):
            data = row["sentence"].encode()  # the offsets count bytes
            start, end = (len(data[: int(row[edge])].decode()) for edge in ("start", "end"))
            yield Sentence(row["sentence"], start, end, row["wordid"])


def dialogue() -> Iterator[Sentence]:
    rows = Path(__file__).with_name("dialogue.txt").read_text("utf-8").splitlines()
    for marked in (s for row in rows if not row.startswith("#") for s in row.split(" | ")):
        text = re.sub("[12]", "", marked)
        for earlier, word in enumerate(re.finditer(r"([A-Za-z]+)([12])", marked)):
            yield Sentence(text, word.start() - earlier, word.end(1) - earlier, word[2])
