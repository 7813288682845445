"""Learning a script's pronunciations and corrections from its export folder.

The folder may have come through version control, with decisions that were made on another machine.
Between the two, the later decision about a word or a line wins.
"""

from collections.abc import Iterable, Mapping
from typing import TypeVar

import sqlalchemy as sa

from takesmith.choices.corrections import Correction, Decisions
from takesmith.choices.lines import wording_of
from takesmith.choices.pronunciations import Decided, Pronunciation
from takesmith.db import scripts
from takesmith.db.corrections import job_standing, read_origin
from takesmith.db.database import Database
from takesmith.db.exports import outdated_error
from takesmith.db.results import mark_flagged_again
from takesmith.db.tables import lines
from takesmith.engine.line import Line
from takesmith.export.folder import Folder

Decision = TypeVar("Decision", Pronunciation, Correction)


def recorded_decisions(folder: Folder) -> Decisions:
    found = [line for _, line in folder.own_lines()]
    entries = (entry for line in found for entry in line.pronunciations.items())
    corrections = ((each.key, each) for line in found for each in line.corrections)
    return Decisions(_latest(entries), _latest(corrections))


def _latest(decisions: Iterable[tuple[str, Decision]]) -> dict[str, Decision]:
    return dict(sorted(decisions, key=lambda pair: pair[1].decided_at))


def learn_decisions(connection: sa.Connection, script_id: int, recorded: Decisions) -> Decisions:
    """Returns those of the recorded decisions that now hold."""
    known = scripts.read_decisions(connection, script_id)
    holding = Decisions(
        _not_overruled(recorded.pronunciations, known.pronunciations),
        _not_overruled(recorded.corrections, known.corrections),
    )
    news = Decisions(
        {w: e for w, e in holding.pronunciations.items() if e != known.pronunciations.get(w)},
        {k: c for k, c in holding.corrections.items() if c != known.corrections.get(k)},
    )
    scripts.save_decisions(connection, script_id, news)
    if news.pronunciations:  # one may accept a word
        mark_flagged_again(connection, script_id)
    return holding


def _not_overruled(
    recorded: Mapping[str, Decision], known: Mapping[str, Decision]
) -> dict[str, Decision]:
    latest = _latest([*recorded.items(), *known.items()])
    return {key: decision for key, decision in recorded.items() if latest[key] == decision}


def require_decisions(db: Database, job_id: int, folder: Folder) -> None:
    """Refuse to export a job that was submitted without the folder's decisions."""
    if not any(recorded := recorded_decisions(folder)):
        return
    with db.write() as connection:
        scripts.lock_script(connection, job_id)
        script_id = connection.execute(sa.select(scripts.script_of(job_id))).scalar_one()
        decided = Decided(learn_decisions(connection, script_id, recorded).pronunciations)
        query = sa.select(*lines.c["key", "name", "text", "pronunciations", "speaker"])
        rows = connection.execute(query.filter_by(job_id=job_id)).all()
        standing = job_standing(connection, job_id)
        applied = read_origin(connection, job_id).applied
    # The record also lists what was decided after its takes were made.
    present = [line for file, line in folder.own_lines() if not file.stale]
    said = {line.wording for line in present}
    made = {(c.key, c.decided_at): (x.speaker, x.wording) for x in present for c in x.corrections}
    for key, name, text, own, speaker in rows:
        now = decided.apply(Line(id=name, text=text, pronunciations=own)).pronunciations
        if now != own and wording_of(key) not in said:
            words = ", ".join(sorted(dict(now.items() - own.items())))
            why = f"{folder.path} has a pronunciation of {words} that line {name} lacks"
            raise outdated_error(db, job_id, f"{why} in job {job_id}")
        takes = (made.get((c.key, c.decided_at)) for c in standing.found.get(name, [])[-1:])
        is_other = any(take not in (None, (speaker, wording_of(key))) for take in takes)
        if is_other and standing.values(name) != applied.get(name, {}):
            why = f"{folder.path} has line {name} corrected otherwise than job {job_id}"
            raise outdated_error(db, job_id, why)
