"""How quickly the desk opens a large job, scrolls it and plays on: `python -m benchmarks.review`.

One take of the tone model is copied for 50,000 lines, on SQLite. One line in 50 is flagged, one
in ten is approved, and the first hundred have audio. Chromium runs on the server's machine.
"""

# ruff: noqa: E501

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
from takesmith.engine.settings import Settings
from tests.api.conftest import serving
from tests.browsing import DESKTOP, launch
from tests.queueing import enqueue
from tests.services import wait_until

LINES, WITH_AUDIO, OPENINGS, GAPS = 50_000, 100, 5, 20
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
PLAY = """(count) => new Promise((resolve) => {
    const gaps = [];
    let ended;
    addEventListener("ended", () => { ended = performance.now(); }, true);
    addEventListener("playing", () => ended && gaps.push(performance.now() - ended) === count && resolve(gaps), true);
    document.querySelector("#play").click();
})"""


def fill(db: Database) -> None:
    approve(db, 1, {"1": None})  # to be copied, like the line and its take
    numbers = sa.select(sa.literal(2).label("n")).cte(recursive=True)
    numbers = numbers.union_all(sa.select(numbers.c.n + 1).where(numbers.c.n < LINES))
    n, takes, lines, orders = numbers.c.n, tables.takes, tables.lines, tables.orders
    name, flagged = sa.cast(n, sa.Text), n % 50 == 7
    heard = {
        "flags": sa.case((flagged, "words"), else_=""),
        "word_errors": sa.case((flagged, 1), else_=0),
        "hypothesis": sa.case((flagged, TEXT.replace("gate", "goat")), else_=TEXT),
    }
    labels = {
        "speaker": "Speaker " + sa.cast(n % 40, sa.Text),
        "chapter": "Scene " + sa.cast(n // 500, sa.Text),
    }
    links = {"line_id": n, "take_id": n, "flagged": flagged}
    with db.write() as connection:
        copy(connection, takes, numbers, takes.c.id == 1, id=n, **heard)
        copy(connection, lines, numbers, lines.c.id == 1, id=n, name=name, key=name, **labels)
        copy(connection, orders, numbers, orders.c.id == 1, id=n, **links)
        first = (tables.audio.c.take_id == 1) & (n <= WITH_AUDIO)
        copy(connection, tables.audio, numbers, first, take_id=n)
        named = {"line_key": name, "line_name": name, "uid": name, "take_id": n}
        copy(
            connection,
            tables.choices,
            numbers,
            (tables.choices.c.take_id == 1) & (n % 10 == 0),
            **named,
        )
        connection.execute(tables.choices.delete().filter_by(take_id=1))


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
    print(f"{what}: median {median(times):.0f} ms, at most {max(times):.0f} ms, of {len(times)}")


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder), command="review") as served,
        sync_playwright() as playwright,
    ):
        job = enqueue(served.db, [TEXT], Settings(method="single"))
        wait_until(lambda: not get_job(served.db, job).unfinished)
        fill(served.db)
        browser, openings = launch(playwright), []
        for number in range(OPENINGS):
            page = browser.new_page(**DESKTOP)  # with an empty cache
            openings.append(opening_ms(page, served.link.replace("#", f"?job={job}#")))
            page.get_by_text("5,000 approved").wait_for()
            if number < OPENINGS - 1:
                page.close()
        show("Opening", openings)
        show("From the end of a line to the next one playing", page.evaluate(PLAY, GAPS))
        page.keyboard.press("Space")
        frames = page.evaluate(SCROLL)
        show("A frame, scrolling 2,400 pixels a second", frames)
        print(f"  95% of frames within {quantiles(frames, n=20)[-1]:.0f} ms")
        show("Showing the lines after a jump", [page.evaluate(JUMP)])
        show("Filtering", [filtering_ms(page, label) for label in ("Not yet approved", "Flagged")])


if __name__ == "__main__":
    main()
