import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import BloomConfig, BloomForCausalLM

from takesmith.engine.decoding.teacher import Teacher
from takesmith.engine.decoding.tree import ancestry
from takesmith.errors import ModelUnavailableError
from tests.engine.decoding import tiny

tokens = st.integers(0, tiny.VOCABULARY - 1)
prompts = st.lists(tokens, min_size=1, max_size=8)
leaves = st.lists(st.lists(st.integers(0, 3), max_size=5), min_size=1, max_size=6)


@pytest.fixture(scope="module", params=["llama", "qwen2", "gpt2", "gemma2", "granite"])
def teacher(request):
    # Gemma 2 caps its logits and Granite scales them, after the head.
    extra = {"granite": {"logits_scaling": 3.0}, "gemma2": {"attn_logit_softcapping": None}}
    return tiny.teacher(request.param, **extra.get(request.param, {}))


def assert_same(logits, expected):
    torch.testing.assert_close(logits.log_softmax(-1), expected.log_softmax(-1), atol=1e-3, rtol=0)


@settings(max_examples=6)
@given(prompts, tokens, leaves)
def test_a_tree_pass_scores_each_node_as_its_path_alone(teacher, prompt, root, leaves):
    branches = sorted({tuple(leaf[:end]) for leaf in leaves for end in range(len(leaf) + 1)})
    context, _ = teacher.start([prompt])
    sees = ancestry(branches)
    reading = teacher.read_tree(context, [(root, *branch)[-1] for branch in branches], sees)
    for branch, logits in zip(branches, reading.logits, strict=True):
        assert_same(logits, tiny.plain_logits(teacher, [*prompt, root, *branch])[-1])

    context.trim(len(prompt), sees[-1].nonzero()[:, 0].tolist())
    expected = tiny.plain_logits(teacher, [*prompt, root, *branches[-1], 7])[-1]
    assert_same(teacher.step(context, [7]).logits[0], expected)


@settings(max_examples=4)
@given(st.lists(tokens, max_size=3), st.lists(prompts, min_size=1, max_size=4))
def test_prompts_of_different_lengths_read_as_they_would_alone(teacher, opening, rests):
    prompts = [opening + rest for rest in rests]
    context, first = teacher.start(prompts)
    context.fork(range(len(prompts))[::-1])
    second = teacher.step(context, [5] * len(prompts))
    for row, prompt in enumerate(prompts):
        found = torch.stack([first.logits[row], second.logits[-1 - row]])
        assert_same(found, tiny.plain_logits(teacher, [*prompt, 5])[-2:])


def test_the_cache_keeps_its_contents_as_it_grows():
    teacher, ids = tiny.teacher(), [n * n % 47 for n in range(150)]
    context, _ = teacher.start([ids[:2]])
    for token in ids[2:]:
        reading = teacher.step(context, [token])
    assert_same(reading.logits[0], tiny.plain_logits(teacher, ids)[-1])


def test_only_the_given_ids_can_be_said():
    ids, whole = [30, 20, 10, 3], tiny.teacher(tie_word_embeddings=True)
    cut = Teacher(tiny.language_model(tie_word_embeddings=True).to(tiny.DEVICE), "cut", [3], ids)
    context, _ = cut.start([[1, 40]])
    assert cut.ends == {3}
    assert_same(cut.step(context, [1]).logits[0], tiny.plain_logits(whole, [1, 40, 20])[-1, ids])


def test_the_fingerprint_tells_weights_apart_but_not_precisions():
    halved = Teacher(tiny.language_model().bfloat16(), "halved", [tiny.END])
    assert tiny.teacher().fingerprint == halved.fingerprint != tiny.teacher(seed=1).fingerprint


def test_a_sliding_window_limits_the_length():
    assert tiny.teacher("mistral", sliding_window=64).max_length == 64


def test_a_model_without_position_ids_is_refused():
    model = BloomForCausalLM(BloomConfig(vocab_size=8, hidden_size=8, n_layer=1, n_head=2))
    with pytest.raises(ModelUnavailableError, match="position ids"):
        Teacher(model, "bloom", [0])
