"""The randomness of one line, and the readings that can be put together from it.

A draw gives every phoneme a duration and latent noise. A reading says which draw each phoneme
takes them from, so a fork or a repair is only a change to that list.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from takesmith.engine.audio import EMPTY, Samples
from takesmith.engine.audio.gain import amplified
from takesmith.engine.audio.levels import FRAME_S
from takesmith.engine.directions import STRESS
from takesmith.engine.models.phoneme_times import timed_phonemes
from takesmith.engine.models.piper.axes import Axes
from takesmith.engine.models.piper.phonemes import Sentence
from takesmith.engine.models.piper.speakers import speaker_id
from takesmith.engine.models.piper.spec import PiperOptions
from takesmith.engine.models.piper.voice import Voice
from takesmith.engine.models.timing import Ints, lasting
from takesmith.engine.order import Order
from takesmith.engine.take import Phoneme
from takesmith.errors import TakesmithError

SLOW = 0.8  # a pace below this
HELD_S = 0.3  # the length of the consonant in "shh" or "mmm"
FADE_FRAMES = 2  # at either end of a pause


class Manner(NamedTuple):
    """What a draw multiplies the voice's latent noise and its durations by."""

    noise: float
    length: float = 1.0


# Draws at the voice's own settings tend to slur the same words, which leaves nothing to choose
# from. With less noise a voice is clearer but less varied, so the rows of a search differ in it.
OWN, STEADY = Manner(1.0), Manner(0.4)
SEARCHING = Manner(0.4), Manner(0.7), Manner(0.4), OWN
# A repair says its few words as one would repeat them: steadily, and then slowly too.
REPAIRING = Manner(0.4, 1.15), Manner(0.4, 1.3), Manner(0.7, 1.3), Manner(0.2, 1.5)


