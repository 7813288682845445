"""The flagged lines of a job, each with the reasons for its flags."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from takesmith.choices.pronunciations import Accepted
from takesmith.db.database import Database
from takesmith.db.orders import line_orders
from takesmith.db.places import flaws_of, mismatches_of, sentences_of
from takesmith.db.pronunciations import read_pronunciations
from takesmith.db.results import Query, Row, rows
from takesmith.db.scripts import script_of
from takesmith.db.takes import is_misheard
from takesmith.engine.catalog import reads_ipa, varies
from takesmith.engine.scoring.advice import Reason, overrun, reasons, summary
from takesmith.engine.scoring.marks import wrong_words
from takesmith.engine.take import Flaw, Mismatch, TakeSentence
from takesmith.engine.text import Speech

COLUMNS = "line take flags hypothesis word_times mismatches flaws audio_s room_s".split()


class FlaggedLine(NamedTuple):
    name: str
    take: int
    flags: str
    reasons: list[Reason]
    varies: bool  # whether its model can give another take
    sentences: tuple[TakeSentence, ...]
    sample_rate: int

    @property
    def retake_helps(self) -> bool:
        return self.varies and (not self.reasons or any(r.retake_helps for r in self.reasons))

    def sentences_at(self, place: Mismatch | Flaw) -> list[int]:
        return [n for n, each in enumerate(self.sentences) if each.holds(place, self.sample_rate)]

    def faulty_sentences(self) -> set[int]:
        """Those that a retake may mend, counted from 0. If there are none, the line as a whole."""
        places = (reason.place for reason in self.reasons if reason.retake_helps and reason.place)
        capped = {number for number, sentence in enumerate(self.sentences) if sentence.capped}
        return capped | {number for place in places for number in self.sentences_at(place)}

    def __str__(self) -> str:
        why = ". ".join(summary(self.reasons))
        return f"Line {self.name} is flagged ({self.flags}){': ' if why else ''}{why}"


def mismatches(speech: Speech, row: Row) -> list[Mismatch]:
    """Those of the take in this row. Before takes had doubts, every wrong word was a verdict."""
    if row["mismatches"] or not is_misheard(row["flags"]):
        return list(mismatches_of(row["mismatches"]))
    return [
        Mismatch(
            speech.source[w.start : w.end], w.heard, w.start_s or 0, w.end_s or row["audio_s"], 1
        )
        for w in wrong_words(speech, row["hypothesis"], row["word_times"])
    ]


def flag_reasons(speech: Speech, model: str, row: Row, accepted: Accepted) -> list[Reason]:
    """Why the take in this row of the results has its flags."""
    flags = (row["flags"] or "").split()
    wrong = [each for each in mismatches(speech, row) if not accepted.covers(each)]
    flaws = [each for each in flaws_of(row["flaws"]) if not accepted.covers(each)]
    given = reasons(speech, flags, wrong, flaws, reads_ipa(model))
    if "overrun" in flags:
        given.append(overrun(speech, row["audio_s"], row["room_s"]))
    return given


def accepted_words(db: Database, job_id: int) -> Accepted:
    with db.read() as connection:
        return Accepted(read_pronunciations(connection, script_of(job_id)))


def flagged_lines(db: Database, job_id: int, names: Collection[str] = ()) -> Iterator[FlaggedLine]:
    """The lines that would ship a flagged take: all of them, or those among `names`."""
    query = Query({"job": [job_id], "flagged": [True]}, [*COLUMNS, "sentences", "sample_rate"])
    flagged = [row for row in rows(db, query) if not names or row["line"] in names]
    with db.read() as connection:
        orders = line_orders(connection, job_id, list({row["line"] for row in flagged}))
    accepted = accepted_words(db, job_id)
    for row in flagged:
        order = orders[row["line"]][0]
        given = flag_reasons(order.line.speech(), order.model, row, accepted)
        said = sentences_of(row["sentences"]), row["sample_rate"]
        yield FlaggedLine(row["line"], row["take"], row["flags"], given, varies(order.model), *said)
