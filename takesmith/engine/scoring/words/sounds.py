"""What words sound like, so that homophones and regional spellings compare as equal."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from types import ModuleType

import regex

from takesmith.engine.lexicon import UNSPACED
from takesmith.engine.order import primary_language

_MAX_KNOWN = 200_000
_MAX_LETTERS = 60
_known: dict[str, dict[str, str]] = defaultdict(dict)

_UNHEARD = regex.compile(r"\([^)]*\)|[\sˈˌʲ-]")  # language switches, stress and glides
_ENGLISH_WEAK_VOWELS = str.maketrans("ᵻɐʌ", "ɪəə")
# espeak reads a character that it does not know as its kind ("Chinese letter"), all alike.
_UNSOUNDED = regex.compile(rf"{UNSPACED}|\d")
_VOWELS = "aeiouyæɐɑɒɔəɘɚɛɜɝɞɤɨɪɯɵʉʊʌʏøœɶᵻ"
_BLURRED = regex.compile(rf"[{_VOWELS}jː\p{{M}}]|ɹ(?![{_VOWELS}])|t(?=ʃ)|d(?=ʒ)")


def consonants(phonemes: str) -> str:
    """What survives when a recogniser spells a name that it has never met."""
    return _BLURRED.sub("", phonemes)


def sounds(words: Collection[str], language: str) -> dict[str, str]:
    """Each word's phonemes, or its spelling where espeak has none."""
    voice = _voice(language)
    known = _known[voice]
    if len(known) > _MAX_KNOWN:
        known.clear()
    if new := [word for word in words if word not in known]:
        known.update(zip(new, _phonemise(new, voice), strict=True))
    return {word: known[word] for word in words}


def _voice(language: str) -> str:
    primary = primary_language(language)
    if primary == "en" and language[3:].lower() not in ("gb", "au", "nz"):
        return "en-us"
    return {"no": "nb"}.get(primary, primary)


def _phonemise(words: list[str], voice: str) -> list[str]:
    try:
        # The voice belongs to the process, and a speech model may have changed it since.
        _espeak().set_voice(voice)
    except RuntimeError:  # not one of espeak's languages
        return words
    said = [_phonemes(word) or word for word in words]
    if not voice.startswith("en"):
        return said
    # Speakers put the same faint t in "prince" as in "prints".
    return [phonemes.translate(_ENGLISH_WEAK_VOWELS).replace("nts", "ns") for phonemes in said]


def _phonemes(word: str) -> str:
    if len(word) > _MAX_LETTERS or _UNSOUNDED.search(word):
        return ""
    return _UNHEARD.sub("", "".join(clause[0] for clause in _espeak().get_phonemes(word)))


@cache
def _espeak() -> ModuleType:
    from piper import espeakbridge  # importing piper imports onnxruntime
    from piper.phonemize_espeak import ESPEAK_DATA_DIR

    espeakbridge.initialize(str(ESPEAK_DATA_DIR))
    return espeakbridge
