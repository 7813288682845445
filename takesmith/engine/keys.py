"""The key by which takes are reused: an order, and the versions of all else that shapes it."""

import hashlib
import json
from functools import cache, lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from pydantic import JsonValue

from takesmith.engine.catalog import MODELS, PROFILES
from takesmith.engine.models.spec import Variation
from takesmith.engine.order import Order
from takesmith.engine.scoring import recognisers
from takesmith.engine.scoring.words import NORMALISER_VERSION
from takesmith.engine.settings import Settings

# Raise this whenever the same order would give other audio or scores, so that no take is reused.
# That includes a new default for a setting or an option, since keys leave defaults out.
ENGINE_VERSION = "4"
# These decide what is said: the phonemes, the words for a figure, and which words are spelled out.
TEXT_PACKAGES = ("piper-tts", "num2words", "babel", "unicode-rbnf", "pyspellchecker")


def versions(settings: Settings, loaded: dict[str, str] | None = None) -> dict[str, str]:
    """Everything besides the order that shapes a take, for resolved settings.

    `loaded` is the fingerprint of a model in memory, whose files may have changed since.
    """
    spec = MODELS[settings.model]
    repos = [] if settings.model_dir else [*spec.repos]
    plugins = MODELS.plugin_version(spec.name)
    if settings.recogniser in recognisers.REPOS:
        repos.append(recognisers.REPOS[settings.recogniser])
    if settings.profile and settings.profile in PROFILES:
        repos += PROFILES[settings.profile].repos(settings.weights)
        plugins = plugins | PROFILES.plugin_version(settings.profile)
    return {
        "engine": ENGINE_VERSION,
        "normaliser": NORMALISER_VERSION,
        **{repo.name: repo.revision for repo in repos},
        **{name: _installed(name) for name in (*TEXT_PACKAGES, *spec.packages)},
        **plugins,
        **(file_versions(settings) if loaded is None else loaded),
    }


def take_versions(order: Order, loaded: dict[str, str] | None = None) -> dict[str, str]:
    """The versions, with the state of the files that are read for this order alone."""
    inputs = MODELS[order.settings.model].inputs(order)
    return versions(order.settings, loaded) | {path: _fingerprint(Path(path)) for path in inputs}


def file_versions(settings: Settings) -> dict[str, str]:
    """The present state of the user's files that the model is loaded from."""
    paths = filter(None, [settings.model_dir, *MODELS[settings.model].files(settings)])
    return {path: _fingerprint(Path(path)) for path in paths}


@cache
def _installed(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "absent"


def _fingerprint(path: Path) -> str:
    """Changes when the file, or any file in the folder, does."""
    files = sorted(
        file for file in [path, *path.rglob("*")] if file.is_file() and file.suffix != ".pyc"
    )
    stats = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr(stats).encode()).hexdigest()[:16]


def take_key(order: Order, used: dict[str, str] | None = None) -> str:
    """Orders with the same key give the same take. `used` is a finished take's versions."""
    line = order.line
    content = line.text, line.direction or "", line.language, sorted(line.pronunciations.items())
    shaping = _shaping_settings(order.settings.model_dump_json(exclude={"sentences"}))
    sounds = line.cued_text if MODELS[order.settings.model].reads_sounds else None
    optional = [value for value in (order.room_s, line.voice_text, sounds) if value is not None]
    # Where no decision lies behind them, kept sentences only save saying the same again.
    if any(plan.how for plan in order.settings.sentences):
        plans = order.settings.sentences
        optional.append(str([plan.model_dump(exclude={"take"}) for plan in plans]))
    key = json.dumps([content, shaping, used or take_versions(order), *optional], sort_keys=True)
    return hashlib.sha256(key.encode()).hexdigest()


@lru_cache(1024)
def _shaping_settings(settings_json: str) -> dict[str, JsonValue]:
    """Leave out what is unused or at its default, so that a new setting orphans no take."""
    settings = Settings.model_validate_json(settings_json)
    spec, unused = MODELS[settings.model], {*settings.search.unused, "fit"}  # see `room_s`
    if spec.variation is Variation.NONE:
        unused.add("seed")
    options = spec.options.model_validate(settings.options)
    return settings.model_dump(mode="json", exclude=unused, exclude_defaults=True) | {
        "options": options.model_dump(mode="json", exclude_defaults=True),
        "weights": {term: weight for term, weight in settings.weights.items() if weight},
    }
