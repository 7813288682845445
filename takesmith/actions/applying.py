"""Applying a script's choices to one of its jobs, and naming those that no longer apply."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from textwrap import shorten

import sqlalchemy as sa

from takesmith.actions.planning import plan_again
from takesmith.choices.lines import Outline, edited_names
from takesmith.choices.takes import REMAKE
from takesmith.db.choices import (
    HAS_AUDIO,
    HAS_CHOSEN,
    IS_IDLE,
    chosen_lines,
    lines_in,
    list_chosen_takes,
    list_takes,
    script_choices,
    slot_of,
)
from takesmith.db.jobs import UNFINISHED
from takesmith.db.orders import STORED_ORDERS, add_orders, read_orders
from takesmith.db.results import CHOICE_OF_LINE, SHIPS
from takesmith.db.reuse import drop_repeated_takes, is_coloured
from takesmith.db.scripts import StoredScript
from takesmith.db.tables import choices, jobs, lines, orders, settings, setups, takes
from takesmith.errors import InputError

QUOTED = 20  # when more lines than this are named, their text is left out
EDITED = "the line or a pronunciation in it was changed or removed"
RECAST = "the voice or the settings changed"


def apply_choices(connection: sa.Connection, job_id: int, sound: str | None) -> None:
    """Give the job the orders that its lines' choices call for. Repeating it changes nothing."""
    if not connection.scalar(chosen_lines(job_id, lines.c.id).limit(1)):
        return
    job = connection.execute(jobs.select().filter_by(id=job_id)).one()
    if job.reuse:
        list_takes(connection, takes_of_other_versions(job))
    list_chosen_takes(connection, lines.c.job_id == job_id)
    drop_repeated_takes(connection, orders.c.job_id == job_id)
    if job.reuse:
        spare_chosen_lines(connection, job)
    remake_lost_takes(connection, job_id, sound)
    wait_for_retakes(connection, job)


def takes_of_other_versions(job: sa.Row) -> sa.Subquery:
    """A line that was decided on keeps all its takes, so that the user can go back to one."""
    held = (
        sa.select(choices.c.setup_id, choices.c.line_key, orders.c.take_id)
        .add_columns(sa.func.max(orders.c.settings_id).label("settings_id"))
        .select_from(setups.join(choices).join(lines, CHOICE_OF_LINE).join(orders))
        .join(takes, takes.c.id == orders.c.take_id)
        .where(setups.c.script_id == job.script_id, HAS_AUDIO, ~orders.c.freed)
        .group_by(choices.c.setup_id, choices.c.line_key, orders.c.take_id)
        .subquery()
    )
    is_same_line = (lines.c.setup_id == held.c.setup_id) & (lines.c.key == held.c.line_key)
    query = sa.select(lines.c.id, held.c.take_id, settings.c.body).select_from(held)
    query = query.join(lines, is_same_line).join(settings, settings.c.id == held.c.settings_id)
    return query.where(lines.c.job_id + 0 == job.id).subquery()


def spare_chosen_lines(connection: sa.Connection, job: sa.Row) -> None:
    """A chosen take becomes the job's own, unless the line needs that one as an alternate."""
    ships = sa.select(SHIPS).where(lines.c.id == orders.c.line_id).correlate_except(lines)
    chosen = sa.select(orders.c.line_id, orders.c.id)
    chosen = chosen.where(orders.c.job_id == job.id, ~orders.c.own, ships.scalar_subquery())
    seeds = sa.select(sa.func.count(settings.c.seed.distinct())).select_from(orders.join(settings))
    for line_id, order_id in connection.execute(chosen).all():
        of_line = seeds.where(orders.c.line_id == line_id)
        if job.takes > 1 and connection.scalar(of_line) <= job.takes:
            continue
        needless = orders.delete().filter_by(line_id=line_id, own=True).where(IS_IDLE)
        if connection.execute(needless).rowcount:
            connection.execute(orders.update().filter_by(id=order_id).values(own=True))


