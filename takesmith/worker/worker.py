"""The one path from a waiting order to a stored take, with a broker or without."""

import logging
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from takesmith.db import leases
from takesmith.db.database import Database, DatabaseUnavailableError
from takesmith.db.delays import delay
from takesmith.db.leases import Claim, Claimant
from takesmith.db.live import record_commit
from takesmith.db.orders import to_order
from takesmith.db.workers import loading, refuse
from takesmith.engine import keys
from takesmith.engine.models.protocol import ModelBusyError
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.engine.take import Pcm, Take
from takesmith.environment import Environment
from takesmith.errors import ModelUnavailableError, TakesmithError
from takesmith.worker import rendering
from takesmith.worker.calibration import CALIBRATION, calibrate
from takesmith.worker.options import WorkerOptions
from takesmith.worker.upkeep import HeldClaims, LeaseLostError, keeping_leases
from takesmith.worker.watchdog import Watchdog, stack_file

if TYPE_CHECKING:
    from takesmith.engine.renderer import Renderer, Watch

log = logging.getLogger(__name__)
T = TypeVar("T")

MAX_REASON_CHARS = 2000
PATIENCE_S = 2.0  # a line waits this long for a busy model, and then makes way for other work
MOST_DELAYED = 256  # lines whose replies are kept meanwhile
# For this long, each line that ends is replaced, so that no core waits for a batch's last line.
TOP_UP_S = 60
TIMED_TOP_UP_S = 8  # a study's settings take turns, so that a slow spell falls on all of them


