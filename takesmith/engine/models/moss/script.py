"""The timed script that Humaneness Voice reads.

(groan, 0.3 seconds) (shouting) [0.7 seconds duration] Get out! [0.4 seconds pause]
"""

from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Literal

from takesmith.engine.text import Cue, Speech

SECONDS_PER_WORD = 0.36
BURST_S = 0.3  # near the median of the training data
LEAD_S = 0.3  # training scripts open with a pause


@dataclass(frozen=True)
class Part:
    kind: Literal["speech", "direction", "burst", "pause"]
    text: str = ""
    seconds: float = 0.0

    def __str__(self) -> str:
        return {
            "speech": f"[{self.seconds:.1f} seconds duration] {self.text}",
            "direction": f"({self.text})",
            "burst": f"({self.text}, {self.seconds:.1f} seconds)",
            "pause": f"[{self.seconds:.1f} seconds pause]",
        }[self.kind]


def timed_script(speech: Speech) -> list[Part]:
    """Speech that no duration precedes is timed sentence by sentence."""
    parts: list[Part] = []
    given_s = None
    for is_cue, run in groupby(speech.parts, lambda part: isinstance(part, Cue)):
        stretch = speech.only([*run])
        if not is_cue:
            parts += [Part("speech", _words(stretch), given_s)] if given_s else _timed(stretch)
            given_s = None
        for cue in stretch.cues:
            if cue.kind == "duration":
                given_s = cue.seconds
            else:
                usual_s = BURST_S if cue.kind == "burst" else 0.0
                parts.append(Part(cue.kind, cue.text, cue.seconds or usual_s))
    return parts if parts and parts[0].kind == "pause" else [Part("pause", "", LEAD_S), *parts]


def spoken(script: list[Part]) -> str:
    return " ".join(part.text for part in script if part.kind == "speech")


def onsets(script: list[Part], kind: str) -> list[tuple[float, Part]]:
    """When the script asks for each part of this kind to start."""
    starts = accumulate((part.seconds for part in script), initial=0.0)
    return [(start, part) for start, part in zip(starts, script, strict=False) if part.kind == kind]


def _timed(speech: Speech) -> list[Part]:
    sentences = [_words(part) for part in speech.sentences() if isinstance(part, Speech)]
    return [Part("speech", s, round(SECONDS_PER_WORD * len(s.split()), 1)) for s in sentences]


def _words(speech: Speech) -> str:
    """In a script, the model would take an aside in brackets for a direction."""
    return speech.spoken.replace("(", "").replace(")", "")
