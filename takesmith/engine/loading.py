"""Loading models once, and keeping the ones that are in use."""

import gc
import pkgutil
import re
import sys
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from takesmith.engine.catalog import MODELS, PROFILES
from takesmith.engine.keys import file_versions
from takesmith.engine.models.protocol import SpeechModel
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.cores import thread_count
from takesmith.engine.runtime.hub import quieten_transformers
from takesmith.engine.scoring.protocol import FindFlaws, Recogniser, StyleScorer
from takesmith.engine.scoring.recognisers import FILES, REPOS
from takesmith.engine.settings import RecogniserName, Settings
from takesmith.errors import ModelUnavailableError, TakesmithError

Model = TypeVar("Model")

MOST_LOADED = 12  # a cast's voices and the scorers; beyond that the least recently used goes
OUT_OF_MEMORY = re.compile(r"out of memory|bad_alloc|(?:cannot|can't|failed to) allocate", re.I)


class Models:
    def __init__(self, runtime: Runtime, whole: Runtime | None = None) -> None:
        self.runtime = runtime
        self._whole = whole or runtime  # torch has one limit for the whole process
        self._loaded: dict[Hashable, Any] = {}

    @cached_property
    def one_thread(self) -> "Models | None":
        """Models that use one core for each call, so that every core can call them at once.

        A sentence on each core is about half as fast again as all the cores on one sentence.
        """
        devices = self.runtime.device, self.runtime.for_scorers().device
        has_cores = devices == ("cpu", "cpu") and thread_count(self.runtime) > 1
        return type(self)(replace(self.runtime, threads=1), self.runtime) if has_cores else None

    @property
    def is_used(self) -> bool:
        return bool(self._loaded)

    def speech(self, settings: Settings) -> SpeechModel:
        spec = MODELS[settings.model]
        key = spec.name, settings.model_dir, spec.identity(settings)
        # Taken before loading, so that old weights can never pass for a newer file's.
        fingerprint = file_versions(settings)
        if key in self._loaded and self._loaded[key].fingerprint != fingerprint:
            del self._loaded[key]
        model = self._once(key, lambda: _load_speech(settings, self.runtime))
        model.fingerprint = fingerprint
        return model

    def scorer(self, settings: Settings) -> StyleScorer | None:
        if not settings.profile or settings.profile not in PROFILES:
            return None
        profile, runtime = PROFILES[settings.profile], self.runtime.for_scorers()
        key = profile.name, profile.repos(settings.weights)
        return self._once(key, lambda: pkgutil.resolve_name(profile.loader)(settings, runtime))

    def recogniser(self, name: RecogniserName, stock: bool = False) -> Recogniser:
        """`stock` asks for the model as its publisher ships it, in float32."""
        stock = stock and name == "parakeet"
        return self._once(
            (name, stock), lambda: _load_recogniser(name, stock, self.runtime.for_scorers())
        )

    def flaw_finder(self) -> FindFlaws | None:
        from takesmith.engine.scoring.sound import find_flaws  # SciPy is slow to import

        return find_flaws

    def _once(self, key: tuple[Hashable, ...], load: Callable[[], Model]) -> Model:
        model = self._loaded.pop(key, None) or self._load(str(key[0]), load)
        self._loaded[key] = model
        # Only some models import torch, and it is too slow to import just to be told this.
        if self._whole.threads and (torch := sys.modules.get("torch")):
            torch.set_num_threads(self._whole.threads)
        return model

    def _load(self, name: str, load: Callable[[], Model]) -> Model:
        """Make room first. If memory runs out all the same, unload the others and try again."""
        if len(self._loaded) >= MOST_LOADED:
            del self._loaded[next(iter(self._loaded))]
        while True:
            try:
                return load()
            except Exception as error:
                if not _is_out_of_memory(error):
                    if isinstance(error, TakesmithError):
                        raise
                    raise ModelUnavailableError(f"Cannot load {name}: {error}") from error
                if not self._loaded:
                    raise ModelUnavailableError(f"There is too little memory for {name}") from error
            # Outside the handler, whose traceback holds the half-loaded model.
            self._loaded.clear()
            gc.collect()
            if torch := sys.modules.get("torch"):
                torch.cuda.empty_cache()


def _is_out_of_memory(error: BaseException | None) -> bool:
    """Torch and onnxruntime mostly say so only in words, and a loader may have wrapped those."""
    return error is not None and (
        isinstance(error, MemoryError)
        or bool(OUT_OF_MEMORY.search(str(error)))
        or _is_out_of_memory(error.__cause__)
    )


def _load_speech(settings: Settings, runtime: Runtime) -> SpeechModel:
    spec = MODELS[settings.model]
    if obstacles := [*spec.obstacles(settings, runtime)]:
        raise ModelUnavailableError("\n".join(obstacles))
    return pkgutil.resolve_name(spec.loader)(settings, runtime)


def _load_recogniser(name: RecogniserName, stock: bool, runtime: Runtime) -> Recogniser:
    if name == "parakeet" and not stock and runtime.device == "cpu":
        from takesmith.engine.scoring.parakeet.fast import FastParakeet

        return FastParakeet.load(runtime)
    from takesmith.engine.scoring.parakeet.cuda import CudaParakeet
    from takesmith.engine.scoring.parakeet.stock import StockParakeet
    from takesmith.engine.scoring.whisper import Whisper

    quieten_transformers()
    folder = REPOS[name].fetch(*FILES)
    if name == "parakeet":
        return (StockParakeet if stock else CudaParakeet).load(folder, runtime.device)
    return Whisper.load(folder, runtime.device)
