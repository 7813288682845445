"""Acting cues in a line's text, and the timed script that Humaneness Voice reads.

(groan) (shouting) Get out! [0.4 seconds pause] [1.5 seconds duration] Now. (sigh, 0.6 seconds)
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

SECONDS_PER_WORD = 0.36
BURST_S = 0.3  # near the median of the training data
LEAD_S = 0.3  # training scripts open with a pause

# A sound that is no word, by the family that the burst classifier puts it in.
FAMILIES = {
    "breath": "breath|breathing|inhale|exhale|gasp|pant|panting",
    "groan": "groan|grunt|moan",
    "hum": "hum|humming",
    "laugh": "laugh|laughter|chuckle|giggle|snicker|cackle",
    "scream": "scream|shriek|wail",
    "sigh": "sigh",
    "yawn": "yawn",
}
_SOUNDS = "|".join([*FAMILIES.values(), "ahem|cough|coughing|growl|mumble|purr|sob"])
_SECONDS = r"(?P<seconds>\d{1,2}(?:\.\d+)?|\.\d+) ?(?:s|sec|seconds?)"
_BRACKETS = re.compile(r"(\([^()]*\)|\[[^\[\]]*\])")
_TIMING = re.compile(rf"\[{_SECONDS} (?P<kind>pause|duration)\]", re.I)
_TIMED_BURST = re.compile(rf"\((?P<label>[^,]+), ?{_SECONDS}\)", re.I)
_SOUND = rf"(?P<label>(?:\w+ ){{0,2}}(?:{_SOUNDS})s?)"
_BURST = re.compile(rf"[(\[]{_SOUND}[)\]]", re.I)
_TIMED_SOUND = re.compile(rf"\({_SOUND}, ?{_SECONDS}\)", re.I)


@dataclass(frozen=True)
class Part:
    kind: Literal["speech", "direction", "burst", "pause", "duration"]
    text: str = ""
    seconds: float = 0.0

    def __str__(self) -> str:
        return {
            "speech": f"[{self.seconds:.1f} seconds duration] {self.text}",
            "direction": f"({self.text})",
            "burst": f"({self.text}, {self.seconds:.1f} seconds)",
            "pause": f"[{self.seconds:.1f} seconds pause]",
        }[self.kind]


def is_timed(text: str) -> bool:
    """Whether the text gives a cue its seconds, as only a script for this model does."""
    return bool(_TIMING.search(text) or _TIMED_SOUND.search(text))


def has_cues(text: str) -> bool:
    """Whether the text holds a burst or a timing. Other brackets may be plain prose."""
    return is_timed(text) or bool(_BURST.search(text))


def parse(text: str) -> list[Part]:
    """The timed script. Speech that no duration precedes is timed sentence by sentence."""
    parts: list[Part] = []
    given_s = 0.0
    for part in _split(text):
        if part.kind == "duration":
            given_s = part.seconds
        elif part.kind == "speech":
            parts += [Part("speech", part.text, given_s)] if given_s else _timed(part.text)
            given_s = 0.0
        else:
            parts.append(part)
    return parts if parts and parts[0].kind == "pause" else [Part("pause", "", LEAD_S), *parts]


def spoken(script: list[Part]) -> str:
    return " ".join(part.text for part in script if part.kind == "speech")


def onsets(script: list[Part], kind: str) -> list[tuple[float, Part]]:
    """When the script asks for each part of this kind to start."""
    starts = accumulate((part.seconds for part in script), initial=0.0)
    return [(start, part) for start, part in zip(starts, script, strict=False) if part.kind == kind]


def family(label: str) -> str | None:
    matches = (n for n, words in FAMILIES.items() if re.search(rf"\b({words})s?\b", label, re.I))
    return next(matches, None)


def _split(text: str) -> Iterator[Part]:
    for index, piece in enumerate(_BRACKETS.split(" ".join(text.split()))):
        if index % 2:
            yield _cue(piece)
        elif any(char.isalnum() for char in piece):
            yield Part("speech", piece.strip())


def _cue(cue: str) -> Part:
    if timing := _TIMING.fullmatch(cue):
        is_pause = timing["kind"].lower() == "pause"
        return Part("pause" if is_pause else "duration", seconds=float(timing["seconds"]))
    if burst := _TIMED_BURST.fullmatch(cue):
        return Part("burst", burst["label"].strip(), float(burst["seconds"]))
    if burst := _BURST.fullmatch(cue):
        return Part("burst", burst["label"], BURST_S)
    return Part("direction", cue[1:-1].strip())


def _timed(speech: str) -> list[Part]:
    return [
        Part("speech", sentence, round(SECONDS_PER_WORD * len(sentence.split()), 1))
        for sentence in re.split(r"(?<=[.!?…]) ", speech)
    ]
