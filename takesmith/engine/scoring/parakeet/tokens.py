"""From Parakeet's timed tokens to words."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from takesmith.engine.scoring.protocol import Word

FRAME_S = 0.08
Pieces = dict[int, str]  # the text of each token


@dataclass(frozen=True)
class Emission:
    token: int
    frame: int
    duration: int
    probability: float = 1.0


def read_pieces(folder: Path) -> Pieces:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    added = {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    return {token: piece for piece, token in tokenizer["model"]["vocab"].items()} | added


def to_words(emissions: Iterable[Emission], pieces: Pieces) -> list[Word]:
    return [word for word, _ in placed_words(list(emissions), pieces)]


def placed_words(emissions: Sequence[Emission], pieces: Pieces) -> list[tuple[Word, range]]:
    """Each word, and which of the emissions spell it, less the punctuation that follows."""
    texts = [pieces.get(emission.token, "<blank>") for emission in emissions]
    groups: list[list[int]] = []
    for index, text in enumerate(texts):
        if text.startswith("<") and text.endswith(">"):
            continue
        if text.startswith("▁") or not groups:
            groups.append([])
        groups[-1].append(index)
    words = []
    for group in groups:
        # Punctuation is emitted during the pause after a word, and says nothing of the word.
        said = [index for index in group if any(map(str.isalnum, texts[index]))]
        last = said[-1] if said else group[0]
        start_s = emissions[group[0]].frame * FRAME_S
        end_s = emissions[last].frame * FRAME_S + emissions[last].duration * FRAME_S
        confidence = min((emissions[index].probability for index in said), default=1.0)
        if text := "".join(texts[index].removeprefix("▁") for index in group):
            words.append((Word(text, start_s, end_s, confidence), range(group[0], last + 1)))
    return words


def to_tokens(text: str, tokens: dict[str, int]) -> list[int]:
    """Byte-pair encoding, in which the lower a piece's token, the sooner it is merged.

    A character that Parakeet cannot write is left out.
    """
    found = []
    for word in text.split():
        pieces = [char for char in f"▁{word}" if char in tokens]
        while merges := [
            (tokens[a + b], at) for at, (a, b) in enumerate(pairwise(pieces)) if a + b in tokens
        ]:
            _, at = min(merges)
            pieces[at : at + 2] = [pieces[at] + pieces[at + 1]]
        found += [tokens[piece] for piece in pieces]
    return found
