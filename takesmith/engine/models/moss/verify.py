"""Refuse a model on which our steps do not give what its own forward pass gives."""

from typing import Any

import torch
from torch import Tensor

from takesmith.engine.decoding.sampling import Noise
from takesmith.engine.line import Line
from takesmith.engine.models.moss.codec import BLOCK, Stream
from takesmith.engine.models.moss.model import MossModel, decoding_of
from takesmith.engine.models.moss.spec import prompts_of
from takesmith.engine.order import Order
from takesmith.engine.runtime.graphs import inference
from takesmith.engine.settings import Settings

LINE = Line(id="check", text="Is this thing on?", direction="curious")
FRAMES = BLOCK + 3  # enough for the codec to carry its state into a second block
# Relative errors. Rounding stays well below them, and a step that is wrong lands far above.
TOLERANCE = {torch.float32: 1e-3, torch.bfloat16: 0.1}


@inference()
def verify(model: MossModel, settings: Settings) -> None:
    order, decoding = Order(LINE, settings), decoding_of(settings)
    prompts = [model.pack(prompt, None) for prompt in prompts_of(order)[: decoding.branches]]
    slots, decoder = model.batch(settings.n, decoding)
    slot = slots.open(prompts)
    noise = Noise(order, settings.n).draw(FRAMES, 1 + model.network.config.n_vq)
    made = slots.run({slot: noise})[slot]
    slots.close(slot)

    codes, tolerance = made.codes[-1], TOLERANCE[model.network.weight.dtype]
    history = model.network.frame_ids(codes[:-1])
    logits = [
        published_logits(model.network.published, torch.cat([ids.to(codes), history]), codes[-1])
        for ids in prompts
    ]
    _compare("frame", made.logits[-1, -1], decoding.guide(torch.stack(logits)[None])[0], tolerance)
    whole = model.codec.decode(codes.T[:, None], num_quantizers=codes.shape[1], return_dict=True)
    _compare("codec", Stream(decoder).decode(made.codes)[-1], whole.audio[0].mean(0), 2 * tolerance)


def published_logits(published: Any, ids: Tensor, codes: Tensor) -> Tensor:
    """The logits [channels, codebook] for the frame of `codes` after `ids`, by the model's code."""
    embeds = published._build_inputs_embeds(ids[None])
    hidden = published.transformer(inputs_embeds=embeds, use_cache=False).last_hidden_state
    x, past, logits = published._global_hidden_to_local(hidden[:, -1]), None, []
    for channel, head in enumerate(published.audio_lm_heads):
        local, past = published._decode_local_hidden_states_with_cache(x[:, None], past)
        logits.append(head(local[0, -1]).float())
        x = published.audio_embeddings[channel](codes[channel, None])
    return torch.stack(logits)


def _compare(step: str, ours: Tensor, theirs: Tensor, tolerance: float) -> None:
    scale = theirs.square().mean().sqrt().clamp(min=0.01)  # near silence, rounding is all there is
    error = float((ours - theirs).square().mean().sqrt() / scale)
    if not error <= tolerance:
        raise ValueError(f"Takesmith's {step} step differs from the model's own by {error:.1%}")
