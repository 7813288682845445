"""Asking for another take of a line, choosing the one that ships, and approving it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field

from takesmith.actions.flags import flagged_lines
from takesmith.actions.planning import plan_again
from takesmith.actions.variants import require_chance, require_variety
from takesmith.choices.lines import wording_of
from takesmith.db import choices as stored
from takesmith.db.choices import audio_checksum, slot_of
from takesmith.db.clips import read_clip
from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError, check_queue_cap, require_job
from takesmith.db.orders import (
    Planned,
    StoredOrder,
    add_orders,
    line_orders,
    shipping_order,
    take_orders,
)
from takesmith.db.scripts import lock_script
from takesmith.db.tables import choices, lines
from takesmith.engine.catalog import model_spec, varies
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


@contextmanager
def deciding(db: Database, job_id: int) -> Iterator[sa.Connection]:
    """A transaction that holds the lock on the choices of the job's script."""
    require_job(db, job_id, None)
    with db.write() as connection:
        lock_script(connection, job_id)
        if not connection.scalar(sa.select(lines.c.setup_id).filter_by(job_id=job_id).limit(1)):
            raise InputError(f"Job {job_id} is a study, so its takes cannot be changed or chosen")
        yield connection


def retake(
    db: Database,
    job_id: int,
    names: Sequence[str],
    flagged: bool = False,
    how: Retake = SAME_AGAIN,
) -> list[str]:
    """Order more takes of each line, with seeds that it has not had. Returns the lines' ids."""
    if flagged:
        names = [*names, *(line.name for line in flagged_lines(db, job_id) if line.retake_helps)]
    names = list(dict.fromkeys(names))
    with deciding(db, job_id) as connection:
        found = line_orders(connection, job_id, names)
        added = list(plan_retakes(db, connection, [found[name] for name in names], how))
        for voice, owner in {(planned.settings.voice, order.owner) for order, planned in added}:
            read_clip(db, voice, owner)  # a clip that has been deleted is refused now
        add_orders(connection, added)
        if added:
            check_queue_cap(connection, job_id)
    return names


def plan_retakes(
    db: Database, connection: sa.Connection, retaken: Sequence[Sequence[StoredOrder]], how: Retake
) -> Iterator[tuple[StoredOrder, Planned]]:
    """Each line is given as its orders. A retake's number is how far its seed is from the first."""
    counted = sa.select(*choices.c["setup_id", "line_key", "retakes"]).where(
        choices.c.setup_id.in_({orders[0].setup_id for orders in retaken}), choices.c.retakes > 0
    )
    # Equal lines would give equal takes, so they count their retakes together.
    counts = connection.execute(counted.order_by(choices.c.retakes))
    last = Counter({(setup_id, wording_of(key)): n for setup_id, key, n in counts})
    for orders in retaken:
        shipping = next(order for order in orders if order.ships)
        require_variety(shipping.model)
        if how.takes > 1 or how.applied_to(shipping) == SAME_AGAIN.applied_to(shipping):
            require_chance(how.applied_to(shipping)["method"])
        keep(db, connection, shipping)
        equals, first = (
            (shipping.setup_id, wording_of(shipping.line_key)),
            shipping.asked.resolved["seed"],
        )
        used = {order.body["seed"] for order in orders}
        # Between equally good takes the last one ships, and that should be the one as directed.
        for variant in (*range(1, how.takes), 0):
            number = next(n for n in count(last[equals] + 1) if (first + n) % SEEDS not in used)
            last[equals] = number
            body = how.applied_to(shipping) | {"seed": (first + number) % SEEDS, "variant": variant}
            try:
                planned = plan_again(shipping.line, body, shipping.asked)
            except InputError as error:
                raise InputError(f"Line {shipping.name}: {error}") from error
            yield shipping, replace(planned, own=False, retake=number)
        stored.save_choice(
            db, connection, slot_of(shipping), line_name=shipping.name, retakes=number
        )


def keep(db: Database, connection: sa.Connection, shipping: StoredOrder) -> None:
    """The take that the user has heard stays until a retake replaces it, even over an upgrade."""
    choice = stored.read_choice(connection, slot_of(shipping))
    if not (choice and choice.how) and audio_checksum(connection, shipping.take_id):
        stored.choose_take(db, connection, shipping, shipping.take_id)


def choose(db: Database, job_id: int, take_id: int, name: str | None = None) -> str:
    """Make this take the one that its line ships, in every job of the script. Returns its id."""
    with deciding(db, job_id) as connection:
        order = order_with_take(connection, job_id, take_id, name)
        require_variety(order.model)
        stored.overrule_retakes(connection, slot_of(order))
        stored.choose_take(db, connection, order, take_id)
    return order.name


def approve(db: Database, job_id: int, takes: dict[str, int | None]) -> None:
    """Approve a take of each line, or with None the one that it ships.

    It is chosen as well, so that no upgrade or unfinished retake replaces it.
    """
    with deciding(db, job_id) as connection:
        for name, take_id in takes.items():
            take_id = (
                shipping_order(connection, job_id, name).take_id if take_id is None else take_id
            )
            if take_id is None:
                raise InputError(f"Line {name} has no take yet")
            order = order_with_take(connection, job_id, take_id, name)
            if varies(order.model):  # a recording that is replaced must not stay
                stored.overrule_retakes(connection, slot_of(order))
                stored.choose_take(db, connection, order, take_id)
            stored.decide(
                db, connection, order, approved_sha256=audio_checksum(connection, take_id)
            )


def withdraw_approval(db: Database, job_id: int, name: str) -> None:
    """The line keeps the take that it ships."""
    with deciding(db, job_id) as connection:
        order = shipping_order(connection, job_id, name)
        if stored.read_choice(connection, slot_of(order)):
            stored.decide(db, connection, order, approved_sha256=None)


def order_with_take(
    connection: sa.Connection, job_id: int, take_id: int, name: str | None
) -> StoredOrder:
    found = [o for o in take_orders(connection, job_id, take_id) if name in (None, o.name)]
    if not found:
        raise NotFoundError(f"{f'Line {name}' if name else f'Job {job_id}'} has no take {take_id}")
    if len(names := sorted({order.name for order in found})) > 1:
        raise InputError(f"Take {take_id} serves the lines {', '.join(names)}; name one")
    if not audio_checksum(connection, take_id):
        raise InputError(f"The audio of take {take_id} was deleted, so it cannot ship")
    return found[0]
