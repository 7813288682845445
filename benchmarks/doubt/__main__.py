"""Places to listen to, and planted faults that are still listed, at each level of doubt.

    python -m benchmarks.doubt NOVEL.txt... --words 4000 --planted 240 --model piper

Random sentences are rendered with the default settings and no lexicon, and their places are
counted. Then the voice says short sentences with one word spoiled, once each, and that audio is
checked against the true text. A fault counts as listed only if a place lies on or beside its word.
"""

import argparse
from collections import Counter
from pathlib import Path
from statistics import fmean
from time import process_time
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.doubt.material import KINDS, Novels, Planted
from takesmith.engine.audio import from_pcm
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.engine.scoring.doubt import THRESHOLD, Suspect, weigh
from takesmith.engine.scoring.words import Fault, Target
from takesmith.engine.search.batching import Task, side_by_side
from takesmith.engine.search.listener import Listener
from takesmith.engine.search.prefix import Transcript
from takesmith.engine.settings import Settings
from takesmith.engine.take import Take
from takesmith.environment import Environment

LEVELS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


class Catch(NamedTuple):
    kind: str
    is_mismatch: bool
    doubt: float


class Studio:
    def __init__(self, **settings: str | None) -> None:
        self._renderer = Renderer(Runtime(Environment.read().home / "cache", threads=1))
        self._settings = {name: value for name, value in settings.items() if value}
        self.render("The models are loaded, and warm.")

    def render(self, text: str, **more: str) -> tuple[Take, float]:
        """The take, and the CPU seconds that it cost."""
        start, settings = process_time(), Settings(**self._settings, **more)
        take = self._renderer.render(resolve(Line(id="a", text=text), settings))
        return take, process_time() - start

    def hear(self, take: Take, text: str) -> Transcript:
        order = resolve(Line(id="a", text=text), Settings(**self._settings))
        parakeet = self._renderer.models.recogniser("parakeet")
        listener = Listener(order, Target(order.speech), take.sample_rate, parakeet, None)
        ((_, heard),) = side_by_side([Task(listener.hear_whole(from_pcm(take.pcm)))])
        if isinstance(heard, Exception):
            raise heard
        return heard


def every_mismatch(target: Target, words: list) -> list[Suspect]:
    """The control: whatever was heard otherwise is certainly wrong."""
    texts = [word.text for word in words]
    faults = target.check(texts, final=True).faults
    return [Suspect(f, " ".join(texts[f.heard.start : f.heard.stop]), 1.0) for f in faults]


def as_written(studio: Studio, texts: list[str]) -> tuple[list[float], Counter[str]]:
    """The doubt of each place, and the totals. Only a take with a mismatch is looked into."""
    doubts: list[float] = []
    totals: Counter[str] = Counter()
    for text in texts:
        take, seconds = studio.render(text)
        totals.update(words=take.scores.words, seconds=seconds, tries=_tries(take))
        listed = take.scores.mismatches
        doubts += [mismatch.doubt for mismatch in listed]
        for mismatch in listed:
            print(f"  {mismatch.doubt:.2f} {mismatch.word!r} as {mismatch.heard!r}", flush=True)
        if take.scores.word_errors:
            heard = studio.hear(take, text)
            doubts += [s.doubt for s in weigh(heard.target, heard.words) if s.doubt < THRESHOLD]
            totals["mismatches"] += len(_faults(heard.target, take))
        if take.scores.word_errors or listed or _tries(take):
            with patch("takesmith.engine.search.prefix.weigh", every_mismatch):
                take, seconds = studio.render(text)
        totals.update(control=len(take.scores.mismatches), control_tries=_tries(take))
        totals.update(control_seconds=seconds)
    return doubts, totals


def _tries(take: Take) -> int:
    return sum(len(step.candidates) - 1 for step in take.steps)


def _faults(target: Target, take: Take) -> tuple[Fault, ...]:
    return target.check((take.scores.hypothesis or "").split(), final=True).faults


def catch(studio: Studio, planted: Planted) -> Catch:
    take, _ = studio.render(planted.said, method="single", recogniser="none")
    heard = studio.hear(take, planted.text)
    index = next(at for at, place in enumerate(heard.target.places) if planted.start in place)

    def is_there(fault: Fault) -> bool:
        return fault.target.start - 1 <= index <= fault.target.stop

    suspects = [s for s in weigh(heard.target, heard.words) if is_there(s.fault)]
    doubt = max((suspect.doubt for suspect in suspects), default=0.0)
    if doubt < THRESHOLD:
        print(f"  missed, {planted.kind}: {planted.said} | {heard.hypothesis}", flush=True)
    return Catch(planted.kind, any(map(is_there, heard.alignment.faults)), doubt)


def report(doubts: list[float], totals: Counter[str], catches: list[Catch]) -> None:
    def row(name: str, places: int, listed: list[Catch]) -> None:
        kinds = " ".join(f"{kind} {sum(c.kind == kind for c in listed)}" for kind in KINDS)
        rate, share = 1000 * places / totals["words"], len(listed) / len(catches)
        print(f"{name:28} {places:3} places, {rate:4.1f} per 1,000 words; {share:.1%} ({kinds})")

    print({name: round(total) for name, total in totals.items()}, Counter(c.kind for c in catches))
    mismatched = [c for c in catches if c.is_mismatch]
    row("any mismatch, all repaired", totals["control"], mismatched)
    row("any mismatch, same takes", totals["mismatches"], mismatched)
    for level in LEVELS:
        places = sum(doubt >= level for doubt in doubts)
        row(f"doubt from {level}", places, [c for c in catches if c.doubt >= level])
    if places_listed := [doubt for doubt in doubts if doubt >= THRESHOLD]:
        above = [fmean(c.doubt > doubt for doubt in places_listed) for c in catches]
        print(f"A planted fault outranks {fmean(above):.0%} of the listed places on average,")
        print(f"and {fmean(share == 1 for share in above):.0%} outrank them all.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("novels", nargs="+", type=Path)
    parser.add_argument("--words", type=int, default=4000)
    parser.add_argument("--planted", type=int, default=240)
    parser.add_argument("--model")
    parser.add_argument("--voice")
    args = parser.parse_args()
    novels, studio = Novels(args.novels), Studio(model=args.model, voice=args.voice)
    found = as_written(studio, list(novels.as_written(args.words)))
    report(*found, [catch(studio, planted) for planted in novels.planted(args.planted)])
