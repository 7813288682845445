"""One row for each choice, in place of a log of decisions whose result every job repeated."""

import uuid
from collections import defaultdict
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

HOW = ("seed", "variant", "voice", "take_direction", "method", "n", "exhaustive")
SEEDS, VARIANT_SEED_STEP = 2**31, 1000


def upgrade() -> None:
    add_schema()
    add_reasons()
    connection, metadata = op.get_bind(), sa.MetaData()
    metadata.reflect(connection)
    for script in connection.execute(metadata.tables["scripts"].select()).all():
        Conversion(connection, metadata.tables, script).run()
    add_paths(connection, metadata.tables["scripts"], metadata.tables["jobs"])
    for index in ("decision_id", "flagged", "spare"):
        op.drop_index(f"ix_orders_{index}")
    for change in ("orders DROP decision_id", "orders RENAME ships TO own", "scripts DROP lapses"):
        op.execute(f"ALTER TABLE {change}")
    op.drop_table("decisions")
    op.drop_table("approvals")
    for name, where in (
        ("flagged", sa.column("flagged", sa.Boolean) == sa.true()),
        ("spare", ~sa.column("own", sa.Boolean)),
        ("retake", sa.column("retake").is_not(None)),
    ):
        partial: dict[str, Any] = {"sqlite_where": where, "postgresql_where": where}
        op.create_index(f"ix_orders_{name}", "orders", ["job_id"], **partial)


def add_paths(connection: sa.Connection, scripts: sa.Table, jobs: sa.Table) -> None:
    named = sa.select(jobs.c.script_id, jobs.c.name).where(jobs.c.owner.is_(None)).distinct()
    for script_id, name in connection.execute(named).all():
        if Path(name).is_absolute():
            change = scripts.update().where(scripts.c.id == script_id, scripts.c.key.is_not(None))
            connection.execute(change.values(path=name))


