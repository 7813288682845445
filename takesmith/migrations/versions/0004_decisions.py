"""Scripts and the decisions about their lines, derived from the retakes that jobs hold."""

import hashlib
import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

import sqlalchemy as sa
from alembic import op
from rapidfuzz.distance import Levenshtein

revision = "0004"
down_revision = "0003"

# Revision 0003 stored only resolved settings. A value that is not one of its defaults was given.
DEFAULTS: dict[str, Any] = {
    "model": "piper",
    "model_dir": None,
    "voice": "en_US-ljspeech-medium",
    "method": "winner",
    "n": 8,
    "chunk_ms": 800,
    "seed": 0,
    "max_seconds": None,
    "exhaustive": False,
    "recogniser": "parakeet",
    "split_chars": 300,
}
PROFILES = {"humaneness": "voiceclap", "moss-v1.5": "voiceclap"}
WEIGHTS = {
    **{"pace": 1, "pitch": 1, "range": 1, "energy": 1},
    **{"style": 0.5, "genuineness": 0.25, "blend": 0.25, "speaker": 0, "burst": 0},
}
OPTIONS: dict[str, dict[str, Any]] = {
    "piper": {"speaker": 0, "noise": 1},
    "moss-v1.5": {"temperature": 1.7, "top_k": 25, "top_p": 0.8},
    "humaneness": {
        **{"temperature": 1, "top_k": 50, "top_p": 0.95, "guidance": 1.5},
        **{"prompt": "auto", "checkpoint": "HVS-Small-2026-10-12"},
    },
    "neutts": {
        **{"min_tokens": 50, "temperature": 1, "top_k": 50, "top_p": 1, "transcript": ""},
        **{"tree_depth": 5, "tree_beam": 8, "tree_nodes": 100, "filter_k": 5, "alpha": 0.5},
        **{"search_window": 10, "evaluation_window": 15, "beams": 5, "repeat_window": 50},
        **{"repeat_penalty": 10, "beam_penalty": 3, "hard_mask": False},
    },
}
MARK_FLAGGED = """
    UPDATE orders SET flagged = true WHERE EXISTS (
        SELECT 1 FROM takes, lines WHERE takes.id = orders.take_id AND lines.id = orders.line_id
        AND (flags <> '' OR cue_end_s - cue_start_s < CAST(samples AS FLOAT) / sample_rate)
    )
"""


def upgrade() -> None:
    add_tables()
    add_review_tables()
    add_columns()
    connection, metadata = op.get_bind(), sa.MetaData()
    metadata.reflect(connection, only=["orders", "runs", "decisions"])
    tables = metadata.tables
    record_asked(connection, tables["settings"])
    for key, job_ids in group_jobs(connection, tables):
        add_script(connection, tables, key, job_ids)
    op.execute(MARK_FLAGGED)
    op.drop_index("ix_orders_retake_of")
    op.execute("ALTER TABLE orders DROP COLUMN retake_of")
    op.create_index("ix_lines_key", "lines", ["key"])
    for name, where in (
        ("flagged", sa.column("flagged", sa.Boolean) & sa.column("ships", sa.Boolean)),
        ("spare", ~sa.column("ships", sa.Boolean)),
    ):
        partial: dict[str, Any] = {"sqlite_where": where, "postgresql_where": where}
        op.create_index(f"ix_orders_{name}", "orders", ["job_id"], **partial)


