"""What can be known of NeuTTS Air without loading it."""

from pydantic import Field

from takesmith.engine.decoding.options import TokenOptions, check_student, student_files
from takesmith.engine.line import Line
from takesmith.engine.methods import WINNER, Ability
from takesmith.engine.models.spec import ModelSpec
from takesmith.engine.order import CLIP_PREFIX
from takesmith.engine.runtime.hub import Repo
from takesmith.engine.runtime.preflight import Downloads
from takesmith.engine.settings import Settings
from takesmith.engine.text.alphabets import primary_language
from takesmith.errors import InputError
from takesmith.extras import GPU

AIR = Repo("neuphonic/neutts-air", "a1f5d69afe0fe73076a42196320d9c340049127d", gated=True)
CODEC = Repo("neuphonic/neucodec", "30c1fdd19e68aee65d542cf043750d4c0165893e", gated=True)


class NeuttsOptions(TokenOptions):
    min_tokens: int = Field(50, ge=0, le=1000, description="Bar the end until this many are said.")
    transcript: str | dict[str, str] = Field(
        "", description="The words of the reference clip; for several clips, by clip:<sha256>."
    )


def transcript_of(line: Line, settings: Settings) -> str:
    """The words of the line's clip."""
    if line.voice_text:
        return line.voice_text
    given = NeuttsOptions.model_validate(settings.options).transcript
    return (given if isinstance(given, str) else given.get(settings.voice or "", "")).strip()


def _check(line: Line, settings: Settings) -> str:
    if primary_language(line.language or "en") != "en":
        raise InputError(f"neutts speaks en, not {line.language}")
    if not (settings.voice or "").startswith(CLIP_PREFIX):
        raise InputError("neutts has no voices of its own; give an audio file as the voice")
    if not transcript_of(line, settings):
        raise InputError(
            f"neutts needs the words of {settings.voice}, "
            "as the option `transcript` or in a `voice text` column"
        )
    check_student(settings)
    return "en"


SPEC = ModelSpec(
    name="neutts",
    loader="takesmith.engine.models.neutts.model:load",
    abilities=Ability.FORK | Ability.DECODE_TOKENS,
    default_method=WINNER.name,
    repos=(AIR, CODEC),
    profile="delivery",
    check=_check,
    inputs=lambda order: student_files(order.settings),
    path_options=("student",),
    options=NeuttsOptions,
    takes_clips=True,
    needs_clip=True,
    reads_ipa=True,
    needs=GPU,
    obstacles=Downloads(AIR, CODEC, gpu_gb=4.8, cpu_gb=6.3).obstacles,
    packages=("transformers",),
)
