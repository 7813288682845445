"""A book's turns, with all who are named in and around them."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import regex

from takesmith.script.casting import tags
from takesmith.script.casting.characters import Character, Characters
from takesmith.script.casting.habits import Habits
from takesmith.script.casting.tags import FIRST_PERSON
from takesmith.script.casting.turns import Paragraph, Turn
from takesmith.script.casting.words import ADDRESSES, PRONOUNS, sex_of

LOOK_BACK, LOOK_AHEAD = 60, 20  # paragraphs

_BEFORE_ADDRESS = regex.compile(r"(?r)(?:^\W*|[,.!?;—-] ?|\b(?i:oh|dear|dearest|my) )$")
_ADDRESS = regex.compile(r"(?i)(?<=, (?:my )?(?:dear )?)\L<words>(?=[,.!?;])", words=ADDRESSES)
_FIRST_PERSON = regex.compile(r"\b(?:I|me|[Mm]y)\b")


class Sentence(NamedTuple):
    """One of narration."""

    subject: Character | None
    sex: str | None  # of its subject
    named: list[Character]
    is_stranger: bool  # its subject is someone such as "an old man"


class Speech(NamedTuple):
    addressed: set[Character]  # as in "Come in, Emma."
    spoken_of: set[Character]
    hearer: str | None  # the sex that "sir" or "mamma" gives away
    is_question: bool


class Story:
    def __init__(
        self,
        paragraphs: Sequence[Paragraph],
        turns: Sequence[Turn],
        cast: Mapping[str, Sequence[str]],
    ) -> None:
        """`cast` has the other names of the speakers that the user listed."""
        self.paragraphs, self.turns = paragraphs, turns
        who = {turn.paragraph: turn.who for turn in turns}
        self.characters = Characters(
            [p.narration for p in paragraphs],
            [quotation for p in paragraphs for quotation in p.quotations],
            [who.get(index, "") for index in range(len(paragraphs))],
            cast,
            [turn.stated for turn in turns if turn.stated],
        )
        self.characters.learn_addresses(self._hearers())
        # By paragraph:
        self.passages = [list(map(self._sentences, p.narration)) for p in paragraphs]
        self.told = [[s for passage in passages for s in passage] for passages in self.passages]
        self.present = [[c for sentence in told for c in sentence.named] for told in self.told]
        self._scenes = [n for n, paragraph in enumerate(paragraphs) if paragraph.opens_scene]
        # By turn:
        self.speeches = list(map(self._speech, turns))
        self.tagged = [self.characters[turn.who] for turn in turns]
        self.kinds = list(map(_kind, turns, self.tagged))
        self.links = list(map(self._link, range(len(turns))))
        self.habits = Habits(list(map(self._text, turns)), self.tagged)
        # By character:
        self.tagged_turns: dict[Character, list[int]] = {}
        self.appearances: dict[Character, list[int]] = defaultdict(list)  # paragraphs
        for index, (turn, character) in enumerate(zip(turns, self.tagged, strict=True)):
            if character:
                self.tagged_turns.setdefault(character, []).append(index)
                self.present[turn.paragraph].append(character)
        for index, characters in enumerate(self.present):
            for each in dict.fromkeys(characters):
                self.appearances[each].append(index)
        self.tag_count = sum(map(len, self.tagged_turns.values()))

    def before(self, paragraph: int) -> range:
        """The paragraphs of its scene that come before this one, nearest first."""
        at = bisect_right(self._scenes, paragraph)
        start = self._scenes[at - 1] if at else 0
        return range(paragraph - 1, max(start, paragraph - LOOK_BACK) - 1, -1)

    def after(self, paragraph: int) -> range:
        at = bisect_right(self._scenes, paragraph)
        end = self._scenes[at] if at < len(self._scenes) else len(self.paragraphs)
        return range(paragraph + 1, min(end, paragraph + LOOK_AHEAD))

    def near(self, index: int, reach: int) -> range:
        """The turns around this one."""
        return range(max(0, index - reach), min(index + reach + 1, len(self.turns)))

    def is_stranger(self, index: int) -> bool:
        """Whether the turn's tag has someone who is no known character, such as "the girl"."""
        return self.kinds[index] == "a stranger"

    def _hearers(self) -> dict[Character, Counter[Character]]:
        """For each name that is called out, who is tagged in the paragraphs beside it."""
        hearers: dict[Character, Counter[Character]] = defaultdict(Counter)
        for index, turn in enumerate(self.turns):
            near = (self.turns[n] for n in self.near(index, 1))
            beside = [t.who for t in near if abs(t.paragraph - turn.paragraph) == 1]
            for called in sorted(self._speech(turn).addressed, key=lambda c: c.name):
                hearers[called].update(filter(None, (self.characters[who] for who in beside)))
                if own := self.characters[turn.who]:
                    called.met.update(own.names.keys())
        return hearers

    def _sentences(self, passage: str) -> list[Sentence]:
        return list(map(self._sentence, tags.sentences(passage))) if passage else []

    def _sentence(self, text: str) -> Sentence:
        names = [name for name, _ in self.characters.finder.find(text)]
        names += [FIRST_PERSON] * bool(_FIRST_PERSON.search(text))
        named = [character for name in names if (character := self.characters[name])]
        who = tags.subject(text)
        if subject := self.characters[who]:
            return Sentence(subject, subject.sex, list(dict.fromkeys([subject, *named])), False)
        return Sentence(None, sex_of(who), named, " " in who and bool(sex_of(who)))

    def _text(self, turn: Turn) -> str:
        return " ".join(self.paragraphs[turn.paragraph].quotations[n] for n in turn.quotations)

    def _speech(self, turn: Turn) -> Speech:
        text = self._text(turn)
        address = _ADDRESS.search(text)
        hearer = ADDRESSES.get(address[0].lower()) if address else None
        speech = Speech(set(), set(), hearer, "?" in text[-3:])
        for name, end in self.characters.finder.find(text):
            start = end - len(name)
            is_set_off = _BEFORE_ADDRESS.search(text[max(0, start - 12) : start])
            is_address = is_set_off and text[end : end + 1] in ",.!?;—-"
            if character := self.characters[name]:
                (speech.addressed if is_address else speech.spoken_of).add(character)
        return speech

    def _link(self, index: int) -> str:
        """What lies between this turn and the one before it."""
        turn, last = self.turns[index], self.turns[index - 1].paragraph
        between = range(last + 1, turn.paragraph + 1)
        if not index or any(self.paragraphs[n].opens_scene for n in between):
            return "a new scene"
        if turn.continues:
            return "an open quotation"
        if not between:
            return "no new paragraph"
        if sentences := sum(len(self.told[n]) for n in between[:-1]):
            if self.paragraphs[between[-2]].narration[-1].endswith(tags.LEADING_ON):
                return "a lead-in"
            return "some narration" if sentences < 3 else "long narration"
        if self.passages[turn.paragraph][0]:
            return "an action"
        if self.passages[last][-1][1:]:
            return "an action after the last"
        if turn.tag and turn.tag.verb in tags.GOING_ON:
            return "a tag that goes on"
        return "a tag" if turn.tag else "nothing"


def _kind(turn: Turn, tagged: Character | None) -> str:
    if turn.stated or (tagged and turn.tag and not turn.tag.is_loose):
        return "a name"
    if not turn.tag:
        return "no tag"
    if tagged:
        return "a loose name"
    return "a pronoun" if turn.who.lower() in PRONOUNS else "a stranger"