class Draws:
    def __init__(
        self,
        voice: Voice,
        order: Order,
        manners: Sequence[Manner],
        axes: Callable[[], Axes],
    ) -> None:
        self.voice, self._order, self.manners = voice, order, manners
        self._speaker = speaker_of(voice, order)
        sentences = voice.sentences(order.speech)
        if not sentences:
            raise TakesmithError(f"{order.settings.voice} finds nothing to say in this text")
        config, delivery = voice.config, order.delivery
        # The voice was trained on single sentences, so each is encoded alone. Their latents are
        # then one sequence, which is searched and decoded without regard to where they meet.
        encoded = [self._encode(np.array(sentence.ids)) for sentence in sentences]
        self._hidden, *statistics = zip(*encoded, strict=True)
        mean, log_deviation = (np.concatenate(part, -1)[0] for part in statistics)
        noise = config.noise_scale * PiperOptions.model_validate(order.settings.options).noise
        self._mean, self._deviation = mean.T, np.exp(log_deviation.T) * np.float32(noise)
        ids = np.concatenate([sentence.ids for sentence in sentences])
        self.is_sound = voice.is_sound(ids)
        self.pauses, self._held_s, stressed = _marks(sentences)
        self.symbols = voice.symbols(ids)
        for at in self.pauses:
            self.symbols[at] = ","
        self._stress_paces = STRESS.pace**stressed
        self._first_durations = self._timed(self._lengths([0])[0], manners[0])
        self._noise: dict[int, Samples] = {}
        self.level_db = delivery.level_db + STRESS.level_db * stressed  # for each phoneme
        self._pitch_st = delivery.pitch_st + STRESS.pitch_st * stressed
        self.axes = axes  # called only when they are needed, since finding them takes a while
        self._vowels = voice.is_vowel(ids)

    def durations(self, draw: int) -> Ints:
        """Each phoneme's frames."""
        return self._later_durations[draw - 1] if draw else self._first_durations

    @cached_property
    def _later_durations(self) -> list[Ints]:
        """Most sentences need no repair, and so only their first draw."""
        draws = range(1, len(self.manners))
        # A take has its exact length only if all the draws that it is made from keep time.
        if self._order.delivery.seconds:
            return [self._first_durations] * len(draws)
        return list(map(self._timed, self._lengths(draws), self.manners[1:]))

    def _timed(self, lengths: np.ndarray, manner: Manner) -> Ints:
        """Whole frames at the directed pace, from the lengths that the voice gives a draw."""
        config, delivery = self.voice.config, self._order.delivery
        per_second = config.sample_rate / config.hop_length
        held = {at: math.ceil(seconds * per_second) for at, seconds in self._held_s.items()}
        spoken = np.isin(np.arange(len(lengths)), [*held], invert=True)
        durations = np.empty(len(lengths), np.int64)
        durations[[*held]] = [*held.values()]
        at = partial(_whole_frames, lengths[spoken])
        # Where slow speech goes wrong, slower still would not help.
        length = manner.length if delivery.pace >= SLOW else 1 / manner.length**0.5
        own = at(1 if delivery.seconds else length)
        frames = delivery.length_for(own.sum(), per_second, sum(held.values()))
        durations[spoken] = own if frames == own.sum() else lasting(frames, at)
        return durations

    def _normal(self, shape: tuple[int, ...], *purpose: object) -> Samples:
        rng = np.random.default_rng(self._order.seed_for(*purpose))
        return rng.standard_normal(shape, np.float32)

    def _encode(self, ids: Ints) -> list[Samples]:
        count = np.array([len(ids)])
        return self.voice.run("encoder", self._speaker, input=ids[None], input_lengths=count)

    def _lengths(self, draws: Sequence[int]) -> np.ndarray:
        """For each of these draws, every phoneme's frames, not yet rounded."""
        config, found = self.voice.config, []
        scales = np.array(
            [config.noise_scale, config.length_scale, config.noise_w_scale], np.float32
        )
        for sentence, hidden in enumerate(self._hidden):
            size = hidden.shape[-1]
            noise = [self._normal((2, size), "durations", sentence, draw) for draw in draws]
            found += self.voice.run(
                "durations",
                self._speaker,
                hidden=np.repeat(hidden, len(draws), axis=0),
                mask=np.ones((len(draws), 1, size), np.float32),
                noise=np.stack(noise),
                scales=np.array(scales, np.float32),
            )
        return np.concatenate(found, -1)[:, 0] / self._stress_paces

    def latents(self, phonemes: Ints, draws: Ints, offsets: Ints) -> Samples:
        """For each frame, given its phoneme, its draw and how far into the phoneme it lies."""
        noise = np.empty((len(phonemes), self._mean.shape[1]), np.float32)
        for draw in np.unique(draws).tolist():
            durations, own = self.durations(draw), draws == draw
            if draw not in self._noise:
                shape = durations.sum(), noise.shape[1]
                self._noise[draw] = self._normal(shape, "latents", draw) * self.manners[draw].noise
            starts = np.cumsum(durations) - durations
            noise[own] = self._noise[draw][starts[phonemes[own]] + offsets[own]]
        latents = self._mean[phonemes] + noise * self._deviation[phonemes]
        widening = self._order.delivery.range - 1
        if not (widening or self._pitch_st.any()):
            return latents
        excursion = self.axes().pitch(latents) - self._middle_pitch
        return self.axes().raised(latents, self._pitch_st[phonemes] + widening * excursion)

    @cached_property
    def _middle_pitch(self) -> float:
        """Where the line's melody is centred on the pitch axis, whichever draws are chosen."""
        voiced = self._vowels if self._vowels.any() else slice(None)
        pitch = self.axes().pitch(self._mean[voiced])
        return float(np.median(np.repeat(pitch, self.durations(0)[voiced])))

    def flow(self, latents: Samples) -> Samples:
        mask = np.ones((1, 1, 1, len(latents)), np.float32)
        return self.voice.run("flow", self._speaker, latents=latents.T[None, :, None], mask=mask)[0]

    def vocode(self, features: Samples) -> Samples:
        return self.voice.run("decoder", self._speaker, features=features)[0].ravel()


def speaker_of(voice: Voice, order: Order) -> int:
    chosen = PiperOptions.model_validate(order.settings.options).speaker
    config, name = voice.config, str(order.settings.voice)
    if chosen is None:
        return int(config.default_speaker_id)
    return speaker_id(chosen, config.speaker_id_map, config.num_speakers, name)


def _marks(sentences: list[Sentence]) -> tuple[list[int], dict[int, float], np.ndarray]:
    """The phonemes that hold pauses, all that have a set length, and whether each is stressed."""
    paused: list[int] = []
    held_s: dict[int, float] = {}
    stressed: list[bool] = []
    for ids, pauses, held, spans in sentences:
        offset = len(stressed)
        paused += [offset + at for at in pauses]
        held_s |= {offset + at: s for at, s in (dict.fromkeys(held, HELD_S) | pauses).items()}
        stressed += [any(at in span for span in spans) for at in range(len(ids))]
    return paused, held_s, np.array(stressed)


def _whole_frames(lengths: np.ndarray, factor: float) -> Ints:
    return np.ceil(lengths * factor).astype(np.int64)


