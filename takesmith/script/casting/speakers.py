"""Deciding who says each turn, from its clues and from the way that people take turns.

Each way to give all the turns their speakers has a score, which is the sum of its clues' weights.
The forward-backward algorithm turns the scores into a chance for each speaker of each turn, as in
a conditional random field. So one "said Emma" settles the untagged turns on both sides of it.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from takesmith.script.casting.characters import Character
from takesmith.script.casting.clues import rhythm_clues, speaker_clues
from takesmith.script.casting.story import Story
from takesmith.script.casting.words import sex_of

SURE = 0.9  # a wrong voice is worse than a neutral one
WEIGHTS = Path(__file__).with_name("weights.json")
# Who follows the last two speakers.
MOVES = ("someone new", "the same again", "the one before")
NEW, SAME, RETURN = range(len(MOVES))
# The corpus does not label speeches of several paragraphs, so this is not among the weights.
UNCLOSED = 0.01  # the odds that a paragraph's closing mark is missing by mistake

Candidates = Sequence[Character | None]


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_bytes())


def find_speakers(story: Story) -> list[Character | None]:
    """The speaker of each turn, or None where there is doubt."""
    weights = _weights()

    def odds(groups: Sequence[Sequence[str]]) -> np.ndarray:
        return np.exp([sum(weights.get(clue, 0) for clue in clues) for clues in groups])

    candidates: list[Candidates] = [[None], [None]]
    steps, forward = [], [np.ones((1, 1))]  # indexed by the last two speakers
    for index, turn in enumerate(story.turns):
        goes_on = turn.continues and not turn.who
        # Over a long tale, small clues would add up until they outweighed the teller's own tag.
        is_tale = goes_on and story.turns[index - 1].continues
        clues = {c: [] for c in candidates[-1]} if is_tale else speaker_clues(story, index)
        candidates.append(list(clues))
        kinds = moves(*candidates[-3:])
        rhythm = odds(move_clues(story, index))[kinds]
        if goes_on:
            rhythm = rhythm * np.where(kinds == SAME, 1, 0 if is_tale else UNCLOSED)
        steps.append(rhythm * odds(list(clues.values())))
        forward.append(_normalised(np.einsum("ab,abc->bc", forward[-1], steps[-1])))
    speakers, backward = [], np.ones_like(forward[-1])
    while steps:
        chances, who = _normalised((forward.pop() * backward).sum(axis=0)), candidates.pop()
        is_sure = chances.max() >= SURE and not story.is_stranger(len(steps) - 1)
        speakers.append(who[int(chances.argmax())] if is_sure else None)
        backward = _normalised(np.einsum("abc,bc->ab", steps.pop(), backward))
    speakers.reverse()
    for turn, speaker in zip(story.turns, speakers, strict=True):
        if speaker and not speaker.sex:
            speaker.votes[sex_of(turn.who)] += 1  # for the choice of a voice
    return speakers


def move_clues(story: Story, index: int) -> list[list[str]]:
    """The clues for each of MOVES."""
    clues = rhythm_clues(story, index)
    return [[f"{clue}: {move}" for clue in clues] for move in MOVES]


def moves(first: Candidates, second: Candidates, third: Candidates) -> np.ndarray:
    """Which of MOVES each choice of speakers for three turns in a row would be."""
    a, b, c = (np.array(list(map(id, each))) for each in (first, second, third))
    return np.where(b[:, None] == c, SAME, np.where(a[:, None, None] == c, RETURN, NEW))


def _normalised(values: np.ndarray) -> np.ndarray:
    return values / values.sum()
