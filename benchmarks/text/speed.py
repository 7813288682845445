"""Time reading and checking a script at several sizes: `speed.py FORMAT LINES...`.

Each line has a speaker from a cast, and one in five has a word from a lexicon of 1,000 entries.
"""

import random
import resource
import sys
import tempfile
import time
from pathlib import Path

import openpyxl

from takesmith.engine.catalog import resolve
from takesmith.engine.settings import Settings
from takesmith.script import read_script

WORDS = (Path(__file__).parents[2] / "examples/scene.csv").read_text().replace(",", " ").split()
HEADER = ("id", "speaker", "text")


def make_rows(count: int) -> list[tuple[str, str, str]]:
    rng, plain = random.Random(0), [word for word in WORDS if word.isalpha()]
    names = [f"Name{rng.randrange(5000)}" for _ in range(count)]
    return [
        (f"line{n}", f"ROLE{n % 20}", f"{name}, {' '.join(rng.choices(plain, k=12))}.")
        for n, name in enumerate(names)
    ]


def write(path: Path, rows: list[tuple[str, str, str]]) -> None:
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in (HEADER, *rows):
            sheet.append(row)
        book.save(path)
        return
    head, layout = {
        ".csv": ("id,speaker,text\n", '{},{},"{}"\n'),
        ".jsonl": ("", '{{"id": "{}", "speaker": "{}", "text": "{}"}}\n'),
        ".srt": ("", "1\n00:00:01,000 --> 00:00:02,000\n{1}: {2}\n\n"),
        ".fountain": ("", "{1}\n{2}\n\n"),
    }[path.suffix]
    path.write_text(head + "".join(layout.format(*row) for row in rows))


def measure(folder: Path, extension: str, count: int) -> float:
    path, cast, lexicon = (folder / name for name in (f"s.{extension}", "cast.csv", "words.csv"))
    write(path, make_rows(count))
    cast.write_text("speaker,direction\n" + "".join(f"role{n},slow\n" for n in range(20)))
    lexicon.write_text("word,say\n" + "".join(f"Name{n},Naim\n" for n in range(1000)))
    settings, start = Settings(), time.perf_counter()
    script = read_script(path, cast=cast, lexicon=lexicon)
    read_s = time.perf_counter() - start
    assert len(script.check(lambda line: resolve(line, settings))) == count
    total_s = time.perf_counter() - start
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{count:,} lines: read in {read_s:.1f} s, checked by {total_s:.1f} s; {peak_mb:.0f} MB")
    return total_s


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        times = [measure(Path(scratch), sys.argv[1], int(count)) for count in sys.argv[2:]]
    print(f"last / first: {times[-1] / times[0]:.1f}")
