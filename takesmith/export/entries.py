"""A job's lines, each with the take that ships."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import groupby
from operator import attrgetter
from typing import Any

from takesmith.choices.asked import Asked
from takesmith.choices.corrections import Correction
from takesmith.choices.lines import wording_of
from takesmith.choices.pronunciations import Pronunciation
from takesmith.choices.takes import how_made
from takesmith.db.corrections import job_standing
from takesmith.db.database import Database
from takesmith.db.exports import export_rows, word_times
from takesmith.db.orders import digest
from takesmith.db.places import sentences_of
from takesmith.db.pronunciations import read_pronunciations
from takesmith.db.reuse import READ_BACK
from takesmith.db.scripts import script_of
from takesmith.db.takes import read_audio
from takesmith.engine.catalog import by_sentence
from takesmith.engine.directions import interpret
from takesmith.engine.line import Break
from takesmith.engine.take import ROUNDING_S
from takesmith.engine.text import read
from takesmith.engine.text.lexicon import Lexicon
from takesmith.engine.text.prose import Prose
from takesmith.export.captions import CaptionWord, timed_sentences
from takesmith.export.contents import Label
from takesmith.export.finishing import Finished, finish
from takesmith.export.options import ExportOptions
from takesmith.export.record import Placement, RecordedChoice, RecordedFile, RecordedLine

MANIFEST = (
    *("line", "file", "state", "start_s", "duration_s", "flags", "speaker", "text", "direction"),
    *("voice", "take", "method", "n", "seed", "wer", "pcm_sha256", "chapter"),
)


@dataclass(frozen=True, slots=True)
class ExportLine:
    """A row of `export_rows`. What describes the take means nothing unless the state is done."""

    line: str
    key: str
    order: int
    state: str
    text: str
    pronunciations: dict[str, str]
    speaker: str | None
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
    body: dict[str, Any]
    asked: Asked
    ships: bool
    freed: bool
    take: int
    take_key: str | None
    pcm_sha256: str
    sample_rate: int
    samples: int
    flags: str
    hypothesis: str | None
    wer: float | None
    word_errors: int | None
    mismatches: Any
    flaws: Any
    said: Any  # its take's sentences
    needs_hearing: bool  # it is flagged for more than accepted words
    uid: str | None  # of the line's choice, as are the next three
    decided_at: float
    chosen_sha256: str | None
    approved_sha256: str | None
    decided: dict[str, Pronunciation]  # the entries from review for words that the line has
    corrections: list[Correction]
    suffix: str = ""  # tells it from the line's other takes

    @property
    def ready(self) -> bool:
        return self.state == "done"

    @property
    def label(self) -> Label:
        return Label(
            self.line, self.speaker, self.language, self.chapter, self.break_before, self.suffix
        )

    @property
    def timbre(self) -> str:
        """Stands for its voice. A model's options can choose among the speakers of one."""
        return repr([self.body.get("model"), self.voice, self.body.get("options")])

    @property
    def audio_s(self) -> float:
        return self.samples / self.sample_rate

    @property
    def words(self) -> str:
        return Prose(self.text, self.language).caption

    @property
    def content(self) -> str:
        return digest([self.line + self.suffix, self.text, self.pcm_sha256])

    @property
    def is_copy(self) -> bool:
        """Whether its audio is only to be had from a file, which may have coloured it."""
        key = self.take_key
        return not key or (key != READ_BACK and key.startswith(READ_BACK))

    @property
    def level_db(self) -> float:
        return interpret(self.take_direction).delivery.level_db

    def finished(self, db: Database, rate: int, options: ExportOptions) -> Finished:
        return finish(*read_audio(db, self.take), rate, self.text, options, self.level_db)

    def timed(self, db: Database, placed: Placement, cut_s: float) -> Placement:
        """With the times of its words. `cut_s` is how much was trimmed from the take's start."""
        times = word_times(db, self.take) or ()
        spans = ("-".join(str(round(1000 * max(0, at - cut_s))) for at in span) for span in times)
        return placed.model_copy(
            update={"heard": self.hypothesis or "", "word_ms": " ".join(spans)}
        )

    def sentences(self, placed: Placement) -> list[list[CaptionWord]]:
        """Its words, timed for the file in which it has this place."""
        speech = read(self.text, self.language, self.pronunciations)
        start_s, length_s = placed.start_s or 0, placed.duration_s
        sentences = [
            [word._replace(start_s=start_s + min(length_s, word.start_s)) for word in words]
            for words in timed_sentences(speech, placed.heard, placed.word_times, length_s)
        ]
        for first in sentences[:1]:
            first[0] = first[0]._replace(start_s=start_s)
        return sentences

    def recorded(self) -> RecordedLine:
        choice = None
        if (
            self.uid
            and self.decided_at
            and self.ships
            and self.chosen_sha256 in (None, self.pcm_sha256)
        ):
            choice = RecordedChoice(
                uid=self.uid,
                decided_at=self.decided_at,
                chosen=bool(self.chosen_sha256),
                approved_sha256=self.approved_sha256,
            )
        flags = " ".join(flag for flag in self.flags.split() if flag != "overrun")
        said = sentences_of(self.said) if by_sentence(self.body["model"]) else ()
        same = ("line", "suffix", "speaker", "take", "pcm_sha256", "wer", "word_errors", "asked")
        return RecordedLine(
            **{name: getattr(self, name) for name in same},
            choice=choice,
            pronunciations=self.decided,
            corrections=self.corrections,
            how=how_made(self.body),
            flags=flags,
            hypothesis=self.hypothesis if flags else None,
            mismatches=self.mismatches or (),
            flaws=self.flaws or (),
            sentences=[(s.wording, s.checksum, s.level_db) for s in said] * (len(said) > 1),
            wording=wording_of(self.key),
            context=context(self.room_s, self.voice_text, self.body),
        )

    def manifest_row(
        self, file: RecordedFile | None = None, recorded: RecordedLine | None = None
    ) -> dict[str, object]:
        row = self.body | {name: getattr(self, name) for name in MANIFEST if hasattr(self, name)}
        row |= {
            "line": self.line + self.suffix,
            "direction": self.take_direction,
            "ships": self.ships,
        }
        if not (file and recorded and (placed := recorded.placement or file.placement)):
            return row
        # Trimming can end an overrun, so that is judged afresh.
        is_over = self.room_s is not None and placed.duration_s > self.room_s + ROUNDING_S
        flags = [*recorded.flags.split(), *["quiet"] * placed.quiet, *["overrun"] * is_over]
        row["take"] = recorded.take  # the number that it first had, so that the manifests agree
        return row | {"file": file.file, "flags": " ".join(flags), **placed.model_dump()}


