"""The randomness of one line, and the readings that can be put together from it.

A draw gives every phoneme a duration and latent noise. A reading says which draw each phoneme
takes them from, so a fork or a repair is only a change to that list.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from takesmith.engine.audio import EMPTY, Samples
from takesmith.engine.models.piper.phonemes import Sentence
from takesmith.engine.models.piper.spec import PiperOptions
from takesmith.engine.models.piper.voice import Voice
from takesmith.engine.order import Order
from takesmith.engine.scoring.delivery.direction import interpret
from takesmith.errors import TakesmithError

Ints = NDArray[np.int64]

# What a direction at full strength multiplies Piper's settings by.
PACE_FACTOR = 1.3
VARIATION_FACTOR = 1.25
# A sketch trades exactness for speed by looking only this many frames past its ends.
SKETCH_REACH = 6, 2
HELD_S = 0.3  # the length of the consonant in "shh" or "mmm"
FADE_FRAMES = 2  # at either end of a pause


class Manner(NamedTuple):
    """What a draw multiplies the voice's latent noise and its durations by."""

    noise: float
    length: float = 1.0


# Draws at the voice's own settings tend to slur the same words, which leaves nothing to choose
# from. With less noise a voice is clearer but less varied, so the rows of a search differ in it.
OWN = Manner(1.0)
SEARCHING = Manner(0.4), Manner(0.7), Manner(0.4), OWN
# A repair says its few words as one would repeat them: steadily, and then slowly too.
REPAIRING = Manner(0.4, 1.15), Manner(0.4, 1.3), Manner(0.7, 1.3), Manner(0.2, 1.5)


class Draws:
    def __init__(
        self, voice: Voice, order: Order, count: int, others: tuple[Manner, ...] = SEARCHING
    ) -> None:
        self.voice, self._order = voice, order
        self._options = PiperOptions.model_validate(order.settings.options)
        chosen = self._options.speaker
        self._speaker = voice.config.default_speaker_id if chosen is None else chosen
        if self._speaker >= voice.config.num_speakers:
            raise TakesmithError(f"{order.settings.voice} has no speaker {self._speaker}")
        sentences = voice.sentences(order.speech)
        if not sentences:
            raise TakesmithError(f"{order.settings.voice} finds nothing to say in this text")
        self._scales = self._directed_scales()
        self.manners = [OWN, *islice(cycle(others), count - 1)]
        # The voice was trained on single sentences, so each is encoded alone. Their latents are
        # then one sequence, which is searched and decoded without regard to where they meet.
        encoded = [self._encode(np.array(s.ids), index, count) for index, s in enumerate(sentences)]
        mean, log_deviation, durations = (
            np.concatenate(part, -1) for part in zip(*encoded, strict=True)
        )
        self._mean = mean.T
        self._deviation = np.exp(log_deviation.T) * self._scales[0]
        lengths = np.array([[manner.length] for manner in self.manners], np.float32)
        self.durations: Ints = np.ceil(durations * lengths).astype(np.int64)  # [draw, phoneme]
        self.is_sound = voice.is_sound(np.concatenate([sentence.ids for sentence in sentences]))
        self.pauses = self._hold(sentences)
        self._offsets = np.cumsum(self.durations, axis=1) - self.durations
        self._noise: dict[int, Samples] = {}

    def _hold(self, sentences: list[Sentence]) -> list[int]:
        """Lengthen the phonemes that hold a pause or a noise, and return those of the pauses."""
        config, paused, offset = self.voice.config, [], 0
        for ids, pauses, held in sentences:
            for at, seconds in (dict.fromkeys(held, HELD_S) | pauses).items():
                frames = math.ceil(seconds * config.sample_rate / config.hop_length)
                self.durations[:, offset + at] = frames
            paused += [offset + at for at in pauses]
            offset += len(ids)
        return paused

    def _directed_scales(self) -> Samples:
        asked, config = interpret(self._order.line.direction), self.voice.config
        variation = VARIATION_FACTOR ** asked.get("range", 0)
        length = config.length_scale / PACE_FACTOR ** asked.get("pace", 0)
        noise = config.noise_scale * self._options.noise
        scales = noise * variation, length, config.noise_w_scale * variation
        return np.array(scales, np.float32)

    def _normal(self, shape: tuple[int, ...], *purpose: object) -> Samples:
        rng = np.random.default_rng(self._order.seed_for(*purpose))
        return rng.standard_normal(shape, np.float32)

    def _encode(self, ids: Ints, sentence: int, count: int) -> tuple[Samples, Samples, Samples]:
        hidden, mean, log_deviation = self.voice.run(
            "encoder", self._speaker, input=ids[None], input_lengths=np.array([len(ids)])
        )
        noise = [self._normal((2, len(ids)), "durations", sentence, draw) for draw in range(count)]
        (durations,) = self.voice.run(
            "durations",
            self._speaker,
            hidden=np.repeat(hidden, count, axis=0),
            mask=np.ones((count, 1, len(ids)), np.float32),
            noise=np.stack(noise),
            scales=self._scales,
        )
        return mean[0], log_deviation[0], durations[:, 0]

    def latents(self, phonemes: Ints, draws: Ints, offsets: Ints) -> Samples:
        """For each frame, given its phoneme, its draw and how far into the phoneme it lies."""
        noise = np.empty((len(phonemes), self._mean.shape[1]), np.float32)
        for draw in np.unique(draws).tolist():
            if draw not in self._noise:
                shape = self.durations[draw].sum(), noise.shape[1]
                self._noise[draw] = self._normal(shape, "latents", draw) * self.manners[draw].noise
            own = draws == draw
            noise[own] = self._noise[draw][self._offsets[draw, phonemes[own]] + offsets[own]]
        return self._mean[phonemes] + noise * self._deviation[phonemes]

    def flow(self, latents: Samples) -> Samples:
        mask = np.ones((1, 1, 1, len(latents)), np.float32)
        return self.voice.run("flow", self._speaker, latents=latents.T[None, :, None], mask=mask)[0]

    def vocode(self, features: Samples) -> Samples:
        return self.voice.run("decoder", self._speaker, features=features)[0].ravel()


