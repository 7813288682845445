import json
import shutil
from contextlib import contextmanager
from unittest.mock import Mock

import pytest
import torch

from takesmith.engine.models.moss import spec
from takesmith.engine.models.moss.loaders import load_humaneness, load_moss
from takesmith.errors import ModelUnavailableError
from takesmith.testing.invariants import speak
from tests.engine.moss.replica import codec, hub, network

WEIGHTS = "checkpoints/HVS-Small-2026-10-12/model_bf16.pt"


@pytest.fixture
def own_dir(model_dir, tmp_path):
    return shutil.copytree(model_dir, tmp_path / "model")


@pytest.mark.parametrize("checkpoint", hub.STAGES)
def test_a_checkpoint_loads_with_its_own_prompt_layout(make_order, runtime, checkpoint):
    order = make_order(options={"checkpoint": checkpoint})
    model = load_humaneness(order.settings, runtime)
    ids = model.pack(spec.prompts_of(order)[0], None)[:, 0]
    assert (ids[-1] == model.network.config.audio_start_token_id) == (checkpoint != "S3")
    assert max(map(len, speak(model, order, [240]))) == 3 * 3840


@pytest.mark.parametrize(("checkpoint", "seconds"), [("S3", 2.88), ("HVS-Small-2026-10-12", 5)])
def test_s3_hears_as_much_of_a_clip_as_in_its_study(
    make_order, make_clip, runtime, checkpoint, seconds
):
    order = make_order(options={"checkpoint": checkpoint}, clip=make_clip(seconds=5))
    model = load_humaneness(order.settings, runtime)
    model.codec.batch_encode = encode = Mock(wraps=model.codec.batch_encode)
    speak(model, order, [80])
    assert encode.call_args.args[0][0].shape == (2, seconds * 48_000)


def test_only_s3_needs_the_score_packer(make_order, runtime, own_dir):
    (own_dir / "code/packing.py").write_text("import a_package_for_training")
    assert load_humaneness(make_order(model_dir=str(own_dir)).settings, runtime).sample_rate


def test_the_same_adapter_serves_moss(make_order, runtime, tmp_path):
    hub.save_moss(tmp_path)
    order = make_order(model="moss-v1.5", model_dir=str(tmp_path))
    assert max(map(len, speak(load_moss(order.settings, runtime), order, [240]))) == 3 * 3840


def test_a_download_must_have_the_published_hash(make_order, runtime, published, model_dir):
    shutil.copytree(model_dir, published / spec.HUMANENESS.name, dirs_exist_ok=True)
    with pytest.raises(ModelUnavailableError, match="published SHA-256"):
        load_humaneness(make_order(model_dir=None).settings, runtime)


def test_a_checkpoint_that_holds_more_than_data_is_refused(make_order, runtime, own_dir):
    torch.save({"weights": shutil.ReadError()}, own_dir / WEIGHTS)
    with pytest.raises(ModelUnavailableError, match="Weights only load failed"):
        load_humaneness(make_order(model_dir=str(own_dir)).settings, runtime)


def test_code_from_another_repository_is_refused(make_order, runtime, own_dir):
    config = {"auto_map": {"AutoModel": "someone/else--modeling.Model"}}
    (own_dir / "codec/config.json").write_text(json.dumps(config))
    with pytest.raises(ModelUnavailableError, match="code in another repository"):
        load_humaneness(make_order(model_dir=str(own_dir)).settings, runtime)


def test_a_model_that_steps_otherwise_is_refused(make_order, runtime, monkeypatch):
    monkeypatch.setattr(network, "apply_rotary_pos_emb", lambda q, k, *turn, **axis: (q, k))
    with pytest.raises(ModelUnavailableError, match="frame step differs"):
        load_humaneness(make_order().settings, runtime)


def test_a_codec_that_streams_otherwise_is_refused(make_order, runtime, monkeypatch):
    monkeypatch.setattr(codec.Layer, "_remember", lambda self, state, k, v, now: (k, -v, now))
    with pytest.raises(ModelUnavailableError, match="codec step differs"):
        load_humaneness(make_order().settings, runtime)


@pytest.mark.parametrize("ring", [torch.zeros(2, 3, 5), torch.tensor(0), 7, [torch.zeros(3)]])
def test_codec_state_of_an_unknown_shape_is_refused(make_order, runtime, monkeypatch, ring):
    streaming = codec.Codec.streaming

    @contextmanager
    def with_ring(self, batch_size):
        with streaming(self, batch_size):
            self.decoder[0][1]._streaming_state.ring = ring
            yield

    monkeypatch.setattr(codec.Codec, "streaming", with_ring)
    with pytest.raises(ModelUnavailableError, match=r"state ring is .* not a tensor of 3 rows"):
        load_humaneness(make_order().settings, runtime)
