"""Deciding how a word is said, which makes a new version of the script."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from takesmith.actions.choices import deciding
from takesmith.actions.drafts import Draft, as_asked
from takesmith.actions.editing import tried_settings
from takesmith.actions.submit import Submission, submit
from takesmith.actions.versions import NewVersion, Revision, redirection
from takesmith.choices.corrections import Decisions
from takesmith.choices.headwords import as_headword, headword
from takesmith.choices.pronunciations import Decided, Pronunciation, with_entries
from takesmith.choices.takes import time_after
from takesmith.db import scripts
from takesmith.db.database import Database
from takesmith.db.jobs import ConflictError, NotFoundError
from takesmith.db.orders import line_orders
from takesmith.db.pronunciations import read_pronunciations
from takesmith.db.review import line_texts
from takesmith.db.tables import lines
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.engine.text.lexicon import Lexicon
from takesmith.errors import InputError
from takesmith.script.lexicon import check_entry
from takesmith.script.source import tidy


@dataclass(frozen=True)
class Pronounced(NewVersion):
    say: str | None  # as the entry has it, without a possessive's ending; None if it is withdrawn


def lexicon(db: Database, job_id: int) -> tuple[dict[str, str], dict[str, str]]:
    """Every entry that the job's lines use or that was decided for it; and the decided ones."""
    carried = sa.select(lines.c.pronunciations).filter_by(job_id=job_id)
    with db.read() as connection:
        entries = read_pronunciations(connection, scripts.script_of(job_id))
        used = connection.scalars(carried.where(sa.cast(lines.c.pronunciations, sa.Text) != "{}"))
        decided = {word: entry.say for word, entry in entries.items() if entry.say}
        return decided | {word: say for each in used for word, say in each.items()}, decided


def entry_for(db: Database, job_id: int, word: str) -> str:
    """The form under which a word is decided: its own if that has an entry, or its headword."""
    word = tidy(word)
    return word if word in lexicon(db, job_id)[0] else headword(word, line_texts(db, job_id))


def _entry(db: Database, job_id: int, word: str, say: str) -> tuple[str, str]:
    word, say = tidy(word), tidy(say)
    check_entry(word, say)
    head = entry_for(db, job_id, word)
    return head, as_headword(say, word, head)


def try_pronunciation(
    db: Database, job_id: int, name: str, word: str, say: str, priority: int
) -> int:
    """Render one line with the entry, in a job of its own. Deciding on it reuses that take."""
    word, say = _entry(db, job_id, word, say)
    with deciding(db, job_id) as connection:
        found = line_orders(connection, job_id, [name])[name]
    line = with_entries(found[0].line, found[0].line.pronunciations | {word: say})
    if word not in line.pronunciations:
        raise InputError(f"Line {name} does not have the word {word}")
    with db.read() as connection:
        changes = tried_settings(connection, found, line) or redirection(found)
    request = as_asked(found[0], line)
    given = request.settings.model_dump(exclude_unset=True)
    request = replace(request, settings=Settings(**given | changes))
    trial = Submission([request], owner=found[0].owner, priority=priority, temporary=True)
    return submit(db, trial).job_id


def pronounce(db: Database, job_id: int, word: str, say: str | None) -> Pronounced:
    """Keep the entry for the script, and submit again each of its current jobs that it changes.

    With no `say`, the entry is withdrawn, and the lines get back their takes and choices.
    """
    revision = Revision(db, job_id)
    word, say = (
        (entry_for(db, job_id, word), None) if say is None else _entry(db, job_id, word, say)
    )
    earlier = revision.decided.pronunciations.get(word, Pronunciation("", {}, 0))
    if not (say or earlier.say):
        raise NotFoundError(f"No pronunciation of {word} was decided for job {job_id}")
    change = _Change(word, say or "", earlier)
    having = [job for job in revision.jobs if has_word(db, job.id, word)]
    drafts = [Draft(db, job) for job in having]
    if say and not drafts:
        if has_word(db, job_id, word):
            raise ConflictError(
                f"Job {job_id} is an older version, and no current job of its script has the word "
                f"{word}. Render the script again, and go on with that job."
            )
        raise InputError(f"No line of job {job_id} has the word {word}")
    for draft in drafts:
        change.make(draft)
    entry = Pronunciation(say or "", change.replaces, time_after(earlier.decided_at))
    return Pronounced(**vars(revision.publish(drafts, Decisions({word: entry}, {}))), say=say)


class _Change:
    """Gives lines the new entry for a word, in place of an earlier one or the script's own."""

    def __init__(self, word: str, say: str, earlier: Pronunciation) -> None:
        self.word, self.say, self.earlier = word, say, Decided({word: earlier})
        self.finder = Lexicon({word: word})
        self.replaces = dict(earlier.replaces) if say else {}  # the script's entries that give way

    def make(self, draft: Draft) -> None:
        draft.reopen(line.id for line in draft.lines if any(self.finder.find(line.text)))
        for name, request in draft.requests.items():
            draft.requests[name] = replace(request, line=self.apply(request.line))
        for name in draft.origin.uncorrected:
            # A corrected text may have entries that the script's own lacks.
            self.apply(draft.before[name].line)

    def apply(self, line: Line) -> Line:
        if not any(self.finder.find(line.text)):
            return line
        line = self.earlier.undo(line)
        if not self.say:
            return line
        changed = with_entries(line, line.pronunciations | {self.word: self.say})
        self.replaces |= dict(line.pronunciations.items() - changed.pronunciations.items())
        return changed


def has_word(db: Database, job_id: int, word: str) -> bool:
    finder = Lexicon({word: word})
    return any(any(finder.find(text)) for text in line_texts(db, job_id))
