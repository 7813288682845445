"""A reading of an utterance, settled before any sound is made."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from takesmith.engine.audio import Samples
from takesmith.engine.models.kokoro.phonemes import to_ipa
from takesmith.engine.models.kokoro.spectra import SAMPLE_RATE, STEP, VOICED_HZ
from takesmith.engine.models.phoneme_times import timed_phonemes
from takesmith.engine.models.timing import Ints
from takesmith.engine.take import Phoneme

STEPS_PER_FRAME = 2  # durations are counted in frames, and contours have a value for each step
FRAME_S = STEP * STEPS_PER_FRAME / SAMPLE_RATE
# Energy runs from about -9 in silence to 8 in vowels. Below this there is little to hear.
QUIET = -1.0
RAMP_STEPS = 5  # the shortest utterance has six


@dataclass(frozen=True, eq=False)
class Encoding:
    """What the model makes of an utterance in one voice. All its readings share this."""

    symbols: str  # phonemes, spaces and punctuation, with the padding symbol at each end
    pause_s: float  # the least silence after it
    stressed_words: frozenset[int]
    style: Samples
    durations: Ints  # the model's own, in frames for each symbol
    prosody_features: Samples  # [1, channel, symbol]
    sound_features: Samples  # [1, channel, symbol]
    espeak_voice: str = ""  # whose phonemes the symbols stand for

    @property
    def words(self) -> Ints:
        """For each symbol, the word that it belongs to."""
        return np.cumsum([symbol == " " for symbol in self.symbols])

    @property
    def stressed(self) -> NDArray[np.bool_]:
        """For each symbol, whether it is a sound of a stressed word."""
        is_letter = [symbol.isalpha() for symbol in self.symbols]
        return np.isin(self.words, [*self.stressed_words]) & is_letter

    @property
    def phones(self) -> int:
        """Counted as in IPA, where a diphthong or an affricate is two."""
        letters = [symbol for symbol in self.symbols if symbol.isalpha() and symbol not in "ˈˌːʰʲ"]
        return len(letters) + sum(letter in "AIOQWYʣʤʦʧ" for letter in letters)


@dataclass(frozen=True, eq=False)
class Prosody:
    """Edit the contours freely, with `dataclasses.replace`.

    They are predicted from the durations, so get a plan with other durations from `Network.plan`.
    """

    encoding: Encoding
    durations: Ints  # frames for each symbol, at least 1
    pitch: Samples  # in Hz, for each step
    energy: Samples  # for each step

    @property
    def voiced(self) -> NDArray[np.bool_]:
        return self.pitch > VOICED_HZ

    @property
    def sounding(self) -> NDArray[np.bool_]:
        """For each frame, whether there is anything to hear."""
        return self.energy.reshape(-1, STEPS_PER_FRAME).max(axis=1) > QUIET

    @property
    def spoken_s(self) -> float:
        """From its first sound to its last."""
        heard = np.flatnonzero(self.sounding)
        return FRAME_S * (int(np.ptp(heard)) + 1 if len(heard) else 1)

    @property
    def phonemes(self) -> tuple[Phoneme, ...]:
        """The model makes each symbol's sound in the frames of the symbol before it."""
        edges_s = FRAME_S * np.cumsum([0, *self.durations[:-1]])
        sounds = to_ipa(self.encoding.symbols[1:], self.encoding.espeak_voice)
        return timed_phonemes(sounds, edges_s)

    @property
    def semitones(self) -> Samples:
        """Each step's pitch above 100 Hz, or NaN where there is none."""
        return 12 * np.log2(np.where(self.voiced, self.pitch, np.nan) / 100)

    @property
    def stress(self) -> NDArray[np.float64]:
        """For each step: 1 within a stressed word, 0 away from one, and a ramp between."""
        steps = np.repeat(self.encoding.stressed, self.durations * STEPS_PER_FRAME)
        return np.convolve(steps, np.ones(RAMP_STEPS) / RAMP_STEPS, "same")

    def widened(self, factor: float) -> "Prosody":
        """With the melody that many times as far from its median."""
        if factor == 1 or not self.voiced.any():
            return self
        # The contour sweeps toward 0 Hz where voicing ends, and that is no part of the melody.
        excursion = np.clip(np.nan_to_num(self.semitones - np.nanmedian(self.semitones)), -6, 6)
        return self.shifted((factor - 1) * excursion)

    def shifted(self, semitones: np.ndarray | float) -> "Prosody":
        """With the pitch raised by this much: one amount for all, or one for each step."""
        pitch = np.where(self.voiced, self.pitch * 2 ** (semitones / 12), self.pitch)
        return replace(self, pitch=pitch.astype(np.float32))


def stretched(durations: np.ndarray, factors: NDArray[np.float64] | float) -> Ints:
    """Most symbols last a frame or two, so each one's rounding error is carried to the next."""
    ends = np.rint(np.cumsum(np.maximum(durations * factors, 1)) + 1e-6).astype(np.int64)
    return np.diff(ends, prepend=0)
