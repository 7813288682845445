"""Speech that dictionaries lack: noises, drawn-out words, stammers and clipped words."""

from functools import lru_cache
from itertools import product

import regex

from takesmith.engine.text.english import dictionary
from takesmith.engine.text.rules import Rule, RuleMatch, Said

# How each noise may be spelled, its usual spelling, and its sounds.
_NOISES = [
    row.split()
    for row in """
    s+h+|sh+t+ shh ʃː; h+r*m+n*|hn+ hmm hˈmː; m{2,}h* mmm mː; m+-?h+m+ mm-hmm əmhˈʌm;
    h+r*m+p*[hf]+|hum+ph+|m+p[hf]+ hmph hˈʌmf; p+s+t+|ps{2,} psst psː; p+f+t*|p+s+h+ pfft pfː;
    t+s+k+|t+c+h+ tsk tˈɪsk; g+r{2,}|r{3,} grr ɡˈɜːɹ; b+r{2,} brr bˈɜːɹ; z{3,} zzz zː;
    s{3,} sss sː; b+z+t* bzz bzː; n+g+h+|h+n+g+h*|n{2,}g*h* ngh ˈəŋ; u+r*g+h+|u+r+[gk]+ ugh ˈʌɡ;
    a+r+g+h*|a+g+h+ argh ˈɑːɹɡ; g+r*a+h+|g+r*a{2,} gah ɡˈɑː; u+h+|e+u+h+|u{3,} uh ˈʌ;
    er|e+r{3,}|e{2,}r+ er ˈɜːɹ; u+h*m+ um ˈʌm; e+r+m+ erm ˈɜːɹm; a+h+|a{3,} ah ˈɑː;
    oh{2,} oh ˈoʊ; o{2,}h+|o{3,} ooh ˈuː; a+w+h* aww ˈɔː; e+w+ eww ˈiːuː; e+h+ eh ˈeɪ;
    h+u+h+ huh hˈʌ; h+e+h+ heh hˈɛ; h+a+h* ha hˈɑː; o{2,}f+ oof ˈuːf; e{2,}k+ eek ˈiːk;
    [pw]he+w+ phew fjˈuː; u+h+-h+u+h+ uh-huh ʌhˈʌ; n?u+h+-u+h+ uh-uh ˈʌʔʌ; u+h+-o+h+ uh-oh ˈʌʔoʊ;
    b+l+e+[rg]*c?h+ bleh blˈɛ; a+c+k+ ack ˈæk; a+h+e+m+ ahem əhˈɛm
    """.split(";")
]
_NOISE = regex.compile("|".join(f"({spellings})" for spellings, _, _ in _NOISES))
_LAUGH = regex.compile(r"(?:[mb][wu]a|a|e)?h+(?P<vowel>a|ee?|o|i)-?(?:h+(?P=vowel)+-?){1,20}h*")
_LAUGH_SOUNDS = {"a": "hɑː", "e": "hɛ", "ee": "hiː", "i": "hiː", "o": "hoʊ"}
_DRAWN_OUT = regex.compile(r"(\p{L})\1{2,}|([aeiouy])\2$")
_REPEAT = regex.compile(r"(\p{L})\1+")
# Voices spell the letter before the apostrophe.
_CLIPPED = {
    "d'you": "dʒuː", "d'ya": "dʒə", "d'ye": "dʒiː", "y'know": "jənˈoʊ", "y'see": "jəsˈiː",
    "t'other": "tˈʌðəɹ", "s'pose": "spˈoʊz", "c'mere": "kəmˈɪəɹ", "c'mon": "kəmˈɒn",
    "cap'n": "kˈæpən", "g'day": "ɡədˈeɪ", "g'night": "ɡənˈaɪt", "m'lord": "məlˈɔːɹd",
    "m'lady": "məlˈeɪdi", "m'kay": "əmkˈeɪ", "y'all": "jˈɔːl",
    "th'": "ðə", "o'": "ə", "t'": "tə", "'n'": "ən", "'n": "ən", "'em": "əm",
}  # fmt: skip
# These look like stammers.
_COMPOUNDS = frozenset("d-day t-test t-top c-clamp c-cup b-boy b-ball g-glide".split())
_PREFIXES = ("re", "co", "de", "un", "pre", "pro", "non", "ex", "bi", "tri")


