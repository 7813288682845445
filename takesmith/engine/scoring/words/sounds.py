"""What words sound like, so that homophones and regional spellings compare as equal."""

from functools import cache, lru_cache
from itertools import accumulate

import regex

from takesmith.engine.text import espeak
from takesmith.engine.text.alphabets import UNSPACED
from takesmith.engine.text.ipa import VOWELS, for_voice

_MAX_LETTERS = 60
_OWN_SOUND = "\x1f"  # stands between a word and its phonemes

_UNHEARD = regex.compile(r"[\sˈˌʲ-]")  # stress and glides
_ENGLISH_ALIKE = str.maketrans("ᵻɐʌɾʔ", "ɪəətt")
# espeak names what it cannot read ("Chinese letter", "Roman six"), and such names are no sounds.
_UNSOUNDED = regex.compile(rf"{UNSPACED}|\d|^[ivx]{{2,}}$")

_SYLLABIC = regex.compile(rf"[{VOWELS}][{VOWELS}ː]*")
# Consonants that are easily taken for one another.
_NEIGHBOURS = "pb td kɡ θðfv θðtd sz θs ʃʒʧʤ sʃ mnŋ lɹrw bv ptk bdɡ kx".split()
_FAINT = "hjwɹ"
_LEEWAY = 0.36  # for each sound of a name, beyond the first few


def with_sound(word: str, phonemes: str) -> str:
    """A word that sounds as given, whatever its spelling suggests. With none, only that counts."""
    return f"{word.replace(' ', '')}{_OWN_SOUND}{phonemes.replace(' ', '')}"


def spelling(word: str) -> str:
    return word.partition(_OWN_SOUND)[0]


@lru_cache(maxsize=200_000)
def sound(word: str, language: str) -> str:
    """The word's phonemes, or its spelling unless it is a word that espeak can really say."""
    written, has_own, own = word.partition(_OWN_SOUND)
    voice = espeak.voice_for(language)
    if has_own:
        phonemes = for_voice(own, voice)
    elif len(word) > _MAX_LETTERS or _UNSOUNDED.search(word) or espeak.spells_out(word, voice):
        phonemes = ""
    else:
        phonemes = espeak.word_phonemes(word, voice)
    if not phonemes:
        return written.upper()
    phonemes = _UNHEARD.sub("", phonemes)
    # Speakers put the same faint t in "prince" as in "prints".
    return (
        phonemes.translate(_ENGLISH_ALIKE).replace("nts", "ns")
        if voice.startswith("en")
        else phonemes
    )


def syllables(phonemes: str) -> int:
    return len(_SYLLABIC.findall(phonemes))


def leeway(name: str) -> float:
    """How far a recogniser's spelling may `stray` from a name that was said rightly."""
    return _LEEWAY * (len(_outline(name)) - 1.5)


@lru_cache(maxsize=50_000)
def stray(wanted: str, heard: str) -> float:
    """An edit distance between phonemes, in which a lost consonant costs 1."""
    wanted, heard = _outline(wanted), _outline(heard)
    row = list(accumulate(map(_weight, heard), initial=0.0))
    for index, one in enumerate(wanted):
        # Recognisers seldom lose the consonant that a name starts with, so that counts double.
        lost = _weight(one) * (2 if not index and _weight(one) == 1 else 1)
        above, row = row, [row[0] + lost]
        for at, other in enumerate(heard):
            changed = above[at] + (
                _difference(one, other) if _is_near(one, other) else max(lost, 1) + 0.2
            )
            row.append(min(changed, above[at + 1] + lost, row[at] + _weight(other)))
    return row[-1]


def _outline(phonemes: str) -> str:
    """One character a sound. A run of vowels counts as its first."""
    phonemes = regex.sub(r"[\p{M}ː]", "", phonemes).replace("tʃ", "ʧ").replace("dʒ", "ʤ")
    return regex.sub(r"(.)\1+", r"\1", _SYLLABIC.sub(lambda run: run[0][0], phonemes))


def _weight(phoneme: str) -> float:
    return 0.4 if phoneme in _FAINT else 0.6 if phoneme in VOWELS else 1.0


@cache
def _is_near(one: str, other: str) -> bool:
    return one == other or any(one in group and other in group for group in (VOWELS, *_NEIGHBOURS))


def _difference(one: str, other: str) -> float:
    return 0.0 if one == other else 0.3 if one in VOWELS else 0.5
