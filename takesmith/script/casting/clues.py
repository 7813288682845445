"""The clues to who speaks in a turn. `weights.json` says how much each of them counts."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from math import log2

from takesmith.script.casting.characters import Character
from takesmith.script.casting.story import Sentence, Story
from takesmith.script.casting.tags import FIRST_PERSON
from takesmith.script.casting.words import sex_of

CANDIDATES = 8  # for each turn; the first of them is anyone else
STEPS = (1, 2, 4, 8, 16, 40)  # counts and distances are rounded up to these
SHORT_STORY = 50  # tags that give a name
BREAKS = {"a new scene", "long narration"}

Clues = dict[Character | None, list[str]]  # by candidate; None is anyone else
Pointers = Iterator[tuple[str, Iterable[Character | None]]]  # a clue, and whom it points to


def rhythm_clues(story: Story, index: int) -> list[str]:
    """The clues to whether the last two speakers go on taking turns."""
    link, near = story.links[index], story.near(index, 6)
    voices = {c for n in near for c in (story.tagged[n], *story.speeches[n].addressed) if c}
    is_answer = index and story.speeches[index - 1].is_question
    return [
        f"after {link}",
        f"one turn after {story.links[max(0, index - 1)]}",
        f"among {min(len(voices), 4)}, {'untagged' if link == 'nothing' else 'told'}",
        f"after a {'question' if is_answer else 'statement'}",
    ]


def speaker_clues(story: Story, index: int) -> Clues:
    if story.kinds[index] == "a name":
        return {story.tagged[index]: []}
    return _TurnClues(story, index).gather()


class _TurnClues:
    def __init__(self, story: Story, index: int) -> None:
        self.story, self.index, self.turn = story, index, story.turns[index]
        self.kind, self.here = story.kinds[index], self.turn.paragraph
        self.back = story.before(self.here)
        passages, first = story.passages[self.here], self.turn.quotations[0]
        self.earlier = [sentence for passage in passages[: first + 1] for sentence in passage]
        self.later = [sentence for passage in passages[first + 1 :] for sentence in passage]
        self.actions = passages[first][-1:] + passages[first + 1][:1]  # they touch the quotation
        self.sex = sex_of(self.turn.who) if self.turn.tag else _pronoun_sex(self.actions)

    def gather(self) -> Clues:
        found: Clues = {None: [f"{self.kind}: anyone else", *self._strangers()]}
        found |= {c: [*self._fit(c), *self._standing(c)] for c in self._candidates()}
        for clue, characters in (*self._in_narration(), *self._antecedents(), *self._in_speech()):
            for character in set(characters) & found.keys() - {None}:
                found[character].append(clue)
        return found

    def _candidates(self) -> list[Character]:
        """The nearest, of whom those who speak or are spoken to come first."""
        story, nearby = self.story, []
        for paragraph in (self.here, *self.back, *story.after(self.here)):
            for character in story.present[paragraph]:
                factor = 1 if character in story.tagged_turns else 3
                nearby.append((2.0 + factor * abs(paragraph - self.here), character))
        for near in story.near(self.index, 6):
            called = filter(None, (story.tagged[near], *story.speeches[near].addressed))
            nearby += ((abs(near - self.index) / 2, character) for character in called)
        nearby.sort(key=lambda pair: (pair[0], pair[1].name))
        fitting = (c for _, c in nearby if not self.turn.tag or c.may_be(self.sex))
        return list(dict.fromkeys(fitting))[: CANDIDATES - 1]

    def _strangers(self) -> Iterator[str]:
        """Signs that someone with no name is here."""
        for near in filter(self.story.is_stranger, self.story.near(self.index, 8)):
            yield f"a stranger speaks within {_rounded(abs(near - self.index))}"
        for paragraph in (self.here, *self.back[:3]):
            if any(sentence.is_stranger for sentence in self.story.told[paragraph]):
                yield f"a stranger acts {self.here - paragraph} paragraphs before"

    def _fit(self, character: Character) -> Iterator[str]:
        if FIRST_PERSON in character.names:
            yield f"{self.kind}: is the narrator"
        elif self.sex:
            # A short story may never say the sex of someone who is known to speak in it.
            is_short = self.story.tag_count < SHORT_STORY and character in self.story.tagged_turns
            own = character.sex or (self.sex if is_short else None)
            yield f"{self.kind}: sex: {_agreement(own, self.sex)}"
        for near in self.story.near(self.index, 1):
            if near != self.index and (hearer := self.story.speeches[near].hearer):
                yield f"sex of whoever is addressed: {_agreement(character.sex, hearer)}"
        likeness = round(2 * self.story.habits.likeness(self.index, character))
        yield f"sounds like them: {max(-6, min(likeness, 4)):+}"

    def _standing(self, character: Character) -> Iterator[str]:
        """How often and how lately they speak or are named.

        Shares count rather than numbers, so that a short story is read as a novel is.
        """
        story, index = self.story, self.index
        spoke, named = story.tagged_turns.get(character, []), story.appearances[character]
        share = (len(spoke) + 0.1) / (story.tag_count + 1)
        yield f"share of the tags: 1 in {4 ** min(round(log2(1 / share) / 2), 5)}"
        yield f"appearances for each tag: {_rounded((len(named) + 2) / (len(spoke) + 1))}"
        at = bisect_left(spoke, index)
        yield f"turns since a tag: {_rounded(index - spoke[at - 1] if at else None)}"
        at = bisect_right(spoke, index)
        yield f"turns until a tag: {_rounded(spoke[at] - index if at < len(spoke) else None)}"
        nearby = bisect_left(spoke, index + 12) - bisect_left(spoke, index - 12)
        yield f"tags nearby: {_rounded(nearby + 1)}"
        at = bisect_right(named, self.here)
        last = named[at - 1] if at and named[at - 1] in (self.here, *self.back) else None
        yield f"paragraphs since named: {_rounded(None if last is None else self.here - last)}"
        following = at < len(named) and named[at] in story.after(self.here)
        yield f"paragraphs until named: {_rounded(named[at] - self.here if following else None)}"

    def _in_narration(self) -> Pointers:
        story, earlier, later = self.story, self.earlier, self.later
        kind = "a tag" if self.turn.tag else "no tag"
        place = "between" if len(self.turn.quotations) > 1 else "after"
        yield "is in the tag before it", [story.tagged[self.index]]
        yield f"{kind}: acts just before", _subjects(earlier[-1:])
        yield f"{kind}: acts earlier in the paragraph", _subjects(earlier)
        yield f"{kind}: is named earlier in the paragraph", _named(earlier)
        yield f"{kind}: acts just {place}", _subjects(later[:1])
        yield f"{kind}: is named just after", _named(later[:1])
        yield f"{kind}: is named later in the paragraph", _named(later[1:])
        if len(actors := set(filter(None, _subjects(story.told[self.here])))) == 1:
            yield f"{kind}: is the paragraph's only actor", actors
        for before in self.back[:1]:
            told = story.passages[before][-1]
            where = "turn" if story.paragraphs[before].quotations else "paragraph"
            yield f"{kind}: acts last in the last {where}", _subjects(told[-1:])
            yield f"{kind}: acts in the last {where}", _subjects(told)
            yield f"{kind}: is named in the last {where}", _named(told)
        for after in story.after(self.here)[:1]:
            yield "acts first in the next paragraph", _subjects(story.passages[after][0][:1])

    def _antecedents(self) -> Pointers:
        """Whom a pronoun can mean, in the tag or else as the subject of the last action."""
        story, sex, kind = self.story, self.sex, "a tag" if self.turn.tag else "no tag"
        if self.back and not (self.turn.tag or self.actions):
            sex, kind = _pronoun_sex(story.passages[self.back[0]][-1][-1:]), "no action"
        if not sex:
            return
        told = [*self.earlier[::-1], *(s for n in self.back[:15] for s in story.told[n][::-1])]
        acting = [c for c in _subjects(told) if c and c.may_be(sex) and c.name != FIRST_PERSON]
        named = [c for c in _named(told) if c.sex == sex or c in acting]
        tagged = (story.tagged[near] for near in story.near(self.index, 10))
        speaking = [c for c in tagged if c and c.may_be(sex) and c.name != FIRST_PERSON]
        yield f"{kind}: is the last of that sex to act", acting[:1]
        yield f"{kind}: is the last of that sex to be named", named[:1]
        for what, found in (("act", acting), ("be named", named), ("speak", speaking)):
            if len(set(found)) == 1:
                yield f"{kind}: is the only one of that sex to {what}", found

    def _in_speech(self) -> Pointers:
        for near in self.story.near(self.index, 3):
            first, last = sorted((near, self.index))
            if BREAKS.isdisjoint(self.story.links[first + 1 : last + 1]):
                speech, step = self.story.speeches[near], near - self.index
                yield f"is addressed in turn {step:+}", speech.addressed
                yield f"is spoken of in turn {step:+}", speech.spoken_of


def _subjects(sentences: Iterable[Sentence]) -> list[Character | None]:
    return [sentence.subject for sentence in sentences]


def _named(sentences: Iterable[Sentence]) -> list[Character]:
    return [character for sentence in sentences for character in sentence.named]


def _pronoun_sex(sentences: Iterable[Sentence]) -> str | None:
    return next((sentence.sex for sentence in sentences if not sentence.subject), None)


def _agreement(own: str | None, sex: str) -> str:
    return "unknown" if not own else "same" if own == sex else "other"


def _rounded(number: float | None) -> str:
    return next(
        (f"up to {step}" for step in STEPS if number is not None and number <= step), "more"
    )
