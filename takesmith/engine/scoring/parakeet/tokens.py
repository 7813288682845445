"""From Parakeet's timed tokens to words."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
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
    words: list[Word] = []
    for emission in emissions:
        piece = pieces.get(emission.token, "<blank>")
        if piece.startswith("<") and piece.endswith(">"):
            continue
        start_s = emission.frame * FRAME_S
        end_s = start_s + emission.duration * FRAME_S
        if piece.startswith("▁") or not words:
            words.append(Word("", start_s, end_s))
        word = replace(words[-1], text=words[-1].text + piece.removeprefix("▁"))
        # Punctuation is emitted during the pause after a word, and says nothing of the word.
        if any(char.isalnum() for char in piece):
            word = replace(word, end_s=end_s, confidence=min(word.confidence, emission.probability))
        words[-1] = word
    return [word for word in words if word.text]
