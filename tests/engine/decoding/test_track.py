import torch
from hypothesis import given
from hypothesis import strategies as st

from takesmith.engine.audio import join
from takesmith.engine.models.token_lm.track import AHEAD, STRIDE, Track


class Codec:
    """Each sample is its code, plus `leak` times the mean of all that was decoded with it."""

    sample_rate, hop = 400, 8

    def __init__(self, leak):
        self.leak = leak

    def decode(self, codes):
        samples = torch.tensor(codes, dtype=torch.float32).repeat_interleave(self.hop)
        return samples + self.leak * samples.mean()


def played(codec, sizes):
    track, pieces = Track(codec), []
    for size in sizes:
        track, settled, tail = track.extended(range(len(track.codes), len(track.codes) + size))
        pieces.append(settled)
        assert len(tail) < (STRIDE + AHEAD) * codec.hop
    return torch.as_tensor(join([*pieces, tail]))


sizes = st.lists(st.integers(0, 90) | st.just(STRIDE), min_size=1, max_size=6)


@given(sizes)
def test_chunking_changes_no_sample(sizes):
    assert torch.equal(played(Codec(leak=1), sizes), played(Codec(leak=1), [sum(sizes)]))


@given(sizes)
def test_windows_neither_drop_nor_repeat_a_code(sizes):
    assert torch.equal(played(Codec(leak=0), sizes), Codec(leak=0).decode(range(sum(sizes))))


def test_the_step_between_two_windows_is_spread_over_a_code():
    offsets = played(Codec(leak=1), [80]) - Codec(leak=0).decode(range(80))
    assert offsets.diff().max() < (offsets[-1] - offsets[0]) / 6
