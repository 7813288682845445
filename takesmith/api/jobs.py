"""Submitting, following and steering jobs."""

import time
from collections.abc import Sequence
from typing import Annotated

from fastapi import Depends, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from takesmith.actions.submit import submit
from takesmith.api.guard import Caller, Db, Env, JobId, Owner, guarded_router, keep_waiting
from takesmith.api.submission import NewJob, to_submission
from takesmith.api.wording import Message
from takesmith.db import cleanup, jobs
from takesmith.db.choices import choice_warnings
from takesmith.db.database import Database
from takesmith.db.delays import delay_note
from takesmith.db.tables import State
from takesmith.db.tokens import Token
from takesmith.db.uploads import uploaded_jobs
from takesmith.db.waiting import model_loading, orders_ahead
from takesmith.db.workers import unserved_models
from takesmith.worker.dispatch import POLL_S, wake

MAX_PAGE = 1000
MAX_WAIT_S = 60

router = guarded_router("jobs")


class JobSummary(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    name: str
    state: State
    total: int
    unfinished: int = Field(description="The job has ended when this is 0.")
    counts: dict[State, int]
    priority: int
    created_at: float = Field(description="Seconds since 1970.")
    newer: int | None = Field(description="The script's current job, if this one is outdated.")


class ListedJob(JobSummary):
    older: list[int] = Field(description="The jobs that this one has replaced, newest first.")
    uploaded: bool = Field(description="Its script has been sent to `/uploads`.")


class JobStatus(JobSummary):
    errors: dict[Message, list[str]] = Field(description="The ids of failed lines, by reason.")
    warnings: list[Message]
    ahead: int = Field(description="How many lines come before its next one in the queue.")
    loading: str | None = Field(description="The model that is being downloaded or loaded for it.")


def status(
    db: Database, job_id: int, owner: int | None = None, more_warnings: Sequence[str] = ()
) -> JobStatus:
    job = jobs.get_job(db, job_id, owner)
    warnings = [*filter(None, [jobs.outdated_note(job), delay_note(db, job_id)])]
    warnings += [f"No worker serves {model} just now" for model in unserved_models(db, job_id)]
    warnings += [*choice_warnings(db, job_id), *more_warnings]
    return JobStatus(
        **dict(JobSummary.model_validate(job)),
        errors=jobs.list_errors(db, job_id),
        warnings=warnings,
        ahead=orders_ahead(db, job_id),
        loading=model_loading(db, job_id),
    )


@router.get("/token")
def get_token(token: Caller) -> Token:
    """This token's caps. Its `id` is null if it is the token of `takesmith review`."""
    return token


@router.post("/jobs", status_code=201)
def submit_job(
    job: NewJob,
    env: Env,
    db: Db,
    token: Caller,
    response: Response,
    idempotency_key: Annotated[str | None, Header(min_length=1, max_length=200)] = None,
) -> JobStatus:
    """Enqueue every line or none. Sent again with the same key, it returns the same job."""
    submission, warnings = to_submission(job, token, idempotency_key)
    submitted = submit(db, submission)
    job_id = submitted.job_id
    wake(env, db)
    response.headers["Location"] = f"/jobs/{job_id}"
    return status(db, job_id, more_warnings=[*warnings, *submitted.warnings])


@router.get("/jobs")
def list_jobs(
    db: Db,
    owner: Owner,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 20,
    offset: Annotated[int, Query(ge=0, le=jobs.MAX_ID)] = 0,
    current: Annotated[bool, Query(description="Leave out older versions of scripts.")] = False,
    newer: Annotated[
        int | None, Query(ge=1, le=jobs.MAX_ID, description="Only those that this job replaced.")
    ] = None,
) -> list[ListedJob]:
    """This token's jobs, newest first. Temporary ones are left out."""
    versions = {"newer_id": newer} if current or newer else {}
    found = jobs.list_jobs(db, owner, limit, offset, **versions)
    ids = [job.id for job in found]
    older, uploaded = jobs.older_versions(db, ids), uploaded_jobs(db, ids)
    summaries = map(JobSummary.model_validate, found)
    return [ListedJob(**dict(x), older=older[x.id], uploaded=x.id in uploaded) for x in summaries]


@router.get("/jobs/{job}")
async def follow_job(
    job: int,
    request: Request,
    db: Db,
    owner: Owner,
    wait: Annotated[float, Query(ge=0, le=MAX_WAIT_S)] = 0,
) -> JobStatus:
    """How the job stands, once it has ended or `wait` seconds have passed."""
    deadline = time.monotonic() + wait
    while time.monotonic() < deadline:
        if not (await run_in_threadpool(jobs.get_job, db, job, owner)).unfinished:
            break
        await keep_waiting(request, POLL_S)
    return await run_in_threadpool(status, db, job, owner)


@router.post("/jobs/{job}/cancel")
def cancel_job(job: JobId, db: Db) -> JobStatus:
    """Stop between chunks. Finished takes stay."""
    jobs.cancel(db, job)
    return status(db, job)


@router.post("/jobs/{job}/retry")
def retry_job(job: JobId, env: Env, db: Db) -> JobStatus:
    """Queue the failed and cancelled lines again."""
    jobs.retry(db, job)
    wake(env, db)
    return status(db, job)


def versions(
    job: JobId,
    db: Db,
    older: Annotated[bool, Query(description="With its older versions.")] = False,
) -> list[int]:
    """Oldest first, so that none becomes current again on the way to deleting them all."""
    return sorted([job, *jobs.older_versions(db, [job])[job]]) if older else [job]


Versions = Annotated[list[int], Depends(versions)]


@router.get("/jobs/{job}/holding")
def get_holding(job_ids: Versions, db: Db) -> cleanup.Holding:
    """What deleting the job would lose: the takes that no other job uses, and the chosen ones."""
    return cleanup.audio_held(db, *job_ids)


@router.delete("/jobs/{job}", status_code=204)
def delete_job(job_ids: Versions, db: Db) -> None:
    """Delete the job, and the takes that no other job uses."""
    for job_id in job_ids:
        cleanup.delete_job(db, job_id)
