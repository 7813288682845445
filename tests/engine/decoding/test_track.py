import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from takesmith.engine.audio import join
from takesmith.engine.models.token_lm.codec import UNKNOWN_REACH, Reach
from takesmith.engine.models.token_lm.track import Track


class GlobalCodec:
    """Each sample is its code, plus `leak` times the mean of all that was decoded with it."""

    sample_rate, hop = 400, 8

    def __init__(self, leak):
        self.leak = leak

    def decode(self, codes):
        samples = np.repeat(np.float32(codes), self.hop)
        return samples + self.leak * samples.mean()


class LocalCodec:
    """Each sample is the sum of the codes within its reach."""

    sample_rate, hop = 400, 8

    def __init__(self, behind, ahead):
        self.reach, self.decoded = Reach(behind, ahead), 0

    def sums(self, codes):
        behind, ahead = self.reach.behind, self.reach.ahead
        return np.float32(
            [sum(codes[max(0, i - behind) : i + ahead + 1]) for i in range(len(codes))]
        )

    def decode(self, codes):
        self.decoded += len(codes)
        return np.repeat(self.sums(codes), self.hop)

    def outline(self, codes):
        return np.column_stack([self.sums(codes)] * 3)


def tracks(codec, sizes):
    track = Track(codec)
    for size in sizes:
        track = track.extended(range(len(track.codes), len(track.codes) + size))
        yield track


def played(codec, sizes):
    sounds = [track.decoded for track in tracks(codec, sizes)]
    return join([*(sound.settled for sound in sounds), sounds[-1].tail])


sizes = st.lists(st.integers(0, 90) | st.just(UNKNOWN_REACH.window), min_size=1, max_size=6)


@given(sizes)
def test_chunking_changes_no_sample(sizes):
    codec = GlobalCodec(leak=1)
    assert np.array_equal(played(codec, sizes), played(codec, [sum(sizes)]))


@given(sizes)
def test_windows_neither_drop_nor_repeat_a_code(sizes):
    assert np.array_equal(played(GlobalCodec(leak=0), sizes), np.repeat(range(sum(sizes)), 8))


def test_the_step_between_two_windows_is_spread_over_a_code():
    offsets = played(GlobalCodec(leak=1), [80]) - np.repeat(range(80), 8)
    assert np.diff(offsets).max() < (offsets[-1] - offsets[0]) / 6


@given(sizes, st.integers(0, 12), st.integers(0, 12))
def test_a_codec_of_known_reach_settles_up_to_it_and_equals_one_decode(sizes, behind, ahead):
    codec = LocalCodec(behind, ahead)
    assert np.array_equal(played(codec, sizes), codec.decode(range(sum(sizes))))
    for track in tracks(codec, sizes):
        assert len(track.decoded.tail) == min(ahead, len(track.codes)) * codec.hop
        assert np.array_equal(track.outline, codec.outline(track.codes))


def test_nothing_is_decoded_until_it_is_heard_and_then_only_once():
    codec = LocalCodec(3, 2)
    first, second = tracks(codec, [10, 10])
    assert second.contour(0.1).shape == (2, pytest.approx(15, abs=1)) and second.phones
    assert codec.decoded == 0
    assert second.decoded is second.decoded and first.decoded
    assert codec.decoded == 10 + (3 + 2 + 10)
