"""How English writing is said: words that have a second form, symbols, and the grammar."""

import unicodedata
from functools import lru_cache

import regex

from takesmith.engine.scoring.words import amounts, calendar, numbers
from takesmith.engine.scoring.words.readings import PLAIN_WORD, Grammar, Readings, fold, phrases

ABBREVIATIONS = {
    "mr": "mister", "mrs": "missus|misses", "ms": "miz|miss", "dr": "doctor|drive",
    "prof": "professor", "st": "saint|street", "mt": "mount", "ft": "fort|feet|foot",
    "jr": "junior", "sr": "senior", "rev": "reverend", "hon": "honorable", "gov": "governor",
    "capt": "captain", "cpt": "captain", "lt": "lieutenant", "sgt": "sergeant", "cpl": "corporal",
    "col": "colonel", "gen": "general", "maj": "major", "cmdr": "commander", "adm": "admiral",
    "pvt": "private", "sen": "senator", "pres": "president", "esq": "esquire",
    "ave": "avenue", "rd": "road", "blvd": "boulevard", "apt": "apartment", "dept": "department",
    "co": "company", "corp": "corporation", "inc": "incorporated", "ltd": "limited",
    "bros": "brothers", "vs": "versus", "etc": "et cetera", "approx": "approximately",
    "vol": "volume", "ch": "chapter", "ok": "okay", "sept": "september",
    "tue": "tuesday", "tues": "tuesday", "thu": "thursday", "thurs": "thursday", "fri": "friday",
    "mon": "monday", **{month[:3]: month for month in calendar.MONTHS},
}  # fmt: skip
_SHORT_FORMS = {
    "can't": "cannot", "won't": "will not", "shan't": "shall not", "let's": "let us",
    "ain't": "ain't", "y'all": "you all", "ma'am": "mam", "c'mon": "come on", "d'you": "do you",
    "gonna": "going to", "wanna": "want to", "gotta": "got to", "kinda": "kind of",
    "sorta": "sort of", "outta": "out of", "gimme": "give me", "lemme": "let me",
    "dunno": "don't know", "til": "till|until", "em": "them", "tis": "it is", "twas": "it was",
    "mhm": "mm hmm", "alright": "all right", "ya": "you", "n": "and", "cuz": "cause|because",
}  # fmt: skip
# Words that can sound alike, though espeak gives each of them just one sound.
_HOMOPHONES = {
    "they're": "there|they are", "you're": "your|you are", "we're": "weir|we are",
    "read": "red", "lead": "led", "bow": "bough|beau", "tear": "tier|tare", "row": "roe",
    "sow": "so", "bass": "base", "wind": "whined", "close": "clothes", "route": "root|rout",
    "aunt": "ant", "whose": "who's", "draught": "draft", "gaol": "jail", "yea": "yeah",
    "isle": "i'll", "aisle": "i'll",
}  # fmt: skip
_SECOND_FORMS = ABBREVIATIONS | _SHORT_FORMS | _HOMOPHONES
_ENDINGS = {
    "n't": "not", "'ll": "will|shall", "'re": "are", "'ve": "have|of", "'m": "am",
    "'d": "would|had|did", "'s": "is|has",
}  # fmt: skip
_NOISES = {
    "hmm": "h+m+|m{2,}", "uh": "u+h+|er+", "um": "u+h*m+|e+r+m+", "ah": "a+h+|aa+",
    "oh": "o+h+", "shh": "s+h+", "ugh": "u+r*g+h+", "argh": "a+r+g+h*|a+g+h+", "aw": "a+w+",
    "ha": "ha+h*", "whoa": "who+a+h*|wo+a+h+",
}  # fmt: skip
_NOISE = regex.compile("|".join(f"(?P<{name}>{form})" for name, form in _NOISES.items()))
# British spellings that espeak sounds differently from their American twins.
_AMERICAN = [
    (regex.compile(british), american)
    for british, american in (
        (r"(?<=\w{3}[iy])s(?=(?:e[sd]?|ers?|ing|ation(?:s|al)?|ance)$)", "z"),
        (r"(?<=[aeiou][^\Waeiou]{1,3}|vi)our", "or"),
        (r"(?<=\w{2}(?:[tbv]|ch))r(?:e(?=s?$|fold|piece|goer|glass)|(?=ed$|ing|abl))", "er"),
        (r"(?<=\w{3}[eio])ll(?=ed|ing|er|iz)", "l"),
        (r"[ao]e(?=\w{3})", "e"),
        (r"sulph", "sulf"), (r"aluminium", "aluminum"), (r"^eroplane", "airplane"),
    )
]  # fmt: skip
_SYMBOLS = {
    "%": "percent", "&": "and", "+": "plus|and", "=": "equals|is|equal", "@": "at", "×": "times|by",
    "÷": "divided by", "#": "|number|hash|hashtag", "/": "|slash|or|per", ".": "|dot|point",
    "e.g": "for example|eg", "i.e": "that is|ie", "no.": "no|number", ":": "|to",
}  # fmt: skip


@lru_cache(maxsize=50_000)
def _forms(written: str) -> Readings:
    word = regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", fold(written))) or written
    if word in _SECOND_FORMS:
        return [word, *phrases(_SECOND_FORMS[word])]
    if noise := _NOISE.fullmatch(word):
        return [word, str(noise.lastgroup)]
    for ending, in_full in _ENDINGS.items():
        if word.endswith(ending):
            return [word, *phrases([word.removesuffix(ending)], in_full)]
    # A drawn-out "nooo" or "goood" is the word with one such letter, or two.
    short = [regex.sub(r"(.)\1{2,}", kept, word) for kept in (r"\1", r"\1\1")]
    return [word, *short, _american(word)]


def _american(word: str) -> str:
    for british, american in _AMERICAN:
        word = british.sub(american, word)
    return word


def _word(match: regex.Match[str]) -> Readings:
    readings = _forms(match[0])
    if readings[0].endswith("in") and match.string.startswith("'", match.end()):
        return [*readings, readings[0] + "g"]
    return readings


def _symbol(match: regex.Match[str]) -> Readings:
    return phrases(_SYMBOLS[match[0].lower()])


GRAMMAR = Grammar(
    # Most words are ordinary, and need not be tried against every other rule.
    (r"(?<!\d ?|illion )(?!no\. \d)(?-i:[A-Z]?[a-z]{2,}+)(?=[,.!?]?(?: |$))", _word),
    # An endless run of digits is read one by one, which keeps the time linear.
    (r"\d(?=\d{40})", lambda match: numbers.digits(match[0])),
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
