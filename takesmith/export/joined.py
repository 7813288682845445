"""Many lines in one file, encoded once, with subtitles."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack

import numpy as np

from takesmith.db.database import Database
from takesmith.db.orders import digest
from takesmith.engine.take import Pcm
from takesmith.engine.text.prose import Prose
from takesmith.errors import InputError
from takesmith.export.audio_files import file_rate
from takesmith.export.entries import ExportLine
from takesmith.export.joined_file import JoinedFile
from takesmith.export.options import ExportOptions
from takesmith.export.record import Placement, RecordedFile
from takesmith.export.snapshot import Snapshot
from takesmith.export.subtitles import Subtitles
from takesmith.export.timeline import Timeline, Turns

MAX_CUE_HOURS = 100  # a later cue is a slip, and would fill the disk with silence

Spaced = list[tuple[ExportLine, float]]  # lines in the order of playing, each after its silence


def write_joined(
    db: Database,
    snapshot: Snapshot,
    target: JoinedFile,
    audio: RecordedFile,
    subtitle_name: str,
    on_line: Callable[[], object],
) -> None:
    """Write the audio and its subtitles unless they are up to date, and fill in `audio`."""
    folder, options = target.folder, target.options
    spaced = list(_with_gaps(snapshot, options))
    rate = options.fixed_rate or max(entry.sample_rate for entry, _ in spaced)
    rate = file_rate(options.audio_format, rate, options.kbps)
    takes = [
        (e.pcm_sha256, e.cue_start_s, e.cue_end_s, e.chapter, gap_s, options.sound(e.level_db))
        for e, gap_s in spaced
    ]
    head = [target.head_s, *(e.pcm_sha256 for e in target.heading)] if target.head_s else []
    audio.recipe = digest([takes, rate, target.tags, target.tail_s, *head])
    audio.lines = [entry.recorded() for entry, _ in spaced]
    audio.copies = sum(entry.is_copy for entry, _ in spaced)
    text = snapshot.entry(subtitle_name or audio.file)
    text.recipe = digest([audio.recipe, snapshot.content, options.word_times])
    is_written, kind = folder.reuse(audio), options.subtitle_format
    with ExitStack() as stack:
        subtitles = None
        if kind and not folder.reuse(text):
            file = stack.enter_context(folder.write_text(text))
            subtitles = Subtitles(file, kind, options.word_times)
        write: Callable[[Pcm], None] = _discard
        if not is_written:
            write = stack.enter_context(target.writing(audio, rate, _most_samples(spaced, rate)))
        if subtitles or not is_written:
            for index, placed in enumerate(_lay_out(db, spaced, target, rate, write, subtitles)):
                audio.lines[index].placement = placed
                on_line()


def _discard(pcm: Pcm) -> None:
    """For when the takes are laid out only to time their subtitles."""


def _most_samples(spaced: Spaced, rate: int) -> int:
    last_cue_s, late = max((max(e.cue_start_s or 0, e.cue_end_s or 0), e.line) for e, _ in spaced)
    if last_cue_s > MAX_CUE_HOURS * 3600:
        raise InputError(f"The cue of line {late} lies beyond {MAX_CUE_HOURS} hours")
    return round((last_cue_s + sum(entry.audio_s + gap_s for entry, gap_s in spaced)) * rate)


def _lay_out(
    db: Database,
    spaced: Spaced,
    target: JoinedFile,
    rate: int,
    write: Callable[[Pcm], None],
    subtitles: Subtitles | None,
) -> Iterator[Placement]:
    timeline, turns = Timeline(rate, write), Turns()
    timeline.flush(round(target.head_s * rate))
    for entry in target.heading:
        timeline.add(entry.finished(db, rate, target.options).pcm, timeline.end)
        timeline.flush(timeline.end + round(target.options.pause_s("heading") * rate))
    last_s = 0.0
    for entry, gap_s in spaced:
        finished = entry.finished(db, rate, target.options)
        samples = len(finished.pcm)
        if entry.cue_start_s is None:
            start = timeline.end + round(gap_s * rate)
            end_s = (start + samples) / rate
            placed = finished.placed(rate, start)
            if subtitles:
                placed = entry.timed(db, placed, finished.cut_s)
                subtitles.add_sentences(entry.sentences(placed), end_s)
        else:
            cue_s = entry.cue_start_s, max(entry.cue_start_s, entry.cue_end_s or 0)
            due, until = (round((target.head_s + edge) * rate) for edge in cue_s)
            start = turns.start(due, until, samples)
            placed = finished.placed(rate, start)
            # A late line's subtitles stay for as long as they would have, or until it ends.
            end_s = max(until, start + min(samples, until - due or samples)) / rate
            if subtitles:
                _add_cues(subtitles, entry, start / rate, end_s)
        timeline.add(finished.pcm, start)
        target.mark(entry.chapter, start / rate)
        last_s = max(last_s, end_s)
        yield placed
    timeline.flush(max(timeline.end, round(last_s * rate)) + round(target.tail_s * rate))


def _add_cues(subtitles: Subtitles, entry: ExportLine, start_s: float, end_s: float) -> None:
    """Write the line's own subtitles, moved into the time in which it plays."""
    if not entry.cues:
        subtitles.add(start_s, end_s, entry.words)
    for *times, text in entry.cues:
        moved = np.interp(times, (entry.cues[0][0], entry.cues[-1][1]), (start_s, end_s))
        subtitles.add(moved[0], moved[1], Prose(text, entry.language).caption)


def _with_gaps(snapshot: Snapshot, options: ExportOptions) -> Iterator[tuple[ExportLine, float]]:
    """Each take in the order of playing, and the silence before it if it has no cue."""
    last: ExportLine | None = None
    for entry in (entry for entry in snapshot.by_cue() if entry.ready):
        is_new_chapter = last and last.chapter != entry.chapter
        gap_s = options.pause_s("chapter" if is_new_chapter else entry.break_before)
        yield entry, gap_s if last else 0
        last = entry
