"""An audiobook in one file. FFmpeg encodes the AAC, and `mp4` puts it in its container."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import PurePath
from typing import IO

from takesmith import extras
from takesmith.engine.take import Pcm
from takesmith.errors import InputError, TakesmithError
from takesmith.export.contents import Contents
from takesmith.export.mp4 import Chapter, Mp4Writer, Tags
from takesmith.script.source import Source

KBPS = 64
ENCODER_DELAY = 1024  # the samples that FFmpeg's AAC encoder puts first
ADTS_HEADER_BYTES = 7
IMAGE_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG")


def find_ffmpeg() -> str:
    if installed := shutil.which("ffmpeg"):
        return installed
    extras.require(["imageio_ffmpeg"], "M4B", "Or install FFmpeg itself, on the PATH.")
    import imageio_ffmpeg

    return str(imageio_ffmpeg.get_ffmpeg_exe())


def book_tags(contents: Contents) -> Tags:
    """What the user gave, or else what the book says. Its cover is used if it is JPEG or PNG."""
    options, book = contents.options, contents.book
    cover = Source(options.cover).data if options.cover else book.cover
    if cover and not cover.startswith(IMAGE_SIGNATURES):
        if options.cover:
            raise InputError(f"The cover {options.cover} is not a JPEG or PNG image")
        cover = None
    title = options.title or book.title or PurePath(contents.name).stem or "Audiobook"
    return Tags(title, options.author or book.author, cover)


@contextmanager
def m4b_writer(
    file: IO[bytes], rate: int, kbps: int | None, chapters: Sequence[Chapter], tags: Tags
) -> Iterator[Callable[[Pcm], None]]:
    """Yield a function that encodes samples. `chapters` may be filled in until the file ends."""
    samples, kbps = 0, kbps or KBPS

    def write(pcm: Pcm) -> None:
        nonlocal samples
        samples += len(pcm)
        encode(pcm.astype("<i2").tobytes())

    with closing(Mp4Writer(file, rate, kbps)) as container:
        with _aac_encoder(rate, kbps, container.add_frames) as encode:
            yield write
        container.finish(samples, ENCODER_DELAY, chapters, tags)


@contextmanager
def _aac_encoder(
    rate: int, kbps: int, take_frames: Callable[[Iterator[bytes]], None]
) -> Iterator[Callable[[bytes], object]]:
    """`take_frames` runs on a thread, while this one feeds the encoder."""
    options = (
        f"-v error -f s16le -ar {rate} -ac 1 -i - -c:a aac -aac_coder fast -b:a {kbps}k -f adts -"
    )
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            [find_ffmpeg(), *options.split()], stdin=pipe, stdout=pipe, stderr=errors
        ) as ffmpeg,
        ThreadPoolExecutor(1) as thread,
    ):
        assert ffmpeg.stdin and ffmpeg.stdout
        reading = thread.submit(take_frames, _frames(ffmpeg.stdout))
        # If the disk fills up, nothing reads from the encoder any more, and feeding it would hang.
        reading.add_done_callback(lambda done: ffmpeg.kill() if done.exception() else None)
        try:
            yield ffmpeg.stdin.write
        except BrokenPipeError:
            pass  # the cause is raised below
        finally:
            with suppress(BrokenPipeError):
                ffmpeg.stdin.close()
        reading.result()
        if ffmpeg.wait():
            errors.seek(0)
            raise TakesmithError(f"FFmpeg failed: {errors.read(500).decode(errors='replace')}")


def _frames(adts: IO[bytes]) -> Iterator[bytes]:
    """Each frame follows a header, 13 bits of which give the length of both together."""
    while len(header := adts.read(ADTS_HEADER_BYTES)) == ADTS_HEADER_BYTES:
        yield adts.read((int.from_bytes(header[3:6]) >> 5 & 0x1FFF) - ADTS_HEADER_BYTES)
