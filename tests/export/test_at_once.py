import errno
import os
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Barrier, Event

import joblib
import pytest

from takesmith.engine.line import Line
from takesmith.errors import TakesmithError
from takesmith.export import acx
from takesmith.export.at_once import write_at_once
from takesmith.export.folder import Folder
from takesmith.export.record import RECORD, RecordedFile
from tests.exporting import export, stored_job, toned, visible


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda **_: 2)


def test_files_are_written_at_once_and_given_in_their_order():
    both, second_ended, lines = Barrier(2, timeout=10), Event(), []

    def first(on_line, checkpoint):
        both.wait()
        second_ended.wait(10)
        on_line()
        return "first"

    def second(on_line, checkpoint):
        both.wait()
        on_line()
        second_ended.set()
        return "second"

    assert write_at_once([first, second], lambda: lines.append(1)) == ["first", "second"]
    assert len(lines) == 2


def test_a_failed_file_stops_an_earlier_one_before_its_error_is_raised():
    both, ended = Barrier(2, timeout=10), []

    def endless(on_line, checkpoint):
        both.wait()
        try:
            while True:
                on_line()
        finally:
            ended.append(True)

    def failing(on_line, checkpoint):
        both.wait()
        raise OSError("The disk is full")

    with pytest.raises(OSError, match="disk is full"):
        write_at_once([endless, failing], lambda: None)
    assert ended


def chapters(count, lines=1):
    numbers = range(count * lines)
    return [Line(id=f"a{n}", text=f"Line {n} is here.", chapter=f"C{n // lines}") for n in numbers]


@pytest.mark.parametrize("options", [{"preset": "acx"}, {"lufs": -18, "word_times": True}], ids=str)
def test_more_cores_than_the_database_has_connections_write_what_one_does(
    db, tmp_path, monkeypatch, options
):
    job, written = stored_job(db, chapters(20, lines=2)), []
    for cores in (64, 1):
        monkeypatch.setattr(joblib, "cpu_count", lambda cores=cores, **_: cores)
        summary = export(db, job, out := tmp_path / str(cores), per="chapter", **options)
        written.append([summary, {n: (out / n).read_bytes() for n in [*visible(out), RECORD]}])
    assert written[0] == written[1]


def test_a_full_disk_stops_a_chapter_that_is_being_mastered(db, out, monkeypatch):
    """Mastering comes after a chapter's last line, and takes longer than all of them."""
    job = stored_job(db, chapters(2), [toned(12), toned(0.5)])
    is_mastering, is_stopped, blocks = Event(), Event(), []
    to_pcm, shutdown = acx.to_pcm, ThreadPoolExecutor.shutdown

    def mastered(audio):
        if len(audio) == acx.BLOCK:  # only the first chapter is that long
            blocks.append(audio)
            is_mastering.set()
            is_stopped.wait(10)
            return to_pcm(audio)
        is_mastering.wait(10)
        raise OSError(errno.ENOSPC, "No space left on device")

    def shutting_down(pool, wait=True, cancel_futures=False):
        if cancel_futures:
            is_stopped.set()
        shutdown(pool, wait, cancel_futures=cancel_futures)

    monkeypatch.setattr(acx, "BLOCK", 5 * acx.ACX_RATE)
    monkeypatch.setattr(acx, "to_pcm", mastered)
    monkeypatch.setattr(ThreadPoolExecutor, "shutdown", shutting_down)
    with pytest.raises(TakesmithError, match="the disk is full"):
        export(db, job, out, preset="acx")
    assert len(blocks) == 1 and not visible(out)


def test_a_file_that_ends_while_the_record_is_saved_is_not_left_out_of_it(tmp_path, monkeypatch):
    """A second Ctrl-C saves the record without waiting for the writers."""
    folder, is_open, may_end, fsync = Folder(tmp_path, "book", ()), Event(), Event(), os.fsync

    def write():
        with folder.write(RecordedFile(file="late.mp3")):
            is_open.set()
            may_end.wait(10)

    def let_it_end(descriptor):
        monkeypatch.setattr(os, "fsync", fsync)
        may_end.set()
        wait([writing], timeout=0.3)

    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(write)
        is_open.wait(10)
        monkeypatch.setattr(os, "fsync", let_it_end)
        folder.save()
    assert folder.has("late.mp3") == ("late.mp3" in (tmp_path / RECORD).read_text())
