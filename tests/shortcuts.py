"""Work that the product does once for a database, and that thousands of tests would repeat."""

from pathlib import Path

import pytest
import sqlalchemy as sa

from takesmith.db.database import Database


class SharedStatements(dict):
    """Compiled SQL. A key starts with an engine's own dialect, of which only the kind counts."""

    def get(self, key):
        return super().get((type(key[0]), *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((type(key[0]), *key[1:]), compiled)


STATEMENTS = SharedStatements()


@sa.event.listens_for(sa.Engine, "engine_connect")
def compile_each_statement_once(connection):
    connection.execution_options(compiled_cache=STATEMENTS)


@pytest.fixture(autouse=True)
def new_databases_are_copied(request, migrated_sqlite, monkeypatch):
    """An empty SQLite file gets a copy of one that has been through the migrations."""
    upgrade = Database.upgrade

    def copy_or_upgrade(db):
        if db.is_sqlite and not (file := Path(db.url.database)).stat().st_size:
            db.close()
            file.write_bytes(migrated_sqlite.read_bytes())
        else:
            upgrade(db)

    if not request.node.get_closest_marker("migrations"):
        monkeypatch.setattr(Database, "upgrade", copy_or_upgrade)
