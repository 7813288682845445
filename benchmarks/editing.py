"""One edited word in a long book: `python -m benchmarks.editing BOOK.txt HOURS`.

The book is cut to that length. The paragraph that is to be edited is rendered as usual. To save
hours of rendering, each other paragraph is given the start of that take's audio, repeated to the
length that its words would have. The time is that of the whole `render` command after the edit.
"""

import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np

from benchmarks.queueing.rig import run
from takesmith.db import leases
from takesmith.db.database import Database
from takesmith.db.orders import to_order
from takesmith.engine.line import Line
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment
from takesmith.script import read_script

WORDS_A_SECOND = 2.7
CHAPTER_MINUTES = 20


def manuscript(lines: list[Line], hours: float) -> list[list[str]]:
    """The paragraphs of each chapter."""
    ends = accumulate(len(line.text.split()) / WORDS_A_SECOND / 60 for line in lines)
    timed = [(end, line.text) for end, line in zip(ends, lines, strict=True) if end < 60 * hours]
    chapters = groupby(timed, lambda pair: pair[0] // CHAPTER_MINUTES)
    return [[text for _, text in chapter] for _, chapter in chapters]


def fill(env: Environment, edited: str) -> float:
    """Finish every order, and return the hours of audio."""
    claimant, seconds = leases.Claimant("benchmark", ["piper"], 3600), 0.0
    with closing(Database.open(env)) as db:
        claims = list(iter(lambda: leases.claim_next(db, claimant), None))
        own = next(claim for claim in claims if claim.line.text == edited)
        real = Renderer(Runtime(env.home / "cache")).render(to_order(db, own))
        for claim in claims:
            samples = round(len(claim.line.text.split()) / WORDS_A_SECOND * real.sample_rate)
            copy = replace(real, pcm=np.resize(real.pcm, samples))
            take = real if claim is own else copy
            assert leases.finish(db, claim, take, claim.take_key)
            seconds += take.audio_s
    return seconds / 3600


def main(source: str, hours: str) -> None:
    chapters = manuscript(read_script(Path(source)).lines, float(hours))
    middle = chapters[len(chapters) // 2]
    edited = next(text for text in middle if text.count(". ") > 3 and " was " in text)
    text = "".join(f"# Part {n}\n\n" + "\n\n".join(c) + "\n\n" for n, c in enumerate(chapters, 1))
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "cache").symlink_to(Environment.read().home / "cache")
        env, book = Environment(home, f"sqlite:///{home}/takes.db", None), home / "book.md"
        command = "render", book, "--out", home / "out"
        book.write_text(text)
        run(env, "submit", book)
        print(f"{fill(env, edited):.1f} hours in {len(chapters)} chapters", flush=True)
        print("The first export:", run(env, *command), flush=True)
        print("With no edit:", run(env, *command), flush=True)
        book.write_text(text.replace(edited, edited.replace(" was ", " is ", 1)))
        print("After the edit:", run(env, *command))


if __name__ == "__main__":
    main(*sys.argv[1:])
