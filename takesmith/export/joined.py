"""All of a job's lines in one file, encoded once, with subtitles."""

import hashlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from takesmith.db.database import Database
from takesmith.db.orders import digest
from takesmith.engine.take import Pcm
from takesmith.errors import InputError
from takesmith.export.audio_files import audio_writer, file_rate
from takesmith.export.folder import Content, Folder
from takesmith.export.names import Names
from takesmith.export.options import ExportOptions
from takesmith.export.snapshot import Snapshot
from takesmith.export.subtitles import Subtitles
from takesmith.export.timeline import Timeline

MAX_CUE_HOURS = 100  # a later cue is a slip, and would fill the disk with silence


@dataclass(frozen=True)
class Plan:
    """What must be known of the whole before its first sample is written."""

    rate: int
    max_samples: int
    recipe: str


def make_plan(snapshot: Snapshot, options: ExportOptions) -> Plan | None:
    """None if there is no take to join."""
    takes, rate, spoken_s, last_cue_s = hashlib.sha256(), 0, 0.0, 0.0
    for entry in filter(lambda entry: entry.ready, snapshot.by_cue()):
        takes.update(repr((entry.pcm_sha256, entry.cue_start_s, entry.cue_end_s)).encode())
        rate = max(rate, entry.sample_rate)
        spoken_s += entry.samples / entry.sample_rate + options.gap_ms / 1000
        last_cue_s = max(last_cue_s, entry.cue_start_s or 0, entry.cue_end_s or 0)
        if last_cue_s > MAX_CUE_HOURS * 3600:
            raise InputError(f"The cue of line {entry.line} lies beyond {MAX_CUE_HOURS} hours")
    if not rate:
        return None
    rate = file_rate(options.audio_format, options.fixed_rate or rate)
    recipe = digest([takes.hexdigest(), rate, options.gap_ms, options.sound])
    return Plan(rate, round((last_cue_s + spoken_s) * rate), recipe)


def write_joined(
    db: Database,
    snapshot: Snapshot,
    folder: Folder,
    names: Names,
    options: ExportOptions,
    plan: Plan,
) -> Generator[dict[str, object], None, None]:
    """Write the audio and its subtitles, yielding the manifest's rows."""
    rate = plan.rate
    with (
        folder.write_text(names.subtitles, snapshot.content) as text,
        _recording(folder, names.whole, snapshot.content, options, plan) as write,
    ):
        subtitles = Subtitles(text, options.subtitle_format)
        timeline = Timeline(rate, write)
        gap, last_s = 0, 0.0
        for entry in snapshot.by_cue():
            if not entry.ready:
                yield vars(entry)
                continue
            finished = entry.finished(db, rate, options)
            cued = entry.cue_start_s
            start = timeline.end + gap if cued is None else round(cued * rate)
            timeline.place(finished.pcm, start)
            end_s = entry.cue_end_s or (start + len(finished.pcm)) / rate
            subtitles.add(start / rate, end_s, entry.words)
            gap, last_s = round(options.gap_ms * rate / 1000), max(last_s, end_s)
            row = entry.shipped(names.whole, len(finished.pcm) / rate, finished.flags)
            yield row | {"start_s": round(start / rate, 6)}
        timeline.settle(max(timeline.end, round(last_s * rate)))


@contextmanager
def _recording(
    folder: Folder, name: str, content: Content, options: ExportOptions, plan: Plan
) -> Iterator[Callable[[Pcm], None]]:
    """Where the samples go: nowhere, if the file is up to date."""
    if folder.reuse(name, plan.recipe, content) is not None:
        yield lambda pcm: None
        return
    with (
        folder.write(name, content, plan.recipe) as pending,
        audio_writer(pending.file, options.audio_format, plan.rate, plan.max_samples) as write,
    ):
        yield write
