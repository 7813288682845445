"""A job's lines, each with the take that ships, streamed from the database."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import groupby
from operator import attrgetter

from takesmith.db.database import Database
from takesmith.db.exports import what_was_heard
from takesmith.db.orders import digest
from takesmith.db.results import ROUNDING_S, Query, rows
from takesmith.db.takes import read_audio
from takesmith.engine.directions import interpret
from takesmith.engine.line import Break
from takesmith.engine.text import read
from takesmith.engine.text.prose import Prose
from takesmith.export.captions import CaptionWord, timed_sentences
from takesmith.export.contents import Label
from takesmith.export.finishing import Finished, finish
from takesmith.export.folder import Content
from takesmith.export.options import ExportOptions

MANIFEST = (
    *("line", "file", "state", "start_s", "duration_s", "flags", "speaker", "text", "direction"),
    *("voice", "take", "method", "n", "seed", "wer", "pcm_sha256", "chapter"),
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
    voice_text: str | None
    language: str
    cue_start_s: float | None
    cue_end_s: float | None
    room_s: float | None
    cues: Sequence[tuple[float, float, str]]  # of a sentence that has several
    chapter: str | None
    break_before: Break | None
    ships: bool
    method: str
    n: int
    seed: int
    take: int
    has_audio: bool
    approved: bool
    pcm_sha256: str
    sample_rate: int
    samples: int
    flags: str
    wer: float | None

    @property
    def ready(self) -> bool:
        return self.state == "done"

    @property
    def label(self) -> Label:
        return Label(self.line, self.speaker, self.language, self.chapter)

    @property
    def audio_s(self) -> float:
        return self.samples / self.sample_rate

    @property
    def words(self) -> str:
        return Prose(self.text, self.language).caption

    @property
    def content(self) -> Content:
        return Content(digest([self.line, self.text, self.pcm_sha256]))

    def finished(self, db: Database, rate: int, options: ExportOptions) -> Finished:
        level_db = interpret(self.take_direction).delivery.level_db
        return finish(*read_audio(db, self.take), rate, self.text, options, level_db)

    def sentences(
        self, db: Database, start_s: float, end_s: float, cut_s: float
    ) -> list[list[CaptionWord]]:
        """Its words, timed for a file in which it plays between these times.

        `cut_s` is how much was trimmed from the start of the take.
        """
        hypothesis, times, pronunciations = what_was_heard(db, self.order)
        speech = read(self.text, self.language, pronunciations)
        sentences = [
            [
                word._replace(start_s=min(end_s, start_s + max(0, word.start_s - cut_s)))
                for word in words
            ]
            for words in timed_sentences(speech, hypothesis, times, self.audio_s)
        ]
        for first in sentences[:1]:
            first[0] = first[0]._replace(start_s=start_s)
        return sentences

    def shipped(self, file: str, duration_s: float, flags: Sequence[str]) -> dict[str, object]:
        """Its row of the manifest. Trimming can end an overrun, so that is judged afresh."""
        flags = [*(flag for flag in self.flags.split() if flag != "overrun"), *flags]
        if self.room_s is not None and duration_s > self.room_s + ROUNDING_S:
            flags.append("overrun")
        own = {"file": file, "duration_s": round(duration_s, 6), "flags": " ".join(flags)}
        return vars(self) | own


def job_entries(
    db: Database,
    job_id: int,
    options: ExportOptions,
    selects: Callable[[Label], bool] = lambda label: True,
) -> Iterator[Entry]:
    """In script order. A line's alternates follow it."""
    query = Query(
        {"job": [job_id], "ships": [True] if options.takes == 1 else []},
        columns=[field.name for field in fields(Entry)],
        every_order=True,
    )
    entries = (_with_state(Entry(**row), options) for row in rows(db, query))
    for _, group in groupby(filter(lambda e: selects(e.label), entries), attrgetter("line")):
        orders = list(group)
        shipping = [entry for entry in orders if entry.ships]
        if len(shipping) > 1:  # a study renders each line under several settings
            yield from (replace(e, line=f"{e.line}-{e.order}") for e in shipping)
        else:
            yield from shipping
            yield from _alternates(orders)[: options.takes - 1]


def _alternates(orders: list[Entry]) -> list[Entry]:
    """The line's other takes, with the unflagged ones first. No audio comes twice."""
    shipping = {entry.pcm_sha256 for entry in orders if entry.ships}
    others = {e.pcm_sha256: e for e in orders if e.ready and e.pcm_sha256 not in shipping}
    ranked = sorted(others.values(), key=lambda entry: bool(entry.flags))
    return [replace(e, line=f"{e.line}.alt{number}") for number, e in enumerate(ranked, 2)]


def _with_state(entry: Entry, options: ExportOptions) -> Entry:
    if entry.ready and entry.flags and options.skip_flagged and not entry.approved:
        return replace(entry, state="skipped")
    if entry.ready and not entry.has_audio:
        return replace(entry, state="dropped")
    return entry
