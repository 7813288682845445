"""The doubtful places of a job, and accepting them one by one or by their word."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from takesmith.actions import doubts
from takesmith.actions.word_forms import WordForms, word_forms
from takesmith.api.guard import Db, JobId, guarded_router
from takesmith.api.submission import example
from takesmith.db.review import Label

router = guarded_router("review")


class AcceptedWord(BaseModel):
    model_config = example({"word": "bridge"})

    word: Label


class AcceptedPlace(BaseModel):
    """A place is named by these fields of its entry in `/doubts`."""

    model_config = example({"take": 1, "start_s": 0.48, "heard": "fridge"})

    take: int
    start_s: float
    heard: str = Field("", description="Leave it out for a missing word.")


@router.get("/jobs/{job}/doubts")
def list_doubts(job: JobId, db: Db) -> list[doubts.DoubtfulPlace]:
    """The places to listen to, worst first, as `takesmith doubts` lists them."""
    return doubts.doubts(db, job)


@router.put("/jobs/{job}/place-acceptance", status_code=204)
def accept_place(job: JobId, place: AcceptedPlace, db: Db) -> None:
    """Accept one place as it sounds. A line leaves the flagged ones with its last place."""
    doubts.accept_place(db, job, place.take, place.start_s, place.heard)


@router.delete("/jobs/{job}/place-acceptance", status_code=204)
def withdraw_place(job: JobId, place: Annotated[AcceptedPlace, Query()], db: Db) -> None:
    """The place is in doubt again."""
    doubts.accept_place(db, job, place.take, place.start_s, place.heard, accepted=False)


@router.put("/jobs/{job}/acceptance", status_code=204)
def accept(job: JobId, accepted: AcceptedWord, db: Db) -> None:
    """Accept the word as it is said, in all its places, as `takesmith accept` does."""
    doubts.accept(db, job, [accepted.word])


@router.delete("/jobs/{job}/acceptance", status_code=204)
def withdraw_acceptance(job: JobId, word: Label, db: Db) -> None:
    """The word's places are in doubt again."""
    doubts.accept(db, job, [word], accepted=False)


@router.get("/jobs/{job}/word-forms")
def get_word_forms(job: JobId, word: Label, db: Db) -> WordForms:
    """What accepting or pronouncing this word would cover, and what has been decided for it."""
    return word_forms(db, job, word)
