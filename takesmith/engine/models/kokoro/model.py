"""The Kokoro adapter."""

import threading
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from takesmith.engine.audio import Samples
from takesmith.engine.audio.gain import amplified
from takesmith.engine.audio.levels import FRAME_S, levels, sounding_frames
from takesmith.engine.directions import STRESS, Delivery
from takesmith.engine.models.kokoro.network import Network
from takesmith.engine.models.kokoro.plan import Encoding, Prosody
from takesmith.engine.models.kokoro.spec import (
    GRAPH,
    REPO,
    VOCABULARY,
    blend,
    check_voice_file,
    language_for,
)
from takesmith.engine.models.kokoro.spectra import SAMPLE_RATE
from takesmith.engine.models.kokoro.utterances import utterances
from takesmith.engine.models.kokoro.variation import reading, suitability
from takesmith.engine.models.kokoro.voices import STYLE_SIZE, BlendPart
from takesmith.engine.models.protocol import Utterance, WholeTakeModel
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.sessions import usable
from takesmith.engine.scoring.reward import placed_phonemes
from takesmith.engine.settings import Settings
from takesmith.engine.take import Phoneme
from takesmith.engine.text.phonemes import phonemise
from takesmith.errors import InputError, ModelUnavailableError, TakesmithError

LEAD_S, TRAIL_S = 0.08, 0.16  # the silence that is kept around an utterance
INAUDIBLE_DB = -60  # below the faintest consonants
TIMING_ROUNDS = 2

Reading = list[Prosody]  # one for each utterance of a passage


class Kokoro(WholeTakeModel):
    sample_rate = SAMPLE_RATE
    measures_usual = True

    def __init__(self, network: Network, voice: Samples, int8: bool) -> None:
        self._network, self._voice, self.device = network, voice, network.device
        self._generator = network.generator(voice, int8)
        # The draws of an order are asked for one after another, on one thread.
        self._last = threading.local()

    def say(self, order: Order, draw: int) -> Utterance:
        plans = self.plans(order, draw)
        rng = np.random.default_rng(order.seed_for("source", draw))
        return self.decode(plans, rng, order.delivery.level_db)

    def plans(self, order: Order, draw: int) -> Reading:
        """The reading of that draw. Under a direction, the draws are ranked by how they suit it."""
        last = self._last
        if order != getattr(last, "order", None):
            encodings = self._encode(order)
            last.order, last.encodings, last.ranked = order, encodings, self._rank(order, encodings)
        if draw < len(last.ranked):
            return last.ranked[draw]
        return self._reading(order, last.encodings, draw)

    def decode(self, plans: Reading, rng: np.random.Generator, level_db: float = 0) -> Utterance:
        pieces: list[Samples] = []
        phonemes: list[Phoneme] = []
        for plan in plans:
            audio = self._network.decode(plan, self._generator, rng)
            steps_db = level_db + STRESS.level_db * plan.stress
            levelled = amplified(audio, SAMPLE_RATE, steps_db, limit=steps_db.max() > 0)
            (start, end), at = _kept(audio, plan.encoding.pause_s), sum(map(len, pieces))
            places_s = (samples / SAMPLE_RATE for samples in (at, at + end - start, start))
            phonemes += placed_phonemes(plan.phonemes, *places_s)
            pieces.append(_cut(levelled, start, end))
        audio = np.concatenate(pieces)
        audio = audio / np.abs(audio).max(initial=1)  # a few voices pass full scale now and then
        return Utterance(audio, sum(plan.encoding.phones for plan in plans), tuple(phonemes))

    def _encode(self, order: Order) -> list[Encoding]:
        espeak_voice = language_for(order.line, order.settings).espeak_voice
        sentences = phonemise(order.speech, espeak_voice)
        phrases = [phrase for sentence in sentences for phrase in sentence]
        found = list(utterances(phrases, espeak_voice, self._network.vocabulary))
        if not found:
            raise TakesmithError(f"{order.settings.voice} finds nothing to say in this text")
        encodings = self._network.pool.map(partial(self._network.encode, self._voice), found)
        return [replace(encoding, espeak_voice=espeak_voice) for encoding in encodings]

    def _rank(self, order: Order, encodings: list[Encoding]) -> list[Reading]:
        asked, weights = order.direction.leanings, order.settings.weights
        wanted = {axis: asked[axis] * weights.get(axis, 0) for axis in asked if axis != "energy"}
        if not any(wanted.values()):
            return []
        read = partial(self._reading, order, encodings)
        readings = self._network.pool.map(read, range(order.settings.n))
        return sorted(readings, key=lambda plans: -suitability(plans, wanted))

    def _reading(self, order: Order, encodings: list[Encoding], index: int) -> Reading:
        """The model has one reading of its own, which comes first under the default seed only."""

        def read(delivery: Delivery) -> Reading:
            is_own = index == order.settings.seed == order.repeat == 0
            rng = None if is_own else np.random.default_rng(order.seed_for("reading", index))
            return [reading(self._network, each, delivery, rng) for each in encodings]

        delivery = order.delivery
        if not delivery.seconds:
            return read(delivery)
        # The silence at a plan's ends is trimmed, so its length is known only once it is planned.
        silence_s = sum(LEAD_S + _silence_after_s(each.pause_s) for each in encodings)
        wanted_s = max(delivery.seconds - silence_s, FRAME_S)
        delivery = replace(delivery, pace=1.0)
        for _ in range(TIMING_ROUNDS):
            pace = delivery.pace * sum(plan.spoken_s for plan in read(delivery)) / wanted_s
            delivery = replace(delivery, pace=pace).within_limits()
        return read(delivery)


