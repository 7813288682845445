import errno
import io
import os
import signal

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from takesmith.export import mp3
from takesmith.export.audio_files import audio_writer, file_rate, write_audio
from tests.exporting import save, tone


@settings(max_examples=30)
@given(st.sampled_from(mp3.RATES), st.integers(1, 40_000))
def test_an_mp3_decodes_to_its_true_length(tmp_path_factory, rate, samples):
    path = tmp_path_factory.getbasetemp() / "length.mp3"
    save(path, tone(samples / rate, rate), "mp3", rate)
    decoded, decoded_rate = soundfile.read(path)
    assert (len(decoded), soundfile.info(path).frames, decoded_rate) == (samples, samples, rate)


@pytest.mark.parametrize("rate", mp3.RATES)
def test_an_mp3_is_mono_at_96_kbps_and_in_step_with_its_source(tmp_path, rate):
    pcm = tone(4, rate)
    save(tmp_path / "a.mp3", pcm, "mp3", rate)
    decoded, _ = soundfile.read(tmp_path / "a.mp3", dtype="int16")
    assert decoded.ndim == 1
    assert (tmp_path / "a.mp3").stat().st_size * 8 / 4 == pytest.approx(96_000, rel=0.05)
    assert np.abs(decoded - pcm * mp3.encoder_gain())[2000:-2000].max() < 0.02 * pcm.max()


class SmallDisk(io.BytesIO):
    size = 0

    def write(self, data):
        if self.tell() + len(data) > self.size:
            raise OSError(errno.ENOSPC, "No space left on device")
        return super().write(data)


@pytest.mark.parametrize("audio", ["mp3", "wav", "flac", "ogg"])
def test_a_write_that_fails_anywhere_in_the_file_is_an_error(audio):
    write_audio(whole := io.BytesIO(), tone(0.5), audio, 22_050)
    for size in np.linspace(0, len(whole.getvalue()) - 1, 12):
        disk = SmallDisk()
        disk.size = size
        with pytest.raises(OSError, match="No space"):
            write_audio(disk, tone(0.5), audio, 22_050)


def test_ctrl_c_during_a_write_is_not_lost(request):
    class Interrupted(io.BytesIO):
        def write(self, data):
            if self.tell() < 20_000 <= self.tell() + len(data):
                os.kill(os.getpid(), signal.SIGINT)
            return super().write(data)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    with pytest.raises(KeyboardInterrupt):
        write_audio(Interrupted(), tone(10), "mp3", 22_050)


def test_a_rate_that_mp3_lacks_goes_up():
    assert [file_rate("mp3", rate) for rate in (8000, 22_050, 40_000, 96_000)] == [
        16_000, 22_050, 44_100, 48_000,
    ]  # fmt: skip


@pytest.mark.parametrize("audio", ["wav", "flac"])
def test_lossless_formats_keep_every_sample(tmp_path, audio):
    save(tmp_path / "a", tone(2), audio, 22_050)
    assert np.array_equal(soundfile.read(tmp_path / "a", dtype="int16")[0], tone(2))


def test_a_long_take_can_be_ogg(tmp_path):
    save(tmp_path / "a", np.zeros(3_000_000, np.int16), "ogg", 22_050)
    info = soundfile.info(tmp_path / "a")
    assert (info.subtype, info.frames) == ("VORBIS", 3_000_000)


@pytest.mark.parametrize(("hours", "container"), [(24, "WAV"), (26, "RF64")])
def test_a_wav_that_would_pass_4_gib_is_rf64(tmp_path, hours, container):
    samples = hours * 3600 * 24_000
    with (tmp_path / "a").open("wb") as file, audio_writer(file, "wav", 24_000, samples) as write:
        write(tone(1))
    assert soundfile.info(tmp_path / "a").format == container
