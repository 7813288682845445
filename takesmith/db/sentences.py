"""The sentences of the takes that lines ship."""

from collections.abc import Iterator
from dataclasses import replace

import sqlalchemy as sa

from takesmith.choices.sentences import Sentences
from takesmith.choices.takes import REMAKE
from takesmith.db.choices import HAS_AUDIO, lines_in
from takesmith.db.jobs import UNFINISHED
from takesmith.db.orders import STORED_ORDERS, StoredOrder, read_orders
from takesmith.db.places import sentences_of
from takesmith.db.tables import orders, takes


def chosen_sentences(connection: sa.Connection, choice: sa.Row) -> Sentences:
    """Those of the chosen take, or of a retake of some of them that is still to come."""
    chosen, coming = _of_chosen_take(connection, choice), coming_sentences(connection, choice)
    if not (coming and coming.plans):
        return chosen
    levels = dict(zip(chosen.checksums, chosen.levels, strict=True)) | {"": None}
    return replace(coming, levels=[levels.get(checksum) for checksum in coming.checksums])


def coming_sentences(connection: sa.Connection, choice: sa.Row) -> Sentences | None:
    """Those of the latest unfinished retake. It has no plans if it is of the whole line."""
    is_open = orders.c.retake > max(REMAKE, choice.won_by), orders.c.state.in_(UNFINISHED)
    query = STORED_ORDERS.where(lines_in((choice.setup_id, choice.line_key)), *is_open)
    latest = list(read_orders(connection, query.order_by(orders.c.retake.desc()).limit(1)))
    return Sentences.of_order(latest[0].body) if latest else None


def _of_chosen_take(connection: sa.Connection, choice: sa.Row) -> Sentences:
    query = sa.select(takes.c.sentences, takes.c.pcm_sha256).filter_by(id=choice.take_id)
    if not (take := connection.execute(query.where(HAS_AUDIO)).first()):
        return Sentences.of_order(choice.how)
    is_approved = choice.approved_sha256 == take.pcm_sha256
    return Sentences.of_take(choice.take_id, sentences_of(take.sentences), choice.how, is_approved)


def shipping_sentences(
    connection: sa.Connection, *which: sa.ColumnElement[bool]
) -> Iterator[tuple[StoredOrder, Sentences]]:
    """The latest own take of each of these lines, which nobody has chosen."""
    query = STORED_ORDERS.join(takes, takes.c.id == orders.c.take_id)
    query = query.where(*which, orders.c.own, HAS_AUDIO).order_by(orders.c.id)
    said = query.with_only_columns(takes.c.id, takes.c.sentences)
    by_take = dict(connection.execute(said).all())
    latest = {(o.setup_id, o.line_key): o for o in read_orders(connection, query)}
    for order in latest.values():
        if order.take_id:
            found = sentences_of(by_take[order.take_id])
            yield order, Sentences.of_take(order.take_id, found, None, approved=False)
