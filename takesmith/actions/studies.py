"""Running a suite, from its file to its verdict."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import sqlalchemy as sa

from takesmith.actions.planning import make_plan
from takesmith.actions.submit import Submission, submit
from takesmith.bench.judging import Judging, Track, untracked
from takesmith.bench.runs import assess
from takesmith.bench.seeds import next_round
from takesmith.bench.suite import Suite
from takesmith.bench.suite_files import Changes, read_suite
from takesmith.bench.verdict import Verdict
from takesmith.db import runs
from takesmith.db.clips import read_clip
from takesmith.db.database import Database
from takesmith.db.jobs import Job, retry
from takesmith.db.orders import Planned, Request
from takesmith.db.schedules import claim_slot
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment
from takesmith.errors import InputError
from takesmith.worker import rendering
from takesmith.worker.dispatch import wait, wake

log = logging.getLogger(__name__)

SCHEDULED_PRIORITY = -10  # people's own jobs go first


def load_suite(db: Database, source: str, changes: Changes) -> tuple[Suite, Sequence[str]]:
    """The suite, and warnings about what its script left out."""
    suite, warnings = read_suite(db, source, changes)
    check_servable(db, suite)
    return suite, warnings


def start(
    db: Database, suite: Suite, schedule: sa.Row | None = None, renders_on: Runtime | None = None
) -> int:
    """Enqueue a run. A schedule's slot is claimed in the same transaction."""

    def record(connection: sa.Connection, job_id: int) -> None:
        if schedule:
            claim_slot(connection, schedule)
        runs.insert_run(connection, job_id, suite.model_dump(), schedule.id if schedule else None)

    submission = Submission(
        list(suite.requests()),
        name=f"bench {suite.name}",
        priority=SCHEDULED_PRIORITY if schedule else 0,
        reuse=False,
        keep_unservable=True,
        renders_on=renders_on,
    )
    return submit(db, submission, record).job_id


def _plan(db: Database, requests: Iterable[Request]) -> Iterator[Planned]:
    return make_plan(list(requests), cache(partial(read_clip, db)), keep_unservable=True)


def check_servable(db: Database, suite: Suite) -> None:
    """A case that cannot be served is reported with the results, unless every one is such."""
    plan = _plan(db, suite.requests())
    first = next(plan)
    if first.error and all(planned.error for planned in plan):
        raise InputError(f"No case of {suite.name} can be served: {first.error}")


def preview(db: Database, suite: Suite) -> list[dict[str, object]]:
    """What a run would render: a row for each setting of each phase."""
    settings = defaultdict(list)
    for planned in _plan(db, suite.requests()):
        settings[planned.phase, planned.setting].append(planned)
    return [
        {
            "phase": phase,
            "setting": setting,
            "model": some[0].settings.model,
            "takes": sum(not planned.error for planned in some),
            "unservable": sum(bool(planned.error) for planned in some),
            "reason": next((planned.error for planned in some if planned.error), None),
        }
        for (phase, setting), some in settings.items()
    ]


def resume(db: Database, suite: Suite) -> int | None:
    """The unfinished run of this very suite, if there is one, with its lost orders queued again."""
    by_hand = runs.runs.c.schedule_id.is_(None)
    for run in runs.list_runs(db, runs.UNFINISHED, by_hand, runs.runs.c.suite == suite.name):
        if run.definition == suite.model_dump(mode="json"):
            retry(db, run.id)
            return run.id
    return None


def conclude(
    db: Database,
    run: sa.Row,
    problems: Sequence[str],
    more_seeds: bool = True,
    announce: Callable[[Verdict], None] = lambda verdict: None,
) -> Verdict | None:
    """Check a judged run against its baseline, and store the verdict.

    If the verdict calls for more seeds, enqueue them and return None. Of several processes that
    conclude one run, only the first calls `announce`.
    """
    verdict = assess(db, run, problems=problems)
    if more_seeds and _add_seeds(db, run, verdict):
        return None
    if runs.finish_run(db, run.id, verdict.model_dump()):
        announce(verdict)
    return verdict


def _add_seeds(db: Database, run: sa.Row, verdict: Verdict) -> bool:
    """Enqueue the next round of seeds, if the verdict calls for one."""
    requests = next_round(db, Suite(**run.definition), verdict)
    if requests:
        log.warning("Run %d may be worse. Rendering %d more takes to tell.", run.id, len(requests))
        runs.extend_run(db, run.id, list(_plan(db, requests)))
    return bool(requests)


@dataclass
class StudyRunner:
    """Renders and judges runs. The two callbacks let an interface show progress."""

    env: Environment
    db: Database
    runtime: Runtime
    # Waits for a job in place of `dispatch.wait`.
    follow: Callable[[int], Job] | None = None
    track: Track = untracked

    def render(self, run_id: int) -> Job:
        wake(self.env, self.db)
        if self.follow:
            return self.follow(run_id)
        return wait(self.env, self.db, run_id, runtime=self.runtime)

    def conclude(self, run_id: int, settle: bool = True) -> Verdict:
        """Judge a rendered run, check it against its baseline, and store the verdict.

        With `settle`, an inconclusive run first renders more seeds, up to a bound.
        """
        run = runs.get_run(self.db, run_id)
        while True:
            problems = self.judge(run_id, run.definition["judges"])
            if verdict := conclude(self.db, run, problems, more_seeds=settle):
                return verdict
            self.render(run_id)

    def judge(self, job_id: int, judges: Sequence[str], again: bool = False) -> list[str]:
        """Have the judges score the job's takes, and return the problems that they met."""
        renderer = cache(lambda: rendering.new_renderer(self.runtime))
        judging = Judging(self.db, renderer, again)
        for _ in judging.steps(job_id, judges, self.track):
            pass
        return judging.problems
