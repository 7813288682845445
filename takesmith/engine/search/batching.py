"""Running several searches side by side, so that their model calls can share batches.

A search is a coroutine that awaits a `Call` wherever it needs a model. There is no event loop:
`side_by_side` resumes each search in turn and merges their calls. A request to another machine
runs on a thread, as does a sentence that has a core to itself. Its line awaits a `Wait` meanwhile.
"""

from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterator, Sequence
from concurrent import futures
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from threading import Semaphore, Thread, Timer
from time import perf_counter
from typing import Any, Generic, TypeVar

from takesmith.engine.runtime.cores import Cores

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class Clock:
    """The seconds spent on one order, which exclude those spent on its neighbours."""

    busy_s: float = 0.0
    generate_s: float = 0.0
    outside_s: float = 0.0  # in the caller's callbacks
    remote_s: float = 0.0  # generating on another machine, which is not part of busy_s

    def generating(self, work: Callable[..., Result], *args: Any) -> Result:
        start = perf_counter()
        result = work(*args)
        self.generate_s += perf_counter() - start
        return result

    def add(self, other: "Clock", share: float) -> None:
        for name, seconds in vars(other).items():
            setattr(self, name, getattr(self, name) + share * seconds)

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


@dataclass(frozen=True)
class Wait(Generic[Result]):
    future: futures.Future[Result]

    def __await__(self) -> Generator["Wait[Result]", None, Result]:
        yield self
        return self.future.result()


async def in_thread(
    slots: Semaphore, clock: Clock, work: Callable[..., Result], *args: Any
) -> Result:
    """Generate once a slot is free. The thread is a daemon, so that it never delays an exit."""
    future: futures.Future[Result] = futures.Future()

    def run() -> None:
        with slots:
            if not future.set_running_or_notify_cancel():
                return
            start = perf_counter()
            try:
                result = work(*args)
            except Exception as error:
                future.set_exception(error)
            else:
                clock.remote_s += perf_counter() - start
                future.set_result(result)

    Thread(target=run, daemon=True).start()
    try:
        return await Wait(future)
    finally:
        future.cancel()  # if the search is closed while it waits for a slot


async def sleep(seconds: float) -> None:
    future: futures.Future[None] = futures.Future()
    Timer(seconds, future.set_result, [None]).start()
    await Wait(future)


@dataclass(eq=False)
class Task(Generic[Result]):
    coroutine: Coroutine[Any, Any, Result]
    clock: Clock = field(default_factory=Clock)


@contextmanager
def on_core(cores: Cores, task: Task[Result], clock: Clock) -> Iterator[Awaitable[Result]]:
    """Start a whole search on the next free core. The clock gets its share of the wall time."""

    def search() -> Result | Exception:
        ((_, found),) = side_by_side([task])
        return found

    future = cores.submit(search)

    async def result() -> Result:
        found, share_s = await Wait(future)
        clock.add(task.clock, min(1, share_s / task.clock.busy_s))
        if isinstance(found, Exception):
            raise found
        return found

    try:
        with closing(result()) as awaited:
            yield awaited
    finally:
        if future.cancel():
            task.coroutine.close()
        else:
            futures.wait([future])  # so that no search reports to a line that has ended


def side_by_side(tasks: Sequence[Task[Result]]) -> Iterator[tuple[int, Result | Exception]]:
    """Yield each task's index with its result or its error, as soon as it ends.

    Tasks that are added to the list meanwhile are taken up too.
    """
    waiting: dict[int, Call[Any, Any]] = {}
    blocked: dict[int, futures.Future[Any]] = {}
    answers: dict[int, Any] = dict.fromkeys(range(begun := len(tasks)))
    try:
        while answers:
            for index, answer in answers.items():
                outcome = _resume(tasks[index], answer)
                if isinstance(outcome, Call):
                    waiting[index] = outcome
                elif isinstance(outcome, Wait):
                    blocked[index] = outcome.future
                else:
                    yield index, outcome
            answers, begun = dict.fromkeys(range(begun, len(tasks))), len(tasks)
            if not answers:
                answers = _answer_some(waiting, tasks) if waiting else _unblock_one(blocked)
    finally:
        for task in tasks:
            task.coroutine.close()


def _resume(task: Task[Result], answer: Any) -> Call[Any, Any] | Wait[Any] | Result | Exception:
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


def _unblock_one(blocked: dict[int, futures.Future[Any]]) -> dict[int, None]:
    """One at a time, so that a line asks for its next take while the others are still checked."""
    done, _ = futures.wait(blocked.values(), return_when=futures.FIRST_COMPLETED)
    ready = [index for index, future in blocked.items() if future in done][:1]
    for index in ready:
        del blocked[index]
    return dict.fromkeys(ready)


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
