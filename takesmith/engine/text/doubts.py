"""What a person should look at before rendering: guesses, omissions and unknown names."""

import regex

from takesmith.engine.text import espeak
from takesmith.engine.text.alphabets import primary_language
from takesmith.engine.text.english import dictionary
from takesmith.engine.text.english.abbreviations import TITLES
from takesmith.engine.text.english.capitals import IN_THE_LEXICON
from takesmith.engine.text.speech import Doubt, Speech, Word

# Invented words are often written small too, as a people's name is in "a kaldrean".
_NAME = regex.compile(r"\p{L}[\p{L}\p{M}']{2,}|\p{Lu}\p{L}")


def doubts(speech: Speech, as_phonemes: bool = True) -> list[Doubt]:
    """The reader's own doubts, and those that take a dictionary and the voice's guesses to find.

    A model that is given letters decides their sounds itself, so doubts about those are left out.
    """
    found = {doubt.start: doubt for doubt in speech.doubts}
    if primary_language(speech.language) == "en":
        voice = espeak.voice_for(speech.language)
        unknown = (word for word in speech.words if word.kind == "plain" and not word.ipa)
        found = {d.start: d for word in unknown if (d := _doubt(word, voice))} | found
    return sorted(doubt for doubt in found.values() if as_phonemes or not doubt.about_sounds)


def flagged(speech: Speech, as_phonemes: bool = True) -> list[Doubt]:
    """Those that earn a take the flag `text`."""
    return [doubt for doubt in doubts(speech, as_phonemes) if doubt.flagged]


def needs_entry(doubt: Doubt) -> bool:
    return doubt.remedy == IN_THE_LEXICON


def _doubt(word: Word, voice: str) -> Doubt | None:
    is_clipped = word.said.endswith("in") and word.after[:1] == "'"  # goin'
    if dictionary.is_known(word.said + "g" * is_clipped) or word.said.lower() in TITLES.values():
        return None
    written = regex.sub(r"['’][sS]$", "", word.written)
    if espeak.spells_out(word.said.removesuffix("'s"), voice):
        return Doubt(word.start, written, "would be spelled out", IN_THE_LEXICON, about_sounds=True)
    if _NAME.fullmatch(word.said) and written.lower() in word.said.lower():
        return Doubt(word.start, written, "is in no dictionary", IN_THE_LEXICON, flagged=False)
    return None
