"""What a script says about itself as a book. It is kept for the version submitted last."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.tables import books, jobs


class Book(NamedTuple):
    chapters: Sequence[str] = ()  # all their titles, of which a job may have only some
    title: str | None = None
    author: str | None = None
    cover: bytes | None = None


def save_book(db: Database, job_id: int, book: Book) -> None:
    insert = db.insert(books).values(script_id=_script_of(job_id), **book._asdict())
    with db.write() as connection:
        connection.execute(
            insert.on_conflict_do_update(index_elements=["script_id"], set_=book._asdict())
        )


def read_book(db: Database, job_id: int) -> Book:
    query = sa.select(*books.c[Book._fields]).where(books.c.script_id == _script_of(job_id))
    with db.read() as connection:
        return Book(*connection.execute(query).first() or ())


def _script_of(job_id: int) -> sa.ScalarSelect:
    return sa.select(jobs.c.script_id).where(jobs.c.id == job_id).scalar_subquery()
