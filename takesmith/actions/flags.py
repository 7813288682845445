"""The flagged lines of a job, each with the reasons for its flags."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from takesmith.db.database import Database
from takesmith.db.orders import line_orders
from takesmith.db.results import Query, Row, rows
from takesmith.engine.catalog import reads_ipa, varies
from takesmith.engine.scoring.advice import Reason, overrun, reasons
from takesmith.engine.text import Speech


class FlaggedLine(NamedTuple):
    name: str
    flags: str
    reasons: list[Reason]
    varies: bool  # whether its model can give another take

    @property
    def retake_helps(self) -> bool:
        return self.varies and (not self.reasons or any(r.retake_helps for r in self.reasons))

    def __str__(self) -> str:
        why = ". ".join(reason.message for reason in self.reasons)
        return f"Line {self.name} is flagged ({self.flags}){': ' if why else ''}{why}"


def flag_reasons(speech: Speech, model: str, row: Row) -> list[Reason]:
    """Why the take in this row of the results has its flags."""
    flags = (row["flags"] or "").split()
    given = reasons(speech, flags, row["hypothesis"], reads_ipa(model))
    if "overrun" in flags:
        given.append(overrun(speech, row["audio_s"], row["room_s"]))
    return given


def flagged_lines(db: Database, job_id: int, names: Collection[str] = ()) -> Iterator[FlaggedLine]:
    """The lines that would ship a flagged take: all of them, or those among `names`."""
    columns = ["line", "flags", "hypothesis", "audio_s", "room_s"]
    query = Query({"job": [job_id], "flagged": [True]}, columns)
    flagged = [row for row in rows(db, query) if not names or row["line"] in names]
    with db.read() as connection:
        orders = line_orders(connection, job_id, list({row["line"] for row in flagged}))
    for row in flagged:
        order = orders[row["line"]][0]
        given = flag_reasons(order.line.speech(), order.model, row)
        yield FlaggedLine(row["line"], row["flags"], given, varies(order.model))
