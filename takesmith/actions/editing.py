"""Letting an edited line keep the sentences that did not change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sqlalchemy as sa

from takesmith.actions.planning import plan_again
from takesmith.choices.lines import Outline, edited_names
from takesmith.choices.sentences import How, Sentences, after_edit, is_akin
from takesmith.db import choices as stored
from takesmith.db.choices import slot_of
from takesmith.db.database import Database
from takesmith.db.orders import BATCH, STORED_ORDERS, StoredOrder, add_orders, read_orders
from takesmith.db.scripts import read_script
from takesmith.db.sentences import chosen_sentences, shipping_sentences
from takesmith.db.tables import choices, jobs, lines, orders
from takesmith.engine.catalog import MODELS, by_sentence, keeps_sentences
from takesmith.engine.line import Line
from takesmith.engine.order import Order
from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from takesmith.phrases import numbered, some


@dataclass(frozen=True)
class Removed:
    """A line that the script no longer has, with the take that it shipped."""

    slot: stored.Slot
    name: str  # the id of the line that may stand in its place
    sentences: Sentences
    decided_at: float = 0.0
    model_set: str | None = None  # a take that nobody chose is kept only under the same versions


def keep_sentences(
    db: Database, connection: sa.Connection, job_id: int, before: Outline
) -> list[str]:
    """Give the job's edited lines the sentences of their earlier takes. Returns notes for the user.

    What was chosen passes to the new line as its choice, which `apply_choices` then has rendered.
    """
    by_wording = defaultdict(list)
    for removed in removed_lines(connection, job_id, before):
        for wording in set(removed.sentences.wordings):
            by_wording[removed.slot[0], wording].append(removed)
    notes = []
    for own, is_fresh in edited_lines(connection, job_id, before) if by_wording else ():
        order = Order(own.line, Settings(**own.body))
        wordings = order.wordings if own.model in MODELS and keeps_sentences(order) else []
        near = {r.slot: r for wording in wordings for r in by_wording[own.setup_id, wording]}
        sources = [
            removed
            for removed in near.values()
            if (removed.name == own.name or is_akin(removed.sentences, wordings))
            and (removed.sentences.how or (is_fresh and removed.model_set == own.model_set))
        ]
        sources.sort(key=lambda r: (-r.decided_at, -len({*r.sentences.wordings} & {*wordings})))
        if sources and sources[0].sentences.how:
            notes += pass_on_choice(db, connection, own, wordings, sources)
        elif sources:
            mend_own_order(connection, own, mended(own, wordings, [r.sentences for r in sources]))
    return some(notes)


def removed_lines(connection: sa.Connection, job_id: int, before: Outline) -> Iterator[Removed]:
    """Those with a choice, however long ago they went, and the others of the version before."""
    script = read_script(connection, job_id)
    present = {line.key for line in script.outline.lines}
    gone = [line.key for line in before.lines if line.key not in present]
    names = edited_names(before.lines, script.outline.lines) if gone else {}
    chosen = {
        slot: choice
        for slot, choice in stored.script_choices(connection, script.id).items()
        if choice.how and slot[1] not in present
    }
    for slot, choice in chosen.items():
        sentences = chosen_sentences(connection, choice)
        yield Removed(slot, names.get(slot[1], choice.line_name), sentences, choice.decided_at)
    if not connection.scalar(sa.select(jobs.c.reuse).filter_by(id=job_id)):
        return
    for start in range(0, len(gone), BATCH):
        which = jobs.c.script_id == script.id, lines.c.key.in_(gone[start : start + BATCH])
        for order, sentences in shipping_sentences(connection, *which):
            if (slot := slot_of(order)) not in chosen:
                name = names.get(order.line_key, order.name)
                yield Removed(slot, name, sentences, model_set=order.model_set)


def edited_lines(
    connection: sa.Connection, job_id: int, before: Outline
) -> list[tuple[StoredOrder, bool]]:
    """The own order of each line that is new in this version, and whether it never had a take."""
    line, order = lines.alias(), orders.alias()
    is_same = line.c.key == lines.c.key, line.c.setup_id == lines.c.setup_id
    had_take = sa.exists().where(*is_same, order.c.line_id == line.c.id, order.c.take_id > 0)
    known = {line.key for line in before.lines}
    query = sa.select(orders.c.id, lines.c.key, had_take).select_from(orders.join(lines))
    found = connection.execute(query.where(orders.c.job_id == job_id, orders.c.own))
    fresh = {id_: not had for id_, key, had in found if not had or key not in known}
    ids = list(fresh)
    batches = (orders.c.id.in_(ids[start : start + BATCH]) for start in range(0, len(ids), BATCH))
    found_orders = [o for b in batches for o in read_orders(connection, STORED_ORDERS.where(b))]
    return [(order, fresh[order.id]) for order in found_orders]


def mended(own: StoredOrder, wordings: Sequence[str], sources: Sequence[Sentences]) -> Sentences:
    return after_edit(wordings, sources, own.line.direction, by_sentence(own.model))


def tried_settings(connection: sa.Connection, found: Sequence[StoredOrder], edited: Line) -> How:
    """What this edit of a line with these orders would be rendered with, if it keeps a sentence."""
    own = next(order for order in found if order.own)
    order = Order(edited, Settings(**own.body))
    choice = stored.read_choice(connection, slot_of(own))
    if choice and choice.how:
        sources = [chosen_sentences(connection, choice)]
    else:
        sources = [each for _, each in shipping_sentences(connection, orders.c.id == own.id)]
    if not (keeps_sentences(order) and sources and {*order.wordings} & {*sources[0].wordings}):
        return {}
    return mended(own, order.wordings, sources).settings


def pass_on_choice(
    db: Database,
    connection: sa.Connection,
    own: StoredOrder,
    wordings: Sequence[str],
    sources: list[Removed],
) -> list[str]:
    """A line that has been put back has a choice of its own, which stands if it loses nothing."""
    earlier = stored.read_choice(connection, slot_of(own))
    own_take = [chosen_sentences(connection, earlier)] if earlier and earlier.how else []
    if earlier and own_take and earlier.decided_at > sources[0].decided_at:
        return []
    sentences = mended(own, wordings, [*(removed.sentences for removed in sources), *own_take])
    for removed in sources:
        change = choices.update().filter_by(setup_id=removed.slot[0], line_key=removed.slot[1])
        connection.execute(change.values(lapsed=True))  # so that it earns no warning
    if own_take and own_take[0].checksums == sentences.checksums:
        return []
    unmade = {"take_id": None, "pcm_sha256": None, "replaced": False, "won_by": 0}
    stored.decide(db, connection, own, how=sentences.settings, **unmade)
    if not sentences.new:
        return []
    new = numbered("sentence", [number + 1 for number in sentences.new])
    is_approved = any(plan.approved for plan in sentences.plans)
    kept = "approved" if is_approved else "chose"
    return [f"Line {own.name} keeps the take that you {kept}, except for {new}"]


def mend_own_order(connection: sa.Connection, own: StoredOrder, sentences: Sentences) -> None:
    with suppress(InputError):  # the order stays as it is, and reports why it cannot be rendered
        planned = plan_again(own.line, own.body | sentences.settings, own.asked)
        if connection.execute(orders.delete().filter_by(id=own.id).where(stored.IS_IDLE)).rowcount:
            add_orders(connection, [(own, replace(planned, take_key=own.take_key))])