@lru_cache(maxsize=50_000)
def noise(written: str) -> Said | None:
    word = written.lower()
    if found := _NOISE.fullmatch(word):
        _, usual, sounds = _NOISES[found.lastindex - 1]
        return Said(usual, "noise", sounds)
    if laugh := _LAUGH.fullmatch(word):
        count = min(len(regex.findall("h+[aeio]", word)), 5)
        start = {"m": "mwɑː", "b": "bwɑː"}.get(word[0], "")
        syllable = _LAUGH_SOUNDS[laugh["vowel"]]
        return Said(
            " ".join([f"h{laugh['vowel']}"] * count), "noise", start + f"ˈ{syllable}" * count
        )
    return None


def is_unusual(word: str) -> bool:
    """Whether a rule of this module might apply to it."""
    word = word.lower()
    is_clipped = word in _CLIPPED or regex.match(r"[^aeiou]'\p{L}{2}", word)
    return bool(is_clipped or noise(word) or _DRAWN_OUT.search(word))


def _noise(token: RuleMatch) -> Said | None:
    is_short = token.text.isupper() and len(token.text) < 4
    is_abbreviation = is_short and token.follows(r"\b(?:the|an?|\d+|[ap]\.?m\.?) ")  # "the ER"
    return None if is_abbreviation else noise(token.text)


def _likelihood(word: str) -> tuple[int, int]:
    """Among common words the longer wins, so that "goood" is "good" and not "god"."""
    frequency = dictionary.frequency(word)
    return len(word) if frequency > 1_000_000 else 0, frequency


def _drawn_out(token: RuleMatch) -> Said | None:
    """The likeliest word that "nooo" could be, if each run stands for one letter or two."""
    word = token.text.lower()
    if not _DRAWN_OUT.search(word) or dictionary.frequency(word) or len(_REPEAT.findall(word)) > 6:
        return None
    runs = [{run[0][:2], run[1]} for run in regex.finditer(r"(.)\1*", word)]
    known = [short for short in sorted(map("".join, product(*runs))) if dictionary.is_word(short)]
    if not known and not regex.search(r"(.)\1\1", word):
        return None  # a name such as Naboo
    best = max(known, key=_likelihood, default=regex.sub(r"(.)\1{2,}", r"\1", word))
    return Said(best.capitalize() if token.text.istitle() else best, "plain", stressed=True)


def _stammer(token: RuleMatch) -> Said | None:
    start, word = token.text.lower(), token["word"].lower()
    if start in ("i", "a") and word.partition("'")[0] == start:
        return Said(token.text, "plain", "ˈaɪ" if start == "i" else "ə")
    if not word.startswith(start) or word == start or f"{start}-{word}" in _COMPOUNDS:
        return None
    is_word = len(start) > 1 and dictionary.is_word(start) and dictionary.frequency(start) > 100_000
    is_prefix = (start in _PREFIXES or len(start) > 3) and not token["again"]
    if is_word or is_prefix:
        return None
    return Said(start if regex.search("[aeiou]", start) else start + "uh", "stammer")


def _broken_off(token: RuleMatch) -> Said | None:
    """The consonants of a word that was never finished: "But I th—"."""
    if (token.text.isupper() and token.previous) or noise(token.text):
        return None  # "plan B—"
    return Said(token.text.lower() + "uh", "stammer")


def _clipped(token: RuleMatch) -> Said | None:
    word = token.text.lower()
    if word in _CLIPPED:
        return Said(token.text, "plain", _CLIPPED[word])
    if not (regex.match(r"[cdgmsty]'", word) and dictionary.is_word(word[2:])):
        return None
    return Said(word.replace("'", "" if word[2] in "aeiouw" else "uh-", 1), "plain")


STAMMERS = [
    Rule(
        r"(?<![\p{L}'])(\p{L}{1,4}+)(?=(?P<again>(?i:-\1(?=-))++)?"
        # After a longer break, only bare consonants are a false start: "W... what?"
        r"(?:- ?|(?<![aeiouAEIOU]\w*)(?:\.\.\.|…|—|--) ?)(?P<word>[\p{L}']+))",
        _stammer,
    ),
    Rule(
        r"(?<![\w'])(?i:[b-df-hj-np-tv-z]|[cstw]h|[bcdfgpst][rl]|s[tpcmnw])(?=—|-(?!\w))",
        _broken_off,
    ),
]
RULES = [
    Rule(r"\p{L}{1,20}+(?:-\p{L}{1,8}+){1,12}+(?!')", _noise),
    Rule(r"\p{L}{2,60}+(?![\p{L}\d]|'\p{L})", _noise),
    Rule(r"\p{L}{3,200}+(?:'\p{L}+)?(?!\p{L})", _drawn_out),
    Rule(r"(?<!\w)'(?:n'?|em)(?!\w)|\p{L}{1,3}'(?:\p{L}+|(?= \w))", _clipped),
]
