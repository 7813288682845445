"""Ways to spoil a clean take, and changes that are no fault. None uses the detector's code.

Levels count from the take's own speech: the RMS of the samples in its louder half.
"""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from scipy import linalg, signal

from benchmarks.sound.material import MEN, Clip, heard

Rng = np.random.Generator


class Spoiled(NamedTuple):
    clip: Clip
    start_s: float = 0.0
    end_s: float = np.inf


Spoiler = Callable[[Clip, Sequence[Clip], Rng], Spoiled | None]


def _rms(audio):
    return np.sqrt(np.mean(np.square(audio), axis=-1))


def _envelope(clip):
    """The RMS of each hundredth of a second, and how many samples that is."""
    size = clip.rate // 100
    return _rms(clip.audio[: len(clip.audio) // size * size].reshape(-1, size)), size


def _loudness(clip):
    envelope, _ = _envelope(clip)
    sounding = envelope[envelope > envelope.max() / 100]
    return _rms(sounding[sounding >= np.median(sounding)])


def _at(sound, clip, decibels):
    return sound / _rms(sound) * _loudness(clip) * 10 ** (decibels / 20)


def _with(clip, *pieces, hear=False, **changes):
    """Where the words have moved or may be misheard, the recogniser listens again."""
    audio = np.concatenate(pieces)
    audio = (audio / max(1, np.abs(audio).max())).astype(np.float32)
    words = heard(audio, clip.rate) if hear else clip.words
    return replace(clip, audio=audio, words=words, **changes)


def _noise(count, rng):
    """From white to nearly brown."""
    return signal.lfilter([1], [1, -rng.choice([0, 0.7, 0.95])], rng.normal(size=count))


def cut_off(clip, others, rng):
    """80 to 400 ms of the ending are lost, within 12 dB of the speech. Silence follows half."""
    envelope, size = _envelope(clip)
    loud = np.flatnonzero(envelope > _loudness(clip) / 4)
    last = np.flatnonzero(envelope > _loudness(clip) / 20)[-1]
    places = loud[(loud > max(20, last - 40)) & (loud < last - 8)]
    if not len(places):
        return None
    end = (rng.choice(places) + 1) * size
    silence = np.zeros(rng.integers(2) * clip.rate // 4)
    return Spoiled(_with(clip, clip.audio[:end], silence), end / clip.rate, end / clip.rate)


def silence(clip, others, rng):
    """1.5 to 5 s between two words, or 2.5 to 5 s at punctuation, of zeros or faint noise."""
    if len(clip.words) < 2 or "[pause" in clip.text:
        return None
    index = rng.integers(1, len(clip.words))
    seconds = rng.uniform(1.5 if clip.words[index - 1].text[-1].isalpha() else 2.5, 5)
    at_s = clip.words[index].start_s
    gap = _at(_noise(round(seconds * clip.rate), rng), clip, -50) * rng.integers(2)
    before, after = np.split(clip.audio, [round(at_s * clip.rate)])
    return Spoiled(_with(clip, before, gap, after, hear=True), at_s, at_s + seconds)


def _beside(clip, sound, rng):
    sound = sound * signal.windows.tukey(len(sound), 0.05)
    sound, seconds = _at(sound, clip, rng.uniform(-15, -3)), len(sound) / clip.rate
    if rng.integers(2):
        return Spoiled(_with(clip, sound, clip.audio, hear=True), 0, seconds)
    return Spoiled(_with(clip, clip.audio, sound, hear=True), len(clip.audio) / clip.rate)


def noise(clip, others, rng):
    """0.7 to 2.5 s before or after the words, at -15 to -3 dB."""
    return _beside(clip, _noise(round(rng.uniform(0.7, 2.5) * clip.rate), rng), rng)


def babble(clip, others, rng):
    """The same, of the take's own syllables in another order, backwards."""
    envelope, size = _envelope(clip)
    starts = rng.choice(np.flatnonzero(envelope > _loudness(clip) / 3), rng.integers(4, 13))
    syllables = [clip.audio[max(0, start - 10) * size :][: 20 * size][::-1] for start in starts]
    faded = [each * signal.windows.tukey(len(each), 0.3) for each in syllables]
    return _beside(clip, np.concatenate(faded), rng)


def click(clip, others, rng):
    """One spike, tick or step of up to 2 ms, at 0.4 to 1 times the take's peak, anywhere."""
    time_ms = np.arange(clip.rate // 500) * 1000 / clip.rate
    shapes = (
        time_ms < 0.1,
        rng.normal(size=len(time_ms)) * np.exp(-time_ms / 0.5),
        np.exp(-time_ms / 0.4),
    )
    shape = shapes[rng.integers(3)] * rng.choice([-1, 1])
    audio, at = clip.audio.copy(), rng.integers(len(clip.audio) - len(shape))
    audio[at : at + len(shape)] += (
        shape / np.abs(shape).max() * np.abs(audio).max() * rng.uniform(0.4, 1)
    )
    return Spoiled(_with(clip, audio), at / clip.rate, at / clip.rate)


def clipping(clip, others, rng):
    """Driven 9 to 20 dB past full scale, and then turned down by up to 10 dB."""
    driven = clip.audio / np.abs(clip.audio).max() * 10 ** (rng.uniform(9, 20) / 20)
    return Spoiled(_with(clip, np.clip(driven, -1, 1) * rng.uniform(0.3, 1)))


def clipping_in_mp3(clip, others, rng):
    """The same, and then encoded."""
    return mp3(clipping(clip, others, rng).clip, others, rng)


def _under(clip, sound, rng):
    return Spoiled(_with(clip, clip.audio + _at(sound, clip, rng.uniform(-22, -10))))


def hiss(clip, others, rng):
    """At -22 to -10 dB, as hum and music are."""
    return _under(clip, _noise(len(clip.audio), rng), rng)


def _note(hertz, count, rate, rolloff, rng):
    phase = 2 * np.pi * hertz * np.arange(count) / rate
    return sum(np.sin(k * phase + rng.uniform(0, 7)) / k**rolloff for k in range(1, 8))


def hum(clip, others, rng):
    hertz = rng.choice([50, 60, 100, 120])
    return _under(clip, _note(hertz, len(clip.audio), clip.rate, rng.uniform(0.5, 1.5), rng), rng)


def music(clip, others, rng):
    """Triads that are held or plucked, 0.25 to 1 s each."""
    count, decay = round(rng.uniform(0.25, 1) * clip.rate), rng.uniform(0, 2)
    chords = [
        sum(_note(110 * 2 ** ((root + n) / 12), count, clip.rate, 1.5, rng) for n in (0, 4, 7))
        * np.exp(-decay * np.arange(count) / count)
        * signal.windows.tukey(count, 0.04)
        for root in rng.integers(0, 24, len(clip.audio) // count + 1)
    ]
    return _under(clip, np.concatenate(chords)[: len(clip.audio)], rng)


def _followed(clip, others, rng):
    """By another line at the same level, a comma's pause later. Both have five words or more."""
    others = [o for o in others if o is not clip and o.direction == clip.direction]
    others = [o for o in others if len(o.words) >= 5 and "[pause" not in o.text]
    if len(clip.words) < 5 or "[pause" in clip.text or not others:
        return None
    other = others[rng.integers(len(others))]
    first = clip.audio[: round((clip.words[-1].end_s + 0.25) * clip.rate)]
    skipped_s, at_s = max(0, other.words[0].start_s - 0.15), len(first) / clip.rate
    second = soxr.resample(other.audio[round(skipped_s * other.rate) :], other.rate, clip.rate)
    joined = _with(clip, first, second * _loudness(clip) / _loudness(other))
    shift_s = at_s - skipped_s
    later = [replace(w, start_s=w.start_s + shift_s, end_s=w.end_s + shift_s) for w in other.words]
    joined = replace(joined, text=f"{clip.text} {other.text}", words=clip.words + later)
    return Spoiled(joined, at_s - 0.5, at_s + 0.5)


def _is_man(clip):
    return clip.voice.startswith(MEN)


def other_sex(clip, others, rng):
    return _followed(clip, [o for o in others if _is_man(o) != _is_man(clip)], rng)


def same_sex(clip, others, rng):
    others = [o for o in others if _is_man(o) == _is_man(clip) and o.voice != clip.voice]
    return _followed(clip, others, rng)


def same_voice(clip, others, rng):
    return _followed(clip, [o for o in others if o.voice == clip.voice], rng)


def mp3(clip, others, rng):
    soundfile.write(file := io.BytesIO(), clip.audio * 0.9, clip.rate, format="MP3")
    file.seek(0)
    return Spoiled(_with(clip, soundfile.read(file)[0]))


def breathed(clip, others, rng):
    """A true whisper, which Piper and Kokoro cannot give: noise through the take's formants."""
    size = clip.rate // 100 * 2
    window, whisper = signal.windows.hann(size, sym=False), np.zeros(len(clip.audio))
    bright = signal.lfilter([1, -0.9], [1], clip.audio)
    for start in range(0, len(bright) - size, size // 2):
        frame = bright[start : start + size] * window
        lags = signal.correlate(frame, frame)[size - 1 :][:21]
        formants = linalg.solve_toeplitz(np.r_[lags[0] * 1.001 + 1e-12, lags[1:-1]], lags[1:])
        breath = signal.lfilter([1], np.r_[1, -formants], rng.normal(size=size))
        whisper[start : start + size] += breath / _rms(breath) * _rms(frame) * window
    return Spoiled(_with(clip, whisper, direction="whispering"))


# Each with the cause that it must be flagged for.
SPOILERS: dict[Spoiler, str] = {
    cut_off: "cut-off",
    silence: "silence",
    noise: "noise",
    babble: "noise",
    click: "click",
    clipping: "clipping",
    clipping_in_mp3: "clipping",
    hiss: "background",
    hum: "background",
    music: "background",
    other_sex: "voice",
    same_sex: "voice",
}
HARMLESS: list[Spoiler] = [same_voice, mp3, breathed]
