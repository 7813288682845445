"""How quickly the desk works on a large job: `python -m benchmarks.review [LINES]`.

A script of 50,000 different lines is submitted to SQLite, and each line is given a copy of one take
of the tone model. One line in 50 has a doubtful word, one in ten is approved, and the first
thousand have audio. Chromium runs on the server's machine.
"""

# ruff: noqa: E501

import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

import sqlalchemy as sa
from playwright.sync_api import Page, sync_playwright

from benchmarks.queueing.fill import copy
from takesmith.actions.choices import approve
from takesmith.db import tables
from takesmith.db.database import Database
from takesmith.db.jobs import get_job
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.engine.take import Mismatch
from tests.api.conftest import serving
from tests.browsing import DESKTOP, launch
from tests.queueing import enqueue
from tests.services import wait_until

LINES, WITH_AUDIO, OPENINGS, GAPS, PLACES = 50_000, 1000, 5, 20, 10
PATIENCE_MS = 300_000
SINGLE = Settings(method="single")
TEXT = "The gate stays shut until morning."
# The time, from the start of the navigation, of the first frame with the lines and the first take.
NOTE_OPENING = """
    window.opened = new Promise((resolve) => {
        const look = () => document.querySelector(".line:last-child .text") && document.querySelector(".waveform")
            ? requestAnimationFrame(() => resolve(performance.now())) : requestAnimationFrame(look);
        look();
    });"""
SCROLL = """async () => {
    const [list, frames] = [document.querySelector("#list"), []];
    let last = await new Promise(requestAnimationFrame);
    while (frames.length < 240) {
        list.scrollTop += 40;
        const now = await new Promise(requestAnimationFrame);
        frames.push(now - last);
        last = now;
    }
    return frames;
}"""
JUMP = """async () => {
    const [list, start] = [document.querySelector("#list"), performance.now()];
    list.scrollTop = 0.8 * list.scrollHeight;
    await new Promise((resolve) => list.addEventListener("scroll", resolve));
    while (list.querySelector(".line:not(:has(.text))")) await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""
NOTE_PLAYING = """
    Object.assign(window, { gaps: [], waits: [] });
    let ended, pressed;
    addEventListener("ended", () => { ended = performance.now(); }, true);
    addEventListener("keydown", () => { pressed = performance.now(); }, true);
    addEventListener("playing", () => {
        if (ended) gaps.push(performance.now() - ended);
        waits.push(performance.now() - pressed);
    }, true);"""


def fill(db: Database, count: int) -> int:
    """Job 1 has the one take. The large job's orders are finished in SQL, with copies of it."""
    approve(db, 1, {"1": None})
    script = [
        Line(
            id=str(n),
            text=f"{TEXT[:-1]} {n}.",
            speaker=f"Speaker {n % 40}",
            chapter=f"Scene {n // 500}",
        )
        for n in range(2, count + 2)  # as their rows are numbered
    ]
    job = enqueue(db, script, SINGLE, name="large")
    takes, lines, orders, choices = tables.takes, tables.lines, tables.orders, tables.choices
    own = sa.select(orders.c.id.label("n"), orders.c.take_key, lines.c.key, lines.c.setup_id)
    own = own.join_from(orders, lines).where(orders.c.job_id == job).cte()
    n, name, flagged = own.c.n, sa.cast(own.c.n, sa.Text), own.c.n % 50 == 7
    doubt = json.dumps([vars(Mismatch("gate", "goat", 0.16, 0.32, 0.9))])
    heard = {
        "flags": sa.case((flagged, "words"), else_=""),
        "word_errors": sa.case((flagged, 1), else_=0),
        "hypothesis": sa.case((flagged, TEXT.replace("gate", "goat")), else_=TEXT),
        "mismatches": sa.case((flagged, doubt), else_="[]"),
    }
    chosen = {"setup_id": own.c.setup_id, "line_key": own.c.key, "line_name": name, "uid": name}
    with db.write() as connection:
        copy(connection, takes, own, takes.c.id == 1, id=n, take_key=own.c.take_key, **heard)
        first = (tables.audio.c.take_id == 1) & (n <= WITH_AUDIO)
        copy(connection, tables.audio, own, first, take_id=n)
        copy(
            connection, choices, own, (choices.c.take_id == 1) & (n % 10 == 0), take_id=n, **chosen
        )
        done = {"state": "done", "take_id": orders.c.id, "flagged": orders.c.id % 50 == 7}
        connection.execute(orders.update().filter_by(job_id=job).values(done))
    return job


def opening_ms(page: Page, link: str) -> float:
    page.add_init_script(NOTE_OPENING)
    page.goto(link)
    return page.evaluate("opened")


def filtering_ms(page: Page, label: str) -> float:
    start = time.perf_counter()
    with page.expect_request_finished(lambda request: "line-ids" in request.url):
        page.get_by_label(label, exact=True).check()
    return 1000 * (time.perf_counter() - start)


def show(what: str, times: list[float]) -> None:
    print(
        f"{what}: median {median(times):.0f} ms, at most {max(times):.0f} ms, of {len(times)}",
        flush=True,
    )


def until_playing_ms(page: Page, key: str) -> float:
    played = page.evaluate("waits.length")
    page.keyboard.press(key)
    return page.wait_for_function("n => waits[n]", arg=played, timeout=PATIENCE_MS).json_value()


def measure_listening(page: Page) -> None:
    page.keyboard.press("Space")
    page.wait_for_function("n => gaps.length >= n", arg=GAPS, timeout=PATIENCE_MS)
    page.keyboard.press("Space")
    show("From the end of a line to the next one playing", page.evaluate("gaps")[:GAPS])
    frames = page.evaluate(SCROLL)
    show("A frame, scrolling 2,400 pixels a second", frames)
    print(f"  95% of frames within {quantiles(frames, n=20)[-1]:.0f} ms")
    show("Showing the lines after a jump", [page.evaluate(JUMP)])
    show("Filtering", [filtering_ms(page, label) for label in ("Not yet approved", "Flagged")])


def measure_proofing(page: Page) -> None:
    show("From N to the worst place playing", [until_playing_ms(page, "n")])
    waits = []
    for _ in range(PLACES):
        page.wait_for_function("() => [...document.querySelectorAll('audio')].every(a => a.paused)")
        waits.append(until_playing_ms(page, "a"))
    show("From accepting a place to the next one playing", waits)
    show("From R to the new sentence playing", [until_playing_ms(page, "r")])
    page.keyboard.press("e")
    page.keyboard.type("door")
    show("From saving a correction to the new sentence playing", [until_playing_ms(page, "Enter")])


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        with serving(Path(name), command="review") as served:
            enqueue(served.db, [TEXT], SINGLE)
            wait_until(lambda: not get_job(served.db, 1).unfinished)
        job = fill(served.db, count)  # while no worker runs
        with serving(Path(name), command="review") as served:
            browser, openings = launch(playwright), []
            for number in range(OPENINGS):
                page = browser.new_page(**DESKTOP)  # with an empty cache
                page.add_init_script(NOTE_PLAYING)
                openings.append(opening_ms(page, served.link.replace("#", f"?job={job}#")))
                page.get_by_text(f"{count // 10:,} approved").wait_for()
                if number < OPENINGS - 1:
                    page.close()
            show("Opening", openings)
            measure_listening(page)
            measure_proofing(page)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else LINES)
