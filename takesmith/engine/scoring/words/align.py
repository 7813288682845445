"""The fewest edits that turn some reading of the target into some reading of what was heard.

Runs that are written alike are matched by rapidfuzz. Only the gaps between them are searched
word by word, over every reading, by spelling and by sound.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from takesmith.engine.scoring.words.sounds import leeway, sound, spelling, stray, syllables
from takesmith.engine.scoring.words.units import Unit

# A gap that is mostly errors is searched along this many of its most advanced paths, which keeps
# the time linear. That can only overcount, and only where a dozen words in a row are wrong.
_BEAM = 32
_MAX_NAME_WORDS = 5  # the most words that a recogniser makes of one name
_INFLECTIONS = frozenset({"es", "ed", "er", "ly", "ing", "est", "n't", "'s"})

Endings = tuple[tuple[str, ...], ...]
Place = tuple[int, Endings]  # units begun, and the ways in which the last can still go on
State = tuple[Place, Place]  # in the target and in what was heard
Key = Callable[[str], str]


class Edit(NamedTuple):
    """One wrong, missing or extra spoken word, by the written words that it falls in."""

    target: range
    heard: range


class Trail(NamedTuple):
    edit: Edit
    before: "Trail | None"


def align(
    target: Sequence[Unit], heard: Sequence[Unit], language: str, *, final: bool
) -> tuple[list[Edit], int]:
    """The edits, and how many of the target's written words they are measured against."""
    wanted, said = _as_strings(target, heard)
    if wanted == said or (not final and wanted.startswith(said)):
        return [], _words_before(target, len(said))
    if not final:
        wanted = _best_prefix(wanted, said)
    edits: list[Edit] = []
    t = h = 0
    for t_start, h_start, size in _anchors(wanted, said):
        gap = _Gap(_Side(target, t, t_start), _Side(heard, h, h_start), language, open_ended=False)
        edits += gap.solve()[0]
        t, h = t_start + size, h_start + size
    rest = _Side(target, t, len(target)), _Side(heard, h, len(heard))
    last, length = _Gap(*rest, language, open_ended=not final).solve()
    return edits + last, length


def _as_strings(*sides: Sequence[Unit]) -> list[str]:
    """One character a unit, the same for units that read alike."""
    codes: dict[object, int] = {}
    return ["".join(chr(codes.setdefault(_usual(u), len(codes))) for u in side) for side in sides]


def _usual(unit: Unit) -> tuple[str, ...]:
    return tuple(map(spelling, unit.readings[0]))


def _best_prefix(wanted: str, said: str) -> str:
    size = min(len(wanted), len(said))
    slack = Levenshtein.distance(wanted[:size], said)
    lengths = range(max(size - slack, 0), min(size + slack, len(wanted)) + 1)
    best = min(
        lengths, key=lambda n: (Levenshtein.distance(wanted[:n], said), abs(n - len(said)), -n)
    )
    return wanted[:best]


def _anchors(wanted: str, said: str) -> Iterator[tuple[int, int, int]]:
    """Equal runs, less the units at their ends, which may belong to a compound in the gap."""
    for t, h, size in Levenshtein.editops(wanted, said).as_matching_blocks():
        if size > 4:
            yield t + 2, h + 2, size - 4


def _words_before(units: Sequence[Unit], count: int) -> int:
    return units[count - 1].words.stop if count else 0


@lru_cache(maxsize=20_000)
def _branches(endings: Endings) -> list[tuple[str, Endings]]:
    """Readings that start alike share their steps, as a large number has hundreds of them."""
    last_words = [(said[0], ()) for said in endings if len(said) == 1]
    going_on: dict[str, Endings] = {}
    for first, *rest in endings:
        if rest:
            going_on[first] = (*going_on.get(first, ()), tuple(rest))
    return [*last_words, *going_on.items()]


class _Side:
    """A stretch of units, walked one spoken word at a time."""

    def __init__(self, units: Sequence[Unit], start: int, stop: int) -> None:
        self.units = units
        self.start: Place = (start, ())
        self.end: Place = (stop, ())

    def steps(self, place: Place) -> list[tuple[str, Place]]:
        begun, endings = place
        if not endings and place != self.end:
            begun, endings = begun + 1, self.units[begun].readings
        return [(word, (begun, rest)) for word, rest in _branches(endings)]

    def touched(self, before: Place, after: Place) -> range:
        """The written words of a step. Standing still between two units touches none."""
        if before != after or before[1]:
            return self.units[after[0] - 1].words
        position = _words_before(self.units, before[0])
        return range(position, position)


