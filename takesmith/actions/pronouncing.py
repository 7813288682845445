"""Deciding how a word is said, which makes a new version of the script."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from takesmith.actions.applying import apply_choices
from takesmith.actions.choices import deciding
from takesmith.actions.editing import tried_settings
from takesmith.actions.submit import PlannedJob, Submission, plan_job, store_job, submit
from takesmith.choices.lines import OutlineLine
from takesmith.choices.pronunciations import Pronunciation, with_entries
from takesmith.choices.takes import how_made, time_after
from takesmith.db import scripts
from takesmith.db.choices import decide, read_choice, slot_of
from takesmith.db.database import Database
from takesmith.db.jobs import ConflictError, NotFoundError, cancel_orders, check_queue_cap
from takesmith.db.orders import STORED_ORDERS, Request, StoredOrder, line_orders, read_orders
from takesmith.db.pronunciations import read_pronunciations, save_pronunciations
from takesmith.db.tables import jobs, lines, orders
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.engine.text.lexicon import Lexicon
from takesmith.errors import InputError
from takesmith.script.lexicon import check_entry
from takesmith.script.source import tidy


@dataclass(frozen=True)
class NewVersion:
    job: int  # the one to go on with
    lines: list[str]  # the ids of those that are now said differently
    warnings: list[str]


def lexicon(db: Database, job_id: int) -> tuple[dict[str, str], dict[str, str]]:
    """Every entry that the job's lines use or that was decided for it; and the decided ones."""
    carried = sa.select(lines.c.pronunciations).filter_by(job_id=job_id)
    with db.read() as connection:
        entries = read_pronunciations(connection, scripts.script_of(job_id))
        used = connection.scalars(carried.where(sa.cast(lines.c.pronunciations, sa.Text) != "{}"))
        decided = {word: entry.say for word, entry in entries.items() if entry.say}
        return decided | {word: say for each in used for word, say in each.items()}, decided


def try_pronunciation(
    db: Database, job_id: int, name: str, word: str, say: str, priority: int
) -> int:
    """Render one line with the entry, in a job of its own. Deciding on it reuses that take."""
    word, say = tidy(word), tidy(say)
    check_entry(word, say)
    with deciding(db, job_id) as connection:
        found = line_orders(connection, job_id, [name])[name]
    line = with_entries(found[0].line, found[0].line.pronunciations | {word: say})
    if word not in line.pronunciations:
        raise InputError(f"Line {name} does not have the word {word}")
    with db.read() as connection:
        changes = tried_settings(connection, found, line) or _redirection(found)
    request = _as_asked(found[0], line)
    given = request.settings.model_dump(exclude_unset=True)
    request = replace(request, settings=Settings(**given | changes))
    trial = Submission([request], owner=found[0].owner, priority=priority, temporary=True)
    return submit(db, trial).job_id


def pronounce(db: Database, job_id: int, word: str, say: str | None) -> NewVersion:
    """Keep the entry for the script, and submit again each of its current jobs that it changes.

    With no `say`, the entry is withdrawn, and the lines get back their takes and choices.
    """
    word, say = tidy(word), say if say is None else tidy(say)
    if say is not None:
        check_entry(word, say)
    with deciding(db, job_id) as connection:
        script = scripts.read_script(connection, job_id)
        decided = read_pronunciations(connection, script.id)
        current = scripts.current_jobs(connection, script.id)
    earlier = decided.get(word, Pronunciation("", {}, 0))
    if not (say or earlier.say):
        raise NotFoundError(f"No pronunciation of {word} was decided for job {job_id}")
    change = _Change(word, say or "", earlier)
    distinct = {job.fingerprint: job for job in current}.values()
    drafts = [change.draft(db, job) for job in distinct if has_word(db, job.id, word)]
    if say and not drafts:
        if has_word(db, job_id, word):
            raise ConflictError(
                f"Job {job_id} is an older version, and no current job of its script has the word "
                f"{word}. Render the script again, and go on with that job."
            )
        raise InputError(f"No line of job {job_id} has the word {word}")
    entry = Pronunciation(say or "", change.replaces, time_after(earlier.decided_at))
    edited = {key: line for draft in drafts for key, line in draft.edited.items()}
    whole = [edited.get(line.key, line) for line in script.outline.lines]
    planned = [(d, d.plan(db, decided | {word: entry}, whole)) for d in drafts if d.edited]
    with deciding(db, job_id) as connection:
        if [j.id for j in scripts.current_jobs(connection, script.id)] != [j.id for j in current]:
            raise ConflictError("A newer version of this script has just come in. Try again.")
        save_pronunciations(connection, script.id, {word: entry})
        warnings = [w for draft, plan in planned for w in draft.store(db, connection, plan)]
        newer = connection.scalar(sa.select(jobs.c.newer_id).filter_by(id=job_id))
    names = list(dict.fromkeys(line.name for line in edited.values()))
    return NewVersion(newer or job_id, names, warnings)


