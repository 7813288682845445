"""Bringing a database's schema up to date."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from takesmith.errors import TakesmithError

if TYPE_CHECKING:
    from takesmith.db.database import Database

MIGRATIONS = Path(__file__).parents[1] / "migrations"


def revisions() -> list[str]:
    """Every revision, oldest first. Reading file names spares most commands Alembic's import."""
    return sorted(path.name[:4] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def current_revision(db: "Database") -> str | None:
    with db.read() as connection:
        if not sa.inspect(connection).has_table("alembic_version"):
            return None
        return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))


def require_current(db: "Database") -> None:
    if is_current(db):
        return
    if not db.is_sqlite:
        raise TakesmithError("The database's schema is out of date. Run: takesmith db upgrade")
    upgrade(db)


def is_current(db: "Database") -> bool:
    current, known = current_revision(db), revisions()
    if current and current not in known:
        raise TakesmithError(f"The database's schema ({current}) is from a newer Takesmith")
    return current == known[-1]


def upgrade(db: "Database") -> None:
    """Apply the missing revisions in one transaction, one process at a time."""
    from alembic import command
    from alembic.config import Config
    from filelock import FileLock

    with FileLock(f"{db.url.database}.lock") if db.is_sqlite else nullcontext():
        if is_current(db):
            return
        if db.is_sqlite:
            with db.read() as connection:  # the file remembers both
                connection.exec_driver_sql("PRAGMA auto_vacuum=FULL")
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        with db.write() as connection:
            if not db.is_sqlite:
                connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('takesmith'))")
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")
