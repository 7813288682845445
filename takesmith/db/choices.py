"""A script's choices: one row for each line that the user has decided something about.

`results.SHIPS` joins them to the orders. Every change here needs the script's lock.
"""

import uuid
from typing import Any

import sqlalchemy as sa

from takesmith.choices.takes import (
    REMAKE,
    STAND_IN_S,
    TakeFaults,
    how_made,
    retake_wins,
    time_after,
)
from takesmith.db.database import Database
from takesmith.db.orders import STORED_ORDERS, Planned, StoredOrder, add_orders, read_orders
from takesmith.db.places import flaws_of, mismatches_of, sentences_of
from takesmith.db.results import AUDIO_S, CHOICE_OF_LINE, OVERRUN, SHIPS, mark_flagged
from takesmith.db.reuse import drop_repeated_takes
from takesmith.db.scripts import script_of
from takesmith.db.tables import State, choices, lines, orders, setups, takes
from takesmith.db.takes import is_misheard
from takesmith.engine.settings import Settings
from takesmith.engine.take import Flaw, Mismatch

Condition = sa.ColumnElement[bool]
Slot = tuple[int | None, str]  # the setup and the key by which a line finds its choice

HAS_AUDIO = takes.c.take_key.is_not(None)
IS_IDLE = orders.c.state.in_([State.WAITING, State.FAILED, State.CANCELLED])
HAS_CHOSEN = choices.c.how.is_not(None)
UNDECIDED = {"decided_at": 0, "retakes": 0, "won_by": 0, "replaced": False, "lapsed": False}


def slot_of(order: StoredOrder) -> Slot:
    return order.setup_id, order.line_key


def lines_in(slot: Slot) -> Condition:
    """The same line, in every job that has it."""
    return (lines.c.setup_id == slot[0]) & (lines.c.key == slot[1])


def chosen_lines(job_id: int, *columns: Any) -> sa.Select:
    """The job's lines that have a row of `choices`. It reads no others, however many there are."""
    source = setups.join(choices).join(lines, CHOICE_OF_LINE)
    query = sa.select(*columns).select_from(source)
    return query.where(setups.c.script_id == script_of(job_id), lines.c.job_id + 0 == job_id)


def script_choices(connection: sa.Connection, script_id: int) -> dict[Slot, sa.Row]:
    query = sa.select(choices).join(setups).where(setups.c.script_id == script_id)
    return {(row.setup_id, row.line_key): row for row in connection.execute(query)}


def read_choice(connection: sa.Connection, slot: Slot) -> sa.Row | None:
    query = sa.select(choices).filter_by(setup_id=slot[0], line_key=slot[1])
    return connection.execute(query).first()


def save_choice(db: Database, connection: sa.Connection, slot: Slot, **values: Any) -> None:
    """Change these columns, or add the row. They must include `line_name`."""
    row = UNDECIDED | {"setup_id": slot[0], "line_key": slot[1], "uid": uuid.uuid4().hex[:12]}
    insert = db.insert(choices).values(row | values)
    connection.execute(
        insert.on_conflict_do_update(index_elements=choices.primary_key, set_=values)
    )


def decide(db: Database, connection: sa.Connection, order: StoredOrder, **values: Any) -> None:
    """Change the choice of the order's line, and note when."""
    earlier = read_choice(connection, slot_of(order))
    values.setdefault("decided_at", time_after(earlier.decided_at if earlier else 0))
    save_choice(db, connection, slot_of(order), line_name=order.name, **values)


def choose_take(
    db: Database, connection: sa.Connection, order: StoredOrder, take_id: int | None, **more: Any
) -> None:
    """Make a take that was made as this order says the choice of its line."""
    take = {"how": how_made(order.body), "take_id": take_id, "won_by": 0, "replaced": False}
    decide(db, connection, order, pcm_sha256=audio_checksum(connection, take_id), **take | more)
    list_chosen_takes(connection, lines_in(slot_of(order)))


def audio_checksum(connection: sa.Connection, take_id: int | None) -> str | None:
    """None unless the take's audio is kept. The lock keeps it in place."""
    query = sa.select(takes.c.pcm_sha256).where(takes.c.id == take_id, HAS_AUDIO)
    return connection.scalar(query.with_for_update(read=True))


def overrule_retakes(connection: sa.Connection, slot: Slot) -> None:
    """The line's unfinished retakes are still rendered, but can no longer become its choice."""
    of_line = orders.c.line_id.in_(sa.select(lines.c.id).where(lines_in(slot)))
    connection.execute(orders.update().where(of_line, orders.c.retake > REMAKE).values(retake=None))


def list_chosen_takes(connection: sa.Connection, which: Condition) -> None:
    """Let the jobs of these lines play and export their chosen takes, wherever those were made."""
    chosen = sa.select(lines.c.id, choices.c.take_id, choices.c.how).where(CHOICE_OF_LINE, which)
    list_takes(connection, chosen.subquery())


