"""The last step of converting a script from release 0.1.0, which needs the script itself.

That release stored "I said *no*" as "I said no", and let a line's direction replace its cast's.
What it dropped is not in the database, so such a line's key can be corrected only when the script
is next read. That happens once.
"""

import re
from collections.abc import Sequence

import sqlalchemy as sa

from takesmith.choices.lines import Outline, revise, wording
from takesmith.db.choices import script_choices
from takesmith.db.scripts import StoredScript
from takesmith.db.tables import choices, lines, setups
from takesmith.engine.directions.parser import SEPARATOR
from takesmith.engine.line import Line

# The marks that 0.1.0 removed.
EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2})(?=[^\s*_])([^*_]++)(?<=\S)\1(?![\w*])")


def rekey_choices(
    connection: sa.Connection, script: StoredScript, read: Sequence[Line], outline: Outline
) -> None:
    """Move the choices of such lines to the keys that `outline` gives them."""
    known = {line.wording for line in script.outline.lines}
    as_before = [
        now if now.wording in known else now._replace(wording=old_wording(line, known))
        for now, line in zip(outline.lines, read, strict=True)
    ]
    decided = {key for _, key in script_choices(connection, script.id)}
    own = sa.select(setups.c.id).filter_by(script_id=script.id)
    for was, now in zip(revise(script.outline, as_before).lines, outline.lines, strict=True):
        if was.wording != now.wording and was.key in decided and now.key not in decided:
            for key in (choices.c.line_key, lines.c.key):
                change = key.table.update().where(key.table.c.setup_id.in_(own), key == was.key)
                connection.execute(change.values({key: now.key}))


def old_wording(line: Line, known: set[str]) -> str:
    """Either direction may hold the separator itself, so each place for the join is tried."""
    text = EMPHASIS.sub(r"\2", line.text).replace(r"\{", "{")
    parts = (line.direction or "").split(SEPARATOR)
    directions = (SEPARATOR.join(parts[start:]) for start in range(len(parts)))
    wordings = [wording(text, direction, line.pronunciations) for direction in directions]
    return next((each for each in wordings if each in known), wordings[0])
