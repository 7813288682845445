"""Phonemes laid out as in NeuTTS's own package, which keeps punctuation just as it is written."""

import re

from takesmith.engine.text import Speech
from takesmith.engine.text.phonemes import phonemise
from takesmith.engine.text.speech import Part, SpokenWord

MARKS = ';:,.!?¡¿—…"«»“”()'  # those that `phonemizer` keeps, and that a line's speech can hold
_OTHER_MARKS = re.compile(rf"[^\s{MARKS}]")


def phonemes(speech: Speech) -> str:
    """The words between two marks are read as one phrase, with no regard to their neighbours."""
    written = ""
    phrase: list[Part] = []
    for word, following in zip(speech.words, [*speech.words[1:], None], strict=False):
        if not phrase:
            written += _kept(word.before)
        ends = following is None or bool(_kept(word.after + following.before).strip())
        phrase.append(word._replace(before="", after="" if ends else _joiner(word)))
        if ends:
            sentences = phonemise(speech.only(phrase), "en-us")
            written += " ".join(each.ipa for sentence in sentences for each in sentence)
            written += _kept(word.after)
            phrase = []
    return " ".join(written.split())


def _kept(marks: str) -> str:
    return _OTHER_MARKS.sub("", marks)


def _joiner(word: SpokenWord) -> str:
    return "-" if word.after == "-" else " "
