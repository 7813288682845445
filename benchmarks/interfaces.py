"""What the Python interface and the speech route add to the time of the models.

    python -m benchmarks.interfaces

It uses a new database, and the tone model, which takes almost no time.
"""

import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

import openai

import takesmith
from takesmith.environment import Environment
from takesmith.worker.embedded import unload
from tests.services import Command, wait_until
from tests.stand_ins import FAKE_RENDERER, render_with

SENTENCE = "The ferry leaves the harbour at nine, and calls at every island on the way. "


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def beyond_search(seed: int) -> float:
    """The time of a `speak` that is not the search's own."""
    start = perf_counter()
    take = takesmith.speak(SENTENCE, seed=seed)
    total_s = perf_counter() - start
    (row,) = takesmith.results(take=take.take, columns=["search_s"])
    return total_s - row["search_s"]


def library(sizes: list[int]) -> None:
    print(f"first speak: {seconds(lambda: takesmith.speak(SENTENCE)):.2f} s")
    print(f"later ones, beyond the search: {median(map(beyond_search, range(1, 6))):.3f} s")
    reused_s = median(seconds(lambda: takesmith.speak(SENTENCE)) for _ in range(5))
    print(f"a reused take: {reused_s:.3f} s")
    for size in sizes:
        lines = [f"Line {size + number} of the script." for number in range(size)]
        for label in ("new", "reused"):
            spent = seconds(lambda lines=lines: takesmith.render(lines, method="single"))
            print(f"render of {size} {label} lines: {spent:.2f} s")
    unload()


def route(sizes: list[int], folder: Path) -> None:
    server = Command(Environment.read(), folder / "serve.log", "serve", "--port", 0)
    try:
        url, token = wait_until(
            lambda: re.search(r"(http\S+)#token=(\S+)", server.log.read_text())
        ).groups()
        speech = openai.OpenAI(base_url=f"{url}v1", api_key=token).audio.speech
        speech.create(model="tts-1", voice="alloy", input="Hello there.")
        for size in sizes:
            text, start = (SENTENCE * size)[:size], perf_counter()
            ask = {"model": "tts-1", "voice": "alloy", "input": text}
            with speech.with_streaming_response.create(**ask) as reply:
                times = [perf_counter() - start for _ in reply.iter_bytes()]
            print(f"{size} characters: first byte {times[0]:.2f} s, last {times[-1]:.2f} s")
    finally:
        server.kill()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"TAKESMITH_HOME": folder, "TAKESMITH_DB": "", "TAKESMITH_BROKER": ""}
        render_with(FAKE_RENDERER)
        library([200, 2000])
        route([75, 2000, 20_000], Path(folder))


if __name__ == "__main__":
    main()
