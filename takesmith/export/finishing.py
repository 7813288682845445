"""From a raw take to the samples that ship: rate, trimming, fades and loudness."""

import io
from dataclasses import dataclass

import numpy as np

from takesmith.engine.audio import Samples, from_pcm, resample, to_pcm
from takesmith.engine.audio.trimming import MARGIN_FRAMES, without_silence
from takesmith.engine.take import Pcm
from takesmith.export.audio_files import file_rate, write_audio
from takesmith.export.mp3 import encoder_gain
from takesmith.export.options import ExportFormat, ExportOptions
from takesmith.export.record import Placement

QUIET_LU = 0.5  # a take that stays this far under the target is flagged


@dataclass(frozen=True)
class Finished:
    pcm: Pcm
    quiet: bool = False  # it falls short of the loudness target
    cut_s: float = 0  # trimmed from its start

    def placed(self, rate: int, start: int | None = None) -> Placement:
        start_s = None if start is None else round(start / rate, 6)
        return Placement(
            start_s=start_s, duration_s=round(len(self.pcm) / rate, 6), quiet=self.quiet
        )


def finish(
    pcm: Pcm, rate: int, new_rate: int, text: str, options: ExportOptions, level_db: float = 0
) -> Finished:
    """`level_db` is the take's directed level, which counts from the loudness target."""
    if rate == new_rate and not (options.trims or options.fade_ms or options.lufs):
        return Finished(pcm)
    audio = from_pcm(pcm)
    if rate != new_rate:
        audio = resample(audio, rate, new_rate)
    lead = 0 if options.video else MARGIN_FRAMES  # a dub's first sound falls on its cue
    kept = without_silence(audio, new_rate, text, lead) if options.trims else slice(0, None)
    cut_s = kept.start / new_rate
    audio = fade(audio[kept], options.fade_ms * new_rate // 1000)
    if options.lufs is None:
        return Finished(to_pcm(audio), False, cut_s)

    from takesmith.export.loudness import normalise  # SciPy is slow to import

    audio, reached = normalise(audio, new_rate, options.lufs + level_db)
    if options.audio_format == "mp3":
        audio = audio / encoder_gain(options.kbps)
    # A shout often has no room for all of its level, and is not quiet for that.
    is_quiet = reached < options.lufs + min(0, level_db) - QUIET_LU
    return Finished(to_pcm(audio), bool(is_quiet), cut_s)


def fade(audio: Samples, samples: int) -> Samples:
    """Fade in and out, over at most half of the clip each."""
    ramp = np.linspace(0, 1, min(samples, len(audio) // 2), endpoint=False, dtype=np.float32)
    middle = np.ones(len(audio) - 2 * len(ramp), np.float32)
    return audio * np.concatenate([ramp, middle, ramp[::-1]])


def encode(pcm: Pcm, rate: int, audio: ExportFormat) -> bytes:
    """One take as an audio file, resampled only if the format cannot hold its rate."""
    new_rate, file = file_rate(audio, rate), io.BytesIO()
    write_audio(file, finish(pcm, rate, new_rate, "", ExportOptions()).pcm, audio, new_rate)
    return file.getvalue()
