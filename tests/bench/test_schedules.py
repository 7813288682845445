import json
import signal
from datetime import datetime

import pytest
import redis

from takesmith.actions import schedules
from takesmith.db import runs
from takesmith.db import schedules as stored
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment
from takesmith.worker.dispatch import wait
from tests.bench.benching import cases
from tests.doubles import fake_renderer
from tests.queueing import column
from tests.services import wait_until
from tests.stand_ins import FAKE_RENDERER, render_with

YEAR_S = 366 * 86_400
on_both = pytest.mark.parametrize("db_url", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture
def schedule(cli, suite):
    """A yearly one, so that no slot comes unless a test lets it."""
    return lambda *options: cli("bench", "schedule", suite(), "--cron", "7 3 9 6 *", *options)


def let_slots_pass(db, count=1):
    earlier = stored.schedules.c.fired_until - count * YEAR_S
    with db.write() as connection:
        connection.execute(stored.schedules.update().values(fired_until=earlier))


def conclude(env, db):
    schedules.conclude_rendered(db, lambda: fake_renderer(Runtime(env.home)))


def see_through(env, db):
    let_slots_pass(db)
    (run_id,) = schedules.fire_due(db)
    wait(env, db, run_id)
    conclude(env, db)


@pytest.mark.parametrize("db_url", ["postgresql"], indirect=True)
def test_a_slot_fires_once_through_two_beats_and_a_restart(
    db, db_url, redis_url, tmp_path, schedule, webhook, start_command, start_worker
):
    render_with(FAKE_RENDERER)
    env = Environment(tmp_path / "home", db_url, redis_url)
    schedule("--webhook", webhook.url)
    let_slots_pass(db)
    with redis.Redis.from_url(redis_url) as broker:

        def senders():
            ticks = broker.lrange("takesmith", 0, -1)
            return {json.loads(tick)["headers"]["origin"] for tick in ticks}

        beats = [start_command(env, "scheduler", "--every", 0.5) for _ in range(2)]
        wait_until(lambda: len(senders()) == 2)
        workers = [start_worker(env) for _ in range(2)]
        wait_until(lambda: webhook.posts)

        for command in [*workers, *beats]:
            command.kill()
        broker.flushall()
        beat = start_command(env, "scheduler", "--every", 0.1)
        wait_until(lambda: broker.llen("takesmith") > 2)
        beat.signal_group(signal.SIGTERM)
        assert beat.wait() == 0
        start_worker(env)
        wait_until(lambda: not broker.llen("takesmith"))
    (run,) = runs.list_runs(db)
    assert (
        [post["outcome"] for post in webhook.posts] == [run.verdict["outcome"]] == ["no baseline"]
    )
    assert column(db, "whisper_small_wer") == [0] * 3


@on_both
def test_of_two_that_find_a_slot_due_one_fires_it(env, db, schedule, monkeypatch):
    schedule()
    assert schedules.fire_due(db) == []
    let_slots_pass(db)
    seen_by_both = stored.list_schedules(db)
    see_through(env, db)
    monkeypatch.setattr(schedules, "list_schedules", lambda db: seen_by_both)
    assert schedules.fire_due(db) == []
    assert len(runs.list_runs(db)) == 1


def test_a_scheduled_run_in_doubt_renders_more_seeds(cli, env, db, suite):
    cli("bench", "run", suite(cases=cases(2)), "--pin")
    cut_short = {"profile": "none", "max_seconds": 0.5}
    path = suite(cases=[*cases(1), {"id": "new", "text": "A cat."}], defaults=cut_short)
    cli("bench", "schedule", path, "--cron", "7 3 9 6 *")
    see_through(env, db)
    for _ in range(3):
        assert not runs.get_run(db, 2).verdict
        wait(env, db, 2)
        conclude(env, db)
    assert runs.get_run(db, 2).verdict["outcome"] == "inconclusive"


def test_missed_slots_share_one_run_and_runs_do_not_pile_up(env, db, schedule):
    schedule()
    let_slots_pass(db, 5)
    assert schedules.fire_due(db) == [1]
    let_slots_pass(db)
    assert schedules.fire_due(db) == []
    wait(env, db, 1)
    conclude(env, db)
    assert [schedules.fire_due(db) for _ in range(2)] == [[2], []]


@on_both
def test_old_runs_lose_their_audio_but_not_their_scores_or_the_baseline(
    cli, env, db, schedule, suite, tmp_path
):
    schedule("--keep-audio", 1)
    see_through(env, db)
    cli("bench", "pin")
    cli("bench", "run", suite())
    for _ in range(2):
        see_through(env, db)
    kept = [all(column(db, "has_audio", job=job)) for job in (1, 2, 3, 4)]
    assert kept == [True, True, False, True]
    assert column(db, "whisper_small_wer", job=3) == [0] * 3
    assert "the audio was dropped" in cli("report", "--job", 3, "--out", tmp_path / "r.html")
    cli("bench", "unschedule", "nightly")
    assert len(cli("bench", "history", rows=True)) == 4


def test_judging_that_keeps_killing_its_worker_ends_in_a_verdict(env, db, schedule):
    schedule()
    let_slots_pass(db)
    wait(env, db, *schedules.fire_due(db))
    for _ in range(schedules.MAX_ATTEMPTS):
        assert runs.lease_run(db, 1, -1)
    conclude(env, db)
    assert runs.get_run(db, 1).verdict["outcome"] == "incomplete"


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("2027-03-28T00:00+01:00", "2027-03-28T03:00+02:00"),  # 02:30 does not exist
        ("2027-10-31T02:31+02:00", "2027-11-01T02:30+01:00"),  # 02:30 comes twice
        ("2027-10-31T02:10+01:00", "2027-11-01T02:30+01:00"),
    ],
)
def test_a_nightly_slot_comes_once_when_the_clocks_change(after, expected):
    start = datetime.fromisoformat(after).timestamp()
    slot = schedules.next_slot("30 2 * * *", "Europe/Berlin", start)
    assert slot.isoformat(timespec="minutes") == expected


@pytest.mark.parametrize(
    "options", [("--cron", "nightly"), ("--cron", "0 0 30 2 *"), ("--timezone", "Mars/Olympus")]
)
def test_a_bad_schedule_is_not_stored(cli, suite, options):
    assert options[1] in cli(
        "bench", "schedule", suite(), "--cron", "0 3 * * *", *options, status=2
    )
    assert cli("bench", "schedule", rows=True) == []


def test_the_list_hides_the_webhook_and_the_scheduler_needs_a_broker(cli, schedule, webhook):
    assert "secret" not in schedule("--webhook", webhook.url)
    assert "TAKESMITH_BROKER" in cli("scheduler", status=2)
