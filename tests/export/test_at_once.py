from threading import Barrier, Event

import joblib
import pytest

from takesmith.export.at_once import write_at_once


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda **_: 2)


def test_files_are_written_at_once_and_given_in_their_order():
    both, second_ended, lines = Barrier(2, timeout=10), Event(), []

    def first(on_line):
        both.wait()
        second_ended.wait(10)
        on_line()
        return "first"

    def second(on_line):
        both.wait()
        on_line()
        second_ended.set()
        return "second"

    assert write_at_once([first, second], lambda: lines.append(1)) == ["first", "second"]
    assert len(lines) == 2


def test_a_failed_file_stops_an_earlier_one_before_its_error_is_raised():
    both, ended = Barrier(2, timeout=10), []

    def endless(on_line):
        both.wait()
        try:
            while True:
                on_line()
        finally:
            ended.append(True)

    def failing(on_line):
        both.wait()
        raise OSError("The disk is full")

    with pytest.raises(OSError, match="disk is full"):
        write_at_once([endless, failing], lambda: None)
    assert ended