def remake_lost_takes(connection: sa.Connection, job_id: int, sound: str | None) -> None:
    """Order again each chosen take that is gone, or is left only in a file of another sound."""
    lost = chosen_lines(job_id, lines.c.id, choices.c.how, choices.c.take_id)
    lost = lost.outerjoin(takes, takes.c.id == choices.c.take_id)
    lost = lost.where(HAS_CHOSEN, choices.c.take_id.is_(None) | is_coloured(sound))
    for line_id, how, copy_id in connection.execute(lost).all():
        found = list(read_orders(connection, STORED_ORDERS.where(orders.c.line_id == line_id)))
        own = next(order for order in found if order.own)
        with suppress(InputError):  # `choice_warnings` names a line whose take cannot be made
            planned = plan_again(own.line, own.asked.resolved | how, own.asked)
            tried = [order for order in found if order.take_key == planned.take_key]
            if any(copy_id or order.retake == REMAKE for order in tried):
                continue
            if not copy_id:
                connection.execute(orders.delete().where(orders.c.id == own.id, IS_IDLE))
                connection.execute(orders.update().filter_by(id=own.id).values(own=False))
            add_orders(connection, [(own, replace(planned, own=not copy_id, retake=REMAKE))])


def wait_for_retakes(connection: sa.Connection, job: sa.Row) -> None:
    """A retake that an earlier version has not finished may change what this one ships."""
    is_open = (
        orders.c.retake.is_not(None),
        orders.c.retake != REMAKE,
        orders.c.state.in_(UNFINISHED),
    )
    query = STORED_ORDERS.where(jobs.c.script_id == job.script_id, *is_open)
    for retake in list(read_orders(connection, query.order_by(orders.c.id))):
        of_line = STORED_ORDERS.where(lines_in(slot_of(retake)), lines.c.job_id + 0 == job.id)
        found = list(read_orders(connection, of_line))
        if found and all(order.retake != retake.retake for order in found):
            with suppress(InputError):  # its own job reports why it cannot be rendered
                planned = plan_again(found[0].line, retake.body, found[0].asked)
                add_orders(
                    connection, [(found[0], replace(planned, own=False, retake=retake.retake))]
                )


def name_lapses(
    connection: sa.Connection, job_id: int, script: StoredScript, before: Outline
) -> list[str]:
    """Name, once, each line whose choice does not hold in this job."""
    made = {slot: c for slot, c in script_choices(connection, script.id).items() if c.how}
    if not made:
        return []
    of_job = sa.select(lines.c.key, lines.c.setup_id).filter_by(job_id=job_id)
    setup_of = dict(connection.execute(of_job).all())
    names = {line.key: line.name for line in script.outline.lines}
    elsewhere = {name for key, name in names.items() if key not in setup_of}
    edited = edited_names(before.lines, script.outline.lines) if elsewhere else {}
    lapsed = {}
    for (setup_id, key), choice in made.items():
        if key not in names and edited.get(key, choice.line_name) in elsewhere:
            continue  # its chapter's job may yet keep its sentences
        is_lapsed = key not in names or (key in setup_of and (setup_of[key], key) not in made)
        if is_lapsed != choice.lapsed and (is_lapsed or setup_of.get(key) == setup_id):
            change = choices.update().filter_by(setup_id=setup_id, line_key=key)
            connection.execute(change.values(lapsed=is_lapsed))
            if is_lapsed:
                lapsed[key] = choice.line_name
    return describe_lapses(connection, lapsed, before, script.outline) if lapsed else []


def describe_lapses(
    connection: sa.Connection, lapsed: dict[str, str], old: Outline, new: Outline
) -> list[str]:
    """`lapsed` has the id that each line had when its take was chosen, by its key."""
    names = lapsed | {line.key: line.name for line in (*old.lines, *new.lines)}
    edited, present = edited_names(old.lines, new.lines), {line.key for line in new.lines}
    by_reason = defaultdict(list)
    for key in lapsed:
        text = len(lapsed) <= QUOTED and connection.scalar(
            sa.select(lines.c.text).filter_by(key=key).limit(1)
        )
        notes = [f'"{shorten(text, 40, placeholder="…")}"'] if text else []
        notes += [f"now {edited[key]}"] if edited.get(key, names[key]) != names[key] else []
        described = f"{names[key]} ({', '.join(notes)})" if notes else names[key]
        by_reason[RECAST if key in present else EDITED].append(described)
    return [
        f"Your choice of take no longer applies to line{'s' * (len(named) > 1)} "
        f"{', '.join(sorted(named))}: {reason}"
        for reason, named in by_reason.items()
    ]
