"""Recognising that an upload and a file on this machine are one script.

They are if they have one file name and mostly the same lines. A token's scripts are never linked.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import sqlalchemy as sa

from takesmith.actions.submit import Submission
from takesmith.choices.lines import OutlineLine, wordings
from takesmith.db import scripts
from takesmith.db.corrections import read_origin
from takesmith.db.database import Database
from takesmith.db.namesakes import Namesake, find_namesakes, join_upload
from takesmith.db.tables import lines
from takesmith.engine.line import Line

_PHRASE = re.compile(r"\w+(?:['’ -]\w+)*")


@dataclass(frozen=True)
class Link:
    name: str  # of the script whose decisions hold for the submission
    joins: str | None = None  # the path that is to become one script with the upload of its name
    warnings: Sequence[str] = ()

    def foresee(self, submission: Submission) -> Submission:
        """The submission for a preview, which stores nothing."""
        return replace(submission, name=self.name, warnings=self.warnings)

    def make(self, db: Database, submission: Submission) -> Submission:
        if self.joins:
            join_upload(db, self.joins)
        return replace(submission, name=self.joins or self.name, warnings=self.warnings)


def link_file(db: Database, submission: Submission) -> Link:
    """For a submission that is named by its file's path."""
    path = submission.name
    with db.read() as connection:
        found = find_namesakes(connection, Path(path).name)
        own = next((each for each in found if each.path == path), None)
        others = [each for each in found if each != own]
        if not any(each.was_uploaded for each in others):
            return Link(path)
        alike = _alike(connection, others, submission)
    if len(alike) == 1 and not alike[0].path and _can_join(own, alike[0]):
        return Link(Path(path).name if alike[0].is_decided else path, joins=path)
    # A file may be an upload that was rewritten since, which is worth saying once.
    rewritten = [] if own or alike else [x for x in others if not x.path and x.is_decided]
    return Link(path, warnings=[_apart(each) for each in alike + rewritten if each.was_uploaded])


def link_upload(db: Database, submission: Submission) -> Link:
    """Each upload is compared afresh, since any file may have the name of the last one."""
    name = submission.name
    with db.read() as connection:
        found = find_namesakes(connection, name) if submission.owner is None else []
        if not any(each.path for each in found):
            return Link(name)
        alike = _alike(connection, found, submission)
    upload = next((each for each in alike if not each.path), None)
    files = [each for each in alike if each.path]
    # A project that has moved leaves its old script behind, and a copy does not take the uploads.
    likely = [each for each in files if Path(each.path or "").exists()] or files
    likely = [each for each in likely if each.was_uploaded] or likely
    if len(likely) != 1 or not _can_join(upload, file := likely[0]):
        rewritten = [] if alike else [each for each in found if each.path and each.was_uploaded]
        return Link(name, warnings=list(map(_apart, files + rewritten)))
    assert file.path
    holder = name if upload and upload.is_decided else file.path
    warnings = [_apart(each) for each in files if each != file]
    return Link(holder, file.path if upload else None, warnings)


def _can_join(one: Namesake | None, other: Namesake) -> bool:
    return not (one and one.is_decided and other.is_decided)


def _apart(other: Namesake) -> str:
    which = other.path or "the upload of the same name"
    job = f" (job {other.job})" if other.job else ""
    return (
        f"This script is kept apart from {which}{job}, as it is not clear that they are one. "
        "What was chosen or corrected there does not apply here."
    )


def _alike(
    connection: sa.Connection, found: Iterable[Namesake], submission: Submission
) -> list[Namesake]:
    new = submission.whole or [request.line for request in submission.requests]
    return [each for each in found if _has_lines(connection, each.id, new)]


def _has_lines(connection: sa.Connection, script_id: int, new: Sequence[Line]) -> bool:
    """Whether the script and these lines share more than half of each.

    A cast changes directions and splits paragraphs, so their phrases are compared. A script whose
    jobs are deleted has only its outline.
    """
    outline = scripts.read_outline(connection, script_id).lines
    if not (translations := _written_texts(connection, script_id)):
        return _is_mostly_shared(set(wordings(outline)), {OutlineLine.of(x).wording for x in new})
    phrases = _phrases(line.text for line in new)
    return any(  # its jobs may have only some chapters
        _is_mostly_shared(_phrases(texts), phrases, len(texts) / max(len(outline), len(texts)))
        for texts in translations
    )


def _written_texts(connection: sa.Connection, script_id: int) -> list[list[str]]:
    """Those of the current jobs' lines, without corrections. Each language has a list."""
    by_language: dict[frozenset[str], dict[str, str]] = defaultdict(dict)
    for job in scripts.current_jobs(connection, script_id):
        texts = by_language[scripts.job_languages(connection, job.id)]
        query = sa.select(lines.c.name, lines.c.text).filter_by(job_id=job.id)
        texts |= dict(connection.execute(query).all())
        uncorrected = read_origin(connection, job.id).uncorrected
        texts |= {name: request.line.text for name, request in uncorrected.items()}
    return [list(texts.values()) for texts in by_language.values()]


def _phrases(texts: Iterable[str]) -> set[str]:
    return {phrase for text in texts for phrase in _PHRASE.findall(text)}


def _is_mostly_shared(old: set[str], new: set[str], known: float = 1) -> bool:
    """By length, so that stock phrases count for little. `old` is the `known` part of a whole."""
    shared, before, now = (sum(map(len, each)) for each in (old & new, old, new))
    return 2 * shared > max(before, now * known)
