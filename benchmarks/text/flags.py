"""False alarms and real ones: `python -m benchmarks.text.flags SCRIPT LEXICON LINES`.

A random sample of the script is rendered with the default settings, and its flags are counted. Then
the voice is made to say each line with one wrong, missing or extra word, and that audio is checked
against the true line. A planted fault counts as caught only if the check blames that very place.
"""

import random
import sys
from collections import Counter
from pathlib import Path

from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.engine.scoring.advice import reasons
from takesmith.engine.scoring.words import Target
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from takesmith.script import read_script

KINDS = ("wrong", "missing", "extra")


def first_sentence(line: Line) -> Line:
    return line.model_copy(update={"text": line.speech().sentences()[0].excerpt})


def planted(line: Line, kind: str, others: list[str], rng: random.Random) -> tuple[Line, range]:
    """The faulty line, and the places in the true one's words where the fault may be reported."""
    word = rng.choice(line.speech().words)
    other = rng.choice([w for w in others if w.lower() != word.written.lower()])
    new = {"wrong": other, "missing": "", "extra": f"{other} {word.written}"}[kind]
    before = line.model_copy(update={"text": line.text[: word.end]})
    place = len(Target(before.speech()).words) - 1
    text = line.text[: word.start] + new + line.text[word.end :]
    return line.model_copy(update={"text": text}), range(place - 1, place + 2)


if __name__ == "__main__":
    rng, renderer = (
        random.Random(0),
        Renderer(Runtime(Environment.read().home / "cache", threads=1)),
    )
    script = read_script(Path(sys.argv[1]), lexicon=Path(sys.argv[2])).lines
    lines = rng.sample(script, min(len(script), int(sys.argv[3])))
    flags: Counter[str] = Counter()
    for line in lines:
        take = renderer.render(resolve(line, Settings()))
        flags[" ".join(take.flags) or "clean"] += 1
        for reason in reasons(
            line.speech(), take.flags, take.scores.mismatches, take.scores.flaws, True
        ):
            print(f"  {line.id}: {reason.message}", flush=True)
    words = [word.written for line in lines for word in line.speech().words]
    print(f"{len(lines)} lines, {len(words)} words:", dict(flags), flush=True)

    caught: Counter[str] = Counter()
    tried: Counter[str] = Counter()
    sentences = [s for s in map(first_sentence, lines) if len(s.speech().words) > 2]
    for number, line in enumerate(sentences):
        kind = KINDS[number % len(KINDS)]
        faulty, near = planted(line, kind, words, rng)
        heard = renderer.render(resolve(faulty, Settings(method="single"))).scores.hypothesis
        faults = Target(line.speech()).check((heard or "").split(), final=True).faults
        tried[kind] += 1
        caught[kind] += any(
            f.target.start < near.stop and f.target.stop >= near.start for f in faults
        )
    print("caught:", {kind: f"{caught[kind]} of {tried[kind]}" for kind in KINDS})
