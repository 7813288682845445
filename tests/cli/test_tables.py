import json

import pytest

from takesmith.cli.tables import print_rows

ROWS = [
    {"text": "a|b *c*\n\x1b[2J", "wer": 0.5, "ok": True},
    {"text": "日本", "wer": None, "ok": False},
]


@pytest.fixture
def printed(capsys):
    def print_(rows, format_):
        print_rows(["text", "wer", "ok"], rows, format_)
        return capsys.readouterr().out

    return print_


@pytest.mark.parametrize("count", [0, 1, 2])
def test_json_reads_back(printed, count):
    assert json.loads(printed(ROWS[:count], "json")) == ROWS[:count]
    assert list(map(json.loads, printed(ROWS[:count], "jsonl").splitlines())) == ROWS[:count]


def test_a_table_lines_up_and_holds_no_control_characters(printed):
    assert printed(ROWS, "table").splitlines() == [
        "text           wer  ok",
        "a|b *c* [2J  0.500  yes",
        "日本             -  no",
    ]


def test_text_stays_text_in_markdown_and_csv(printed):
    assert printed(ROWS, "md").splitlines()[2] == r"| a\|b \*c\* \[2J | 0.500 | yes |"
    assert printed([{"text": "=1+1"}], "csv").splitlines()[1] == "'=1+1,,"
