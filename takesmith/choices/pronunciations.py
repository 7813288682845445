"""How the pronunciations that were decided in review combine with a script's own lexicon."""

from collections.abc import Mapping
from dataclasses import dataclass

from takesmith.engine.line import Line
from takesmith.engine.take import Flaw, Mismatch
from takesmith.engine.text.lexicon import Lexicon
from takesmith.engine.text.possessives import after_possessive
from takesmith.engine.text.prose import Prose


@dataclass(frozen=True)
class Pronunciation:
    say: str  # empty if it was withdrawn, which other copies of the project must learn as well
    replaces: dict[str, str]  # the script's own entries that gave way when this was decided
    decided_at: float
    accepted: bool = False  # a listener has passed the way in which the word is said now


class Accepted:
    """What is doubted no more: single places, and words in any of their forms."""

    def __init__(self, entries: Mapping[str, Pronunciation]) -> None:
        self._finder = Lexicon({word: word for word, entry in entries.items() if entry.accepted})

    def covers(self, place: Mismatch | Flaw) -> bool:
        """A word that was not heard at all is a fault, however its other places sound."""
        if place.accepted or isinstance(place, Flaw):
            return place.accepted
        rest = place.word
        for start, end, _ in reversed([*self._finder.find(rest)]):
            rest = rest[:start] + rest[after_possessive(rest, end) :]
        return bool(place.word and place.heard) and not any(map(str.isalnum, rest))


class Decided:
    """A decided entry wins over the script's, unless the script's has been changed since."""

    def __init__(self, entries: Mapping[str, Pronunciation]) -> None:
        self._entries = entries
        self._lexicon = Lexicon({word: entry.say for word, entry in entries.items() if entry.say})
        self._conflicts: dict[str, str] = {}  # what the script says instead, by word

    def apply(self, line: Line) -> Line:
        if not self._entries:
            return line
        found = {word for _, _, word in self._lexicon.find(line.text)}
        own, winning = line.pronunciations, {}
        for word in found:
            entry = self._entries[word]
            if own.get(word, entry.say) != entry.say:
                self._conflicts[word] = own[word]
            if own.get(word) in (None, entry.replaces.get(word)):
                winning[word] = entry.say
        return with_entries(line, own | winning) if winning else line

    def bears_on(self, text: str, own: Mapping[str, str]) -> bool:
        """Whether a line with this text and these entries lacks a decided one that it could use."""
        found = self._lexicon.find(text)
        return any(own.get(word) != self._entries[word].say for _, _, word in found)

    def undo(self, line: Line) -> Line:
        """The line with the script's own entries, in place of any that were decided."""
        for word in line.pronunciations.keys() & self._entries.keys():
            entry = self._entries[word]
            if line.pronunciations.get(word) == entry.say:
                others = {form: say for form, say in line.pronunciations.items() if form != word}
                line = with_entries(line, entry.replaces | others)
        return line

    def warnings(self) -> list[str]:
        """Name each word on which the two disagreed in the lines so far, and say which won."""
        return [self._warning(word, own) for word, own in sorted(self._conflicts.items())]

    def _warning(self, word: str, own: str) -> str:
        entry = self._entries[word]
        if own == entry.replaces.get(word):
            return f'{word} is said "{entry.say}", as decided in review; the lexicon says "{own}"'
        return f'{word} is said "{own}", as the lexicon now says; review had decided "{entry.say}"'


def with_entries(line: Line, entries: Mapping[str, str]) -> Line:
    """The line with those of the entries that it uses, as if it had been read with them."""
    used = {word: entries[word] for _, _, word in Lexicon(entries).find(Prose(line.text).text)}
    return line.model_copy(update={"pronunciations": used})
