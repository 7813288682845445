"""What an export should hold, and how it should sound."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

AudioFormat = Literal["mp3", "wav", "flac", "ogg"]
SubtitleFormat = Literal["srt", "vtt"]
Layout = Literal["ljspeech", "seed-tts-eval"]
Rate = Literal[16_000, 22_050, 24_000, 32_000, 44_100, 48_000]

LJSPEECH_RATE = 22_050


class ExportOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    audio: AudioFormat | None = None  # None: MP3, or WAV for a dataset
    rate: Rate | None = None  # None: the takes' own
    lufs: float | None = Field(None, ge=-50, le=-5)
    trim: bool = False
    fade_ms: int = Field(0, ge=0, le=10_000)
    join: bool = False
    gap_ms: int = Field(0, ge=0, le=60_000)
    subtitles: SubtitleFormat | None = None  # None: SRT
    layout: Layout | None = None
    skip_flagged: bool = False
    replace: bool = False  # the files that another script exported under the same names

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if not self.join and (self.gap_ms or self.subtitles):
            raise ValueError("--gap-ms and --subtitles need --join")
        if self.layout and (self.join or self.audio_format != "wav"):
            raise ValueError(f"the {self.layout} layout is one WAV file per line")
        return self

    @property
    def audio_format(self) -> AudioFormat:
        return self.audio or ("wav" if self.layout else "mp3")

    @property
    def subtitle_format(self) -> SubtitleFormat:
        return self.subtitles or "srt"

    @property
    def sound(self) -> tuple[object, ...]:
        """What shapes a take's samples, its rate aside."""
        return self.lufs, self.trim, self.fade_ms

    @property
    def fixed_rate(self) -> int | None:
        return self.rate or (LJSPEECH_RATE if self.layout == "ljspeech" else None)
