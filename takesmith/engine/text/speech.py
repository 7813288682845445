"""A line as it will be said. Every part knows where it stands in the line's text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from takesmith.engine.text.alphabets import is_unspaced
from takesmith.engine.text.punctuation import closing_mark, without_quotes

# A figure is a number, sum or date written out. A name is a word whose pronunciation the user gave.
WordKind = Literal["plain", "figure", "letters", "noise", "stammer", "name"]


class SpokenWord(NamedTuple):
    start: int
    end: int
    written: str
    said: str  # in ordinary letters; it may be several words, as for "$12"
    kind: WordKind = "plain"
    ipa: str | None = None  # its sounds, where the letters do not settle them
    stressed: bool = False
    before: str = ""  # an opening quotation mark or bracket
    after: str = ""  # the punctuation and space that follow it


class Pause(NamedTuple):
    """A `silence` is as long as its tag says. The others come from punctuation, and are minima."""

    start: int
    end: int
    seconds: float
    kind: Literal["silence", "sentence", "ellipsis", "dash"] = "silence"


class Cue(NamedTuple):
    """Something to act, never to say. A burst is a sound that is no word, such as a groan."""

    start: int
    end: int
    kind: Literal["direction", "burst", "pause", "duration"]
    text: str = ""
    seconds: float | None = None  # None: the script does not say


class Doubt(NamedTuple):
    """A part of the line that was left out, or whose reading is a guess."""

    start: int
    written: str
    problem: str  # completes a sentence that starts with the written text
    remedy: str
    flagged: bool = True  # False for a guess that is usually right
    about_sounds: bool = False  # it does not concern a model that is given letters

    def __str__(self) -> str:
        return f'"{self.written}" {self.problem}; {self.remedy}'


Part = SpokenWord | Pause | Cue


@dataclass(frozen=True)
class Speech:
    source: str  # the whole line's text, which the parts' positions refer to
    language: str
    parts: tuple[Part, ...]
    doubts: tuple[Doubt, ...] = ()

    @cached_property
    def words(self) -> list[SpokenWord]:
        return [part for part in self.parts if isinstance(part, SpokenWord)]

    @property
    def cues(self) -> list[Cue]:
        return [part for part in self.parts if isinstance(part, Cue)]

    @cached_property
    def spoken(self) -> str:
        """The words written out, with their punctuation: what a model that reads text is given."""
        return "".join(map(spoken_form, self.words)).strip()

    @property
    def excerpt(self) -> str:
        """The stretch of the line's text that these parts come from."""
        last = self.parts[-1]
        end = last.end + (len(last.after) if isinstance(last, SpokenWord) else 0)
        first = self.parts[0]
        start = first.start - (len(first.before) if isinstance(first, SpokenWord) else 0)
        return self.source[start:end].strip()

    def only(self, parts: Sequence[Part]) -> "Speech":
        return replace(self, parts=tuple(parts), doubts=())

    @cached_property
    def spans(self) -> list[slice]:
        """Each sentence's stretch of `parts`. Only pauses lie outside them."""
        spans: list[slice] = []
        start, word = None, None
        for at, part in enumerate(self.parts):
            if not isinstance(part, Pause):
                start, stop = at if start is None else start, at + 1
                word = part if isinstance(part, SpokenWord) else word
            elif word and _ends_sentence(word, part, self.parts[at + 1 : at + 2]):
                spans.append(slice(start, stop))
                start, word = None, None
        if start is not None:  # cues with no words after them belong to the sentence before
            spans.append(slice(start if word or not spans else spans.pop().start, stop))
        return spans

    def sentences(self) -> "list[Speech]":
        return [self.only(self.parts[span]) for span in self.spans]


def spoken_form(word: SpokenWord) -> str:
    # "5km" is two words once it is written out.
    after = word.after or ("" if is_unspaced(word.said[-1]) else " ")
    return word.before + word.said + after


def _ends_sentence(word: SpokenWord, pause: Pause, following: Sequence[Part]) -> bool:
    if pause.kind == "silence":  # it takes the place of the pause that a full stop would give
        return closing_mark(word.after) in (".", "!", "?")
    # A speech that breaks off, as in `"But I—" He stopped.`
    is_capital = any(isinstance(p, SpokenWord) and p.written[:1].isupper() for p in following)
    return pause.kind == "sentence" or (is_capital and without_quotes(word.after) != word.after)