def _silence_after_s(pause_s: float) -> float:
    return max(TRAIL_S, pause_s - LEAD_S)


def _kept(audio: Samples, pause_s: float) -> tuple[int, int]:
    """The span with little of the model's own silence, and the pause that is wanted after it."""
    heard = sounding_frames(levels(audio, SAMPLE_RATE), INAUDIBLE_DB)
    if not heard:
        return 0, len(audio)
    start_s = max(0, heard[0] * FRAME_S - LEAD_S)
    end_s = heard[-1] * FRAME_S + FRAME_S + _silence_after_s(pause_s)
    return round(start_s * SAMPLE_RATE), round(end_s * SAMPLE_RATE)


def _cut(audio: Samples, start: int, end: int) -> Samples:
    return np.pad(audio, (0, max(0, end - len(audio))))[start:end]


def load_voice(settings: Settings) -> Samples:
    parts = blend(settings)
    tables = [_table(part, settings.model_dir) for part in parts]
    return np.average(tables, axis=0, weights=[part.weight for part in parts]).astype(np.float32)


def _table(part: BlendPart, model_dir: str | None) -> Samples:
    path = Path(part.source) if part.is_file else _fetch_voice(part.source, model_dir)
    check_voice_file(path)
    table = np.fromfile(path, "<f4").reshape(-1, STYLE_SIZE)
    if not (np.abs(table) < 100).all():
        raise InputError(f"{path} does not hold a Kokoro voice's values")
    return table


def _fetch_voice(name: str, model_dir: str | None) -> Path:
    file = f"voices/{name}.bin"
    try:
        path = REPO.fetch(file, folder=model_dir) / file
        if path.is_file():
            return path
        reason = f"{model_dir or 'This copy of ' + REPO.name} has no {file}"
    except ModelUnavailableError as error:
        reason = str(error).rstrip(".")
    raise ModelUnavailableError(
        f"Cannot get the voice {name}. {reason}. "
        f"If you have its file, give the path, as in --voice {name}.bin."
    )


# The voices of a cast share one network.
@lru_cache(2)
def _network(source: Path, modified: int, runtime: Runtime) -> Network:
    return Network(source, runtime)


def load(settings: Settings, runtime: Runtime) -> Kokoro:
    voice = load_voice(settings)  # before the graph, which is 600 times as large
    source = REPO.fetch(GRAPH, VOCABULARY, folder=settings.model_dir)
    runtime = usable(runtime, "Kokoro")
    network = _network(source, (source / GRAPH).stat().st_mtime_ns, runtime)
    return Kokoro(network, voice, int8=runtime.device == "cpu")
