"""The English words that directions are written in."""

import re
from collections.abc import Iterator

# How far a word moves each axis. At 1 and -1 it is as strong as "fast" and "slow".
Strengths = dict[str, float]

# A word also stands for its adverb, and one that ends in + is a verb, in any of its forms.
# A hyphen joins the words of a phrase.
_MEANINGS: list[tuple[Strengths, str]] = [
    ({"pace": -1}, "slow slower slowing unhurried drawl+ drawn-out leisurely ponderous languid"),
    (
        {"pace": -0.5},
        "measured deliberate careful cautious patient thoughtful thinking thinks muse+ pensive "
        "reflective considering considers remembering distracted preoccupied absent distant wary "
        "guarded",
    ),
    (
        {"pace": 1},
        "fast faster quick quicker rapid rapid-fire hurried hurrying rushed rushing hasty babble+ "
        "blurt+ gabble+",
    ),
    (
        {"pace": 0.5},
        "brisk abrupt interrupt+ cutting-in cuts-in cutting-off cuts-off overlapping breathless "
        "out-of-breath panting businesslike",
    ),
    ({"pitch": 1}, "high higher shrill squeaky squeak+ squeal+ falsetto childlike childish"),
    ({"pitch": -1}, "low lower deep deeper gruff gravelly husky hoarse growl+ bass"),
    ({"range": -1}, "monotone monotonous flat deadpan robotic toneless emotionless numb by-rote"),
    ({"range": 1}, "lively animated expressive dramatic theatrical singsong sing-song emotional"),
    (
        {"energy": 1},
        "loud louder forceful booming call+ announce+ raised-voice raising-voice raises-voice",
    ),
    (
        {"energy": -1},
        "quiet quieter soft softer hushed faint muffled aside confidential conspiratorial "
        "to-himself to-herself to-themselves to-myself to-self low-voice voice-low discreet "
        "lowered-voice lowers-voice lowering-voice small-voice sotto subdued muted",
    ),
    (
        {"energy": 1.3, "pitch": 0.8},
        "shout+ yell+ bellow+ roar+ holler+ bark+ cries-out crying-out explodes exploding",
    ),
    ({"energy": 1.5, "pitch": 1.5}, "scream+ shriek+ screech+ howl+ wail+ hysterical"),
    (
        {"energy": -1.4, "range": -0.5},
        "whisper+ murmur+ mutter+ mumble+ hiss+ under-breath barely-audible",
    ),
    (
        {"pace": -0.6, "pitch": -0.5, "energy": -0.5},
        "tired weary exhausted sleepy groggy drowsy weak feeble stoned disoriented dazed dying "
        "drained yawn+ sigh+ resigned defeated groan+ moan+ drunk drunken slur+",
    ),
    (
        {"pace": -0.5, "pitch": -0.6, "range": -0.6, "energy": -0.3},
        "sad sadness mournful sorrowful gloomy glum miserable unhappy disappointed dejected "
        "depressed crestfallen despairing heartbroken hurt wounded stung wistful rueful regretful "
        "morose sullen forlorn melancholy",
    ),
    (
        {"pace": -0.4, "pitch": 0.4, "energy": -0.3},
        "crying cries sob+ weep+ tearful tears tearing-up whimper+ choked-up pained painful "
        "in-pain anguished strained",
    ),
    (
        {"pace": -0.3, "range": -0.8},
        "bored unimpressed indifferent uninterested dull blank dry drily wry sarcastic sarcasm "
        "sardonic ironic",
    ),
    (
        {"pace": -0.3, "range": -0.5, "energy": -0.3},
        "calm calmer soothing relaxed reassuring serene relieved relief calming comforting mild",
    ),
    (
        {"range": -0.4},
        "casual nonchalant offhand matter-of-fact simply evenly formal dismissive composed steady",
    ),
    (
        {"pace": -0.3, "energy": -0.7},
        "tender gentle affectionate loving warm kindly sweet fond sympathetic soften+ sincere "
        "earnest heartfelt genuine concern touched moved dreamy awed in-awe intimate seductive "
        "concerned",
    ),
    (
        {"pace": -0.5, "pitch": -0.8},
        "solemn grave grim somber sombre serious menacing threatening ominous sinister darkly "
        "warning",
    ),
    (
        {"pace": -0.2, "pitch": -0.5, "range": -0.7},
        "cold cool icy steely bitter sour contemptuous disgust sickened scoff+ contempt scornful "
        "disdainful disgusted sneer+ suspicious skeptical sceptical dubious doubtful seething",
    ),
    (
        {"pace": -0.2, "pitch": -0.3, "energy": 0.5},
        "firm stern determined emphatic pointedly insistent commanding defiant confident proud "
        "authoritative resolute adamant",
    ),
    (
        {"pace": 0.5, "pitch": 0.8, "range": 0.6, "energy": 0.3},
        "excited excitement thrilled eager enthusiastic enthusiasm ecstatic elated triumphant "
        "overjoyed giddy",
    ),
    (
        {"pitch": 0.6, "range": 0.7},
        "happy cheerful cheery joyful playful delighted pleased bright gaily merry gleeful "
        "beaming amused laugh+ laughter chuckle+ giggle+ joking tease+ mocking taunting kidding "
        "facetious upbeat chipper",
    ),
    (
        {"pitch": 0.3, "range": 0.4},
        "smile+ grin+ smirk+ friendly pleasant polite lightly hopeful impressed curious "
        "interested intrigued innocent coy sly smug flirt+ flirtatious encouraging helpful "
        "good-natured",
    ),
    (
        {"pitch": 0.8, "range": 0.8},
        "surprised astonished amazed astounded startled shocked shock stunned incredulous "
        "disbelief disbelieving aghast appalled horrified horror surprise taken-aback gasp+ "
        "realize+ realise+",
    ),
    (
        {"pace": -0.4, "pitch": 0.4},
        "confused puzzled baffled bewildered perplexed mystified thrown",
    ),
    (
        {"pace": -0.5, "energy": -0.5},
        "hesitant hesitate+ tentative unsure uncertain reluctant shy timid meek sheepish contrite "
        "mortified vulnerable awkward embarrassed ashamed guilty apologetic uncomfortable uneasy "
        "halting stammer+ shaken",
    ),
    (
        {"pace": 0.3, "pitch": 0.3, "energy": 1},
        "angry anger furious enraged outraged raging incensed livid fierce heated pissed snarl+ "
        "indignant fury rage vehement",
    ),
    (
        {"pace": 0.4, "energy": 0.5},
        "annoyed irritated irritable impatient exasperated frustrated sharp harsh curt terse "
        "testy snaps snapping defensive offended insulted upset agitated accusing reproachful "
        "grumble+ losing-patience",
    ),
    (
        {"pace": 0.5, "pitch": 0.8},
        "afraid scared fearful frightened fear terror terrified nervous anxious worried "
        "apprehensive tense flustered alarmed distraught tremble+ plead+ beg+ implore+",
    ),
    (
        {"pace": 0.7, "pitch": 0.5, "energy": 0.6},
        "urgent desperate frantic panic panicked panicking panicky freaking-out",
    ),
    ({}, "normal neutral natural plain"),
]

