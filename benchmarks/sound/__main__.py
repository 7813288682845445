"""How often spoiled sound is flagged at its place, and how often clean takes are.

    python -m benchmarks.sound tuning|held-out BOOKS KOKORO_VOICES [RECORDINGS ...]

Each argument is a folder: of .txt books, of .bin voices, and of clean recordings of real people.
Takes and their word times are kept in TAKESMITH_HOME/cache, so only the first run is slow.
"""

import argparse
import time
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, islice, repeat
from pathlib import Path

import numpy as np

from benchmarks.sound.material import PARTS, Clip, recorded, rendered
from benchmarks.sound.spoilers import HARMLESS, SPOILERS, Spoiled, Spoiler
from takesmith.engine.line import Line
from takesmith.engine.order import Order
from takesmith.engine.scoring.sound import find_flaws
from takesmith.engine.settings import Settings
from takesmith.engine.take import Flaw

SEED = 1  # change it once the held-out misses have been looked at
NEAR_S = 0.1  # a flaw is at the right place if it comes this near to what was spoiled
# How many takes each spoiler gets. Those whose takes must be recognised again get fewer.
COUNTS, USUAL_COUNT = {"silence": 40, "noise": 40, "babble": 40}, 120
RECORDED_SHARE = 0.1  # recordings are long, so they get this share of those numbers


def order_of(clip: Clip) -> Order:
    return Order(Line(id="-", text=clip.text, direction=clip.direction), Settings())


def flaws(clip: Clip) -> tuple[Flaw, ...]:
    return find_flaws(clip.audio, clip.rate, order_of(clip), clip.words)


def spoiled(spoiler: Spoiler, clips: Sequence[Clip], part: str, share: float) -> Iterator[Spoiled]:
    rng = np.random.default_rng([SEED, zlib.crc32(f"{part} {spoiler.__name__}".encode())])
    tried = (spoiler(clips[index], clips, rng) for index in rng.permutation(len(clips)))
    return islice(filter(None, tried), round(share * COUNTS.get(spoiler.__name__, USUAL_COUNT)))


def is_caught(case: Spoiled, cause: str, found: Sequence[Flaw]) -> bool:
    return any(
        flaw.cause == cause
        and flaw.start_s - NEAR_S <= case.end_s
        and flaw.end_s + NEAR_S >= case.start_s
        for flaw in found
    )


def report_clean(name: str, clips: Sequence[Clip]) -> None:
    found = [{flaw.cause for flaw in flaws(clip)} for clip in clips]
    causes = Counter(cause for each in found for cause in each)
    print(f"  {name}: {sum(map(bool, found))} of {len(found)} flagged", dict(causes) or "")
    for clip in compress(clips, found):
        print(f"    {clip.voice}, {clip.direction}: {clip.text[:40]}", *flaws(clip)[:2])


def report_spoiled(spoiler: Spoiler, cases: Sequence[Spoiled]) -> None:
    found = [flaws(case.clip) for case in cases]
    caught = sum(map(is_caught, cases, repeat(SPOILERS[spoiler]), found))
    flagged = sum(map(bool, found))
    print(f"  {spoiler.__name__}: {caught} of {len(cases)} by cause and place, {flagged} flagged")


def report_speed(clips: Sequence[Clip]) -> None:
    orders = [order_of(clip) for clip in clips]
    assert all(order.speech for order in orders)  # the search has read the line already
    start = time.process_time()
    for clip, order in zip(clips, orders, strict=True):
        find_flaws(clip.audio, clip.rate, order, clip.words)
    spent_ms = 1000 * (time.process_time() - start)
    seconds = sum(len(clip.audio) / clip.rate for clip in clips)
    print(f"  {spent_ms / seconds:.2f} ms of CPU for each of {seconds:.0f} seconds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("books", type=Path)
    parser.add_argument("kokoro_voices", type=Path)
    parser.add_argument("recordings", type=Path, nargs="*")
    args = parser.parse_args()
    takes = list(rendered(args.part, args.books, args.kokoro_voices))
    recordings = [clip for folder in args.recordings for clip in recorded(args.part, folder)]
    for name, clips, share in (("Takes", takes, 1), ("Recordings", recordings, RECORDED_SHARE)):
        if not clips:
            continue
        print(name)
        for source in dict.fromkeys(clip.source for clip in clips):
            report_clean(source, [clip for clip in clips if clip.source == source])
        report_speed(clips)
        # Who speaks in a recording is not known, so no other voice is joined to it.
        joins = [s for s in (*HARMLESS, *SPOILERS) if s.__name__.startswith(("same_", "other_"))]
        for spoiler in (*HARMLESS, *SPOILERS):
            if clips is recordings and spoiler in joins:
                continue
            cases = list(spoiled(spoiler, clips, args.part, share))
            if spoiler in HARMLESS:
                report_clean(spoiler.__name__, [case.clip for case in cases])
            else:
                report_spoiled(spoiler, cases)


if __name__ == "__main__":
    main()
