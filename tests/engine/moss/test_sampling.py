import pytest
import torch
from transformers import TemperatureLogitsWarper, TopKLogitsWarper, TopPLogitsWarper

from takesmith.engine.decoding.sampling import Noise, Sampler


@pytest.mark.parametrize("settings", [(1, 50, 0.95), (1.7, 5, 0.8), (0.5, 99, 1.0), (1, 9, 0.01)])
def test_tokens_come_as_often_as_transformers_would_draw_them(settings):
    logits = wanted = torch.randn(1, 30, generator=torch.Generator().manual_seed(0)) * 2
    warpers = (TemperatureLogitsWarper, TopKLogitsWarper, TopPLogitsWarper)
    for warper, value in zip(warpers, (float(settings[0]), *settings[1:]), strict=True):
        wanted = warper(value)(None, wanted)
    tokens = Sampler(*settings)(logits.expand(4000, -1), torch.arange(4000) / 4000)
    assert torch.allclose(tokens.bincount(minlength=30) / 4000, wanted.softmax(-1), atol=6e-4)


def test_a_masked_token_is_never_drawn():
    logits = torch.tensor([[-torch.inf, 0.0, 1.0]]).expand(2, -1)
    assert Sampler()(logits, torch.tensor([0, 1 - 2**-24])).tolist() == [2, 1]


def test_a_rows_noise_ignores_other_rows_and_how_it_is_drawn(make_order):
    whole, pieces = Noise(make_order(), 3).draw(4, 13), Noise(make_order(), 2)
    assert torch.equal(torch.cat([pieces.draw(1, 13), pieces.draw(3, 13)], 1), whole[:2])
    assert not torch.equal(whole[0], whole[1])