SCALERS = {
    **dict.fromkeys(["slightly", "somewhat", "little", "bit", "fairly", "almost", "half"], 0.5),
    **dict.fromkeys(["very", "really", "extremely", "much", "highly", "deeply", "super"], 1.6),
}
NEGATIONS = {"not", "never", "no", "don't", "without", "less", "nor", "neither"}
# These may stand within a phrase, as in "under her breath".
FILLERS = {"his", "her", "their", "my", "him", "them", "a", "an", "the"}
# "High" and "low" speak of pitch, unless one of these follows.
SUBJECTS = {"energy": "energy", "volume": "energy", "speed": "pace", "pace": "pace"}

# What follows this is somebody else's, as in "off her hurt look".
REACTION = "off"

# Notes on who is addressed, where the voice comes from and what the body does. They ask nothing
# of the voice, so there is nothing to report.
STAGING = re.compile(
    r"(?:(?:he|she|they|still) )?"
    r"(?:(?:in)?to|on|over|off|re|from|via|at|then|cont|cont'd|con't|continu(?:ed|es|ing)|more"
    r"|v ?o|o ?[sc]|offscreen|offstage|voice ?over|subtitle[ds]?"
    r"|(?:nod|shrug|point|gestur|indicat|look|glanc|turn|shak|walk|lean|stand|sit|check|read|enter"
    r"|leav|listen|hand|hold|pick|tak|wav|kiss|hang|ris|mov|pull|push|put|star|see|watch|notic|grab"
    r"|open|clos|touch|step|reach|giv|show|writ|drink|sip|hug|wink|frown|approach|exit|ignor|react)"
    r"(?:e?s|[bdgpt]?ing))\b"
)
# These ask for a treatment of the sound, which no voice can give, so they are always reported.
EFFECT = re.compile(
    r"\b(?:(?:over|on|via|from|through) (?:\w+ ){0,2}?(?:radio|(?:tele|mega|speaker)?phone|intercom"
    r"|(?:loud)?speakers?|tv|television|comms?|walkie(?:-talkie)?|tape)"
    r"|echo(?:ing|ey)?|reverb|filtered|distorted|metallic|underwater)\b"
)


def _forms(entry: str) -> Iterator[str]:
    """A few of these are no English words, which does no harm."""
    word = entry.removesuffix("+")
    yield word
    if word != entry:
        stems = word.removesuffix("e"), word + word[-1]
        yield from (word + ending for ending in ("s", "es"))
        yield from (stem + ending for stem in stems for ending in ("ing", "ed", "ingly"))
    else:
        yield from (
            word + "ly",
            word + "ally",
            re.sub("y$", "ily", word),
            re.sub("le$", "ly", word),
        )


MEANINGS: dict[tuple[str, ...], Strengths] = {
    tuple(form.split("-")): strengths
    for strengths, entries in _MEANINGS
    for entry in entries.split()
    for form in _forms(entry)
}
LONGEST_PHRASE = max(map(len, MEANINGS))
