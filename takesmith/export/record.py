"""The record of an export folder: what was written there, and what its user decided.

It is text that git can show and merge. Each file has a JSON object, in which each of the file's
lines has a row. The objects are sorted by name, and a blank row keeps their changes apart.
"""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from takesmith.choices.asked import Asked
from takesmith.choices.corrections import Correction
from takesmith.choices.pronunciations import Pronunciation
from takesmith.choices.takes import HOW, how_made
from takesmith.engine.settings import Settings
from takesmith.engine.take import Flaw, Mismatch
from takesmith.errors import InputError, explain
from takesmith.export.acx import Measures
from takesmith.script.lexicon import check_entry

RECORD = ".takesmith-export"
CONFLICT = re.compile(r"^(<{7}|={7}|>{7})", re.MULTILINE)
NAMES_A_FILE = re.compile(r"[/\\]|\.[A-Za-z]\w*$")

Count = Annotated[int, Field(ge=0, lt=2**31)]
Seconds = Annotated[float, Field(ge=0, lt=2**40)]


def _inside(name: str) -> str:
    if not name or PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
        raise ValueError("it must be a path inside the folder")
    return name


def _renderable(how: dict[str, Any]) -> dict[str, Any]:
    """A record may come from anyone, so it never says which file a voice is loaded from."""
    return json.loads(_renderable_text(json.dumps(how)))


@lru_cache(256)  # most lines are made alike, and a record is read several times
def _renderable_text(text: str) -> str:
    how = json.loads(text)
    settings = Settings(**{name: how[name] for name in HOW if name in how})
    is_file = NAMES_A_FILE.search(settings.voice or "")
    kept = settings.model_dump(exclude_unset=True, exclude={"voice"} if is_file else None)
    plans = [
        plan.model_dump(exclude={"take"}, exclude_defaults=True)  # a number of one database alone
        | {"how": plan.how and _renderable(plan.how | {"sentences": []})}
        for plan in settings.sentences
    ]
    return json.dumps(how_made(kept | {"sentences": plans}))


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Placement(_Strict):
    """How a take came out in its file."""

    start_s: Seconds | None = None  # only in a joined file
    duration_s: Seconds
    quiet: bool = False
    # What timed its subtitles: the words that were heard, and each one's start and end in ms.
    heard: str = ""
    word_ms: str = Field("", pattern=r"^(\d{1,9}-\d{1,9} ?)*$")

    @property
    def word_times(self) -> tuple[tuple[float, float], ...]:
        spans = re.findall(r"(\d+)-(\d+)", self.word_ms)
        times = tuple((int(start) / 1000, int(end) / 1000) for start, end in spans)
        return times if len(times) == len(self.heard.split()) else ()


class RecordedChoice(_Strict):
    uid: str
    decided_at: Seconds
    chosen: bool = True  # false for a recording, which can only be approved
    approved_sha256: str | None = None


class RecordedLine(_Strict):
    """A take in a file, with all that another database needs to go on from it."""

    line: str
    suffix: str = ""  # such as .alt2
    speaker: str | None = None
    choice: RecordedChoice | None = None
    pronunciations: dict[str, Pronunciation] = {}  # decided in review, for words that it has
    corrections: list[Correction] = []
    how: Annotated[dict[str, Any], AfterValidator(_renderable)]
    take: Count  # its number in the database that rendered it
    pcm_sha256: str
    flags: str = ""
    hypothesis: str | None = None  # only if it is flagged
    wer: float | None = None
    word_errors: Count | None = None
    mismatches: tuple[Mismatch, ...] = ()
    flaws: tuple[Flaw, ...] = ()
    # The wording, checksum and level of each of its sentences, if each can be said again alone.
    sentences: list[tuple[str, str, float | None]] = []
    placement: Placement | None = None  # in a joined file
    wording: str
    context: str = ""  # see `entries.context`
    asked: Asked

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        if not isinstance(self.asked.resolved.get("seed", 0), int):
            raise ValueError("a seed is a whole number")
        for word, entry in self.pronunciations.items():
            for form, say in [(word, entry.say), *entry.replaces.items()] if entry.say else ():
                check_entry(form, say)
        return self


class RecordedFile(_Strict):
    file: Annotated[str, AfterValidator(_inside)]
    script: str | None = None  # its path from the folder, which is only a name and never opened
    origin: str = ""  # stands for the script's whole path, on the machine that first exported it
    sha256: str = ""
    recipe: str = ""  # stands for all that the file was made from
    sound: str = ""  # stands for the options that coloured its takes
    content: str = ""  # stands for its lines and their takes, whatever its format
    version: str = ""  # stands for the lines and settings of the job that gave it this content
    copies: Count = 0  # of its takes, those that were encoded again from another exported file
    selection: str = ""  # which lines it holds, unless it holds them all
    missing: Count = 0  # lines that it leaves out for lack of audio
    stale: bool = False  # its script no longer has its lines
    placement: Placement | None = None  # of a file that holds one line
    acx: Measures | None = None
    lines: list[RecordedLine] = []

    def text(self) -> str:
        return self.model_dump_json(exclude_defaults=True).replace('{"line":', '\n  {"line":')


def read_record(path: Path) -> Iterator[RecordedFile]:
    """Each file's entry. Whatever is wrong raises an error that says where."""
    advice = "Nothing was changed. Mend it, or restore it from version control."
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError as error:
        raise InputError(f"{path} is damaged: it is not UTF-8 text. {advice}") from error
    if marker := CONFLICT.search(text):
        raise InputError(
            f"{path} has a merge conflict at row {text.count(chr(10), 0, marker.start()) + 1}. "
            "Keep the side whose audio file you keep, and run the command again."
        )
    row, seen = 1, set()
    for block in re.split(r"^(?=\{)", text, flags=re.MULTILINE):
        try:
            if r"\u0000" in block.replace(r"\\", ""):
                raise InputError("it holds a NUL character")
            if block.strip():
                entry = RecordedFile.model_validate_json(block)
                if entry.file in seen:
                    raise InputError(f"it lists {entry.file} twice")
                seen.add(entry.file)
                yield entry
        except (ValidationError, InputError) as error:
            why = explain(error) if isinstance(error, ValidationError) else str(error)
            why = re.sub(r" at line \d+ column \d+", "", why)  # which count from the entry's start
            raise InputError(f"{path} is damaged at row {row}: {why}. {advice}") from error
        row += block.count("\n")