def list_takes(connection: sa.Connection, wanted: sa.Subquery) -> None:
    """Add a finished order for each line id, take and settings, unless the line has that take."""
    line_id, take_id, how = wanted.c
    other = orders.alias()
    is_listed = sa.exists().where(other.c.line_id == line_id, other.c.take_id == take_id)
    query = sa.select(line_id, take_id, how, takes.c.take_key).where(
        takes.c.id == take_id, ~is_listed
    )
    if not (missing := connection.execute(query.order_by(take_id)).all()):
        return
    of_lines = orders.c.line_id.in_(query.with_only_columns(line_id).correlate(None))
    own = {
        o.line_id: o for o in read_orders(connection, STORED_ORDERS.where(of_lines, orders.c.own))
    }
    added = []
    for line, take, made, key in missing:
        order = own[line]
        unvoiced = order.line.model_copy(update={"voice": None})  # the settings give the take's
        settings = Settings(**order.asked.resolved | made)
        added.append(
            (order, Planned(unvoiced, settings, order.asked, key, take_id=take, own=False))
        )
    add_orders(connection, added)
    for job_id in {order.job_id for order in own.values()}:
        mark_flagged(connection, (orders.c.job_id == job_id) & ~orders.c.own)


def judge_retake(db: Database, connection: sa.Connection, claim: StoredOrder, take_id: int) -> None:
    """Decide whether the take that a retake has just given becomes its line's choice."""
    number = connection.scalar(sa.select(orders.c.retake).filter_by(id=claim.id))
    choice = read_choice(connection, slot_of(claim))
    if number is None or not choice:  # the user has chosen since, or another job was quicker
        return
    finish_copies(connection, claim, number, take_id)
    if number == REMAKE:
        is_exact = choice.pcm_sha256 == audio_checksum(connection, take_id)
        if is_exact:  # the decision is the same, and so keeps its time
            save_choice(db, connection, slot_of(claim), line_name=claim.name, take_id=take_id)
            list_chosen_takes(connection, lines_in(slot_of(claim)))
        elif not choice.pcm_sha256:
            choose_take(db, connection, claim, take_id)
        elif not choice.take_id:
            # Nobody chose this audio. It counts as older, so the original wins if it turns up.
            just_before = max(round(choice.decided_at - STAND_IN_S, 3), 0.001)
            choose_take(db, connection, claim, take_id, replaced=True, decided_at=just_before)
        return
    new = read_take(connection, orders.c.id == claim.id)
    old = read_take(connection, (orders.c.line_id == claim.line_id) & SHIPS & HAS_AUDIO)
    if not (new and old) or retake_wins(*faults(new, old), is_later=number > choice.won_by):
        choose_take(db, connection, claim, take_id, won_by=number)


def finish_copies(connection: sa.Connection, claim: StoredOrder, number: int, take_id: int) -> None:
    """Other jobs of the script may wait for the same retake. They need not render or judge it."""
    of_line = orders.c.line_id.in_(sa.select(lines.c.id).where(lines_in(slot_of(claim))))
    copies = of_line & (orders.c.retake == number)
    give_take(connection, copies, take_id)
    connection.execute(orders.update().where(copies).values(retake=None))
    drop_repeated_takes(connection, of_line)


def give_take(connection: sa.Connection, which: Condition, take_id: int) -> None:
    """Finish those of these orders that no worker holds."""
    done = {"state": State.DONE, "take_id": take_id, "reused": True, "error": None}
    connection.execute(orders.update().where(which, IS_IDLE).values(done))
    mark_flagged(connection, which)


def read_take(connection: sa.Connection, which: Condition) -> sa.Row | None:
    query = sa.select(takes, AUDIO_S.label("audio_s"), OVERRUN.label("overrun")).where(which)
    return connection.execute(query.select_from(orders.join(lines).join(takes))).first()


def faults(new: sa.Row, old: sa.Row) -> tuple[TakeFaults, TakeFaults]:
    """The sentences that two takes share count for neither."""
    kept, had = (
        {s.checksum for s in sentences_of(t.sentences) if s.can_be_cut} for t in (new, old)
    )
    return _faults_outside(new, kept & had), _faults_outside(old, kept & had)


def _faults_outside(take: sa.Row, checksums: set[str]) -> TakeFaults:
    if take.mismatches is None or (not take.mismatches and is_misheard(take.flags)):
        return TakeFaults(take.word_errors, take.audio_s, take.overrun)
    places: list[Mismatch | Flaw] = [*mismatches_of(take.mismatches), *flaws_of(take.flaws)]
    sentences, errors = sentences_of(take.sentences), 0
    for place in places:  # one at a cut touches both sentences
        touched = {each.checksum for each in sentences if each.holds(place, take.sample_rate)}
        errors += 0 if touched and touched <= checksums else place.errors
    return TakeFaults(errors, take.audio_s, take.overrun)


def choice_warnings(db: Database, job_id: int) -> list[str]:
    """Name each line that ships something other than the audio that the user chose."""
    is_coming = sa.exists().where(orders.c.line_id == lines.c.id, orders.c.retake.is_not(None))
    is_lost = HAS_CHOSEN & choices.c.take_id.is_(None) & ~is_coming
    query = chosen_lines(job_id, lines.c.name, is_lost).where(choices.c.replaced | is_lost)
    with db.read() as connection:
        found = connection.execute(query.order_by(lines.c.id)).all()
    return [
        f"Line {name}: the audio of the take that you chose was deleted, and "
        + ("this job has another take" if lost else "it came out differently when rendered again")
        + ". Listen to it, then choose it or retake it."
        for name, lost in found
    ]
