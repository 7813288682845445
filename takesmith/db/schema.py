"""Bringing a database's schema up to date."""

from pathlib import Path

import sqlalchemy as sa

from takesmith.errors import TakesmithError

MIGRATIONS = Path(__file__).parents[1] / "migrations"


def revisions() -> list[str]:
    """Every revision, oldest first. Reading file names spares most commands Alembic's import."""
    return sorted(path.name[:4] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def current_revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))


def is_current(connection: sa.Connection) -> bool:
    current, known = current_revision(connection), revisions()
    if current and current not in known:
        raise TakesmithError(f"The database's schema ({current}) is from a newer Takesmith")
    return current == known[-1]


def migrate(connection: sa.Connection) -> None:
    """Apply the missing revisions inside the connection's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
