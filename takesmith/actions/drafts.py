"""The next version of a job, of which only the lines that a decision touches are planned again."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial

import sqlalchemy as sa

from takesmith.actions.planning import make_plan
from takesmith.actions.submit import PlannedJob, Submission, fingerprint, plan_job
from takesmith.choices.corrections import Correction, Decisions, Marks
from takesmith.choices.lines import OutlineLine, wording_of
from takesmith.choices.pronunciations import Decided
from takesmith.db.clips import read_clip
from takesmith.db.copying import Unchanged, lines_in_brief, row_values
from takesmith.db.corrections import Standing, Written, read_origin
from takesmith.db.database import Database
from takesmith.db.orders import (
    BATCH,
    LINE_FIELDS,
    STORED_ORDERS,
    Planned,
    Request,
    StoredOrder,
    read_orders,
)
from takesmith.db.tables import lines, orders
from takesmith.engine.catalog import MODELS
from takesmith.engine.line import Line
from takesmith.engine.order import Order
from takesmith.engine.settings import Settings


class Draft:
    def __init__(self, db: Database, job: sa.Row) -> None:
        self.db, self.old = db, job
        with db.read() as connection:
            self.origin = read_origin(connection, job.id)
            self._rows = lines_in_brief(connection, job.id)
        uncorrected = self.origin.uncorrected
        self.lines: list[Written] = [  # as the script has them
            uncorrected[row.id].line if row.id in uncorrected else row for row in self._rows
        ]
        self.marks = Marks(self.lines)
        # The lines to plan again, by their ids: as the old job has them, and with no corrections.
        self.before: dict[str, StoredOrder] = {}
        self.requests: dict[str, Request] = {}
        self.reopen(uncorrected)

    def reopen(self, names: Iterable[str]) -> None:
        """Have these lines planned again."""
        for order in self._own_orders([name for name in names if name not in self.before]):
            request = self.origin.uncorrected.get(order.name) or as_asked(order, order.line)
            self.before[order.name], self.requests[order.name] = order, request

    def standing(self, corrections: Iterable[Correction]) -> Standing:
        return Standing(corrections, self.lines, self.origin, self.marks)

    def plan(self, decided: Decisions) -> PlannedJob | None:
        """None if the decisions change no line."""
        standing = self.standing(decided.corrections.values())
        lexicon = Decided(decided.pronunciations)
        self.reopen(standing.in_force)
        if decided.pronunciations:
            self.reopen(
                r.id for r in self._rows if lexicon.bears_on(r.text, r.pronunciations or {})
            )
        if not self.requests:
            return None
        untouched = {row.id: row.settings_id for row in self._rows if row.id not in self.requests}
        samples = self._current_samples(untouched)
        self.reopen(name for name, settings_id in untouched.items() if settings_id not in samples)
        same = {n: getattr(self.old, n) for n in ("name", "owner", "priority", "live", "takes")}
        same |= {"temporary": bool(self.old.expires_at), "origin": self.origin}
        requests = [self.requests[line.id] for line in self.lines if line.id in self.requests]
        submission = Submission(requests, revises=self.old.id, is_part=bool(samples), **same)
        planned = plan_job(self.db, submission, decided, standing)
        if not self.edited(planned):
            return None
        return self._with_the_rest(planned, samples) if samples else planned

    def edited(self, planned: PlannedJob) -> dict[str, OutlineLine]:
        """The lines that change, by their old keys."""
        pairs = ((self.before[now.name], now) for now in planned.outline if now.name in self.before)
        return {was.line_key: now for was, now in pairs if OutlineLine.of(was.line) != now}

    def _current_samples(self, untouched: dict[str, int]) -> dict[int, Planned]:
        """The plan of one untouched line for each row of settings whose orders can be copied.

        Orders that share a row were planned together. So if one of them comes out as it did, the
        others would too. It does not after an upgrade, or if the row is that of a chosen take.
        """
        if self.old.takes > 1:  # a line's other variants need not be in the job any more
            return {}
        last = {settings_id: name for name, settings_id in untouched.items()}
        commonest = Counter(untouched.values()).most_common(BATCH)
        if not (stored := self._own_orders([last[id_] for id_, _ in commonest])):
            return {}
        clips = cache(partial(read_clip, self.db, owner=self.old.owner))
        plan = make_plan([as_asked(order, order.line) for order in stored], clips)
        pairs = zip(stored, plan, strict=True)
        return {untouched[was.name]: now for was, now in pairs if _is_current(was, now)}

    def _with_the_rest(self, planned: PlannedJob, samples: dict[int, Planned]) -> PlannedJob:
        """The plan of the whole job, given that of its reopened lines."""
        new = zip(planned.rows, planned.orders, planned.outline, strict=True)
        values, take_keys, outline, keys = [], [], [], {}
        for row in self._rows:
            if (name := row.id) in self.requests:
                fields, order, line = next(new)
                own, take_key = row_values(fields), order.take_key
            else:
                own, take_key, keys[name] = row[: 1 + len(LINE_FIELDS)], row.take_key, row.key
                line = OutlineLine(name, row.speaker, wording_of(keys[name]))
            values.append(own)
            take_keys.append((name, None, take_key))
            outline.append(line)
        unchanged = Unchanged(self.old.id, keys, samples)
        whole = fingerprint(values, take_keys)
        return replace(planned, outline=outline, fingerprint=whole, unchanged=unchanged)

    def _own_orders(self, names: list[str]) -> list[StoredOrder]:
        own = STORED_ORDERS.where(lines.c.job_id == self.old.id, orders.c.own)
        batches = (names[start : start + BATCH] for start in range(0, len(names), BATCH))
        queries = (own.where(lines.c.name.in_(batch)) for batch in batches)
        with self.db.read() as connection:
            return [order for query in queries for order in read_orders(connection, query)]


def as_asked(order: StoredOrder, line: Line) -> Request:
    """The request that a later render would make of this line, with no default filled in."""
    given = dict(order.asked.given)
    line = line.model_copy(update={"voice": None, "language": given.pop("language", None)})
    return Request(line, Settings(**given, fit=order.asked.resolved.get("fit", True)))


def _is_current(was: StoredOrder, now: Planned) -> bool:
    """One line says nothing of the others if the model reads files of its own for each."""
    if MODELS[now.settings.model].inputs(Order(now.line, now.settings)):
        return False
    planned = now.take_key, now.model_set, now.asked, now.settings.model_dump(mode="json")
    return (was.take_key, was.model_set, was.asked, was.body) == planned
