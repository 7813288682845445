"""What a person should look at before rendering: guesses, omissions and unknown names."""

from takesmith.engine.text import espeak
from takesmith.engine.text.language import language_for
from takesmith.engine.text.speech import Doubt, Speech
from takesmith.engine.text.symbols import IN_THE_LEXICON


def doubts(speech: Speech, as_phonemes: bool = True) -> list[Doubt]:
    """The reader's own doubts, and those that take a dictionary and the voice's guesses to find.

    A model that is given letters decides their sounds itself, so doubts about those are left out.
    """
    language, voice = language_for(speech.language), espeak.voice_for(speech.language)
    plain = (word for word in speech.words if word.kind == "plain" and not word.ipa)
    guesses = filter(None, (language.doubt(word, voice) for word in plain))
    found = {doubt.start: doubt for doubt in (*guesses, *speech.doubts)}
    return sorted(doubt for doubt in found.values() if as_phonemes or not doubt.about_sounds)


def flagged(speech: Speech, as_phonemes: bool = True) -> list[Doubt]:
    """Those that earn a take the flag `text`."""
    return [doubt for doubt in doubts(speech, as_phonemes) if doubt.flagged]


def needs_entry(doubt: Doubt) -> bool:
    return doubt.remedy == IN_THE_LEXICON
