"""Where a burst earns its reward, with values worked out from the publisher's burst_reward.py."""

import math

import pytest

from takesmith.engine.models.moss.script import timed_script
from takesmith.engine.scoring.protocol import Word
from takesmith.engine.scoring.voiceclap.placement import Burst, burst_term
from takesmith.engine.text import read

BETWEEN = "Stop. (groan, 0.3 seconds) You knew."
STOP, SHOP, YOU = ("Stop.", 0.3, 0.8), ("Shop.", 0.3, 0.8), ("You", 1.5, 1.7)
FINISHED = math.inf


@pytest.mark.parametrize(
    ("text", "words", "bursts", "edge_s", "term"),
    [
        (BETWEEN, [STOP, YOU], [(1.0, 1.3)], FINISHED, 0.72),
        (BETWEEN, [("Stop.", 2.3, 2.8), ("You", 3.5, 3.7)], [(3.0, 3.3)], FINISHED, 0.72),
        (BETWEEN, [STOP, YOU], [(1.5, 1.8)], FINISHED, 0.36),  # half the tolerance late
        (BETWEEN, [STOP, YOU], [(0.9, 2.1)], FINISHED, 0.27),  # too long, and over a word
        (BETWEEN, [STOP, YOU], [(1.0, 1.3), (3.0, 3.3)], FINISHED, 0.57),  # one is not asked for
        (BETWEEN, [STOP, YOU], [(1.0, 1.3), (3.0, 3.3)], 4, 0.72),
        (BETWEEN, [STOP, YOU], [], FINISHED, 0),
        (BETWEEN, [STOP], [], 1.2, None),  # not due yet
        (BETWEEN, [STOP], [(1.0, 1.3)], 1.6, 0.6),
        (BETWEEN, [SHOP, YOU], [(1.0, 1.3)], 2, None),
        (BETWEEN, [SHOP, YOU], [(1.0, 1.3)], FINISHED, 0),
        ("(soft chuckle, 0.3 seconds) You knew.", [YOU], [(1.0, 1.3)], FINISHED, 0.18),
        ("(cough, 0.3 seconds) You knew.", [YOU], [(1.0, 1.3)], FINISHED, 0.9),  # no known family
        ("(groan, 0.3 s) (groan, 0.3 s) You knew.", [YOU], [(0.7, 1.0)], FINISHED, 0.36),
    ],
)
def test_a_burst_is_anchored_to_the_words_around_it(text, words, bursts, edge_s, term):
    heard = [Burst(*span, 0.9, {"groan": 0.8, "laugh": 0.2}) for span in bursts]
    found = burst_term(timed_script(read(text)), heard, [Word(*word) for word in words], edge_s)
    assert found == pytest.approx(term)


def test_with_no_recogniser_the_scripts_clock_is_used():
    script = timed_script(read(BETWEEN))
    on_time, late = ([Burst(start, start + 0.3, 1, {"groan": 1})] for start in (0.7, 2.7))
    assert burst_term(script, on_time, None) == pytest.approx(1)
    assert burst_term(script, late, None) == 0
    assert burst_term(script, [], None, edge_s=1) is None
