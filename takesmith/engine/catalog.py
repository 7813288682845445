"""The models and profiles that there are, and what an order asks of them. Loads no model."""

import hashlib
import json
from functools import cache, lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from pydantic import ValidationError

from takesmith.engine.line import Line
from takesmith.engine.models.moss.cues import is_timed
from takesmith.engine.models.moss.spec import SPECS as MOSS
from takesmith.engine.models.neutts.spec import SPEC as NEUTTS
from takesmith.engine.models.piper.spec import SPEC as PIPER
from takesmith.engine.models.spec import ModelSpec
from takesmith.engine.order import CLIP_PREFIX, Order, primary_language
from takesmith.engine.passages import has_words, pauses
from takesmith.engine.scoring import recognisers
from takesmith.engine.scoring.delivery import PROFILE as DELIVERY
from takesmith.engine.scoring.protocol import Profile
from takesmith.engine.scoring.voiceclap.profile import PROFILE as VOICECLAP
from takesmith.engine.scoring.words import NORMALISER_VERSION
from takesmith.engine.settings import TOKEN_METHODS, Settings
from takesmith.errors import InputError, explain

# Raise this whenever the same order would give other audio or scores, so that no take is reused.
ENGINE_VERSION = "1"

MODELS: dict[str, ModelSpec] = {spec.name: spec for spec in (PIPER, *MOSS, NEUTTS)}
PROFILES: dict[str, Profile] = {profile.name: profile for profile in (DELIVERY, VOICECLAP)}
NO_PROFILE = "none"


def resolve(line: Line, settings: Settings, clip: bytes | None = None) -> Order:
    """Fill in what follows from the model and the line, or refuse what cannot be honoured."""
    if not has_words(line.text):
        raise InputError("there are no words to speak")
    pauses(line.text)
    settings = _for_voice(settings.model_dump_json(), line.voice)
    spec = MODELS[settings.model]
    if not spec.reads_cues and is_timed(line.text):
        raise InputError(f"{spec.name} cannot read timed cues; for a silence write [pause 0.4s]")
    language = spec.check(line, settings)
    if not line.language:
        line = line.model_copy(update={"language": language})
    return Order(line, _for_language(settings.model_dump_json(), primary_language(language)), clip)


# These two are cached by the settings' JSON, since a job has many lines and few settings.
@lru_cache(1024)
def _for_voice(settings_json: str, voice: str | None) -> Settings:
    settings = Settings.model_validate_json(settings_json)
    if settings.model not in MODELS:
        raise InputError(f"there is no model {settings.model!r}; choose from {', '.join(MODELS)}")
    spec = MODELS[settings.model]
    voice = voice or settings.voice or spec.default_voice
    if settings.method not in spec.methods:
        offered = ", ".join(sorted(spec.methods))
        raise InputError(f"{spec.name} cannot do {settings.method}; it can do {offered}")
    if voice and voice.startswith(CLIP_PREFIX) and not spec.takes_clips:
        raise InputError(f"{spec.name} cannot take its voice from a clip")
    try:
        options = spec.options.model_validate(settings.options).model_dump(mode="json")
    except ValidationError as error:
        raise InputError(f"{spec.name} option {explain(error)}") from error
    profile = settings.profile or spec.profile
    filled: dict[str, object] = {"voice": voice, "options": options, "profile": profile}
    if settings.method == "single" or settings.method in TOKEN_METHODS:
        filled["n"] = 1
    return settings.model_copy(update=filled | {"weights": _weights(profile, settings.weights)})


def _weights(profile: str, chosen: dict[str, float]) -> dict[str, float]:
    if profile not in (*PROFILES, NO_PROFILE):
        raise InputError(
            f"there is no profile {profile!r}; choose from {', '.join([*PROFILES, NO_PROFILE])}"
        )
    weights = PROFILES[profile].weights if profile in PROFILES else {}
    if unknown := chosen.keys() - weights.keys():
        raise InputError(f"the profile {profile} has no term {', '.join(sorted(unknown))}")
    return weights | chosen


@lru_cache(1024)
def _for_language(settings_json: str, language: str) -> Settings:
    settings = Settings.model_validate_json(settings_json)
    recogniser = settings.recogniser or recognisers.default_for(language)
    if recogniser == "parakeet" and language not in recognisers.PARAKEET_LANGUAGES:
        raise InputError(f"parakeet does not know the language {language}; use whisper-small")
    if recogniser == "none" and settings.method in ("repair", "retry"):
        raise InputError(f"{settings.method} needs a recogniser")
    if settings.exhaustive and settings.method in ("repair", "retry"):
        raise InputError(f"{settings.method} has no exhaustive schedule")
    return settings.model_copy(update={"recogniser": recogniser})


def versions(settings: Settings) -> dict[str, str]:
    """Everything besides the order that shapes a take, for resolved settings."""
    spec = MODELS[settings.model]
    repos = [] if settings.model_dir else [*spec.repos]
    if settings.recogniser in recognisers.REPOS:
        repos.append(recognisers.REPOS[settings.recogniser])
    if settings.profile in PROFILES:
        repos += PROFILES[settings.profile].repos(settings.weights)
    own_files = filter(None, [settings.model_dir, *spec.files(settings)])
    return {
        "engine": ENGINE_VERSION,
        "normaliser": NORMALISER_VERSION,
        **{repo.name: repo.revision for repo in repos},
        **{name: _installed(name) for name in ("piper-tts", "num2words", *spec.packages)},
        **{path: _fingerprint(Path(path)) for path in own_files},
    }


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


def take_key(order: Order) -> str:
    """Orders with the same key give the same take."""
    line = order.line
    content = line.text, line.direction or "", line.language, sorted(line.pronunciations.items())
    key = json.dumps(
        [content, order.settings.model_dump(), versions(order.settings)], sort_keys=True
    )
    return hashlib.sha256(key.encode()).hexdigest()