@dataclass(frozen=True, eq=False)
class PiperReading:
    draws: Draws
    choice: Ints  # a draw for each phoneme; never changed in place

    @classmethod
    def of(cls, draws: Draws, draw: int) -> "PiperReading":
        return cls(draws, np.full(len(draws.symbols), draw))

    @cached_property
    def starts(self) -> Ints:
        """The frame at which each phoneme starts, and then the frame count."""
        used = np.unique(self.choice).tolist()
        durations = sum(self.draws.durations(draw) * (self.choice == draw) for draw in used)
        return np.concatenate([[0], np.cumsum(durations)])

    @property
    def frames(self) -> int:
        return int(self.starts[-1])

    def redrawn(self, draw: int, start: int, end: int | None = None) -> "PiperReading":
        """With the phonemes that start in these frames taken from another draw."""
        choice = self.choice.copy()
        first, last = np.searchsorted(self.starts, [start, self.frames if end is None else end])
        choice[first:last] = draw
        return PiperReading(self.draws, choice)

    def phones(self, frame: int) -> float:
        """How many speech sounds lie before the frame."""
        return float(np.interp(frame, self.starts, np.cumsum([0, *self.draws.is_sound])))

    @cached_property
    def phonemes(self) -> tuple[Phoneme, ...]:
        config = self.draws.voice.config
        return timed_phonemes(
            self.draws.symbols, self.starts * config.hop_length / config.sample_rate
        )

    def log_likelihood(self) -> float:
        """Of a latent of its latest draw: the expected value, without the constant."""
        return -(self.draws.manners[self.choice[-1]].noise ** 2) / 2

    def _phonemes(self, start: int, end: int) -> Ints:
        return np.searchsorted(self.starts, np.arange(start, end), side="right") - 1

    def latents(self, start: int, end: int) -> Samples:
        phonemes = self._phonemes(start, end)
        offsets = np.arange(start, end) - self.starts[phonemes]
        return self.draws.latents(phonemes, self.choice[phonemes], offsets)

    def contour(self, start_s: float, end: int) -> Samples:
        """An estimate of the level and pitch up to that frame, at the scorers' frame rate."""
        config = self.draws.voice.config
        per_second = config.sample_rate / config.hop_length
        frames = np.arange(start_s * per_second, end, FRAME_S * per_second).astype(int)
        if not len(frames):
            return np.empty((2, 0), np.float32)
        found = self.draws.axes().contour(self.latents(frames[0], end))
        found[0] += self.draws.level_db[self._phonemes(frames[0], end)]
        return found[:, frames - frames[0]]

    def decode(self, start: int, end: int, horizon: int | None = None) -> Samples:
        """These frames' samples, as in a decode of all the latents up to the horizon."""
        flow_reach, decoder_reach = self.draws.voice.flow_reach, self.draws.voice.decoder_reach
        if start >= end:
            return EMPTY
        limit = min(self.frames, horizon or self.frames)
        near = max(0, start - decoder_reach), min(limit, end + decoder_reach)
        far = max(0, near[0] - flow_reach), min(limit, near[1] + flow_reach)
        features = self.draws.flow(self.latents(*far))
        samples = self.draws.vocode(features[..., near[0] - far[0] : near[1] - far[0]])
        hop = self.draws.voice.config.hop_length
        return self.levelled(samples, near[0])[(start - near[0]) * hop : (end - near[0]) * hop]

    def levelled(self, samples: Samples, start: int) -> Samples:
        """The samples from that frame on, at the directed level and with silence in the pauses."""
        config, level_db = self.draws.voice.config, self.draws.level_db
        frames_db = level_db[self._phonemes(start, start + len(samples) // config.hop_length)]
        samples = self._hushed(samples, start * config.hop_length)
        return amplified(samples, config.sample_rate, frames_db, limit=level_db.max() > 0)

    def _hushed(self, samples: Samples, first: int) -> Samples:
        """A voice that is made to hold a pause may hum or breathe in it, so it is faded out."""
        hop = self.draws.voice.config.hop_length
        for phoneme in self.draws.pauses:
            start, end = self.starts[phoneme : phoneme + 2] * hop - first
            if start < len(samples) and end > 0:
                edges = start, start + FADE_FRAMES * hop, end - FADE_FRAMES * hop, end
                gain = np.interp(np.arange(len(samples)), edges, (1, 0, 0, 1))
                samples = samples * gain.astype(np.float32)
        return samples
