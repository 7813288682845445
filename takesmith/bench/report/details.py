"""Each take's audio, marked words and search tree, for as long as there is room for them."""

import base64
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError
from takesmith.db.results import Row
from takesmith.db.review import line_rows
from takesmith.db.takes import read_audio, read_trace, require_take
from takesmith.engine.scoring.marks import timed_words, wrong_words
from takesmith.engine.take import Step
from takesmith.engine.text import read
from takesmith.export.mp3 import Mp3Encoder


@dataclass
class Details:
    db: Database
    room: float  # bytes
    dropped: int = 0  # takes whose audio is no longer stored
    left_out: int = 0  # takes for which there was no room

    def of(self, rows: Iterable[Row]) -> Iterator[tuple[int, dict[str, Any]]]:
        """One take at a time, so that a large report is written in little memory."""
        for row in rows:
            take = row["take"]
            if self.room <= 0:
                self.left_out += 1
                continue
            try:
                detail = {"mp3": self._mp3(take), "steps": [*map(_step, read_trace(self.db, take))]}
            except NotFoundError:
                self.dropped += 1
                continue
            detail |= self._marks(row)
            self.room -= len(str(detail))
            yield take, detail

    def _marks(self, row: Row) -> dict[str, Any]:
        ((first, *_),) = line_rows(self.db, row["job"], [row["line"]])
        speech = read(row["text"], row["language"] or "en", first["pronunciations"])
        heard = row["hypothesis"], require_take(self.db, row["take"]).word_times
        wrong = wrong_words(speech, *heard) if row["word_errors"] else []
        return {"words": [*map(vars, timed_words(speech, *heard))], "wrong": [*map(vars, wrong)]}

    def _mp3(self, take: int) -> str:
        pcm, rate = read_audio(self.db, take)
        encoder = Mp3Encoder(rate)
        return base64.b64encode(encoder.encode(pcm) + encoder.flush()).decode()


def _step(step: Step) -> dict[str, Any]:
    candidates = [
        {
            name: round(value, 4) if isinstance(value, float) else value
            for name, value in vars(candidate).items()
            if value is not None and name != "terms"
        }
        for candidate in step.candidates
    ]
    return {"edge_s": round(step.edge_s, 2), "kept": step.kept, "candidates": candidates}
