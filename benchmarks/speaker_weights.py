"""Fit the weights of the clues to who speaks, on the novels that are not held out.

    python benchmarks/speaker_weights.py CORPUS

It needs torch. See `speakers.py` for the corpus.
"""

import json
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from speakers import labelled, line_numbers, novels, pairing

from takesmith.script import read_script
from takesmith.script.casting.clues import CANDIDATES, speaker_clues
from takesmith.script.casting.quotations import find_speech
from takesmith.script.casting.speakers import MOVES, WEIGHTS, move_clues, moves
from takesmith.script.casting.story import Story
from takesmith.script.casting.turns import Paragraph, read_turns

STRETCH = 50  # turns; the stretches are scored side by side
PENALTY = 1.0  # on the square of each weight
STEPS = 70


def read(folder: Path) -> tuple[Story, list[str | None]]:
    """The novel, and the corpus's speaker for each turn that has one."""
    lines = read_script(folder / "novel_text.txt", script_format="prose").lines
    found = find_speech([line.text for line in lines])
    paragraphs, parts = [], {}
    for index, (line, spans) in enumerate(zip(lines, found, strict=True)):
        paragraphs.append(Paragraph(line.text, spans, line.break_before == "scene", {}))
        edges = [0, *(at for span in spans for at in span[:2]), len(line.text)]
        parts |= {(index, n): line.text[a:b] for n, (a, b) in enumerate(pairwise(edges))}
    quotations, places = labelled(folder), list(parts)
    text = (folder / "novel_text.txt").read_text("utf-8")
    numbers = line_numbers(text, quotations, list(parts.values()))
    true = {places[n]: who for n, (_, who) in zip(numbers, quotations, strict=True) if n}
    turns = read_turns(paragraphs)
    labels = [[true.get((turn.paragraph, 2 * n + 1)) for n in turn.quotations] for turn in turns]
    return Story(paragraphs, turns, {}), [next(filter(None, each), None) for each in labels]


def examples(story: Story, true: list[str | None]) -> Iterator[tuple]:
    """For each turn: its candidates' clues, which of them may be right, and its moves."""
    tagged = [(c.name, who) for c, who in zip(story.tagged, true, strict=True) if c and who]
    paired = pairing(*map(list, zip(*tagged, strict=True)))
    untagged = set(true) - set(paired.values())  # these are paired by name
    candidates = [[None] * CANDIDATES] * 2
    for index, who in enumerate(true):
        clues = speaker_clues(story, index)
        padding = CANDIDATES - len(clues)
        candidates.append([*clues, *[None] * padding])
        right = [
            bool(c) and (paired.get(c.name) == who or (who in untagged and who in c.names))
            for c in clues
        ]
        if not who or len(clues) == 1:
            right = [True] * len(clues)
        right[0] |= not any(right)
        groups = [*clues.values(), *[[]] * padding, *move_clues(story, index)]
        masks = [[*mask, *[False] * padding] for mask in (right, [True] * len(clues))]
        yield groups, masks, moves(*candidates[-3:])


def fit(turns: list[tuple]) -> dict[str, float]:
    """Make the corpus's speakers as likely as can be."""
    groups, masks, kinds = zip(*turns[: len(turns) // STRETCH * STRETCH], strict=True)
    bags = [clues for turn in groups for clues in turn]
    names = {name: n for n, name in enumerate(sorted({clue for bag in bags for clue in bag}))}
    flat = torch.tensor([names[clue] for bag in bags for clue in bag])
    owner = torch.tensor([n for n, bag in enumerate(bags) for _ in bag])
    allowed = torch.tensor(masks).view(-1, STRETCH, 2, CANDIDATES).permute(1, 2, 0, 3)
    kind = torch.tensor(np.array(kinds)).view(-1, STRETCH, CANDIDATES**3).transpose(0, 1)
    weights = torch.zeros(len(names), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=STEPS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        odds = torch.zeros(len(bags)).index_add(0, owner, weights[flat]).clamp(-30, 30).exp()
        odds = odds.view(-1, STRETCH, CANDIDATES + len(MOVES)).unbind(1)
        forward = torch.zeros(2, len(odds[0]), CANDIDATES, CANDIDATES)
        forward[:, :, 0, 0], total = 1, PENALTY * weights.square().sum()
        for step in range(STRETCH):
            own, rhythm = odds[step].split([CANDIDATES, len(MOVES)], dim=1)
            rhythm = rhythm.gather(1, kind[step]).view(-1, *[CANDIDATES] * 3)
            forward = (forward[..., None] * rhythm).sum(2) * (own * allowed[step])[:, :, None]
            scale = forward.sum((2, 3), keepdim=True)
            forward, total = forward / scale, total + (scale[1].log() - scale[0].log()).sum()
        total.backward()
        return total

    optimiser.step(loss)
    return {name: round(weights[n].item(), 1) + 0 for name, n in names.items()}


if __name__ == "__main__":
    books = (read(Path(sys.argv[1], name)) for name in novels(held_out=False))
    fitted = fit([turn for book in books for turn in examples(*book)])
    WEIGHTS.write_text(json.dumps(fitted, indent=0) + "\n")
