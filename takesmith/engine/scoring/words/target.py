"""A line's words, and the check of what a recogniser heard against them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from takesmith.engine.scoring.words.align import Edit, align
from takesmith.engine.scoring.words.sounds import leeway, sound, spelling, stray
from takesmith.engine.scoring.words.units import Unit, heard_units, split_words, wanted_units
from takesmith.engine.text import Speech
from takesmith.engine.text.alphabets import primary_language
from takesmith.engine.text.language import language_for

_split_heard = lru_cache(maxsize=20_000)(split_words)  # every step hears much the same words
_MOST_BY_EAR = 1.0  # one consonant, and so less than any word


@dataclass(frozen=True)
class Fault:
    """A run of wrong words. One range is empty, at the right position, if words are missing or
    extra."""

    target: range  # indices in Target.words
    heard: range  # indices in the recogniser's words


@dataclass(frozen=True)
class Alignment:
    errors: int
    length: int  # the target words covered
    wer: float  # 1 when nothing was heard
    wrong_words: tuple[str, ...]  # the target's words that were missed or misheard
    faults: tuple[Fault, ...]


class Target:
    """The words that a take should say."""

    def __init__(self, speech: Speech) -> None:
        self.words, self.places, self._units = wanted_units(speech)
        self._language = speech.language

    def check(self, heard: Sequence[str], *, final: bool, by_sound: bool = False) -> Alignment:
        """Align with the whole target or, unless final, with the prefix that fits best.

        `by_sound` lets a word that is in no dictionary pass as a name in the lexicon does.
        """
        units, sources = self._read(heard)
        wanted = [*map(self._loosened, self._units)] if by_sound else self._units
        edits, length = align(wanted, units, self._language, final=final)
        runs = _runs(edits)
        # A written word is wrong once, however many spoken words it stands for.
        errors = sum(min(count, max(len(run.target), len(run.heard))) for run, count in runs)
        return Alignment(
            errors=errors,
            length=length,
            wer=errors / max(length, 1) if units else 1.0,
            wrong_words=tuple(self.words[index] for run, _ in runs for index in run.target),
            faults=tuple(Fault(run.target, _in_source(run.heard, sources)) for run, _ in runs),
        )

    def cer(self, heard: Sequence[str]) -> float:
        """Character errors within the faults, over the letters of the target as it is said."""
        units, _ = self._read(heard)
        edits, _ = align(self._units, units, self._language, final=True)
        wanted, said = _letters(self._units), _letters(units)
        errors = sum(
            Levenshtein.distance(_join(wanted, run.target), _join(said, run.heard))
            for run, _ in _runs(edits)
        )
        return errors / max(sum(map(len, wanted.values())), 1) if units else 1.0

    def sounds_apart(self, words: range, heard: Sequence[str]) -> float:
        """How far what was heard strays from these words. A lost consonant counts 1."""
        return stray(self._sound(self._within(words)), self._sound(self._read(heard)[0]))

    def spelled_by_ear(self, words: range, heard: Sequence[str]) -> bool:
        """Whether what was heard is in no dictionary and sounds much like these words."""
        most = min(leeway(self._sound(self._within(words))), _MOST_BY_EAR)
        return self.is_invented(heard) and self.sounds_apart(words, heard) <= most

    def is_invented(self, heard: Sequence[str]) -> bool:
        """Whether any of these words is in no dictionary."""
        return any(map(self._is_rare, self._read(heard)[0]))

    def _within(self, words: range) -> list[Unit]:
        return [unit for unit in self._units if unit.words.start in words]

    def _sound(self, units: Iterable[Unit]) -> str:
        said = (word for unit in units for word in unit.readings[0] if word)
        return "".join(sound(word, self._language) for word in said)

    def _is_rare(self, unit: Unit) -> bool:
        return language_for(self._language).lacks_word(spelling(unit.readings[0][0]))

    def _loosened(self, unit: Unit) -> Unit:
        return unit._replace(loose=unit.loose or self._is_rare(unit))

    def _read(self, heard: Sequence[str]) -> tuple[list[Unit], list[int]]:
        """The units heard, and which of the recogniser's words each written word came from."""
        found = [(index, word) for index, raw in enumerate(heard) for word in _split_heard(raw)]
        units = heard_units([word for _, word in found], primary_language(self._language))
        return units, [*(index for index, _ in found), len(heard)]


def _runs(edits: Iterable[Edit]) -> list[tuple[Edit, int]]:
    """Join the edits that touch, and count how many went into each run."""
    runs: list[tuple[Edit, int]] = []
    for edit in edits:
        count = 1
        if runs and _touch(runs[-1][0], edit):
            run, before = runs.pop()
            edit, count = Edit(*map(_span, run, edit)), before + 1
        runs.append((edit, count))
    return runs


def _touch(first: Edit, second: Edit) -> bool:
    gaps = second.target.start - first.target.stop, second.heard.start - first.heard.stop
    return min(gaps) < 0 or max(gaps) == 0


def _span(first: range, second: range) -> range:
    return range(min(first.start, second.start), max(first.stop, second.stop))


def _in_source(words: range, sources: list[int]) -> range:
    start = sources[words.start]
    return range(start, sources[words.stop - 1] + 1 if words else start)


def _letters(units: Iterable[Unit]) -> dict[int, str]:
    letters: dict[int, str] = {}
    for words, readings, _ in units:
        letters[words.start] = letters.get(words.start, "") + "".join(map(spelling, readings[0]))
    return letters


def _join(letters: dict[int, str], words: range) -> str:
    return "".join(letters.get(index, "") for index in words)
