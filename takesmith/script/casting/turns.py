"""Dividing paragraphs into turns, each of which is one person's speech."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from takesmith.script.casting import tags
from takesmith.script.casting.quotations import Span
from takesmith.script.casting.tags import SpeechTag
from takesmith.script.casting.words import PRONOUNS

MAX_INTERRUPTION = 3  # paragraphs with no speech, in the middle of a tale

_PLAIN = str.maketrans("’", "'", "*_\\")


class Paragraph:
    def __init__(
        self, text: str, spans: Sequence[Span], opens_scene: bool, stated: Mapping[int, str]
    ) -> None:
        """`stated` has the speakers that the writer gave, by the number of the quotation."""
        edges = [0, *(at for span in spans for at in (span.start, span.end)), len(text)]
        parts = [text[a:b].translate(_PLAIN).strip() for a, b in pairwise(edges)]
        self.narration = parts[::2]  # before, between and after the quotations
        self.quotations = parts[1::2]
        self.runs_on = bool(spans and spans[-1].runs_on)
        self.opens_scene, self.stated = opens_scene, stated


@dataclass
class Turn:
    paragraph: int
    stated: str | None  # the speaker, as the writer gave it
    continues: bool  # it is the same speech as the turn before
    quotations: list[int] = field(default_factory=list)  # their numbers in the paragraph
    manners: list[str | None] = field(default_factory=list)  # how each is said
    tag: SpeechTag | None = None

    @property
    def who(self) -> str:
        return self.stated or (self.tag.who if self.tag else "")


def read_turns(paragraphs: Sequence[Paragraph]) -> list[Turn]:
    turns = [turn for index in range(len(paragraphs)) for turn in _turns(paragraphs, index)]
    for last, turn in pairwise(turns):
        if last.continues and last.paragraph < turn.paragraph:
            _keep_tale(paragraphs[last.paragraph : turn.paragraph + 1], turn)
    return turns


def _keep_tale(since: Sequence[Paragraph], turn: Turn) -> None:
    """A speech of many paragraphs stays with its teller until its closing mark.

    It goes on after a verse or a row that lost its mark, and a "said I" in it is the teller's own.
    """
    first, *between, own = since
    is_near = len(between) <= MAX_INTERRUPTION and not any(p.opens_scene for p in since[1:])
    if first.runs_on and own.runs_on and is_near and not (own.narration[0] or turn.who):
        turn.continues = True
    if turn.continues and turn.tag and turn.tag.who == tags.FIRST_PERSON:
        turn.tag = None


def _turns(paragraphs: Sequence[Paragraph], index: int) -> Iterator[Turn]:
    """A paragraph is one turn, unless its tags say otherwise."""
    paragraph, turn = paragraphs[index], None
    before = None if paragraph.opens_scene or not index else paragraphs[index - 1]
    continues = bool(before and before.runs_on and not paragraph.narration[0])
    for number, tag in enumerate(_tags(paragraph, before)):
        stated = paragraph.stated.get(number)
        if turn and (stated or (tag and turn.who and _differ(turn.who, tag.who))):
            yield turn
            turn = None
        turn = turn or Turn(index, stated, continues and not number)
        turn.quotations.append(number)
        turn.manners.append(tag.manner if tag else None)
        if tag and (not turn.tag or (turn.tag.is_loose and not tag.is_loose)):
            turn.tag = tag
    if turn:
        yield turn


def _tags(paragraph: Paragraph, before: Paragraph | None) -> Iterator[SpeechTag | None]:
    """Each quotation's tag. One in the middle of a sentence serves both halves."""
    after = None
    for number, quotation in enumerate(paragraph.quotations):
        lead = paragraph.narration[number]
        if before and not (number or lead):
            lead = before.narration[-1]
        shared = after if len(tags.sentences(lead)) == 1 else None
        after = tags.tag_after(quotation, paragraph.narration[number + 1])
        own = tags.tag_before(lead)  # as in: "Go," he said; and she answered, "No."
        yield after or (shared if shared and (not own or own.verb == shared.verb) else own)


def _differ(first: str, second: str) -> bool:
    """A pronoun after a name is mostly the same person."""
    first, second = first.lower(), second.lower()
    return first != second and (second not in PRONOUNS or first in PRONOUNS or first == "i")
