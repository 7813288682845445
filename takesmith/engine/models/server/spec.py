"""What a job may ask of a speech server. Its address and key are the worker's business alone."""

from typing import Literal

from pydantic import Field

from takesmith.engine.models.spec import AnyLanguageOptions, ModelSpec, Variation, stated_language


class ServerOptions(AnyLanguageOptions):
    model: str = Field("tts-1", max_length=200, description="The server's name for its model.")
    voice_suffix: Literal["", ".wav", ".mp3"] = Field(
        "", description="Added to each voice's name, for a server that names voices by their files."
    )
    speed: float | None = Field(None, ge=0.25, le=4, description="Sent to the server if given.")
    sample_rate: int = Field(
        24_000, ge=8000, le=48_000, description="Replies at another rate are resampled to this."
    )


SPEC = ModelSpec(
    name="server",
    loader="takesmith.engine.models.server.model:load",
    variation=Variation.UNREPEATABLE,
    check=stated_language,
    options=ServerOptions,
    default_voice="alloy",
)
