"""espeak, which guesses the sounds of written words. Its state belongs to the whole process."""

import threading
from functools import cache, lru_cache
from types import ModuleType

import regex

from takesmith.engine.text.alphabets import is_british, primary_language

LOCK = threading.Lock()
_LANGUAGE_SWITCH = regex.compile(r"\([^)]*\)")
_MARKS = regex.compile(r"[\sˈˌʲ]")
_TWO_CONSONANTS = regex.compile(r"[^aeiouy][^aeiouy]")
# Number words that espeak says wrongly, though it says their figures well.
_RESPELLINGS = {
    "de": [
        (r"(?<=tausend|hundert)(?=ein|zw|dr[ei]|vier|fünf|sech|sieb|acht|neun|zehn|elf)", " "),
        (r"[vV]ier(?=zehn|zig|tel)", "fir"),
    ],
    "fr": [
        (r"(?<=uatre-vin)gt(?=-)", ""),
        (r"(?<=huit|[ae]nt)(?=ième)", "t"),
        (r"(?<=\b[dD]i)x(?=-neuvième)", "se"),
        (r"(?<=(?<!pour )\b[cC]ent)(?= (?:ans|euros|heures|hommes)\b)", "e"),
    ],
}


def voice_for(language: str) -> str:
    primary = primary_language(language)
    if primary == "en":
        return "en" if is_british(language) else "en-us"
    if primary == "pt" and language[3:].lower() in ("", "br"):
        return "pt-br"
    return {"no": "nb", "zh": "cmn"}.get(primary, primary)


def phonemes(text: str, voice: str) -> str:
    """The IPA of a phrase. Raises RuntimeError for a voice that espeak does not have."""
    for pattern, respelling in _RESPELLINGS.get(voice, ()):
        text = regex.sub(pattern, respelling, text)
    with LOCK:
        _bridge().set_voice(voice)
        clauses = _bridge().get_phonemes(text)
    said = " ".join(sounds + mark for sounds, mark, _ in clauses)
    return _LANGUAGE_SWITCH.sub("", said).strip(" ,.;:!?")


@lru_cache(maxsize=200_000)
def word_phonemes(word: str, voice: str) -> str:
    """A word's IPA when it is said alone, or nothing if espeak does not know the language."""
    try:
        return phonemes(word, voice)
    except RuntimeError:
        return ""


@lru_cache(maxsize=200_000)
def spells_out(word: str, voice: str) -> bool:
    """Whether espeak names letters of this word, as it does for "Krzt" and the K of "Kthar"."""
    word = word.lower()
    if len(word) < 2 or not (word.isascii() and _TWO_CONSONANTS.search(word[:3])):
        return False
    said, first, second = (_MARKS.sub("", word_phonemes(w, voice)) for w in (word, *word[:2]))
    if _TWO_CONSONANTS.match(word):
        return bool(first) and said.startswith(first)
    return len(word) == 3 and bool(first) and said.startswith(first + second)


@cache
def _bridge() -> ModuleType:
    from piper_tts import espeakbridge  # importing Piper imports onnxruntime
    from piper_tts.phonemize_espeak import ESPEAK_DATA_DIR

    espeakbridge.initialize(str(ESPEAK_DATA_DIR))
    return espeakbridge
