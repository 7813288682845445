"""What a listener decides about a job's lines, from retakes to corrections."""

from pydantic import BaseModel, Field

from takesmith.actions import choices, correcting, pronouncing
from takesmith.actions.review import LineDetail, line_detail
from takesmith.actions.versions import NewVersion
from takesmith.api.guard import Caller, Db, Env, JobId, guarded_router
from takesmith.api.jobs import JobStatus, status
from takesmith.api.submission import MAX_LINES, example, refuse_voice_path, urgent
from takesmith.choices.corrections import CorrectedField
from takesmith.db.review import Label
from takesmith.db.waiting import hurry
from takesmith.worker.dispatch import wake

HURRIED_LINES = 20  # more than a listener waits for keep their job's priority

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
    model_config = example({"line": "0001", "speaker": "narrator"})

    line: Label
    speaker: Label = Field(description="A name from the job's cast.")


def queue(env: Env, db: Db, token: Caller, job: int, names: list[str]) -> None:
    if len(names) <= HURRIED_LINES:
        hurry(db, job, names, urgent(token))
    wake(env, db)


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
def pronounce(job: JobId, entry: NewPronunciation, env: Env, db: Db, token: Caller) -> NewVersion:
    """Submit a new version of the script, in which every line says the word in this way."""
    result = pronouncing.pronounce(db, job, entry.word, entry.say)
    is_many = len(result.lines) > HURRIED_LINES
    queue(env, db, token, result.job, [entry.line] if entry.line and is_many else result.lines)
    return result


@router.delete("/jobs/{job}/pronunciation")
def withdraw_pronunciation(job: JobId, word: Label, env: Env, db: Db, token: Caller) -> NewVersion:
    """Submit a new version with the script's own reading of the word, and the takes that had it."""
    result = pronouncing.pronounce(db, job, word, None)
    queue(env, db, token, result.job, result.lines)
    return result


@router.put("/jobs/{job}/correction")
def correct(job: JobId, asked: NewCorrection, env: Env, db: Db, token: Caller) -> NewVersion:
    """Submit a new version of the script, in which the line has this speaker and their voice."""
    result = correcting.correct(db, job, [asked.line], "speaker", asked.speaker)
    queue(env, db, token, result.job, result.lines)
    return result


@router.delete("/jobs/{job}/correction")
def withdraw_correction(
    job: JobId, line: Label, env: Env, db: Db, token: Caller, field: CorrectedField = "speaker"
) -> NewVersion:
    """Submit a new version with the line as the script has it, and the takes that it had."""
    result = correcting.correct(db, job, [line], field, None)
    queue(env, db, token, result.job, result.lines)
    return result
