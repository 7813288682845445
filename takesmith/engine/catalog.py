"""The models and profiles that there are, and what an order asks of them. Loads no model."""

from functools import lru_cache
from pathlib import Path

from pydantic import JsonValue, ValidationError

from takesmith.engine.line import Line
from takesmith.engine.methods import METHODS, SINGLE, WINNER, Method
from takesmith.engine.models.spec import ModelSpec, Variation
from takesmith.engine.order import CLIP_PREFIX, Order
from takesmith.engine.plugins import Registry
from takesmith.engine.runtime import Runtime
from takesmith.engine.scoring import recognisers
from takesmith.engine.scoring.protocol import Profile
from takesmith.engine.settings import Settings
from takesmith.engine.text.alphabets import primary_language
from takesmith.engine.text.cues import is_timed
from takesmith.engine.text.lexicon import is_ipa
from takesmith.engine.text.reader import check_readable
from takesmith.errors import InputError, explain
from takesmith.extras import TORCH, MissingExtraError, require

MODELS = Registry("takesmith.models", ModelSpec)
PROFILES = Registry("takesmith.scorers", Profile)
NO_PROFILE = "none"


def model_spec(name: str) -> ModelSpec:
    if name not in MODELS:
        raise InputError(f"there is no model {name!r}; choose from {', '.join(MODELS)}")
    return MODELS[name]


def varies(model: str) -> bool:
    """Whether another take of a line could differ. A model that is not installed here may."""
    return model not in MODELS or MODELS[model].variation is not Variation.NONE


def reads_ipa(model: str) -> bool:
    return model in MODELS and MODELS[model].reads_ipa


def by_sentence(model: str) -> bool:
    return model in MODELS and MODELS[model].by_sentence


def clones(settings: Settings) -> bool:
    """Whether to give it a clip that the line can do without."""
    spec = MODELS.get(settings.model)
    return bool(spec and spec.takes_clips and spec.may_clone(settings))


def keeps_sentences(order: Order) -> bool:
    """Whether its take can be mended a sentence at a time. One of a set length is made whole."""
    lengths = order.room_s is not None, order.delivery.seconds, order.settings.max_seconds
    return not (MODELS[order.settings.model].whole_lines or any(lengths))


def is_thread_safe(settings: Settings) -> bool:
    """Whether all the models that these resolved settings need can serve several threads."""
    profile = PROFILES.get(settings.profile or "")
    is_stock = settings.exhaustive or settings.recogniser not in ("parakeet", "none")
    return (
        MODELS[settings.model].thread_safe and not is_stock and (not profile or profile.thread_safe)
    )


def resolve(line: Line, settings: Settings, clip: bytes | None = None) -> Order:
    """Fill in what follows from the model and the line, or refuse what cannot be honoured."""
    settings = _for_voice(settings.model_dump_json(), line.voice)
    spec = MODELS[settings.model]
    language = spec.check(line, settings)
    if not line.language:
        line = line.model_copy(update={"language": language})
    _check_text(line, language, spec)
    return Order(line, _for_language(settings.model_dump_json(), primary_language(language)), clip)


def for_line(line: Line, settings: Settings) -> Settings:
    """A job's settings with the line's own model and options, which its cast may have given it.

    What the job says of its own model or voice does not pass to another.
    """
    if line.model not in (None, settings.model):
        fresh = {"model": line.model, "model_dir": None, "voice": None, "options": line.options}
        return settings.model_copy(update=fresh)
    is_revoiced = settings.voice and line.voice not in (None, settings.voice)
    dropped: tuple[str, ...] = ()
    if is_revoiced and settings.model in MODELS:
        dropped = MODELS[settings.model].voice_options
    kept = {name: value for name, value in settings.options.items() if name not in dropped}
    if (options := kept | line.options) == settings.options:
        return settings
    return settings.model_copy(update={"options": options})


def language_of(line: Line, settings: Settings) -> str:
    """The one that the line states, or else its voice's."""
    settings = _for_voice(for_line(line, settings).model_dump_json(), line.voice)
    return line.language or model_spec(settings.model).check(line, settings)


def with_absolute_paths(settings: Settings) -> Settings:
    """Settings from this machine's user, made fit for a worker that runs in another folder."""
    folder = settings.model_dir and str(Path(settings.model_dir).resolve())
    voice = settings.voice and model_spec(settings.model).absolute_voice(settings)
    return settings.model_copy(update={"model_dir": folder, "voice": voice})


def path_options(options: object) -> dict[str, str]:
    """Those of these unchecked options that some model reads as a path."""
    if not isinstance(options, dict):
        return {}
    names = {name for spec in MODELS.working() for name in spec.path_options}
    return {name: path for name, path in options.items() if name in names and isinstance(path, str)}


