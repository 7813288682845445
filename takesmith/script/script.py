"""From rows to checked lines, with their cast and lexicon applied."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, TypeVar

from takesmith.engine.catalog import clones, language_of
from takesmith.engine.directions import added
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.engine.text.alphabets import primary_language
from takesmith.engine.text.markup import take_directions
from takesmith.engine.text.reader import has_words
from takesmith.errors import InputError, checking
from takesmith.script.budget import MAX_LINES, Budget
from takesmith.script.cast import Role, read_cast
from takesmith.script.casting.characters import Character
from takesmith.script.casting.parts import (
    DIALOGUE,
    Parts,
    cast_parts,
    given_parts,
    in_book,
    read_other_names,
    with_extras,
)
from takesmith.script.chapters import select_chapters
from takesmith.script.clips import unused_clips_warning, without_clip
from takesmith.script.cues import join_sentences, joined_templates, with_spare_time
from takesmith.script.dialogue import Dialogue
from takesmith.script.formats import read_rows
from takesmith.script.lexicon import (
    check_entry,
    read_lexicon,
    read_variables,
)
from takesmith.script.likely_language import advice_if_foreign
from takesmith.script.omissions import Omissions
from takesmith.script.options import Additions, ReadingOptions
from takesmith.script.report import FilePlace, Report
from takesmith.script.source import BookDetails, Row, Source, tidy
from takesmith.script.tags import read_tags
from takesmith.script.texts import TextReader
from takesmith.script.voicing import (
    roles_without_files,
    rows_without_files,
    with_roles,
    without_own_voices,
)

T = TypeVar("T")
SAMPLED_LINES = 40  # to tell its language


@dataclass(frozen=True)
class Script:
    lines: list[Line]
    places: list[FilePlace]
    warnings: list[str]  # what was skipped or ignored
    omissions: Omissions = field(default_factory=Omissions)
    book: BookDetails | None = None
    whole: list[Line] | None = None  # all of its lines, if `lines` are only the selected chapters
    # Its clips are a benchmark's prompts, which a model that cannot clone a voice does without.
    optional_clips: bool = False
    cast: Parts = field(default_factory=dict)
    characters: Sequence[Character] = ()  # who speak in its prose
    has_found_speakers: bool = False  # then a line that has the speaker `dialogue` is in doubt
    # If its speakers come from its prose: the ids of the lines for which a tag states them.
    tagged: list[str] | None = None
    lexicon: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    # By the line's id, each text that had placeholders, as it was before they were filled in.
    templates: dict[str, str] = field(default_factory=dict)
    language_advice: str | None = None  # if it is read as English, and does not seem to be

    @property
    def chapters(self) -> list[str]:
        """The titles of all its chapters, whether selected or not."""
        return list(
            dict.fromkeys(filter(None, (line.chapter for line in self.whole or self.lines)))
        )

    def only_chapters(self, wanted: Sequence[str]) -> "Script":
        titles = select_chapters(self.chapters, wanted)
        kept = [index for index, line in enumerate(self.lines) if line.chapter in titles]
        lines, places = [self.lines[i] for i in kept], [self.places[i] for i in kept]
        return replace(self, lines=lines, places=places, whole=self.lines)

    def for_model(self, settings: Settings) -> "Script":
        """Without its optional clips, and with a warning of that, if the model takes none."""
        is_unused = self.optional_clips and not clones(settings)
        lines = list(map(without_clip, self.lines)) if is_unused else self.lines
        if lines == self.lines:
            return self
        warnings = [unused_clips_warning(settings.model), *self.warnings]
        return replace(self, lines=lines, warnings=warnings)

    def where(self, index: int) -> str:
        return str(self.places[index])

    def check(self, function: Callable[[Line], T]) -> list[T]:
        """Apply a function to every line. Its InputErrors are raised as one, naming their rows."""
        report, results = Report(), []
        for place, line in zip(self.places, self.lines, strict=True):
            with report.at(place):
                results.append(function(line))
        report.raise_errors()
        return results


def read_script(
    path: Path,
    *,
    settings: Settings | None = None,
    find_speakers: bool = False,
    other_names: Mapping[str, Sequence[str]] | None = None,
    additions: Additions = Additions(),  # noqa: B008
    voice_files: bool = True,
    max_lines: int = MAX_LINES,
    **reading: Any,
) -> Script:
    """`reading` holds fields of `ReadingOptions`, of which None stands for the default.

    The voice in `settings` decides the plural forms of lines that state no language.
    A cast has the speakers of prose found, and so does `find_speakers`. `other_names` says which
    names are one speaker's, as a cast's column does. Without `voice_files`, a voice that the script
    or the cast gives as a path is left out.
    """
    with checking():
        options = ReadingOptions[Path](**{n: v for n, v in reading.items() if v is not None})
    report, cast, language = Report(), options.cast, options.language
    roles = read_cast(Source(cast, report=report)) if cast else {}
    roles = roles if voice_files else roles_without_files(roles, str(cast), report)
    entries = _entries(options.lexicon, additions.pronunciations, report)
    names = (read_other_names(cast) if cast else {}) | dict(other_names or {})
    parts = with_roles(cast_parts(roles, names), additions.roles)
    source = Source(
        path, options.encoding, report, options.columns, language, options.keep, parts.keys()
    )
    source.budget = Budget(max_lines)
    rows = without_own_voices(read_rows(source, options.script_format), additions.roles)
    dialogue = Dialogue(parts, names, options.dialogue_voice, find_speakers, source)
    divided = dialogue.rows(rows if voice_files else rows_without_files(rows, report))
    roles = {name: part.role for name, part in dialogue.parts.items()} if parts else {}
    tables = [read_variables(Source(table, report=report)) for table in options.variable_tables]
    values = {name: v for table in (*tables, options.variables) for name, v in table.items()}
    assembly = _Assembly(roles, entries, values, report, language, settings, dialogue.has_narration)
    assembly.warns_of_uncast = bool(cast)
    script = assembly.script(divided, str(path), options.each_cue)
    if advice := assembly.language_advice():
        warnings = [f"{path}: {advice}", *script.warnings]
        script = replace(script, warnings=warnings, language_advice=advice)
    script = replace(script, book=source.book, optional_clips=source.optional_clips)
    script = replace(
        script,
        cast=dialogue.parts,
        characters=dialogue.characters,
        has_found_speakers=dialogue.has_found,
        tagged=dialogue.tagged,
    )
    return script.only_chapters(options.chapters) if options.chapters else script


def _entries(lexicon: Path | None, typed: Mapping[str, str], report: Report) -> dict[str, str]:
    for word, say in typed.items():
        try:
            check_entry(word, say)
        except InputError as error:
            raise InputError(f"{word[:40]}: {error}") from error
    return {**(read_lexicon(Source(lexicon, report=report)) if lexicon else {}), **typed}


def prepare(
    lines: Iterable[Line],
    *,
    cast: Mapping[str, Role] | None = None,
    lexicon: Mapping[str, str] | None = None,
    variables: Mapping[str, str | float] | None = None,
    settings: Settings | None = None,
) -> Script:
    """Treat lines that came from no file as a script's would be."""
    report = Report()
    for word, say in (lexicon or {}).items():
        check_entry(word, say)
    parts = given_parts(cast or {})
    if DIALOGUE in parts:  # they are a book's lines, as a dry run lists them
        lines = list(lines)
        parts = with_extras(in_book(parts), {tidy(x.speaker) for x in lines if x.speaker})
    roles = {name: part.role for name, part in parts.items()}
    rows = (
        Row(
            FilePlace("", number),
            line.model_dump(exclude_defaults=True)
            | {"text": read_tags(line.text, report.omissions)},
        )
        for number, line in enumerate(lines, 1)
    )
    assembly = _Assembly(roles, lexicon or {}, variables or {}, report, settings=settings)
    script = assembly.script(rows, "the script")
    return replace(script, cast=parts, tagged=[] if DIALOGUE in parts else None)


