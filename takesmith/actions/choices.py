"""Asking for another take of a line, and choosing the one that ships."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import sqlalchemy as sa

from takesmith.actions.flags import flagged_lines
from takesmith.actions.planning import plan_again
from takesmith.choices.decisions import Decision, Kind, applicable, choice
from takesmith.choices.lines import wording_of
from takesmith.db.choices import has_audio, read_decisions, record, replaced_choices, ship
from takesmith.db.clips import read_clip
from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError, get_job
from takesmith.db.orders import Planned, StoredOrder, insert_orders, line_orders, take_orders
from takesmith.db.scripts import lock_script
from takesmith.engine import catalog
from takesmith.engine.settings import SEEDS
from takesmith.errors import InputError


def retake(db: Database, job_id: int, names: Sequence[str], flagged: bool = False) -> list[str]:
    """Order one more take of each line, with a seed that it has not had. Returns the lines' ids."""
    job = get_job(db, job_id)
    if flagged:
        names = [*names, *(line.name for line in flagged_lines(db, job_id) if line.retake_helps)]
    names = list(dict.fromkeys(names))
    if not names:
        return []
    with db.write() as connection:
        lock_script(connection, job_id)
        found = line_orders(connection, job_id, names)
        if missing := [name for name in names if name not in found]:
            raise NotFoundError(f"Job {job_id} has no line {', '.join(missing)}")
        for voice in {orders[0].voice for orders in found.values()}:
            read_clip(db, voice, job.owner)  # a clip that has been deleted is refused now
        plan = list(plan_retakes(db, connection, [found[name] for name in names]))
        line_ids = {name: orders[0].line_id for name, orders in found.items()}
        insert_orders(connection, job_id, plan, line_ids, job.priority)
    return names


def plan_retakes(
    db: Database, connection: sa.Connection, lines: Sequence[Sequence[StoredOrder]]
) -> Iterator[Planned]:
    """Record the request for each line, given as its orders, and plan the order that meets it."""
    history = read_decisions(connection, lines[0][0].script_id)
    # Equal lines would give equal takes, so they do not use each other's seeds.
    by_wording: dict[str, list[Decision]] = defaultdict(list)
    for key, decisions in history.items():
        by_wording[wording_of(key)] += decisions
    given_out: dict[str, set[int]] = defaultdict(set)
    for orders in lines:
        first = orders[0]
        require_retakeable(orders)
        if not choice(applicable(history.get(first.line_key, ()), first.asked)):
            keep(db, connection, next(order for order in orders if order.ships))
        wording, body = wording_of(first.line_key), first.asked.resolved
        used = {d.body["seed"] for d in applicable(by_wording[wording], first.asked)}
        seed = next_seed(body["seed"], used | given_out[wording])
        given_out[wording].add(seed)
        request = replace(first, body=body | {"seed": seed}, take_id=None)
        line = first.line.model_copy(update={"voice": body["voice"]})
        planned = plan_again(line, request.body, first.asked)
        decision_id = record(db, connection, Kind.RETAKE, request)
        yield replace(
            planned, ships=False, decision_id=decision_id, phase=first.phase, setting=first.setting
        )


def require_retakeable(orders: Sequence[StoredOrder]) -> None:
    first = orders[0]
    if sum(order.ships for order in orders) > 1:
        raise InputError(f"Line {first.name} has several settings, so it cannot be retaken")
    if first.error and not first.take_key:
        raise InputError(f"Line {first.name}: {first.error}")
    require_variety(first.model)


def require_variety(model: str) -> None:
    if not catalog.varies(model):
        raise InputError(f"The model {model} gives only one take of a line")


def keep(db: Database, connection: sa.Connection, shipping: StoredOrder) -> None:
    """The take that the user has heard stays until a retake replaces it, even over an upgrade."""
    if has_audio(connection, shipping.take_id):
        ship(connection, shipping, record(db, connection, Kind.KEPT, shipping))


def next_seed(first: int, used: set[int]) -> int:
    return next(seed % SEEDS for seed in count(first + 1) if seed % SEEDS not in used)


def choose(db: Database, job_id: int, take_id: int, name: str | None = None) -> str:
    """Make this take the one that its line ships, in every job of the script. Returns its id."""
    get_job(db, job_id)
    with db.write() as connection:
        lock_script(connection, job_id)
        found = [o for o in take_orders(connection, job_id, take_id) if name in (None, o.name)]
        if not found:
            raise NotFoundError(
                f"{f'Line {name}' if name else f'Job {job_id}'} has no take {take_id}"
            )
        if len(names := sorted({order.name for order in found})) > 1:
            raise InputError(f"Take {take_id} serves the lines {', '.join(names)}; name one")
        require_variety(found[0].model)
        if not has_audio(connection, take_id):
            raise InputError(f"The audio of take {take_id} was deleted, so it cannot ship")
        ship(connection, found[0], record(db, connection, Kind.CHOSEN, found[0]))
    return names[0]


def choice_warnings(db: Database, job_id: int) -> list[str]:
    """Name each line that ships something other than the audio that the user chose."""
    return [
        f"Line {name}: the audio of the take that you chose was deleted, and it came out "
        "differently when rendered again. Listen to it, then choose it or retake it."
        for name in replaced_choices(db, job_id)
    ]
