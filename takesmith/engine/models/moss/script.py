"""The timed script that Humaneness Voice reads, kept within what the model was trained on.

(groan, 0.3 seconds) (shouting) [0.6 seconds duration] Get out! [0.4 seconds pause] ...

The model fills whatever time it is given, with invented words if the real ones run out. The limits
are those of its publisher's playground (timed_script.py in LAION-AI/Humaneness-Voice).
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise, takewhile
from typing import Literal

from takesmith.engine.text import Cue, Speech

SECONDS_PER_WORD, SHORTEST_SPEECH_S = 0.32, 0.4
FASTEST, SLOWEST = 0.6, 1.5  # times the natural length
LONGEST_SEGMENT_S = 12.0
SHORTEST_BURST_S, USUAL_BURST_S, LONG_BURST_S, LONGEST_BURST_S = 0.14, 0.28, 0.48, 1.2
SHORTEST_PAUSE_S = 0.2
LEAD_S = 0.3  # training scripts open with a pause
TOLERANCE_S = 0.3  # how far a burst may be from its place

_LENGTH_WORD = re.compile(
    r"(?:(?P<short>short|brief|quick|tiny)|long|drawn[- ]out|extended)\s+", re.I
)


@dataclass(frozen=True)
class ScriptPart:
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


def timed_script(speech: Speech, seconds: float | None = None) -> list[ScriptPart]:
    """The script for this speech. With `seconds`, its words are stretched towards that total."""
    script = [*map(_within_limits, _laid_out([*_as_written(speech)]))]
    if seconds:
        speech_s = seconds - total_s([part for part in script if part.kind != "speech"])
        script = [*map(_within_limits, _stretched(script, speech_s))]
    return [piece for part in script for piece in _segments(part)]


def changes(speech: Speech) -> Iterator[str]:
    """Each timing that the writer gave and the script cannot keep, in words."""
    asked = list(_as_written(speech))
    for part in asked:
        if abs((possible := _within_limits(part)).seconds - part.seconds) > 0.1:
            yield f"{part} became {possible.seconds:.1f} seconds"
    for part in takewhile(_is_silent, reversed(asked)):
        yield f"{part} at the end was left out"


def spoken(script: list[ScriptPart]) -> str:
    return " ".join(part.text for part in script if part.kind == "speech")


def total_s(script: list[ScriptPart]) -> float:
    return round(sum(part.seconds for part in script), 1)


def onsets(script: list[ScriptPart], kind: str) -> list[tuple[float, ScriptPart]]:
    """When the script asks for each part of this kind to start."""
    starts = accumulate((part.seconds for part in script), initial=0.0)
    return [(start, part) for start, part in zip(starts, script, strict=False) if part.kind == kind]


def _as_written(speech: Speech) -> Iterator[ScriptPart]:
    """A part for each cue and sentence. The sentences up to the next cue share a duration."""
    given_s = None
    for is_cue, run in groupby(speech.parts, lambda part: isinstance(part, Cue)):
        stretch = speech.only([*run])
        if not is_cue and (sentences := _sentences(stretch)):
            yield from _stretched(sentences, given_s) if given_s else sentences
            given_s = None
        for cue in stretch.cues:
            if cue.kind == "duration":
                given_s = cue.seconds
            elif cue.kind == "burst" and cue.seconds is None:
                yield _untimed_burst(cue.text)
            else:
                yield ScriptPart(cue.kind, cue.text, cue.seconds or 0.0)


def _sentences(speech: Speech) -> list[ScriptPart]:
    # In a script, the model would take an aside in brackets for a direction.
    sentences = [sentence.spoken for sentence in speech.sentences()]
    texts = [text.replace("(", "").replace(")", "") for text in sentences]
    return [ScriptPart("speech", text, _natural_s(text)) for text in texts if text.strip()]


def _natural_s(text: str) -> float:
    return max(SHORTEST_SPEECH_S, SECONDS_PER_WORD * len(text.split()))


def _untimed_burst(label: str) -> ScriptPart:
    if length := _LENGTH_WORD.match(label):
        seconds = SHORTEST_BURST_S if length["short"] else LONG_BURST_S
        return ScriptPart("burst", label[length.end() :], seconds)
    return ScriptPart("burst", label, USUAL_BURST_S)


def _stretched(script: list[ScriptPart], speech_s: float) -> list[ScriptPart]:
    """With that many seconds of speech in all."""
    now_s = sum(part.seconds for part in script if part.kind == "speech")
    return [
        replace(part, seconds=part.seconds * speech_s / now_s) if part.kind == "speech" else part
        for part in script
    ]


def _within_limits(part: ScriptPart) -> ScriptPart:
    natural_s = _natural_s(part.text)
    least, most = {
        "speech": (FASTEST * natural_s, SLOWEST * natural_s),
        "direction": (0.0, 0.0),
        "burst": (SHORTEST_BURST_S, LONGEST_BURST_S),
        "pause": (SHORTEST_PAUSE_S, math.inf),
    }[part.kind]
    return replace(part, seconds=min(max(part.seconds, least), most))


def _is_silent(part: ScriptPart) -> bool:
    return part.kind in ("pause", "direction")


def _laid_out(script: list[ScriptPart]) -> list[ScriptPart]:
    """Open with a pause, put each direction just before its sound, and end on a sound."""
    parts: list[ScriptPart] = []
    for _, run in groupby(script, _is_silent):
        parts += sorted(run, key=lambda part: part.kind == "direction")
    while parts and _is_silent(parts[-1]):
        parts.pop()
    return (
        parts if parts and parts[0].kind == "pause" else [ScriptPart("pause", "", LEAD_S), *parts]
    )


def _segments(part: ScriptPart) -> list[ScriptPart]:
    """Speech in equal pieces that are short enough, timed to a tenth of a second."""
    if part.kind != "speech":
        return [part]
    words = part.text.split()
    word_s = part.seconds / len(words)
    count = math.ceil(len(words) / math.floor(LONGEST_SEGMENT_S / word_s + 1e-6))
    cuts = [len(words) * index // count for index in range(count + 1)]
    return [
        ScriptPart("speech", " ".join(words[start:end]), round(word_s * (end - start), 1))
        for start, end in pairwise(cuts)
    ]
