from contextlib import ExitStack, closing
from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from takesmith.engine.audio import to_numpy
from takesmith.engine.decoding.sampling import Noise, Sampler
from takesmith.engine.models.moss import codec, slots
from takesmith.engine.models.moss.codec import FRAME_SAMPLES
from takesmith.engine.models.moss.loaders import assemble
from takesmith.engine.models.moss.model import MossModel, decoding_of
from takesmith.engine.models.moss.packing import pack
from takesmith.engine.models.moss.spec import prompts_of
from takesmith.engine.models.moss.talker import Decoding
from takesmith.engine.models.moss.verify import published_logits
from takesmith.engine.models.protocol import Advance
from takesmith.engine.runtime.graphs import inference
from takesmith.testing.contract import AdapterContract
from takesmith.testing.invariants import speak
from tests.doubles import fake_renderer
from tests.engine.moss.replica import hub
from tests.engine.moss.replica.codec import Codec, CodecConfig
from tests.engine.moss.replica.network import Network, NetworkConfig


def build(order, device, stop_logit=-100):
    """With three slots, as on a GPU, whatever the device."""
    torch.manual_seed(0)
    network, decoder = Network(NetworkConfig()).randomise(stop_logit), Codec(CodecConfig())
    decoder.randomise().set_compute_dtype("fp32" if device == "cpu" else "bf16")
    packer = partial(pack, hub.tokenizer(), network.config)
    assemble(network, decoder, packer, order.settings, device)
    return MossModel(network, decoder, packer, batch_lines=3)


def same(first, second):
    return len(first) > 0 and np.array_equal(to_numpy(first), to_numpy(second))


@pytest.fixture(scope="module")
def order(make_order):
    return make_order()


@pytest.fixture(scope="module")
def model(order, runtime):
    return build(order, runtime.device)


@pytest.fixture(scope="module")
def renderer(model, runtime):
    return fake_renderer(runtime, model)


class TestContract(AdapterContract):
    pass


@inference()
def test_cached_steps_equal_a_full_pass_through_forks(model, make_order, runtime):
    order = make_order(options={"guidance": 2.5})
    reference = codec.encode(
        model.codec, 12, np.random.default_rng(0).normal(size=9000).astype("f")
    )
    prompts = [model.pack(prompt, reference) for prompt in prompts_of(order)]
    batch, _ = model.batch(3, decoding_of(order.settings))
    slot, noise, history = batch.open(prompts), Noise(order, 3), []
    for parents in ([2, 0, 0], [1, 1, 0], [0, 1, 2]):
        made = batch.run({slot: noise.draw(3, 13)})[slot]
        history = [codes[parents] for codes in (*history, made.codes)]
        batch.fork(slot, torch.tensor(parents, device=runtime.device))
    batch.close(slot)

    network = model.network
    for codes, logits in zip(torch.cat(history, 1), made.logits[:, -1], strict=True):
        rows = [torch.cat([ids.to(codes), network.frame_ids(codes[:-1])]) for ids in prompts]
        conditional, neutral = (published_logits(network.published, r, codes[-1]) for r in rows)
        wanted = neutral + 2.5 * (conditional - neutral)
        assert (logits - wanted).norm() / wanted.norm() < (0.06 if logits.is_cuda else 1e-5)
        assert (conditional - wanted).norm() / wanted.norm() > 0.1


def test_the_stop_decision_ignores_guidance_and_temperature():
    logits = torch.tensor([[0.75, 0.25], [0.01, 0.99]]).log()[None, :, None].expand(1, 2, 2, 2)
    uniform = torch.tensor([[0.24, 0.26]])
    assert Decoding(Sampler(0.3), 4).stops(logits, uniform).tolist() == [[True, False]]
    assert Decoding(Sampler(0), 4).stops(logits, uniform).tolist() == [[False, False]]


def test_where_chunks_end_changes_no_sample(model, order):
    assert all(map(same, speak(model, order, [240, 880, 80, 1040]), speak(model, order, [2240])))


def test_a_fork_inside_a_codec_block_takes_the_parents_frames(model, make_order):
    order = make_order(options={"temperature": 0.7})
    among_clones = speak(model, order, [1040, 800], [[2, 2, 2]])
    assert same(among_clones[2], speak(model, order, [1840])[2])


def test_a_line_is_the_same_to_the_bit_whatever_shares_its_batch(model, order, make_order):
    alone = speak(model, order, [1600])
    # The long prompt outgrows the cache; the fourth line needs a second batch.
    others = [
        make_order("Far longer. " * 55, "slowly " * 110),
        make_order("Hm."),
        make_order("No."),
    ]
    with ExitStack() as stack:
        lines = [stack.enter_context(closing(model.start(o, 3))) for o in [*others[:2], order]]
        lines.append(stack.enter_context(closing(model.start(others[2], 3))))
        model.advance([Advance(lines[0], 240)])
        chunks = model.advance([*map(Advance, lines, (800, 160, 1600, 80))])
    assert all(same(chunk.settled, audio) for chunk, audio in zip(chunks[2], alone, strict=True))
    assert [len(rows[0].settled) // FRAME_SAMPLES for rows in chunks] == [10, 2, 20, 1]


def test_a_row_that_stops_stays_stopped_and_so_do_its_clones(order, runtime):
    model = build(order, runtime.device, stop_logit=-3.5)
    with closing(model.start(order, 16)) as rows:
        (first,) = model.advance([Advance(rows, 800)])
        ended, going = (
            next(i for i, c in enumerate(first) if c.finished is f) for f in (True, False)
        )
        rows.fork([ended] * 4 + [going] * 12)
        (second,) = model.advance([Advance(rows, 60_000)])
    assert len(first[ended].settled) == first[ended].tokens // 12 * FRAME_SAMPLES < 38_400
    assert first[going].log_likelihood < 0
    assert all(chunk.finished for chunk in second)
    assert not any(len(chunk.settled) for chunk in second[:4])
    assert any(len(chunk.settled) for chunk in second[4:])


def test_a_clip_is_encoded_once_and_shapes_the_voice(model, make_order, make_clip, monkeypatch):
    encode = Mock(wraps=model.codec.batch_encode)
    monkeypatch.setattr(model.codec, "batch_encode", encode)
    first, again, other = (
        speak(model, make_order(clip=make_clip(seed)), [400])[0] for seed in (5, 5, 6)
    )
    assert same(first, again)
    assert not same(first, other)
    assert encode.call_count == 2


def test_graphs_give_what_eager_steps_give(model, order, runtime, monkeypatch):
    if runtime.device == "cpu":
        pytest.skip("a CPU has no graphs")
    replayed = speak(model, order, [800, 1040], [[1, 1, 0]])
    for module in (slots, codec):
        monkeypatch.setattr(module, "graphed", lambda function, *examples: function)
    eager = speak(build(order, runtime.device), order, [800, 1040], [[1, 1, 0]])
    assert all(map(same, replayed, eager))
