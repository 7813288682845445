"""Options and plumbing that several commands share."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from takesmith.engine.methods import METHODS
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment
from takesmith.errors import checking

if TYPE_CHECKING:
    from takesmith.db.database import Database

Command: TypeAlias = Callable[..., None]
Decorator: TypeAlias = Callable[[Command], Command]


def connect() -> tuple[Environment, "Database"]:
    from takesmith.db.database import Database

    env = Environment.read()
    db = Database.open(env)
    click.get_current_context().call_on_close(db.close)
    return env, db


def connect_to_job(job_id: int) -> tuple[Environment, "Database"]:
    """Refuse a job that does not exist, and say if it is an older version of its script."""
    from takesmith.db.jobs import outdated_note, require_job

    env, db = connect()
    if outdated := outdated_note(require_job(db, job_id, None)):
        note(outdated)
    return env, db


def note(message: str) -> None:
    click.echo(message, err=True)


def option_group(
    name: str, build: Callable[..., object], options: Sequence[Decorator]
) -> Decorator:
    """Add several options to a command, which gets `build(**their_values)` as one argument."""

    def add_options(command: Command) -> Command:
        return functools.reduce(lambda result, option: option(result), reversed(options), command)

    keys = [str(param.name) for param in click.command()(add_options(lambda: None)).params]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gather(**values: Any) -> None:
            with checking():
                built = build(**{key: values.pop(key) for key in keys})
            command(**values, **{name: built})

        return add_options(gather)

    return decorate


def build_runtime(**values: Any) -> Runtime:
    return Runtime(cache=Environment.read().home / "cache", **values)


undo_option = click.option("--undo", is_flag=True, help="Withdraw that decision.")
device_option = click.option("--device", default="cpu", show_default=True, help="Such as cuda:0.")
scorer_option = click.option(
    "--scorer-device", help="A second device, for the recogniser and scorers."
)
threads_option = click.option(
    "--threads", type=click.IntRange(1), help="CPU threads.  [default: all]"
)
runtime_options = option_group(
    "runtime", build_runtime, [device_option, scorer_option, threads_option]
)
generating_options = option_group("runtime", build_runtime, [device_option, threads_option])


def repeatable(*names: str, kind: Any = str) -> Decorator:
    what = names[0].lstrip("-").replace("-", "_")
    return click.option(*names, type=kind, multiple=True, help=f"Only this {what}. Repeatable.")


filter_options = option_group(
    "filters",
    lambda flagged, **given: {
        name: values for name, values in (given | {"flagged": [True] * flagged}).items() if values
    },
    [
        *(repeatable(name, kind=int) for name in ("--job", "--take")),
        *map(repeatable, ("--line", "--speaker", "--chapter", "--case", "--phase", "--setting")),
        repeatable("--method", kind=click.Choice(list(METHODS))),
        *(repeatable(name, kind=int) for name in ("-n", "--beam", "--chunk-ms", "--seed")),
        *map(repeatable, ("--model", "--voice")),
        click.option("--flagged", is_flag=True, help="Only flagged takes that still ship."),
    ],
)
