"""What a listener decides about a job's lines, from retakes to corrections."""

from dataclasses import replace
from typing import Self, TypeVar

from fastapi import Response
from pydantic import BaseModel, Field, model_validator

from takesmith.actions import carrying, choices, correcting, pronouncing
from takesmith.actions.review import LineDetail, line_detail
from takesmith.actions.versions import NewVersion
from takesmith.api.downloads import CSV, csv_file
from takesmith.api.guard import Caller, Db, Env, JobId, guarded_router
from takesmith.api.jobs import JobStatus, status
from takesmith.api.submission import MAX_LINES, example, refuse_voice_path, urgent
from takesmith.api.wording import in_api_terms
from takesmith.choices.corrections import FIELDS, CorrectedField
from takesmith.db.review import Label
from takesmith.db.waiting import hurry
from takesmith.engine.line import MAX_TEXT_CHARS
from takesmith.worker.dispatch import wake

HURRIED_LINES = 20  # more than a listener waits for keep their job's priority

Version = TypeVar("Version", bound=NewVersion)

router = guarded_router("review")


class NewRetake(choices.Retake):
    model_config = example({"lines": ["0001"], "direction": "slower"})

    lines: list[Label] = Field([], max_length=MAX_LINES, fail_fast=True)
    flagged: bool = Field(False, description="Also the flagged sentences that a retake can mend.")


class Retaken(BaseModel):
    lines: list[str]


class Choice(BaseModel):
    model_config = example({"line": "0001", "take": 1})

    line: Label
    take: int


class LexiconEntry(BaseModel):
    model_config = example({"word": "bridge", "say": "bridj"})

    word: Label
    say: Label = Field(description="A respelling, or IPA between slashes.")


class NewPronunciation(LexiconEntry):
    line: Label | None = Field(None, description="The one to render first, if many change.")


class PronunciationTrial(LexiconEntry):
    model_config = example({"line": "0001", "word": "bridge", "say": "bridj"})

    line: Label


class NewCorrection(BaseModel):
    model_config = example({"line": "0001", "text": "The bridge is down."})

    line: Label
    text: str | None = Field(None, max_length=MAX_TEXT_CHARS, description="As a script has it.")
    speaker: Label | None = Field(None, description="One of the job's `speakers`.")
    direction: str | None = Field(
        None, max_length=2000, description="It adds to the cast's. An empty one leaves only that."
    )

    @property
    def values(self) -> correcting.Values:
        return {name: value for name in FIELDS if (value := getattr(self, name)) is not None}

    @model_validator(mode="after")
    def _require_a_value(self) -> Self:
        if not self.values:
            raise ValueError("give a text, a speaker or a direction")
        return self


class CorrectionInForce(BaseModel):
    line: str
    field: CorrectedField
    value: str
    replaces: str | None = Field(description="What the script has.")


def queue(env: Env, db: Db, token: Caller, job: int, names: list[str]) -> None:
    if len(names) <= HURRIED_LINES:
        hurry(db, job, names, urgent(token))
    wake(env, db)


def queued(env: Env, db: Db, token: Caller, version: Version, first: str | None = None) -> Version:
    """Start on a new version. If it has too many changed lines to hurry, `first` still is."""
    is_many = len(version.lines) > HURRIED_LINES
    queue(env, db, token, version.job, [first] if first and is_many else version.lines)
    return replace(version, warnings=list(map(in_api_terms, version.warnings)))


@router.post("/jobs/{job}/retakes", status_code=202)
def retake(job: JobId, asked: NewRetake, env: Env, db: Db, token: Caller) -> Retaken:
    """Render lines again, as `takesmith retake` does. Earlier takes stay."""
    refuse_voice_path(asked.voice)
    how = choices.Retake(**asked.model_dump(exclude={"lines", "flagged"}, exclude_unset=True))
    names = choices.retake(db, job, asked.lines, asked.flagged, how)
    queue(env, db, token, job, names)
    return Retaken(lines=names)


@router.put("/jobs/{job}/choice")
def choose(job: JobId, choice: Choice, db: Db) -> LineDetail:
    """Make this take the one that its line ships, as `takesmith choose` does."""
    return line_detail(db, job, choices.choose(db, job, choice.take, choice.line))


@router.put("/jobs/{job}/approval")
def approve(job: JobId, choice: Choice, db: Db) -> LineDetail:
    """Choose this take, and mark the line as approved for as long as it ships."""
    choices.approve(db, job, {choice.line: choice.take})
    return line_detail(db, job, choice.line)


@router.delete("/jobs/{job}/approval")
def withdraw_approval(job: JobId, line: Label, db: Db) -> LineDetail:
    """The line keeps the take that it ships."""
    choices.withdraw_approval(db, job, line)
    return line_detail(db, job, line)


@router.post("/jobs/{job}/pronunciation-trials", status_code=201)
def try_pronunciation(
    job: JobId, trial: PronunciationTrial, env: Env, db: Db, token: Caller
) -> JobStatus:
    """Render one line with this entry, as a temporary job. The job in the path does not change."""
    tried = pronouncing.try_pronunciation(db, job, trial.line, trial.word, trial.say, urgent(token))
    wake(env, db)
    return status(db, tried)


@router.put("/jobs/{job}/pronunciation")
def pronounce(
    job: JobId, entry: NewPronunciation, env: Env, db: Db, token: Caller
) -> pronouncing.Pronounced:
    """Submit a new version of the script, in which every line says the word in this way."""
    version = pronouncing.pronounce(db, job, entry.word, entry.say)
    return queued(env, db, token, version, entry.line)


@router.delete("/jobs/{job}/pronunciation")
def withdraw_pronunciation(job: JobId, word: Label, env: Env, db: Db, token: Caller) -> NewVersion:
    """Submit a new version with the script's own reading of the word, and the takes that had it."""
    return queued(env, db, token, pronouncing.pronounce(db, job, word, None))


@router.put("/jobs/{job}/correction")
def correct(job: JobId, asked: NewCorrection, env: Env, db: Db, token: Caller) -> NewVersion:
    """Submit a new version of the script, with the line's new text, speaker or direction."""
    return queued(env, db, token, correcting.correct(db, job, [asked.line], asked.values))


@router.delete("/jobs/{job}/correction")
def withdraw_correction(
    job: JobId, line: Label, env: Env, db: Db, token: Caller, field: CorrectedField | None = None
) -> NewVersion:
    """Submit a new version with this field, or else the whole line, as the script has it."""
    version = correcting.correct(db, job, [line], {field: None} if field else {})
    return queued(env, db, token, version)


@router.get("/jobs/{job}/corrections")
def list_corrections(job: JobId, db: Db) -> list[CorrectionInForce]:
    """Those that the job was made with, in script order."""
    return [CorrectionInForce(**row) for row in carrying.corrections(db, job)]


@router.get("/jobs/{job}/corrections.csv", **CSV)
def download_corrections(job: JobId, db: Db) -> Response:
    """The same, with what it takes to find each place in the script's file."""
    return csv_file("corrections.csv", carrying.COLUMNS, carrying.corrections(db, job))


@router.get("/jobs/{job}/speakers")
def list_speakers(job: JobId, db: Db) -> list[str]:
    """Those whom a line can be given to. With no cast, there are none."""
    return correcting.speakers(db, job)
