"""Reading a line's text: its placeholders, its directions in brackets and its lexicon entries."""

from collections.abc import Callable, Mapping
from typing import Any

from takesmith.engine.line import MAX_TEXT_CHARS, Line
from takesmith.engine.text.choices import choose, has_choice
from takesmith.engine.text.cues import is_action
from takesmith.engine.text.lexicon import Lexicon
from takesmith.engine.text.markup import fill, take_directions
from takesmith.engine.text.number_formats import fill_numbers, has_format
from takesmith.engine.text.placeholders import name_of
from takesmith.engine.text.prose import Prose
from takesmith.errors import InputError
from takesmith.script.lexicon import as_text, check_entry, check_variable
from takesmith.script.source import move_directions, tidy


class TextReader:
    def __init__(self, lexicon: Mapping[str, str], variables: Mapping[str, str | float]) -> None:
        self.entries = {tidy(word): tidy(say) for word, say in lexicon.items()}
        self._lexicon = Lexicon(self.entries)
        values = {name: as_text(value) for name, value in variables.items()}
        for name, value in values.items():
            check_variable(name, value)
        self.values = {name: tidy(value) for name, value in values.items()}
        self._variables = {name_of(name): value for name, value in self.values.items()}

    def filled(self, text: str, language: Callable[[], str]) -> str:
        """The text with a value for each placeholder that has one."""
        if has_choice(_within_limit(text)):
            text = _within_limit(choose(text, self._variables, language()))
        if self._variables and has_format(text):
            text = _within_limit(fill_numbers(text, self._variables, language()))
        return _within_limit(fill(text, self._variables))

    def settle(self, fields: dict[str, Any], written: str, warn: Callable[[str], object]) -> Prose:
        """Give the fields this filled text, and move its directions to their own field."""
        fields["text"] = written
        if move_directions(fields):
            if any(map(is_action, take_directions(written)[1])):
                fields["cued_text"] = written
            warn("words in brackets or stars are taken as direction, not spoken")
        prose = Prose(fields["text"])
        for doubt in prose.doubts:
            warn(str(doubt))
        return prose

    def pronounce(self, line: Line, prose: Prose) -> Line:
        """A line carries only the entries that it uses, so that editing others keeps its take."""
        for word, say in line.pronunciations.items():
            check_entry(word, say)
        used = {form: self.entries[form] for _, _, form in self._lexicon.find(prose.text)}
        if not used:
            return line
        return line.model_copy(update={"pronunciations": used | line.pronunciations})


def _within_limit(text: str) -> str:
    if len(text) > MAX_TEXT_CHARS:
        raise InputError(f"text: more than {MAX_TEXT_CHARS:,} characters; split it")
    return text
