"""Turning lines and settings into a job of orders."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import sqlalchemy as sa

from takesmith.actions.applying import apply_choices, name_lapses
from takesmith.actions.corrected import Applied, Corrected
from takesmith.actions.editing import keep_sentences
from takesmith.actions.planning import make_plan
from takesmith.actions.variants import plan_variants
from takesmith.choices.corrections import Decisions
from takesmith.choices.lines import Outline, OutlineLine, revise
from takesmith.db import scripts
from takesmith.db.books import StoredBook, save_book
from takesmith.db.clips import read_clip
from takesmith.db.copying import Unchanged, copy_lines, copy_orders, row_values
from takesmith.db.corrections import Origin, Standing, mark_lapsed, newly_lapsed, save_origin
from takesmith.db.database import Database
from takesmith.db.jobs import ConflictError, check_priority, check_queue_cap, move
from takesmith.db.orders import Planned, Request, digest, insert_orders, line_row
from takesmith.db.results import mark_flagged
from takesmith.db.reuse import earlier_take, reusable_take, reuse_takes
from takesmith.db.submissions import insert_job, job_with_key, resume_job
from takesmith.db.tables import State, lines, orders
from takesmith.engine.catalog import require_installed
from takesmith.engine.line import Line
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from takesmith.migrations.first_reading import rekey_choices
from takesmith.phrases import name_lines

TEMPORARY_S = 24 * 3600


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
    book: StoredBook | None = None
    origin: Origin | None = None  # its cast and lexicon, with which a line can be corrected
    revises: int | None = None  # the job that its lines come from, if not from the script itself
    is_part: bool = False  # it has more lines than these, which are copied from that job
    temporary: bool = False  # it is only to be heard, so it is not listed, and lasts for a day
    held: bool = False  # its orders stay out of the queue until `retry` is called
    sound: str | None = None  # that of the export that it is for; see db.reuse
    warnings: Sequence[str] = ()  # about the script that it belongs to; see actions.linking

    @property
    def is_study(self) -> bool:
        """A study measures its settings. It is no version of a script, and has no choices."""
        return any(request.setting for request in self.requests) or len(self.requests) > len(
            {request.line.id for request in self.requests}
        )

    @property
    def script(self) -> str:
        return "" if self.temporary or self.is_study else self.name


@dataclass(frozen=True)
class PlannedJob:
    """All the work that can be done before the database is locked."""

    submission: Submission
    rows: list[dict]  # of its lines
    orders: list[Planned]
    outline: list[OutlineLine]
    decided: Decisions  # those that it was planned with
    corrected: Corrected
    fingerprint: str
    warnings: list[str]
    unchanged: Unchanged | None = None  # the lines that are not among the rows and the orders


@dataclass(frozen=True)
class Submitted:
    job_id: int
    warnings: Sequence[str] = ()  # to show to the user, such as the choices that lapsed


def submit(
    db: Database, submission: Submission, also: Callable[[sa.Connection, int], None] | None = None
) -> Submitted:
    """Enqueue everything or, on an error, nothing.

    `also` is called with the job's id, inside the transaction that makes it.
    """
    name, owner = submission.script, submission.owner
    planned = plan_job(db, submission, script_decisions(db, submission))
    with db.write() as connection:
        script = scripts.open_script(db, connection, name, owner)
        submitted = store_job(db, connection, script, planned)
        if submitted is None:
            return replay(connection, planned)
        if also:
            also(connection, submitted.job_id)
        check_queue_cap(connection, submitted.job_id)
    return submitted


def script_decisions(db: Database, submission: Submission) -> Decisions:
    with db.read() as connection:
        script_id = scripts.find_script(connection, submission.script, submission.owner)
        return scripts.read_decisions(connection, script_id)


def plan_job(
    db: Database, given: Submission, decided: Decisions, standing: Standing | None = None
) -> PlannedJob:
    """A submission that is only part of its job needs the `standing` of the whole."""
    check_priority(given.priority)
    applied = apply_decisions(given, decided, standing)
    plan = plan_orders(db, given, applied.requests)
    outlined = distinct_lines(applied.requests)
    rows = list(map(line_row, outlined))
    if given.whole:
        outlined = list(map(applied.to_line, given.whole))
    outline = list(map(OutlineLine.of, outlined))
    take_keys = [(p.line.id, p.phase, p.take_key) for p in plan]
    digested = fingerprint(list(map(row_values, rows)), take_keys)
    warnings = [*given.warnings, *applied.warnings(), *([] if given.revises else applied.notes())]
    return PlannedJob(given, rows, plan, outline, decided, applied.corrected, digested, warnings)


def apply_decisions(
    given: Submission, decided: Decisions, standing: Standing | None = None
) -> Applied:
    """What was decided in review holds for every later version of a script."""
    requests = given.requests
    origin = given.origin or Origin(settings=requests[0].settings if requests else Settings())
    whole = given.whole or [request.line for request in requests]
    standing = standing or Standing(decided.corrections.values(), whole, origin)
    return Applied(requests, Corrected(decided, standing, origin))


def plan_orders(
    db: Database, given: Submission, requests: Sequence[Request], keyed: bool = True
) -> list[Planned]:
    clips = cache(partial(read_clip, db, owner=given.owner))
    is_live = given.live and not given.is_part
    plan = list(make_plan(requests, clips, given.keep_unservable, is_live, keyed))
    if given.renders_on:
        # Resolved settings are cached, so a large job has few distinct objects.
        for settings in {id(p.settings): p.settings for p in plan if not p.error}.values():
            require_installed(settings, given.renders_on)
    return [*plan, *plan_variants(plan, given.takes)]  # last, so that what ships is ready first


def fingerprint(rows: Sequence[Sequence], take_keys: Sequence[tuple]) -> str:
    """Of each line's `row_values`, and of each order's line id, phase and take key."""
    return digest([rows, take_keys])


def store_job(
    db: Database, connection: sa.Connection, script: scripts.StoredScript, planned: PlannedJob
) -> Submitted | None:
    """Store a version of the script, which must be locked. None if its idempotency key is taken."""
    given = planned.submission
    if scripts.read_decisions(connection, script.id) != planned.decided:
        raise ConflictError("A pronunciation or a line of this script has just changed. Try again.")
    outline = revise(script.outline, planned.outline)
    if script.has_old_keys:
        rekey_choices(connection, script, given.whole or [r.line for r in given.requests], outline)
    keys = {line.name: line.key for line in outline.lines}
    setups = {} if given.is_study else line_setups(connection, script.id, planned.orders)
    rows = [r | {"key": keys[r["name"]], "setup_id": setups.get(r["name"])} for r in planned.rows]
    copied = ("name", "owner", "idempotency_key", "priority", "live", "reuse", "takes")
    job = {name: getattr(given, name) for name in copied} | {
        "script_id": script.id,
        "fingerprint": planned.fingerprint,
        "expires_at": db.now + TEMPORARY_S if given.temporary else None,
    }
    job_id = resumed = resume_job(db, connection, job, rows, given.sound) if given.resume else None
    scripts.save_outline(connection, script.id, outline)
    revised = script._replace(outline=outline)
    kept: list[str] = []
    if job_id is None:
        if (job_id := insert_job(db, connection, job)) is None:
            return None
        line_ids = store_lines(connection, job_id, rows, keys, planned.unchanged)
        insert_orders(connection, job_id, planned.orders, line_ids, given.priority)
        kept = give_takes(db, connection, job_id, planned, revised, script.outline)
        if given.revises:
            scripts.replace_job(connection, script.id, given.revises, job_id)
    scripts.outdate_jobs(connection, script, job_id, outline)
    if given.book:
        save_book(db, connection, script.id, given.book)
    save_origin(db, connection, job_id, planned.corrected.origin)
    apply_choices(connection, job_id, given.sound)
    if given.held and not resumed:  # another command may be waiting for that one
        move(connection, job_id, [State.WAITING], state=State.CANCELLED)
    warnings = [*planned.warnings, *kept, *name_lapses(connection, job_id, revised, script.outline)]
    if not given.revises:
        warnings += settle_corrections(connection, script.id, planned.corrected)
    return Submitted(job_id, warnings)


def settle_corrections(
    connection: sa.Connection, script_id: int, corrected: Corrected
) -> list[str]:
    """Note what the script has taken up or overruled. Name the latter once."""
    carried = {each.key: each.as_carried() for each in corrected.standing.carried}
    scripts.save_decisions(connection, script_id, Decisions({}, carried))
    warnings = _lapse_warnings(connection, script_id, corrected)
    mark_lapsed(connection, script_id, corrected.standing.lapsed)
    return warnings


def foresee_lapses(db: Database, submission: Submission, corrected: Corrected) -> list[str]:
    """What `settle_corrections` would say, with nothing stored."""
    with db.read() as connection:
        script_id = scripts.find_script(connection, submission.script, submission.owner)
        return _lapse_warnings(connection, script_id, corrected)


def _lapse_warnings(
    connection: sa.Connection, script_id: int | None, corrected: Corrected
) -> list[str]:
    if lost := newly_lapsed(connection, script_id, corrected.standing.lapsed):
        return [f"{name_lines(lost)} changed, so what you corrected there no longer applies"]
    return []


def store_lines(
    connection: sa.Connection,
    job_id: int,
    rows: list[dict],
    keys: Mapping[str, str],
    unchanged: Unchanged | None,
) -> dict[str, int]:
    """Returns each row's id, by its line's id in the script."""
    if unchanged:
        copy_lines(connection, job_id, unchanged, rows, keys)
    else:
        connection.execute(lines.insert().values(job_id=job_id), rows)
    stored = sa.select(lines.c.name, lines.c.id).where(lines.c.job_id == job_id)
    return dict(connection.execute(stored).all())


def give_takes(
    db: Database,
    connection: sa.Connection,
    job_id: int,
    planned: PlannedJob,
    script: scripts.StoredScript,
    before: Outline,
) -> list[str]:
    """A line keeps the take that it had, or else gets an equal one.

    Returns notes on the edited lines that keep part of a chosen take.
    """
    given, unchanged, is_first = planned.submission, planned.unchanged, not before.lines
    notes = [] if is_first else keep_sentences(db, connection, job_id, script, before)
    if given.reuse and not is_first:
        reuse_takes(connection, job_id, earlier_take(given.sound))
    if unchanged:  # only now, so that the steps above need not look at these orders
        copy_orders(connection, job_id, unchanged, given.priority)
    if given.reuse:
        reuse_takes(connection, job_id, reusable_take(orders.c.take_key, given.owner))
    mark_flagged(connection, orders.c.job_id == job_id)
    return notes


def line_setups(
    connection: sa.Connection, script_id: int, plan: Sequence[Planned]
) -> dict[str, int]:
    """The setup of each line, by its id. The lines of a plan share a few `Asked` objects."""
    distinct = {id(planned.asked): planned.asked for planned in plan}
    found = {n: scripts.find_setup(connection, script_id, asked) for n, asked in distinct.items()}
    return {planned.line.id: found[id(planned.asked)] for planned in plan}


def distinct_lines(requests: Sequence[Request]) -> list[Line]:
    by_id: dict[str, Line] = {}
    for request in requests:
        if by_id.setdefault(request.line.id, request.line) != request.line:
            raise InputError(f"Two different lines have the id {request.line.id}")
    return list(by_id.values())


def replay(connection: sa.Connection, planned: PlannedJob) -> Submitted:
    """Answer with the job that the idempotency key already names, and store nothing."""
    given = planned.submission
    job_id, earlier = job_with_key(connection, given.owner, given.idempotency_key)
    if earlier != planned.fingerprint:
        raise ConflictError(f"This idempotency key was used for job {job_id}, which differs")
    connection.rollback()
    return Submitted(job_id)
