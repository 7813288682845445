"""Keeping a decision for a script, and submitting again each current job that it changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from takesmith.actions.applying import apply_choices
from takesmith.actions.choices import deciding
from takesmith.actions.drafts import Draft
from takesmith.actions.submit import PlannedJob, store_job
from takesmith.choices.corrections import Decisions
from takesmith.choices.lines import OutlineLine
from takesmith.choices.takes import how_made
from takesmith.db import scripts
from takesmith.db.choices import decide, read_choice, slot_of
from takesmith.db.database import Database
from takesmith.db.jobs import ConflictError, cancel_orders, check_queue_cap
from takesmith.db.orders import StoredOrder, line_orders
from takesmith.db.tables import jobs


@dataclass(frozen=True)
class NewVersion:
    job: int  # the one to go on with
    lines: list[str]  # the ids of those that are now said differently
    warnings: list[str]


class Revision:
    """A script as it stood when someone began to decide on one of its jobs."""

    def __init__(self, db: Database, job_id: int) -> None:
        self.db, self.job_id = db, job_id
        with deciding(db, job_id) as connection:
            self.job = connection.execute(jobs.select().filter_by(id=job_id)).one()
            self.decided = scripts.read_decisions(connection, self.job.script_id)
            self._current = scripts.current_jobs(connection, self.job.script_id)

    @property
    def jobs(self) -> list[sa.Row]:
        """Its current jobs, but only the last of any that are equal."""
        return list({job.fingerprint: job for job in self._current}.values())

    def publish(self, drafts: Sequence[Draft], new: Decisions) -> NewVersion:
        """Keep the new decisions, and store each draft whose lines they change."""
        decided, warnings = self.decided.updated(new), list[str]()
        planned = [(draft, plan) for draft in drafts if (plan := draft.plan(decided))]
        edited = {key: line for draft, plan in planned for key, line in draft.edited(plan).items()}
        with deciding(self.db, self.job_id) as connection:
            script = scripts.read_script(connection, self.job_id)
            whole = [edited.get(line.key, line) for line in script.outline.lines]
            now = scripts.current_jobs(connection, script.id)
            if [job.id for job in now] != [job.id for job in self._current]:
                raise ConflictError("A newer version of this script has just come in. Try again.")
            scripts.save_decisions(connection, script.id, new)
            for number, (draft, plan) in enumerate(planned):
                if number:  # the draft before this one has changed its outline
                    script = scripts.read_script(connection, self.job_id)
                warnings += _store(connection, script, draft, plan, whole)
            newer = connection.scalar(sa.select(jobs.c.newer_id).filter_by(id=self.job_id))
        names = list(dict.fromkeys(line.name for line in edited.values()))
        return NewVersion(newer or self.job_id, names, warnings)


def _store(
    connection: sa.Connection,
    script: scripts.StoredScript,
    draft: Draft,
    planned: PlannedJob,
    whole: list[OutlineLine],
) -> Sequence[str]:
    """Put the new job in the old one's place, also in the queue. Returns its warnings."""
    db, old_id = draft.db, draft.old.id
    # A decision must not undo the voice or direction that a retake gave the same speaker,
    # unless it is a decision on the direction.
    edited = draft.edited(planned).values()
    names = [line.name for line in edited if line.speaker == draft.before[line.name].line.speaker]
    # If the job has only some chapters, the lines of the others must keep their choices.
    is_shorter = len(planned.outline) < len(whole)
    if is_shorter and set(planned.outline) < {line._replace(serial=0) for line in whole}:
        planned = replace(planned, outline=whole)
    submitted = store_job(db, connection, script, planned)
    assert submitted  # it has no idempotency key
    job_id = submitted.job_id
    before, after = (line_orders(connection, each, names) for each in (old_id, job_id))
    for name in names:
        own = after[name][0]
        if own.line.direction != before[name][0].line.direction:
            continue
        choice = read_choice(connection, slot_of(own))
        if (kept := redirection(before[name])) and not (choice and choice.how):
            decide(db, connection, own, how=how_made(own.asked.resolved) | kept)
    apply_choices(connection, job_id, None)
    cancel_orders(connection, old_id)
    check_queue_cap(connection, job_id)
    return submitted.warnings


def redirection(found: Sequence[StoredOrder]) -> dict[str, Any]:
    """The voice and direction of a line's latest retake or its choice, if not the script's own."""
    order = max(found, key=lambda order: (order.retake or 0, order.ships))
    voice, direction = order.body["voice"], order.body.get("take_direction")
    is_plain = voice == order.asked.resolved.get("voice") and direction is None
    return {} if is_plain else {"voice": voice, "take_direction": direction}
