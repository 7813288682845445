"""Many lines in one file, encoded once, with subtitles."""

import hashlib
from collections.abc import Generator, Iterator

import numpy as np

from takesmith.db.database import Database
from takesmith.db.orders import digest
from takesmith.engine.text.prose import Prose
from takesmith.errors import InputError
from takesmith.export.audio_files import file_rate
from takesmith.export.entries import Entry
from takesmith.export.options import ExportOptions
from takesmith.export.recording import Plan, Recording
from takesmith.export.snapshot import Snapshot
from takesmith.export.subtitles import Subtitles
from takesmith.export.timeline import Timeline, Turns

MAX_CUE_HOURS = 100  # a later cue is a slip, and would fill the disk with silence


def make_plan(snapshot: Snapshot, options: ExportOptions) -> Plan | None:
    """None if there is no take to join."""
    takes, rate, spoken_s, last_cue_s = hashlib.sha256(), 0, 0.0, 0.0
    for entry, gap_s in _with_gaps(snapshot, options):
        if not entry.ready:
            continue
        takes.update(repr((entry.pcm_sha256, entry.cue_start_s, entry.cue_end_s)).encode())
        if entry.room_s is not None:
            takes.update(b"in turns")  # so that a file in which late takes were mixed is replaced
        if entry.chapter or entry.break_before:
            takes.update(repr((entry.chapter, gap_s)).encode())
        rate = max(rate, entry.sample_rate)
        spoken_s += entry.audio_s + gap_s
        last_cue_s = max(last_cue_s, entry.cue_start_s or 0, entry.cue_end_s or 0)
        if last_cue_s > MAX_CUE_HOURS * 3600:
            raise InputError(f"The cue of line {entry.line} lies beyond {MAX_CUE_HOURS} hours")
    if not rate:
        return None
    rate = file_rate(options.audio_format, options.fixed_rate or rate, options.kbps)
    recipe = digest([takes.hexdigest(), rate, options.gap_ms, options.sound])
    return Plan(rate, round((last_cue_s + spoken_s) * rate), recipe)


def write_joined(
    db: Database, snapshot: Snapshot, recording: Recording, plan: Plan
) -> Generator[dict[str, object], None, None]:
    """Write the audio and its subtitles, yielding the manifest's rows."""
    rate, options = plan.rate, recording.options
    with (
        recording.subtitles(snapshot.content) as subtitles,
        recording.audio(snapshot.content, plan) as write,
    ):
        timeline, turns = Timeline(rate, write), Turns()
        timeline.settle(round(recording.head_s * rate))
        last_s = 0.0
        for entry, gap_s in _with_gaps(snapshot, options):
            if not entry.ready:
                yield vars(entry)
                continue
            finished = entry.finished(db, rate, options)
            samples = len(finished.pcm)
            if entry.cue_start_s is None:
                start = timeline.end + round(gap_s * rate)
                end_s = (start + samples) / rate
                if subtitles:
                    sentences = entry.sentences(db, start / rate, end_s, finished.cut_s)
                    subtitles.add_sentences(sentences, end_s)
            else:
                cue_s = entry.cue_start_s, max(entry.cue_start_s, entry.cue_end_s or 0)
                due, until = (round((recording.head_s + edge) * rate) for edge in cue_s)
                start = turns.start(due, until, samples)
                # A late line's subtitles stay for as long as they would have, or until it ends.
                end_s = max(until, start + min(samples, until - due or samples)) / rate
                if subtitles:
                    _add_cues(subtitles, entry, start / rate, end_s)
            timeline.place(finished.pcm, start)
            recording.mark(entry.chapter, start / rate)
            last_s = max(last_s, end_s)
            row = entry.shipped(recording.name, samples / rate, finished.flags)
            yield row | {"start_s": round(start / rate, 6)}
        timeline.settle(max(timeline.end, round(last_s * rate)) + round(recording.tail_s * rate))


def _add_cues(subtitles: Subtitles, entry: Entry, start_s: float, end_s: float) -> None:
    """Write the line's own subtitles, moved into the time in which it plays."""
    if not entry.cues:
        subtitles.add(start_s, end_s, entry.words)
    for *times, text in entry.cues:
        moved = np.interp(times, (entry.cues[0][0], entry.cues[-1][1]), (start_s, end_s))
        subtitles.add(moved[0], moved[1], Prose(text, entry.language).caption)


def _with_gaps(snapshot: Snapshot, options: ExportOptions) -> Iterator[tuple[Entry, float]]:
    """Each line in the order of playing, and the silence before it if it has no cue."""
    last: Entry | None = None
    for entry in snapshot.by_cue():
        is_new_chapter = last and last.chapter != entry.chapter
        gap_s = options.pause_s("chapter" if is_new_chapter else entry.break_before)
        yield entry, gap_s if last else 0
        last = entry if entry.ready else last
