"""Which Piper voices there are and what they speak, known without loading one."""

import json
import re
from functools import cache
from pathlib import Path

from pydantic import Field

from takesmith.engine.line import Line
from takesmith.engine.methods import WINNER, Ability
from takesmith.engine.models.spec import ModelSpec, Options, VoiceInfo
from takesmith.engine.order import primary_language
from takesmith.engine.runtime.hub import Repo
from takesmith.engine.settings import Settings
from takesmith.errors import InputError

REPO = Repo("rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413")
DEFAULT_VOICE = "en_US-ljspeech-medium"
VOICE_NAME = re.compile(r"([a-z]{2,3})_[A-Z]{2}-\w+-(?:x_low|low|medium|high)")


class PiperOptions(Options):
    speaker: int = Field(0, ge=0, description="Which speaker of a voice that has several.")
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
    voice = settings.voice or DEFAULT_VOICE
    graph = f"{primary_language(voice)}/{voice.replace('-', '/')}/{voice}.onnx"
    return REPO.fetch(graph, f"{graph}.json") / graph


@cache
def _configured_language(config: str) -> str:
    try:
        return primary_language(json.loads(Path(config).read_bytes())["espeak"]["voice"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{config} is not a Piper voice's configuration: {error}") from error


def _voice_language(settings: Settings) -> str:
    if own := local_files(settings):
        return _configured_language(own[1])
    if name := VOICE_NAME.fullmatch(settings.voice or DEFAULT_VOICE):
        return name[1]
    raise InputError(
        f"{settings.voice!r} is not a Piper voice. Give a name from `takesmith voices`, "
        "or the path of an .onnx file."
    )


def _check(line: Line, settings: Settings) -> str:
    spoken = _voice_language(settings)
    if line.language and primary_language(line.language) != spoken:
        raise InputError(f"the voice {settings.voice} speaks {spoken}, not {line.language}")
    return spoken


SPEC = ModelSpec(
    name="piper",
    loader="takesmith.engine.models.piper.model:load",
    abilities=Ability.SAY | Ability.REDRAW | Ability.FORK,
    default_method=WINNER.name,
    repos=(REPO,),
    profile="delivery",
    check=_check,
    identity=lambda settings: settings.voice,
    files=local_files,
    absolute_voice=_absolute_voice,
    voices=_voices,
    options=PiperOptions,
    default_voice=DEFAULT_VOICE,
    packages=("piper-tts",),
)
