"""A job's lines, each with the take that ships, streamed from the database."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import groupby
from operator import attrgetter

from takesmith.db.database import Database
from takesmith.db.orders import digest
from takesmith.db.results import ROUNDING_S, Query, rows
from takesmith.db.takes import read_audio
from takesmith.engine.directions import interpret
from takesmith.engine.text.prose import Prose
from takesmith.export.finishing import Finished, finish
from takesmith.export.folder import Content
from takesmith.export.options import ExportOptions

MANIFEST = (
    *("line", "file", "state", "start_s", "duration_s", "flags", "speaker", "text", "direction"),
    *("voice", "take", "method", "n", "seed", "wer", "pcm_sha256"),
)


@dataclass(frozen=True)
class Entry:
    """Columns of the results table. Those of the take mean nothing unless the state is done."""

    line: str
    order: int
    state: str
    text: str
    speaker: str | None
    direction: str | None
    take_direction: str | None
    voice: str | None
    language: str
    cue_start_s: float | None
    cue_end_s: float | None
    room_s: float | None
    cues: Sequence[tuple[float, float, str]]  # of a sentence that has several
    method: str
    n: int
    seed: int
    take: int
    has_audio: bool
    pcm_sha256: str
    sample_rate: int
    samples: int
    flags: str
    wer: float | None

    @property
    def ready(self) -> bool:
        return self.state == "done"

    @property
    def words(self) -> str:
        return Prose(self.text, self.language).caption

    @property
    def content(self) -> Content:
        return Content(digest([self.line, self.text, self.pcm_sha256]))

    def finished(self, db: Database, rate: int, options: ExportOptions) -> Finished:
        level_db = interpret(self.take_direction).delivery.level_db
        return finish(*read_audio(db, self.take), rate, self.text, options, level_db)

    def shipped(self, file: str, duration_s: float, flags: Sequence[str]) -> dict[str, object]:
        """Its row of the manifest. Trimming can end an overrun, so that is judged afresh."""
        flags = [*(flag for flag in self.flags.split() if flag != "overrun"), *flags]
        if self.room_s is not None and duration_s > self.room_s + ROUNDING_S:
            flags.append("overrun")
        own = {"file": file, "duration_s": round(duration_s, 6), "flags": " ".join(flags)}
        return vars(self) | own


def job_entries(db: Database, job_id: int, options: ExportOptions) -> Iterator[Entry]:
    """In script order."""
    query = Query(
        {"job": [job_id], "ships": [True]},
        columns=[field.name for field in fields(Entry)],
        every_order=True,
    )
    entries = (_with_state(Entry(**row), options) for row in rows(db, query))
    for _, group in groupby(entries, attrgetter("line")):
        first, *others = group
        if others:  # a study renders each line under several settings
            yield from (replace(e, line=f"{e.line}-{e.order}") for e in (first, *others))
        else:
            yield first


def _with_state(entry: Entry, options: ExportOptions) -> Entry:
    if entry.ready and entry.flags and options.skip_flagged:
        return replace(entry, state="skipped")
    if entry.ready and not entry.has_audio:
        return replace(entry, state="dropped")
    return entry
