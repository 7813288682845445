"""One utterance of a script."""

from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from takesmith.engine.text import Speech, read

MAX_TEXT_CHARS = 20_000
MAX_CHAPTER_CHARS = 200
MAX_CUES = 300

# What a line of a book comes after. A `quote` break is a change of voice within a paragraph.
Break = Literal["scene", "heading", "paragraph", "quote"]


class SubtitleCue(NamedTuple):
    """One subtitle."""

    start_s: float
    end_s: float
    text: Annotated[str, Field(max_length=MAX_TEXT_CHARS)]


class Line(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    id: str = Field(min_length=1, max_length=200)
    text: str = Field(min_length=1, max_length=MAX_TEXT_CHARS)
    direction: str | None = Field(None, max_length=2000, description="How to say it; never spoken.")
    cued_text: str | None = Field(
        None,
        max_length=MAX_TEXT_CHARS,
        description="The text before sounds such as [laugh] were moved to the direction.",
    )
    speaker: str | None = Field(None, max_length=200)
    voice: str | None = Field(None, max_length=1000)
    voice_text: str | None = Field(
        None, max_length=2000, description="The words of the voice's clip, which some models need."
    )
    model: str | None = Field(None, max_length=200, description="Its own speech model.")
    options: dict[str, JsonValue] = Field({}, description="Its own options for the model.")
    language: str | None = Field(None, max_length=35, description="A code such as en or de-DE.")
    case: str | None = Field(None, max_length=200, description="A label to group results by.")
    pronunciations: dict[str, str] = Field(
        {},
        description="The lexicon entries that occur in the text: written form to how it is said.",
    )
    cue_start_s: float | None = Field(None, ge=0, description="When its subtitle cue starts.")
    cue_end_s: float | None = Field(None, ge=0, description="When its subtitle cue ends.")
    spare_s: float | None = Field(
        None, ge=0, description="How long it may run on after its cue. Default: the silence there."
    )
    cues: tuple[SubtitleCue, ...] = Field(
        (), max_length=MAX_CUES, description="Its subtitles, if it is a sentence that has several."
    )
    chapter: str | None = Field(
        None, max_length=MAX_CHAPTER_CHARS, description="The title of the chapter that it is in."
    )
    break_before: Break | None = Field(
        None, description="Sets the pause before it when lines are joined."
    )

    @property
    def cue(self) -> SubtitleCue | None:
        if self.cue_start_s is None or self.cue_end_s is None:
            return None
        return SubtitleCue(self.cue_start_s, self.cue_end_s, self.text)

    @property
    def room_s(self) -> float | None:
        """How long a take may last, if the line has a cue."""
        return self.cue and round(self.cue.end_s - self.cue.start_s + (self.spare_s or 0), 3)

    def speech(self, language: str = "en") -> Speech:
        """The line as it will be said. `language` is the voice's, for a line that states none."""
        return read(self.text, self.language or language, self.pronunciations)
