"""The stored reasons agree with the manual's rules, as `referee.py` applies them."""

import random
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np
import pytest

from takesmith.engine import reasons
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.protocol import PendingChunk, RedrawingModel
from takesmith.engine.reasons import explain
from takesmith.engine.settings import SentencePlan, Settings
from takesmith.engine.take import Candidate, EarlierTake, Goal, Reason, Step, Stop
from tests.doubles import BYTE, BYTE_S, RATE, FakeModel, fake_renderer, speak
from tests.engine.search.scripted import RUNTIME, Peak, Scripted, refereed, says, search
from tests.engine.search.test_repair import TEXT as LONG
from tests.engine.search.test_repair import Redrawing, Unsure
from tests.engine.search.test_spoiled import loud_stretches
from tests.engine.search.test_whole_takes import Reciter
from tests.engine.test_fitting import Ear, Hum

PIECES = ("one red fox ran home", " two owls flew away", "a grey cat sat down")
SENTENCES = "One red fox ran. A grey cat sat. Two owls flew."


def checked(renderer, line, **settings):
    return refereed(renderer, resolve(line, Settings(**settings)))


def whys(take):
    return [[candidate.why for candidate in step.candidates] for step in explain(take.steps)]


def random_chunk(rng, piece, slip):
    """Few gains and faults, so that ties are common. The loudest gain spoils the sound."""
    said = piece.replace("e", rng.choice("zx"), 1) if rng.random() < slip else piece
    return says(
        "" if rng.random() < 0.05 else said,
        rng.choice([0.2, 0.2, 0.21, 0.4, 0.6]),
        end=piece == PIECES[-1],
        log_likelihood=rng.choice([-1.0, -1.0, -1.2, -4.0]),
    )


def test_chunk_methods():
    rng, seen = random.Random(0), Counter()
    for _ in range(60):
        n, slip = rng.choice([1, 2, 3, 4, 8]), rng.choice([0, 0.3, 1])
        steps = [[random_chunk(rng, piece, slip) for _ in range(n)] for piece in PIECES]
        renderer = fake_renderer(RUNTIME, Scripted(steps), scorer=Peak())
        renderer.models.flaw_finder = lambda: loud_stretches
        way = rng.choice([{}, {}, {}, {"exhaustive": True}, {"recogniser": "none"}])
        method = rng.choice(["winner", "top2", "lookahead"]) if n > 1 else "winner"
        beam = {"beam": 3} if n > 3 and rng.random() < 0.2 else {}
        line = Line(id="a", text=" ".join(PIECES))
        seen += checked(renderer, line, method=method, n=n, **way | beam)
    assert seen.keys() >= {
        *("only", "room", "reward", "row", "parent", "promise", "log_likelihood", "turn"),
        *("out_of_reach", "other_parent"),
    }


def test_rare_reasons_of_chunk_methods():
    def seen(text, *steps, **settings):
        renderer = fake_renderer(RUNTIME, Scripted(steps), scorer=Peak())
        line = Line(id="a", text=text)
        return checked(renderer, line, method="winner", n=len(steps[0]), **settings)

    text, wrong = "red fox ran home", "red box ran home"
    tied = [says("red box ran dome", 0.8, end=True), says(text, 0.4, end=True)]
    assert seen(text, tied, exhaustive=True) == {"wer": 2}
    assert seen(text, [says(wrong, end=True)] * 7) == {"row": 5, "misheard_alike": 2}
    endings = [says(PIECES[2], gain, end=True) for gain in (0.39, 0.4)]
    assert seen(f"{text} {PIECES[2]}", [says(wrong)] * 2, endings)["good_enough"] == 1


class Clumsy(FakeModel):
    """It garbles words, says "kat" for "cat", and is too loud for a moment, each by chance."""

    def version(self, order, row):
        rng = random.Random(order.seed_for(row))
        words = order.speech.spoken.replace("cat", rng.choice(["cat", "kat"])).split()
        said = (rng.choice("zzx") + w[1:] if rng.random() < self.slip else w for w in words)
        gains = np.full(len(text := " ".join(said)), rng.choice([0.1, 0.2]))
        gains[-2] = 0.9 if rng.random() < 0.4 else gains[-2]
        return speak(text, gains)


class Patched:
    phones = 1.0

    def __init__(self, version, audio):
        self.version, self.audio = version, audio

    def redraw(self, start_s, end_s, draw):
        stretch = slice(*(BYTE * round(seconds / BYTE_S) for seconds in (start_s, end_s)))
        audio = self.audio.copy()
        audio[stretch] = self.version(draw)[stretch]
        return Patched(self.version, audio)


class ClumsyRedrawer(Clumsy, RedrawingModel):
    def perform(self, order):
        return Patched(lambda draw: self.version(order, draw), self.version(order, 0))


def test_methods_on_whole_takes_and_repair():
    rng, seen = random.Random(0), Counter()
    for seed in range(80):
        model = rng.choice([Clumsy, ClumsyRedrawer])(slip=rng.choice([0, 0.15, 0.4]))
        renderer = fake_renderer(RUNTIME, model, Unsure(), Peak())
        renderer.models.flaw_finder = lambda: loud_stretches
        settings = {
            "method": rng.choice(["single", "best-of-n", "retry", "retry", *["repair"] * 6]),
            "n": rng.choice([1, 2, 4, 8]),
            "max_seconds": None if seed % 8 else 0.4,
        }
        if rng.random() < 0.7 and not isinstance(model, RedrawingModel):
            line, settings["model"] = Line(id="a", text=SENTENCES), "server"
        else:
            line = Line(id="a", text="a grey cat sat", direction=rng.choice([None, "1.5x"]))
        seen += checked(renderer, line, seed=seed, **settings)
    assert seen.keys() >= {
        *("single", "only", "doubt", "errors", "flaws", "added_errors", "row"),
        *(f"goal {goal}" for goal in ("words", "sound", "sentence", "whole")),
        *(f"stop {stop}" for stop in ("passed", "mended", "limit", "capped", "parts")),
    }


