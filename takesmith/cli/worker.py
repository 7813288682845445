"""`worker`."""

import click

from takesmith.cli.common import runtime_options
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment
from takesmith.extras import require
from takesmith.logs import log_to_stderr

SECONDS = click.IntRange(1, 86_400)


@click.command()
@click.option(
    "--model",
    "models",
    multiple=True,
    default=["piper"],
    show_default=True,
    help="Serve this model. Repeatable.",
)
@runtime_options
@click.option(
    "--lease-seconds",
    type=SECONDS,
    default=45,
    show_default=True,
    help="If the worker is silent for this long, others take over its lines.",
)
@click.option(
    "--stall-seconds",
    type=SECONDS,
    help="Replace a render process whose step takes this long.  [default: 900]",
)
def worker(
    models: tuple[str, ...], runtime: Runtime, lease_seconds: int, stall_seconds: int | None
) -> None:
    """Render queued lines until stopped. Start one worker for each device."""
    from takesmith.engine.catalog import MODELS
    from takesmith.worker import embedded
    from takesmith.worker.options import WorkerOptions

    log_to_stderr()
    env = Environment.read()
    options = WorkerOptions(runtime, models, lease_seconds, stall_seconds or env.stall_s)
    for model in models:
        require(MODELS[model].needs, f"The model {model}")
    if env.broker:
        from takesmith.worker import service

        raise click.exceptions.Exit(service.serve(env, options, ["takesmith.actions.tasks"]))
    embedded.serve(env, options)
