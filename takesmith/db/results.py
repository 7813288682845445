"""The table of takes: one row for each order that has one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import sqlalchemy as sa

from takesmith.choices.pronunciations import Accepted
from takesmith.db.database import Database
from takesmith.db.jobs import MAX_ID
from takesmith.db.places import flaws_of, mismatches_of
from takesmith.db.pronunciations import read_pronunciations
from takesmith.db.tables import (
    choices,
    jobs,
    lines,
    orders,
    runs,
    scores,
    settings,
    takes,
)
from takesmith.engine.methods import METHODS
from takesmith.engine.take import ROUNDING_S, Flaw, Mismatch
from takesmith.errors import InputError

Row = dict[str, Any]

PAGE_ROWS = 1000
# Given an integer divisor, PostgreSQL would divide in slow decimal arithmetic.
AUDIO_S = sa.cast(takes.c.samples, sa.Double) / sa.cast(takes.c.sample_rate, sa.Double)
ROOM_S = lines.c.cue_end_s - lines.c.cue_start_s + sa.func.coalesce(lines.c.spare_s, 0)
# A chosen take stays when its cue changes, so this flag is not stored with the take.
OVERRUN = sa.func.coalesce(ROOM_S + ROUNDING_S < AUDIO_S, sa.false())
FLAGGED = (takes.c.flags != "") | OVERRUN
CHOICE_OF_LINE = (choices.c.setup_id == lines.c.setup_id) & (choices.c.line_key == lines.c.key)
# The one rule for what ships: the take that is chosen for the line, or else the job's own.
SHIPS = sa.func.coalesce(
    sa.select(choices.c.take_id == sa.func.coalesce(orders.c.take_id, 0))
    .where(CHOICE_OF_LINE)
    .correlate_except(choices)
    .scalar_subquery(),
    orders.c.own,
    type_=sa.Boolean,
)
APPROVED = (
    sa.exists()
    .where(CHOICE_OF_LINE, choices.c.approved_sha256 == takes.c.pcm_sha256)
    .correlate_except(choices)
)
# Flagged takes are a to-do list, so a take leaves it once it is replaced or approved.
TO_CHECK = (orders.c.flagged == sa.true()) & SHIPS & ~APPROVED
# Takes whose only faults are doubtful places, which a listener can accept.
ONLY_DOUBTED = (
    sa.select(orders.c.id, jobs.c.script_id, *takes.c["flags", "mismatches", "flaws"])
    .select_from(orders.join(lines).join(takes).join(jobs, jobs.c.id == orders.c.job_id))
    .where(orders.c.flagged == sa.true(), ~OVERRUN)
    .where(takes.c.flags.in_(["words", "unverified", "sound", "words sound", "unverified sound"]))
)
UNCHUNKED = [name for name, method in METHODS.items() if "chunk_ms" in method.unused]
# Where one setting of a study had a cold take, none is timed, so that all are timed on like lines.
COLD_TURNS = (
    sa.select(orders.c.line_id, settings.c.phase, settings.c.seed)
    .select_from(orders.join(settings).join(takes))
    .where(orders.c.job_id.in_(sa.select(runs.c.id)), settings.c.phase.is_not(None))
    .where(takes.c.cold)
    .correlate(None)
)
TURN = sa.tuple_(orders.c.line_id, settings.c.phase, settings.c.seed)
TIMED = sa.case((settings.c.phase.is_(None), ~takes.c.cold), else_=TURN.not_in(COLD_TURNS))


def named(table: sa.Table, names: str) -> dict[str, sa.ColumnElement]:
    return {name: table.c[name] for name in names.split()}


COLUMNS: dict[str, sa.ColumnElement] = {
    "take": orders.c.take_id,
    "job": orders.c.job_id,
    "line": lines.c.name,
    **named(lines, "case speaker text direction"),
    **named(takes, "hypothesis wrong_words"),
    **named(settings, "phase setting method n beam"),
    "chunk_ms": sa.case((settings.c.method.in_(UNCHUNKED), None), else_=settings.c.chunk_ms),
    **named(settings, "seed model voice language"),
    "variant": sa.func.coalesce(settings.c.body["variant"].as_integer(), 0),
    "take_direction": sa.func.coalesce(
        settings.c.body["take_direction"].as_string(), lines.c.direction
    ),
    "flagged": sa.type_coerce(FLAGGED, sa.Boolean),
    "flags": sa.func.trim(takes.c.flags + sa.case((OVERRUN, " overrun"), else_=""), type_=sa.Text),
    "capped": takes.c.flags.contains("capped"),
    **named(takes, "wer cer word_errors words reward style"),
    "audio_s": AUDIO_S,
    **named(takes, "voiced_s search_s"),
    "rtf": sa.type_coerce(
        takes.c.search_s / sa.func.nullif(AUDIO_S, 0, type_=sa.Double), sa.Double
    ),
    **named(takes, "first_commit_s generate_s score_s load_s cold device hardware peak_memory_mb"),
    **named(takes, "pcm_sha256 sample_rate samples"),
    **named(lines, "cue_start_s cue_end_s cues chapter break_before voice_text"),
    "room_s": ROOM_S,
    "ships": SHIPS,
    "reused": orders.c.reused,
    "approved": sa.type_coerce(APPROVED, sa.Boolean),
    "has_audio": takes.c.take_key.is_not(None),
    "settings": settings.c.body,
    "versions": takes.c.versions,
}
# These are listed only on request. Most describe orders that have no take as well.
ORDER_COLUMNS = {"order": orders.c.id, **named(orders, "state attempt error own")}
ORDER_COLUMNS["timed"] = sa.type_coerce(TIMED, sa.Boolean)
DETAIL_COLUMNS = named(takes, "word_times mismatches flaws sentences")
COLUMNS |= ORDER_COLUMNS | DETAIL_COLUMNS
TIMES = ("search_s", "rtf", "first_commit_s", "generate_s", "score_s", "tokens_per_s")
MEANS = "flagged capped wer cer reward style audio_s search_s rtf first_commit_s generate_s score_s"


@dataclass(frozen=True)
class Query:
    # A row passes if, for every column named, its value is one of those given.
    filters: Mapping[str, Sequence[object]] = field(default_factory=dict)
    columns: Sequence[str] = ()  # default: all
    group_by: Sequence[str] = ()  # one row per group: `takes` counts, other columns are means
    sort: Sequence[str] = ()  # "-wer" is descending; what was not measured comes last
    limit: int | None = None
    offset: int = 0
    owner: int | None = None
    every_order: bool = False  # include orders that have no take


def results(db: Database, query: Query) -> tuple[list[str], Iterator[Row]]:
    """The column names, and the rows, which stream in flat memory."""
    statement = StatementBuilder(query, score_names(db)).statement()
    return list(statement.selected_columns.keys()), stream(db, statement, query)


def rows(db: Database, query: Query) -> Iterator[Row]:
    return results(db, query)[1]


def mark_flagged(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    """Call this for every order that is given a take."""
    own = (takes.c.id == orders.c.take_id) & (lines.c.id == orders.c.line_id)
    is_flagged = sa.exists().select_from(takes, lines).where(own, FLAGGED)
    connection.execute(orders.update().where(which, is_flagged).values(flagged=True))
    pass_accepted(connection, which)


def mark_flagged_again(connection: sa.Connection, script_id: int) -> None:
    """Call this when the script's accepted words have changed."""
    of_script = sa.select(jobs.c.id).filter_by(script_id=script_id).correlate(None)
    mark_flagged(connection, orders.c.job_id.in_(of_script))