def context(room_s: float | None, voice_text: str | None, settings: dict[str, Any]) -> str:
    """Stands for what shapes a take, though a change to it ends no choice."""
    room_s = room_s and round(room_s, 3) if settings.get("fit", True) else None
    return digest([room_s, voice_text])[:12] if room_s or voice_text else ""


def export_lines(db: Database, job_id: int, options: ExportOptions) -> Iterator[ExportLine]:
    """In script order. A line's alternates follow it."""
    with db.read() as connection:
        decided = read_pronunciations(connection, script_of(job_id))
        corrections = job_standing(connection, job_id).found
    lexicon = Lexicon({word: word for word in decided})
    found = (
        ExportLine(
            **row,
            decided={w: decided[w] for *_, w in lexicon.find(row["text"])},
            corrections=corrections.get(row["line"], []),
        )
        for row in export_rows(db, job_id, [field.name for field in fields(ExportLine)])
    )
    for _, group in groupby(found, attrgetter("line")):
        orders = [_with_state(line, options) for line in group]
        shipping = [line for line in orders if line.ships]
        if len(shipping) > 1:  # a study renders each line under several settings
            yield from (replace(line, suffix=f"-{line.order}") for line in shipping)
        else:
            yield from shipping
            yield from _alternates(orders)[: options.takes - 1]


def _alternates(orders: list[ExportLine]) -> list[ExportLine]:
    """The line's other takes: unflagged ones first, and variants before takes that were replaced.

    No audio comes twice.
    """
    others = {line.pcm_sha256: line for line in orders if line.ready and not line.freed}
    shipping = {line.pcm_sha256 for line in orders if line.ships}
    ranked = [line for checksum, line in others.items() if checksum not in shipping]
    ranked.sort(key=lambda line: (bool(line.flags), not line.body.get("variant")))
    return [replace(line, suffix=f".alt{number}") for number, line in enumerate(ranked, 2)]


def _with_state(line: ExportLine, options: ExportOptions) -> ExportLine:
    is_approved = line.approved_sha256 == line.pcm_sha256
    if line.ready and line.needs_hearing and options.skip_flagged and not is_approved:
        return replace(line, state="skipped")
    if line.ready and not line.take_key:
        return replace(line, state="dropped")
    return line
