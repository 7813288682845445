"""A line's text with its markup taken out, and a record of what the markup asked for."""

from bisect import bisect_right
from typing import NamedTuple

import regex

from takesmith.engine.text import cues
from takesmith.engine.text.alphabets import primary_language
from takesmith.engine.text.markup import Markup, find_markup
from takesmith.engine.text.placeholders import name_of
from takesmith.engine.text.possessives import after_possessive
from takesmith.engine.text.speech import Cue, Doubt, Pause
from takesmith.errors import InputError

MAX_PAUSE_S = 60
MAX_LINE_PAUSE_S = 600

_PAUSE = regex.compile(r"(?i)\[\s*pause[\s:=]*+(\d*+\.?\d*+(?<=\d))\s*+(ms|s|secs?|seconds?)\s*\]")
_STRANDED_MARK = regex.compile(r"^[ ,;:]+|[ ,]+(?=[,!?]|\.(?!\.| \.|\w))(?<!\. )")


class GivenSound(NamedTuple):
    """A stretch of the prose that the user said how to say."""

    start: int
    end: int
    say: str


class Prose:
    """Positions are in `text`, except those of the events and doubts, which are in the source."""

    def __init__(self, source: str, language: str = "en") -> None:
        self.source, self._language = source, primary_language(language)
        self.text = ""
        self.events: list[Pause | Cue] = []
        self.stresses: list[range] = []
        self.pronounced: list[GivenSound] = []
        self.doubts: list[Doubt] = []
        self._starts: list[int] = []  # of each stretch that was copied from the source
        self._origins: list[int] = []
        self._read(0, len(source))
        if sum(e.seconds for e in self.events if isinstance(e, Pause)) > MAX_LINE_PAUSE_S:
            raise InputError(f"the pauses of one line may add up to {MAX_LINE_PAUSE_S} s at most")

    @property
    def caption(self) -> str:
        """The words as a reader should see them, in subtitles and datasets."""
        text = " ".join(self.text.split())
        return text if self.text == self.source else _STRANDED_MARK.sub("", text)

    def origin(self, position: int) -> int:
        """Where a character of the prose stands in the source."""
        stretch = bisect_right(self._starts, position) - 1
        return self._origins[stretch] + position - self._starts[stretch]

    def _read(self, start: int, end: int) -> None:
        for markup in find_markup(self.source, self._language, start, end):
            self._copy(start, markup.match.start())
            start = self._apply(markup)
        self._copy(start, end)

    def _copy(self, start: int, end: int) -> None:
        self._starts.append(len(self.text))
        self._origins.append(start)
        self.text += self.source[start:end]

    def _apply(self, markup: Markup) -> int:
        """Returns where the source goes on."""
        meaning, match, first = markup.meaning, markup.match, len(self.text)
        if meaning == "stress":
            self._read(*match.span("inner"))
            self.stresses.append(range(first, len(self.text)))
        elif meaning in ("escape", "amended", "pronounced"):
            self._copy(*match.span("inner"))
            if match["say"]:
                self.pronounced.append(GivenSound(first, len(self.text), match["say"]))
        elif meaning == "guess":
            self.doubts.append(Doubt(match.start(), match[0], *_why_guessed(markup)))
        elif meaning != "footnote":
            self.text += " "
            return self._leave_out(markup)
        return match.end()

    def _leave_out(self, markup: Markup) -> int:
        meaning, match = markup
        if meaning == "pause":
            self.events.append(Pause(match.start(), match.end(), _pause_seconds(match[0])))
        elif meaning == "placeholder":
            problem = "has no value and is left out"
            self.doubts.append(Doubt(match.start(), match[0], problem, _give_value(match[0])))
            return after_possessive(self.source, match.end())
        elif meaning == "unread":
            remedy = "correct or remove it, or put a backslash before it to have it said"
            problem = "looks like markup and is left out"
            self.doubts.append(Doubt(match.start(), match[0], problem, remedy))
        elif meaning == "label":
            remedy = "remove the brackets to have it said, or move it to the direction"
            self.doubts.append(Doubt(match.start(), match[0], "is left out", remedy))
        else:
            self.events.append(cues.read_cue(match[0], *match.span()))
        return match.end()


def _why_guessed(guess: Markup) -> tuple[str, str]:
    """The problem, and its remedy."""
    mark, keys = guess.match[0], guess.inner.strip()
    if guess.inner == "format":
        problem = "has a number format that may be shown otherwise in the game"
        return problem, f"give it as it is to be said, as in --var {name_of(mark)}='5 gold'"
    problem = "has no value that selects a wording, so the most general is said"
    return problem, _give_value(mark) + (f", where VALUE is one of {keys}" if keys else "")


def _give_value(placeholder: str) -> str:
    return f"give it one with --var {name_of(placeholder)}=VALUE"


def _pause_seconds(tag: str) -> float:
    length = _PAUSE.fullmatch(tag)
    if not length:
        raise InputError(f"cannot read {tag[:40]!r}; write [pause 1.5s] or [pause 300ms]")
    seconds = float(length[1]) / (1000 if length[2].lower() == "ms" else 1)
    if not 0 < seconds <= MAX_PAUSE_S:
        raise InputError(f"{tag[:40]}: a pause is longer than 0 and at most {MAX_PAUSE_S} s")
    return seconds
