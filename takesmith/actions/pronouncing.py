"""Deciding how a word is said, from a job that is being reviewed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import sqlalchemy as sa

from takesmith.actions.carrying import Carrier
from takesmith.actions.choices import Retake, retake
from takesmith.actions.planning import make_plan
from takesmith.actions.submit import Submission, outline_entry, submit
from takesmith.choices.lines import Entry, revise
from takesmith.choices.pronunciations import Pronunciation, with_entries
from takesmith.db import pronunciations as stored
from takesmith.db.clips import read_clip
from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError, check_queue_cap, get_job
from takesmith.db.orders import Request, StoredOrder, insert_orders, line_orders, require_line
from takesmith.db.results import mark_flagged
from takesmith.db.reuse import reuse_takes
from takesmith.db.scripts import read_script, save_script
from takesmith.db.tables import orders
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.engine.text.lexicon import Lexicon
from takesmith.errors import InputError
from takesmith.script.lexicon import check_entry
from takesmith.script.source import tidy


@dataclass(frozen=True)
class Pronounced:
    lines: list[str]  # the ids of those that are now said differently
    warnings: list[str]


def lexicon(db: Database, job_id: int) -> tuple[dict[str, str], dict[str, str]]:
    """Every entry that the job's lines use or that was decided for it; and the decided ones."""
    with db.read() as connection:
        decided = {word: e.say for word, e in stored.decided_for_job(connection, job_id).items()}
        return decided | stored.entries_in_use(connection, job_id), decided


def try_pronunciation(
    db: Database, job_id: int, name: str, word: str, say: str, priority: int
) -> int:
    """Render one line with the entry, in a job of its own. Deciding on it reuses that take."""
    word, say = tidy(word), tidy(say)
    check_entry(word, say)
    with db.read() as connection:
        order = _shipping(require_line(connection, job_id, name))
    line = with_entries(order.line, order.line.pronunciations | {word: say})
    if word not in line.pronunciations:
        raise InputError(f"Line {name} does not have the word {word}")
    request = _as_asked(order, line)
    if how := _redirection(order):
        change = {"voice": how.voice, "take_direction": how.direction}
        request = replace(request, settings=request.settings.model_copy(update=change))
    trial = Submission([request], owner=order.owner, priority=priority)
    return submit(db, trial).job_id


def pronounce(db: Database, job_id: int, word: str, say: str | None) -> Pronounced:
    """Render again every line of the job that has the word, and keep the entry for its script.

    With no `say`, the decision is withdrawn, and the lines get back their takes and choices.
    """
    word, say = tidy(word), say if say is None else tidy(say)
    if say is not None:
        check_entry(word, say)
    job, finder = get_job(db, job_id), Lexicon({word: word})
    with db.write() as connection:
        script_id = read_script(connection, job_id).id
        earlier = stored.decided_for_job(connection, job_id).get(word)
        if say is None and not earlier:
            raise NotFoundError(f"No pronunciation of {word} was decided for job {job_id}")
        texts = list(stored.job_texts(connection, job_id))
        names = [entry.name for entry, text in texts if any(finder.find(text))]
        if say is not None and not names:
            raise InputError(f"No line of job {job_id} has the word {word}")
        having = [_shipping(found) for found in line_orders(connection, job_id, names).values()]
        changed = []
        replaces: dict[str, str] = {}
        for order in having:
            own = _without(order.line, word, earlier)
            line = own if say is None else with_entries(own, own.pronunciations | {word: say})
            replaces |= dict(own.pronunciations.items() - line.pronunciations.items())
            if line.pronunciations != order.line.pronunciations:
                changed.append((order, line))
        if say is not None and earlier:
            replaces = earlier.replaces | replaces
        entry = None if say is None else Pronunciation(say, replaces)
        stored.save_decided(connection, script_id, word, entry)
        warnings = _replan(db, connection, [e for e, _ in texts], changed, job.priority)
    for order, _ in changed:
        _redirect_again(db, order)
    return Pronounced([line.id for _, line in changed], warnings)


def _shipping(found: Sequence[StoredOrder]) -> StoredOrder:
    if found[0].setting:
        raise InputError("The lines of a study cannot be changed")
    return next(order for order in found if order.ships)


def _redirection(order: StoredOrder) -> Retake | None:
    """The voice and direction of a retake, if they are not those that the script gives."""
    voice, direction = order.body["voice"], order.body.get("take_direction")
    is_plain = voice == order.asked.resolved.get("voice") and direction is None
    return None if is_plain else Retake(voice=voice, direction=direction)


def _redirect_again(db: Database, earlier: StoredOrder) -> None:
    """A new pronunciation must not undo a voice or a direction that was chosen for the line."""
    if how := _redirection(earlier):
        with db.read() as connection:
            now = _shipping(require_line(connection, earlier.job_id, earlier.name))
        if not now.decision_id:  # or else a choice for this wording has come back
            retake(db, earlier.job_id, [earlier.name], how=how)


def _without(line: Line, word: str, decided: Pronunciation | None) -> Line:
    """The line as its script gave it."""
    if not decided or line.pronunciations.get(word) != decided.say:
        return line
    others = {form: say for form, say in line.pronunciations.items() if form != word}
    return with_entries(line, decided.replaces | others)


def _as_asked(order: StoredOrder, line: Line) -> Request:
    """The request that a later render would make of this line, with no default filled in."""
    given = dict(order.asked.given)
    line = line.model_copy(update={"voice": None, "language": given.pop("language", None)})
    return Request(line, Settings(**given, fit=order.asked.resolved.get("fit", True)))


def _replan(
    db: Database,
    connection: sa.Connection,
    entries: Sequence[Entry],
    changed: Sequence[tuple[StoredOrder, Line]],
    priority: int,
) -> list[str]:
    """Treat the changed lines as a new version of the script would be, but within their job."""
    if not changed:
        return []
    first = changed[0][0]
    script = read_script(connection, first.job_id)
    if set(entries) <= set(script.outline.lines):  # the job may hold only some of its chapters
        entries = script.outline.lines
    edited = {line.id: outline_entry(line) for _, line in changed}
    outline = revise(script.outline, [edited.get(e.name, e._replace(serial=0)) for e in entries])
    carrier = Carrier(connection, script, outline)
    carrier.limit_to({order.line_key for order, _ in changed})
    clips = cache(partial(read_clip, db, owner=first.owner))
    plan = list(make_plan([_as_asked(order, line) for order, line in changed], clips))
    plan = list(carrier.carry(plan, reuse=True))
    stored.rewrite_lines(connection, {o.line_id: line for o, line in changed}, carrier.keys)
    line_ids = {order.name: order.line_id for order, _ in changed}
    insert_orders(connection, first.job_id, plan, line_ids, priority)
    if first.reuse:
        reuse_takes(connection, first.job_id, first.owner)
    stored.drop_repeated_orders(connection, line_ids.values())
    mark_flagged(connection, orders.c.job_id == first.job_id)
    check_queue_cap(connection, first.job_id)
    lapses = sorted({*script.lapses, *carrier.lapses().values()})
    save_script(connection, replace(script, outline=outline, lapses=lapses))
    return carrier.warnings()
