"""Correcting a field of some lines, which makes a new version of the script."""

from collections.abc import Sequence
from difflib import get_close_matches

from takesmith.actions.versions import Draft, NewVersion, Revision
from takesmith.choices.corrections import (
    CorrectedField,
    Correction,
    Decisions,
    in_force,
    line_marks,
    locate,
)
from takesmith.choices.takes import time_after
from takesmith.db.database import Database
from takesmith.db.jobs import ConflictError, NotFoundError
from takesmith.db.orders import missing_lines_error
from takesmith.errors import InputError, checking
from takesmith.script.casting.parts import NARRATOR, part_of
from takesmith.script.source import tidy


def correct(
    db: Database, job_id: int, names: Sequence[str], field: CorrectedField, value: str | None
) -> NewVersion:
    """Keep the correction for the script, and submit again each current job that it changes.

    With no `value`, it is withdrawn, and the lines get back their takes and choices.
    """
    revision = Revision(db, job_id)
    drafts = list(map(revision.draft, revision.jobs))
    own = next((d for d in drafts if d.old.id == job_id), None) or revision.draft(revision.job)
    if value is not None:
        value = _cast_name(drafts[-1] if own.old.newer_id else own, tidy(value))
    made = _corrections(revision, own, names, field, value)
    lines = ([request.line for request in draft.requests] for draft in drafts)
    located = [locate(made, each) for each in lines]
    if len({c.key for found in located for each in found.values() for c in each}) < len(made):
        raise ConflictError(
            f"Job {job_id} is an older version, and its script has lost a line that you name. "
            "Go on with the current job."
        )
    changed = [draft for draft, found in zip(drafts, located, strict=True) if found]
    return revision.publish(changed, Decisions({}, {each.key: each for each in made}))


def _corrections(
    revision: Revision, draft: Draft, names: Sequence[str], field: CorrectedField, value: str | None
) -> list[Correction]:
    lines = [request.line for request in draft.requests]
    positions = {line.id: index for index, line in enumerate(lines)}
    if missing := [name for name in names if name not in positions]:
        raise missing_lines_error(draft.old.id, missing, positions)
    marks, located = list(line_marks(lines)), locate(revision.decided.corrections.values(), lines)
    made = []
    for name in dict.fromkeys(names):
        index = positions[name]
        earlier = located.get(index, [])
        if value is None and field not in in_force(earlier):
            raise NotFoundError(f"The {field} of line {name} has not been corrected")
        with checking():
            correction = Correction(
                field=field,
                value=value,
                replaces=getattr(lines[index], field),
                line_name=name,
                marks=marks[index],
                decided_at=time_after(earlier[-1].decided_at if earlier else 0),
            )
        made.append(correction)
    return made


def _cast_name(draft: Draft, speaker: str) -> str:
    cast = draft.origin.cast
    if not cast:
        raise InputError(f"Job {draft.old.id} has no cast. Submit its script again, with one.")
    if speaker.casefold() not in (*cast, NARRATOR):
        close = get_close_matches(speaker.casefold(), cast, n=1)
        advice = (
            f"Did you mean {cast[close[0]].speaker}?" if close else "Add them, and submit again."
        )
        raise InputError(f"{speaker[:40]!r} is not in the cast of job {draft.old.id}. {advice}")
    return part_of(cast, speaker).speaker
