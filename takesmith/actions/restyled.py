"""Keeping choices that were made when scripts were read in another way.

Release 0.1.0 stored "I said *no*" as "I said no", and let a line's direction replace its cast's.
Such a line now has another wording, although its author has not touched it, and the chosen take
still says its words.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from takesmith.actions.carrying import lapse_label
from takesmith.choices.decisions import choice
from takesmith.choices.lines import Outline, revise, wording
from takesmith.db.choices import copy_decisions, read_decisions
from takesmith.db.scripts import StoredScript
from takesmith.engine.directions.parser import SEPARATOR
from takesmith.engine.line import Line

# The marks that 0.1.0 removed.
EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2})(?=[^\s*_])([^*_]++)(?<=\S)\1(?![\w*])")


def adopt_choices(
    connection: sa.Connection, script: StoredScript, lines: Sequence[Line], outline: Outline
) -> StoredScript:
    """Repeat the decisions about such lines under their new keys, which `outline` holds."""
    if not script.outline.lacks_emphasis:
        return script
    known = {entry.wording for entry in script.outline.lines}
    as_before = [
        entry if entry.wording in known else entry._replace(wording=old_wording(line, known))
        for entry, line in zip(outline.lines, lines, strict=True)
    ]
    old = revise(script.outline, [entry._replace(serial=0) for entry in as_before]).lines
    decisions, told = read_decisions(connection, script.id), list(script.lapses)
    for was, now in zip(old, outline.lines, strict=True):
        if was.wording != now.wording and (chosen := choice(decisions.get(was.key, ()))):
            copy_decisions(connection, script.id, was.key, now.key)
            told.append(lapse_label(chosen, "text"))  # the old key goes, but nothing has lapsed
    return replace(script, lapses=told)


def old_wording(line: Line, known: set[str]) -> str:
    """Either direction may hold the separator itself, so each place for the join is tried."""
    text = EMPHASIS.sub(r"\2", line.text).replace(r"\{", "{")
    parts = (line.direction or "").split(SEPARATOR)
    directions = (SEPARATOR.join(parts[start:]) for start in range(len(parts)))
    wordings = [wording(text, direction, line.pronunciations) for direction in directions]
    return next((each for each in wordings if each in known), wordings[0])