def add_schema() -> None:
    def reference(table: str, column: str, target: str, ondelete: str) -> sa.ForeignKeyConstraint:
        return sa.ForeignKeyConstraint(
            [column], [target], f"fk_{table}_{column}", ondelete=ondelete
        )

    op.create_table(
        "setups",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("script_id", sa.Integer, nullable=False, index=True),
        sa.Column("asked", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_setups"),
        reference("setups", "script_id", "scripts.id", "CASCADE"),
    )
    op.create_table(
        "choices",
        sa.Column("setup_id", sa.Integer, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("line_key", "line_name", "uid")),
        sa.Column("decided_at", sa.Double, nullable=False),
        sa.Column("how", sa.JSON),
        sa.Column("take_id", sa.Integer, index=True),
        *(sa.Column(name, sa.Text) for name in ("pcm_sha256", "approved_sha256")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("retakes", "won_by")),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("replaced", "lapsed")),
        sa.PrimaryKeyConstraint("setup_id", "line_key", name="pk_choices"),
        reference("choices", "setup_id", "setups.id", "CASCADE"),
        reference("choices", "take_id", "takes.id", "SET NULL"),
    )
    op.create_table(
        "uploads",
        sa.Column("script_id", sa.Integer, nullable=False),
        sa.Column("body", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("script_id", name="pk_uploads"),
        reference("uploads", "script_id", "scripts.id", "CASCADE"),
    )
    op.create_table(
        "files",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False, index=True),
        sa.Column("owner", sa.Integer),
        sa.Column("script_id", sa.Integer, index=True),
        sa.Column("expires_at", sa.Double),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_files"),
        reference("files", "script_id", "scripts.id", "CASCADE"),
    )
    op.create_table(
        "delays",
        sa.Column("order_id", sa.Integer, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("worker", "reason")),
        sa.Column("until", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("order_id", "worker", name="pk_delays"),
        reference("delays", "order_id", "orders.id", "CASCADE"),
    )
    op.create_table(
        "corrections",
        sa.Column("script_id", sa.Integer, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("key", "field", "line_name")),
        *(sa.Column(name, sa.Text) for name in ("value", "replaces", "language")),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("marks", "new_marks")),
        sa.Column("carried", sa.Boolean, nullable=False),
        sa.Column("decided_at", sa.Double, nullable=False),
        sa.Column("lapsed", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("script_id", "key", name="pk_corrections"),
        reference("corrections", "script_id", "scripts.id", "CASCADE"),
    )
    op.create_table(
        "origins",
        sa.Column("job_id", sa.Integer, nullable=False),
        sa.Column("body", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("job_id", name="pk_origins"),
        reference("origins", "job_id", "jobs.id", "CASCADE"),
    )
    for change in (
        "lines ADD cued_text TEXT",
        "scripts ADD has_old_keys BOOLEAN",
        "scripts ADD path TEXT",
        "jobs ADD takes INTEGER NOT NULL DEFAULT 1",
        "jobs ADD newer_id INTEGER",
        "lines ADD setup_id INTEGER",
        "orders ADD retake INTEGER",
        "pronunciations ADD accepted BOOLEAN NOT NULL DEFAULT FALSE",
        *(f"takes ADD {name} JSON" for name in ("mismatches", "flaws", "sentences")),
    ):
        op.execute(f"ALTER TABLE {change}")
    op.add_column("takes", sa.Column("phonemes", sa.LargeBinary))
    op.add_column("jobs", sa.Column("expires_at", sa.Double))
    op.create_index("ix_jobs_expires_at", "jobs", ["expires_at"])
    op.add_column(
        "pronunciations", sa.Column("decided_at", sa.Double, nullable=False, server_default="1")
    )


def add_reasons() -> None:
    """Older traces keep nulls here, since their reasons are not known."""
    for table, kind, names in (
        ("steps", sa.Text, "goal stop"),
        ("candidates", sa.Text, "reason"),
        ("candidates", sa.Integer, "rival places errors flaws"),
        ("candidates", sa.Double, "promise log_likelihood doubt cer speed"),
    ):
        for name in names.split():
            op.add_column(table, sa.Column(name, kind))


class Conversion:
    """Converts one script, with its jobs."""

    def __init__(self, connection: sa.Connection, tables: Any, script: sa.Row) -> None:
        self.execute, self.tables, self.script = connection.execute, tables, script
        self.jobs = self.rows("jobs", script_id=script.id)
        self.setups: dict[int, dict] = {}

    def rows(self, name: str, **where: Any) -> list[sa.Row]:
        table = self.tables[name]
        return list(self.execute(table.select().filter_by(**where).order_by(*table.primary_key)))

    def update(self, name: str, values: dict[str, Any], **where: Any) -> None:
        self.execute(self.tables[name].update().filter_by(**where).values(values))

    def run(self) -> None:
        present, removed, *old = self.script.outline
        outline = {"outline": [present, removed], "has_old_keys": any(old)}
        self.update("scripts", outline, id=self.script.id)
        for job in reversed(self.jobs):
            settings = self.rows("settings", job_id=job.id)
            if any(row.setting for row in settings):  # a study, which a choice may have thinned out
                self.update("orders", {"ships": True}, job_id=job.id)
                return
            self.set_up_lines(job, settings)
        decisions = self.rows("decisions", script_id=self.script.id)
        self.add_choices(decisions)
        for job in self.jobs:
            self.free_mispronounced_takes(job, {(d.line_key, d.take_id) for d in decisions})
        self.outdate_jobs({f"{wording}-{serial}" for _, _, wording, serial in present})

    def setup_for(self, asked: dict) -> int:
        found = next((id_ for id_, known in self.setups.items() if agree(known, asked)), None)
        if found is None:
            setups = self.tables["setups"]
            insert = setups.insert().values(script_id=self.script.id, asked=asked)
            found = self.execute(insert.returning(setups.c.id)).scalar_one()
            self.setups[found] = asked
        return found

    def set_up_lines(self, job: sa.Row, settings: list[sa.Row]) -> None:
        orders, lines = self.tables["orders"], self.tables["lines"]
        for row in settings:
            shipping = sa.select(orders.c.line_id).filter_by(settings_id=row.id, ships=True)
            change = lines.update().where(lines.c.id.in_(shipping))
            self.execute(change.values(setup_id=self.setup_for(row.asked)))
        steps = ((row.body.get("variant", 0), seed_offset(row)) for row in settings)
        variants = [variant for variant, step in steps if step == variant * VARIANT_SEED_STEP]
        self.update("jobs", {"takes": 1 + max(variants, default=0)}, id=job.id)

    def add_choices(self, decisions: list[sa.Row]) -> None:
        by_line = defaultdict(list)
        for decision in decisions:
            by_line[self.setup_for(decision.asked), decision.line_key].append(decision)
        chosen = {slot: self.fold(history) for slot, history in by_line.items()}
        lines = self.tables["lines"]
        for approval in self.rows("approvals", script_id=self.script.id):
            key, sha256 = approval.line_key, approval.pcm_sha256
            having = lines.select().where(lines.c.key == key, lines.c.setup_id.in_(self.setups))
            for line in self.execute(having).all():  # a recording was approved, and never chosen
                chosen.setdefault((line.setup_id, key), {"line_name": line.name})
            for choice in filter(None, (chosen.get((setup, key)) for setup in self.setups)):
                if "approved_sha256" not in choice or choice.get("pcm_sha256") == sha256:
                    choice["approved_sha256"] = sha256
        blank = {"decided_at": 1, "retakes": 0, "won_by": 0, "replaced": False, "lapsed": False}
        for (setup_id, key), choice in chosen.items():
            row = blank | choice | {"setup_id": setup_id, "line_key": key}
            self.execute(self.tables["choices"].insert().values(uid=uuid.uuid4().hex[:12], **row))
            if choice.get("take_id"):
                self.list_chosen_take(row)

    def list_chosen_take(self, choice: dict[str, Any]) -> None:
        """In release 0.1.0, a job never heard of the retakes that were made in later ones."""
        orders, settings = self.tables["orders"], self.tables["settings"]
        for line in self.rows("lines", key=choice["line_key"], setup_id=choice["setup_id"]):
            if not self.rows("orders", line_id=line.id, take_id=choice["take_id"]):
                [own] = self.rows("orders", line_id=line.id, ships=True)
                [old] = self.rows("settings", id=own.settings_id)
                [take] = self.rows("takes", id=choice["take_id"])
                new = old._asdict() | choice["how"] | {"body": old.body | choice["how"]}
                new = {name: new[name] for name in old._fields if name != "id"}
                added = self.execute(settings.insert().values(new).returning(settings.c.id))
                order = {name: value for name, value in own._asdict().items() if name != "id"}
                order |= {
                    "settings_id": added.scalar_one(),
                    "take_id": take.id,
                    "take_key": take.take_key,
                }
                order |= {
                    "state": "done",
                    "flagged": bool(take.flags),
                    "reused": True,
                    "error": None,
                }
                self.execute(
                    orders.insert().values(order | {"ships": False, "freed": False, "retake": None})
                )

    def fold(self, history: list[sa.Row]) -> dict[str, Any]:
        """The row that one line's decisions come to. Its unfinished orders get their numbers."""
        retakes = [
            seed_offset(d) for d in history if not d.body.get("variant") or d.kind == "retake"
        ]
        row = {"line_name": history[-1].line_name, "retakes": max(retakes, default=0)}
        for asked in (d for d in history if d.kind == "retake"):
            later = (d for d in history if d.id > asked.id)
            if not any(d.answers == asked.id or d.kind == "chosen" for d in later):
                self.update("orders", {"retake": seed_offset(asked)}, decision_id=asked.id)
        last = next((d for d in reversed(history) if d.kind not in ("retake", "rejected")), None)
        if not last:
            return row
        self.update("orders", {"retake": 0}, decision_id=last.id, take_id=None)
        has_audio = any(take.take_key for take in self.rows("takes", id=last.take_id))
        return row | {
            "decided_at": round(last.created_at, 3),
            "how": {name: last.body[name] for name in HOW if name in last.body},
            "take_id": last.take_id if has_audio else None,
            "pcm_sha256": last.pcm_sha256,
            "won_by": seed_offset(last) if last.kind == "accepted" else 0,
            "replaced": last.kind == "replaced",
            "lapsed": any(told.startswith(f"{last.id} ") for told in self.script.lapses),
        }

    def free_mispronounced_takes(self, job: sa.Row, decided: set[tuple[str, int]]) -> None:
        """A pronunciation used to change a line in place, and left it its earlier takes.

        Such a line has several orders with the first seed. Its earlier takes stay in the results,
        but a freed take is no alternate, and no later version lists it.
        """
        orders, lines, settings = (self.tables[name] for name in ("orders", "lines", "settings"))
        spare = sa.select(orders.c.line_id).filter_by(job_id=job.id, ships=False).correlate(None)
        query = sa.select(orders, lines.c.key, settings.c.body, settings.c.asked)
        query = query.select_from(orders.join(lines).join(settings))
        by_line = defaultdict(list)
        for order in self.execute(query.where(orders.c.line_id.in_(spare))):
            by_line[order.line_id].append(order)
        for found in by_line.values():
            if sum(seed_offset(order) == 0 for order in found) > 1:
                for order in found:
                    if (
                        order.take_id
                        and not order.ships
                        and (order.key, order.take_id) not in decided
                    ):
                        self.update("orders", {"freed": True}, id=order.id)

    def outdate_jobs(self, whole: set[str]) -> None:
        """A later job in the same language outdates one if it is whole, or has an edit."""
        lines = self.tables["lines"]
        later: list[tuple[sa.Row, set[str], bool]] = []
        for job in reversed(self.jobs if len(self.jobs) > 1 else ()):
            keys = set(self.execute(sa.select(lines.c.key).filter_by(job_id=job.id)).scalars())
            spoken = {(row.language or "")[:2] for row in self.rows("settings", job_id=job.id)}
            newer = [
                other.id
                for other, languages, is_whole in later
                if languages & spoken and other.fingerprint != job.fingerprint
                if is_whole or not keys <= whole
            ]
            if newer:
                self.update("jobs", {"newer_id": newer[-1]}, id=job.id)
            else:
                later.append((job, spoken, keys == whole))


def seed_offset(row: sa.Row) -> int:
    """How far the seed of some settings is from the one that was asked for."""
    return (row.body["seed"] - row.asked["resolved"]["seed"]) % SEEDS


def agree(one: dict, other: dict) -> bool:
    """A copy of `choices.asked.Asked.agrees_with`, as it was when the decisions were made."""
    files = one.get("files"), other.get("files")
    given = flat(one["given"]), flat(other["given"])
    resolved = [flat(side["resolved"]) | {"language": side["language"]} for side in (one, other)]
    return (None in files or files[0] == files[1]) and all(
        any(name in ours and ours[name] == theirs.get(name) for ours, theirs in (given, resolved))
        for name in given[0].keys() | given[1].keys()
    )


def flat(settings: dict) -> dict:
    nested = {name: value for name, value in settings.items() if isinstance(value, dict)}
    parts = {f"{name}.{key}": each for name in nested for key, each in nested[name].items()}
    return {name: value for name, value in settings.items() if name not in nested} | parts
