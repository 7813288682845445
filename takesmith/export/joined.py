"""All of a job's lines in one file, encoded once, with subtitles."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from takesmith.db.database import Database
from takesmith.db.orders import digest
from takesmith.engine.take import Pcm
from takesmith.errors import InputError
from takesmith.export.audio_files import AudioFile, file_rate
from takesmith.export.delivery import Delivery
from takesmith.export.entries import Entry
from takesmith.export.folder import Folder
from takesmith.export.names import Names
from takesmith.export.subtitles import Subtitles
from takesmith.export.timeline import Timeline

MAX_CUE_HOURS = 100  # a later cue is a slip, and would fill the disk with silence


@dataclass(frozen=True)
class Plan:
    """What must be known of the whole before its first sample is written."""

    rate: int
    max_samples: int
    recipe: str


def make_plan(entries: Iterable[Entry], delivery: Delivery) -> Plan | None:
    """None if there is no take to join."""
    takes, rate, spoken_s, last_cue_s = hashlib.sha256(), 0, 0.0, 0.0
    for entry in filter(lambda entry: entry.ready, entries):
        takes.update(repr((entry.pcm_sha256, entry.cue_start_s, entry.cue_end_s)).encode())
        rate = max(rate, entry.sample_rate)
        spoken_s += entry.samples / entry.sample_rate + delivery.gap_ms / 1000
        last_cue_s = max(last_cue_s, entry.cue_start_s or 0, entry.cue_end_s or 0)
        if last_cue_s > MAX_CUE_HOURS * 3600:
            raise InputError(f"The cue of line {entry.line} lies beyond {MAX_CUE_HOURS} hours")
    if not rate:
        return None
    rate = file_rate(delivery.audio_format, delivery.fixed_rate or rate)
    recipe = digest([takes.hexdigest(), rate, delivery.gap_ms, delivery.sound])
    return Plan(rate, round((last_cue_s + spoken_s) * rate), recipe)


def write_joined(
    db: Database,
    entries: Iterable[Entry],
    folder: Folder,
    names: Names,
    delivery: Delivery,
    plan: Plan,
) -> Generator[dict[str, object], None, None]:
    """Write the audio and its subtitles, yielding the manifest's rows."""
    rate = plan.rate
    with (
        folder.text(names.subtitles) as text,
        _recording(folder, names.joined, delivery, plan) as write,
    ):
        subtitles = Subtitles(text, delivery.subtitle_format)
        timeline = Timeline(rate, write)
        gap, last_s = 0, 0.0
        for entry in entries:
            if not entry.ready:
                yield vars(entry)
                continue
            finished = entry.finished(db, rate, delivery)
            cued = entry.cue_start_s
            start = timeline.end + gap if cued is None else round(cued * rate)
            timeline.place(finished.pcm, start)
            end_s = entry.cue_end_s or (start + len(finished.pcm)) / rate
            subtitles.add(start / rate, end_s, entry.words)
            gap, last_s = round(delivery.gap_ms * rate / 1000), max(last_s, end_s)
            row = entry.shipped(names.joined, len(finished.pcm) / rate, finished.flags)
            yield row | {"start_s": round(start / rate, 6)}
        timeline.settle(max(timeline.end, round(last_s * rate)))


@contextmanager
def _recording(
    folder: Folder, name: str, delivery: Delivery, plan: Plan
) -> Iterator[Callable[[Pcm], None]]:
    """Where the samples go: nowhere, if the file is up to date."""
    if folder.reuse(name, plan.recipe) is not None:
        yield lambda pcm: None
        return
    with (
        folder.draft(name, plan.recipe) as draft,
        closing(AudioFile(draft.path, delivery.audio_format, plan.rate, plan.max_samples)) as file,
    ):
        yield file.write
