"""Telling what is to be acted from what is to be said, among the things that writers bracket."""

import re

from takesmith.engine.text.speech import Cue

# A sound that is no word, by the family that the burst classifier puts it in.
BURST_FAMILIES = {
    "breath": "breath|breathing|inhale|exhale|gasp|pant|panting",
    "groan": "groan|grunt|moan",
    "hum": "hum|humming",
    "laugh": "laugh|laughter|chuckle|giggle|snicker|cackle",
    "scream": "scream|shriek|wail",
    "sigh": "sigh",
    "yawn": "yawn",
}
_SOUNDS = "|".join([*BURST_FAMILIES.values(), "ahem|cough|coughing|growl|mumble|purr|sob"])
_SOUND = rf"(?P<label>(?:(?!(?:an?|the|his|her|my|to) )\w+ ){{0,2}}(?:{_SOUNDS})s?)"
_SECONDS = r"(?P<seconds>\d{1,2}(?:\.\d+)?|\.\d+) ?(?:s|sec|seconds?)"
_TIMING = re.compile(rf"\[{_SECONDS} (?P<kind>pause|duration)\]", re.I)
_TIMED_BURST = re.compile(rf"\((?P<label>[^,]+), ?{_SECONDS}\)", re.I)
_TIMED_SOUND = re.compile(rf"\({_SOUND}, ?{_SECONDS}\)", re.I)
_BURST = re.compile(rf"[(\[*]+{_SOUND}[)\]*]+", re.I)

# These are stage directions even in their bare form, as in *gulp*.
_NOISY_ACTS = (
    f"{_SOUNDS}|burp|chortle|gulp|hic|hiccup|huff|scoff|shrug|shudder|smirk|sneeze|sniff|sniffle"
    "|snore|snort|whimper|wheeze|whisper|wink|facepalm|shush|clear throat"
)
# These are stage directions only as "nods" or "nodding", since *stop* is an emphasised word.
_OTHER_ACTS = (
    "beam|blink|blush|bow|breathe|choke|clap|clear|cry|crie|drink|frown|gesture|glance|glare|grimace"
    "|grin|grumble|hesitate|hiss|hug|interrupt|kiss|kneel|lean|look|murmur|mutter|nod|pause|point"
    "|pout|roll|shake|shiver|shout|sing|sip|smile|snap|snarl|sneer|spit|stammer|stare|stutter"
    "|swallow|tremble|turn|wave|weep|whistle|wince|yell"
)
_STEMS = "|".join(act.removesuffix("e") for act in f"{_NOISY_ACTS}|{_OTHER_ACTS}".split("|"))
_ACTION = re.compile(
    rf"(?:(?:he|she|they|\w+ly|deep|heavy|soft|loud|long|nervous|small) )?"
    rf"(?:(?:{_NOISY_ACTS})(?:$|[,. ]+(?:{_NOISY_ACTS}))|(?:{_STEMS})(?:e?s|[bdgmnpt]?ing)\b)",
    re.I,
)
_MANNER = re.compile(
    r"(?:very |more )?(?:\w{3,}ly|\w{3,}(?:ed|ful|ous)|angry|aside|beat|calm|happy|loud|quiet|sad"
    r"|sarcastic|slow|fast|soft|deadpan|applause|music|silence|static|inaudible|unintelligible"
    r"|crosstalk|sic|citation needed|(?:in an? |with an? )?[\w ]+ (?:voice|tone|accent))",
    re.I,
)


def is_timed(text: str) -> bool:
    """Whether the text gives a cue its seconds, as only a script for an acting model does."""
    return bool(_TIMING.search(text) or _TIMED_SOUND.search(text))


def is_burst(bracketed: str) -> bool:
    return bool(_BURST.fullmatch(bracketed))


def is_action(words: str) -> bool:
    """Whether the words read as something that the speaker does: "sighs", "clears throat"."""
    return bool(_ACTION.match(words))


def is_bare_noise(words: str) -> bool:
    return bool(re.fullmatch(_NOISY_ACTS, words, re.I))


def is_manner(words: str) -> bool:
    """Whether the words read as a way of speaking or a transcriber's note: "angrily", "sic"."""
    return all(_MANNER.fullmatch(word.strip()) for word in words.split(","))


def read_cue(bracketed: str, start: int, end: int) -> Cue:
    if timing := _TIMING.fullmatch(bracketed):
        is_pause = timing["kind"].lower() == "pause"
        return Cue(start, end, "pause" if is_pause else "duration", "", float(timing["seconds"]))
    if burst := _TIMED_BURST.fullmatch(bracketed):
        return Cue(start, end, "burst", burst["label"].strip(), float(burst["seconds"]))
    if burst := _BURST.fullmatch(bracketed):
        return Cue(start, end, "burst", burst["label"])
    return Cue(start, end, "direction", bracketed.strip("()[]<>* "))


def burst_family(label: str) -> str | None:
    families = BURST_FAMILIES.items()
    return next((n for n, words in families if re.search(rf"\b({words})s?\b", label, re.I)), None)
