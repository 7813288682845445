"""`db`."""

import click

from takesmith.cli.common import note
from takesmith.environment import Environment


@click.group()
def db() -> None:
    """Look after the database."""


@db.command()
def upgrade() -> None:
    """Create the tables, or bring them up to date. SQLite does this by itself."""
    from takesmith.db import schema
    from takesmith.db.database import Database

    database = Database(Environment.read().db)
    database.upgrade()
    note(f"The schema is at revision {schema.revisions()[-1]}")
    database.close()
