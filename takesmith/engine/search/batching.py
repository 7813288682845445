"""Running several searches side by side, so that their model calls can share batches.

A search is a coroutine that awaits a `Call` wherever it needs a model. There is no event loop and
no thread: `side_by_side` resumes each search in turn and merges their calls.
"""

from collections.abc import Callable, Coroutine, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class Clock:
    """The seconds spent on one order, which exclude those spent on its neighbours."""

    busy_s: float = 0.0
    generate_s: float = 0.0
    outside_s: float = 0.0  # in the caller's callbacks

    def generating(self, work: Callable[..., Result], *args: Any) -> Result:
        start = perf_counter()
        result = work(*args)
        self.generate_s += perf_counter() - start
        return result

    def outside(self, work: Callable[..., None], *args: Any) -> None:
        start = perf_counter()
        work(*args)
        self.outside_s += perf_counter() - start


@dataclass(frozen=True)
class Call(Generic[Item, Result]):
    work: Callable[[Sequence[Item]], Sequence[Result]]
    items: Sequence[Item]
    generates: bool = False

    def __await__(self) -> Generator["Call[Item, Result]", Sequence[Result], Sequence[Result]]:
        return (yield self)


@dataclass(eq=False)
class Task(Generic[Result]):
    coroutine: Coroutine[Call[Any, Any], Any, Result]
    clock: Clock = field(default_factory=Clock)


def side_by_side(tasks: Sequence[Task[Result]]) -> Iterator[tuple[int, Result | Exception]]:
    """Yield each task's index with its result or its error, as soon as it ends."""
    waiting: dict[int, Call[Any, Any]] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(tasks)))
    try:
        while answers:
            for index, answer in answers.items():
                outcome = _resume(tasks[index], answer)
                if isinstance(outcome, Call):
                    waiting[index] = outcome
                else:
                    yield index, outcome
            answers = _answer_some(waiting, tasks) if waiting else {}
    finally:
        for task in tasks:
            task.coroutine.close()


def _resume(task: Task[Result], answer: Any) -> Call[Any, Any] | Result | Exception:
    resume = task.coroutine.throw if isinstance(answer, Exception) else task.coroutine.send
    start = perf_counter()
    try:
        return resume(answer)
    except StopIteration as stop:
        return stop.value
    except Exception as error:
        return error
    finally:
        task.clock.busy_s += perf_counter() - start


def _answer_some(waiting: dict[int, Call[Any, Any]], tasks: Sequence[Task[Any]]) -> dict[int, Any]:
    """Serve one kind of call. Scoring goes first, so that all lines generate together."""
    work = min(waiting.values(), key=lambda call: call.generates).work
    calls = {index: waiting.pop(index) for index in list(waiting) if waiting[index].work == work}
    items = [item for call in calls.values() for item in call.items]
    start = perf_counter()
    try:
        results = iter(work(items))
    except Exception as error:
        return dict.fromkeys(calls, error)
    each_s = (perf_counter() - start) / len(items)
    for index, call in calls.items():
        tasks[index].clock.busy_s += each_s * len(call.items)
        tasks[index].clock.generate_s += each_s * len(call.items) * call.generates
    return {index: [next(results) for _ in call.items] for index, call in calls.items()}