@dataclass
class _Draft:
    """The next version of a job."""

    old: sa.Row
    requests: list[Request]
    edited: dict[str, OutlineLine]  # the lines that change, by their old keys

    def plan(
        self, db: Database, decided: dict[str, Pronunciation], whole: list[OutlineLine]
    ) -> PlannedJob:
        same = {n: getattr(self.old, n) for n in ("name", "owner", "priority", "live", "takes")}
        again = Submission(self.requests, temporary=bool(self.old.expires_at), **same)
        planned = plan_job(db, again, decided)
        # If the job has only some chapters, the lines of the others must keep their choices.
        is_part = set(planned.outline) < {line._replace(serial=0) for line in whole}
        return replace(planned, outline=whole) if is_part else planned

    def store(self, db: Database, connection: sa.Connection, planned: PlannedJob) -> Sequence[str]:
        """Put the new job in the old one's place, also in the queue. Returns its warnings."""
        submitted = store_job(db, connection, scripts.read_script(connection, self.old.id), planned)
        assert submitted  # it has no idempotency key
        job_id, names = submitted.job_id, [line.name for line in self.edited.values()]
        before, after = (line_orders(connection, each, names) for each in (self.old.id, job_id))
        for name in names:
            own = after[name][0]
            choice = read_choice(connection, slot_of(own))
            # A new pronunciation must not undo a voice or a direction that a retake gave the line.
            if (kept := _redirection(before[name])) and not (choice and choice.how):
                decide(db, connection, own, how=how_made(own.asked.resolved) | kept)
        apply_choices(connection, job_id, None)
        connection.execute(jobs.update().filter_by(id=self.old.id).values(newer_id=job_id))
        cancel_orders(connection, self.old.id)
        check_queue_cap(connection, job_id)
        return submitted.warnings


class _Change:
    """Gives lines the new entry for a word, in place of an earlier one or the script's own."""

    def __init__(self, word: str, say: str, earlier: Pronunciation) -> None:
        self.word, self.say, self.earlier = word, say, earlier
        self.finder = Lexicon({word: word})
        self.replaces = dict(earlier.replaces) if say else {}  # the script's entries that give way

    def draft(self, db: Database, job: sa.Row) -> _Draft:
        own = STORED_ORDERS.where(orders.c.job_id == job.id, orders.c.own)
        draft = _Draft(job, [], {})
        with db.read() as connection:
            for order in read_orders(connection, own.order_by(orders.c.line_id)):
                line = self.apply(order.line)
                draft.requests.append(_as_asked(order, line))
                if line != order.line:
                    draft.edited[order.line_key] = OutlineLine.of(line)
        return draft

    def apply(self, line: Line) -> Line:
        if not any(self.finder.find(line.text)):
            return line
        if line.pronunciations.get(self.word) == self.earlier.say:
            others = {form: say for form, say in line.pronunciations.items() if form != self.word}
            line = with_entries(line, self.earlier.replaces | others)
        if not self.say:
            return line
        changed = with_entries(line, line.pronunciations | {self.word: self.say})
        self.replaces |= dict(line.pronunciations.items() - changed.pronunciations.items())
        return changed


def has_word(db: Database, job_id: int, word: str) -> bool:
    finder = Lexicon({word: word})
    with db.read() as connection:
        texts = connection.scalars(sa.select(lines.c.text).filter_by(job_id=job_id)).all()
    return any(any(finder.find(text)) for text in texts)


def _as_asked(order: StoredOrder, line: Line) -> Request:
    """The request that a later render would make of this line, with no default filled in."""
    given = dict(order.asked.given)
    line = line.model_copy(update={"voice": None, "language": given.pop("language", None)})
    return Request(line, Settings(**given, fit=order.asked.resolved.get("fit", True)))


def _redirection(found: Sequence[StoredOrder]) -> dict[str, Any]:
    """The voice and direction of a line's latest retake or its choice, if not the script's own."""
    order = max(found, key=lambda order: (order.retake or 0, order.ships))
    voice, direction = order.body["voice"], order.body.get("take_direction")
    is_plain = voice == order.asked.resolved.get("voice") and direction is None
    return {} if is_plain else {"voice": voice, "take_direction": direction}
