"""The places in a job's takes that need hearing, and the words that a listener has accepted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from takesmith.actions.choices import deciding
from takesmith.actions.flags import flagged_lines
from takesmith.actions.pronouncing import entry_for, has_word
from takesmith.choices.pronunciations import Pronunciation
from takesmith.choices.takes import time_after
from takesmith.db import scripts
from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError, require_job
from takesmith.db.pronunciations import read_pronunciations, save_pronunciations
from takesmith.db.results import mark_flagged_again
from takesmith.engine.take import Mismatch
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
    return sorted(_places(db, job_id), key=lambda place: -place.doubt)


def _places(db: Database, job_id: int) -> Iterator[DoubtfulPlace]:
    for line in flagged_lines(db, job_id):
        for reason in line.reasons:
            if place := reason.place:
                sentence = next((number + 1 for number in line.sentences_at(place)), None)
                if isinstance(place, Mismatch):
                    what = place.word, place.heard, place.doubt
                else:
                    what = "", f"({place.cause})", 1.0
                times = place.start_s, place.end_s
                yield DoubtfulPlace(line.name, *what[:2], *times, what[2], sentence, line.take)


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
