"""From espeak's IPA to the symbols that Kokoro was trained on, which are misaki's.

misaki writes each diphthong and affricate as one symbol, and spells some English vowels its own
way. The IPA has no tie bars, so a pair such as tʃ is taken for the one sound that it usually is.
"""

import re
import unicodedata

# Each rule is a pattern and its replacement. They are applied in order.
Rules = list[tuple[str, str]]

_JOINED: Rules = [
    ("aɪ", "I"),
    ("aʊ", "W"),
    ("eɪ", "A"),
    ("ɔɪ", "Y"),
    ("oʊ", "O"),
    ("əʊ", "Q"),
    ("tʃ", "ʧ"),
    ("dʒ", "ʤ"),
]
_VOWEL = "[AIOQWYaeiouæɐɑɒɔəɛɜɪʊʌᵻ]"
_NO_VOWEL_NEXT = f"(?![ˈˌ]?{_VOWEL})"
_ENGLISH: Rules = [
    # Kokoro never met the word "I" without a stress, and would swallow it.
    (r"\bIʲ?(?=(?:[ˈˌ]?[æaɐ]m|ʃ[ˈˌ]?[æaɐ]l)\b)", "I "),  # espeak joins it to "am" and "shall"
    (r"\bI(?!\w*ˈ)", "ˌI"),
    ("ʔˌ?n\u0329", "tn"),  # button
    ("(.)\u0329", r"ᵊ\1"),  # other syllabic consonants
    (f"(?<=[bdfɡkmnpstvzɾʃʒʤʧθ])əl{_NO_VOWEL_NEXT}", "ᵊl"),  # table
    (r"\Bɐ|ɐ(?![mn]?\b)", "ə"),  # only the words "a", "am" and "an" keep ɐ
    (r"\bɛ(?=[kɡ][sz]|[nm]\w*ˈ)", "ɪ"),  # except, enforce
    (r"(?<=\w[^ˈ\W])ˌɪ\b|(?<=[^ˈ\W])ɪ(?=ʲ|\b)", "i"),  # happy, and "the" before a vowel
    ("ɚɹ?", "əɹ"),
    ("ɹ?r", "ɹ"),
    ("[ʲ\u0303]", ""),
    ("[xç]", "k"),
    ("ɬ", "l"),
    ("ʔ", "t"),
    ("ɾ", "T"),
    ("o", "ɔ"),
]
_AMERICAN: Rules = [
    ("ɜːɹ?", "ɜɹ"),
    ("ɪə", "iə"),
    ("ː", ""),
    ("e", "A"),
    (r"ᵻ(?![dz]\b)", "ə"),  # only the endings of "wanted" and "boxes" keep ᵻ
    (f"(?<=[dfksvzʒ])ən{_NO_VOWEL_NEXT}(?!\\w*ˈ)", "ᵊn"),  # chosen
]
_BRITISH: Rules = [
    ("eə", "ɛː"),
    ("iə", "ɪə"),
    ("æ", "a"),
    ("e", "A"),
    (f"(?<=[dfkstvzʃʒ])ən{_NO_VOWEL_NEXT}(?!\\w*ˈ)", "ᵊn"),  # nation
]
# espeak marks a glide after the i of "mio" and "día", which Kokoro would say as in "miglio".
_OTHER_LANGUAGES: Rules = [("ts", "ʦ"), ("dz", "ʣ"), ("ss", "S"), ("ʲ", "")]
# Kokoro learned Portuguese from espeak 1.52, and Piper's later espeak spells most words otherwise.
_CONSONANT = "[bdfɡklmnpstvzʃʒʤʧx]"
_BRAZILIAN: Rules = [
    ("ʎ", "lj"),  # filho
    ("O", "ow"),  # outro
    ("(?<=o\u0303)ɪ\u0303", "j"),  # põe
    ("ɐ(?!\u0303)", "æ"),  # casa
    ("(?<![aeiouɛɔ\u0303])ɪ", "y"),  # leve
    (f"(?<={_CONSONANT})ɾ|ɾ\\b(?! [ˈˌ]?{_VOWEL})", "r"),  # obra, mar
    (f"ɾ(?={_CONSONANT})", "ɾə"),  # forte
    (f"(?<=[A\u0303])(?:n(?={_CONSONANT})|[mn]\\b)", "ŋ"),  # grande, bem
    ("e\u0303(?=[mŋ])", "A"),  # gente
    ("(?<=[io])\u0303(?=[mŋ])", ""),  # cinco, conto
]

_RULES = {
    "en-us": _ENGLISH + _AMERICAN,
    "en-gb-x-rp": _ENGLISH + _BRITISH,
    "pt-br": _OTHER_LANGUAGES + _BRAZILIAN,
}
_AS_IPA = {symbol: ipa for ipa, symbol in _JOINED + _OTHER_LANGUAGES} | {"T": "ɾ", "S": "s"}


def to_ipa(symbols: str, espeak_voice: str) -> list[str]:
    # In Portuguese, y is not the rounded vowel that it is in French.
    as_ipa = _AS_IPA | {"y": "ɪ", "æ": "ɐ"} if espeak_voice == "pt-br" else _AS_IPA
    return [as_ipa.get(symbol, symbol) for symbol in symbols]


def from_espeak(ipa: str, espeak_voice: str) -> str:
    # Kokoro has a nasal vowel as two symbols, and ç as one.
    text = unicodedata.normalize("NFD", ipa).replace("c\u0327", "ç")
    for pattern, replacement in _JOINED + _RULES.get(espeak_voice, _OTHER_LANGUAGES):
        text = re.sub(pattern, replacement, text)
    return text