@dataclass(frozen=True, eq=False)
class Reading:
    draws: Draws
    choice: Ints  # a draw for each phoneme; never changed in place

    @classmethod
    def of(cls, draws: Draws, draw: int) -> "Reading":
        return cls(draws, np.full(draws.durations.shape[1], draw))

    @cached_property
    def starts(self) -> Ints:
        """The frame at which each phoneme starts, and then the frame count."""
        durations = self.draws.durations[self.choice, np.arange(len(self.choice))]
        return np.concatenate([[0], np.cumsum(durations)])

    @property
    def frames(self) -> int:
        return int(self.starts[-1])

    def redrawn(self, draw: int, start: int, end: int | None = None) -> "Reading":
        """With the phonemes that start in these frames taken from another draw."""
        choice = self.choice.copy()
        first, last = np.searchsorted(self.starts, [start, self.frames if end is None else end])
        choice[first:last] = draw
        return Reading(self.draws, choice)

    def phones(self, frame: int) -> float:
        """How many speech sounds lie before the frame."""
        return float(np.interp(frame, self.starts, np.cumsum([0, *self.draws.is_sound])))

    def log_likelihood(self) -> float:
        """Of a latent of its latest draw: the expected value, without the constant."""
        return -(self.draws.manners[self.choice[-1]].noise ** 2) / 2

    def latents(self, start: int, end: int) -> Samples:
        frames = np.arange(start, end)
        phonemes = np.searchsorted(self.starts, frames, side="right") - 1
        return self.draws.latents(phonemes, self.choice[phonemes], frames - self.starts[phonemes])

    def decode(self, start: int, end: int, horizon: int | None = None) -> Samples:
        """These frames' samples, as in a decode of all the latents up to the horizon."""
        voice = self.draws.voice
        return self._decode(start, end, horizon, voice.flow_reach, voice.decoder_reach)

    def sketch(self, start: int, end: int) -> Samples:
        return self._decode(start, end, None, *SKETCH_REACH)

    def _decode(
        self, start: int, end: int, horizon: int | None, flow_reach: int, decoder_reach: int
    ) -> Samples:
        if start >= end:
            return EMPTY
        limit = min(self.frames, horizon or self.frames)
        near = max(0, start - decoder_reach), min(limit, end + decoder_reach)
        far = max(0, near[0] - flow_reach), min(limit, near[1] + flow_reach)
        features = self.draws.flow(self.latents(*far))
        samples = self.draws.vocode(features[..., near[0] - far[0] : near[1] - far[0]])
        hop = self.draws.voice.config.hop_length
        return self.hushed(samples[(start - near[0]) * hop : (end - near[0]) * hop], start * hop)

    def hushed(self, samples: Samples, first: int) -> Samples:
        """A voice that is made to hold a pause may hum or breathe in it, so it is faded out."""
        hop = self.draws.voice.config.hop_length
        for phoneme in self.draws.pauses:
            start, end = self.starts[phoneme : phoneme + 2] * hop - first
            if start < len(samples) and end > 0:
                edges = start, start + FADE_FRAMES * hop, end - FADE_FRAMES * hop, end
                gain = np.interp(np.arange(len(samples)), edges, (1, 0, 0, 1))
                samples = samples * gain.astype(np.float32)
        return samples
