"""Connections and transactions, alike on SQLite and PostgreSQL."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DatabaseError, DBAPIError, OperationalError

from takesmith.db import schema
from takesmith.environment import ESCAPING, Environment
from takesmith.errors import InputError, TakesmithError

# Without these, a server that vanishes from the network blocks its clients for hours.
POSTGRES_TIMEOUTS = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}


class DatabaseUnavailableError(TakesmithError):
    """The database cannot be reached or written just now. Trying again later may work."""


class Database:
    def __init__(self, url: str) -> None:
        self.url = parse_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = sqlite_engine(self.url) if self.is_sqlite else postgres_engine(self.url)

    @classmethod
    def open(cls, env: Environment) -> "Database":
        """Connect and check the schema. SQLite is migrated here; a server, only on request."""
        db = cls(env.db)
        if not db.is_current():
            if not db.is_sqlite:
                raise TakesmithError(
                    "The database's schema is out of date. Run: takesmith db upgrade"
                )
            db.upgrade()
        return db

    @classmethod
    @contextmanager
    def if_present(cls, env: Environment) -> Iterator["Database | None"]:
        """For a command that only looks, and so must neither create nor migrate a database."""
        url = parse_url(env.db)
        if url.get_backend_name() == "sqlite" and not Path(str(url.database)).is_file():
            yield None
            return
        with closing(cls(env.db)) as db:
            yield db if db.is_current() else None

    def is_current(self) -> bool:
        with self.read() as connection:
            return schema.is_current(connection)

    def upgrade(self) -> None:
        """Apply the missing revisions in one transaction, one process at a time."""
        from filelock import FileLock

        with FileLock(f"{self.url.database}.lock") if self.is_sqlite else nullcontext():
            if self.is_current():
                return
            if self.is_sqlite:
                with self.read() as connection:  # the file remembers both
                    connection.exec_driver_sql("PRAGMA auto_vacuum=INCREMENTAL")
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            with self.write() as connection:
                if not self.is_sqlite:
                    connection.execute(
                        sa.text("SELECT pg_advisory_xact_lock(hashtext('takesmith'))")
                    )
                schema.migrate(connection)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            # SQLite reports a damaged file as a bare DatabaseError.
            if (
                type(error) not in (OperationalError, DatabaseError)
                and not error.connection_invalidated
            ):
                raise
            reason = str(error.orig).strip().partition("\n")[0]
            where = self.url.set(query={})  # a query may hold a password
            raise DatabaseUnavailableError(f"Cannot use the database {where}: {reason}") from error

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction. Do slow work before it: SQLite admits a single writer."""
        with self.read() as connection:
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE"
                if self.is_sqlite
                # A frozen client must not keep its row locks.
                else "SET LOCAL idle_in_transaction_session_timeout = '30s'"
            )
            yield connection
            connection.commit()

    @property
    def now(self) -> sa.ColumnElement[float]:
        """The database's clock, so that workers need not agree on the time."""
        return sa.literal_column(
            "((julianday('now') - 2440587.5) * 86400)"
            if self.is_sqlite
            else "date_part('epoch', clock_timestamp())",
            sa.Double,
        )

    def insert(self, table: sa.Table) -> Any:
        """An insert with the `on_conflict_do_*` methods, which both dialects spell alike."""
        return import_module(f"sqlalchemy.dialects.{self.engine.name}").insert(table)

    def close(self) -> None:
        self.engine.dispose()


def parse_url(text: str) -> sa.URL:
    advice = f"TAKESMITH_DB is not a URL such as postgresql://user@host/name. {ESCAPING}"
    try:
        url = sa.make_url(text)
    except (ArgumentError, ValueError):
        raise InputError(advice) from None
    # A password ends at its first bare @. The rest would be read as the host, and shown in errors.
    from_password = text.partition("://")[2].partition(":")[2]
    if url.password is not None and (from_password.count("@") > 1 or "password=" in url.password):
        raise InputError(advice)
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise InputError("TAKESMITH_DB must name a PostgreSQL database or a SQLite file")
    return url


def postgres_engine(url: sa.URL) -> sa.Engine:
    timeouts = {name: value for name, value in POSTGRES_TIMEOUTS.items() if name not in url.query}
    return sa.create_engine(url, pool_pre_ping=True, connect_args=timeouts)


def sqlite_engine(url: sa.URL) -> sa.Engine:
    path = Path(str(url.database))
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.touch(0o600, exist_ok=False)  # SQLite gives its journal files the same mode
    except OSError as error:
        raise InputError(f"Cannot keep the database in {path.parent}: {error.strerror}") from error
    # With no isolation level the driver opens no transactions of its own; `write` does.
    engine = sa.create_engine(url, connect_args={"timeout": 60, "isolation_level": None})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.execute("PRAGMA foreign_keys=ON")

    return engine
