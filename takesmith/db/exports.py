"""What export needs beyond the results table."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from takesmith.choices.asked import Asked
from takesmith.db.database import Database
from takesmith.db.jobs import ConflictError, Job, get_job
from takesmith.db.phonemes import unpack
from takesmith.db.results import CHOICE_OF_LINE, COLUMNS, Row
from takesmith.db.scripts import read_script, script_of
from takesmith.db.tables import choices, jobs, lines, orders, settings, takes
from takesmith.engine.settings import Settings
from takesmith.engine.take import Phoneme


def export_rows(db: Database, job_id: int, columns: Collection[str]) -> Iterator[Row]:
    """The job's orders in script order. Those that have the same settings share the objects."""
    own = {
        **{name: lines.c[name] for name in ("key", "pronunciations")},
        **{name: choices.c[name] for name in ("uid", "decided_at", "approved_sha256")},
        "chosen_sha256": choices.c.pcm_sha256,
        "freed": orders.c.freed,
        "take_key": takes.c.take_key,
        "said": takes.c.sentences,
        "needs_hearing": orders.c.flagged,
    }
    known = COLUMNS | own
    query = sa.select(orders.c.settings_id, *(known[n].label(n) for n in columns if n in known))
    source = orders.join(lines).join(settings).outerjoin(choices, CHOICE_OF_LINE)
    query = query.select_from(source.outerjoin(takes, takes.c.id == orders.c.take_id))
    query = query.where(orders.c.job_id == job_id).order_by(orders.c.line_id, orders.c.id)
    shared: dict[int, Row] = {}
    with db.read() as connection:
        for row in map(dict, connection.execute(query).mappings()):
            if (settings_id := row.pop("settings_id")) not in shared:
                found = sa.select(settings.c.body, settings.c.asked).filter_by(id=settings_id)
                body, asked = connection.execute(found).one()
                shared[settings_id] = {"body": body, "asked": _in_brief(Asked(**asked))}
            yield row | shared[settings_id]


def _in_brief(asked: Asked) -> Asked:
    """A setting at its default is never among those that the user named, so it can be left out."""
    defaults = Settings().model_dump(mode="json")
    resolved = {name: v for name, v in asked.resolved.items() if v != defaults.get(name)}
    return replace(asked, resolved=resolved).portable()


def owner_of_files(db: Database, job: Job) -> str:
    """The name of the job's script. Names that API clients gave are unique only per token."""
    if job.name:
        return job.name if job.owner is None else f"{job.name} of token {job.owner}"
    first = sa.select(sa.func.min(jobs.c.id)).filter_by(script_id=script_of(job.id).correlate(None))
    with db.read() as connection:
        return f"job {connection.scalar(first)}"


def script_versions(db: Database, job_id: int) -> dict[int, str]:
    """What an export's record calls the version that each job of this one's script holds."""
    query = sa.select(jobs.c.id, sa.func.substr(jobs.c.fingerprint, 1, 12)).order_by(jobs.c.id)
    with db.read() as connection:
        of_script = query.filter_by(script_id=script_of(job_id).correlate(None))
        return dict(connection.execute(of_script).all())


def outdated_error(db: Database, job_id: int, why: str) -> ConflictError:
    """Refuses to export an older version. The job that replaced it may hold only some chapters."""
    with db.read() as connection:
        whole = len(read_script(connection, job_id).outline.lines)
    newer = get_job(db, job_id).newer
    is_whole = newer and get_job(db, newer).total >= whole
    remedy = f"Export job {newer}" if is_whole else "Render the script again"
    return ConflictError(f"{why}. {remedy}, or add --replace to go back to this version.")


def script_with_takes(db: Database, checksums: Collection[str], likeliest: str) -> str | None:
    """The name of a script whose jobs have takes with all these `pcm_sha256` values."""
    query = (
        sa.select(jobs.c.name)
        .select_from(jobs.join(orders).join(takes))
        .where(takes.c.pcm_sha256.in_(checksums), jobs.c.name != "", jobs.c.owner.is_(None))
        .group_by(jobs.c.name)
        .having(sa.func.count(takes.c.pcm_sha256.distinct()) == len(checksums))
        .order_by(jobs.c.name != likeliest, sa.func.max(jobs.c.id).desc())
    )
    with db.read() as connection:
        return connection.scalar(query)


def phoneme_times(db: Database, take_id: int) -> tuple[Phoneme, ...]:
    with db.read() as connection:
        return unpack(connection.scalar(sa.select(takes.c.phonemes).filter_by(id=take_id)))


def word_times(db: Database, take_id: int) -> Any:
    with db.read() as connection:
        return connection.scalar(sa.select(takes.c.word_times).filter_by(id=take_id))