def _check_text(line: Line, language: str, spec: ModelSpec) -> None:
    prose = check_readable(line.text, language, line.pronunciations)
    if prose.events and not spec.reads_cues and is_timed(line.text):
        raise InputError(f"{spec.name} cannot read timed cues; for a silence write [pause 0.4s]")
    given = [*line.pronunciations.values(), *(word.say for word in prose.pronounced)]
    if not spec.reads_ipa and (sounds := next(filter(is_ipa, given), None)):
        raise InputError(f"{spec.name} reads letters, not IPA; respell {sounds} in plain letters")


def check_settings(settings: Settings) -> None:
    """Refuse settings that no line could be rendered with, so that no line is blamed for them."""
    _for_model(settings.model_dump_json())


# These are cached by the settings' JSON, since a job has many lines and few settings.
@lru_cache(1024)
def _for_voice(settings_json: str, voice: str | None) -> Settings:
    settings = _for_model(settings_json)
    spec = MODELS[settings.model]
    voice = voice or settings.voice or spec.default_voice
    if voice and voice.startswith(CLIP_PREFIX) and not spec.takes_clips:
        raise InputError(f"{spec.name} cannot take its voice from a clip")
    return settings.model_copy(update={"voice": voice})


def _for_model(settings_json: str) -> Settings:
    settings = Settings.model_validate_json(settings_json)
    spec = model_spec(settings.model)
    method = METHODS[settings.method] if settings.method else _default_method(spec, settings)
    if method.name not in spec.methods:
        raise InputError(
            f"{spec.name} cannot do {method.name}; it can do {', '.join(spec.methods)}"
        )
    if method.words_only and settings.recogniser == "none":
        raise InputError(f"{method.name} needs a recogniser")
    if method.words_only and settings.exhaustive:
        raise InputError(f"{method.name} has no exhaustive schedule")
    if "beam" not in method.unused and (settings.beam or 0) > settings.n:
        raise InputError(f"a beam of {settings.beam} needs at least as many candidates; raise n")
    profile = settings.profile or spec.profile
    filled = {
        "method": method.name,
        "n": settings.n if method.chooses else 1,
        "options": _options(spec, settings),
        "fit": settings.fit and not spec.whole_lines,  # a recording is checked as it is
        "split_chars": min(settings.split_chars, spec.passage_chars or settings.split_chars),
        "profile": profile,
        "weights": _weights(profile, settings.weights),
    }
    return settings.model_copy(update=filled)


def _default_method(spec: ModelSpec, settings: Settings) -> Method:
    method = METHODS[spec.default_method]
    if method.words_only and settings.exhaustive and WINNER.name in spec.methods:
        return WINNER  # only a chunk search has that schedule
    # With no recogniser, the default would have nothing to choose by.
    return SINGLE if method.words_only and settings.recogniser == "none" else method


def with_early_commits(settings: Settings) -> Settings:
    """For someone who listens while a line renders: a chunk search, unless a method is named."""
    if settings.method or WINNER.name not in model_spec(settings.model).methods:
        return settings
    return settings.model_copy(update={"method": WINNER.name})


def _options(spec: ModelSpec, settings: Settings) -> dict[str, JsonValue]:
    known = spec.options.model_fields
    if unknown := settings.options.keys() - known.keys():
        offered = f"its options are {', '.join(known)}" if known else "it has none"
        raise InputError(f"{spec.name} has no option {', '.join(sorted(unknown))}; {offered}")
    try:
        return spec.options.model_validate(settings.options).model_dump(mode="json")
    except ValidationError as error:
        raise InputError(f"{spec.name} option {explain(error)}") from error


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
    return settings.model_copy(update={"recogniser": recogniser})


def require_installed(settings: Settings, runtime: Runtime) -> None:
    """If these resolved settings need a missing extra, name it and whatever else is in the way."""
    try:
        _require_modules(settings, runtime)
    except MissingExtraError as error:
        others = MODELS[settings.model].obstacles(settings, runtime)
        raise MissingExtraError("\n".join([str(error), *others])) from None


def _require_modules(settings: Settings, runtime: Runtime) -> None:
    require(MODELS[settings.model].needs, f"The model {settings.model}")
    MODELS[settings.model].require_for_voice(settings)
    if settings.profile and settings.profile in PROFILES:
        needs = PROFILES[settings.profile].needs(settings.weights)
        require(needs, f"The profile {settings.profile}")
    if settings.recogniser == "parakeet":
        if settings.exhaustive:
            require(TORCH, "The exhaustive schedule")
        if runtime.for_scorers().device != "cpu":
            require(TORCH, "Parakeet on a GPU", "Or add --scorer-device cpu.")
    elif settings.recogniser in recognisers.REPOS:
        unchecked = "Or render with no word check: --method single --recogniser none"
        require(TORCH, f"The recogniser {settings.recogniser}", unchecked)
