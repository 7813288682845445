"""Keeping a decision for a script, and submitting again each current job that it changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import sqlalchemy as sa

from takesmith.actions.applying import apply_choices
from takesmith.actions.choices import deciding
from takesmith.actions.submit import PlannedJob, Submission, plan_job, store_job
from takesmith.choices.corrections import Decisions
from takesmith.choices.lines import OutlineLine
from takesmith.choices.takes import how_made
from takesmith.db import scripts
from takesmith.db.choices import decide, read_choice, slot_of
from takesmith.db.corrections import Origin, read_origin
from takesmith.db.database import Database
from takesmith.db.jobs import ConflictError, cancel_orders, check_queue_cap
from takesmith.db.orders import STORED_ORDERS, Request, StoredOrder, line_orders, read_orders
from takesmith.db.tables import jobs, orders
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings


@dataclass(frozen=True)
class NewVersion:
    job: int  # the one to go on with
    lines: list[str]  # the ids of those that are now said differently
    warnings: list[str]
    # A line's new id by its old one, where an older version was corrected. No correction renames.
    renamed: dict[str, str] = field(default_factory=dict)


@dataclass
class Draft:
    """The next version of a job."""

    old: sa.Row
    origin: Origin
    before: dict[str, OutlineLine]  # the old job's lines, by their keys
    requests: list[Request]  # with no corrections
    corrected: list[Line] = field(default_factory=list)  # the old job's lines that have any

    @property
    def lines(self) -> list[Line]:
        return [request.line for request in self.requests]

    def plan(self, db: Database, decided: Decisions) -> PlannedJob:
        same = {n: getattr(self.old, n) for n in ("name", "owner", "priority", "live", "takes")}
        same |= {"temporary": bool(self.old.expires_at), "origin": self.origin}
        return plan_job(db, Submission(self.requests, is_revision=True, **same), decided)

    def edited(self, planned: PlannedJob) -> dict[str, OutlineLine]:
        """The lines that change, by their old keys."""
        pairs = zip(self.before.items(), planned.outline, strict=True)
        return {key: now for (key, was), now in pairs if was != now}

    def store(
        self, db: Database, connection: sa.Connection, planned: PlannedJob, whole: list[OutlineLine]
    ) -> Sequence[str]:
        """Put the new job in the old one's place, also in the queue. Returns its warnings."""
        # A decision must not undo the voice or direction that a retake gave the same speaker,
        # unless it is a decision on the direction.
        edited = self.edited(planned).items()
        names = [line.name for key, line in edited if line.speaker == self.before[key].speaker]
        # If the job has only some chapters, the lines of the others must keep their choices.
        if set(planned.outline) < {line._replace(serial=0) for line in whole}:
            planned = replace(planned, outline=whole)
        submitted = store_job(db, connection, scripts.read_script(connection, self.old.id), planned)
        assert submitted  # it has no idempotency key
        job_id = submitted.job_id
        before, after = (line_orders(connection, each, names) for each in (self.old.id, job_id))
        for name in names:
            own = after[name][0]
            if own.line.direction != before[name][0].line.direction:
                continue
            choice = read_choice(connection, slot_of(own))
            if (kept := redirection(before[name])) and not (choice and choice.how):
                decide(db, connection, own, how=how_made(own.asked.resolved) | kept)
        apply_choices(connection, job_id, None)
        connection.execute(jobs.update().filter_by(id=self.old.id).values(newer_id=job_id))
        cancel_orders(connection, self.old.id)
        check_queue_cap(connection, job_id)
        return submitted.warnings


class Revision:
    """A script as it stood when someone began to decide on one of its jobs."""

    def __init__(self, db: Database, job_id: int) -> None:
        self.db, self.job_id = db, job_id
        with deciding(db, job_id) as connection:
            self.script = scripts.read_script(connection, job_id)
            self.decided = scripts.read_decisions(connection, self.script.id)
            self._current = scripts.current_jobs(connection, self.script.id)
            self.job = connection.execute(jobs.select().filter_by(id=job_id)).one()

    @property
    def jobs(self) -> list[sa.Row]:
        """Its current jobs, but only the last of any that are equal."""
        return list({job.fingerprint: job for job in self._current}.values())

    def draft(self, job: sa.Row, edit: Callable[[Line], Line] = lambda line: line) -> Draft:
        own = STORED_ORDERS.where(orders.c.job_id == job.id, orders.c.own)
        with self.db.read() as connection:
            draft = Draft(job, read_origin(connection, job.id), {}, [])
            for order in read_orders(connection, own.order_by(orders.c.line_id)):
                request = draft.origin.uncorrected.get(order.name) or as_asked(order, order.line)
                draft.requests.append(replace(request, line=edit(request.line)))
                draft.corrected += [order.line] * (order.name in draft.origin.uncorrected)
                draft.before[order.line_key] = OutlineLine.of(order.line)
        return draft

    def publish(self, drafts: Sequence[Draft], new: Decisions) -> NewVersion:
        """Keep the new decisions, and store each draft whose lines they change."""
        db, script = self.db, self.script
        planned = [(draft, draft.plan(db, self.decided.updated(new))) for draft in drafts]
        planned = [(draft, plan) for draft, plan in planned if draft.edited(plan)]
        edited = {key: line for draft, plan in planned for key, line in draft.edited(plan).items()}
        whole = [edited.get(line.key, line) for line in script.outline.lines]
        with deciding(db, self.job_id) as connection:
            now = scripts.current_jobs(connection, script.id)
            if [job.id for job in now] != [job.id for job in self._current]:
                raise ConflictError("A newer version of this script has just come in. Try again.")
            scripts.save_decisions(connection, script.id, new)
            warnings = [w for d, plan in planned for w in d.store(db, connection, plan, whole)]
            newer = connection.scalar(sa.select(jobs.c.newer_id).filter_by(id=self.job_id))
        names = list(dict.fromkeys(line.name for line in edited.values()))
        return NewVersion(newer or self.job_id, names, warnings)


def as_asked(order: StoredOrder, line: Line) -> Request:
    """The request that a later render would make of this line, with no default filled in."""
    given = dict(order.asked.given)
    line = line.model_copy(update={"voice": None, "language": given.pop("language", None)})
    return Request(line, Settings(**given, fit=order.asked.resolved.get("fit", True)))


def redirection(found: Sequence[StoredOrder]) -> dict[str, Any]:
    """The voice and direction of a line's latest retake or its choice, if not the script's own."""
    order = max(found, key=lambda order: (order.retake or 0, order.ships))
    voice, direction = order.body["voice"], order.body.get("take_direction")
    is_plain = voice == order.asked.resolved.get("voice") and direction is None
    return {} if is_plain else {"voice": voice, "take_direction": direction}
