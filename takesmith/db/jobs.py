"""Following and steering jobs."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.tables import State, commits, jobs, lines, orders, tokens
from takesmith.errors import InputError

UNFINISHED = (State.WAITING, State.RUNNING)
MOST_PRESSING = (State.RUNNING, State.WAITING, State.CANCELLED, State.FAILED, State.DONE)
MAX_PRIORITY = 100
MAX_ID = 2**31 - 1


class NotFoundError(InputError):
    """There is no such thing, or it belongs to someone else."""


class ConflictError(InputError):
    """The request does not fit what was stored before it, such as a newer version of a script."""


class QueueCapError(InputError):
    """The job's token would have more lines in the queue than it may."""


@dataclass(frozen=True)
class Job:
    id: int
    name: str
    owner: int | None
    priority: int
    live: bool
    created_at: float
    newer: int | None  # the job with the script's current version, if this one is outdated
    counts: dict[State, int]  # of lines, or of a study's orders; every state is present

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def unfinished(self) -> int:
        return sum(self.counts[state] for state in UNFINISHED)

    @property
    def state(self) -> State:
        return next((state for state in MOST_PRESSING if self.counts[state]), State.DONE)


def get_job(db: Database, job_id: int, owner: int | None = None) -> Job:
    """Here and in every other reader, no owner means that all jobs are visible."""
    found = read_jobs(db, visible_jobs(owner).where(has_id(jobs.c.id, job_id)))
    if not found:
        raise NotFoundError(f"There is no job {job_id}")
    return found[0]


def require_job(db: Database, job_id: int, owner: int | None) -> sa.Row:
    """Refuse as `get_job` does, without counting the job's lines."""
    with db.read() as connection:
        row = connection.execute(visible_jobs(owner).where(has_id(jobs.c.id, job_id))).first()
    if not row:
        raise NotFoundError(f"There is no job {job_id}")
    return row


def outdated_note(job: Job | sa.Row) -> str | None:
    """What to tell whoever asks something of an older version of a script."""
    note = f"Job {job.id} is an older version of its script. The current one is job {job.newer}."
    return note if job.newer else None


def list_jobs(
    db: Database, owner: int | None = None, limit: int = 20, offset: int = 0, **columns: object
) -> list[Job]:
    """Newest first, without those that expire. `columns` are values that they must have."""
    lasting = visible_jobs(owner).filter_by(expires_at=None, **columns)
    return read_jobs(db, lasting.order_by(jobs.c.id.desc()).limit(limit).offset(offset))


def older_versions(db: Database, job_ids: Collection[int]) -> dict[int, list[int]]:
    """The jobs that each of these has replaced, newest first."""
    query = sa.select(jobs.c.newer_id, jobs.c.id).where(jobs.c.newer_id.in_(job_ids))
    older: dict[int, list[int]] = {job_id: [] for job_id in job_ids}
    with db.read() as connection:
        for newer, job_id in connection.execute(query.order_by(jobs.c.id.desc())):
            older[newer].append(job_id)
    return older


def latest_job(db: Database) -> int:
    if not (found := list_jobs(db, limit=1)):
        raise NotFoundError("There are no jobs yet")
    return found[0].id


def has_id(column: sa.Column, value: int) -> sa.ColumnElement[bool]:
    """Both drivers raise on a number too large for its column."""
    return column == value if 0 <= value <= MAX_ID else sa.false()


def visible_jobs(owner: int | None) -> sa.Select:
    query = sa.select(*jobs.c["id", "name", "owner", "priority", "live", "created_at"])
    query = query.add_columns(jobs.c.newer_id.label("newer"))
    return query if owner is None else query.where(jobs.c.owner == owner)


def read_jobs(db: Database, query: sa.Select) -> list[Job]:
    with db.read() as connection:
        rows = connection.execute(query).mappings().all()
        counts = count_lines(connection, [row["id"] for row in rows])
    return [Job(**row, counts=counts[row["id"]]) for row in rows]