def add_tables() -> None:
    op.create_table(
        "scripts",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("key", sa.Text),
        sa.Column("outline", sa.JSON, nullable=False),
        sa.Column("lapses", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_scripts"),
        sa.UniqueConstraint("key", name="uq_scripts_key"),
    )
    op.create_table(
        "books",
        sa.Column("script_id", sa.Integer, nullable=False),
        sa.Column("chapters", sa.JSON, nullable=False),
        sa.Column("title", sa.Text),
        sa.Column("author", sa.Text),
        sa.Column("cover", sa.LargeBinary),
        sa.PrimaryKeyConstraint("script_id", name="pk_books"),
        sa.ForeignKeyConstraint(
            ["script_id"], ["scripts.id"], name="fk_books_script_id", ondelete="CASCADE"
        ),
    )
    op.create_table(
        "decisions",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("script_id", sa.Integer, nullable=False),
        sa.Column("line_key", sa.Text, nullable=False),
        sa.Column("line_name", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("asked", sa.JSON, nullable=False),
        sa.Column("body", sa.JSON, nullable=False),
        sa.Column("take_id", sa.Integer),
        sa.Column("pcm_sha256", sa.Text),
        sa.Column("answers", sa.Integer),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_decisions"),
        sa.ForeignKeyConstraint(
            ["script_id"], ["scripts.id"], name="fk_decisions_script_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["take_id"], ["takes.id"], name="fk_decisions_take_id", ondelete="SET NULL"
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_decisions_script_id_line_key", "decisions", ["script_id", "line_key"])
    op.create_index("ix_decisions_take_id", "decisions", ["take_id"])


def add_review_tables() -> None:
    def add(name: str, key: list[str], *columns: sa.Column) -> None:
        op.create_table(
            name,
            sa.Column("script_id", sa.Integer, nullable=False),
            *(sa.Column(part, sa.Text, nullable=False) for part in key),
            *columns,
            sa.PrimaryKeyConstraint("script_id", *key, name=f"pk_{name}"),
            sa.ForeignKeyConstraint(
                ["script_id"], ["scripts.id"], name=f"fk_{name}_script_id", ondelete="CASCADE"
            ),
        )

    add("approvals", ["line_key", "pcm_sha256"])
    say = sa.Column("say", sa.Text, nullable=False)
    add("pronunciations", ["word"], say, sa.Column("replaces", sa.JSON, nullable=False))
    op.execute("CREATE UNIQUE INDEX ix_jobs_own_key ON jobs (idempotency_key) WHERE owner IS NULL")


def add_columns() -> None:
    """In plain SQL, which both databases take. Alembic would copy each SQLite table."""
    for change in (
        "jobs ADD script_id INTEGER CONSTRAINT fk_jobs_script_id REFERENCES scripts (id)",
        "lines ADD key TEXT NOT NULL DEFAULT ''",
        "lines ADD cues JSON NOT NULL DEFAULT '[]'",
        "lines ADD chapter TEXT",
        "lines ADD break_before TEXT",
        "lines ADD voice_text TEXT",
        "settings ADD asked JSON NOT NULL DEFAULT '{}'",
        "orders ADD decision_id INTEGER CONSTRAINT fk_orders_decision_id REFERENCES decisions (id)",
        "orders ADD flagged BOOLEAN NOT NULL DEFAULT false",
        "orders ADD freed BOOLEAN NOT NULL DEFAULT false",
        "takes ADD word_times JSON",
        "tokens ADD max_queued INTEGER",
        "tokens ADD max_priority INTEGER",
        "workers ADD loading TEXT",
        "orders RENAME loadout TO model_set",
        "refusals RENAME loadout TO model_set",
    ):
        op.execute(f"ALTER TABLE {change}")
    op.add_column("lines", sa.Column("spare_s", sa.Double))
    op.create_index("ix_jobs_script_id", "jobs", ["script_id"])
    op.create_index("ix_orders_decision_id", "orders", ["decision_id"])


def record_asked(connection: sa.Connection, settings: sa.Table) -> None:
    for row in connection.execute(sa.select(*settings.c["id", "body", "language"])).all():
        asked = {"given": given(row.body), "resolved": row.body, "language": row.language}
        connection.execute(settings.update().filter_by(id=row.id).values(asked=asked))


def given(body: dict[str, Any]) -> dict[str, Any]:
    def changed(values: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
        return {name: v for name, v in values.items() if v not in (None, defaults.get(name))}

    defaults = DEFAULTS | {"profile": PROFILES.get(body["model"], "delivery")}
    if body["method"] in ("single", "save-beam", "trad-bs"):
        defaults["n"] = 1
    if body["recogniser"] == "whisper-small":  # the default wherever Parakeet lacks the language
        defaults["recogniser"] = "whisper-small"
    return changed(body, defaults) | {
        "options": changed(body["options"], OPTIONS.get(body["model"], {})),
        "weights": changed(body["weights"], WEIGHTS),
    }


def group_jobs(connection: sa.Connection, tables: Any) -> list[tuple[str | None, list[int]]]:
    """Each script's key and jobs. A job with no name, or a benchmark's run, stands alone."""
    jobs, runs = tables["jobs"], set(connection.scalars(sa.select(tables["runs"].c.id)))
    alone: list[tuple[str | None, list[int]]] = []
    named = defaultdict(list)
    for job in connection.execute(sa.select(jobs).order_by(jobs.c.id)):
        if job.name and job.id not in runs:
            named[digest([job.owner, job.name])].append(job.id)
        else:
            alone.append((None, [job.id]))
    return [*named.items(), *alone]


def add_script(connection: sa.Connection, tables: Any, key: str | None, job_ids: list[int]) -> None:
    scripts, jobs = tables["scripts"], tables["jobs"]
    outline = Outline()
    for job_id in job_ids:
        outline = key_lines(connection, tables["lines"], job_id, outline)
    kept = outline._replace(lacks_emphasis=True) if key else Outline()
    row: dict[str, Any] = {"key": key, "outline": kept, "lapses": []}
    script_id = connection.scalar(scripts.insert().values(row).returning(scripts.c.id))
    for job_id in job_ids:
        connection.execute(jobs.update().filter_by(id=job_id).values(script_id=script_id))
    choices = add_decisions(connection, tables, script_id)
    # A choice for a line that had been edited already is old news.
    current = {entry.key for entry in outline.lines}
    lapses = [f"{choice} text" for line, choice in choices.items() if line not in current]
    connection.execute(scripts.update().filter_by(id=script_id).values(lapses=lapses))


def key_lines(connection: sa.Connection, lines: sa.Table, job_id: int, old: Any) -> Any:
    rows = connection.execute(sa.select(lines).filter_by(job_id=job_id).order_by(lines.c.id)).all()
    outline = revise(
        old,
        [Entry(r.name, r.speaker, wording(r.text, r.direction, r.pronunciations)) for r in rows],
    )
    keys = [{"line": r.id, "key": entry.key} for r, entry in zip(rows, outline.lines, strict=True)]
    connection.execute(lines.update().where(lines.c.id == sa.bindparam("line")), keys)
    return outline


def add_decisions(connection: sa.Connection, tables: Any, script_id: int | None) -> dict[str, int]:
    """Returns the id of each line's choice.

    The time of a choice was not stored, so the line that was given an order last counts as the
    latest. Unfinished retakes come after all the choices, which would otherwise overrule them.
    """
    orders, decisions = tables["orders"], tables["decisions"]
    choices, unfinished = {}, []

    def add(kind: str, order: sa.Row, asked: dict[str, Any]) -> int:
        copied = ("line_key", "line_name", "body", "take_id", "pcm_sha256", "created_at")
        row = {name: getattr(order, name) for name in copied}
        insert = decisions.insert().values(script_id=script_id, kind=kind, asked=asked, **row)
        decision_id = connection.execute(insert.returning(decisions.c.id)).scalar_one()
        if kind != "rejected":
            connection.execute(orders.update().filter_by(id=order.id), {"decision_id": decision_id})
        return decision_id

    for line in sorted(retaken_lines(connection, tables, script_id), key=lambda line: line[-1].id):
        asked = line[0].asked
        for order in line:
            if order.take_id and order.ships:
                choices[order.line_key] = add("chosen", order, asked)
            elif order.take_id:
                add("rejected", order, asked)
            elif order.retake_of:
                unfinished.append((order, asked))
            # A retake's seed is not something that the user asked for.
            settings = tables["settings"].update().filter_by(id=order.settings_id)
            if order.retake_of:
                connection.execute(settings.values(asked=asked))
    for order, asked in unfinished:
        add("retake", order, asked)
    return choices


def retaken_lines(
    connection: sa.Connection, tables: Any, script_id: int | None
) -> list[list[sa.Row]]:
    """The orders of each line that has a retake, in any job of the script."""
    orders, lines, settings, takes, jobs = (
        tables[name] for name in ("orders", "lines", "settings", "takes", "jobs")
    )
    of_script = sa.select(jobs.c.id).filter_by(script_id=script_id)
    retaken = sa.select(orders.c.line_id).where(
        orders.c.retake_of.is_not(None), orders.c.job_id.in_(of_script)
    )
    query = (
        sa.select(orders, lines.c.key.label("line_key"), lines.c.name.label("line_name"))
        .add_columns(settings.c.body, settings.c.asked, takes.c.pcm_sha256, jobs.c.created_at)
        .select_from(
            orders.join(lines)
            .join(settings)
            .outerjoin(takes)
            .join(jobs, jobs.c.id == orders.c.job_id)
        )
        .where(orders.c.line_id.in_(retaken.correlate(None)))
        .order_by(orders.c.line_id, orders.c.id)
    )
    return [list(line) for _, line in groupby(connection.execute(query), attrgetter("line_id"))]


# The rest is how lines were recognised across edits when this revision was released. It is a copy
# of `choices/lines.py`, where it is explained, so that later changes there leave this result alone.

MAX_EDITS = 5000
Pairs = Iterator[tuple[int, int]]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


class Entry(NamedTuple):
    name: str  # the line's id
    speaker: str | None
    wording: str
    serial: int = 0

    @property
    def key(self) -> str:
        return f"{self.wording}-{self.serial}"


class Outline(NamedTuple):
    lines: Sequence[Entry] = ()
    removed: Sequence[Entry] = ()
    lacks_emphasis: bool = False  # it was read by release 0.1.0, which dropped the marks


def wording(text: str, direction: str | None, pronunciations: Mapping[str, str]) -> str:
    written = json.dumps([text, direction or "", sorted(pronunciations.items())])
    return hashlib.sha256(written.encode()).hexdigest()[:24]


def revise(outline: Outline, new: Sequence[Entry]) -> Outline:
    known = [*outline.lines, *outline.removed]
    counts = Counter(line.wording for line in new)
    repeated = {words for words, count in counts.items() if count > 1}
    repeated |= {line.wording for line in known if line.serial}
    unclaimed = {i: line for i, line in enumerate(known) if line.wording in repeated}
    pending = {j for j, line in enumerate(new) if line.wording in repeated}
    lines = list(new)

    def settle(pairs: Pairs) -> None:
        for i, j in pairs if pending and unclaimed else ():
            if j in pending and i in unclaimed:
                lines[j] = new[j]._replace(serial=unclaimed.pop(i).serial)
                pending.remove(j)

    settle(by_id(outline, new))
    for match in (by_speaker, by_neighbours, by_alignment):
        settle(match(outline.lines, new))
    settle(in_order(unclaimed, {j: new[j] for j in sorted(pending)}))
    serials = Counter(line.wording for line in known)  # numbers are given out from 0, with no gaps
    for j in sorted(pending):
        lines[j] = new[j]._replace(serial=serials[new[j].wording])
        serials[new[j].wording] += 1
    return Outline(lines, list(unclaimed.values()))


def by_id(outline: Outline, new: Sequence[Entry]) -> Pairs:
    if not ids_are_positions(outline.lines, new):
        yield from shared(
            [(line.wording, line.name) for line in (*outline.lines, *outline.removed)],
            [(line.wording, line.name) for line in new],
        )


def ids_are_positions(old: Sequence[Entry], new: Sequence[Entry]) -> bool:
    if (start := counts_from(old)) is not None and start == counts_from(new):
        return True
    names = {line.name for line in old}
    pairs = shared(wordings(old), wordings(new))
    return any(new[j].name != old[i].name and new[j].name in names for i, j in pairs)


def counts_from(lines: Sequence[Entry]) -> int | None:
    numbers = (re.findall("[0-9]+", line.name) for line in lines)
    starts = {int(found[-1]) - index if found else None for index, found in enumerate(numbers)}
    return starts.pop() if len(starts) == 1 else None


def by_speaker(old: Sequence[Entry], new: Sequence[Entry]) -> Pairs:
    pairs = shared(*([(line.wording, line.speaker) for line in lines] for lines in (old, new)))
    yield from ((i, j) for i, j in pairs if new[j].speaker)


def by_neighbours(old: Sequence[Entry], new: Sequence[Entry]) -> Pairs:
    before, after = wordings(old), wordings(new)
    for here, there in stretches(before, after):
        if all(before[i] == after[j] for i, j in zip(here, there, strict=True)):
            yield from zip(here, there, strict=True)


def stretches(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range]]:
    anchors = [(-1, -1), *shared(old, new), (len(old), len(new))]
    for (i, j), (end_i, end_j) in pairwise(anchors):
        if end_i - i == end_j - j:
            yield range(i + 1, end_i), range(j + 1, end_j)


def by_alignment(old: Sequence[Entry], new: Sequence[Entry]) -> Pairs:
    if Levenshtein.distance(wordings(old), wordings(new), score_cutoff=MAX_EDITS) > MAX_EDITS:
        return
    before, after = dict(enumerate(wordings(old))), dict(enumerate(wordings(new)))
    for i, j in set(shared(wordings(old), wordings(new))) - set(align(before, after)):
        del before[i], after[j]
    yield from align(before, after)


def align(old: Mapping[int, str], new: Mapping[int, str]) -> Pairs:
    edits = Levenshtein.editops(list(old.values()), list(new.values()), score_hint=1)
    before, after = list(old), list(new)
    for a, b, size in edits.as_matching_blocks():
        yield from zip(before[a : a + size], after[b : b + size], strict=True)


def in_order(old: Mapping[int, Entry], new: Mapping[int, Entry]) -> Pairs:
    queues: dict[str, deque[int]] = defaultdict(deque)
    for i, line in old.items():
        queues[line.wording].append(i)
    for j, line in new.items():
        if queue := queues[line.wording]:
            yield queue.popleft(), j


def wordings(lines: Sequence[Entry]) -> list[str]:
    return [line.wording for line in lines]


def shared(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs:
    before, after = unique_positions(old), unique_positions(new)
    return ((i, after[value]) for value, i in before.items() if value in after)


def unique_positions(values: Sequence[Hashable]) -> dict[Hashable, int]:
    counts = Counter(values)
    return {value: index for index, value in enumerate(values) if counts[value] == 1}
