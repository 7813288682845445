"""The MP4 container of an M4B: one AAC track, its chapters, its tags and a cover.

FFmpeg's muxer keeps some 60 bytes for every frame until the file ends, which is about 100 MB for a
20-hour book. This one spools four bytes a frame to disk. The boxes are those of ISO/IEC 14496-12.
"""

import shutil
import struct
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, NamedTuple

FRAME_SAMPLES = 1024
FRAMES_PER_CHUNK = 512
MAX_LISTED_CHAPTERS = 255  # in Nero's list; the chapter track has no such limit
MS = 1000  # the timescale of the movie and of the chapter track

_RATES = (96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000)  # by their index in AAC
_MATRIX = struct.pack(">9i", 1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)
_UNDETERMINED = 0x55C4  # the language code "und"
_AUDIOBOOK = 2  # the media kind in iTunes' tags
_AUDIO_TRACK, _CHAPTER_TRACK = 1, 2

# A box is a list of pieces, so that the table of frame sizes can stay on disk until it is written.
Piece = bytes | IO[bytes]
Box = list[Piece]


class Chapter(NamedTuple):
    start_ms: int
    title: str


class Tags(NamedTuple):
    title: str
    author: str | None
    cover: bytes | None  # JPEG or PNG


class Mp4Writer:
    """Call `add_frames` once, and then `finish`."""

    def __init__(self, file: IO[bytes], rate: int, kbps: int) -> None:
        self._file, self._rate, self._kbps = file, rate, kbps
        self._sizes = tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it)
        self._chunks: list[int] = []  # where each starts in the file
        self._frames = 0
        self._write(_box(b"ftyp", b"M4B ", _numbers(0), b"M4B M4A mp42isom"))
        self._data_start = file.tell()
        file.write(bytes(16))  # the header of the media data, whose size is not known yet

    def close(self) -> None:
        self._sizes.close()

    def add_frames(self, frames: Iterator[bytes]) -> None:
        while chunk := list(islice(frames, FRAMES_PER_CHUNK)):
            self._chunks.append(self._file.tell())
            self._file.writelines(chunk)
            self._sizes.write(_numbers(*map(len, chunk)))
            self._frames += len(chunk)

    def finish(self, samples: int, delay: int, chapters: Sequence[Chapter], tags: Tags) -> None:
        """`delay` is the number of samples that the encoder put before the audio."""
        length_ms = round(samples * MS / self._rate)
        chapter_track = self._chapter_track(chapters, length_ms)
        end = self._file.tell()
        self._file.seek(self._data_start)
        self._file.write(struct.pack(">I4sQ", 1, b"mdat", end - self._data_start))
        self._file.seek(end)
        header = _numbers(0, 0, 0, MS, length_ms, 1 << 16, 1 << 24, 0, 0) + _MATRIX + bytes(24)
        movie = _box(
            b"moov",
            _box(b"mvhd", header, _numbers(_CHAPTER_TRACK + 1)),
            self._audio_track(length_ms, delay),
            chapter_track,
            _box(b"udta", _nero_chapters(chapters), _metadata(tags)),
        )
        self._write(movie)

    def _audio_track(self, length_ms: int, delay: int) -> Box:
        last_chunk = (self._frames - 1) % FRAMES_PER_CHUNK + 1
        runs = [(1, FRAMES_PER_CHUNK, 1)] * (len(self._chunks) > 1)
        table = _box(
            b"stbl",
            _box(b"stsd", _numbers(0, 1), self._aac_description()),
            _table(b"stts", [(self._frames, FRAME_SAMPLES)]),
            _table(b"stsc", [*runs, (len(self._chunks), last_chunk, 1)]),
            _box(b"stsz", _numbers(0, 0, self._frames), self._sizes),
            _chunk_offsets(self._chunks),
        )
        media_header = _box(b"smhd", bytes(8))
        return _box(
            b"trak",
            _track_header(_AUDIO_TRACK, length_ms),
            _box(b"edts", _table(b"elst", [(length_ms, delay, 1 << 16)])),
            _box(b"tref", _box(b"chap", _numbers(_CHAPTER_TRACK))),
            _media(b"soun", self._rate, self._frames * FRAME_SAMPLES, media_header, table),
        )

    def _aac_description(self) -> Box:
        """Mono AAC-LC, in the descriptors of ISO/IEC 14496-1."""
        config = struct.pack(">H", 2 << 11 | _RATES.index(self._rate) << 7 | 1 << 3)
        bits = self._kbps * 1000
        decoder = b"\x40\x15\x00\x03\x00" + _numbers(bits, bits) + _descriptor(5, config)
        stream = _descriptor(3, bytes(3) + _descriptor(4, decoder) + _descriptor(6, b"\x02"))
        entry = struct.pack(">6xH8xHH4xI", 1, 1, 16, self._rate << 16)
        return _box(b"mp4a", entry, _box(b"esds", _numbers(0), stream))

    def _chapter_track(self, chapters: Sequence[Chapter], length_ms: int) -> Box:
        """QuickTime's chapters, which are the samples of a text track. Writes those samples."""
        titles = [chapter.title.encode() for chapter in chapters]
        encoding = struct.pack(">I4sI", 12, b"encd", 0x100)  # UTF-8
        samples = [struct.pack(">H", len(title)) + title + encoding for title in titles]
        offset = self._file.tell()
        self._file.writelines(samples)
        ends = [*(chapter.start_ms for chapter in chapters[1:]), length_ms]
        lengths = [(1, end - chapter.start_ms) for chapter, end in zip(chapters, ends, strict=True)]
        table = _box(
            b"stbl",
            _box(b"stsd", _numbers(0, 1), _box(b"text", struct.pack(">6xHII36x", 1, 1, 1))),
            _table(b"stts", lengths),
            _table(b"stsc", [(1, len(samples), 1)]),
            _box(b"stsz", _numbers(0, 0, len(samples), *map(len, samples))),
            _chunk_offsets([offset]),
        )
        mode = _box(b"gmin", struct.pack(">I6H", 0, 0x40, 0x8000, 0x8000, 0x8000, 0, 0))
        media_header = _box(b"gmhd", mode, _box(b"text", _MATRIX))
        media = _media(b"text", MS, length_ms, media_header, table)
        return _box(b"trak", _track_header(_CHAPTER_TRACK, length_ms), media)

    def _write(self, box: Box) -> None:
        for piece in box:
            if isinstance(piece, bytes):
                self._file.write(piece)
            else:
                piece.seek(0)
                shutil.copyfileobj(piece, self._file)


