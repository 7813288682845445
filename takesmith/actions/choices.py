"""Asking for another take of a line, and choosing the one that ships."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field

from takesmith.actions.flags import flagged_lines
from takesmith.actions.planning import plan_again
from takesmith.actions.variants import require_variety
from takesmith.choices.decisions import Decision, Kind, applicable, choice
from takesmith.choices.lines import wording_of
from takesmith.db.choices import has_audio, read_decisions, record, replaced_choices, ship
from takesmith.db.clips import read_clip
from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError, check_queue_cap, get_job
from takesmith.db.orders import Planned, StoredOrder, insert_orders, line_orders, take_orders
from takesmith.db.scripts import lock_script
from takesmith.engine.catalog import model_spec
from takesmith.engine.methods import MethodName
from takesmith.engine.settings import SEEDS
from takesmith.engine.variants import MAX_TAKES
from takesmith.errors import InputError


class Retake(BaseModel):
    """What a retake changes. The voice and the direction default to the shipping take's."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    method: MethodName | None = Field(None, description="How to search.")
    direction: str | None = Field(
        None, max_length=2000, pattern=r"^[^\x00]*$", description="It replaces the line's."
    )
    voice: str | None = Field(None, min_length=1, max_length=1000, description="Another voice.")
    takes: int = Field(1, ge=1, le=MAX_TAKES, description="How many different takes of each line.")

    def applied_to(self, shipping: StoredOrder) -> dict[str, Any]:
        """The settings of the new takes, but for their seeds and variants."""
        if self.voice and shipping.line.voice_text and model_spec(shipping.model).needs_clip:
            raise InputError(
                f"Line {shipping.name} gives the words of its own clip; change both in the script"
            )
        direction = shipping.body.get("take_direction")
        body = shipping.asked.resolved | {
            "voice": self.voice or shipping.body["voice"],
            "take_direction": direction if self.direction is None else self.direction,
        }
        if self.method:
            # What was resolved for the old method would not suit the new one.
            del body["n"], body["exhaustive"]
            body["method"] = self.method
            if "n" in shipping.asked.given:
                body["n"] = shipping.asked.given["n"]
        return body


SAME_AGAIN = Retake()


def retake(
    db: Database,
    job_id: int,
    names: Sequence[str],
    flagged: bool = False,
    how: Retake = SAME_AGAIN,
) -> list[str]:
    """Order more takes of each line, with seeds that it has not had. Returns the lines' ids."""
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
        plan = list(plan_retakes(db, connection, [found[name] for name in names], how))
        for voice in {planned.settings.voice for planned in plan}:
            read_clip(db, voice, job.owner)  # a clip that has been deleted is refused now
        line_ids = {name: orders[0].line_id for name, orders in found.items()}
        insert_orders(connection, job_id, plan, line_ids, job.priority)
        check_queue_cap(connection, job_id)
    return names


def plan_retakes(
    db: Database, connection: sa.Connection, lines: Sequence[Sequence[StoredOrder]], how: Retake
) -> Iterator[Planned]:
    """Record the requests for each line, given as its orders, and plan what meets them."""
    history = read_decisions(connection, lines[0][0].script_id)
    # Equal lines would give equal takes, so they do not use each other's seeds.
    by_wording: dict[str, list[Decision]] = defaultdict(list)
    for key, decisions in history.items():
        by_wording[wording_of(key)] += decisions
    given_out: dict[str, set[int]] = defaultdict(set)
    for orders in lines:
        require_retakeable(orders)
        shipping = next(order for order in orders if order.ships)
        asked, wording = shipping.asked, wording_of(shipping.line_key)
        if not choice(applicable(history.get(shipping.line_key, ()), asked)):
            keep(db, connection, shipping)
        used = {d.body["seed"] for d in applicable(by_wording[wording], asked)}
        # Between equally good takes the last one ships, and that should be the one as directed.
        for variant in (*range(1, how.takes), 0):
            seed = next_seed(asked.resolved["seed"], used | given_out[wording])
            given_out[wording].add(seed)
            body = how.applied_to(shipping) | {"seed": seed, "variant": variant}
            yield plan_retake(db, connection, shipping, body)


def plan_retake(
    db: Database, connection: sa.Connection, shipping: StoredOrder, body: dict[str, Any]
) -> Planned:
    try:
        planned = plan_again(shipping.line, body, shipping.asked)
    except InputError as error:
        raise InputError(f"Line {shipping.name}: {error}") from error
    request = replace(shipping, body=planned.settings.model_dump(mode="json"), take_id=None)
    decision_id = record(db, connection, Kind.RETAKE, request)
    return replace(
        planned,
        ships=False,
        decision_id=decision_id,
        phase=shipping.phase,
        setting=shipping.setting,
    )


def require_retakeable(orders: Sequence[StoredOrder]) -> None:
    first = orders[0]
    if sum(order.ships for order in orders) > 1:
        raise InputError(f"Line {first.name} has several settings, so it cannot be retaken")
    if first.error and not first.take_key:
        raise InputError(f"Line {first.name}: {first.error}")
    require_variety(first.model)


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
