import csv
import io

import pytest

from takesmith.export.tables import write_csv


def round_trip(value):
    file = io.StringIO(newline="")
    write_csv(file, ["a", "b"], [{"a": value}])
    _, (cell, empty) = csv.reader(io.StringIO(file.getvalue(), newline=""))
    assert empty == ""
    return cell


@pytest.mark.parametrize("text", ["=1+1", "+1", "- Who?", "@SUM(A1)", "\t=1", " =1"])
def test_a_formula_stays_text(text):
    assert round_trip(text) == f"'{text}"


def test_numbers_and_plain_text_are_unchanged():
    assert [round_trip(value) for value in (-1.5, 'Say "a, b"\nnow')] == ["-1.5", 'Say "a, b"\nnow']


def test_a_carriage_return_starts_no_row():
    assert round_trip("one\r=2") == "one\n=2"
