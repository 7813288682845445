"""Audio files, written piece by piece."""

from contextlib import closing
from pathlib import Path

import soundfile

from takesmith.engine.take import Pcm
from takesmith.export.delivery import AudioFormat
from takesmith.export.mp3 import Mp3File, nearest_rate

BLOCK = 2**15  # samples; the Vorbis encoder overflows its stack on long writes
OGG_COMPRESSION = 0.1  # at the default, 0.6, sibilants overshoot by 3 dB and clip
WAV_MAX_SAMPLES = 2**31 - 1024  # a plain WAV file ends at 4 GiB


def file_rate(audio: AudioFormat, rate: int) -> int:
    """The sample rate at which this format can hold audio of that rate."""
    return nearest_rate(rate) if audio == "mp3" else rate


class AudioFile:
    def __init__(self, path: Path, audio: AudioFormat, rate: int, max_samples: int) -> None:
        """A WAV file that may outgrow the format is written as RF64, its 64-bit form."""
        container = "RF64" if audio == "wav" and max_samples > WAV_MAX_SAMPLES else audio
        compression = OGG_COMPRESSION if audio == "ogg" else None
        self._file = (
            Mp3File(path, rate)
            if audio == "mp3"
            else soundfile.SoundFile(
                path, "w", rate, channels=1, format=container, compression_level=compression
            )
        )

    def write(self, pcm: Pcm) -> None:
        for start in range(0, len(pcm), BLOCK):
            self._file.write(pcm[start : start + BLOCK])

    def close(self) -> None:
        self._file.close()


def write_audio(path: Path, pcm: Pcm, audio: AudioFormat, rate: int) -> None:
    with closing(AudioFile(path, audio, rate, len(pcm))) as file:
        file.write(pcm)
