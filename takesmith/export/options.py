"""What an export should hold, and how it should sound."""

import re
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from takesmith.engine.variants import MAX_TAKES
from takesmith.errors import InputError

AudioFormat = Literal["mp3", "wav", "flac", "ogg", "opus"]
ExportFormat = Literal[AudioFormat, "m4b"]
SubtitleFormat = Literal["srt", "vtt"]
Layout = Literal["ljspeech", "seed-tts-eval"]
Rate = Literal[16_000, 22_050, 24_000, 32_000, 44_100, 48_000]
Unit = Literal["line", "chapter"]
PauseKind = Literal["chapter", "scene", "heading", "paragraph", "quote"]

LJSPEECH_RATE = 22_050
ACX_RATE, ACX_KBPS = 44_100, 192
LEVEL_LUFS = -20  # at which voices are evened out
MP3_KBPS = (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
PAUSES_S: dict[PauseKind, float] = {
    "chapter": 2.5,
    "scene": 1.8,
    "heading": 1.1,
    "paragraph": 0.7,
    "quote": 0.2,
}

NAME_FIELD = re.compile(r"\{([^{}]*)\}")
_NAME_FIELDS = {
    "line": ("id", "speaker", "language", "chapter", "number", "script"),
    "chapter": ("chapter", "number", "script"),
}


class ExportOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    audio: ExportFormat | None = None  # None: MP3, or WAV for a dataset
    bitrate: int | None = Field(None, ge=8, le=320)  # in kbps; None: the format's default
    rate: Rate | None = None  # None: the takes' own
    preset: Literal["acx"] | None = None
    lufs: float | None = Field(None, ge=-50, le=-5)
    level: bool = True  # whether a dub, or a file with several voices, has a default `lufs`
    trim: bool = False
    fade_ms: int = Field(0, ge=0, le=10_000)

    per: Unit | None = None  # what each file holds; None: a chapter of a book, or else a line
    join: bool = False
    layout: Layout | None = None
    name: str | None = Field(None, max_length=200)  # such as {speaker}/{id}
    gap_ms: int = Field(0, ge=0, le=60_000)
    pauses: dict[PauseKind, Annotated[float, Field(ge=0, le=60)]] = {}  # in seconds
    subtitles: SubtitleFormat | None = None  # None: SRT, or WebVTT for word times
    word_times: bool = False
    timings: bool = False  # of words, phonemes and mouth shapes, beside each line's file
    title: str | None = None  # None: the book's own, as for the next two
    author: str | None = None
    cover: Path | None = None
    video: Path | None = None  # to be written again, with the lines mixed over its sound

    speakers: tuple[str, ...] = ()  # only these, as for the next two
    lines: tuple[str, ...] = ()
    chapters: tuple[str, ...] = ()
    takes: int = Field(1, ge=1, le=MAX_TAKES)
    skip_flagged: bool = False
    replace: bool = False  # the files of another script, or of a newer version of this one

    @field_validator("name")
    @classmethod
    def _stay_inside(cls, name: str | None) -> str | None:
        if name and (PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts):
            raise ValueError("it must be a path inside the --out folder")
        return name

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        audio, kbps = self.audio_format, self.bitrate
        if self.video and (self.per or self.layout or self.preset or audio == "m4b"):
            raise ValueError("--video cannot go with --per, --layout, --preset or --audio m4b")
        if self.layout and (self.unit != "line" or audio != "wav" or self.name or self.takes > 1):
            raise ValueError(f"the {self.layout} layout is one WAV file per line, named by its id")
        if self.per and (self.join or audio == "m4b"):
            raise ValueError("--join and --audio m4b write one file, so --per does not apply")
        if kbps and audio in ("wav", "flac"):
            raise ValueError(f"{audio} is lossless, so --bitrate does not apply")
        if kbps and audio == "mp3" and kbps not in MP3_KBPS:
            raise ValueError(f"an MP3's --bitrate is one of {', '.join(map(str, MP3_KBPS))}")
        meets_acx = (
            audio == "mp3" and self.fixed_rate == ACX_RATE and (kbps or ACX_KBPS) >= ACX_KBPS
        )
        if self.preset and not (meets_acx and self.unit == "chapter"):
            raise ValueError(
                "--preset acx is an MP3 per chapter, at 44,100 Hz and 192 kbps or more"
            )
        if (self.title or self.author or self.cover) and audio != "m4b":
            raise ValueError("--title, --author and --cover need --audio m4b")
        return self

    def for_script(self, is_book: bool) -> Self:
        """The options with the unit settled. A book goes by chapter, unless they ask for lines."""
        wants_lines = self.layout or self.takes > 1 or self.lines or "{id}" in (self.name or "")
        is_open = self.unit == "line" and not (self.per or wants_lines or self.timings)
        settled = self.model_copy(update={"per": "chapter"}) if is_book and is_open else self
        settled._check_unit()
        return settled

    def for_voices(self, count: int) -> Self:
        """The options for a joined file of a job with this many voices, which differ in level."""
        is_needed = self.level and self.lufs is None and (count > 1 or self.video)
        return self.model_copy(update={"lufs": LEVEL_LUFS}) if is_needed else self

    def _check_unit(self) -> None:
        if self.unit == "line" and (
            self.gap_ms or self.pauses or self.subtitles or self.word_times
        ):
            raise InputError("Gaps, pauses and subtitles need --join or --per chapter")
        if self.unit != "line" and self.takes > 1:
            raise InputError("--takes needs a file for each line")
        if self.unit != "line" and self.timings:
            raise InputError(
                "--timings needs a file for each line. For a joined file, use --word-times"
            )
        if self.name:
            allowed = _NAME_FIELDS.get(self.unit, ("script",))
            used = set(NAME_FIELD.findall(self.name))
            if used - set(allowed):
                raise InputError(f"--name can hold only {{{'}, {'.join(allowed)}}} here")
            if self.unit == "line" and "id" not in used:
                raise InputError("--name needs {id}, so that each line has a file of its own")
            if self.unit == "chapter" and not used & {"chapter", "number"}:
                raise InputError("--name needs {chapter} or {number}, to tell the chapters apart")

    @property
    def unit(self) -> Literal[Unit, "script"]:
        """What one audio file holds."""
        if self.join or self.video or self.audio == "m4b":
            return "script"
        return self.per or ("chapter" if self.preset else "line")

    @property
    def audio_format(self) -> ExportFormat:
        return self.audio or ("wav" if self.layout else "mp3")

    @property
    def kbps(self) -> int | None:
        return self.bitrate or (ACX_KBPS if self.preset else None)

    @property
    def subtitle_format(self) -> SubtitleFormat | None:
        """None if there are to be no subtitles."""
        if self.subtitles or self.word_times:
            return self.subtitles or "vtt"
        return None if self.unit == "line" or self.preset else "srt"

    @property
    def trims(self) -> bool:
        """ACX sets the silence at each end of a file, and a dub's line must start on its cue."""
        return self.trim or bool(self.preset or self.video)

    def sound(self, level_db: float = 0) -> tuple[object, ...]:
        """What shapes the samples of a take with this directed level, its rate aside."""
        lufs = self.lufs and self.lufs + level_db
        return (
            lufs,
            self.trim,
            self.fade_ms,
            *filter(None, (self.bitrate, self.preset, self.video and "dub")),
        )

    @property
    def sound_key(self) -> str:
        """Stands for all that these options do to a take's audio."""
        return " ".join(map(str, (self.audio_format, self.fixed_rate, *self.sound())))

    @property
    def fixed_rate(self) -> int | None:
        usual = ACX_RATE if self.preset else LJSPEECH_RATE if self.layout == "ljspeech" else None
        return self.rate or usual

    def pause_s(self, kind: PauseKind | None) -> float:
        """The silence before a joined line. `gap_ms` is for paragraphs and for plain lines."""
        if kind and kind in self.pauses:
            return self.pauses[kind]
        is_gap = kind is None or (kind == "paragraph" and self.gap_ms)
        return PAUSES_S[kind] if kind and not is_gap else self.gap_ms / 1000
