"""An audiobook in one file, which FFmpeg encodes and then puts in its container."""

import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from takesmith.engine.take import Pcm
from takesmith.errors import InputError
from takesmith.export.contents import Contents
from takesmith.ffmpeg import find_ffmpeg, running_ffmpeg
from takesmith.script.source import Source

KBPS = 64
AAC = "-f s16le -ar {rate} -ac 1 -i - -c:a aac -aac_coder fast -b:a {kbps}k -f adts -"
ENCODER_DELAY = 1024  # the samples that FFmpeg's AAC encoder puts first
MAX_NERO_CHAPTERS = 255  # in Nero's list; the chapter track has no such limit
AUDIOBOOK = 2  # the media kind in iTunes' tags
PNG, JPEG = b"\x89PNG", b"\xff\xd8\xff"


class ChapterMark(NamedTuple):
    start_ms: int
    title: str


class Tags(NamedTuple):
    title: str
    author: str | None
    cover: bytes | None  # JPEG or PNG


def book_tags(contents: Contents) -> Tags:
    """What the user gave, or else what the book says. Its cover is used if it is JPEG or PNG."""
    options, book = contents.options, contents.book
    cover = Source(options.cover).data if options.cover else book.cover
    if cover and not _is_image(cover):
        if options.cover:
            raise InputError(f"The cover {options.cover} is not a JPEG or PNG image")
        cover = None
    title = options.title or book.title or PurePath(contents.name).stem or "Audiobook"
    return Tags(title, options.author or book.author, cover)


def _is_image(cover: bytes) -> bool:
    """A damaged image would stop FFmpeg only once the whole book had been encoded."""
    command = [find_ffmpeg(), "-i", "-", "-f", "null", "-"]
    return (
        cover.startswith((PNG, JPEG))
        and subprocess.run(command, input=cover, capture_output=True).returncode == 0
    )


@contextmanager
def m4b_writer(
    path: Path, rate: int, kbps: int | None, chapters: Sequence[ChapterMark], tags: Tags
) -> Iterator[Callable[[Pcm], None]]:
    """Yield a function that encodes samples. `chapters` may be filled in until the file ends.

    The muxer needs the chapters first, so the audio waits in a nameless file beside the book.
    """
    path, samples = path.absolute(), 0
    encode = AAC.format(rate=rate, kbps=kbps or KBPS).split()

    def write(pcm: Pcm) -> None:
        nonlocal samples
        samples += len(pcm)
        encoder.stdin.write(pcm.astype("<i2").tobytes())

    with tempfile.TemporaryFile(dir=path.parent) as aac:
        with running_ffmpeg(*encode, stdin=subprocess.PIPE, stdout=aac) as encoder:
            yield write
        aac.seek(0)
        _mux(aac, rate, round(samples * 1000 / rate), chapters, tags, path)


def _mux(
    aac: IO[bytes],
    rate: int,
    length_ms: int,
    chapters: Sequence[ChapterMark],
    tags: Tags,
    path: Path,
) -> None:
    # The offset becomes an edit list, by which players skip the encoder's delay.
    inputs = f"-itsoffset {-ENCODER_DELAY / rate:.6f} -f aac -i - -f ffmetadata -i tags"
    # A player that knows only Nero's list would take its first chapters for all of them.
    flags = "+faststart" + "+disable_chpl" * (len(chapters) > MAX_NERO_CHAPTERS)
    output = f"-map 0 -map_metadata 1 -map_chapters 1 -c copy -f ipod -movflags {flags}"
    # FFmpeg 9 times chapters in the audio's time base. In that of ADTS, minutes overflow 32 bits.
    output += " -time_base:a 1/1000"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tags").write_bytes("".join(_metadata(tags, chapters, length_ms)).encode())
        if tags.cover:
            name = "cover.png" if tags.cover.startswith(PNG) else "cover.jpg"
            Path(folder, name).write_bytes(tags.cover)
            inputs += f" -i {name} -map 2 -disposition:v attached_pic"
        options = [*inputs.split(), *output.split(), "-brand", "M4B ", "-y", f"file:{path}"]
        with running_ffmpeg(*options, stdin=aac, cwd=folder):
            pass


def _metadata(tags: Tags, chapters: Sequence[ChapterMark], length_ms: int) -> Iterator[str]:
    """The rows of an ffmetadata file."""
    title, author = _escaped(tags.title), _escaped(tags.author or "")
    yield f";FFMETADATA1\ntitle={title}\nalbum={title}\ngenre=Audiobook\nmedia_type={AUDIOBOOK}\n"
    yield f"artist={author}\nalbum_artist={author}\n"
    ends = [*(chapter.start_ms for chapter in chapters[1:]), length_ms]
    for (start, name), end in zip(chapters, ends, strict=True):
        yield f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={end}\ntitle={_escaped(name)}\n"


def _escaped(text: str) -> str:
    """FFmpeg takes even an escaped backslash at the end of a row to continue it, so add a space."""
    return re.sub(r"[=;#\\\n\r\0]", r"\\\g<0>", text) + " " * text.endswith("\\")
