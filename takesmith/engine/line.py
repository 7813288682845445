"""One utterance of a script."""

from pydantic import BaseModel, ConfigDict, Field

from takesmith.engine.text import Speech, read

MAX_TEXT_CHARS = 20_000


class Line(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    id: str = Field(min_length=1, max_length=200)
    text: str = Field(min_length=1, max_length=MAX_TEXT_CHARS)
    direction: str | None = Field(None, max_length=2000, description="How to say it; never spoken.")
    speaker: str | None = Field(None, max_length=200)
    voice: str | None = Field(None, max_length=1000)
    language: str | None = Field(None, max_length=35, description="A code such as en or de-DE.")
    case: str | None = Field(None, max_length=200, description="A label to group results by.")
    pronunciations: dict[str, str] = Field(
        {},
        description="The lexicon entries that occur in the text: written form to how it is said.",
    )
    cue_start_s: float | None = Field(None, ge=0, description="When its subtitle cue starts.")
    cue_end_s: float | None = Field(None, ge=0, description="When its subtitle cue ends.")

    def speech(self, language: str = "en") -> Speech:
        """The line as it will be said. `language` is the voice's, for a line that states none."""
        return read(self.text, self.language or language, self.pronunciations)
