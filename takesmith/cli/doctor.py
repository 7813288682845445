"""`doctor`."""

import click

from takesmith.cli.common import runtime_options
from takesmith.cli.settings import settings_options
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.environment import Environment


@click.command()
@settings_options
@runtime_options
def doctor(settings: Settings, runtime: Runtime) -> None:
    """Check the set-up, and the engine's invariants on the chosen model."""
    from takesmith.worker.checkup import Checkup

    healthy = True
    for finding in Checkup(Environment.read(), settings, runtime).findings():
        mark = click.style("ok  ", "green") if finding.ok else click.style("FAIL", "red")
        click.echo(f"{mark}  {finding.check}{finding.detail and ': '}{finding.detail}")
        healthy &= finding.ok
    if not healthy:
        raise click.exceptions.Exit(1)
