"""The places in a job's takes that need hearing, and what a listener has accepted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from takesmith.actions.choices import deciding
from takesmith.actions.flags import accepted_words, mismatches
from takesmith.actions.pronouncing import entry_for, has_word
from takesmith.actions.review import speech_of
from takesmith.choices.pronunciations import Pronunciation
from takesmith.choices.takes import time_after
from takesmith.db import scripts
from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError, has_id, require_job
from takesmith.db.places import flaws_of, mismatches_of, sentences_of
from takesmith.db.pronunciations import read_pronunciations, save_pronunciations
from takesmith.db.results import TO_CHECK, Row, mark_flagged, mark_flagged_again
from takesmith.db.review import doubted_rows
from takesmith.db.tables import orders, takes
from takesmith.engine.take import Flaw, Mismatch
from takesmith.engine.text.possessives import without_possessive
from takesmith.errors import InputError


@dataclass(frozen=True)
class DoubtfulPlace:
    """Times count from the start of the line's take."""

    line: str
    word: str  # as the script writes it; empty for something extra, or for spoiled sound
    heard: str  # what was heard there instead
    start_s: float
    end_s: float
    doubt: float  # from 0 to 1
    sentence: int | None  # from 1; None if the line can only be retaken whole
    take: int


def doubts(db: Database, job_id: int) -> list[DoubtfulPlace]:
    """Those in the takes that ship and are not approved, worst first."""
    accepted = accepted_words(db, job_id)
    with db.read() as connection:
        rows = doubted_rows(connection, job_id, TO_CHECK)
    found = (
        _described(row, place)
        for row in rows
        for place in _places(row)
        if not accepted.covers(place)
    )
    return sorted(found, key=lambda place: -place.doubt)


def _places(row: Row) -> list[Mismatch | Flaw]:
    return [*_mismatches(row), *flaws_of(row["flaws"])]


def _mismatches(row: Row) -> Sequence[Mismatch]:
    """Reading a line is slow, and only a take from before there were doubts needs it."""
    return mismatches_of(row["mismatches"]) or mismatches(speech_of(row), row)


def _described(row: Row, place: Mismatch | Flaw) -> DoubtfulPlace:
    word, doubt = (place.word, place.doubt) if isinstance(place, Mismatch) else ("", 1.0)
    times, sentence = (place.start_s, place.end_s), _sentence(row, place)
    return DoubtfulPlace(row["line"], word, _heard(place), *times, doubt, sentence, row["take"])


def _heard(place: Mismatch | Flaw) -> str:
    return place.heard if isinstance(place, Mismatch) else f"({place.cause})"


def _sentence(row: Row, place: Mismatch | Flaw) -> int | None:
    """A place at a cut touches two sentences, and belongs to the one that has more of it."""
    rate = row["sample_rate"]
    shares = {
        number: min(each.stop / rate, place.end_s) - max(each.start / rate, place.start_s)
        for number, each in enumerate(sentences_of(row["sentences"]), 1)
        if each.holds(place, rate)
    }
    return max(shares, key=shares.__getitem__, default=None)


def recurring(places: Sequence[DoubtfulPlace]) -> dict[str, int]:
    """The words that are misheard in several places, with the commonest first."""
    words = (without_possessive(p.word).replace("’", "'") for p in places if p.word and p.heard)
    return {word: count for word, count in Counter(words).most_common() if count > 1}


def accept(db: Database, job_id: int, words: Sequence[str], accepted: bool = True) -> None:
    """Pass the way in which these words are said, in all their places and in later versions."""
    require_job(db, job_id, None)
    words = [entry_for(db, job_id, word) for word in words]
    for word in words if accepted else ():  # this reads every line, so it holds no lock
        if not (word and has_word(db, job_id, word)):
            raise InputError(f"No line of job {job_id} has the word {word}")
    with deciding(db, job_id) as connection:
        script = scripts.read_script(connection, job_id)
        decided = read_pronunciations(connection, script.id)
        for word in words:
            entry = decided.get(word, Pronunciation("", {}, 0))
            if not (accepted or entry.accepted):
                raise NotFoundError(f"The word {word} was not accepted for job {job_id}")
            entry = replace(entry, accepted=accepted, decided_at=time_after(entry.decided_at))
            save_pronunciations(connection, script.id, {word: entry})
        mark_flagged_again(connection, script.id)


def accept_place(
    db: Database, job_id: int, take_id: int, start_s: float, heard: str, accepted: bool = True
) -> None:
    """Pass one place that `doubts` lists. It stays passed in every take that keeps its sentence."""

    def marked(places: Sequence[Mismatch | Flaw]) -> list[Row]:
        return [vars(p) | ({"accepted": accepted} if is_meant(p) else {}) for p in places]

    def is_meant(place: Mismatch | Flaw) -> bool:
        return (place.start_s, _heard(place)) == (start_s, heard)

    with deciding(db, job_id) as connection:
        is_take = has_id(takes.c.id, take_id)
        connection.execute(sa.select(takes.c.id).where(is_take).with_for_update())
        rows = doubted_rows(connection, job_id, is_take)
        if not (rows and any(map(is_meant, _places(rows[0])))):
            raise NotFoundError(f"Take {take_id} of job {job_id} has no such doubtful place")
        wrong, flaws = _mismatches(rows[0]), flaws_of(rows[0]["flaws"])
        change = takes.update().where(is_take)
        connection.execute(change.values(mismatches=marked(wrong), flaws=marked(flaws)))
        mark_flagged(connection, orders.c.take_id == take_id)