def pass_accepted(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    """A take that is flagged for nothing but accepted words and places needs no hearing."""
    accepted = cache(lambda script_id: Accepted(read_pronunciations(connection, script_id)))
    for row in connection.execute(ONLY_DOUBTED.where(which)).all():
        places: list[Mismatch | Flaw] = [*mismatches_of(row.mismatches), *flaws_of(row.flaws)]
        is_placed = row.flaws if row.flags == "sound" else row.mismatches
        if is_placed and all(map(accepted(row.script_id).covers, places)):
            connection.execute(orders.update().filter_by(id=row.id).values(flagged=False))


def stream(db: Database, statement: sa.Select, query: Query) -> Iterator[Row]:
    """A page needs no cursor, and PostgreSQL uses only one core for a query that has one."""
    if query.limit is None or query.limit > PAGE_ROWS:
        statement = statement.execution_options(yield_per=PAGE_ROWS)
    with db.read() as connection:
        if not db.is_sqlite and (query.sort or query.group_by):
            # Every row will be read, and compiling the query would take longer than it saves.
            connection.exec_driver_sql("SET LOCAL cursor_tuple_fraction = 1; SET LOCAL jit = off")
            # The default assumes a spinning disk, and scans whole tables for a few flagged takes.
            connection.exec_driver_sql("SET LOCAL random_page_cost = 1.1")
        result = connection.execute(statement)
        names = [str(name) for name in result.keys()]  # noqa: SIM118
        for row in result:
            yield dict(zip(names, row, strict=True))


def score_names(db: Database) -> list[str]:
    """Hop from name to name through the index. DISTINCT would read every score."""
    names: list[str] = []
    following = sa.select(sa.func.min(scores.c.name)).where(scores.c.name > sa.bindparam("last"))
    with db.read() as connection:
        while name := connection.scalar(following, {"last": names[-1] if names else ""}):
            names.append(name)
    return names


@dataclass(frozen=True)
class StatementBuilder:
    query: Query
    score_names: list[str]

    def statement(self) -> sa.Select:
        query = self.query
        statement = self.grouped() if query.group_by else self.listed()
        for name, values in query.filters.items():
            if name == "flagged" and set(values) == {True}:
                statement = statement.where(*self.still_to_check())
            elif name == "language" and values:  # `en` takes in `en-GB`
                code = self.column(name)
                regions = (code.startswith(f"{v}-", autoescape=True) for v in values if storable(v))
                statement = statement.where(sa.or_(code.in_([*filter(storable, values)]), *regions))
            elif values:
                statement = statement.where(self.column(name).in_(list(filter(storable, values))))
        if query.owner is not None:
            owned = sa.select(jobs.c.id).where(jobs.c.owner == query.owner)
            statement = statement.where(orders.c.job_id.in_(owned))
        source = orders.join(lines).join(settings).join(takes, isouter=query.every_order)
        return statement.select_from(source).limit(query.limit).offset(query.offset or None)

    def still_to_check(self) -> Iterator[sa.ColumnElement[bool]]:
        yield TO_CHECK
        if not any(self.query.filters.get(name) for name in ("job", "take")):
            yield orders.c.job_id.in_(sa.select(sa.func.max(jobs.c.id)).group_by(jobs.c.script_id))

    def listed(self) -> sa.Select:
        hidden = DETAIL_COLUMNS | ({} if self.query.every_order else ORDER_COLUMNS)
        fixed = [name for name in COLUMNS if name not in hidden]
        names = dict.fromkeys(self.query.columns or [*fixed, *self.score_names])
        order = [direction(self.column(key.removeprefix("-")), key) for key in self.query.sort]
        statement = sa.select(*(self.column(name).label(name) for name in names))
        return statement.order_by(*order, orders.c.line_id, orders.c.id)

    def grouped(self) -> sa.Select:
        keys = {name: self.comparable(name).label(name) for name in self.query.group_by}
        wanted = self.query.columns or ["takes", *MEANS.split(), "corpus_wer", *self.score_names]
        shown = keys | {name: self.summary(name).label(name) for name in wanted if name not in keys}
        order = []
        for key in self.query.sort:
            name = key.removeprefix("-")
            order.append(direction(shown[name] if name in shown else self.summary(name), key))
        return sa.select(*shown.values()).group_by(*keys.values()).order_by(*order, *keys.values())

    def summary(self, name: str) -> sa.ColumnElement:
        if name == "takes":
            return sa.func.count(orders.c.take_id)
        if name == "corpus_wer":
            return ratio_of_sums(takes.c.word_errors, takes.c.words)
        column = self.column(name)
        if isinstance(column.type, sa.Boolean):
            column = sa.cast(column, sa.Integer)
        if not isinstance(column.type, sa.Integer | sa.Double):
            raise InputError(f"The column {name} has no mean; group by it or leave it out")
        if name not in TIMES:
            return sa.func.avg(sa.cast(column, sa.Double), type_=sa.Double)
        # As in a comparison, cold takes count only if there are no others.
        parts = (takes.c.search_s, AUDIO_S) if name == "rtf" else (column, present(column))
        warm = ratio_of_sums(*(sa.case((TIMED, part)) for part in parts))
        return sa.func.coalesce(warm, ratio_of_sums(*parts), type_=sa.Double)

    def comparable(self, name: str) -> sa.ColumnElement:
        return as_comparable(self.column(name))

    def column(self, name: str) -> sa.ColumnElement:
        """A fixed column, a score, or a score's `.version` or `.note`."""
        if name in COLUMNS:
            return COLUMNS[name]
        score, _, part = name.rpartition(".")
        if part not in ("version", "note"):
            score, part = name, "value"
        if score not in self.score_names:
            known = ", ".join([*COLUMNS, *self.score_names])
            raise InputError(f"There is no column {name}. The columns are: {known}")
        value = sa.select(scores.c[part]).where(scores.c.take_id == orders.c.take_id)
        return value.where(scores.c.name == score).correlate(orders).scalar_subquery()


def ratio_of_sums(above: sa.ColumnElement, below: sa.ColumnElement) -> sa.ColumnElement:
    total = sa.func.nullif(sa.func.sum(below), 0, type_=sa.Double)
    return sa.cast(sa.func.sum(above), sa.Double) / total


def present(column: sa.ColumnElement) -> sa.ColumnElement:
    return sa.case((column.is_not(None), 1))


def as_comparable(column: sa.ColumnElement) -> sa.ColumnElement:
    """PostgreSQL can neither sort nor group JSON."""
    return sa.cast(column, sa.Text) if isinstance(column.type, sa.JSON) else column


def direction(column: sa.ColumnElement, key: str) -> sa.ColumnElement:
    column = as_comparable(column)
    return (column.desc() if key.startswith("-") else column.asc()).nulls_last()


def storable(value: object) -> bool:
    """The drivers raise on values that no row can hold."""
    if isinstance(value, str):
        return "\0" not in value
    return not isinstance(value, int) or abs(value) <= MAX_ID
