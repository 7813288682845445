"""What can be known of the two MOSS models without loading them."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Literal

from pydantic import Field

from takesmith.engine.line import Line
from takesmith.engine.methods import WINNER, Ability
from takesmith.engine.models.moss.prompt import LANGUAGES, Prompt, caption, frames_of, structured
from takesmith.engine.models.moss.script import TOLERANCE_S, ScriptPart, timed_script, total_s
from takesmith.engine.models.spec import ModelSpec, Options
from takesmith.engine.order import CLIP_PREFIX, Order
from takesmith.engine.runtime.hub import Repo
from takesmith.engine.runtime.preflight import Downloads
from takesmith.engine.settings import Settings
from takesmith.engine.text.alphabets import primary_language
from takesmith.errors import InputError
from takesmith.extras import GPU

HUMANENESS = Repo("laion/Humaneness-Voice-Small", "3365015e53329ae3ac3a4bb3d541ed760418797c")
MOSS = Repo(
    "OpenMOSS-Team/MOSS-TTS-Local-Transformer-v1.5", "be7766a6735b98bd793f7c79fb720b4d0f5d13b8"
)
CODEC = Repo("OpenMOSS-Team/MOSS-Audio-Tokenizer-v2", "f6e20e543b33d2c252a7ef71bdf8aa71e5ff9169")
SHA256 = {
    "HVS-Small-2026-10-12": "45f1de4bcc62bef038afc812ac8681b3e6507d9d97e4c18d27518f5a5a346bd4",
    "S3": "60079723bf797a81107def1e6fc479e5353b3cc51f3780f98ea65a9f5c109f97",
    "S3-Ref15-FullFT": "e1b2c4613545d1db21c6f60a5ab2c27b5320aa05c177717ae268b1ff870d406e",
}
S3_REFERENCE_S = 2.88  # what S3 was given in the published study; later checkpoints take 15 s
PASSAGE_CHARS = 700  # about 120 words, the most that Humaneness Voice is offered for


class MossOptions(Options):
    temperature: float = Field(1.7, ge=0, le=5, description="0 takes the likeliest code.")
    top_k: int = Field(25, ge=1, le=1024, description="Sample among this many codes.")
    top_p: float = Field(0.8, gt=0, le=1, description="Sample within this much probability.")
    seconds: float | None = Field(None, ge=1, le=60, description="How long each passage should be.")


class HumanenessOptions(MossOptions):
    temperature: float = Field(1.0, ge=0, le=5, description="0 takes the likeliest code.")
    top_k: int = Field(50, ge=1, le=1024, description="Sample among this many codes.")
    top_p: float = Field(0.95, gt=0, le=1, description="Sample within this much probability.")
    guidance: float = Field(1.5, ge=1, le=5, description="How hard to follow the direction.")
    prompt: Literal["auto", "caption", "structured"] = Field(
        "auto", description="auto: structured if the text holds a burst or a timing, else caption."
    )
    checkpoint: Literal["HVS-Small-2026-10-12", "S3", "S3-Ref15-FullFT"] = Field(
        "HVS-Small-2026-10-12", description="S3 is the one in the chunk-search study."
    )


def options_of(settings: Settings) -> MossOptions:
    kind = HumanenessOptions if settings.model == "humaneness" else MossOptions
    return kind.model_validate(settings.options)


def script_of(order: Order) -> list[ScriptPart] | None:
    """The timed script, if the model is given one."""
    if order.settings.model != "humaneness":
        return None
    options = HumanenessOptions.model_validate(order.settings.options)
    is_acted = any(cue.kind != "direction" for cue in order.speech.cues)
    if options.prompt == "caption" or (options.prompt == "auto" and not is_acted):
        return None
    return timed_script(order.speech, options.seconds)


def prompts_of(order: Order) -> list[Prompt]:
    """The conditional prompt, then the neutral one if the model has guidance."""
    # A tokeniser would read <|im_end|> and its like as control tokens. Speech has no such marks.
    text, direction = order.speech.spoken, _without_controls(order.line.direction or "")
    seconds = options_of(order.settings).seconds
    if order.settings.model != "humaneness":
        return [Prompt(text, order.language, frames=frames_of(seconds) if seconds else None)]
    if script := script_of(order):
        script = [replace(part, text=_without_controls(part.text)) for part in script]
        return structured(script, direction, order.language, seconds)
    return caption(text, direction, order.language, seconds)


def _without_controls(words: str) -> str:
    return " ".join(words.replace("<|", "< |").split())


def lead_in_s(order: Order) -> float:
    """How long the script asks for something other than words at its start."""
    lead = list(takewhile(lambda part: part.kind != "speech", script_of(order) or []))
    return total_s(lead) + TOLERANCE_S * any(part.kind == "burst" for part in lead)


def _check(languages: Collection[str], line: Line, settings: Settings) -> str:
    language = primary_language(line.language or "en")
    if language not in languages:
        raise InputError(f"{settings.model} speaks {', '.join(languages)}, not {line.language}")
    if settings.voice and not settings.voice.startswith(CLIP_PREFIX):
        raise InputError(
            f"{settings.model} has no voice named {settings.voice!r}; give an audio file to imitate"
        )
    return language


HUMANENESS_SPEC = ModelSpec(
    name="humaneness",
    loader="takesmith.engine.models.moss.loaders:load_humaneness",
    abilities=Ability.FORK,
    default_method=WINNER.name,
    repos=(HUMANENESS, CODEC),
    profile="voiceclap",
    check=partial(_check, ("de", "en")),
    identity=lambda settings: HumanenessOptions.model_validate(settings.options).checkpoint,
    options=HumanenessOptions,
    takes_clips=True,
    passage_chars=PASSAGE_CHARS,
    needs=GPU,
    obstacles=Downloads(HUMANENESS, CODEC, gpu_gb=5.7, cpu_gb=11.4).obstacles,
    reads_cues=True,
    lead_in_s=lead_in_s,
)
MOSS_SPEC = ModelSpec(
    name="moss-v1.5",
    loader="takesmith.engine.models.moss.loaders:load_moss",
    abilities=Ability.FORK,
    default_method=WINNER.name,
    repos=(MOSS, CODEC),
    profile="voiceclap",
    check=partial(_check, LANGUAGES),
    options=MossOptions,
    takes_clips=True,
    passage_chars=PASSAGE_CHARS,
    needs=GPU,
    obstacles=Downloads(MOSS, CODEC, gpu_gb=13.3, cpu_gb=26.7).obstacles,
)
