"""`bench`: running suites, judging takes and watching for regressions."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from takesmith.cli.common import connect, note, option_group, runtime_options
from takesmith.cli.progress import conclude, follow, note_all, progress_bar
from takesmith.cli.studies import print_comparisons
from takesmith.cli.tables import FOR_PEOPLE, as_text, format_option, print_rows
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment
from takesmith.phrases import count

if TYPE_CHECKING:
    from takesmith.actions.studies import StudyRunner
    from takesmith.bench.suite import Suite
    from takesmith.bench.verdict import Verdict
    from takesmith.db.database import Database

FILE = click.Path(dir_okay=False, path_type=Path)
CHECK_COLUMNS = ("phase", "setting", "metric", "outcome", "message")

judge_option = click.option(
    "--judge",
    "judges",
    metavar="NAME",
    multiple=True,
    help="Use this judge, such as whisper-small, instead of the suite's. Repeatable.",
)
junit_option = click.option("--junit", type=FILE, help="Write the verdict here as JUnit XML.")
webhook_option = click.option(
    "--webhook", envvar="TAKESMITH_WEBHOOK", show_envvar=True, help="Post the verdict to this URL."
)
run_argument = click.argument("run_id", metavar="[RUN]", type=int, required=False)
suite_options = option_group(
    "changes",
    dict,
    [
        click.option("--script", type=FILE, help="Take the cases from this script instead."),
        click.option("--script-format", help="Its format, where the suffix does not tell."),
        click.option("--first", type=click.IntRange(1), help="Use only the first so many cases."),
        click.option("--seed", "seeds", type=int, multiple=True, help="Use this seed. Repeatable."),
        click.option("--fresh-seeds", is_flag=True, help="Draw new seeds for each run."),
        click.option("--phase", "phases", multiple=True, help="Run only this phase. Repeatable."),
        click.option(
            "--setting",
            "settings",
            multiple=True,
            help='Run this setting, such as "winner n=4 exhaustive". Repeatable.',
        ),
        click.option("--defaults", default="", help='For every setting, such as "model=piper".'),
        judge_option,
        click.option("--name", help="The name that baselines and history go by."),
    ],
)


@click.group()
def bench() -> None:
    """Run studies and regression benchmarks."""


def load_suite(db: "Database", source: str, changes: dict[str, Any]) -> "Suite":
    from takesmith.actions import studies
    from takesmith.bench.suite_files import Changes

    suite, warnings = studies.load_suite(db, source, Changes(**changes))
    note_all(warnings)
    return suite


@bench.command()
@click.argument("source", metavar="SUITE")
@suite_options
@click.option("--dry-run", is_flag=True, help="List what would be rendered, and render nothing.")
@click.option("--new", is_flag=True, help="Start anew, even if an unfinished run could resume.")
@click.option("--render-only", is_flag=True, help="Stop before judging. Run it again to go on.")
@click.option("--pin", is_flag=True, help="Make this run the suite's baseline.")
@junit_option
@webhook_option
@runtime_options
@format_option
def run(
    source: str,
    changes: dict[str, Any],
    dry_run: bool,
    new: bool,
    render_only: bool,
    pin: bool,
    junit: Path | None,
    webhook: str | None,
    runtime: Runtime,
    format_: str,
) -> None:
    """Render and judge a suite, and check it against its baseline.

    SUITE is a TOML file, or one of smoke, varied, hard, published and save-beam.
    """
    from takesmith.actions import studies
    from takesmith.bench.judges import require_judges
    from takesmith.bench.webhook import check_webhook, post_verdict
    from takesmith.db.tables import State

    if webhook:
        check_webhook(webhook)
    env, db = connect()
    suite = load_suite(db, source, changes)
    if dry_run:
        rows = studies.preview(db, suite)
        print_rows(list(rows[0]), rows, format_)
        return
    if not render_only:
        require_judges(suite.judges)
    resumed = None if new else studies.resume(db, suite)
    run_id = resumed or studies.start(db, suite, renders_on=None if env.broker else runtime)
    note(f"{'Resuming' if resumed else 'Started'} run {run_id} of {as_text(suite.name)}")
    runner = runner_with_progress(env, db, runtime)
    job = runner.render(run_id)
    if render_only:
        conclude(db, job)
        return
    verdict = runner.conclude(run_id, settle=not pin)
    if job.counts[State.DONE]:
        print_comparisons(db, {"job": [run_id]}, None, (), format_)
    announce(verdict, junit)
    if pin and not verdict.problems:
        pin_run(db, run_id)
    if webhook:
        post_verdict(webhook, verdict)
    raise click.exceptions.Exit(0 if verdict.ok or (pin and not verdict.problems) else 1)


def runner_with_progress(env: Environment, db: "Database", runtime: Runtime) -> "StudyRunner":
    from takesmith.actions.studies import StudyRunner

    def track(judge: str, total: int, steps: Iterator[None]) -> Iterable[None]:
        return progress_bar(f"Judge {judge}", total, iterable=steps, disable=not total)

    return StudyRunner(env, db, runtime, lambda job_id: follow(env, db, job_id, runtime), track)


def announce(verdict: "Verdict", junit: Path | None) -> None:
    from takesmith.bench.files import replacing

    note_all(verdict.summary())
    if junit:
        with replacing(junit) as file:
            file.write(verdict.junit())


def pin_run(db: "Database", run_id: int | None) -> None:
    from takesmith.bench import runs
    from takesmith.db.runs import get_run

    found = get_run(db, run_id)
    runs.pin(db, found)
    note(f"Run {found.id} is now the baseline of {as_text(found.suite)}")


@bench.command()
@click.argument("job_id", metavar="[JOB]", type=int, required=False)
@judge_option
@click.option("--again", is_flag=True, help="Score every take anew from what was heard.")
@runtime_options
def judge(job_id: int | None, judges: Sequence[str], again: bool, runtime: Runtime) -> None:
    """Judge the takes that a run or any other job has so far. The default is the latest run."""
    from takesmith.bench.judges import require_judges
    from takesmith.bench.suite import DEFAULT_JUDGES
    from takesmith.db.jobs import get_job
    from takesmith.db.runs import find_run, get_run
    from takesmith.db.tables import State

    env, db = connect()
    job = get_job(db, get_run(db, None).id if job_id is None else job_id)
    found = find_run(db, job.id)
    judges = judges or (found.definition["judges"] if found else DEFAULT_JUDGES)
    require_judges(judges)
    problems = runner_with_progress(env, db, runtime).judge(job.id, judges, again)
    note_all(problems or [f"Job {job.id}: {count(job.counts[State.DONE], 'take')} judged"])
    raise click.exceptions.Exit(1 if problems else 0)


@bench.command()
@run_argument
@click.option("--baseline", type=int, help="Check against this run, not the pinned one.")
@junit_option
@format_option
def check(run_id: int | None, baseline: int | None, junit: Path | None, format_: str) -> None:
    """Check a stored run against a baseline. The default is the latest run."""
    from takesmith.bench.runs import assess
    from takesmith.db.runs import get_run

    _, db = connect()
    verdict = assess(db, get_run(db, run_id), baseline)
    figures = () if format_ in FOR_PEOPLE else ("change", "threshold", "noise", "cases")
    print_rows((*CHECK_COLUMNS, *figures), map(dict, verdict.checks), format_)
    announce(verdict, junit)
    raise click.exceptions.Exit(0 if verdict.ok else 1)


@bench.command("pin")
@run_argument
def pin_command(run_id: int | None) -> None:
    """Make a run its suite's baseline. The default is the latest run."""
    pin_run(connect()[1], run_id)


