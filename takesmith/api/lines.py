"""Reading a job for review. A line's id may hold any character, so it is never part of a path."""

from dataclasses import replace
from typing import Annotated

from fastapi import Query

from takesmith.actions.review import (
    LineDetail,
    LineSummary,
    TakeDetail,
    line_detail,
    line_summaries,
    renamed_lines,
)
from takesmith.api.guard import Db, JobId, Owner, guarded_router
from takesmith.api.wording import in_api_terms
from takesmith.db import review
from takesmith.db.jobs import require_job
from takesmith.db.review import Label

MAX_LINES_AT_ONCE = 200

router = guarded_router("review")


@router.get("/jobs/{job}/overview")
def get_overview(job: JobId, db: Db) -> review.Overview:
    """How many lines are flagged and approved, and the speakers and chapters to filter by."""
    return review.overview(db, job)


@router.get("/jobs/{job}/versions")
def list_versions(job: JobId, db: Db) -> list[review.Version]:
    """The versions of the job's script, oldest first. The last is the current one."""
    return review.versions(db, job)


@router.get("/jobs/{job}/renamed")
def list_renamed(job: JobId, since: int, db: Db, owner: Owner) -> dict[str, str | None]:
    """The new id of each line that had another in the job `since`, or null if the line is gone."""
    return renamed_lines(db, require_job(db, since, owner).id, job)


@router.get("/jobs/{job}/line-ids")
def find_lines(job: JobId, wanted: Annotated[review.LineFilter, Query()], db: Db) -> list[str]:
    """The ids of all the lines that pass the filters, in script order."""
    return review.find_lines(db, job, wanted)


@router.get("/jobs/{job}/lines")
def list_lines(
    job: JobId, line: Annotated[list[Label], Query(max_length=MAX_LINES_AT_ONCE)], db: Db
) -> list[LineSummary]:
    """These lines, each with the take that it ships and that take's wrong words."""
    return line_summaries(db, job, line)


@router.get("/jobs/{job}/takes")
def list_takes(job: JobId, line: Label, db: Db) -> LineDetail:
    """All of a line's takes, with their settings, waveforms, word times and wrong words."""
    detail = line_detail(db, job, line)
    return replace(detail, takes=list(map(worded, detail.takes)))


def worded(take: TakeDetail) -> TakeDetail:
    reasons, notes = (list(map(in_api_terms, texts)) for texts in (take.reasons, take.notes))
    return replace(
        take, reasons=reasons, notes=notes, error=take.error and in_api_terms(take.error)
    )
