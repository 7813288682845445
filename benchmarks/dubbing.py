"""Dub made-up films and measure the result: `dubbing.py SUBTITLES [OPTIONS OF RENDER]`.

A film's sound is noise above 13 kHz that swells by 20 dB, and no voice reaches past 12 kHz. So two
filters can take the dubbed track apart again. Nothing here is imported from Takesmith.

`dubbing.py --minutes 12 120` takes the peak memory of dubbing films of those lengths.
"""

import csv
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.signal import butter, sosfilt

RATE, FRAME = 48_000, 240
FRAME_S = FRAME / RATE
ONSET_DB = 30  # speech starts where it first comes this close to its line's loudest frame
TAKESMITH = (sys.executable, "-m", "takesmith")
# The channels, and by how many seconds the picture and the sound start late.
FILMS = {
    "stereo.mp4": (2, 0, 0),
    "stereo.mkv": (2, 0, 0),
    "surround.mp4": (6, 0, 0),
    "surround.mkv": (6, 0, 0),
    "silent.mp4": (0, 0, 0),
    "late-sound.mp4": (2, 0, 0.7),
    "late-picture.mkv": (2, 0.7, 0),
}


def output(command: str, *more: object, stdin: bytes | None = None) -> bytes:
    arguments = [*command.split(), *map(str, more)]
    return subprocess.run(arguments, input=stdin, check=True, stdout=subprocess.PIPE).stdout


def make_film(path: Path, seconds: int, channels: int, picture_s: float, sound_s: float) -> None:
    noise = np.random.default_rng(0).normal(0, 0.5, (channels or 1, seconds * RATE))
    noise = sosfilt(butter(8, (13_500, 15_000), "bandpass", fs=RATE, output="sos"), noise)
    noise *= 10 ** (np.sin(np.arange(seconds * RATE) / RATE) / 2 - 0.5)
    picture = f"-itsoffset {picture_s} -f lavfi -i color=size=32x32:rate=25:duration={seconds}"
    sound = f"-itsoffset {sound_s} -f f32le -ar {RATE} -ac {channels} -i -" * bool(channels)
    codec = "ac3" if channels > 2 else "aac -aac_coder fast -b:a 192k"
    samples = noise.T.astype("<f4").tobytes()
    output(f"ffmpeg -v error {picture} {sound} -c:v mpeg4 -c:a {codec}", path, stdin=samples)


def probe(path: Path, entry: str) -> float:
    return float(
        output(f"ffprobe -v error -select_streams v -of csv=p=0 -show_entries {entry}", path)
    )


def band_powers(path: Path, channels: int) -> list[np.ndarray]:
    """Of the speech and of what is under it, frame by frame, summed over the channels."""
    decode = f"-map 0:a:0 -af aresample=first_pts=0 -ar {RATE} -f f32le -".split()
    audio = np.frombuffer(output("ffmpeg -v error -copyts -i", path, *decode), "<f4")
    audio = audio[: len(audio) // (FRAME * channels) * FRAME * channels].reshape(-1, channels)
    filters = (("lowpass", 11_000), ("highpass", 12_500))
    bands = (sosfilt(butter(16, hz, kind, fs=RATE, output="sos"), audio.T) for kind, hz in filters)
    return [np.square(band).sum(axis=0).reshape(-1, FRAME).mean(axis=1) for band in bands]


def measure(subtitles: Path, film: Path, out: Path, channels: int) -> str:
    """Times count from the picture. A line that an overrun holds back has no cue to start on."""
    dubbed = out / f"{subtitles.stem}{film.suffix}"
    speech, under = band_powers(dubbed, channels or 2)
    shift_s = probe(dubbed, "stream=start_time") - probe(film, "stream=start_time")
    cues, late_ms, leads_db = cue_times(subtitles)[:, 0], [], []
    with (out / f"{subtitles.stem}.manifest.csv").open(encoding="utf-8") as manifest:
        spans = [(float(r["start_s"]), float(r["duration_s"])) for r in csv.DictReader(manifest)]
    free_s = 0.0
    for start_s, duration_s in spans:
        edges = max(free_s, start_s - 0.2), start_s, start_s + duration_s
        before, first, last = (round((edge + shift_s) / FRAME_S) for edge in edges)
        leads_db.append(10 * np.log10(speech[first:last].mean() / under[first:last].mean()))
        cue_s = cues[np.abs(cues - start_s).argmin()]
        if abs(cue_s - start_s) < 0.001:
            heard = speech[before:last] > speech[first:last].max() / 10 ** (ONSET_DB / 10)
            late_ms.append(1000 * ((before + heard.argmax()) * FRAME_S - shift_s - cue_s))
        free_s = start_s + duration_s
    pictures = {
        output("ffmpeg -v error -i", f, *"-map v -c copy -f md5 -".split()) for f in (film, dubbed)
    }
    longer_s = probe(dubbed, "format=duration") - probe(film, "format=duration")
    return (
        f"{len(late_ms)} of {len(spans)} lines on a cue, starting {min(late_ms):.0f} to "
        f"{max(late_ms):.0f} ms after it (median {np.median(late_ms):.0f}); at least "
        f"{min(leads_db):.1f} dB above the rest; {1000 * longer_s:.0f} ms longer; "
        f"picture {'copied' if len(pictures) == 1 else 'changed'}"
    )


def cue_times(subtitles: Path) -> np.ndarray:
    rows = [row for row in subtitles.read_text("utf-8").splitlines() if "-->" in row]
    clocks = [re.findall(r"(\d+):(\d+):(\d+)[.,](\d+)", row) for row in rows]
    return np.array(clocks, float) @ (3600, 60, 1, 0.001)


def dub(subtitles: Path, film: Path, out: Path, *options: str) -> str:
    """Returns what it cost, FFmpeg included. The peak is that of the largest process."""
    command = [*TAKESMITH, "render", subtitles, "--video", film, "--out", out, *options]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB"


def long_film(folder: Path, minutes: int) -> str:
    """It has a tone for its sound, and the same line every ten seconds, which is rendered first."""
    subtitles, film = folder / f"{minutes}.srt", folder / f"{minutes}.mkv"
    clocks = [
        f"{s // 3600:02}:{s // 60 % 60:02}:{s % 60 // 10}" for s in range(0, minutes * 60, 10)
    ]
    subtitles.write_text("".join(f"{c}1,000 --> {c}4,000\nThe ferry is late.\n\n" for c in clocks))
    inputs = "-f lavfi -i color=size=32x32:rate=1 -f lavfi -i sine=sample_rate=8000"
    output(f"ffmpeg -v error {inputs} -t {minutes * 60} -c:v mpeg4 -c:a flac", film)
    settings = "--method", "single", "--recogniser", "none", "--rate", "16000", "--audio", "flac"
    output("", *TAKESMITH, "render", subtitles, "--join", "--out", folder / "first", *settings)
    return dub(subtitles, film, folder / "out", *settings)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1] == "--minutes":
            for length in map(int, sys.argv[2:]):
                print(f"{length} minutes: {long_film(Path(scratch), length)}", flush=True)
            sys.exit()
        script = Path(sys.argv[1])
        for name, (count, *delays) in FILMS.items():
            source, target = Path(scratch, name), Path(scratch, f"{name}.out")
            make_film(source, int(cue_times(script).max()) + 3, count, *delays)
            dub(script, source, target, *sys.argv[2:])
            print(f"{name}: {measure(script, source, target, count)}", flush=True)
