"""What a script says about itself as a book. It is kept for the version submitted last."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.scripts import script_of
from takesmith.db.tables import books


class StoredBook(NamedTuple):
    chapters: Sequence[str] = ()  # all their titles, of which a job may have only some
    title: str | None = None
    author: str | None = None
    cover: bytes | None = None


def save_book(db: Database, connection: sa.Connection, script_id: int, book: StoredBook) -> None:
    insert = db.insert(books).values(script_id=script_id, **book._asdict())
    connection.execute(
        insert.on_conflict_do_update(index_elements=["script_id"], set_=book._asdict())
    )


def read_book(db: Database, job_id: int) -> StoredBook:
    query = sa.select(*books.c[StoredBook._fields]).where(books.c.script_id == script_of(job_id))
    with db.read() as connection:
        return StoredBook(*connection.execute(query).first() or ())
