"""What mini learns to say: passages of books, and strings of their words in no order."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from takesmith.engine.models.mini.spec import PASSAGE_CHARS
from takesmith.engine.text import Speech, read
from takesmith.engine.text.passages import split

SHORTEST_CUT = 28
NONSENSE = 0.3  # the share of passages that only a model which reads its prompt can say


def passages(books: Sequence[Path], count: int, seed: int) -> list[Speech]:
    rng = random.Random(seed)
    text = "\n\n".join(book.read_text(encoding="utf-8") for book in books).replace("_", "")
    paragraphs = [" ".join(each.split()) for each in text.split("\n\n") if each.strip()]
    words = sorted(set(re.findall(r"\b[a-z]{2,9}\b", text)))
    nonsense = round(count * NONSENSE)
    found = [*islice(_from_paragraphs(paragraphs, rng), count - nonsense)]
    found += [read(_nonsense(words, rng)) for _ in range(nonsense)]
    rng.shuffle(found)
    return found


def _from_paragraphs(paragraphs: list[str], rng: random.Random) -> Iterator[Speech]:
    """They are cut as a render cuts them, so some end in the middle of a sentence."""
    for paragraph in rng.sample(paragraphs, len(paragraphs)):
        most = round(rng.triangular(SHORTEST_CUT, PASSAGE_CHARS, SHORTEST_CUT + 20))
        pieces = split(read(paragraph), most)
        yield from (piece for piece in pieces if isinstance(piece, Speech))


def _nonsense(words: list[str], rng: random.Random) -> str:
    """Books are short of numbers, so some stand among the words."""
    chosen = [
        str(rng.randrange(200)) if rng.random() < 0.04 else rng.choice(words)
        for _ in range(rng.randint(1, 8))
    ]
    return " ".join(chosen).capitalize() + rng.choice("...!?")
