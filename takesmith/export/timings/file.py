"""Writing a line's timings, as JSON that a reader of Rhubarb Lip Sync's files can open."""

import json
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

import numpy as np

from takesmith.db.database import Database
from takesmith.db.exports import phoneme_times, word_times
from takesmith.db.orders import digest
from takesmith.engine.audio import from_pcm
from takesmith.engine.scoring.marks import timed_words
from takesmith.engine.text import read
from takesmith.export.entries import ExportLine
from takesmith.export.finishing import Finished
from takesmith.export.folder import Folder
from takesmith.export.names import timings_file
from takesmith.export.options import ExportOptions
from takesmith.export.reading_back import TakeReader
from takesmith.export.record import RecordedFile
from takesmith.export.timings import words
from takesmith.export.timings.mouth import PER_SECOND, mouth_cues

SOURCES = ("model", "recogniser", "text")  # what the times can come from, best first


def write_timings(
    db: Database,
    line: ExportLine,
    audio: RecordedFile,
    finish: Callable[[], Finished],
    rate: int,
    folder: Folder,
    options: ExportOptions,
) -> None:
    """Write the timings of this audio file, unless those that are there are as good."""
    is_known = not (line.is_copy and options.trims)  # or else nothing says how much was trimmed
    phonemes = phoneme_times(db, line.take) if is_known else ()
    heard = word_times(db, line.take) if is_known else None
    source = "model" if phonemes else "recogniser" if heard else "text"
    new = RecordedFile(file=timings_file(audio.file), content=line.content, sound=trimming(options))
    # A take that was read back from its file has no times, but whoever exported it had them.
    for better in SOURCES[: SOURCES.index(source) + 1]:
        new.recipe = digest([audio.recipe, audio.file, line.text, better])
        if folder.reuse(new):
            return
    if not (exported := _read(folder, audio) if line.is_copy else (finish(), rate)):
        return
    finished, rate = exported
    speech, cut_s = read(line.text, line.language, line.pronunciations), finished.cut_s
    speaking = words.speaking_frames(from_pcm(finished.pcm), rate)
    if phonemes:
        said = words.by_model(speech, phonemes, is_cut_off="capped" in line.flags.split())
    elif timed := timed_words(speech, line.hypothesis, heard):
        said = words.by_recogniser(speech, timed)
    else:
        said, cut_s = words.by_text(speech, speaking), 0
    said = [words.in_file(word, cut_s, speaking) for word in said if word.phonemes]
    with folder.write_text(new) as file:
        file.write(_document(PurePosixPath(audio.file).name, speaking, source, said))


def trimming(options: ExportOptions) -> str:
    """Of all that is done to a take's audio, only this moves its times."""
    return "trimmed" if options.trims else ""


def _read(folder: Folder, audio: RecordedFile) -> tuple[Finished, int] | None:
    with TakeReader(folder) as reader:
        found = reader.read(audio, audio.lines[0])
    return found and (Finished(found[0]), found[1])


def _document(name: str, speaking: np.ndarray, source: str, said: list[words.SaidWord]) -> str:
    """Each cue has a row, so that the file can be read and compared."""
    phonemes = [phoneme for word in said for phoneme in word.phonemes]
    metadata = {"soundFile": name, "duration": len(speaking) / PER_SECOND, "timedBy": source}
    tracks: dict[str, Iterable[tuple[float, float, str]]] = {
        "words": ((own[0].start_s, own[-1].end_s, written) for written, own in said),
        "phonemes": ((each.start_s, each.end_s, each.ipa) for each in phonemes),
        "mouthCues": mouth_cues(phonemes, speaking),
    }
    members = [f'  "metadata": {_json(metadata)}']
    for track, cues in tracks.items():
        rows = (_json({"start": start, "end": end, "value": value}) for start, end, value in cues)
        members.append(f'  "{track}": [' + ",".join(f"\n    {row}" for row in rows) + "\n  ]")
    return "{\n" + ",\n".join(members) + "\n}\n"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
