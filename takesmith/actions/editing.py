"""Letting an edited line keep the sentences that did not change."""

from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from takesmith.actions.planning import plan_again
from takesmith.choices.ancestry import Added, Ancestry, Removed, gaps
from takesmith.choices.lines import Outline, edited_names
from takesmith.choices.sentences import How, Sentences, after_edit
from takesmith.db import choices as stored
from takesmith.db.choices import slot_of
from takesmith.db.database import Database
from takesmith.db.orders import BATCH, STORED_ORDERS, Planned, StoredOrder, add_orders, read_orders
from takesmith.db.scripts import StoredScript
from takesmith.db.sentences import chosen_sentences, shipping_sentences
from takesmith.db.tables import choices, jobs, lines, orders
from takesmith.engine.catalog import MODELS, by_sentence, keeps_sentences
from takesmith.engine.line import Line
from takesmith.engine.order import Order
from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from takesmith.phrases import numbered, some


def keep_sentences(
    db: Database, connection: sa.Connection, job_id: int, script: StoredScript, before: Outline
) -> list[str]:
    """Give the job's edited lines the sentences of their earlier takes. Returns notes for the user.

    What was chosen passes to the new line as its choice, which `apply_choices` then has rendered.
    """
    if not (edited := edited_lines(connection, job_id, before)):
        return []
    ancestry = Ancestry(removed_lines(connection, job_id, script, before))
    gap_of = gaps(script.outline.lines, {line.key for line in before.lines})
    notes, replacements = [], []
    for own in own_orders(connection, edited, ancestry.setups):
        order = Order(own.line, Settings(**own.body))
        if not (own.model in MODELS and keeps_sentences(order)):
            continue
        sizes = (len(sentence.spoken.encode()) for sentence in order.speech.sentences())
        by_wording = dict(zip(order.wordings, sizes, strict=True))
        added = Added(own.setup_id, own.name, gap_of[own.line_key], by_wording)
        sources = ancestry.sources(added, partial(is_usable, own, edited[own.id]))
        if sources and sources[0].sentences.how:
            notes += pass_on_choice(db, connection, own, order.wordings, sources)
        elif sources:
            sentences = mended(own, order.wordings, [each.sentences for each in sources])
            replacements += withdraw_for_mending(connection, own, sentences)
    add_orders(connection, replacements)
    return some(notes)


def is_usable(own: StoredOrder, is_fresh: bool, removed: Removed) -> bool:
    """A take that nobody chose only saves work, so a line that has had a take needs none."""
    return bool(removed.sentences.how) or (is_fresh and removed.model_set == own.model_set)


def removed_lines(
    connection: sa.Connection, job_id: int, script: StoredScript, before: Outline
) -> Iterator[Removed]:
    """Those with a choice, however long ago they went, and the others of the version before."""
    present = {line.key for line in script.outline.lines}
    gone = [line.key for line in before.lines if line.key not in present]
    names = edited_names(before.lines, script.outline.lines) if gone else {}
    gap_of = gaps(before.lines, present)
    chosen = {
        slot: choice
        for slot, choice in stored.script_choices(connection, script.id).items()
        if choice.how and slot[1] not in present
    }
    for slot, choice in chosen.items():
        name, sentences = names.get(slot[1], choice.line_name), chosen_sentences(connection, choice)
        yield Removed(slot, name, gap_of.get(slot[1]), sentences, choice.decided_at)
    if not connection.scalar(sa.select(jobs.c.reuse).filter_by(id=job_id)):
        return
    for start in range(0, len(gone), BATCH):
        which = jobs.c.script_id == script.id, lines.c.key.in_(gone[start : start + BATCH])
        for order, sentences in shipping_sentences(connection, *which):
            if (slot := slot_of(order)) not in chosen:
                name, gap = names.get(order.line_key, order.name), gap_of[order.line_key]
                yield Removed(slot, name, gap, sentences, model_set=order.model_set)


def edited_lines(connection: sa.Connection, job_id: int, before: Outline) -> dict[int, bool]:
    """The own order of each line that is new, and whether the line never had a take.

    A chapter that is rendered apart can have lines that are new to its job alone.
    """
    line, order = lines.alias(), orders.alias()
    is_same = line.c.key == lines.c.key, line.c.setup_id == lines.c.setup_id
    had_take = sa.exists().where(*is_same, order.c.line_id == line.c.id, order.c.take_id > 0)
    had_job = sa.exists().where(*is_same, line.c.id != lines.c.id)
    known = {line.key for line in before.lines}
    query = sa.select(orders.c.id, lines.c.key, had_take, had_job).select_from(orders.join(lines))
    found = connection.execute(query.where(orders.c.job_id == job_id, orders.c.own))
    return {id_: not took for id_, key, took, met in found if key not in known or not (took or met)}


def own_orders(
    connection: sa.Connection, order_ids: Iterable[int], setups: Set[int | None]
) -> Iterator[StoredOrder]:
    """Those of these orders that have one of these setups."""
    ids = list(order_ids) if setups else []
    for start in range(0, len(ids), BATCH):
        query = STORED_ORDERS.where(orders.c.id.in_(ids[start : start + BATCH]))
        found = read_orders(connection, query.order_by(orders.c.id))
        yield from [order for order in found if order.setup_id in setups]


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
    for removed in sources:
        change = choices.update().filter_by(setup_id=removed.slot[0], line_key=removed.slot[1])
        connection.execute(change.values(lapsed=True))  # so that it earns no warning
    earlier = stored.read_choice(connection, slot_of(own))
    own_take = [chosen_sentences(connection, earlier)] if earlier and earlier.how else []
    if earlier and own_take and all(earlier.decided_at > each.decided_at for each in sources):
        return []
    sentences = mended(own, wordings, [*(removed.sentences for removed in sources), *own_take])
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


def withdraw_for_mending(
    connection: sa.Connection, own: StoredOrder, sentences: Sentences
) -> list[tuple[StoredOrder, Planned]]:
    """Delete the order unless it is under way, and return the one that is to take its place."""
    with suppress(InputError):  # the order stays as it is, and reports why it cannot be rendered
        planned = plan_again(own.line, own.body | sentences.settings, own.asked)
        if connection.execute(orders.delete().filter_by(id=own.id).where(stored.IS_IDLE)).rowcount:
            return [(own, replace(planned, take_key=own.take_key))]
    return []
