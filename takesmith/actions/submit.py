"""Turning lines and settings into a job of orders."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import sqlalchemy as sa

from takesmith.actions.carrying import Carrier
from takesmith.actions.directions import direction_warnings
from takesmith.actions.planning import make_plan
from takesmith.actions.restyled import adopt_choices
from takesmith.actions.variants import plan_variants, with_variants
from takesmith.choices.lines import Entry, revise, wording
from takesmith.choices.pronunciations import Decided
from takesmith.db.clips import read_clip
from takesmith.db.database import Database
from takesmith.db.jobs import check_priority, check_queue_cap, get_job, retry, set_priority
from takesmith.db.orders import Request, digest, insert_lines, insert_orders, line_row
from takesmith.db.pronunciations import decided_for_script
from takesmith.db.results import mark_flagged
from takesmith.db.reuse import reuse_takes
from takesmith.db.scripts import open_script, save_script
from takesmith.db.submissions import insert_job, job_with_key, resumable_job
from takesmith.db.tables import orders
from takesmith.engine.catalog import require_installed
from takesmith.engine.line import Line
from takesmith.engine.runtime import Runtime
from takesmith.errors import InputError


class ConflictError(InputError):
    """The idempotency key was used before, for other lines or settings."""


@dataclass(frozen=True)
class Submission:
    requests: Sequence[Request]  # rendered in this order
    name: str = ""  # an owner's jobs of one name are versions of a script, and share its choices
    owner: int | None = None
    idempotency_key: str | None = None
    priority: int = 0  # higher goes first
    live: bool = False
    reuse: bool = True
    takes: int = 1  # different takes of each line, of which one ships
    keep_unservable: bool = False  # record such orders instead of refusing the job
    resume: bool = False  # take up the script's latest job again, if it has the same orders
    renders_on: Runtime | None = None  # if this process is to render it, and so needs its extras
    # All of the script's lines, if only some are requested. The others keep their choices.
    whole: Sequence[Line] | None = None

    @property
    def script(self) -> str:
        """A study measures its settings, so it shares no choices with earlier runs."""
        return "" if any(request.setting for request in self.requests) else self.name


@dataclass(frozen=True)
class Submitted:
    job_id: int
    warnings: Sequence[str] = ()  # to show to the user, such as the choices that lapsed


def submit(
    db: Database, submission: Submission, also: Callable[[sa.Connection, int], None] | None = None
) -> Submitted:
    """Enqueue everything or, on an error, nothing.

    `also` is called with a new job's id, inside the transaction that makes it.
    """
    check_priority(submission.priority)
    submission, warnings = with_decided_pronunciations(db, submission)
    submitted = place(db, submission, also)
    if submission.resume:
        retry(db, submitted.job_id)
        if submission.priority not in (0, get_job(db, submitted.job_id).priority):
            set_priority(db, submitted.job_id, submission.priority)
    return replace(submitted, warnings=[*warnings, *submitted.warnings])


def with_decided_pronunciations(db: Database, given: Submission) -> tuple[Submission, list[str]]:
    """What was decided in review holds for every later version of the script."""
    if not (entries := decided_for_script(db, given.script, given.owner)):
        return given, []
    decided = Decided(entries)
    requests = [replace(request, line=decided.apply(request.line)) for request in given.requests]
    whole = given.whole and list(map(decided.apply, given.whole))
    return replace(given, requests=requests, whole=whole), decided.warnings()


def place(
    db: Database, submission: Submission, also: Callable[[sa.Connection, int], None] | None
) -> Submitted:
    clips = cache(partial(read_clip, db, owner=submission.owner))
    plan = list(make_plan(submission.requests, clips, submission.keep_unservable, submission.live))
    if submission.renders_on:
        # Resolved settings are cached, so a large job has few distinct objects.
        for settings in {id(p.settings): p.settings for p in plan if not p.error}.values():
            require_installed(settings, submission.renders_on)
    variants = list(plan_variants(plan, submission.takes))
    unfollowed = direction_warnings((r.line, r.settings.model) for r in submission.requests)
    lines = distinct_lines(submission.requests)
    rows = list(map(line_row, lines))
    entries = list(map(outline_entry, submission.whole or lines))
    fingerprint = digest([rows, [(p.line.id, p.phase, p.take_key) for p in (*plan, *variants)]])
    given = ("name", "owner", "idempotency_key", "priority", "live", "reuse")
    job = {name: getattr(submission, name) for name in given} | {"fingerprint": fingerprint}
    with db.write() as connection:
        script = open_script(db, connection, submission.script, submission.owner)
        outline = revise(script.outline, entries)
        script = adopt_choices(connection, script, submission.whole or lines, outline)
        carrier = Carrier(connection, script, outline)
        plan = with_variants(list(carrier.carry(plan, submission.reuse)), variants)
        keys = {line.id: carrier.keys[line.id] for line in lines}
        job_id = None
        if submission.resume:
            job_id = resumable_job(connection, script.id, fingerprint, keys, plan)
        if job_id is None:
            job_id = insert_job(db, connection, job | {"script_id": script.id})
            if job_id is None:
                return replay(connection, submission, fingerprint)
            if also:
                also(connection, job_id)
            line_ids = insert_lines(connection, job_id, rows, keys)
            insert_orders(connection, job_id, plan, line_ids, submission.priority)
            if submission.reuse:
                reuse_takes(connection, job_id, submission.owner)
            mark_flagged(connection, orders.c.job_id == job_id)
            check_queue_cap(connection, job_id)
        lapses = list(carrier.lapses().values())
        save_script(connection, replace(script, outline=outline, lapses=lapses))
        return Submitted(job_id, [*unfollowed, *carrier.warnings()])


def distinct_lines(requests: Sequence[Request]) -> list[Line]:
    by_id: dict[str, Line] = {}
    for request in requests:
        if by_id.setdefault(request.line.id, request.line) != request.line:
            raise InputError(f"Two different lines have the id {request.line.id}")
    return list(by_id.values())


def outline_entry(line: Line) -> Entry:
    return Entry(line.id, line.speaker, wording(line.text, line.direction, line.pronunciations))


def replay(connection: sa.Connection, submission: Submission, fingerprint: str) -> Submitted:
    """Answer with the job that the idempotency key already names, and store nothing."""
    job_id, earlier = job_with_key(connection, submission.owner, submission.idempotency_key)
    if earlier != fingerprint:
        raise ConflictError(f"This idempotency key was used for job {job_id}, which differs")
    connection.rollback()
    return Submitted(job_id)
