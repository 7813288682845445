"""What a job may ask of a speech server. Its address and key are the worker's business alone."""

import re
from typing import Literal

from pydantic import Field, JsonValue, field_validator

from takesmith.engine.models.spec import AnyLanguageOptions, ModelSpec, Variation, stated_language
from takesmith.engine.settings import Settings
from takesmith.errors import InputError

DEFAULT_VOICE = "alloy"
# These say what is checked, or make the reply something other than one WAV file.
OWN_FIELDS = ("input", "model", "voice", "response_format", "stream", "stream_format")
# Extra fields whose text is known not to be taken for a file or an address.
TEXT_FIELDS = ("instructions", "lang_code", "language", "task_type")
# A server cannot be asked whether it clones, but these models are known not to.
_OWN_VOICES_ONLY = re.compile(r"(?i)^tts-1|^gpt-|kokoro|piper|orpheus|customvoice|voicedesign")
_MODEL_NAME = re.compile(r"\w[\w.:@+ -]*(?:/\w[\w.:@+ -]*)*")


class ServerOptions(AnyLanguageOptions):
    model: str = Field("tts-1", max_length=200, description="The server's name for its model.")
    voice_suffix: Literal["", ".wav", ".mp3"] = Field(
        "", description="Added to each voice's name, for a server that names voices by their files."
    )
    speed: float | None = Field(None, ge=0.25, le=4, description="Sent to the server if given.")
    sample_rate: int = Field(
        24_000, ge=8000, le=48_000, description="Replies at another rate are resampled to this."
    )
    language_as: Literal["name", "code"] = Field(
        "name", description="Whether the server is told German or de."
    )
    transcript: str = Field(
        "", max_length=2000, description="The words of the reference clip, if the line gives none."
    )
    tags: Literal["auto", "square", "angled", "none"] = Field(
        "auto", description="Whether sounds are sent as [laugh] or <laugh>; auto goes by `model`."
    )
    extra: dict[str, JsonValue] = Field(
        {}, max_length=100, description="More fields for each request. A null leaves a field out."
    )

    @field_validator("extra")
    @classmethod
    def _leaves_own_fields(cls, extra: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if own := [name for name in OWN_FIELDS if name in extra]:
            raise ValueError(f"cannot set {', '.join(own)}")
        return extra


def _check_untrusted(settings: Settings) -> None:
    """Servers open the files and addresses that a request names, with the worker's rights."""
    model, extra = (settings.options.get(name) for name in ("model", "extra"))
    if isinstance(model, str) and not _MODEL_NAME.fullmatch(model):
        raise InputError("The option model is a name; the API takes no paths")
    for name, value in extra.items() if isinstance(extra, dict) else ():
        if _holds_text(value) and not (name in TEXT_FIELDS and isinstance(value, str)):
            raise InputError(
                f"Of the option extra, only {', '.join(TEXT_FIELDS)} may be text; the API takes "
                "no paths or addresses. Upload a reference clip to /clips"
            )


def _holds_text(value: JsonValue) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    return any(map(_holds_text, value)) if isinstance(value, list) else isinstance(value, str)


def _may_clone(settings: Settings) -> bool:
    model = settings.options.get("model", ServerOptions().model)
    extra = settings.options.get("extra")
    is_declined = isinstance(extra, dict) and extra.get("ref_audio", "") is None
    return not (is_declined or _OWN_VOICES_ONLY.search(str(model)))


SPEC = ModelSpec(
    name="server",
    loader="takesmith.engine.models.server.model:load",
    variation=Variation.UNREPEATABLE,
    check=stated_language,
    check_untrusted=_check_untrusted,
    options=ServerOptions,
    default_voice=DEFAULT_VOICE,
    takes_clips=True,
    may_clone=_may_clone,
    reads_sounds=True,
)
