"""A script's lexicon: the entries that were decided in review, and those that its lines carry."""

from collections.abc import Iterable, Mapping

import sqlalchemy as sa

from takesmith.choices.lines import Entry, wording_of
from takesmith.choices.pronunciations import Pronunciation
from takesmith.db.database import Database
from takesmith.db.scripts import script_key
from takesmith.db.tables import jobs, lines, orders, pronunciations, scripts
from takesmith.engine.line import Line


def decided_for_script(db: Database, name: str, owner: int | None) -> dict[str, Pronunciation]:
    script_id = sa.select(scripts.c.id).filter_by(key=script_key(name, owner)).scalar_subquery()
    with db.read() as connection:
        return _decided(connection, script_id) if name else {}


def decided_for_job(connection: sa.Connection, job_id: int) -> dict[str, Pronunciation]:
    return _decided(connection, sa.select(jobs.c.script_id).filter_by(id=job_id).scalar_subquery())


def _decided(connection: sa.Connection, script_id: sa.ScalarSelect) -> dict[str, Pronunciation]:
    query = sa.select(pronunciations).where(pronunciations.c.script_id == script_id)
    return {row.word: Pronunciation(row.say, row.replaces) for row in connection.execute(query)}


def save_decided(
    connection: sa.Connection, script_id: int, word: str, entry: Pronunciation | None
) -> None:
    connection.execute(pronunciations.delete().filter_by(script_id=script_id, word=word))
    if entry:
        row = {"script_id": script_id, "word": word, **vars(entry)}
        connection.execute(pronunciations.insert(), row)


def entries_in_use(connection: sa.Connection, job_id: int) -> dict[str, str]:
    carried = sa.select(lines.c.pronunciations).filter_by(job_id=job_id)
    found = connection.scalars(carried.where(sa.cast(lines.c.pronunciations, sa.Text) != "{}"))
    return {word: say for entries in found for word, say in entries.items()}


def job_texts(connection: sa.Connection, job_id: int) -> Iterable[tuple[Entry, str]]:
    """Each line's entry in the outline, and its text."""
    query = sa.select(*lines.c["name", "speaker", "key", "text"]).filter_by(job_id=job_id)
    for name, speaker, key, text in connection.execute(query.order_by(lines.c.id)):
        yield Entry(name, speaker, wording_of(key), int(key.rpartition("-")[2])), text


def rewrite_lines(
    connection: sa.Connection, changed: Mapping[int, Line], keys: Mapping[str, str]
) -> None:
    """Give these lines, by row id, their new entries. Their takes stay, and no longer ship."""
    rows = [
        {"row": row_id, "pronunciations": line.pronunciations, "key": keys[line.id]}
        for row_id, line in changed.items()
    ]
    connection.execute(lines.update().where(lines.c.id == sa.bindparam("row")), rows)
    ids, of_line = [{"row": row_id} for row_id in changed], orders.c.line_id == sa.bindparam("row")
    connection.execute(orders.delete().where(of_line, orders.c.take_id.is_(None)), ids)
    connection.execute(orders.update().where(of_line).values(ships=False, decision_id=None), ids)


def drop_repeated_orders(connection: sa.Connection, line_ids: Iterable[int]) -> None:
    """Where a line now holds one take twice, keep the newer order."""
    newer = orders.alias()
    is_repeated = sa.exists().where(
        newer.c.line_id == orders.c.line_id,
        newer.c.take_id == orders.c.take_id,
        newer.c.id > orders.c.id,
    )
    spare = orders.delete().where(orders.c.line_id == sa.bindparam("row"), ~orders.c.ships)
    connection.execute(spare.where(is_repeated), [{"row": row_id} for row_id in line_ids])
