"""Having judges score a job's stored takes. It can stop at any take and go on later."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from takesmith.bench.judges import load_judge
from takesmith.bench.judges.base import Judge, Measured
from takesmith.db.database import Database, DatabaseUnavailableError
from takesmith.db.hearings import read_hearing, save_hearing
from takesmith.db.orders import StoredOrder, digest, job_orders, to_order
from takesmith.db.results import Query, Row, rows, score_names
from takesmith.db.takes import Score, add_scores, read_audio
from takesmith.engine.audio import from_pcm, resample
from takesmith.engine.order import Order

if TYPE_CHECKING:
    from takesmith.engine.renderer import Renderer

# Wraps a judge's steps, one for each take, given the judge's name and their number.
Track = Callable[[str, int, Iterator[None]], Iterable[None]]


def untracked(judge: str, total: int, steps: Iterator[None]) -> Iterable[None]:
    return steps


@dataclass
class Judging:
    db: Database
    renderer: Callable[[], "Renderer"]
    again: bool = False  # score anew what has been heard, as after editing the normaliser
    problems: list[str] = field(default_factory=list)

    def steps(self, job_id: int, judges: Sequence[str], track: Track = untracked) -> Iterator[None]:
        """Have each judge score the takes that await it, and yield after each take.

        Whatever fails is noted in `problems`, so that the other judges still get their turn.
        """
        for name in judges:
            try:
                judge = load_judge(name, self.renderer())
            except Exception as error:
                self.problems.append(f"The judge {name} cannot load: {error}")
                continue
            waiting = self._waiting(job_id, judge)
            yield from track(name, len(waiting), self._judge_each(job_id, judge, waiting))

    def _judge_each(self, job_id: int, judge: Judge, waiting: list[Row]) -> Iterator[None]:
        orders = {row.take_id: row for row in job_orders(self.db, job_id)}
        faults = []
        for take in waiting:
            try:
                self._judge_take(judge, take, orders[take["take"]])
            except DatabaseUnavailableError:
                raise
            except Exception as error:
                faults.append(str(error))
            else:
                yield
        if faults:
            self.problems.append(f"The judge {judge.name} missed {len(faults)} takes: {faults[0]}")

    def _waiting(self, job_id: int, judge: Judge) -> list[Row]:
        version = f"{judge.column}.version"
        columns = ["take", "pcm_sha256", *[version] * (judge.column in score_names(self.db))]
        takes = rows(self.db, Query({"job": [job_id]}, columns))
        return [take for take in takes if self.again or take.get(version) != judge.version]

    def _judge_take(self, judge: Judge, take: Row, stored: StoredOrder) -> None:
        order = to_order(self.db, stored)
        values, note = {}, judge.objection(order)
        if not note:
            measured = judge.measure(order, lambda listener: self._hear(listener, take, order))
            values, note = judge.score(order, measured), judge.note(order, measured)
        scores = {name: Score(value, judge.version) for name, value in values.items()}
        scores[judge.column] = Score(values.get(judge.column), judge.version, note)
        add_scores(self.db, take["take"], scores)

    def _hear(self, judge: Judge, take: Row, order: Order) -> Measured:
        about = order.line.text, order.line.direction, order.language, order.settings.voice
        key = digest([judge.model, take["pcm_sha256"], *about])
        measured = read_hearing(self.db, key)
        if measured is None:
            pcm, rate = read_audio(self.db, take["take"])
            measured = judge.listen(order, resample(from_pcm(pcm), rate))
            save_hearing(self.db, key, take["take"], measured)
        return measured
