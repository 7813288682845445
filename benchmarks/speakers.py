"""How many of a novel's quotations get a speaker, and how many of those are right.

    python benchmarks/speakers.py CORPUS [--held-out]

CORPUS is the `data` folder of the Project Dialogism Novel Corpus, whose authors' annotators
labelled each quotation's speaker. Takesmith is given only the text of each novel, and finds the
characters itself. Each of its characters is then paired with at most one of the corpus's, so that
most quotations agree. One person under two names has two voices, so the rarer name counts as wrong.

The control takes the name in "said Emma" or "Emma said" right after a quotation, and nothing else.
"""

import argparse
import ast
import csv
import io
import re
import time
from bisect import bisect_right
from collections import Counter
from itertools import accumulate
from pathlib import Path

from scipy.optimize import linear_sum_assignment

from takesmith.script import read_script

# In the order of the alphabet, every second author is held out. The rules were tuned on the rest.
AUTHORS = {
    "Austen": "Emma MansfieldPark NorthangerAbbey Persuasion PrideAndPrejudice SenseAndSensibility",
    "Carroll": "AlicesAdventuresInWonderland",
    "Chesterton": "TheManWhoWasThursday",
    "Chopin": "TheAwakening",
    "Christie": "TheMysteriousAffairAtStyles",
    "Dickens": "HardTimes OliverTwist",
    "Dostoevsky": "TheGambler",
    "Doyle": "TheSignOfTheFour",
    "Dunbar": "TheSportOfTheGods",
    "Forster": "APassageToIndia ARoomWithAView HowardsEnd WhereAngelsFearToTread",
    "Hemingway": "TheSunAlsoRises",
    "James": "DaisyMiller",
    "Milne": "WinnieThePooh",
    "Montgomery": "AnneOfGreenGables",
    "Waugh": "AHandfulOfDust",
    "Wells": "TheInvisibleMan",
    "Wharton": "TheAgeOfInnocence",
    "Wilde": "ThePictureOfDorianGray",
    "Woolf": "NightAndDay",
}
CONTEXT = 30  # letters that follow a quotation, and tell one "Yes" from another
NAME = r"(?:Mrs?\.\s)?[A-Z][a-z]+(?:\s[A-Z][a-z]+)*"
PLAIN_TAG = re.compile(rf"\W+(?:said\s({NAME})|({NAME})\ssaid)")


def novels(held_out: bool) -> list[str]:
    return " ".join(list(AUTHORS.values())[held_out::2]).split()


def labelled(folder: Path) -> list[tuple[list[list[int]], str]]:
    """The spans of each quotation's parts, and its speaker."""
    people, quotations = (
        list(csv.DictReader(io.StringIO((folder / name).read_text("utf-8"))))
        for name in ("character_info.csv", "quotation_info.csv")
    )
    # The corpus labels some quotations with another name of their speaker.
    main = {name: row["Main Name"] for row in people for name in ast.literal_eval(row["Aliases"])}
    main |= {row["Main Name"]: row["Main Name"] for row in people}
    return sorted(
        (ast.literal_eval(row["quoteByteSpans"]), main.get(row["speaker"], row["speaker"]))
        for row in quotations
    )


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()


def line_numbers(text: str, quotations: list, lines: list[str]) -> list[int | None]:
    """The line that has the middle of each quotation's longest part, if the reader kept it."""
    said = list(map(letters, lines))
    ends, whole = list(accumulate(map(len, said))), "".join(said)
    numbers, done = [], 0
    for spans, _ in quotations:
        start, end = max(spans, key=lambda span: span[1] - span[0])
        part = letters(text[start:end])
        at = whole.find((part + letters(text[end : end + 100]))[: len(part) + CONTEXT], done)
        numbers.append(bisect_right(ends, at + len(part) // 2) if at >= 0 else None)
        done = max(done, at)
    return numbers


def pairing(found: list[str | None], true: list[str]) -> dict[str, str]:
    together = Counter(zip(found, true, strict=True))
    ours, theirs = sorted(set(filter(None, found))), sorted(set(true))
    if not ours:
        return {}
    table = [[together[one, other] for other in theirs] for one in ours]
    pairs = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    return {ours[row]: theirs[column] for row, column in pairs}


def tally(found: list[str | None], true: list[str]) -> tuple[int, int]:
    """How many have a speaker, and how many have the right one."""
    paired = pairing(found, true)
    right = sum(paired.get(one) == other for one, other in zip(found, true, strict=True))
    return sum(map(bool, found)), right


def measure(folder: Path) -> tuple[list[int], float]:
    path, quotations = folder / "novel_text.txt", labelled(folder)
    started = time.process_time()
    lines = read_script(path, script_format="prose", find_speakers=True).lines
    seconds, text = time.process_time() - started, path.read_text("utf-8")
    numbers = line_numbers(text, quotations, [line.text for line in lines])
    speakers = (None if number is None else lines[number].speaker for number in numbers)
    found = [None if speaker == "dialogue" else speaker for speaker in speakers]
    tags = (PLAIN_TAG.match(text, spans[0][1]) for spans, _ in quotations)
    control = [tag and (tag[1] or tag[2]) for tag in tags]
    true = [speaker for _, speaker in quotations]
    return [len(true), *tally(found, true), *tally(control, true)], seconds


def show(name: str, counts: list[int], seconds: float) -> None:
    total, given, right, plain, plain_right = counts
    shares = given / total, right / max(given, 1), plain / total, plain_right / max(plain, 1)
    print(f"| {name} | {total:,} |", *(f"{share:.1%} |" for share in shares), f"{seconds:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--held-out", action="store_true")
    given = parser.parse_args()
    print("| Novel | Quotations | With a speaker | Right | Control: with one | Right | CPU s |")
    results = []
    for name in novels(given.held_out):
        results.append(measure(given.corpus / name))
        show(name, *results[-1])
    counts, seconds = zip(*results, strict=True)
    show("All", [sum(column) for column in zip(*counts, strict=True)], sum(seconds))


if __name__ == "__main__":
    main()
