"""What was decided about a script's words: how each is said, and whether it is accepted."""

from collections.abc import Mapping

import sqlalchemy as sa

from takesmith.choices.pronunciations import Pronunciation
from takesmith.db.tables import pronunciations


def read_pronunciations(
    connection: sa.Connection, script_id: int | sa.ScalarSelect | None
) -> dict[str, Pronunciation]:
    query = sa.select(*pronunciations.c["word", "say", "replaces", "decided_at", "accepted"])
    found = connection.execute(query.filter_by(script_id=script_id))
    return {word: Pronunciation(*entry) for word, *entry in found}


def save_pronunciations(
    connection: sa.Connection, script_id: int, entries: Mapping[str, Pronunciation]
) -> None:
    for word, entry in entries.items():
        connection.execute(pronunciations.delete().filter_by(script_id=script_id, word=word))
        connection.execute(
            pronunciations.insert().values(script_id=script_id, word=word), vars(entry)
        )