def _without_directions(template: str, filled: str) -> str:
    """As a line's text lacks them. One that depends on a placeholder stays."""
    bare, found = take_directions(template)
    return tidy(bare) if found == take_directions(filled)[1] else template


class _Assembly:
    def __init__(
        self,
        cast: Mapping[str, Role],
        lexicon: Mapping[str, str],
        variables: Mapping[str, str | float],
        report: Report,
        language: str | None = None,
        settings: Settings | None = None,
        has_narration: bool = False,
    ) -> None:
        self.language, self.settings, self.has_narration = language, settings, has_narration
        self.cast = {
            tidy(speaker).casefold(): role.model_dump(exclude_none=True)
            for speaker, role in cast.items()
        }
        self.warns_of_uncast = bool(cast)
        self.reader = TextReader(lexicon, variables)
        self.report = report
        self.lines: list[Line] = []
        self.places: dict[str, FilePlace] = {}
        self.unnamed: list[FilePlace] = []
        self.templates: dict[str, str] = {}

    def script(self, rows: Iterable[Row], name: str, each_cue: bool = False) -> Script:
        for row in rows:
            with self.report.at(row.place):
                self._add(row)
        self.report.raise_errors()
        if not self.lines:
            notes = [*self.report.warnings, *self.report.omissions.messages()]
            raise InputError("\n".join([f"{name} has no lines to speak", *notes]))
        if len(self.unnamed) < len(self.lines):
            for place in self.unnamed:
                self.report.warn(place, "no id, so it is numbered by its position")
        placed = list(zip(self.lines, self.places.values(), strict=True))
        # Whoever gave the lines ids expects a file for each.
        if len(self.unnamed) == len(self.lines) and not each_cue:
            placed = list(join_sentences(placed))
        lines, places = with_spare_time([line for line, _ in placed]), [at for _, at in placed]
        script = Script(lines, places, self.report.warnings, self.report.omissions)
        script = replace(script, templates=joined_templates(self.templates, self.lines, lines))
        return replace(script, lexicon=self.reader.entries, variables=self.reader.values)

    def language_advice(self) -> str | None:
        """For lines that state no language, and are English only because their voice is."""
        unstated = [line for line in self.lines if not line.language]
        sample = unstated[:: len(unstated) // SAMPLED_LINES + 1]
        languages = (self._language(line.model_dump(exclude_defaults=True)) for line in sample)
        is_english = (primary_language(language) == "en" for language in languages)
        return advice_if_foreign([line.text for line in compress(sample, is_english)])

    def _add(self, row: Row) -> None:
        fields = _tidy_fields(row.fields)
        if self._is_another_language(fields):
            self.report.omissions.add("lines in other languages", fields["language"])
            return
        warn = partial(self.report.warn, row.place)
        template = fields.get("text", "")
        filled = self.reader.filled(template, lambda: self._language(fields))
        prose = self.reader.settle(fields, filled, warn)
        if not has_words(prose):
            if row.fields.get("text") or fields.keys() - {"text"}:  # a blank row is only layout
                self.report.warn(row.place, "skipped, with no words to say")
            return
        if "id" not in fields:
            fields["id"] = f"{len(self.lines) + 1:04}"
            self.unnamed.append(row.place)
        defaults = {"language": self.language} | self._role(row.place, fields)
        fields["direction"] = added(defaults.get("direction"), fields.get("direction"))
        line = self.reader.pronounce(Line.model_validate(defaults | fields), prose)
        if line.id in self.places:
            raise InputError(f"the id {line.id!r} is already used by {self.places[line.id]}")
        self.places[line.id] = row.place
        self.lines.append(line)
        if filled != template:
            self.templates[line.id] = _without_directions(template, filled)

    def _is_another_language(self, fields: dict[str, Any]) -> bool:
        stated = fields.get("language")
        return bool(
            self.language and stated and primary_language(stated) != primary_language(self.language)
        )

    def _language(self, fields: dict[str, Any]) -> str:
        role = self.cast.get(fields.get("speaker", "").casefold(), {})
        line = Line.model_validate({"id": "line", "language": self.language} | role | fields)
        if self.settings:
            with suppress(InputError):  # a voice that cannot serve the line is refused later
                return language_of(line, self.settings)
        return line.language or "en"

    def _role(self, place: FilePlace, fields: dict[str, Any]) -> dict[str, Any]:
        speaker = fields.get("speaker", "")
        role = self.cast.get(speaker.casefold())
        is_narration = not speaker and (self.has_narration or "break_before" in fields)
        if self.warns_of_uncast and role is None and "voice" not in fields and not is_narration:
            who = f"{speaker[:40]!r} is not in the cast" if speaker else "names no speaker"
            self.report.warn(place, f"{who}, so has the default voice")
        return role or {}


def _tidy_fields(fields: dict[str, Any]) -> dict[str, Any]:
    tidied = ((name, tidy(v) if isinstance(v, str) else v) for name, v in fields.items())
    return {name: value for name, value in tidied if value not in ("", None)}
