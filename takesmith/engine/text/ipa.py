"""IPA as people and dictionaries write it, turned into the form that espeak gives to voices."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from takesmith.errors import InputError

VOWELS = "aeiouyæɐɑɒɔəɘɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏøœᵻ"

_NOT_IPA = regex.compile(r"[^a-zæçðøħŋœǀ-ǃβθχᵻⱱɐ-˿\p{M} '’,.:()‿-]")
_VARIANTS = str.maketrans(
    {"g": "ɡ", "'": "ˈ", "’": "ˈ", ",": "ˌ", ":": "ː", "ʤ": "dʒ", "ʧ": "tʃ", "ʦ": "ts", "ʣ": "dz"}
    | dict.fromkeys(".‿-\u0361\u035c")
)
_V, _STRESS = f"[{VOWELS}]", "[ˈˌ]"
# Dictionaries mark the stress before a syllable, and espeak just before its vowel.
_EARLY_STRESS = regex.compile(rf"({_STRESS})([^{VOWELS}ˈˌ ]+)(?={_V})")
_BEFORE_NO_VOWEL = rf"(?!{_STRESS}?{_V})"
_ENGLISH = [
    ("r", "ɹ"), ("ɫ", "l"), ("ʍ", "w"), ("[\u032c\u032f]", ""), ("(.)\u0329", r"ə\1"),
    ("ɚ(?!ɹ)", "əɹ"), ("ɚ", "ə"), ("ɝː?", "ɜːɹ"), ("(?<=ˈ)əɹ", "ɜːɹ"), ("əʊ|o(?![ʊɪɹː])|oː", "oʊ"),
    ("oɪ", "ɔɪ"), ("oɹ", "ɔɹ"), ("eː|e(?= |$)", "eɪ"), ("e(?!ɪ)", "ɛ"), ("aː", "ɑː"),
    ("a(?= |$)", "ə"), ("a(?![ɪʊ])", "æ"), ("([ɑɜu]|ɔ(?!ɪ)|(?<=[ˈˌ])i|i(?=[^ ]))(?!ː)", r"\1ː"),
]  # fmt: skip
_AMERICAN = [
    (r"\(j\)", ""), ("[()]", ""), ("ɒ", "ɑː"), (f"([ɪɛʊ])ə(?:ɹ|{_BEFORE_NO_VOWEL}(?= |$))", r"\1ɹ"),
    (f"ɜːɹ{_BEFORE_NO_VOWEL}", "ɜː"), (f"əɹ{_BEFORE_NO_VOWEL}", "ɚ"), ("əɹ", "ɚɹ"),
]  # fmt: skip
_BRITISH = [
    ("[()]", ""), ("oʊ", "əʊ"), ("æ", "a"), (f"ɛə?ɹ{_BEFORE_NO_VOWEL}", "eə"),
    (f"(?<![aeɔ])(?:ɪ|iː)ə?ɹ{_BEFORE_NO_VOWEL}", "iə"),
    (f"(?<={_V})([ɪʊ])ɹ{_BEFORE_NO_VOWEL}", r"\1ə"),
    (f"(?<={_V}ː?)ɹ{_BEFORE_NO_VOWEL}", ""),
]  # fmt: skip

# A diphthong or an affricate is one phoneme, and so is a letter with its marks.
_PHONEME = regex.compile(
    r"[ˈˌ]*+((?:[aeɔ]ɪ|[aoə]ʊ|tʃ|dʒ|ᵊ|[^\P{L}\p{Lm}])(?:(?![ˈˌᵊ])[\p{Lm}\p{M}])*+)"
)


class FoundPhoneme(NamedTuple):
    ipa: str  # without its stress mark
    start: int  # with it
    end: int
    opens_word: bool


def find_phonemes(ipa: str) -> Iterator[FoundPhoneme]:
    end = None
    for found in _PHONEME.finditer(ipa):
        opens_word, (start, end) = found.start() != end, found.span()
        sound = unicodedata.normalize("NFC", found[1].replace("ᵊ", "ə"))
        yield FoundPhoneme(sound, start, end, opens_word)


def check_ipa(say: str) -> None:
    """`say` has its slashes."""
    sounds = unicodedata.normalize("NFD", say[1:-1]).replace("c\u0327", "ç")
    if stray := _NOT_IPA.search(sounds):
        raise InputError(f"{say} is not IPA, which has no {stray[0]!r}")
    if not regex.search(r"\p{Ll}", sounds):
        raise InputError(f"{say} has no sounds in it")


@lru_cache(maxsize=4096)
def for_voice(ipa: str, voice: str) -> str:
    """A voice knows only the symbols that it was trained on, so English is fitted to them."""
    ipa = _EARLY_STRESS.sub(r"\2\1", unicodedata.normalize("NFD", ipa).translate(_VARIANTS))
    if not voice.startswith("en"):
        return regex.sub("[()]", "", ipa)
    for pattern, replacement in _ENGLISH + (_AMERICAN if voice.startswith("en-us") else _BRITISH):
        ipa = regex.sub(pattern, replacement, ipa)
    return ipa


def stressed(ipa: str) -> str:
    """With a main stress, on the first vowel if none is marked."""
    return ipa if regex.search("[ˈ'’]", ipa) else regex.sub(f"ˌ?(?={_V})", "ˈ", ipa, count=1)


def with_s(ipa: str) -> str:
    """With the ending of an English plural or possessive."""
    return ipa + ("ɪz" if ipa[-1] in "szʃʒʧʤ" else "s" if ipa[-1] in "ptkfθ" else "z")
