"""Why a take is flagged, and what can mend it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from takesmith.engine.scoring.words import Target
from takesmith.engine.take import Flaw, Mismatch
from takesmith.engine.text import Speech, doubts
from takesmith.engine.text.possessives import without_possessive

MOST_PLACES = 3  # named for one take
QUOTED_CHARS = 48
NEARLY_FITS = 1.2  # times its room: another take may well be that much shorter

CAUSES = {
    "cut-off": "the ending is cut off",
    "silence": "there is a silence that the text does not ask for",
    "noise": "there is noise or babble before or after the words",
    "click": "there is a click",
    "clipping": "the sound is clipped",
    "background": "there is music, hum or hiss under the speech",
    "voice": "the voice changes",
}
_MEANINGS = {
    "capped": "it was cut off before the end",
    "length": "it is not said in the time that its direction gives",
    "unverified": "it is too short for the recogniser to confirm, so listen to it",
}


class Reason(NamedTuple):
    message: str  # empty for a place whose cause another reason names
    retake_helps: bool  # False: every take of this text would be flagged in the same way
    place: Mismatch | Flaw | None = None


def reasons(
    speech: Speech,
    flags: Sequence[str],
    mismatches: Sequence[Mismatch],
    flaws: Sequence[Flaw],
    as_phonemes: bool,
) -> list[Reason]:
    found = doubts.doubts(speech, as_phonemes)
    names = {doubt.written for doubt in found if doubts.needs_entry(doubt)}
    guesses = [doubt for doubt in found if doubt.flagged and "text" in flags]
    given = [Reason(str(doubt), False) for doubt in guesses]
    for mismatch in mismatches:
        is_guess = any(mismatch.word == doubt.written for doubt in guesses)
        is_explained = is_guess or "unverified" in flags
        given.append(
            Reason("", not is_guess, mismatch) if is_explained else _misheard(mismatch, names)
        )
    given += [Reason(_spoiled(flaw), True, flaw) for flaw in flaws]
    return given + [Reason(_MEANINGS[flag], True) for flag in flags if flag in _MEANINGS]


def summary(given: Sequence[Reason]) -> list[str]:
    """The messages, with only the first few of those that concern a place."""
    places = [reason for reason in given if reason.place and reason.message]
    hidden = places[MOST_PLACES:] if len(places) > MOST_PLACES + 1 else []
    shown = [reason.message for reason in given if reason.message and reason not in hidden]
    return [*dict.fromkeys(shown), *[f"{len(hidden)} more places are in doubt"] * bool(hidden)]


def overrun(speech: Speech, audio_s: float, room_s: float) -> Reason:
    """How much to cut, were the rest of the line said at this take's pace."""
    over_s, words = audio_s - room_s, len(Target(speech).words)
    cut = math.ceil(words * over_s / audio_s)
    mend = f"cut about {cut} of its {words} words, or " if cut < words else ""
    message = f"it is {over_s:.2f} s too long for its {room_s:.2f} s; {mend}give its cue more time"
    return Reason(message, audio_s <= NEARLY_FITS * room_s)


def _misheard(mismatch: Mismatch, names: set[str]) -> Reason:
    wanted, said = _brief(mismatch.word), _brief(mismatch.heard)
    if not wanted:
        return Reason(f'an extra "{said}" was heard', True, mismatch)
    if not said:
        return Reason(f'"{wanted}" was not heard', True, mismatch)
    misheard = f'"{wanted}" was heard as "{said}"'
    if any(without_possessive(word).replace("’", "'") in names for word in wanted.split()):
        return Reason(f"{misheard}; say how the name sounds in the lexicon", False, mismatch)
    return Reason(misheard, True, mismatch)


def _brief(words: str) -> str:
    return words if len(words) <= QUOTED_CHARS else f"{words[:QUOTED_CHARS].rstrip()}…"


def _spoiled(flaw: Flaw) -> str:
    return f"{CAUSES.get(flaw.cause, flaw.cause)}, at {flaw.start_s:.2f} s"
