import numpy as np
import pyloudnorm
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from takesmith.engine.audio import from_pcm, to_pcm
from takesmith.engine.audio.gain import CEILING
from takesmith.export.finishing import finish
from takesmith.export.loudness import measure
from takesmith.export.options import ExportOptions
from tests.exporting import save, tone

RATE = 22_050


def finished(pcm, text="Words.", **options):
    return finish(pcm, RATE, RATE, text, ExportOptions(**{"audio": "wav"} | options))


def peaky(seconds):
    """Like speech, it has syllables whose peaks stand far above its loudness."""
    time = np.arange(round(seconds * RATE)) / RATE
    buzz = sum(np.cos(2 * np.pi * 120 * harmonic * time) / harmonic for harmonic in range(1, 20))
    return to_pcm(0.05 * buzz * (0.3 + np.sin(2 * np.pi * time) ** 8))


@pytest.mark.parametrize("audio", ["wav", "mp3", "ogg"])
@pytest.mark.parametrize("lufs", [-30, -19, -16])
def test_the_decoded_file_has_the_loudness_and_does_not_clip(tmp_path, audio, lufs):
    result = finished(peaky(3), lufs=lufs, audio=audio)
    save(tmp_path / "a", result.pcm, audio, RATE)
    decoded, _ = soundfile.read(tmp_path / "a")
    assert pyloudnorm.Meter(RATE).integrated_loudness(decoded) == pytest.approx(lufs, abs=0.3)
    assert np.abs(soxr.resample(decoded, 1, 8)).max() < 0.95
    assert not result.quiet


@pytest.mark.parametrize("audio", ["mp3", "ogg"])
def test_a_lossy_codec_does_not_clip_loud_sibilants(tmp_path, audio):
    hiss = to_pcm(0.05 * np.diff(np.random.default_rng(0).normal(size=3 * RATE)))
    save(tmp_path / "a", finished(hiss, lufs=-8, audio=audio).pcm, audio, RATE)
    assert np.abs(soundfile.read(tmp_path / "a")[0]).max() < 1


def test_a_take_that_needs_no_limiting_is_only_scaled():
    raw = peaky(2)
    assert np.corrcoef(raw, finished(raw, lufs=-24).pcm)[0, 1] > 0.99999


def test_a_clip_shorter_than_the_meters_block_gets_the_same_gain():
    short, long = (finished(tone(seconds, level=0.01), lufs=-20).pcm for seconds in (0.1, 3))
    assert short.max() == pytest.approx(long.max(), rel=0.02)


def test_a_target_that_limiting_cannot_reach_is_flagged():
    result = finished(peaky(2), lufs=-5)
    assert result.quiet
    assert measure(from_pcm(result.pcm), RATE) > -16


def test_silence_stays_silence():
    result = finished(np.zeros(RATE, np.int16), lufs=-16, trim=True)
    assert (len(result.pcm), result.pcm.any(), result.quiet) == (RATE, False, True)


@settings(max_examples=40)
@given(st.integers(0, 30) | st.integers(0, 12_000), st.integers(1, 32_767), st.integers(-40, -5))
def test_clips_of_any_length_stay_under_the_ceiling(samples, level, lufs):
    pcm = np.random.default_rng(samples).integers(-level, level, samples).astype(np.int16)
    result = finished(pcm, lufs=lufs, trim=True, fade_ms=5).pcm
    assert len(result) <= samples
    assert np.abs(from_pcm(result)).max(initial=0) <= CEILING + 1e-3


@pytest.mark.parametrize(
    ("text", "seconds"), [("Now.", 0.56), ("[pause 1s] Now.", 1.53), ("Now. [pause 1s]", 1.53)]
)
def test_trimming_spares_a_pause_that_the_text_asks_for(text, seconds):
    result = finished(np.pad(tone(0.5), RATE), text, trim=True)
    assert len(result.pcm) / RATE == pytest.approx(seconds, abs=0.02)


def test_fades_touch_only_the_ends():
    result = finished(np.full(RATE, 10_000, np.int16), fade_ms=100).pcm
    assert (result[0], result[1102], result[-1]) == (0, pytest.approx(5000, abs=5), 0)
    assert (result[2205:-2205] == 10_000).all()
