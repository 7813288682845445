"""The subtitles inside a video, which FFmpeg hands to the usual readers."""

import subprocess
from collections.abc import Iterator

from takesmith.engine.text.alphabets import primary_language
from takesmith.ffmpeg import running_ffmpeg
from takesmith.script.formats.subtitles import read_ass, read_subtitles
from takesmith.script.source import MAX_BYTES, Row, Source
from takesmith.script.video import Track, as_input, open_video

# By codec: the format that it is taken out in, and how. A copy keeps the speakers' names.
_TEXT_CODECS = {
    "subrip": ("srt", "copy"),
    "webvtt": ("webvtt", "copy"),
    "ass": ("ass", "copy"),
    "mov_text": ("srt", "text"),
}


def read_embedded(source: Source) -> Iterator[Row]:
    track = _choose_track(source)
    kind, codec = _TEXT_CODECS[track.codec]
    output = f"-map 0:{track.number} -c:s {codec} -fs {MAX_BYTES + 1} -f {kind} -".split()
    with (
        source.reading_as("a video with subtitles"),
        running_ffmpeg("-nostdin", *as_input(source.path), *output, stdout=subprocess.PIPE) as run,
    ):
        source.data = run.stdout.read()
    if len(source.data) > MAX_BYTES:
        raise source.refusal(f"has more than {MAX_BYTES >> 20} MiB of subtitles")
    return read_ass(source) if kind == "ass" else read_subtitles(source)


def _choose_track(source: Source) -> Track:
    """Forced subtitles hold only the signs and the foreign lines, so they are the last choice."""
    subtitles = open_video(source.path).of_kind("Subtitle")
    tracks = [track for track in subtitles if track.codec in _TEXT_CODECS]
    if not tracks:
        lack = "has subtitles only as pictures" if subtitles else "has no subtitles"
        raise source.refusal(f"{lack}; give a subtitle file as the script, and this as --video")
    languages = list(dict.fromkeys(track.language for track in tracks))
    offered = ", ".join(language or "an unstated language" for language in languages)
    if source.language:
        wanted = primary_language(source.language)
        tracks = [t for t in tracks if t.language == (wanted if wanted in languages else "")]
        if not tracks:
            raise source.refusal(f"has no subtitles in {source.language}, only in {offered}")
    elif len(languages) > 1:
        raise source.refusal(f"has subtitles in {offered}; choose with --language")
    track = min(tracks, key=lambda track: track.is_marked("forced"))
    if len(tracks) > 1:
        source.report.note(
            str(source.path), f"read track {track.number}, of {len(tracks)} that fit"
        )
    return track
