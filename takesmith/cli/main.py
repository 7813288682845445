"""The `takesmith` command."""

import io
import pkgutil
import sys
from typing import Any

import click

from takesmith.errors import InputError, TakesmithError

# A command's module is imported only when it is needed, which keeps the others quick.
COMMANDS = {
    "render": "render:render",
    "submit": "render:submit",
    "status": "jobs:status",
    "cancel": "jobs:cancel",
    "retry": "jobs:retry",
    "priority": "jobs:priority",
    "delete": "jobs:delete",
    "doubts": "doubts:doubts",
    "accept": "doubts:accept",
    "pronounce": "doubts:pronounce",
    "retake": "takes:retake",
    "choose": "takes:choose",
    "approve": "takes:approve",
    "correct": "correct:correct",
    "corrections": "correct:corrections",
    "review": "review:review",
    "trace": "trace:trace",
    "export": "export:export",
    "results": "results:results",
    "voices": "voices:voices",
    "clips": "clips:clips",
    "bench": "bench:bench",
    "compare": "studies:compare",
    "report": "studies:report",
    "worker": "worker:worker",
    "scheduler": "scheduler:scheduler",
    "serve": "serve:serve",
    "token": "token:token",
    "distill": "distill:distill",
    "doctor": "doctor:doctor",
    "db": "db:db",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return pkgutil.resolve_name(f"takesmith.cli.{COMMANDS[cmd_name]}")

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Windows would write to a pipe or a file in a code page that lacks most characters.
            sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
        try:
            return super().invoke(ctx)
        except TakesmithError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="takesmith")
def main() -> None:
    """Render scripts to speech, searching for the best take of every line."""
