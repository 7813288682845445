"""How a line is rendered. One type serves the CLI, the API, suites and the database."""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue
from pydantic.json_schema import SkipJsonSchema

from takesmith.engine.methods import METHODS, Method, MethodName
from takesmith.engine.variants import MAX_TAKES

RecogniserName = Literal["parakeet", "whisper-small", "whisper-base", "whisper-tiny", "none"]

SEEDS = 2**31
MAX_SECONDS = 3600
# A voice that is a model's own file, alone or in a blend such as af_heart(2)+mine.bin.
VOICE_FILE = re.compile(r"(?:^|(?<=\+)|(?<=\+ ))[^+ ][^+]*\.(?:onnx|bin)(?=\(| *\+|$)")


class SentencePlan(BaseModel):
    """How a mended take gets one of its sentences: from an earlier take, or by saying it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    wording: str  # see `Order.wordings`
    # The settings that it is said with, if a user's decision set them. They replace the line's.
    how: dict[str, JsonValue] | None = None
    level_db: float | None = Field(None, ge=-100, le=0)  # that it is brought to once it is said
    checksum: str = ""  # of samples to keep. If they cannot be had, it is said again
    take: int | None = None  # which holds those samples
    approved: bool = False  # a listener has passed those samples


class Settings(BaseModel):
    """A field left at None follows from the model or the line; see `catalog.resolve`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: str = Field("piper", description="The speech model.")
    model_dir: str | None = Field(None, description="Load the model from this folder.")
    voice: str | None = Field(None, description="The voice of lines that name none.")
    method: MethodName | None = Field(
        None, description="How to search; by default, the model's way."
    )
    n: int = Field(8, ge=1, le=16, description="Candidates per step.")
    beam: int | None = Field(
        None, ge=1, le=16, description="Candidates kept at each step; by default, the method's."
    )
    chunk_ms: int = Field(800, ge=160, le=10_000, description="Audio per step.")
    seed: int = Field(0, ge=0, lt=SEEDS, description="The same seed gives the same take.")
    max_seconds: float | None = Field(
        None, ge=0.1, le=MAX_SECONDS, description="Cut a take off here, not by its text's length."
    )
    exhaustive: bool = Field(False, description="Score every candidate's whole prefix.")
    recogniser: RecogniserName | None = Field(None, description="Who checks the words.")
    profile: str | None = Field(None, description="The reward profile.")
    weights: dict[str, Annotated[float, Field(ge=0)]] = Field(
        {}, description="Weights that replace the profile's, by reward term."
    )
    split_chars: int = Field(
        300,
        ge=40,
        le=2000,
        description="Speak longer lines in passages of at most this many characters.",
    )
    options: dict[str, JsonValue] = Field({}, description="Settings particular to the model.")
    fit: bool = Field(True, description="Trim a subtitle line, and speed it up to fit its time.")
    take_direction: str | None = Field(
        None, max_length=2000, description="A direction that replaces the line's, as in a retake."
    )
    variant: int = Field(
        0, ge=0, lt=MAX_TAKES, description="Which of a line's different readings; 0 is as directed."
    )
    # One for each of the line's sentences, or none. Edits and retakes set this; users do not.
    sentences: SkipJsonSchema[tuple[SentencePlan, ...]] = ()

    @property
    def search(self) -> Method:
        """The method's record. Only resolved settings are sure to have one."""
        assert self.method is not None
        return METHODS[self.method]

    @property
    def survivors(self) -> int:
        """How many candidates are kept at each step."""
        if not self.method or "beam" in self.search.unused:
            return 1
        return min(self.n, self.beam or self.search.beam)