@pytest.mark.parametrize(
    ("model", "method", "expected"),
    [
        (Redrawing([LONG.replace("fox", "box")] * 6), "repair", {"stop habit": 1, "row": 5}),
        (Redrawing([LONG.replace("e", "x")] * 6), "repair", {"stop too_many": 1}),
        (Redrawing([LONG.replace("cat", "kat"), LONG]), "repair", {"places": 2, "goal unsure": 1}),
        (Reciter(*[LONG.replace("fox", "box")] * 6), "retry", {"stop habit": 1, "row": 3}),
        (Reciter(*(LONG.replace("fox", w) for w in ["zap", "box"] * 3)), "retry", {"cer": 3}),
    ],
)
def test_rare_reasons_of_repair_and_retry(model, method, expected):
    line = Line(id="a", text=LONG, direction="1.5x")
    seen = checked(fake_renderer(RUNTIME, model, Unsure(), Peak()), line, method=method, n=6)
    assert seen.items() >= expected.items()


@pytest.mark.parametrize(
    ("shortest_s", "variant", "expected"),
    [
        (0, 0, {"unchanged": 2}),
        (1.6, 0, {"unchanged": 2, "added_errors": 1}),
        (1.99, 0, {"added_errors": 4, "stop limit": 1}),
        (0, 1, {"unchanged": 4, "goal variant": 1}),
    ],
)
def test_fitting_and_varying(shortest_s, variant, expected):
    line = Line(id="a", text="Lighthouse.", cue_start_s=0, cue_end_s=1.5)
    renderer = fake_renderer(RUNTIME, Hum(), Ear(shortest_s))
    seen = checked(renderer, line, model="server", method="single", variant=variant)
    assert seen == {"single": 1, "goal fit": 1} | expected


def test_a_kept_sentence_is_a_step_that_says_so():
    renderer, order = fake_renderer(RUNTIME), resolve(Line(id="a", text=SENTENCES), Settings())
    old = renderer.render(order)
    plans = [SentencePlan(wording=s.wording, checksum=s.checksum, take=1) for s in old.sentences]
    plans[1] = SentencePlan(wording=plans[1].wording)
    settings = order.settings.model_copy(update={"sentences": tuple(plans)})
    earlier = {1: EarlierTake(old.pcm, RATE, old.scores, old.sentences)}
    mended = replace(order, settings=settings, earlier=earlier)
    assert refereed(renderer, mended) == {"earlier": 2, "only": 1, "stop passed": 1}
    take = renderer.render(mended)
    assert whys(take)[0] == ["won: it was kept from an earlier take, and not searched again."]


def test_a_beam_tells_its_last_step_from_a_branch_that_was_dropped_later():
    first, last = PIECES[0], " " + PIECES[2]
    steps = [
        [says(first, 0.5), says(first, 0.4)],
        [says(last, 0.2, end=True), says(last, 0.3, end=True)],
    ]
    assert whys(search(first + last, steps, method="top2")) == [
        [
            "lost: it was kept here, but its branch lost at step 1. "
            "It had a higher reward than candidate 1 (0.500 against 0.400).",
            "won: it was a runner-up here, but its branch won later. "
            "It took a place that no other scored candidate was left to take.",
        ],
        [
            "lost: it had a lower reward than candidate 1 (0.200 against 0.300).",
            "won: it had a higher reward than candidate 0 (0.300 against 0.200).",
        ],
    ]


def test_a_likelihood_that_set_the_order_is_kept_though_the_decoded_chunk_has_none():
    decode = partial(says, PIECES[0], end=True)
    pending = [PendingChunk(decode, finished=True, log_likelihood=each) for each in (-0.5, -0.1)]
    order = resolve(Line(id="a", text=PIECES[0]), Settings(method="winner", n=2))
    ((_, why),) = whys(fake_renderer(RUNTIME, Scripted([pending])).render(order))
    assert "higher log-likelihood than candidate 0 (-0.10 against -0.50)" in why


def test_close_scores_are_shown_with_enough_digits():
    pair = [
        Candidate(row, None, True, reward=reward, reason="reward", rival=1 - row)
        for row, reward in enumerate([0.53412, 0.53408])
    ]
    (step,) = explain([Step(0, 1.0, tuple(pair), (0,), 0)])
    assert "(0.53412 against 0.53408)" in step.candidates[0].why


def test_a_bound_from_a_style_is_not_given_as_certain():
    winner = Candidate(0, None, True, reward=0.478, reason="only")
    unheard = Candidate(1, None, False, quality=0.451, reason="out_of_reach", rival=0)
    (step,) = explain([Step(0, 1.0, (winner, unheard), (0,), 0)])
    assert step.candidates[1].why == (
        "lost: it was not heard, since it was not expected to beat candidate 0 (a reward of "
        "0.451 against 0.478, even with no wrong word; styles at this step may be estimates)."
    )


def test_all_that_can_be_stored_can_be_worded():
    worded = {*reasons.MEASURES, *reasons.AHEAD, *reasons.BEHIND, "barred"}
    choosing = {"best-of-n", "winner", "top2", "lookahead", "repair", "retry"}
    assert set(get_args(Reason)) - choosing <= worded
    assert (set(get_args(Goal)), set(get_args(Stop))) == ({*reasons.GOALS}, {*reasons.STOPS})
