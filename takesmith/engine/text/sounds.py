"""Where a line's sounds are made, once a script reader has moved them to its direction."""

from collections.abc import Mapping
from typing import NamedTuple

from takesmith.engine.text.reader import read
from takesmith.engine.text.speech import Cue, Speech, SpokenWord


class Sound(NamedTuple):
    text: str
    word_start: int  # of the word that it is next to, in the line's text
    is_after: bool  # only at the end of the line; any other comes before its word


def find_sounds(speech: Speech, cued_text: str, pronunciations: Mapping[str, str]) -> list[Sound]:
    """Those of the whole line, of which the speech may be a passage."""
    starts = [word.start for word in read(speech.source, speech.language, pronunciations).words]
    found, words = [], 0
    for part in read(cued_text, speech.language, pronunciations).parts:
        words += isinstance(part, SpokenWord)
        if isinstance(part, Cue) and starts:
            found.append(
                Sound(part.text, starts[min(words, len(starts) - 1)], words >= len(starts))
            )
    return found


def places_in(speech: Speech, sounds: list[Sound]) -> list[tuple[int, str]]:
    """The sounds of a passage, each after so many of its words."""
    numbers = {word.start: number for number, word in enumerate(speech.words)}
    own = (sound for sound in sounds if sound.word_start in numbers)
    return [(numbers[sound.word_start] + sound.is_after, sound.text) for sound in own]
