"""Books at size: `books.py reading`, or `books.py m4b HOURS...`.

`reading` times each format at two sizes. `m4b` exports books of repeated takes, and compares the
chapter marks that FFmpeg finds with the lengths of the takes and pauses.
"""

import math
import os
import random
import re
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

from takesmith.db.database import Database
from takesmith.db.results import Query, rows
from takesmith.environment import Environment
from takesmith.ffmpeg import find_ffmpeg
from takesmith.script import read_script
from tests.books import docx, epub

TAKESMITH = (sys.executable, "-m", "takesmith")
SETTINGS = ("--method", "single", "--recogniser", "none", "--profile", "none")
PARAGRAPHS = (Path(__file__).parents[1] / "examples/chapter.txt").read_text("utf-8").split("\n")
WORDS = " ".join(PARAGRAPHS).replace("[pause", "").replace("]", "").split()
CHAPTER = r"TIMEBASE=1/(\d+)\nSTART=(\d+)"
PARAGRAPHS_A_CHAPTER = 20
CHAPTERS_AN_HOUR = 6
PAUSE_S = 60  # after each paragraph. Silence fills as many frames as speech, and encodes faster.


def book_files(chapters: int) -> dict[str, bytes]:
    pick = random.Random(0).choices
    texts = {
        f"Chapter {n + 1}": [" ".join(pick(WORDS, k=80)) + "." for _ in range(PARAGRAPHS_A_CHAPTER)]
        for n in range(chapters)
    }

    def join(heading: str, paragraph: str, fill=str) -> list[str]:
        return [
            heading.format(title) + "".join(paragraph.format(fill(text)) for text in body)
            for title, body in texts.items()
        ]

    pages = join("<h1>{}</h1>", "<p>{}</p>")
    word_heading = '<p><pPr><pStyle w:val="Heading1"/></pPr><r><t>{}</t></r></p>'
    return {
        "epub": epub({f"{n}.html": page for n, page in enumerate(pages)}),
        "docx": docx("".join(join(word_heading, "<p><r><t>{}</t></r></p>"))),
        "html": "".join(pages).encode(),
        "md": "".join(join("# {}\n\n", "{}\n\n")).encode(),
        "txt": "".join(join("{}\n\n", "{}\n\n", textwrap.fill)).encode(),
    }


def time_reading(folder: Path) -> None:
    for chapters in (1, 130, 1300):  # the first only loads the parsers
        for suffix, data in book_files(chapters).items():
            (path := folder / f"book.{suffix}").write_bytes(data)
            start = time.process_time()
            assert len(read_script(path).chapters) == chapters
            words = 80 * PARAGRAPHS_A_CHAPTER * chapters
            print(f"{suffix}, {words:,} words: {time.process_time() - start:.2f} CPU s")


def submit(path: Path, chapters: int, paragraphs: int) -> str:
    body = f"{PARAGRAPHS[2]}\n\n" * paragraphs
    path.write_text("".join(f"# Chapter\n\n{body}" for _ in range(chapters)), "utf-8")
    return subprocess.check_output([*TAKESMITH, "submit", path, *SETTINGS], text=True).strip()


def time_m4b(folder: Path, hours: list[int]) -> None:
    """Piper says one heading and one paragraph, and the books reuse those takes."""
    os.environ["TAKESMITH_DB"] = f"sqlite:///{folder / 'takes.db'}"
    submit(path := folder / "book.md", 1, 1)
    subprocess.run([*TAKESMITH, "render", path, "--out", folder, *SETTINGS], check=True)
    takes = rows(Database.open(Environment.read()), Query(columns=["audio_s"]))
    heading_s, paragraph_s = (take["audio_s"] for take in takes)
    count = math.ceil(3600 / CHAPTERS_AN_HOUR / (paragraph_s + PAUSE_S))
    chapter_s = heading_s + 1.1 + count * (paragraph_s + PAUSE_S) - PAUSE_S + 2.5
    for length in hours:
        job, out = submit(path, length * CHAPTERS_AN_HOUR, count), folder / str(length)
        options = ("--out", out, "--audio", "m4b", "--pause", f"paragraph={PAUSE_S}")
        export = subprocess.Popen([*TAKESMITH, "export", job, *options])
        _, status, usage = os.wait4(export.pid, 0)
        assert status == 0
        probe = [find_ffmpeg(), "-v", "error", "-i", out / "book.m4b", "-f", "ffmetadata", "-"]
        marks = re.findall(CHAPTER, subprocess.check_output(probe, text=True))
        starts = [int(start) / int(base) for base, start in marks]
        error_s = max(abs(start - number * chapter_s) for number, start in enumerate(starts))
        print(
            f"{len(starts) * chapter_s / 3600:.2f} hours, {len(starts)} chapters, "
            f"marks within {1000 * error_s:.1f} ms, {usage.ru_maxrss / 1024:.0f} MB"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1] == "reading":
            time_reading(Path(scratch))
        else:
            time_m4b(Path(scratch), list(map(int, sys.argv[2:])))
