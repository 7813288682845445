"""A video with the dub as its first sound track. FFmpeg decodes, encodes and copies."""

import re
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import numpy as np

from takesmith.db.database import Database
from takesmith.db.orders import digest
from takesmith.engine.audio import Samples, from_pcm
from takesmith.engine.audio.levels import levels
from takesmith.errors import InputError
from takesmith.export.audio_files import file_rate
from takesmith.export.ducking import Frames, Mixer
from takesmith.export.entries import ExportLine
from takesmith.export.folder import Folder, checksum
from takesmith.export.options import ExportOptions
from takesmith.export.record import Placement, RecordedFile
from takesmith.export.snapshot import Snapshot
from takesmith.ffmpeg import running_ffmpeg
from takesmith.script.video import (
    MUXERS,
    Track,
    Video,
    as_input,
    is_matroska,
    language_tag,
    open_video,
)

RATE = 48_000
MAX_HOLD_S = 2  # how long the film stays down after a line that is shorter than its cue
RISE_DB, RISE_FRAME_S, MAX_RISE_S = 30, 0.005, 0.025
LAYOUTS = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}
KBPS = {1: 96, 2: 192, 6: 384, 8: 512}


def check_video(path: Path, target: Path) -> None:
    """Refuse, before anything is rendered, a video that cannot be dubbed into this file."""
    if not open_video(path).of_kind("Video"):
        raise InputError(f"{path} has no picture")
    if target.exists() and target.samefile(path):
        raise InputError(f"The dub would replace {path} itself. Choose another --out or --name.")


def write_dub(
    db: Database,
    snapshot: Snapshot,
    folder: Folder,
    options: ExportOptions,
    audio: RecordedFile,
    name: str,
    on_line: Callable[[], object],
) -> list[str]:
    """Write the video unless it is up to date, with each take where it is in the joined `audio`.

    Returns the ids of the lines that the video ends too soon for.
    """
    assert options.video
    video, lines = open_video(options.video), [x for x in snapshot.by_cue() if x.ready]
    placements = [line.placement for line in audio.lines if line.placement]
    placed, length_s = list(zip(lines, placements, strict=True)), _length_s(video)
    entry = snapshot.entry(name)
    entry.recipe = digest([audio.recipe, audio.sha256, checksum(video.path, name)])
    if not folder.reuse(entry):
        with folder.write(entry) as file:
            _dub(db, placed, video, length_s, options, Path(file.name), on_line)
    return [line.line for line, at in placed if (at.start_s or 0) + at.duration_s > length_s]


def _dub(
    db: Database,
    placed: Sequence[tuple[ExportLine, Placement]],
    video: Video,
    length_s: float,
    options: ExportOptions,
    path: Path,
    on_line: Callable[[], object],
) -> None:
    sounds = video.of_kind("Audio")
    rate = file_rate("opus" if is_matroska(video.path) else "m4b", options.rate or RATE)
    channels, total = _channels(sounds[0]) if sounds else 2, round(length_s * rate)
    lossless = options.model_copy(update={"audio": "wav"})
    with (
        _decoding(video, rate, channels) as read,
        _muxing(video, rate, channels, placed[0][0].language, path) as write,
    ):
        mixer = Mixer(rate, channels, read, write)
        for line, at in placed:
            start_s = at.start_s or 0
            if start_s < length_s:
                until_s = min(line.cue_end_s or 0, start_s + at.duration_s + MAX_HOLD_S)
                speech = from_pcm(line.finished(db, rate, lossless).pcm)
                start = max(0, round((start_s - _rise_s(speech, rate)) * rate))
                mixer.add(speech[: total - start], start, round(until_s * rate))
            on_line()
        mixer.flush(total)


def _rise_s(speech: Samples, rate: int) -> float:
    """How early to start a line that opens softly, as with an h, so that it is heard on its cue."""
    level = levels(speech, rate, RISE_FRAME_S)
    is_heard = level > level.max(initial=-np.inf) - RISE_DB
    return min(MAX_RISE_S, RISE_FRAME_S * int(is_heard.argmax())) if is_heard.any() else 0


def _channels(sound: Track) -> int:
    """Those of the usual layout that is nearest to the track's, such as 5.1 for `quad`."""
    layout = re.search(r" Hz, (mono|quad|\d+)?", sound.details)
    name = (layout and layout[1]) or "2"
    main = {"mono": 1, "quad": 4}.get(name) or int(name)
    return main if main <= 2 else 6 if main <= 6 else 8


def _length_s(video: Video) -> float:
    """Where the last packet of picture or sound ends. The length in a header may be missing."""
    options = "-map 0:V -map 0:a? -c copy -f framecrc -".split()
    bases: list[Fraction] = []
    ends: dict[int, int] = {}
    with running_ffmpeg("-nostdin", *as_input(video.path), *options, stdout=subprocess.PIPE) as run:
        for row in run.stdout:
            if row.startswith(b"#tb "):
                bases.append(Fraction(row.split()[-1].decode()))
            elif not row.startswith(b"#"):
                track, _, pts, duration = map(int, row.split(b",")[:4])
                ends[track] = max(ends.get(track, 0), pts + duration)
    return float(max((end * bases[track] for track, end in ends.items()), default=0))


@contextmanager
def _decoding(video: Video, rate: int, channels: int) -> Iterator[Callable[[int], Frames]]:
    """Yield a function that reads the film's sound, with silence wherever it has none."""
    if not (sounds := video.of_kind("Audio")):
        yield lambda size: np.zeros((size, channels), np.float32)
        return

    def read(size: int) -> Frames:
        frames = np.zeros((size, channels), "<f4")
        decoder.stdout.readinto(frames)
        return frames

    # Raw samples have no timestamps, so a late start or a gap must be filled in.
    filters = f"aresample={rate}:async=1:min_hard_comp=0.02:first_pts=0"
    filters += f",aformat=channel_layouts={LAYOUTS[channels]}"
    output = f"-map 0:{sounds[0].number} -af {filters} -f f32le -".split()
    with running_ffmpeg(
        "-nostdin", *as_input(video.path), *output, stdout=subprocess.PIPE
    ) as decoder:
        yield read


@contextmanager
def _muxing(
    video: Video, rate: int, channels: int, language: str, path: Path
) -> Iterator[Callable[[Frames], None]]:
    """Yield a function that encodes the dub. The picture and the other tracks are copied."""
    sounds, muxer = video.of_kind("Audio"), MUXERS[video.path.suffix.lower()]
    # In Matroska, older releases of FFmpeg cannot hide the 21 ms by which AAC starts late.
    codec = "libopus" if is_matroska(video.path) else "aac -aac_coder fast -movflags +faststart"
    options = [
        f"-f f32le -ar {rate} -channel_layout {LAYOUTS[channels]} -i pipe: -map 0:V -map 1",
        *(f"-map 0:{track.number}" for track in sounds),
        f"-map 0:s? -map 0:t? -c copy -c:a:0 {codec} -b:a:0 {KBPS[channels]}k",
        f"-metadata:s:a:0 language={language_tag(language)} -disposition:a:0 default+dub",
        "-metadata:s:a:0 title=Dub -metadata:s:a:0 handler_name=Dub",
        *(f"-disposition:a:{number} -default" for number in range(1, len(sounds) + 1)),
        f"-fflags +bitexact -f {muxer}",
    ]
    command = *as_input(video.path), *" ".join(options).split(), "-y", f"file:{path.absolute()}"
    with running_ffmpeg(*command, stdin=subprocess.PIPE) as encoder:
        yield lambda frames: encoder.stdin.write(frames.astype("<f4", copy=False).data)