class _Gap:
    """A search in waves: every state that no edit reaches, then one edit, and so on."""

    def __init__(self, target: _Side, heard: _Side, language: str, *, open_ended: bool) -> None:
        self.target, self.heard = target, heard
        self.language = language
        self.open_ended = open_ended
        self.trails: dict[State, Trail | None] = {(target.start, heard.start): None}

    def solve(self) -> tuple[list[Edit], int]:
        wave = self._follow_matches(list(self.trails))
        while not (ends := [state for state in wave if self._is_end(*state)]):
            wave.sort(key=lambda state: -state[0][0] - state[1][0])
            wave = self._follow_matches([new for old in wave[:_BEAM] for new in self._edit(old)])
        end = min(ends, key=self._tie_break)
        edits, trail = [], self.trails[end]
        while trail:
            edits.append(trail.edit)
            trail = trail.before
        return edits[::-1], _words_before(self.target.units, end[0][0])

    def _is_end(self, t: Place, h: Place) -> bool:
        return h == self.heard.end and (self.open_ended or t == self.target.end)

    def _tie_break(self, end: State) -> tuple[int, int]:
        length = _words_before(self.target.units, end[0][0])
        return abs(length - _words_before(self.heard.units, end[1][0])), -length

    def _edit(self, state: State) -> Iterator[State]:
        t, h = state
        for t_next in [place for _, place in self.target.steps(t)] + [t]:
            for h_next in [place for _, place in self.heard.steps(h)] + [h]:
                if (t_next, h_next) not in self.trails:
                    edit = Edit(self.target.touched(t, t_next), self.heard.touched(h, h_next))
                    self.trails[t_next, h_next] = Trail(edit, self.trails[state])
                    yield t_next, h_next

    def _follow_matches(self, wave: list[State]) -> list[State]:
        for state in wave:  # it grows as matches are found
            matches = [*self._matches(state, spelling)] or [*self._matches(state, self._sound)]
            for after in (*self._silences(state), *matches, *self._near_matches(state)):
                if after not in self.trails:
                    self.trails[after] = self.trails[state]
                    wave.append(after)
        return wave

    def _silences(self, state: State) -> Iterator[State]:
        t, h = state
        yield from ((after, h) for wanted, after in self.target.steps(t) if not wanted)
        yield from ((t, after) for said, after in self.heard.steps(h) if not said)

    def _matches(self, state: State, key: Key) -> Iterator[State]:
        heard_steps = self.heard.steps(state[1])
        for wanted, t in self.target.steps(state[0]):
            for said, h in heard_steps:
                a, b = key(wanted), key(said)
                if a and a[:1] == b[:1]:
                    yield from self._rejoin(a, b, t, h, key)

    def _near_matches(self, state: State) -> Iterator[State]:
        """A name or a noise passes as the run of heard words that sounds most like it."""
        for wanted, t in self.target.steps(state[0])[:1]:
            unit = self.target.units[t[0] - 1]
            if not (unit.loose and (name := self._sound(wanted))):
                continue
            runs = self._runs(state[1])
            if ("",) in unit.readings:  # a noise, for which any short word will do
                yield from ((t, h) for (word,), h in runs[:1] if syllables(word) <= 1)
            nearest, end = min(
                ((stray(name, "".join(run)), h) for run, h in runs), default=(inf, t)
            )
            # A word before the name is an extra one, unless the name sounds worse without it.
            shorter = (stray(name, "".join(run[1:])) for run, h in runs if h == end and run[1:])
            if nearest <= leeway(name) and nearest < min(shorter, default=inf):
                yield t, end

    def _runs(self, start: Place) -> list[tuple[list[str], Place]]:
        """The sounds of the next heard word, of the next two, and so on, as they are written."""
        runs: list[tuple[list[str], Place]] = [([], start)]
        while len(runs) <= _MAX_NAME_WORDS and (steps := self.heard.steps(runs[-1][1])):
            runs.append(([*runs[-1][0], self._sound(steps[0][0])], steps[0][1]))
        return runs[1:]

    def _rejoin(self, wanted: str, said: str, t: Place, h: Place, key: Key) -> Iterator[State]:
        """Read on, on the side that is behind, until both end a word together."""
        if wanted == said:
            yield t, h
        elif wanted.startswith(said):
            if self.open_ended and h == self.heard.end and _is_cut_short(wanted, said, key):
                yield t, h
            for word, h_next in self.heard.steps(h):
                yield from self._rejoin(wanted, said + key(word), t, h_next, key)
        elif said.startswith(wanted):
            for word, t_next in self.target.steps(t):
                yield from self._rejoin(wanted + key(word), said, t_next, h, key)

    def _sound(self, word: str) -> str:
        return sound(word, self.language)


def _is_cut_short(wanted: str, said: str, key: Key) -> bool:
    """Whether the rest could be the other half of a compound, rather than a lost ending."""
    rest = wanted.removeprefix(said)
    return key is spelling and len(rest) > 1 and rest not in _INFLECTIONS
