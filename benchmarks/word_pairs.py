"""Score the word check on files of `written~spoken` rows: `word_pairs.py FILE...`.

With the spoken form as the line, the written form should pass as what a recogniser heard, and
should fail once any one of its digits is changed.
"""

import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from takesmith.engine.scoring.words import Target
from takesmith.engine.text import read


def passes(text: str, heard: str) -> bool:
    return not Target(read(text)).check(heard.split(), final=True).errors


def with_a_wrong_digit(text: str, rng: random.Random) -> Iterator[str]:
    for digit in re.finditer("[0-9]", text):
        other = rng.choice("0123456789".replace(digit[0], ""))
        yield text[: digit.start()] + other + text[digit.end() :]


if __name__ == "__main__":
    rng = random.Random(0)
    for path in map(Path, sys.argv[1:]):
        pairs = [row.split("~") for row in path.read_text("utf-8").splitlines() if row.strip()]
        right = [(text, said) for text, said in pairs if passes(said, text)]
        wrong = [passes(said, bad) for text, said in right for bad in with_a_wrong_digit(text, rng)]
        caught = f"{wrong.count(False)} of {len(wrong)} wrong digits caught"
        print(f"{path.name}: {len(right)} of {len(pairs)} pass; {caught}")
