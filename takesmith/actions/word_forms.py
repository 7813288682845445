"""Finding the one lexicon entry that covers a word's possessives and capitals in a script."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from takesmith.db.database import Database
from takesmith.db.pronunciations import read_pronunciations
from takesmith.db.review import line_texts
from takesmith.db.scripts import script_of
from takesmith.engine.text.lexicon import Lexicon
from takesmith.script.source import tidy

POSSESSIVE = regex.compile(r"['’]s\b", regex.IGNORECASE)
CONTRACTION = regex.compile(r"(?i)(it|s?he|let|that|t?here|what|who|where|how)['’]s")
ENDING = regex.compile(r"(?i)(?<=.)['’]s$|(?<=s)['’]$")
IN_A_SENTENCE = regex.compile(r"(?r)[\w,;] $")  # matches the text before a word that opens none
LONGEST_ACRONYM = 3  # US and WHO are not "us" and "who" shouted


@dataclass(frozen=True)
class WordForms:
    word: str  # as an entry has to spell it
    forms: dict[str, int]  # how often the script has each form that it covers, commonest first
    lines: int
    say: str | None  # the pronunciation that was decided for it
    accepted: bool


def word_forms(db: Database, job_id: int, written: str, exact: bool = False) -> WordForms:
    with db.read() as connection:
        decided = read_pronunciations(connection, script_of(job_id))
    word = tidy(written)
    is_settled = exact or bool(word in decided and decided[word].say)
    if not (is_settled or CONTRACTION.fullmatch(word)):
        word = ENDING.sub("", word)
    start = regex.split(r"\W", word.lower())[0]
    texts = [text for text in line_texts(db, job_id) if start in text.lower()]
    if not is_settled:
        pronounced = Lexicon({known: known for known, entry in decided.items() if entry.say})
        covering = (known for *span, known in pronounced.find(word) if span == [0, len(word)])
        word = next(covering, None) or _widest(word, texts)
    finder = Lexicon({word: word})
    found = [list(_forms(finder, text)) for text in texts]
    forms = dict(Counter(form for each in found for form in each).most_common())
    say, accepted = (entry.say, entry.accepted) if (entry := decided.get(word)) else ("", False)
    return WordForms(word, forms, sum(map(bool, found)), say or None, accepted)


def _widest(word: str, texts: Sequence[str]) -> str:
    """The spelling with the fewest capitals that is still this word, so Will is never "will"."""
    small = word.lower()
    finder, spellings, names = Lexicon({small: small}), Counter[str](), set()
    for text in texts:
        for start, end, _ in finder.find(text):
            spellings[text[start:end]] += 1
            if IN_A_SENTENCE.match(text, 0, start):
                names.add(text[start:end])
    if word.isupper():
        mixed = (each for each, _ in spellings.most_common() if each not in (word, small))
        is_acronym = len(word) <= LONGEST_ACRONYM and small in spellings
        word = word if is_acronym else next(mixed, small if small in spellings else word)
    is_name = word in names or word.isupper()
    return small if small in spellings and not is_name else word


def _forms(finder: Lexicon, text: str) -> Iterator[str]:
    for start, end, _ in finder.find(text):
        possessive = POSSESSIVE.match(text, end)
        yield text[start : possessive.end() if possessive else end]
