import math

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from takesmith.engine.decoding.masks import Mask
from takesmith.engine.decoding.options import TokenOptions
from takesmith.engine.decoding.save_beam import Eligible, choose, save_beam
from takesmith.engine.decoding.trad_bs import trad_bs
from takesmith.engine.decoding.tree import Node, TreeSearch
from tests.engine.decoding import tiny
from tests.engine.decoding.tiny import END

LIMIT = 24
prompts = st.lists(st.integers(0, END - 1), min_size=1, max_size=6)
tree_options = st.builds(
    TokenOptions,
    tree_depth=st.integers(1, 5),
    tree_beam=st.integers(1, 8),
    tree_nodes=st.integers(1, 100),
    search_window=st.integers(0, 15),
    evaluation_window=st.integers(0, 15),
    filter_k=st.integers(1, 20),
    alpha=st.sampled_from([0, 0.5, 2]),
    min_tokens=st.integers(0, 20),
)


@pytest.fixture(scope="module")
def teacher():
    return tiny.teacher()


@pytest.fixture(scope="module")
def student(teacher):
    return tiny.untrained_student(teacher)


def said_in(rounds):
    return [token for each in rounds for token in each.tokens]


def log_probs_along(teacher, prompt, said):
    return tiny.plain_logits(teacher, prompt + said)[len(prompt) - 1 :].log_softmax(-1)


@settings(max_examples=15)
@given(prompts, tree_options)
def test_save_beam_keeps_its_promises(teacher, student, prompt, options):
    rounds = list(save_beam(student, prompt, options, LIMIT))
    said = said_in(rounds)
    assert said == said_in(save_beam(student, prompt, options, LIMIT))
    assert END not in said[:-1] + said[: options.min_tokens]
    assert len(said) == LIMIT or (len(said) < LIMIT and said[-1] == END)
    for at, (token, scores) in enumerate(
        zip(said, log_probs_along(teacher, prompt, said), strict=False)
    ):
        recent = said[max(0, at - options.evaluation_window) : at]
        assert token not in recent
        scores[recent + [END] * (at < options.min_tokens)] = -math.inf
        assert (scores > scores[token] + 1e-4).sum() < (1 if token == END else options.filter_k)
    for each in rounds[1:]:
        assert len(each.tokens) - 1 == each.measures["accepted"] <= options.tree_depth
        assert each.measures["tree_size"] <= options.tree_nodes


@settings(max_examples=5)
@given(prompts)
def test_with_one_eligible_token_both_decoders_are_masked_greedy(teacher, student, prompt):
    greedy = []
    while len(greedy) < LIMIT and END not in greedy:
        scores = log_probs_along(teacher, prompt, greedy)[-1]
        scores[greedy[-15:]] = -math.inf
        greedy.append(int(scores.argmax()))
    options = TokenOptions(filter_k=1, alpha=0, beams=1, hard_mask=True, repeat_window=15)
    assert said_in(save_beam(student, prompt, options, LIMIT)) == greedy
    assert said_in(trad_bs(teacher, prompt, options, LIMIT)) == greedy


@torch.no_grad()
@pytest.mark.parametrize("kind", ["llama", "gpt2"])
def test_the_tree_holds_what_the_student_makes_of_each_branch_alone(kind):
    student = tiny.untrained_student(tiny.teacher(kind))
    states, said = torch.randn(5, 32, device=tiny.DEVICE), [1, 2, 3, 4, 5]
    search = TreeSearch(student, TokenOptions(tree_beam=3, tree_nodes=20, search_window=2))
    search.grow(said[:2], states[:2], 4)
    tree = search.grow(said, states[2:], 4)
    branches = [node.branch for node in tree]
    assert len(tree) == 21 and max(map(len, branches)) > 2
    for at, node in enumerate(tree[1:], 1):
        assert node.branch[:-1] in branches[:at]
        given, tokens = states, [*said, *node.branch]
        while len(given) < len(tokens):
            guessed = student(given[None], torch.tensor([tokens[: len(given)]], device=tiny.DEVICE))
            given = torch.cat([given, guessed[0, -1:]])
        logits = student.logits(given[-1])
        logits[tokens[-3:-1]] = -math.inf
        assert node.log_prob == pytest.approx(float(logits.log_softmax(-1)[tokens[-1]]), abs=1e-3)


def chosen(student, teacher, unbarred=1.0):
    """Both give each branch's last token a probability. The teacher's come best first."""
    tree = [Node(()), *(Node(branch, math.log(p)) for branch, p in student.items())]
    eligible = {}
    for node in tree:
        after = {b[-1]: math.log(p) for b, p in teacher.items() if b[:-1] == node.branch}
        eligible[node.branch] = Eligible(after or {0: math.log(0.5)}, math.log(unbarred))
    return choose(tree, eligible, 0.5, frozenset({END}))


def test_the_token_that_would_follow_counts_in_a_tie():
    student = dict.fromkeys([(1,), (2,)], 0.1)
    assert chosen(student, {(1,): 0.5, (2,): 0.4, (1, 3): 0.2, (2, 3): 0.9}) == (2,)


def test_the_longest_branch_wins_and_then_the_likeliest():
    student = dict.fromkeys([(1,), (2,), (2, 3), (2, 4)], 0.1)
    assert chosen(student, {(1,): 0.8, (2,): 0.1, (2, 4): 0.3, (2, 3): 0.2}) == (2, 4)


def test_a_node_that_the_student_overrates_is_rejected_with_all_below_it():
    student = {(1,): 0.8, (1, 2): 0.1}
    assert chosen(student, {(1,): 0.41, (1, 2): 0.9}) == (1, 2)
    assert chosen(student, {(1,): 0.39, (1, 2): 0.9}) == ()
    assert chosen(student, {(1,): 0.21, (1, 2): 0.4}, unbarred=0.5) == (1, 2)


def test_no_branch_goes_on_where_the_teacher_would_end():
    assert chosen({(1,): 0.5, (1, 2): 0.1}, {(1,): 0.9, (1, END): 0.6, (1, 2): 0.4}) == (1,)


def test_the_end_is_never_a_repeat():
    assert Mask(frozenset({END}), window=3).barred([1, 2, END, 3]) == {2, 3}


def plain_trad_bs(teacher, prompt, options):
    """One beam after another, with no cache."""
    beams, totals = [[] for _ in range(options.beams)], [0.0] * options.beams
    for _ in range(LIMIT):
        taken = set()
        for index, said in enumerate(beams):
            if END in said:
                continue
            plain = log_probs_along(teacher, prompt, said)[-1].tolist()
            repeat = math.inf if options.hard_mask else options.repeat_penalty
            scores = [
                score
                * (repeat if token in said[-options.repeat_window :] else 1)
                * (options.beam_penalty if token in taken else 1)
                for token, score in enumerate(plain)
            ]
            said.append(scores.index(max(scores)))
            taken.add(said[-1])
            totals[index] += plain[said[-1]]
    return max(zip(beams, totals, strict=True), key=lambda beam: (END in beam[0], beam[1]))[0]


@settings(max_examples=6)
@given(prompts, st.integers(2, 5), st.integers(1, 20), st.booleans())
def test_batched_trad_bs_agrees_with_the_plain_one(teacher, prompt, beams, window, hard):
    options = TokenOptions(beams=beams, repeat_window=window, hard_mask=hard)
    said = said_in(trad_bs(teacher, prompt, options, LIMIT))
    assert said == plain_trad_bs(teacher, prompt, options)
