"""What each guard is worth: python -m benchmarks.mini.guards LINES SETTING...

Each line of the `hard` suite is searched with every guard on. Where one barred a candidate, the
line is searched again without it. If that gives another take, the consensus judge hears both.
"""

import sys
from collections import Counter, defaultdict
from unittest.mock import patch

from takesmith.bench.judges import load_judge
from takesmith.bench.naming import parse_setting
from takesmith.bench.suite_files import SHIPPED
from takesmith.cli.common import build_runtime
from takesmith.engine.audio import from_pcm, resample
from takesmith.engine.catalog import resolve
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer
from takesmith.engine.search import guards
from takesmith.engine.settings import Settings
from takesmith.engine.take import Take
from takesmith.script import read_script

CHECKS = {
    "stalled": ["_stalled", "_silent"],
    "trailing": ["_trailing"],
    "implausible": ["bar_implausible"],
}


def main(count: int, settings: list[str]) -> None:
    renderer = Renderer(build_runtime(threads=1))
    judge = load_judge("consensus", renderer)

    def errors(order: Order, take: Take) -> float:
        heard = judge.listen(order, resample(from_pcm(take.pcm), take.sample_rate))
        return judge.score(order, heard)["consensus_word_errors"]

    for setting in settings:
        tally: dict[str, Counter] = defaultdict(Counter)
        for line in read_script(SHIPPED / "hard.tsv").lines[:count]:
            order = resolve(line, Settings(**{"model": "mini"} | parse_setting(setting)))
            take = renderer.render(order)
            for name in {c.barred for step in take.steps for c in step.candidates if c.barred}:
                with patch.multiple(guards, **dict.fromkeys(CHECKS[name], lambda *_: False)):
                    unguarded = renderer.render(order)
                tally[name]["fired"] += 1
                if unguarded.pcm_sha256 != take.pcm_sha256:
                    tally[name]["changed"] += 1
                    tally[name]["errors with"] += errors(order, take)
                    tally[name]["errors without"] += errors(order, unguarded)
                    tally[name]["seconds saved"] += round(unguarded.audio_s - take.audio_s, 2)
        for name in CHECKS:
            print(f"{setting}, {name}:", dict(tally[name]) or "never fired", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