@bench.command()
@click.argument("suite")
def unpin(suite: str) -> None:
    """Leave a suite with no baseline."""
    from takesmith.db.runs import unpin

    note(f"Run {unpin(connect()[1], suite)} is no longer a baseline")


@bench.command()
@click.argument("suite", required=False)
@click.option("--limit", type=click.IntRange(1, 10**6), default=20, help="Show so many runs.")
@format_option
def history(suite: str | None, limit: int, format_: str) -> None:
    """Show each setting's scores and time, run by run."""
    from takesmith.bench.history import history

    print_rows(*history(connect()[1], suite, limit), format_)


@bench.command()
@click.argument("source", metavar="[SUITE]", required=False)
@click.option("--cron", help='When to run it, such as "0 3 * * *".')
@click.option("--timezone", default="UTC", show_default=True, help="Such as Europe/Berlin.")
@click.option(
    "--keep-audio",
    type=click.IntRange(0, 10**6),
    metavar="RUNS",
    help="Drop the audio and traces of all but the latest so many runs and the baseline.",
)
@webhook_option
@suite_options
@format_option
def schedule(source: str | None, changes: dict[str, Any], format_: str, **timing: Any) -> None:
    """Have `takesmith scheduler` run a suite at set times. With no SUITE, list the schedules."""
    from takesmith.actions import schedules

    if bool(source) != bool(timing["cron"]):
        raise click.UsageError("SUITE and --cron go together")
    env, db = connect()
    if source:
        schedules.add(db, load_suite(db, source, changes), **timing)
    if source and not env.broker:
        note(
            "It fires only while `takesmith scheduler` and a worker run, with TAKESMITH_BROKER set"
        )
    print_rows(schedules.COLUMNS, schedules.describe(db), format_)


@bench.command()
@click.argument("suite")
def unschedule(suite: str) -> None:
    """Remove a suite's schedule. Its runs stay."""
    from takesmith.db.schedules import delete_schedule

    delete_schedule(connect()[1], suite)
    note(f"{as_text(suite)} is no longer scheduled")
