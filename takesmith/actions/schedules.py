"""Firing schedules and seeing their runs through. Any number of processes may do so at once."""

import logging
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from cronsim import CronSim, CronSimError

from takesmith.actions.studies import conclude, start
from takesmith.bench.judging import Judging
from takesmith.bench.suite import Suite
from takesmith.bench.verdict import Verdict
from takesmith.bench.webhook import check_webhook, post_verdict
from takesmith.db import runs
from takesmith.db.cleanup import drop_audio
from takesmith.db.database import Database
from takesmith.db.jobs import get_job
from takesmith.db.schedules import SlotTakenError, list_schedules, save_schedule
from takesmith.errors import InputError, TakesmithError

if TYPE_CHECKING:
    from takesmith.engine.renderer import Renderer

log = logging.getLogger(__name__)

TURN_S = 60  # how long to judge before the worker goes back to rendering
LEASE_S = 900  # a turn, and the download of a judge
MAX_ATTEMPTS = 3
COLUMNS = ("suite", "cron", "timezone", "next", "keep_audio", "webhook")


def next_slot(cron: str, timezone: str, after: float) -> datetime:
    try:
        zone = UTC if timezone == "UTC" else ZoneInfo(timezone)
    except (KeyError, OSError, ValueError):
        raise InputError(f"{timezone} is not a time zone such as Europe/Berlin") from None
    try:
        slots = CronSim(cron, datetime.fromtimestamp(after, zone))
        # In the hour that repeats when clocks go back, the first answer can lie in the past.
        return next(slot for slot in slots if slot.timestamp() > after)
    except (CronSimError, StopIteration) as error:
        reason = str(error).lower() or "it never fires"
        raise InputError(f"{cron!r} is not a cron expression like '0 3 * * *': {reason}") from None


def add(
    db: Database,
    suite: Suite,
    cron: str,
    timezone: str,
    webhook: str | None,
    keep_audio: int | None,
) -> None:
    next_slot(cron, timezone, time.time())
    if webhook:
        check_webhook(webhook)
    timing = {"cron": cron, "timezone": timezone, "webhook": webhook, "keep_audio": keep_audio}
    save_schedule(db, suite.name, definition=suite.model_dump(), **timing)


def describe(db: Database) -> Iterator[dict[str, object]]:
    """Rows of COLUMNS. A webhook's URL may be a secret, so only its presence shows."""
    for schedule in list_schedules(db):
        slot = next_slot(schedule.cron, schedule.timezone, schedule.fired_until)
        yield schedule._asdict() | {"next": slot.isoformat(), "webhook": bool(schedule.webhook)}


def fire_due(db: Database) -> list[int]:
    """Start a run for each schedule whose time has come, and return their ids.

    Slots that were missed, or that came while the last run was going, share one late run.
    """
    started = []
    for schedule in list_schedules(db):
        slot = next_slot(schedule.cron, schedule.timezone, schedule.fired_until)
        if slot.timestamp() > schedule.now or _runs(db, schedule, runs.UNFINISHED):
            continue
        try:
            started.append(start(db, Suite(**schedule.definition), schedule))
            log.info("Started run %d of %s", started[-1], schedule.suite)
        except SlotTakenError:
            pass
        except (InputError, ValueError) as error:  # one stale suite must not stop the others
            log.error("Cannot start %s: %s", schedule.suite, error)
    return started


def conclude_rendered(db: Database, renderer: Callable[[], "Renderer"]) -> None:
    """Take a turn at judging each scheduled run that is rendered, and finish it if that is all."""
    for schedule in list_schedules(db):
        for run in _runs(db, schedule, runs.UNFINISHED):
            if get_job(db, run.id).unfinished:
                continue
            if attempt := runs.lease_run(db, run.id, LEASE_S):
                _take_turn(Judging(db, renderer), schedule, run, attempt)
                runs.release_run(db, run.id)


def _take_turn(judging: Judging, schedule: sa.Row, run: sa.Row, attempt: int) -> None:
    if attempt > MAX_ATTEMPTS:
        judging.problems.append(f"Judging ended its worker or failed {MAX_ATTEMPTS} times in a row")
    else:
        turn_ends = time.monotonic() + TURN_S
        steps = judging.steps(run.id, run.definition["judges"])
        if any(time.monotonic() > turn_ends for _ in steps):
            return
    conclude(judging.db, run, judging.problems, announce=partial(_follow_up, judging.db, schedule))


def _follow_up(db: Database, schedule: sa.Row, verdict: Verdict) -> None:
    """Announce a finished run, and drop the audio that the schedule no longer keeps."""
    log.info("%s", " | ".join(verdict.summary()))
    if schedule.webhook:
        try:
            post_verdict(schedule.webhook, verdict)
        except TakesmithError as error:
            log.error("Run %d: %s", verdict.run, error)
    if schedule.keep_audio is not None:
        for old in _runs(db, schedule)[schedule.keep_audio :]:
            if old.finished_at and not old.pinned:
                drop_audio(db, old.id)


def _runs(db: Database, schedule: sa.Row, *where: sa.ColumnElement) -> list[sa.Row]:
    return list(runs.list_runs(db, runs.runs.c.schedule_id == schedule.id, *where))
