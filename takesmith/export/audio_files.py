"""Audio files, written piece by piece."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, BinaryIO

import soundfile

from takesmith.engine.take import Pcm
from takesmith.export import mp3, ogg
from takesmith.export.options import ExportFormat

BLOCK = 2**15  # samples; the Vorbis encoder overflows its stack on long writes
WAV_MAX_SAMPLES = 2**31 - 1024  # a plain WAV file ends at 4 GiB


def file_rate(audio: ExportFormat, rate: int, kbps: int | None = None) -> int:
    """The sample rate at which this format can hold audio of that rate."""
    if audio in ("mp3", "m4b"):  # AAC has every rate that MP3 has
        return mp3.nearest_rate(rate, kbps)
    return ogg.opus_rate(rate) if audio == "opus" else rate


def write_audio(
    file: BinaryIO, pcm: Pcm, audio: ExportFormat, rate: int, kbps: int | None = None
) -> None:
    with audio_writer(file, audio, rate, len(pcm), kbps) as write:
        write(pcm)


@contextmanager
def audio_writer(
    file: BinaryIO, audio: ExportFormat, rate: int, max_samples: int, kbps: int | None = None
) -> Iterator[Callable[[Pcm], None]]:
    """Yield a function that encodes samples into the file, while its caller fetches the next.

    Any failed write raises OSError.
    """
    output = _CheckedFile(file)
    # libsndfile calls back into Python to write. On the main thread, Ctrl-C would be raised inside
    # such a call, where it would be lost along with the bytes.
    thread = ThreadPoolExecutor(1)
    encoding = thread.submit(lambda: None)  # the piece before

    def encode(pcm: Pcm) -> None:
        for start in range(0, len(pcm), BLOCK):
            sound.write(pcm[start : start + BLOCK])
            output.check()

    def write(pcm: Pcm) -> None:
        nonlocal encoding
        encoding.result()
        encoding = thread.submit(encode, pcm.copy())

    with thread:
        sound = thread.submit(_open, output, audio, rate, max_samples, kbps).result()
        try:
            yield write
            encoding.result()
        finally:
            thread.submit(sound.close).result()
    output.check()


def _open(file: Any, audio: ExportFormat, rate: int, max_samples: int, kbps: int | None) -> Any:
    if audio == "mp3":  # libsndfile has LAME too, but at a setting that is four times as slow
        from pedalboard.io import AudioFile

        return AudioFile(file, "w", rate, 1, format=audio, quality=kbps or mp3.KBPS)
    return soundfile.SoundFile(file, "w", rate, 1, **_encoding(audio, rate, max_samples, kbps))


def _encoding(audio: ExportFormat, rate: int, max_samples: int, kbps: int | None) -> dict[str, Any]:
    if audio == "ogg":
        return {"format": audio, "compression_level": ogg.vorbis_level(rate, kbps)}
    if audio == "opus":
        return {"format": "ogg", "subtype": "opus", "compression_level": ogg.opus_level(kbps)}
    # RF64 is WAV with 64-bit sizes.
    return {"format": "RF64" if audio == "wav" and max_samples > WAV_MAX_SAMPLES else audio}


class _CheckedFile:
    """Keeps a file's errors until `check` is called.

    libsndfile ignores some failed writes, and an exception cannot pass through its callbacks.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._error: OSError | None = None
        self.tell, self.seekable = file.tell, file.seekable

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
