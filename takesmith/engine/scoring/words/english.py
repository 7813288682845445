"""How a recogniser's English may have been said, and how it may spell the words of a line."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

from takesmith.engine.scoring.words import amounts, calendar, numbers
from takesmith.engine.scoring.words.readings import Grammar, Readings, fold, phrases
from takesmith.engine.scoring.words.sounds import with_sound
from takesmith.engine.text import SpokenWord
from takesmith.engine.text.alphabets import PLAIN_WORD
from takesmith.engine.text.english import abbreviations, dictionary, heteronyms
from takesmith.engine.text.english.calendar import DAY_NAMES, MONTH_NAMES
from takesmith.engine.text.english.noises import noise
from takesmith.engine.text.possessives import without_possessive

# Any noise passes for any other, since recognisers have few spellings for them.
_NOISE = with_sound("(noise)", "")
_MAYBE_LETTERS = regex.compile(r"([A-Z]{1,8}|[A-Za-z]{1,4}?)('?s)?")
_ABBREVIATIONS = (
    *(abbreviations.TITLES, abbreviations.SUFFIXES, abbreviations.ANYWHERE, MONTH_NAMES, DAY_NAMES),
    {"vol": "volume", "ch": "chapter", "apt": "apartment", "mrs": "misses", "ms": "miss"},
)
_SHORT_FORMS = {
    "can't": "cannot", "won't": "will not", "shan't": "shall not", "let's": "let us",
    "ain't": "ain't", "y'all": "you all", "ma'am": "mam", "c'mon": "come on", "d'you": "do you",
    "gonna": "going to", "wanna": "want to", "gotta": "got to", "kinda": "kind of",
    "sorta": "sort of", "outta": "out of", "gimme": "give me", "lemme": "let me",
    "dunno": "don't know", "til": "till|until", "em": "them", "tis": "it is", "twas": "it was",
    "mhm": "mm hmm", "alright": "all right", "ya": "you", "n": "and", "cuz": "cause|because",
    "y'know": "you know", "y'see": "you see", "c'mere": "come here", "s'pose": "suppose",
    "d'ya": "do you", "t'other": "the other", "cap'n": "captain", "m'lord": "my lord",
    "m'lady": "my lady", "g'day": "good day", "g'night": "good night", "th": "the", "o": "of",
    "ye": "you", "yer": "your|you are", "yep": "yup", "nah": "no", "anymore": "any more",
}  # fmt: skip
# Words that can sound alike, though espeak gives each of them just one sound.
_HOMOPHONES = {
    "they're": "there|they are", "you're": "your|you are", "we're": "weir|we are",
    "close": "clothes", "route": "root|rout", "aunt": "ant", "whose": "who's", "draught": "draft",
    "gaol": "jail", "yea": "yeah", "isle": "i'll", "aisle": "i'll", "missus": "misses",
    "miz": "miss", "madame": "madam",
}  # fmt: skip
_SECOND_FORMS = _SHORT_FORMS | _HOMOPHONES
_ENDINGS = {
    "n't": "not", "'ll": "will|shall", "'re": "are", "'ve": "have|of", "'m": "am",
    "'d": "would|had|did", "'s": "is|has",
}  # fmt: skip
_SYMBOLS = {
    "%": "percent", "&": "and", "+": "plus|and", "=": "equals|is|equal", "@": "at", "×": "times|by",
    "÷": "divided by", "#": "|number|hash|hashtag", "/": "|slash|or|per", ".": "|dot|point",
    "e.g": "for example|E G", "i.e": "that is|I E", "no.": "no|number", ":": "|to",
}  # fmt: skip


def wanted(
    word: SpokenWord, following: SpokenWord | None, sounds: str | None
) -> Iterator[Readings]:
    """The units of a word of the line. Each has its usual spelling first."""
    said = _unaccented(word.said)
    if word.kind == "noise":
        yield [with_sound(f"({said})", sounds or ""), _NOISE]
    elif word.kind == "stammer":
        whole = _unaccented(following.said) if following and following.kind == "plain" else ""
        yield [
            with_sound(said, sounds or ""),
            with_sound(word.written.upper(), ""),
            with_sound(whole, ""),
        ]
    elif sounds and word.kind == "plain":
        bare = said.strip("'")
        if following and word.after[:1] == "-" and fold(following.said).partition("'")[0] == bare:
            yield [with_sound(bare, sounds), ""]  # the false start of "I-I"
            return
        yield [
            with_sound(bare, sounds),
            *(_forms(bare)[1:] if bare not in heteronyms.table() else []),
        ]
    else:
        for part in regex.finditer(f"(?V1){PLAIN_WORD}", word.said):
            yield _spellings(part[0], word)


def _spellings(said: str, word: SpokenWord) -> Readings:
    """Letters are in capitals, so that "U S" is never taken for "us"."""
    if word.kind != "plain" and said[0].isupper() and len(without_possessive(said)) == 1:
        return [said]
    if word.kind == "figure" and said in ("and", "a", "one", "zero", "oh"):
        # These come and go in numbers without changing them: "a hundred and five".
        is_large = regex.search(rf"\b{said} (?:hundred|thousand|\w+illion)", word.said)
        alike = {
            "and": "",
            "zero": "oh",
            "oh": "zero",
            "one": "a" if is_large else "one",
            "a": "one",
        }
        return [said, alike[said]] if " " in word.said else [said]
    readings = _forms(said)
    return (
        [*readings, readings[0] + "g"]
        if said.endswith("in") and word.after[:1] == "'"
        else readings
    )


def _unaccented(written: str) -> str:
    return regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", fold(written))) or written


@lru_cache(maxsize=50_000)
def _forms(written: str) -> Readings:
    word = _unaccented(written)
    if word in _SECOND_FORMS:
        return [word, *phrases(_SECOND_FORMS[word])]
    for ending, in_full in _ENDINGS.items():
        if word.endswith(ending):
            return [word, *phrases([word.removesuffix(ending)], in_full)]
    return [word, dictionary.american(word)]


@lru_cache(maxsize=50_000)
def _ways_to_say(written: str) -> Readings:
    word = _unaccented(written)
    readings = [*_forms(written), *(table[word] for table in _ABBREVIATIONS if word in table)]
    if entry := heteronyms.table().get(word):
        readings += [with_sound(word, sounds) for sounds in (entry.first, entry.second)]
    if noise(word):
        readings.append(_NOISE)
    # A drawn-out "nooo" or "goood" is the word with one such letter, or two.
    readings += [regex.sub(r"(.)\1{2,}", kept, word) for kept in (r"\1", r"\1\1")]
    letters = _MAYBE_LETTERS.fullmatch(written)
    if letters and (letters[1].isupper() or len(letters[1]) == 1 or not dictionary.is_word(word)):
        readings.append(" ".join(letters[1].upper()) + "'s" * bool(letters[2]))
    return readings


def _word(match: regex.Match[str]) -> Readings:
    written, readings = match[0], _ways_to_say(match[0])
    # Among small letters, a recogniser writes "IT" or "US" only when it heard the letters.
    if written in ("IT", "US") and not match.string.isupper():
        return readings[-1:]
    if written.endswith("in") and match.string.startswith("'", match.end()):
        return [*readings, readings[0] + "g"]
    return readings


def _symbol(match: regex.Match[str]) -> Readings:
    return phrases(_SYMBOLS[match[0].lower()])


GRAMMAR = Grammar(
    # Most words are ordinary, and need not be tried against every other rule.
    (r"(?<!\d ?|illion )(?!no\. \d)(?-i:[A-Z]?[a-z]{2,}+)(?=[,.!?]?(?: |$))", _word),
    # An endless run of digits is read one by one, which keeps the time linear.
    (r"\d(?=\d{40})", lambda match: numbers.digits(match[0])),
    (r"(?<=\d ?)[ap]m\b", lambda match: [" ".join(match[0].upper()), match[0].lower()]),
    (amounts.MONEY, amounts.money),
    (calendar.DATE, calendar.date),
    (calendar.TIME, calendar.time),
    (calendar.DOTTED_TIME, calendar.dotted_time),
    (calendar.DAY_BEFORE_MONTH, calendar.day_before_month),
    (calendar.DAY_AFTER_MONTH, calendar.day_after_month),
    (calendar.QUARTER, calendar.quarter),
    (amounts.FRACTION, amounts.fraction),
    (amounts.HEIGHT, amounts.height),
    (amounts.DECADE, amounts.decade),
    (amounts.ORDINAL, amounts.ordinal),
    (amounts.NUMBER, amounts.number),
    (amounts.MEASURE, amounts.measure),
    (amounts.RATE, amounts.rate),
    (amounts.ROMAN, amounts.roman),
    # "Charles I", whom no title marks as a monarch.
    (r"(?-i:I(?<=\b\p{Lu}\w{1,20} I))(?![\w'-])", lambda match: [*_word(match), "the first"]),
    (r"[-–](?<=\d(?: ?[ap]\.?m\.?|[%s])?.)(?=[$£€]?\d)", lambda match: phrases("|to|minus|dash")),
    (r"[-−](?<!\S.)(?=[$£€]?\.?\d)", lambda match: phrases("minus|negative")),
    (
        r"[%&+=@×÷]|#(?=\w)|[/.](?<=\w.)(?=\w)|:(?<=\d.)(?=\d)|\b(?:e\.g|i\.e)\b|\bno\.(?= ?\d)",
        _symbol,
    ),
    (r"\ba(?= (?:hundred|thousand|[mb]illion)\b)", lambda match: phrases("a|one")),
    # Recognisers tidy away the false start of a stammered "w-what".
    (r"\b(?P<start>\p{L}\p{L}?)(?=-(?P=start))", lambda match: [*_word(match), ""]),
    (PLAIN_WORD, _word),
)
