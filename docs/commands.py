"""Print the command reference. `make docs` stores it."""

from collections.abc import Iterator

import click

from takesmith.cli.main import main


def sections(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=100, help_option_names=[])
    yield f"{'##' if parent else '#'} {context.command_path}\n\n```\n{context.get_help()}\n```\n"
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from sections(command.get_command(context, child), child, context)


def reference() -> str:
    return "\n".join([*sections(main, "takesmith", None), "<!-- Written by `make docs`. -->"])


if __name__ == "__main__":
    print(reference())
