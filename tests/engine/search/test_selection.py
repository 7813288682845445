from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from takesmith.engine.audio import to_pcm
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Watch
from takesmith.engine.scoring.protocol import Word
from takesmith.engine.search.selection import allocate
from takesmith.engine.settings import Settings
from tests.doubles import RATE, FakeModel, FakeRecogniser, fake_renderer
from tests.engine.search.scripted import RUNTIME, kept, says, search

TEXT = "red fox ran home and blue owl flew far but grey cat sat"
FIRST, SECOND, LAST = "red fox ran home", "and blue owl flew", "far but grey cat sat"


@given(st.integers(1, 16), st.integers(1, 2))
def test_children_are_split_evenly_and_the_better_parent_gets_the_odd_one(count, beam):
    children = Counter(allocate(["best", "second"][:beam], count))
    assert children.total() == count
    assert children["best"] == (count if beam == 1 else (count + 1) // 2)


def ancestry(take, step, row):
    rows = []
    for earlier in reversed(take.steps[: step + 1]):
        rows.append(row)
        row = earlier.candidates[row].parent
    return rows[::-1]


@settings(max_examples=40)
@given(
    st.sampled_from(["single", "best-of-n", "winner", "top2", "lookahead"]),
    st.integers(1, 16),
    st.sampled_from([800, 1600]),
    st.integers(0, 1000),
    st.booleans(),
)
def test_commits_are_what_the_survivors_share(method, n, chunk_ms, seed, exhaustive):
    model, commits = FakeModel(slip=0.2), []
    chosen = Settings(method=method, n=n, chunk_ms=chunk_ms, seed=seed, exhaustive=exhaustive)
    order = resolve(Line(id="a", text=f"{TEXT} {TEXT}", direction="loud"), chosen)
    take = fake_renderer(RUNTIME, model).render(order, Watch(lambda pcm, _: commits.append(pcm)))

    size = len(take.pcm) if method == "best-of-n" else chunk_ms * RATE // 1000
    path = ancestry(take, len(take.steps) - 1, take.steps[-1].kept[0])
    spoken = [model.version(order, row)[k * size : (k + 1) * size] for k, row in enumerate(path)]
    assert np.array_equal(take.pcm, to_pcm(np.concatenate(spoken)))
    assert np.array_equal(np.concatenate(commits), take.pcm)
    committed = np.cumsum([step.committed_samples for step in take.steps])
    for index, step in enumerate(take.steps[:-1]):
        histories = [ancestry(take, index, row) for row in step.kept]
        shared = sum(len(set(rows)) == 1 for rows in zip(*histories, strict=True))
        assert committed[index] == shared * size
        assert method != "lookahead" or shared >= index
        assert method not in ("single", "winner") or shared == index + 1


@pytest.mark.parametrize("exhaustive", [False, True])
def test_a_wrong_word_outweighs_better_style(exhaustive):
    steps = [[says("red box ran home", 0.6, end=True), says(FIRST, 0.5, end=True)]]
    assert kept(search(FIRST, steps, exhaustive=exhaustive)) == [[1]]


def test_ties_go_to_the_lower_error_rate_and_then_the_lower_row():
    wrong, right = says("red box ran dome", 0.8, end=True), says(FIRST, 0.4, end=True)
    take = search(FIRST, [[wrong, right, right]], exhaustive=True)
    assert [c.reward for c in take.steps[0].candidates] == [0.4] * 3
    assert kept(take) == [[1]]


def test_top2_keeps_the_best_two_whichever_parent_they_had():
    gains = [[0.8, 0.7, 0.1, 0.1], [0.1, 0.2, 0.8, 0.6], [0.1, 0.2, 0.3, 0.1]]
    texts = zip([FIRST, SECOND, LAST], gains, strict=True)
    steps = [[says(text, gain, end=text == LAST) for gain in row] for text, row in texts]
    take = search(TEXT, steps, method="top2")
    assert kept(take) == [[0, 1], [2, 3], [2, 1]]
    assert [step.committed_samples / RATE for step in take.steps] == [0, 0.8, 1.6]


@pytest.mark.parametrize("method", ["winner", "top2"])
def test_a_beam_can_be_any_width(method):
    steps = [[says(FIRST, gain) for gain in (0.1, 0.8, 0.2, 0.4)], [says(SECOND, end=True)] * 4]
    take = search(f"{FIRST} {SECOND}", steps, method=method, beam=3)
    assert kept(take)[0] == [1, 3, 2]
    assert [candidate.parent for candidate in take.steps[1].candidates] == [1, 1, 3, 2]


@pytest.mark.parametrize("chunk_ms", [160, 500, 1000])
def test_a_chunk_can_be_any_length(chunk_ms):
    order = resolve(Line(id="a", text=TEXT), Settings(method="winner", n=2, chunk_ms=chunk_ms))
    take = fake_renderer(RUNTIME, FakeModel()).render(order)
    assert take.scores.wer == 0 and not any(c.barred for s in take.steps for c in s.candidates)
    for number, step in enumerate(take.steps[:-1], 1):
        assert 0 <= round(1000 * step.edge_s) - number * chunk_ms < 80


def test_lookahead_lets_the_next_chunk_choose_between_two_parents():
    gains = [[0.8, 0.7, 0.1, 0.1], [0.7, 0.2, 0.8, 0.1], [0.1, 0.2, 0.3, 0.1]]
    texts = zip([FIRST, SECOND, LAST], gains, strict=True)
    steps = [[says(text, gain, end=text == LAST) for gain in row] for text, row in texts]
    assert kept(search(TEXT, steps, method="top2"))[1] == [2, 0]
    take = search(TEXT, steps, method="lookahead")
    assert kept(take)[1] == [2, 3]
    assert take.steps[1].committed_samples == 0.8 * RATE


def test_a_finished_row_stays_in_the_race():
    steps = [
        [says(FIRST, 0.5, end=True), says("red fox", 0.6)],
        [says("ran dome", 0.6, end=True), says("", end=True)],
    ]
    take = search(FIRST, steps, method="top2")
    assert kept(take) == [[1, 0], [1, 0]]
    assert take.scores.wer == 0


def test_a_word_that_is_guessed_after_the_last_is_not_held_against_a_prefix():
    class Guessing(FakeRecogniser):
        def transcribe(self, batch):
            heard = super().transcribe(batch)
            return [[*words, Word("but", words[-1].end_s, words[-1].end_s)] for words in heard]

    steps = [[says("red fox ran")] * 2, [says("", end=True)] * 2]
    first = search("red fox ran", steps, recogniser=Guessing()).steps[0].candidates[0]
    assert (first.hypothesis, first.wer) == ("red fox ran", 0)


def test_a_word_at_the_edge_is_not_held_against_a_prefix():
    steps = [[says("red fox ran home ant")] * 2, [says(" " + SECOND[4:], end=True)] * 2]
    take = search(f"{FIRST} {SECOND}", steps, exhaustive=True)
    assert (take.steps[0].candidates[0].hypothesis, take.steps[0].candidates[0].wer) == (FIRST, 0)
    assert take.scores.wrong_words == ("and",)