def count_lines(connection: sa.Connection, job_ids: list[int]) -> dict[int, dict[State, int]]:
    """A line that has several takes counts once, in the most pressing state of its orders."""
    # Counting all orders reads only an index. The few retaken lines are corrected for afterwards.
    of_jobs, labels = orders.c.job_id.in_(job_ids), (orders.c.job_id, orders.c.state)
    every = sa.select(*labels, sa.null(), sa.func.count()).where(of_jobs).group_by(*labels)
    retaken = sa.select(orders.c.line_id).where(of_jobs, ~orders.c.own).correlate(None)
    several = sa.select(*labels, orders.c.line_id, sa.literal(1)).where(
        orders.c.line_id.in_(retaken)
    )
    counts: dict[int, dict[State, int]] = defaultdict(lambda: dict.fromkeys(State, 0))
    states: dict[tuple[int, int], set[State]] = defaultdict(set)
    for job_id, state, line_id, count in connection.execute(every.union_all(several)):
        counts[job_id][state] += -count if line_id else count
        if line_id:
            states[job_id, line_id].add(state)
    for (job_id, _), found in states.items():
        counts[job_id][next(state for state in MOST_PRESSING if state in found)] += 1
    return counts


def list_errors(
    db: Database, job_id: int, states: Collection[State] = (State.FAILED, State.UNSERVABLE)
) -> dict[str, list[str]]:
    """The ids of the job's failed and unservable lines, by reason."""
    query = (
        sa.select(orders.c.error, lines.c.name)
        .join_from(orders, lines)
        .where(orders.c.job_id == job_id, orders.c.state.in_(states))
        .order_by(orders.c.id)
    )
    errors = defaultdict(list)
    with db.read() as connection:
        for error, name in connection.execute(query):
            errors[error].append(name)
    return dict(errors)


def cancel(db: Database, job_id: int) -> int:
    """Cancel the unfinished orders, and count them. Workers let go of theirs between chunks."""
    with db.write() as connection:
        return cancel_orders(connection, job_id)


def cancel_orders(connection: sa.Connection, job_id: int) -> int:
    count = move(connection, job_id, UNFINISHED, state=State.CANCELLED)
    drop_dead_commits(connection)
    return count


def cancel_older_versions(connection: sa.Connection, job_id: int) -> None:
    """Cancel the unfinished orders of the jobs that this one has replaced."""
    for older in connection.scalars(sa.select(jobs.c.id).filter_by(newer_id=job_id)).all():
        cancel_orders(connection, older)


def drop_dead_commits(connection: sa.Connection) -> None:
    """Commits belong to one attempt, so they go when it ends."""
    running = sa.exists().where(orders.c.id == commits.c.order_id, orders.c.state == State.RUNNING)
    connection.execute(commits.delete().where(~running))


def retry(db: Database, job_id: int) -> int:
    """Queue the failed and cancelled orders again, and count them."""
    ended = (State.FAILED, State.CANCELLED)
    with db.write() as connection:
        count = move(connection, job_id, ended, state=State.WAITING, failures=0, error=None)
        check_queue_cap(connection, job_id)
        return count


def check_queue_cap(connection: sa.Connection, job_id: int) -> None:
    """Call this at the end of every transaction that queues orders, which an error then undoes."""
    owner = sa.select(jobs.c.owner).filter_by(id=job_id).scalar_subquery()
    capped = sa.select(tokens).where(tokens.c.id == owner, tokens.c.max_queued.is_not(None))
    # The lock makes a token's simultaneous requests count each other's orders.
    if token := connection.execute(capped.with_for_update()).first():
        count = sa.select(sa.func.count()).select_from(orders.join(jobs))
        queued = connection.scalar(
            count.where(jobs.c.owner == owner, orders.c.state.in_(UNFINISHED))
        )
        if queued > token.max_queued:
            raise QueueCapError(
                f"This token may have {token.max_queued:,} lines in the queue, "
                f"and would have {queued:,}. Wait for some to finish, or send fewer."
            )


def check_priority(priority: int) -> None:
    if abs(priority) > MAX_PRIORITY:
        raise InputError(f"A priority runs from {-MAX_PRIORITY} to {MAX_PRIORITY}")


def set_priority(db: Database, job_id: int, priority: int) -> None:
    check_priority(priority)
    with db.write() as connection:
        connection.execute(jobs.update().where(jobs.c.id == job_id).values(priority=priority))
        move(connection, job_id, (*UNFINISHED, State.FAILED, State.CANCELLED), rank=-priority)


def move(connection: sa.Connection, job_id: int, states: Sequence[State], **values: object) -> int:
    change = orders.update().where(orders.c.job_id == job_id, orders.c.state.in_(states))
    return connection.execute(change.values(values)).rowcount
