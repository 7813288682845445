"""A line's speech as the symbols of a Piper voice, with the pauses that must be heard in it."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from piper_tts import PhonemeType, PiperVoice

from takesmith.engine.text import Pause, Speech, SpokenWord, espeak
from takesmith.engine.text.phonemes import Phrase, phonemise
from takesmith.errors import TakesmithError

# The voices were trained on espeak's output, which has no ellipsis or dash.
_MARKS = {"…": ",", "—": ","}
_LONG_CONSONANT = re.compile("(?<=[ʃszfmn])ː")


class Sentence(NamedTuple):
    ids: list[int]
    pauses: dict[int, float]  # seconds of silence, by the position of the id that holds them
    held: tuple[int, ...] = ()  # the positions of consonants that are drawn out, as in "shh"
    stressed: tuple[range, ...] = ()  # the positions of the ids of stressed words


def sentences(speech: Speech, piper: PiperVoice) -> list[Sentence]:
    config = piper.config
    # Piper prepares the text of these voices in ways of its own.
    if (
        config.phoneme_type != PhonemeType.ESPEAK
        or config.espeak_voice == "ar"
        or config.vowel_clusters
    ):
        return list(_as_piper_reads(speech, piper))
    return [_from_phrases(phrases, piper) for phrases in phonemise(speech, config.espeak_voice)]


def _from_phrases(phrases: list[Phrase], piper: PiperVoice) -> Sentence:
    symbols, pauses, held, stressed = "", {}, [], []
    is_english = piper.config.espeak_voice.startswith("en")
    for phrase in phrases:
        is_last = phrase is phrases[-1]
        mark = "." if is_last and phrase.mark == "…" else _MARKS.get(phrase.mark, phrase.mark)
        before, sounds = symbols, unicodedata.normalize("NFD", phrase.ipa) + mark
        # An English voice has only ever seen the length mark after a vowel, and would say one.
        *drawn_out, rest = _LONG_CONSONANT.split(sounds) if is_english else [sounds]
        for start in drawn_out:
            symbols += start
            held.append(_last_pad(_ids(symbols, piper)) - 1)
        symbols += rest
        if phrase.stressed:
            edges = before, symbols.removesuffix(mark)
            stressed.append(range(*(_last_pad(_ids(edge, piper)) + 1 for edge in edges)))
        if phrase.pause_s:
            pauses[_last_pad(_ids(symbols, piper))] = phrase.pause_s
        symbols += "" if is_last else " "
    return Sentence(_ids(symbols, piper), pauses, tuple(held), tuple(stressed))


def _ids(symbols: str, piper: PiperVoice) -> list[int]:
    return piper.phonemes_to_ids([s for s in symbols if s in piper.config.phoneme_id_map])


def _last_pad(ids: list[int]) -> int:
    """A pad follows every symbol, and one more id ends the sentence."""
    return len(ids) - 2


def _as_piper_reads(speech: Speech, piper: PiperVoice) -> Iterator[Sentence]:
    """Each stretch between two pauses is read as a sentence of its own."""
    if any(word.ipa and word.kind == "name" for word in speech.words):
        raise TakesmithError("this voice cannot read IPA; respell the word in the lexicon instead")
    read: list[Sentence] = []
    for is_word, group in groupby(speech.parts, lambda part: isinstance(part, SpokenWord)):
        parts = list(group)
        if is_word:
            with espeak.LOCK:
                found = piper.phonemize(speech.only(parts).spoken)
            read += [Sentence(piper.phonemes_to_ids(symbols), {}) for symbols in found if symbols]
        elif read and isinstance(parts[0], Pause):
            read[-1].pauses[_last_pad(read[-1].ids)] = parts[0].seconds
    yield from read