def _track_header(track: int, length_ms: int) -> Box:
    """The chapter track is not enabled, or players would show it as subtitles."""
    flags, volume = (3, 1 << 24) if track == _AUDIO_TRACK else (2, 0)
    return _box(
        b"tkhd", _numbers(flags, 0, 0, track, 0, length_ms, 0, 0, 0, volume), _MATRIX, bytes(8)
    )


def _media(kind: bytes, timescale: int, length: int, header: Box, table: Box) -> Box:
    # Version 1 has 64-bit times. A book of 28 hours at 44,100 Hz needs them.
    times = struct.pack(">I16xIQH2x", 1 << 24, timescale, length, _UNDETERMINED)
    in_this_file = _box(b"dinf", _box(b"dref", _numbers(0, 1), _box(b"url ", _numbers(1))))
    information = _box(b"minf", header, in_this_file, table)
    return _box(b"mdia", _box(b"mdhd", times), _handler(kind), information)


def _nero_chapters(chapters: Sequence[Chapter]) -> Box:
    """Some players know only this list. Its times count 100 ns."""
    if len(chapters) > MAX_LISTED_CHAPTERS:
        return []
    titles = [c.title.encode()[:255].decode(errors="ignore").encode() for c in chapters]
    entries = (
        struct.pack(">QB", chapter.start_ms * 10_000, len(title)) + title
        for chapter, title in zip(chapters, titles, strict=True)
    )
    return _box(b"chpl", struct.pack(">I4xB", 1 << 24, len(chapters)), *entries)


def _metadata(tags: Tags) -> Box:
    texts = {b"\xa9nam": tags.title, b"\xa9alb": tags.title, b"\xa9gen": "Audiobook"}
    texts |= dict.fromkeys((b"\xa9ART", b"aART"), tags.author or "")
    items = [_tag(name, 1, text.encode()) for name, text in texts.items() if text]
    items.append(_tag(b"stik", 21, bytes([_AUDIOBOOK])))
    if tags.cover:
        items.append(_tag(b"covr", 14 if tags.cover.startswith(b"\x89PNG") else 13, tags.cover))
    return _box(b"meta", _numbers(0), _handler(b"mdir", b"appl"), _box(b"ilst", *items))


def _tag(name: bytes, data_type: int, value: bytes) -> Box:
    return _box(name, _box(b"data", _numbers(data_type, 0), value))


def _handler(kind: bytes, maker: bytes = bytes(4)) -> Box:
    return _box(b"hdlr", bytes(8), kind, maker, bytes(9))


def _chunk_offsets(offsets: Sequence[int]) -> Box:
    return _box(b"co64", _numbers(0, len(offsets)), struct.pack(f">{len(offsets)}Q", *offsets))


def _table(name: bytes, rows: Sequence[Iterable[int]]) -> Box:
    return _box(name, _numbers(0, len(rows)), *(_numbers(*row) for row in rows))


def _descriptor(tag: int, content: bytes) -> bytes:
    return bytes([tag, len(content)]) + content


def _numbers(*values: int) -> bytes:
    return struct.pack(f">{len(values)}I", *values)


def _box(name: bytes, *contents: Piece | Box) -> Box:
    pieces = [piece for item in contents for piece in (item if isinstance(item, list) else [item])]
    size = sum(len(piece) if isinstance(piece, bytes) else piece.tell() for piece in pieces)
    return [_numbers(8 + size) + name, *pieces]
