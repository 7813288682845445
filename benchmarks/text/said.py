"""The phonemes that an American voice is given for a line, by Takesmith and by plain Piper."""

from functools import cache
from typing import NamedTuple

from takesmith.engine.line import Line
from takesmith.engine.text import doubts
from takesmith.engine.text.phonemes import phonemise
from takesmith.script import prepare


class Said(NamedTuple):
    ipa: str  # with "_" for a pause of at least 200 ms
    flagged: bool


def by_takesmith(text: str) -> Said:
    speech = prepare([Line(id="1", text=text)]).lines[0].speech()
    phrases = [phrase for sentence in phonemise(speech, "en-us") for phrase in sentence]
    ipa = " ".join(phrase.ipa + " _" * (phrase.pause_s >= 0.2) for phrase in phrases)
    return Said(ipa, bool(doubts.flagged(speech)))


def by_piper(text: str) -> Said:
    """The control. The end of each of its sentences is counted as a pause, to be generous."""
    return Said(" _ ".join(map("".join, _espeak().phonemize("en-us", text))), False)


@cache
def _espeak():
    from piper_tts.phonemize_espeak import EspeakPhonemizer

    return EspeakPhonemizer()
