"""What an English direction asks of the four things that can be measured."""

import re
from collections import defaultdict
from collections.abc import Iterator

Asked = dict[str, float]

_MEANINGS: dict[str, Asked] = {
    "slow slowly slower unhurried drawling": {"pace": -1},
    "measured deliberate deliberately": {"pace": -0.5},
    "fast faster quick quickly quicker rapid rapidly hurried hurriedly rushed": {"pace": 1},
    "brisk briskly": {"pace": 0.5},
    "high higher shrill squeaky": {"pitch": 1},
    "low lower deep deeper": {"pitch": -1},
    "loud loudly louder forceful forcefully booming": {"energy": 1},
    "quiet quietly quieter soft softly softer hushed": {"energy": -1},
    "monotone flat flatly deadpan robotic": {"range": -1},
    "lively animated expressive dramatic dramatically": {"range": 1},
    "shout shouts shouted shouting yell yells yelling": {"energy": 1, "pitch": 0.5},
    "whisper whispers whispered whispering murmuring muttering": {"energy": -1, "range": -0.5},
    "tired weary wearily exhausted sleepy": {"pace": -0.6, "pitch": -0.5, "energy": -0.6},
    "sad sadly mournful sorrowful gloomy": {"pace": -0.5, "pitch": -0.6, "range": -0.6},
    "bored": {"pace": -0.3, "range": -1},
    "calm calmly soothing relaxed": {"pace": -0.3, "range": -0.5, "energy": -0.4},
    "tender tenderly gentle gently affectionate affectionately": {"pace": -0.3, "energy": -0.8},
    "solemn solemnly grave gravely menacing": {"pace": -0.5, "pitch": -0.8},
    "excited excitedly thrilled eager eagerly": {"pace": 0.5, "pitch": 0.8, "range": 0.6},
    "happy happily cheerful cheerfully joyful playful": {"pitch": 0.6, "range": 0.8},
    "surprised astonished amazed": {"pitch": 0.8, "range": 0.8},
    "angry angrily anger furious furiously": {"pace": 0.3, "energy": 1},
    "afraid scared fearful fearfully frightened nervous nervously anxious panicked": {
        "pace": 0.5,
        "pitch": 0.8,
    },
    "urgent urgently": {"pace": 0.7, "energy": 0.6},
}
MEANINGS = {word: asked for words, asked in _MEANINGS.items() for word in words.split()}
SOFTENERS = {"slightly", "somewhat", "little", "bit", "fairly", "mildly"}
NEGATIONS = {"not", "never", "no", "don't", "without", "less", "nor", "neither"}
# "High" and "low" speak of pitch, unless one of these follows.
SUBJECTS = {"energy": "energy", "volume": "energy", "speed": "pace", "pace": "pace"}

_QUOTATION = re.compile(r'"[^"]*"|“[^”]*”')
_CLAUSE_BREAK = re.compile(r"[,.;:!()\[\]]|\bbut\b")


def interpret(direction: str | None) -> Asked:
    """Each axis that is asked for, from -1 to 1. Words that are not understood ask for nothing."""
    total: Asked = defaultdict(float)
    for clause in _CLAUSE_BREAK.split(_QUOTATION.sub(",", direction or "").casefold()):
        for axis, amount in _requests(re.findall(r"[\w']+", clause.replace("’", "'"))):
            total[axis] += amount
    return {
        axis: max(-1.0, min(1.0, amount)) for axis, amount in total.items() if abs(amount) > 0.05
    }


def _requests(words: list[str]) -> Iterator[tuple[str, float]]:
    strength = 1.0
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word in NEGATIONS:
            return  # "not angry" rules something out, and asks for nothing
        if word in SOFTENERS:
            strength = 0.5
        elif word in MEANINGS:
            for axis, amount in MEANINGS[word].items():
                yield SUBJECTS.get(following, axis) if axis == "pitch" else axis, amount * strength
            strength = 1.0
