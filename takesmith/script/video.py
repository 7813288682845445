"""A video file on this machine, and its tracks."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from takesmith.engine.text.alphabets import primary_language
from takesmith.errors import InputError
from takesmith.ffmpeg import find_ffmpeg

MUXERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska", ".webm": "webm"}

# Containers tag a track with one of its language's codes from ISO 639-2. The first is written.
_TAGS = {
    code: tags
    for code, *tags in map(
        str.split,
        "ar ara, bg bul, bn ben, ca cat, cs ces cze, cy cym wel, da dan, de deu ger, el ell gre, "
        "en eng, es spa, et est, eu eus baq, fa fas per, fi fin, fr fra fre, he heb, hi hin, "
        "hr hrv, hu hun, hy hye arm, id ind, is isl ice, it ita, ja jpn, ka kat geo, kk kaz, "
        "ko kor, ku kur, lb ltz, lt lit, lv lav, ml mal, mr mar, mt mlt, ne nep, nl nld dut, "
        "no nor nob, pl pol, pt por, ro ron rum, ru rus, sk slk slo, sl slv, sq sqi alb, sr srp, "
        "sv swe, sw swa, te tel, th tha, tr tur, uk ukr, ur urd, vi vie, zh zho chi".split(","),
    )
}
_CODES = {tag: code for code, tags in _TAGS.items() for tag in tags}
_STREAM = re.compile(r"^ {2,4}Stream #0:(\d+)(?:\[\w+\])?(?:\((.*?)\))?: (\w+): (\w+)(.*)", re.M)


class Track(NamedTuple):
    number: int
    language: str  # such as de; empty if it is not stated
    kind: str  # Video, Audio, Subtitle...
    codec: str
    details: str  # as FFmpeg lists them

    def is_marked(self, disposition: str) -> bool:
        return f"({disposition})" in self.details


@dataclass(frozen=True)
class Video:
    path: Path
    tracks: list[Track]

    def of_kind(self, kind: str) -> list[Track]:
        """The track that a player would start with comes first."""
        found = (t for t in self.tracks if t.kind == kind and not t.is_marked("attached pic"))
        return sorted(found, key=lambda track: not track.is_marked("default"))


def is_video(path: Path) -> bool:
    return path.suffix.lower() in MUXERS


def is_matroska(path: Path) -> bool:
    return path.suffix.lower() in (".mkv", ".webm")


def language_tag(language: str) -> str:
    return _TAGS.get(primary_language(language), ["und"])[0]


def as_input(path: Path) -> list[str]:
    """FFmpeg's options for reading this one file, and nothing that its name or contents point to.

    Left to guess the format, it would follow a playlist that is named like a video.
    """
    demuxer = "matroska" if is_matroska(path) else "mov"
    # As in a player, a damaged packet or a timestamp that is out of order is passed over.
    return [
        *f"-noxerror -protocol_whitelist file -f {demuxer} -i".split(),
        f"file:{path.absolute()}",
    ]


def open_video(path: Path) -> Video:
    if not path.is_file():
        raise InputError(f"The video {path} is not a file on this machine")
    if not is_video(path):
        raise InputError(f"The video {path} must be one of {', '.join(MUXERS)}; convert it")
    # Not every FFmpeg comes with ffprobe. Given no output, it lists the tracks and stops.
    command = [find_ffmpeg(), "-hide_banner", "-nostdin", *as_input(path)]
    listing = subprocess.run(command, capture_output=True).stderr.decode(errors="replace")
    tracks = [
        Track(int(number), _CODES.get(tag, "" if tag == "und" else tag), kind, codec, details)
        for number, tag, kind, codec, details in _STREAM.findall(listing)
        if codec != "none"  # FFmpeg can neither decode nor copy what it does not know
    ]
    if not tracks:
        raise InputError(f"{path} is damaged, or is not the {path.suffix} video that its name says")
    return Video(path, tracks)
