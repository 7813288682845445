"""`doctor`."""

from pathlib import Path

import click

from takesmith.cli.common import note, runtime_options
from takesmith.cli.settings import settings_options
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.environment import Environment


@click.command()
@settings_options
@runtime_options
@click.option(
    "--save",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the report and the trial takes to this folder, to hear them or send them in.",
)
def doctor(settings: Settings, runtime: Runtime, save: Path | None) -> None:
    """Check the set-up, and try the chosen model with a direction, a clip and a cue."""
    from takesmith.worker.checkup import Checkup
    from takesmith.worker.trials import as_wav

    checkup = Checkup(Environment.read(), settings, runtime)
    if save:
        save.mkdir(parents=True, exist_ok=True)
    rows, healthy = [], True
    for finding in checkup.findings():
        mark = click.style("ok  ", "green") if finding.ok else click.style("FAIL", "red")
        detail = finding.detail.replace("\n", "\n      ")
        rows.append(f"{mark}  {finding.check}{detail and ': '}{detail}")
        click.echo(rows[-1])
        healthy &= finding.ok
    if save:
        (save / "doctor.txt").write_text(click.unstyle("\n".join(rows)) + "\n", "utf-8")
        for name, take in checkup.trials.takes.items():
            (save / f"doctor {name}.wav".replace(" ", "-")).write_bytes(as_wav(take))
        note(f"The report and the takes are in {save}")
    if not healthy:
        raise click.exceptions.Exit(1)
