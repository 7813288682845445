"""Audio files, written piece by piece."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, BinaryIO

import soundfile

from takesmith.engine.take import Pcm
from takesmith.export import mp3
from takesmith.export.options import AudioFormat

BLOCK = 2**15  # samples; the Vorbis encoder overflows its stack on long writes
OGG_COMPRESSION = 0.1  # at the default, 0.6, sibilants overshoot by 3 dB and clip
WAV_MAX_SAMPLES = 2**31 - 1024  # a plain WAV file ends at 4 GiB


def file_rate(audio: AudioFormat, rate: int) -> int:
    """The sample rate at which this format can hold audio of that rate."""
    return mp3.nearest_rate(rate) if audio == "mp3" else rate


def write_audio(file: BinaryIO, pcm: Pcm, audio: AudioFormat, rate: int) -> None:
    with audio_writer(file, audio, rate, len(pcm)) as write:
        write(pcm)


@contextmanager
def audio_writer(
    file: BinaryIO, audio: AudioFormat, rate: int, max_samples: int
) -> Iterator[Callable[[Pcm], None]]:
    """Yield a function that encodes samples into the file. Any failed write raises OSError."""
    output = _CheckedFile(file)
    # libsndfile calls back into Python to write. On the main thread, Ctrl-C would be raised inside
    # such a call, where it would be lost along with the bytes.
    thread = ThreadPoolExecutor(1)

    def run(call: Callable[..., Any], *args: object, **keywords: object) -> Any:
        return thread.submit(call, *args, **keywords).result()

    def write(pcm: Pcm) -> None:
        for start in range(0, len(pcm), BLOCK):
            run(sound.write, pcm[start : start + BLOCK])
            output.check()

    with thread:
        sound = run(
            soundfile.SoundFile, output, "w", rate, 1, **_encoding(audio, rate, max_samples)
        )
        try:
            yield write
        finally:
            run(sound.close)
    output.check()


def _encoding(audio: AudioFormat, rate: int, max_samples: int) -> dict[str, Any]:
    if audio == "mp3":
        level = mp3.compression_level(rate)
        return {"format": audio, "bitrate_mode": "CONSTANT", "compression_level": level}
    if audio == "ogg":
        return {"format": audio, "compression_level": OGG_COMPRESSION}
    # RF64 is WAV with 64-bit sizes.
    return {"format": "RF64" if audio == "wav" and max_samples > WAV_MAX_SAMPLES else audio}


class _CheckedFile:
    """Keeps a file's errors until `check` is called.

    libsndfile ignores some failed writes, and an exception cannot pass through its callbacks.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._error: OSError | None = None
        self.tell = file.tell

    def write(self, data: bytes) -> int:
        self._attempt(self._file.write, data)
        return len(data)

    def seek(self, offset: int, whence: int = 0) -> None:
        self._attempt(self._file.seek, offset, whence)  # it flushes, so it can fail as well

    def check(self) -> None:
        if self._error:
            raise self._error

    def _attempt(self, call: Callable[..., int], *args: object) -> None:
        try:
            call(*args)
        except OSError as error:
            self._error = error
