"""Each take's audio, word times and search tree, for as long as there is room for them."""

import base64
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from takesmith.bench.report.listing import SpeechOf
from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError
from takesmith.db.results import Row
from takesmith.db.takes import read_audio, read_trace
from takesmith.engine.scoring.marks import timed_words
from takesmith.engine.take import Step
from takesmith.export.mp3 import Mp3Encoder


@dataclass
class Details:
    db: Database
    speech_of: SpeechOf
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
            words = timed_words(self.speech_of(row), row["hypothesis"], row["word_times"])
            detail["words"] = [*map(vars, words)]
            self.room -= len(str(detail))
            yield take, detail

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
