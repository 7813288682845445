"""A loaded Piper voice: its phonemes, and its four stages."""

import json
import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession
from piper_tts import PiperConfig, PiperVoice
from piper_tts.const import PAD

from takesmith.engine.audio import Samples
from takesmith.engine.audio.gain import LIMITER_S
from takesmith.engine.models.piper import phonemes
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.cores import executor, thread_count
from takesmith.engine.runtime.sessions import open_session
from takesmith.engine.text import Speech
from takesmith.engine.text.ipa import VOWELS

Result = TypeVar("Result")
Stages = dict[str, InferenceSession]

TEXT_STAGES, AUDIO_STAGES = ("encoder", "durations"), ("flow", "decoder")
STAGES_VERSION = 4


def _prepared(graph: Path, runtime: Runtime) -> Path:
    def build(folder: Path) -> None:
        from takesmith.engine.models.piper.stages import prepare

        prepare(graph, folder)

    return runtime.prepared_from(graph, "piper", STAGES_VERSION, build)


class Voice:
    def __init__(self, graph: Path, runtime: Runtime) -> None:
        self.config = PiperConfig.from_dict(json.loads(Path(f"{graph}.json").read_bytes()))
        self._phonemiser = PiperVoice(session=None, config=self.config, download_dir=runtime.cache)
        self._folder = folder = _prepared(graph, runtime)
        self._one_thread = replace(runtime, threads=1)
        # The first two are small, and would round differently for each number of threads.
        self._stages = self._open(
            TEXT_STAGES, replace(self._one_thread, device="cpu")
        ) | self._open(AUDIO_STAGES, runtime)
        self._thread = threading.local()
        self._cores, self._pool = thread_count(runtime), executor(runtime)
        reach = json.loads((folder / "reach.json").read_text())
        self.flow_reach: int = reach["flow"]
        limiter_reach = math.ceil(LIMITER_S * self.config.sample_rate / self.config.hop_length)
        self.decoder_reach: int = reach["decoder"] + limiter_reach
        self._sounds = [ids[0] for key, ids in self.config.phoneme_id_map.items() if _is_sound(key)]
        self._symbols = {ids[0]: key for key, ids in self.config.phoneme_id_map.items()}
        self._vowels = [ids[0] for key, ids in self.config.phoneme_id_map.items() if key in VOWELS]

    def _open(self, names: Sequence[str], runtime: Runtime) -> Stages:
        return {name: open_session(self._folder / f"{name}.onnx", runtime) for name in names}

    @cached_property
    def _pool_stages(self) -> Stages:
        return self._stages | self._open(AUDIO_STAGES, self._one_thread)

    def each(self, decodes: Sequence[Callable[[], Result]]) -> list[Result]:
        """Run these with a core each, since one short decode gains little from a second core."""
        # A decode may need others to find the voice's axes, while every other core waits for those.
        is_nested = hasattr(self._thread, "stages")
        if self._cores == 1 or len(decodes) == 1 or is_nested:
            return [decode() for decode in decodes]
        stages = self._pool_stages

        def run(decode: Callable[[], Result]) -> Result:
            self._thread.stages = stages
            return decode()

        return list(self._pool.map(run, decodes))

    def sentences(self, speech: Speech) -> list[phonemes.Sentence]:
        return phonemes.sentences(speech, self._phonemiser)

    def is_sound(self, ids: NDArray[np.int64]) -> NDArray[np.bool_]:
        return np.isin(ids, self._sounds)

    def symbols(self, ids: NDArray[np.int64]) -> list[str]:
        """The pad between each two symbols is empty."""
        return [self._symbols.get(each, "").replace(PAD, "") for each in ids.tolist()]

    def is_vowel(self, ids: NDArray[np.int64]) -> NDArray[np.bool_]:
        return np.isin(ids, self._vowels)

    def run(self, stage: str, speaker: int, **inputs: Any) -> list[Samples]:
        session = getattr(self._thread, "stages", self._stages)[stage]
        inputs["sid"] = np.array([speaker])
        return session.run(None, {value.name: inputs[value.name] for value in session.get_inputs()})


def _is_sound(phoneme: str) -> bool:
    """Stress and length marks are letters to Unicode, but are not sounds."""
    return phoneme[0].isalpha() and phoneme not in "ˈˌːˑʰʲʷˤ"
