"""Why a take is flagged, and what can mend it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from takesmith.engine.scoring.words import Fault, Target
from takesmith.engine.text import Speech, doubts

MOST_FAULTS = 3  # named for one take
NEARLY_FITS = 1.2  # times its room: another take may well be that much shorter

_MEANINGS = {
    "capped": "it was cut off before the end",
    "length": "it is not said in the time that its direction gives",
    "unverified": "it is too short for the recogniser to confirm, so listen to it",
}


class Reason(NamedTuple):
    message: str
    retake_helps: bool  # False: every take of this text would be flagged in the same way


def reasons(
    speech: Speech, flags: Sequence[str], hypothesis: str | None, as_phonemes: bool
) -> list[Reason]:
    found = doubts.doubts(speech, as_phonemes)
    given = [Reason(str(doubt), False) for doubt in found if doubt.flagged and "text" in flags]
    if "words" in flags:
        names = {doubt.written for doubt in found if doubts.needs_entry(doubt)}
        wrong = _wrong_words(Target(speech), (hypothesis or "").split(), names)
        named = tuple(f'"{doubt.written}" ' for doubt in found if doubt.flagged)
        given += [reason for reason in wrong if not (given and reason.message.startswith(named))]
    return given + [Reason(_MEANINGS[flag], True) for flag in flags if flag in _MEANINGS]


def overrun(speech: Speech, audio_s: float, room_s: float) -> Reason:
    """How much to cut, were the rest of the line said at this take's pace."""
    over_s, words = audio_s - room_s, len(Target(speech).words)
    cut = math.ceil(words * over_s / audio_s)
    mend = f"cut about {cut} of its {words} words, or " if cut < words else ""
    message = f"it is {over_s:.2f} s too long for its {room_s:.2f} s; {mend}give its cue more time"
    return Reason(message, audio_s <= NEARLY_FITS * room_s)


def _wrong_words(target: Target, heard: list[str], names: set[str]) -> list[Reason]:
    faults = target.check(heard, final=True).faults
    if not faults or len(faults) > MOST_FAULTS:  # none, if another version's check found them
        return [Reason(f'heard "{" ".join(heard)}"' if heard else "nothing was heard", True)]
    return [_fault(fault, target, heard, names) for fault in faults]


def _fault(fault: Fault, target: Target, heard: list[str], names: set[str]) -> Reason:
    words = target.words[fault.target.start : fault.target.stop]
    wanted, said = " ".join(words), " ".join(heard[at] for at in fault.heard).strip(".,!?")
    if not wanted:
        return Reason(f'an extra "{said}" was heard', True)
    if not said:
        return Reason(f'"{wanted}" was not heard', True)
    misheard = f'"{wanted}" was heard as "{said}"'
    if any(word.replace("’", "'").removesuffix("'s") in names for word in words):
        return Reason(f"{misheard}; say how the name sounds in the lexicon", False)
    return Reason(misheard, True)
