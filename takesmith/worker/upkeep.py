"""The chores that go on beside rendering: heartbeats, the sweep, and deleting expired jobs."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from takesmith.db import leases, workers
from takesmith.db.cleanup import delete_expired
from takesmith.db.database import Database, DatabaseUnavailableError
from takesmith.db.leases import Claim, Claimant
from takesmith.errors import TakesmithError

log = logging.getLogger(__name__)

HEARTBEAT_S = 1.0  # also how soon a worker learns that its order was cancelled
SWEEP_S = 5.0
EXPIRY_S = 30.0


class LeaseLostError(TakesmithError):
    def __init__(self) -> None:
        super().__init__("cancelled or taken over")


@contextmanager
def in_background(work: Callable[[threading.Event], None]) -> Iterator[None]:
    """Run `work` on a thread. It must return once its event is set, at the end of the block."""
    stop = threading.Event()
    thread = threading.Thread(target=work, args=(stop,), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def every(interval_s: float, chore: Callable[[], None]) -> AbstractContextManager[None]:
    """Repeat a chore on a thread of its own. A chore that fails is tried again next time."""

    def repeat(stop: threading.Event) -> None:
        while not stop.wait(interval_s):
            try:
                chore()
            except DatabaseUnavailableError as error:
                log.warning("%s", error)
            except Exception:
                log.exception("Upkeep failed")

    return in_background(repeat)


class HeldClaims:
    """The claims that a worker holds at one time. It may claim an order again that it has lost."""

    def __init__(self, db: Database, lease_s: float) -> None:
        self.db = db
        self.lease_s = lease_s
        self.claims: dict[tuple[int, int], Claim] = {}  # by order and attempt, as is the next
        self.lost: set[tuple[int, int]] = set()

    @property
    def keys(self) -> set[str]:
        return {claim.take_key for claim in self.claims.values()}

    def add(self, *claims: Claim) -> None:
        self.claims.update(((claim.id, claim.attempt), claim) for claim in claims)

    def drop(self, claim: Claim) -> None:
        del self.claims[claim.id, claim.attempt]

    def check(self, claim: Claim) -> None:
        if (claim.id, claim.attempt) in self.lost:
            raise LeaseLostError

    def renew(self) -> None:
        claims = self.claims.copy()
        renewed = leases.renew(self.db, list(claims.values()), self.lease_s)
        self.lost |= {key for key, claim in claims.items() if claim.id not in renewed}


@contextmanager
def keeping_leases(db: Database, lease_s: float) -> Iterator[HeldClaims]:
    """Renew the leases of the claims, and hand back those that are still held at the end."""
    held = HeldClaims(db, lease_s)
    try:
        with every(min(HEARTBEAT_S, lease_s / 5), held.renew):
            yield held
    finally:
        if held.claims:
            with suppress(DatabaseUnavailableError):  # then the leases run out by themselves
                leases.hand_back(db, leases.is_held(*held.claims.values()))


@contextmanager
def registered(
    db: Database, claimant: Claimant, device: str, after_sweep: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Stay on the list of workers, and sweep. Every worker does, so nothing else has to run."""

    def chore() -> None:
        workers.announce(db, claimant, device)
        if count := leases.sweep(db):
            log.warning("Took back %d orders whose leases ran out", count)
        after_sweep()

    chore()
    try:
        with (
            every(min(SWEEP_S, claimant.lease_s / 5), chore),
            every(EXPIRY_S, lambda: delete_expired(db)),
        ):
            yield
    finally:
        workers.sign_off(db, claimant.name)
