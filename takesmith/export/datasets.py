"""The lists that make a folder of WAV files a dataset. Their fields have no quoting."""

import io
import re
from functools import cache

from takesmith.db.clips import read_clip
from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError
from takesmith.engine.audio import read_mono, to_pcm
from takesmith.engine.audio.clips import READ_S
from takesmith.engine.order import CLIP_PREFIX
from takesmith.engine.scoring.words.units import heard_units
from takesmith.engine.text import read
from takesmith.engine.text.alphabets import primary_language
from takesmith.export.audio_files import write_audio
from takesmith.export.folder import Folder
from takesmith.export.names import Names
from takesmith.export.record import RecordedFile
from takesmith.export.snapshot import Snapshot

NUMERAL = re.compile(r"(?<!\w)\d(?:[\d,.]*\d)?%?(?!\w)")


def write_ljspeech(snapshot: Snapshot, folder: Folder, names: Names) -> None:
    """id|text|normalised text"""
    with folder.write_text(snapshot.entry(names.whole, content="")) as file:
        for entry in snapshot.ready():
            spelled = normalised(entry.text, entry.language)
            file.write(_row(names.stem(entry.label), entry.words, spelled))


def normalised(text: str, language: str) -> str:
    """The speech. Outside English it keeps its figures, which get their likeliest reading here."""

    def likeliest_reading(numeral: re.Match[str]) -> str:
        units = heard_units([numeral[0]], primary_language(language))
        return " ".join(" ".join(unit.readings[0]) for unit in units)

    return NUMERAL.sub(likeliest_reading, read(text, language).spoken)


def write_seed_tts_eval(
    db: Database, owner: int | None, snapshot: Snapshot, folder: Folder, names: Names
) -> None:
    """id|prompt text|prompt audio|text. The benchmark's own scorer fails on two fields.

    The prompt is left empty unless the voice is a clip that is still stored.
    """

    @cache
    def prompt(voice: str | None) -> str:
        try:
            clip = read_clip(db, voice, owner)
        except NotFoundError:
            clip = None
        if not (voice and clip):
            return ""
        name = f"prompt-wavs/{voice.removeprefix(CLIP_PREFIX)[:16]}.wav"
        audio, rate = read_mono(io.BytesIO(clip), READ_S)  # untrimmed, to match its text
        with folder.write(RecordedFile(file=name)) as file:
            write_audio(file, to_pcm(audio), "wav", rate)
        return name

    with folder.write_text(snapshot.entry(names.whole, content="")) as file:
        for entry in snapshot.ready():
            said = " ".join((entry.voice_text or "").split())
            file.write(_row(names.stem(entry.label), said, prompt(entry.voice), entry.words))


def _row(*fields: str) -> str:
    return "|".join(field.replace("|", " ") for field in fields) + "\n"