@dataclass
class Worker:
    env: Environment
    db: Database
    runtime: Runtime
    claimant: Claimant
    # It runs only once the models are loaded, since a download can take any time.
    watchdog: Watchdog | None = None
    # Set by an error that may outlast its line. The process should then be replaced.
    damaged: bool = False
    _model_sets: set[str] = field(default_factory=set)  # that it has loaded before
    _replies: dict[int, dict] = field(default_factory=dict)  # by order; see `Watch.replies`

    @cached_property
    def renderer(self) -> "Renderer":
        """Made on first use: a job whose takes all exist imports no model code."""
        return rendering.new_renderer(self.runtime)

    def warm_up(self) -> None:
        """On a GPU, where loading and capturing graphs take minutes, do both before any claim."""
        if self.runtime.device == "cpu":
            return
        for model in self.claimant.models:
            try:
                self.renderer.load(Settings(model=model))
            except TakesmithError as error:  # a job may yet bring its own folder or voice
                log.warning("Did not warm up %s: %s", model, error)

    def step(self) -> bool:
        """Claim the next batch of orders and see it through. False if nothing was waiting."""
        first = leases.claim_next(self.db, self.claimant)
        if first is None:
            return False
        with keeping_leases(self.db, self.claimant.lease_s) as held:
            held.add(first)
            try:
                self.render(held, self.gather(held, first))
            except Exception as error:
                for claim in list(held.claims.values()):
                    self.give_up(held, claim, error)
            finally:
                if self.watchdog:
                    self.watchdog.stop()
        return True

    def note_progress(self) -> None:
        if self.watchdog:
            self.watchdog.restart()

    def gather(self, held: HeldClaims, first: Claim) -> list[tuple[Claim, Order]]:
        """Claim as many orders as it pays to render beside the first, and load their models."""
        batch = self.prepare(held, first)
        if batch:
            settings, is_new = batch[0][1].settings, first.model_set not in self._model_sets
            with loading(self.db, self.claimant.name, first.model) if is_new else nullcontext():
                batch += self.claim_beside(held, first, self.renderer.batch_lines(settings) - 1)
                orders = [order for _, order in batch]
                self.renderer.load(settings, self.renderer.spreads(orders, first.live))
            self._model_sets.add(first.model_set)
        return batch

    def claim_beside(self, held: HeldClaims, first: Claim, room: int) -> list[tuple[Claim, Order]]:
        held.add(*(more := leases.claim_more(self.db, self.claimant, first, room, held.keys)))
        return self.prepare(held, *more)

    def prepare(self, held: HeldClaims, *claims: Claim) -> list[tuple[Claim, Order]]:
        """The orders among these that need rendering."""
        batch = []
        for claim in claims:
            try:
                if leases.finish_by_reuse(self.db, claim):
                    held.drop(claim)
                else:
                    batch.append((claim, to_order(self.db, claim)))
            except TakesmithError as error:
                self.give_up(held, claim, error)
        return batch

    def render(self, held: HeldClaims, batch: list[tuple[Claim, Order]]) -> None:
        if not batch:
            return
        first, size = batch[0][0], len(batch)
        claims, orders = [claim for claim, _ in batch], [order for _, order in batch]
        watches = [self.watch(held, claim) for claim in claims]
        timed = any(claim.setting for claim, _ in batch)  # a benchmark's speed needs a yardstick
        yardstick = {CALIBRATION: calibrate(self.runtime.threads)} if timed else {}
        ends = time.monotonic() + (TIMED_TOP_UP_S if timed else TOP_UP_S)
        tops_up = size > 1 and self.renderer.spreads(orders, first.live)
        self.note_progress()
        for index, outcome in self.renderer.render_many(orders, watches):
            claim, order = claims[index], orders[index]
            orders[index] = replace(order, earlier={})  # or a long step would hold all that audio
            if isinstance(outcome, Exception):
                self.give_up(held, claim, outcome)
            else:
                take = replace(outcome, measures=outcome.measures | yardstick)
                self.store(held, claim, order, take)
            self.note_progress()
            if tops_up and not self.damaged and time.monotonic() < ends:
                more = self.claim_beside(held, first, size - len(held.claims))
                claims += [claim for claim, _ in more]
                orders += [order for _, order in more]
                watches += [self.watch(held, claim) for claim, _ in more]

    def watch(self, held: HeldClaims, claim: Claim) -> "Watch":
        from takesmith.engine.renderer import Watch

        start, waited_s = 0, 0.0

        def on_commit(pcm: Pcm, rate: int) -> None:
            nonlocal start
            self.retrying(record_commit, claim.id, claim.attempt, start, pcm, rate)
            start += len(pcm)

        def checkpoint() -> None:
            self.note_progress()
            held.check(claim)

        def on_delay(busy: ModelBusyError) -> None:
            nonlocal waited_s
            waited_s += busy.wait_s
            if waited_s > PATIENCE_S:
                self._replies[claim.id] = replies
                if len(self._replies) > MOST_DELAYED:
                    del self._replies[next(iter(self._replies))]
                raise busy

        replies = self._replies.pop(claim.id, {})
        return Watch(on_commit if claim.live else None, checkpoint, on_delay, replies)

    def store(self, held: HeldClaims, claim: Claim, order: Order, take: Take) -> None:
        # The key is worked out again, since what was loaded may not be what the submitter saw.
        if self.retrying(leases.finish, claim, take, keys.take_key(order, take.versions)):
            log.info("%s: %.1f s of audio", describe(claim), take.audio_s)
            held.drop(claim)
        else:
            self.give_up(held, claim, LeaseLostError())

    def give_up(self, held: HeldClaims, claim: Claim, error: Exception) -> None:
        """End an attempt that gave no take. Only an unexplained error earns another try."""
        if isinstance(error, DatabaseUnavailableError):
            raise error
        attempt, why = leases.is_held(claim), reason(error)
        explained = isinstance(error, TakesmithError)
        log.info("%s: %s", describe(claim), why, exc_info=None if explained else error)
        if isinstance(error, ModelBusyError):
            self.retrying(delay, self.claimant.name, claim, why, max(error.wait_s, PATIENCE_S))
        elif isinstance(error, ModelUnavailableError):
            self.retrying(refuse, self.claimant, claim, why)
        elif explained:  # after a lost lease, this changes nothing
            self.retrying(leases.fail, attempt, why)
        else:
            # CUDA reports its faults as RuntimeError. Other errors must happen twice to count.
            self.damaged |= isinstance(error, MemoryError | RuntimeError) or claim.failures == 1
            self.retrying(leases.record_failure, attempt, why)
        held.drop(claim)

    def retrying(self, change: Callable[..., T], *args: Any) -> T:
        """Sit out a database restart rather than lose finished work."""
        deadline = time.monotonic() + self.claimant.lease_s
        while True:
            try:
                return change(self.db, *args)
            except DatabaseUnavailableError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.5)


def start_worker(env: Environment, options: WorkerOptions, claimant: Claimant) -> Worker:
    """The worker of a render process. If it hangs, the process is ended."""
    watchdog = Watchdog(stack_file(env.home, claimant.name), options.stall_s)
    return Worker(env, Database(env.db), options.runtime, claimant, watchdog)


def describe(claim: Claim) -> str:
    return f"Job {claim.job_id}, line {claim.name!r}"


def reason(error: Exception) -> str:
    text = str(error) if isinstance(error, TakesmithError) else f"{type(error).__name__}: {error}"
    # PostgreSQL stores neither NUL nor a lone surrogate.
    return text[:MAX_REASON_CHARS].replace("\0", "").encode(errors="replace").decode()
