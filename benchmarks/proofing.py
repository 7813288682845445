"""What proofing costs a listener: `python -m benchmarks.proofing JOB [WORD=RESPELLING...]`.

It presses keys at the desk, on a copy of the SQLite database in TAKESMITH_HOME, and hears every
stretch to its end. It has no ears, so it follows two fixed rules in turn. The first accepts each
place by itself. The second respells the given words, accepts any other word that recurs in all its
places, retakes spoiled sound once, and accepts the rest.
"""

import re
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from takesmith.db.results import Query, rows
from takesmith.environment import Environment
from tests.api.conftest import serving
from tests.browsing import DESKTOP, launch

PATIENCE_MS = 300_000  # the first mend loads the models
# The seconds of audio in each stretch that has been played, whatever the speed.
WATCH = """
    window.stretches = [];
    let from;
    addEventListener("playing", ({ target }) => { from = target.currentTime; }, true);
    addEventListener("pause", ({ target }) => stretches.push(target.currentTime - from), true);
"""


class Listener:
    def __init__(self, page: Page) -> None:
        self.page, self.keys, self.heard_s = page, 0, 0.0

    def press(self, key: str) -> None:
        self.keys += len(key.split("+"))
        self.page.keyboard.press(key)

    def hear(self) -> None:
        heard = self.page.wait_for_function("() => stretches.shift()", timeout=PATIENCE_MS)
        self.heard_s += heard.json_value()

    def left(self) -> int:
        return int(self.page.locator("#left").text_content().split()[0].replace(",", ""))

    def accept(self, key: str = "a") -> None:
        before, is_in_doubt = self.left(), self.page.locator("#doubt.bad").count()
        self.press(key)
        if is_in_doubt:
            expect(self.page.locator("#left")).not_to_have_text(re.compile(f"^{before:,} "))

    def mend(self, doubt: str, respellings: dict[str, str]) -> None:
        if say := next((say for word, say in respellings.items() if word in doubt), None):
            self.press("p")
            self.page.locator("#word-forms:not(:empty)").wait_for()
            for key in [*say, "Enter"]:
                self.press(key)
            self.hear()
            expect(self.page.locator("#proof-note")).not_to_contain_text(
                "rendering", timeout=PATIENCE_MS
            )
        elif "spoiled" in doubt:
            self.press("r")
            self.hear()
        self.accept("Shift+A" if self.page.locator("#accept-word").is_visible() else "a")


def proof(page: Page, title: str, settle: Callable[[Listener, str], None]) -> int:
    """Settle every place, and print what each step took. Returns the number of steps."""
    listener, steps = Listener(page), 0
    places = int(page.locator("#to-proof:not(:empty)").text_content().replace(",", ""))
    listener.press("n")
    expect(page.locator("#left")).to_contain_text(f"{places:,} place")
    print(f"\n{title}\nseconds  keys  left  place")
    while listener.left():
        heard_s, keys = listener.heard_s, listener.keys
        listener.hear()
        doubt = page.locator("#doubt").text_content()
        settle(listener, doubt)
        steps += 1
        spent = f"{listener.heard_s - heard_s:7.1f}  {listener.keys - keys:4}"
        print(f"{spent}  {listener.left():4}  {doubt}", flush=True)
    each = f"{listener.heard_s / places:.1f} s and {listener.keys / places:.1f} keys each"
    print(f"{places} places: {listener.heard_s:.0f} s and {listener.keys} keys, or {each}")
    return steps


def undo(page: Page, steps: int) -> None:
    page.keyboard.press("Escape")
    page.get_by_role("listbox").wait_for()
    for _ in range(steps):
        page.keyboard.press("u")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    expect(page.locator("#to-proof")).to_have_text(f"{steps:,}")


def main(job: int, respellings: dict[str, str]) -> None:
    home = Environment.read().home
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "cache").symlink_to(home / "cache")
        with closing(sqlite3.connect(home / "takesmith.db")) as original:
            original.execute("VACUUM INTO ?", [str(folder / "takes.db")])
        with serving(folder, command="review", renderer="") as served, sync_playwright() as driver:
            for title, only in (("All lines", {}), ("Flagged lines", {"flagged": [True]})):
                query = Query({"job": [job], "ships": [True], **only}, ["audio_s"])
                seconds = [row["audio_s"] for row in rows(served.db, query)]
                print(f"{title}, heard whole: {len(seconds)} lines, {sum(seconds):.0f} s")
            page = launch(driver).new_page(**DESKTOP)
            page.add_init_script(WATCH)
            page.goto(served.link.replace("#", f"?job={job}#"))
            steps = proof(page, "Accepting each place", lambda listener, _: listener.accept())
            undo(page, steps)
            proof(page, "Mending", lambda listener, doubt: listener.mend(doubt, respellings))


if __name__ == "__main__":
    main(int(sys.argv[1]), dict(entry.split("=", 1) for entry in sys.argv[2:]))
