"""Which Piper voices there are and what they speak, known without loading one."""

import json
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeInt

from takesmith.engine.line import Line
from takesmith.engine.methods import REPAIR, Ability
from takesmith.engine.models.piper.speakers import speaker_id
from takesmith.engine.models.spec import ModelSpec, Options, VoiceInfo
from takesmith.engine.models.unknown_voice import unknown_voice_error
from takesmith.engine.runtime.hub import Repo
from takesmith.engine.settings import Settings
from takesmith.engine.text.alphabets import is_british, primary_language
from takesmith.errors import InputError, ModelUnavailableError
from takesmith.extras import require

REPO = Repo("rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413")
DEFAULT_VOICE = "en_US-ljspeech-medium"
VOICE_NAME = re.compile(r"([a-z]{2,3}_[A-Z]{2})-\w+-(?:x_low|low|medium|high)")
KOKORO_VOICE = re.compile(r"[a-z][fm]_[a-z]|.*\.bin$")
KOKORO_HINT = "A Kokoro voice needs the model kokoro, from --model or a cast's `model`."
# espeak's names for languages that have another code.
ESPEAK_LANGUAGES = {"cmn": "zh", "nb": "no"}
# By a voice's `phoneme_type`: the extra of piper-tts that reads its text, and that extra's modules.
PHONEMISERS = {
    "pinyin": ("zh", ("g2pw", "transformers", "sentence_stream", "unicode_rbnf")),
    "japanese": ("ja", ("pyopenjtalk",)),
    "thai": ("th", ("tltk", "unicode_rbnf")),
}


class PiperOptions(Options):
    speaker: NonNegativeInt | Annotated[str, Field(max_length=200)] | None = Field(
        None, description="Which speaker of a voice with several: its name or its number."
    )
    noise: float = Field(1, ge=0, le=2, description="Multiplies the voice's own latent noise.")


def _voices() -> list[VoiceInfo]:
    index = json.loads((REPO.fetch("voices.json") / "voices.json").read_bytes())
    return [
        VoiceInfo(
            name,
            voice["language"]["code"].replace("_", "-"),
            voice["quality"],
            voice["num_speakers"],
            mb=round(sum(file["size_bytes"] for file in voice["files"].values()) / 1e6),
        )
        for name, voice in index.items()
    ]


def local_files(settings: Settings) -> list[str]:
    """The voice's graph and configuration, if they are the user's own files."""
    voice = settings.voice or DEFAULT_VOICE
    if not voice.endswith(".onnx") and not settings.model_dir:
        return []
    graph = Path(settings.model_dir or "", voice.removesuffix(".onnx") + ".onnx")
    return [str(graph), f"{graph}.json"]


def _absolute_voice(settings: Settings) -> str | None:
    own = not settings.model_dir and local_files(settings)
    return str(Path(own[0]).resolve()) if own else settings.voice


def fetch_voice(settings: Settings) -> Path:
    """The voice's graph. Its configuration lies beside it."""
    if own := local_files(settings):
        return Path(own[0])
    graph = _path_on_hub(settings.voice or DEFAULT_VOICE)
    return REPO.fetch(graph, f"{graph}.json") / graph


def _path_on_hub(voice: str) -> str:
    return f"{primary_language(voice)}/{voice.replace('-', '/')}/{voice}.onnx"


@lru_cache(64)
def _speakers(voice: str, own_config: str | None) -> tuple[dict[str, int], int] | None:
    """Their names, and how many there are. None if only a worker can reach the hub."""
    config = f"{_path_on_hub(voice)}.json"
    try:
        fields = json.loads(Path(own_config or REPO.fetch(config) / config).read_bytes())
    except (ModelUnavailableError, OSError):
        return None
    return fields.get("speaker_id_map") or {}, fields.get("num_speakers", 1)


def _check_speaker(settings: Settings) -> None:
    """Only a speaker's name is worth downloading the voice's configuration for."""
    chosen, own = settings.options.get("speaker"), local_files(settings)
    voice = settings.voice or DEFAULT_VOICE
    if isinstance(chosen, str) and (speakers := _speakers(voice, own[1] if own else None)):
        speaker_id(chosen, *speakers, voice)


@cache
def _configured(config: str) -> tuple[str, str]:
    try:
        fields = json.loads(Path(config).read_bytes())
        language = fields.get("language", {}).get("code") or fields["espeak"]["voice"]
        return ESPEAK_LANGUAGES.get(language, language), fields.get("phoneme_type", "espeak")
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{config} is not a Piper voice's configuration: {error}") from error


def _language_and_phonemes(settings: Settings) -> tuple[str, str]:
    """A voice on the hub is known by its name, so that submitting downloads nothing."""
    if own := local_files(settings):
        return _configured(own[1])
    if name := VOICE_NAME.fullmatch(settings.voice or DEFAULT_VOICE):
        kinds = {
            "ja": "japanese",
            "th": "thai",
            "zh": "espeak" if "huayan" in name[0] else "pinyin",
        }
        return name[1], kinds.get(primary_language(name[1]), "espeak")
    voice = settings.voice or ""
    hints = [KOKORO_HINT] if KOKORO_VOICE.match(voice) else []
    raise unknown_voice_error(voice, "piper", ".onnx", *hints)


def _check(line: Line, settings: Settings) -> str:
    code, _ = _language_and_phonemes(settings)
    _check_speaker(settings)
    spoken = primary_language(code)
    if line.language and primary_language(line.language) != spoken:
        raise InputError(f"the voice {settings.voice} speaks {spoken}, not {line.language}")
    return "en-GB" if spoken == "en" and is_british(code) else spoken


def _require_phonemiser(settings: Settings) -> None:
    _, kind = _language_and_phonemes(settings)
    if kind in PHONEMISERS:
        extra, modules = PHONEMISERS[kind]
        advice = f'To install all that it needs: pip install "piper-tts[{extra}]"'
        require(modules, f"The voice {settings.voice}", advice)


SPEC = ModelSpec(
    name="piper",
    loader="takesmith.engine.models.piper.model:load",
    abilities=Ability.SAY | Ability.REDRAW | Ability.FORK,
    default_method=REPAIR.name,
    repos=(REPO,),
    profile="delivery",
    check=_check,
    identity=lambda settings: settings.voice,
    files=local_files,
    absolute_voice=_absolute_voice,
    voices=_voices,
    options=PiperOptions,
    voice_options=("speaker",),
    default_voice=DEFAULT_VOICE,
    by_sentence=True,
    thread_safe=True,
    reads_ipa=True,
    sets_delivery=True,
    require_for_voice=_require_phonemiser,
    packages=("piper-tts",),
)
