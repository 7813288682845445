"""The options that say how a script is read, and `--dry-run`, which shows the result."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from takesmith.cli.common import note, option_group
from takesmith.cli.progress import note_all, note_some
from takesmith.cli.tables import FOR_PEOPLE, print_rows
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from takesmith.errors import InputError
from takesmith.phrases import count, name_lines

if TYPE_CHECKING:
    from takesmith.script import Script

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
SCRIPT = click.Path(exists=True, path_type=Path)  # a book may be a folder
LINE_COLUMNS = ("id", "text", "speaker", "direction", "voice", "language", "case", "chapter")
QUOTED_OMISSIONS = 500  # of each kind, in a dry run

chapter_option = click.option(
    "--chapter",
    "chapters",
    multiple=True,
    metavar="WHICH",
    help="Only these chapters: 3, 1-5, or words from a title. Repeatable.",
)


def _reading(
    var: tuple[str, ...], column: tuple[str, ...], dialogue_voice: str | None, **given: Any
) -> dict[str, Any]:
    if not all("=" in item for item in column):
        raise click.BadParameter('write it as in "text=English(en)"', param_hint="--column")
    pairs = (item.split("=", 1) for item in column)
    given["columns"] = {name.strip().lower(): heading for name, heading in pairs}
    is_file = dialogue_voice and Path(dialogue_voice).is_file()
    given["dialogue_voice"] = (
        str(Path(str(dialogue_voice)).resolve()) if is_file else dialogue_voice
    )
    variables = dict(item.split("=", 1) for item in var if "=" in item)
    tables = [Path(item) for item in var if "=" not in item]
    if missing := [table for table in tables if not table.exists()]:
        raise click.BadParameter(
            f"{missing[0]} is neither NAME=VALUE nor a file", param_hint="--var"
        )
    return given | {"variables": variables, "variable_tables": tables}


reading_options = option_group(
    "reading",
    _reading,
    [
        click.option(
            "--script-format", help="Such as csv or ljspeech, where the file is ambiguous."
        ),
        click.option(
            "--encoding", help="The script's, such as cp1252.  [default: UTF-8 or UTF-16]"
        ),
        click.option(
            "--column",
            multiple=True,
            metavar="FIELD=HEADING",
            help="The heading of a table's column, as in text=English(en). Repeatable.",
        ),
        click.option("--language", help="The language to read, such as fr or pt-BR."),
        chapter_option,
        click.option(
            "--keep",
            multiple=True,
            metavar="WORDS",
            help="Read something that would be left out, such as footnotes. Repeatable.",
        ),
        click.option("--dialogue-voice", help="A second voice, for speech in quotation marks."),
        click.option(
            "--each-cue", is_flag=True, help="Make a line of each subtitle, even in mid-sentence."
        ),
        click.option(
            "--cast",
            type=FILE,
            help="A file of speakers' voices. In a book, each quotation goes to its speaker.",
        ),
        click.option("--lexicon", type=FILE, help="A file of pronunciations."),
        click.option(
            "--var",
            multiple=True,
            metavar="NAME=VALUE",
            help="A placeholder's value, or a table of them. Repeat it for several.",
        ),
    ],
)
dry_run_options = option_group(
    "previewing",
    dict,
    [
        click.option(
            "--dry-run", is_flag=True, help="Only print the lines, and what will be said."
        ),
        click.option(
            "--write-lexicon",
            type=click.Path(dir_okay=False, path_type=Path),
            help="Do a dry run, and write the unknown names to this new file, commonest first.",
        ),
        click.option(
            "--write-cast",
            type=click.Path(dir_okay=False, path_type=Path),
            help="Do a dry run, and write the speakers to this new file, most lines first.",
        ),
    ],
)


def read(
    path: Path,
    reading: dict[str, Any],
    settings: Settings,
    previewing: dict[str, Any] | None = None,
) -> "Script":
    from takesmith.script import read_script

    asked = previewing or {}
    is_dry_run, find = any(asked.values()), bool(asked.get("write_cast"))
    script = read_script(path, **reading, settings=settings, find_speakers=find)
    script = script.for_model(settings)
    note_some(script.warnings)
    omissions = script.omissions
    note_all(omissions.messages(QUOTED_OMISSIONS) if is_dry_run else omissions.messages())
    return script


def preview(
    path: Path, script: "Script", settings: Settings, format_: str, previewing: dict[str, Any]
) -> None:
    """Print the lines. They were read well even if this model cannot serve them."""
    from takesmith.actions.casting import write_cast
    from takesmith.actions.scripts import check_script
    from takesmith.engine.catalog import reads_ipa
    from takesmith.script.clips import ClipFiles
    from takesmith.script.lexicon import write_starter
    from takesmith.script.preview import Preview

    cast = previewing["write_cast"] and write_cast(previewing["write_cast"], script, settings)
    script, warnings = _with_decisions(path, script, settings)
    refusal, lines, starter = None, script.lines, previewing["write_lexicon"]
    try:
        languages = [
            order.line.language for _, order in check_script(script, settings, ClipFiles())
        ]
    except InputError as error:
        refusal, languages = error, [line.language for line in lines]
    shown = Preview(
        lines,
        [language or "en" for language in languages],
        reads_ipa(settings.model),
        script.has_found_speakers,
    )
    # In a terminal, empty columns would take the room that the text needs.
    used = [
        c for c in LINE_COLUMNS if format_ not in FOR_PEOPLE or any(getattr(n, c) for n in lines)
    ]
    used += ["model"] * any(line.model for line in lines)
    understood = ["understood"] * ("direction" in used)
    book = {} if format_ in FOR_PEOPLE else _book_columns(script)
    columns = [*used, "spoken", "unsure", *understood, *book]
    print_rows(columns, (book | row for row in shown.rows()), format_)
    _list_chapters(script)
    note_all(warnings)
    flagged = [f"{name_lines(ids)} will be flagged: {why}" for why, ids in shown.flagged.items()]
    # In the wrong language most words are doubts, and no lexicon would mend that.
    note_some([f"The script is {script.language_advice}"] if script.language_advice else flagged)
    names = count(len(shown.names), "name")
    if starter:
        write_starter(starter, shown.names, languages[0] or "en")
        note(f"Wrote {names} to {starter}. Correct its `say` column, then pass it as --lexicon.")
    elif shown.names and not script.language_advice:
        note(f"The lexicon lacks {names}. To list them: --write-lexicon FILE")
    if cast:
        written = f"Wrote {count(len(cast), 'speaker')} to {previewing['write_cast']}"
        note(f"{written}. Check their names and voices, then pass it as --cast.")
    if refusal:
        note(f"With these settings the script would be refused: {refusal}")


def _with_decisions(path: Path, script: "Script", settings: Settings) -> tuple["Script", list[str]]:
    from takesmith.actions.scripts import as_decided
    from takesmith.db.database import Database, DatabaseUnavailableError

    try:
        with Database.if_present(Environment.read()) as db:
            return as_decided(db, script, settings, path)
    except DatabaseUnavailableError as error:
        note(f"Corrections and pronunciations from review are not shown. {error}")
        return as_decided(None, script, settings, path)


def _book_columns(script: "Script") -> dict[str, str | None]:
    """What a table needs besides, to be read again as the same book."""
    if not (script.book or any(line.break_before for line in script.lines)):
        return {}
    title, author, _ = script.book or (None, None, None)
    return {"break_before": None, "book_title": title, "book_author": author}


def _list_chapters(script: "Script") -> None:
    words: Counter[str | None] = Counter()
    for line in script.lines:
        words[line.chapter] += len(line.text.split())
    numbered = [(number, title) for number, title in enumerate(script.chapters, 1) if words[title]]
    if numbered:
        note(f"{count(len(numbered), 'chapter')}:")
        note_all([f"{n:5}  {title} ({count(words[title], 'word')})" for n, title in numbered])
