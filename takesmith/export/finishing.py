"""From a raw take to the samples that ship: rate, trimming, fades and loudness."""

from dataclasses import dataclass

import numpy as np

from takesmith.engine.audio import Samples, from_pcm, resample, to_pcm
from takesmith.engine.take import Pcm
from takesmith.engine.text import Pause, read
from takesmith.export.mp3 import ENCODER_GAIN
from takesmith.export.options import ExportOptions

SILENCE = 10 ** (-45 / 20)  # relative to the loudest frame
TRIM_FRAME_S = 0.01
TRIM_MARGIN_FRAMES = 3  # spares breaths and the soft edges of consonants
QUIET_LU = 0.5  # a take that stays this far under the target is flagged


@dataclass(frozen=True)
class Finished:
    pcm: Pcm
    flags: tuple[str, ...] = ()


def finish(
    pcm: Pcm, rate: int, new_rate: int, text: str, options: ExportOptions, level_db: float = 0
) -> Finished:
    """`level_db` is the take's directed level, which counts from the loudness target."""
    if rate == new_rate and not (options.trim or options.fade_ms or options.lufs):
        return Finished(pcm)
    audio = from_pcm(pcm)
    if rate != new_rate:
        audio = resample(audio, rate, new_rate)
    if options.trim:
        audio = trim(audio, new_rate, text)
    audio = fade(audio, options.fade_ms * new_rate // 1000)
    if options.lufs is None:
        return Finished(to_pcm(audio))

    from takesmith.export.loudness import normalise  # SciPy is slow to import

    audio, reached = normalise(audio, new_rate, options.lufs + level_db)
    if options.audio_format == "mp3":
        audio = audio / ENCODER_GAIN
    # A shout often has no room for all of its level, and is not quiet for that.
    is_quiet = reached < options.lufs + min(0, level_db) - QUIET_LU
    return Finished(to_pcm(audio), ("quiet",) if is_quiet else ())


def trim(audio: Samples, rate: int, text: str) -> Samples:
    """Cut the silence from each end at which the text does not ask for a pause."""
    size = int(TRIM_FRAME_S * rate)
    frames = np.pad(audio, (0, size - len(audio) % size)).reshape(-1, size)
    levels = np.linalg.norm(frames, axis=1)
    heard = np.flatnonzero(levels >= SILENCE * levels.max())
    parts = read(text).parts if "pause" in text.lower() else [None]
    first = 0 if isinstance(parts[0], Pause) else max(0, heard[0] - TRIM_MARGIN_FRAMES)
    last = len(frames) if isinstance(parts[-1], Pause) else heard[-1] + TRIM_MARGIN_FRAMES
    return audio[first * size : (last + 1) * size]


def fade(audio: Samples, samples: int) -> Samples:
    """Fade in and out, over at most half of the clip each."""
    ramp = np.linspace(0, 1, min(samples, len(audio) // 2), endpoint=False, dtype=np.float32)
    middle = np.ones(len(audio) - 2 * len(ramp), np.float32)
    return audio * np.concatenate([ramp, middle, ramp[::-1]])
