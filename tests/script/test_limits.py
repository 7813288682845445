"""Limits are for what the whole file expands to. `benchmarks/oversized.py` times the refusals."""

import io
import json
import struct
import tracemalloc
import zipfile

import pytest

from takesmith.errors import InputError
from takesmith.script import read_script
from takesmith.script.budget import Limit
from tests.books import docx, epub, workbook_of

PARAGRAPH = "<p><r><t>{}</t></r></p>"
NOTED = '<p><r><t>Hi.</t></r><r><footnoteReference w:id="2"/></r></p>'
LONG = "word " * 20_000
ROW = '<row><c t="s"><v>0</v></c></row>'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.docx", docx(NOTED * 200, f'<footnote w:id="2">{PARAGRAPH.format(LONG)}</footnote>')),
        ("b.md", f'[a]: /{"a" * 100_000} "{LONG}"\n\n' + "See [a] ![a].\n\n" * 200),
    ],
    ids=["a note", "a link"],
)
def test_what_is_referred_to_is_not_copied_for_each_use(read, monkeypatch, name, content):
    monkeypatch.setattr("takesmith.script.source.MAX_BYTES", 2**20)  # so much is reserved to read
    read(name, content)  # imports the parsers
    tracemalloc.start()
    try:
        assert len(read(name, content).lines) == 200
        assert tracemalloc.get_traced_memory()[1] < 10e6  # copies would take 20 MB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.epub", epub({f"{n}.html": "<p>Hi.</p>" * 9 for n in range(5)})),
        ("b.docx", docx(PARAGRAPH.format("Hi.") * 45)),
        ("b.md", "Hi.\n\n" * 45),
    ],
    ids=["epub", "docx", "md"],
)
def test_paragraphs_are_counted_before_any_is_read(refusal, monkeypatch, name, content):
    monkeypatch.delattr("takesmith.script.books.html.HtmlReader.read")
    assert "more than 40 paragraphs" in refusal(name, content, max_lines=40)


@pytest.mark.parametrize(
    ("name", "content_of"),
    [
        ("s.txt", lambda count: "Hi.\n \n" * count),
        ("s.csv", lambda count: "text,speaker\n" + "Hi.,Ann\n,\n" * count),
        ("s.jsonl", lambda count: '{"text": "Hi."}\n\n' * count),
        ("s.json", lambda count: json.dumps([{"text": "Hi."}] * count)),
        ("s.lst", lambda count: "".join(f"a{n}|Hi.\n" for n in range(count))),
        ("s.srt", lambda count: "00:00:01,000 --> 00:00:02,000\nHi.\n\n" * count),
    ],
)
def test_lines_are_counted_before_any_is_read(read, refusal, monkeypatch, name, content_of):
    assert read(name, content_of(3), max_lines=3).lines
    monkeypatch.delattr("takesmith.script.script._Assembly._add")
    assert "more than 3 lines" in refusal(name, content_of(4), max_lines=3)


def test_the_files_of_a_folder_share_one_budget(tmp_path):
    for number in range(5):
        (tmp_path / f"{number}.md").write_text("Hi.\n\n" * 9)
    with pytest.raises(InputError, match="more than 40 paragraphs"):
        read_script(tmp_path, max_lines=40)


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("books.epub.BOOK_BYTES", "b.epub", epub({f"{n}.html": "a" * 3000 for n in range(5)})),
        ("books.markup.ATTRIBUTES", "b.html", "<i a b c d e>a</i>" * 3000),
        ("books.markdown.PIECES", "b.md", "|a" * 99 + "|\n" + "|-" * 99 + "|\n" + "b\n" * 99),
        ("grid.TEXT", "s.xlsx", workbook_of(ROW * 200, "word " * 20)),
        ("grid.TEXT", "s.xlsx", workbook_of(ROW.replace('"', "'") * 200, "word " * 20)),
        ("grid.CELLS", "s.xlsx", workbook_of('<row><c r="XFD1"/></row>')),
        ("grid.ROWS", "s.xlsx", workbook_of('<row r="900000000"/>')),
    ],
    ids=range(7),
)
def test_each_way_of_expanding_is_counted(refusal, monkeypatch, limit, name, content):
    monkeypatch.setattr(f"takesmith.script.{limit}", Limit(10_000, "things"))
    assert "expands to more than 10,000 things" in refusal(name, content)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [("a: " + "[" * 600, "nested more than 200"), (f"a: {LONG}", "front matter has more than")],
    ids=["deep", "long"],
)
def test_front_matter_past_its_limits(refusal, fields, reason):
    assert reason in refusal("b.md", f"---\n{fields}\n---\nHi.")


def test_an_archive_that_understates_a_size_is_refused(refusal):
    data = bytearray(epub({"a.html": LONG}))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 1000)
    assert "larger than the archive says" in refusal("b.epub", bytes(data))


def test_a_compression_that_cannot_be_bounded_is_refused(refusal):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a", "a")
    assert "another method than Deflate" in refusal("b.docx", data.getvalue())
