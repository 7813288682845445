"""Asking for another take of a line, choosing the one that ships, and approving it."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field

from takesmith import phrases
from takesmith.actions.flags import flagged_lines
from takesmith.actions.planning import plan_again
from takesmith.actions.variants import require_chance, require_variety
from takesmith.choices.lines import wording_of
from takesmith.choices.sentences import How, Sentences, manner
from takesmith.choices.takes import how_made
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
from takesmith.db.sentences import chosen_sentences, coming_sentences
from takesmith.db.tables import choices, lines
from takesmith.engine.catalog import by_sentence, keeps_sentences, model_spec, varies
from takesmith.engine.methods import MethodName
from takesmith.engine.order import Order
from takesmith.engine.settings import SEEDS, Settings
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
    sentence: int | None = Field(None, ge=1, description="Only this sentence, counting from 1.")

    def applied_to(self, shipping: StoredOrder, said: How | None = None) -> dict[str, Any]:
        """The settings of the new takes, but for their seeds and variants.

        `said` is how the shipping take has a sentence, if only that is said again.
        """
        said = said or shipping.body
        if self.voice and shipping.line.voice_text and model_spec(shipping.model).needs_clip:
            raise InputError(
                f"Line {shipping.name} gives the words of its own clip; change both in the script"
            )
        direction = said.get("take_direction")
        body = shipping.asked.resolved | {
            "voice": self.voice or said.get("voice", shipping.voice),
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
    if how.sentence and (flagged or len(set(names)) != 1):
        raise InputError("A sentence can be named for one line at a time")
    wanted = {name: {how.sentence - 1} if how.sentence else set() for name in names}
    for line in flagged_lines(db, job_id) if flagged else ():
        if line.retake_helps:  # another voice is for the whole line, unless a sentence is named
            wanted.setdefault(line.name, set() if how.voice else line.faulty_sentences())
    with deciding(db, job_id) as connection:
        found = line_orders(connection, job_id, list(wanted))
        retaken = [(found[name], numbers) for name, numbers in wanted.items()]
        added = list(plan_retakes(db, connection, retaken, how))
        for voice, owner in {(how.voice or plan.settings.voice, o.owner) for o, plan in added}:
            read_clip(db, voice, owner)  # a clip that has been deleted is refused now
        add_orders(connection, added)
        if added:
            check_queue_cap(connection, job_id)
    return list(wanted)


def plan_retakes(
    db: Database,
    connection: sa.Connection,
    retaken: Sequence[tuple[Sequence[StoredOrder], Set[int]]],
    how: Retake,
) -> Iterator[tuple[StoredOrder, Planned]]:
    """Each line is given as its orders, and the sentences to say again if that is not all of them.

    A retake's number is how far its seed is from the first.
    """
    counted = sa.select(*choices.c["setup_id", "line_key", "retakes"]).where(
        choices.c.setup_id.in_({orders[0].setup_id for orders, _ in retaken}), choices.c.retakes > 0
    )
    # Equal lines would give equal takes, so they count their retakes together.
    counts = connection.execute(counted.order_by(choices.c.retakes))
    last = Counter({(setup_id, wording_of(key)): n for setup_id, key, n in counts})
    for orders, numbers in retaken:
        shipping = next(order for order in orders if order.ships)
        require_variety(shipping.model)
        if how.takes > 1 or how.applied_to(shipping) == SAME_AGAIN.applied_to(shipping):
            require_chance(how.applied_to(shipping)["method"])
        keep(db, connection, shipping)
        sentences = sentences_to_keep(connection, shipping, numbers, is_named=bool(how.sentence))
        equals, first = (
            (shipping.setup_id, wording_of(shipping.line_key)),
            shipping.asked.resolved["seed"],
        )
        used = {order.body["seed"] for order in orders}
        # Between equally good takes the last one ships, and that should be the one as directed.
        for variant in (*range(1, how.takes), 0):
            number = next(n for n in count(last[equals] + 1) if (first + n) % SEEDS not in used)
            last[equals] = number
            chance = {"seed": (first + number) % SEEDS, "variant": variant}
            try:
                if sentences:
                    body = mended_settings(shipping, sentences, numbers, how, chance)
                else:
                    body = how.applied_to(shipping) | chance
                planned = plan_again(shipping.line, body, shipping.asked)
            except InputError as error:
                raise InputError(f"Line {shipping.name}: {error}") from error
            yield shipping, replace(planned, own=False, retake=number)
        stored.save_choice(
            db, connection, slot_of(shipping), line_name=shipping.name, retakes=number
        )


def sentences_to_keep(
    connection: sa.Connection, shipping: StoredOrder, numbers: Set[int], is_named: bool
) -> Sentences | None:
    """The take to mend, or None if the line is to be said whole."""
    if not (numbers or shipping.body.get("sentences")):
        return None
    order = Order(shipping.line, Settings(**shipping.body))
    if max(numbers, default=0) >= (size := len(order.wordings)):
        raise InputError(f"Line {shipping.name} has only {phrases.count(size, 'sentence')}")
    choice = stored.read_choice(connection, slot_of(shipping))
    if choice and choice.how and keeps_sentences(order):
        sentences = chosen_sentences(connection, choice)
        # A retake of the whole line may be about to replace all of them.
        if (coming_sentences(connection, choice) or sentences).wordings == order.wordings:
            return sentences
    if is_named and size > 1:
        why = "has no finished take whose sentences are known"
        why = why if keeps_sentences(order) else "has a set length, and so is said in one piece"
        raise InputError(f"Line {shipping.name} {why}. Retake the whole line.")
    return None


def mended_settings(
    shipping: StoredOrder, sentences: Sentences, numbers: Set[int], how: Retake, chance: How
) -> dict[str, Any]:
    """Each sentence keeps its own voice and direction, and so does the line if any is kept."""
    hows, every = {}, range(len(sentences.plans))
    for number in numbers or every:
        body = how.applied_to(shipping, sentences.plans[number].how) | chance
        settings = plan_again(shipping.line, body, shipping.asked).settings
        hows[number] = how_made(settings.model_dump(mode="json"))
    if len(hows) == len(every):
        whole = how.applied_to(shipping) | chance
        if all(manner(each) == manner(whole) for each in hows.values()):
            return whole
        sentences = replace(sentences, how=how_made(whole))
    mended = sentences.said_again(hows, shipping.line.direction, by_sentence(shipping.model))
    return shipping.asked.resolved | mended.settings | {"seed": chance["seed"]}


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
