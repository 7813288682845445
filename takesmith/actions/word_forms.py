"""What accepting or pronouncing a word would cover in a script."""

from collections import Counter
from dataclasses import dataclass

from takesmith.actions.pronouncing import entry_for
from takesmith.db.database import Database
from takesmith.db.pronunciations import read_pronunciations
from takesmith.db.review import line_texts
from takesmith.db.scripts import script_of
from takesmith.engine.text.lexicon import Lexicon
from takesmith.engine.text.possessives import after_possessive


@dataclass(frozen=True)
class WordForms:
    word: str  # as its entry spells it
    forms: dict[str, int]  # how often the script has each form that it covers, commonest first
    lines: int
    say: str | None  # the pronunciation that was decided for it
    accepted: bool


def word_forms(db: Database, job_id: int, written: str) -> WordForms:
    word = entry_for(db, job_id, written)
    finder = Lexicon({word: word})
    found = [
        [text[start : after_possessive(text, end)] for start, end, _ in finder.find(text)]
        for text in line_texts(db, job_id)
    ]
    forms = dict(Counter(form for each in found for form in each).most_common())
    with db.read() as connection:
        entry = read_pronunciations(connection, script_of(job_id)).get(word)
    say, accepted = (entry.say or None, entry.accepted) if entry else (None, False)
    return WordForms(word, forms, sum(map(bool, found)), say, accepted)
