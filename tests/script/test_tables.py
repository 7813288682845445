"""Tables as spreadsheets and people save them."""

import datetime
import io
import zipfile

import openpyxl
import pytest

from takesmith.errors import InputError
from tests.books import zipped

CLEAN = 'id,speaker,text\na1,Zoë,"Café, “now”; go"\na2,Bo,"He said ""no"""\n'
LINES = [("a1", "Zoë", "Café, “now”; go"), ("a2", "Bo", 'He said "no"')]
TABS = 'id\tspeaker\ttext\na1\tZoë\tCafé, “now”; go\na2\tBo\tHe said "no"\n'


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.csv", CLEAN),
        ("S.CSV", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("s.csv", CLEAN.replace("\n", "\r")),
        ("s.csv", CLEAN.encode("cp1252")),
        ("s.csv", CLEAN.replace("é", "e\u0301").replace("; ", ";\xa0")),
        ("s.csv", 'sep=;\nID;Character;Dialogue\na1;Zoë;"Café, “now”; go"\na2;Bo;He said "no"'),
        ("s.csv", "Dialogue\nDraft 3, final,\n\n" + CLEAN.replace("\na2", "\n,,\n\na2")),
        ("s.csv", CLEAN.replace("id,speaker,text", " Line_ID , SPEAKER, Text ")),
        ("s.csv", CLEAN.replace('"\n', '",\n')),
        ("s.csv", CLEAN.replace("\na2", "\nid,speaker,text\na2")),
        ("s.csv", CLEAN.replace("Café, ", "Café,\n")),
        ("s.csv", CLEAN.replace("Café, ", "\x1b[32m<b>Café</b>\x1b[0m,&nbsp;")),
        ("s.tsv", TABS),
        ("s.txt", TABS.encode("utf-16")),
        ("s.xlsx", saved(workbook(One=[["Title"], [], ["ID", "Speaker", "Text"], *LINES]))),
    ],
    ids=range(15),
)
def test_every_way_of_saving_gives_the_same_lines(fields, name, content):
    assert fields("id speaker text", name, content) == LINES


@pytest.mark.parametrize("text", ["¿Qué? «Ação» créée, größer", "Città è bella", "déjà vu"])
def test_an_encoding_that_was_assumed_is_reported(read, text):
    script = read("s.txt", text.encode("cp1252"))
    assert script.lines[0].text == text
    assert "read as windows-1252" in script.warnings[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Привет", "cp1251"),
        ("Był mały", "cp1250"),
        ("こんにちは。", "Shift_JIS"),
        ("你好世界", "gbk"),
        ("Hi", "utf-16-le"),
    ],
)
def test_another_encoding_must_be_stated(read, text, encoding):
    try:
        message = read("s.txt", text.encode(encoding)).warnings[0]
    except InputError as error:
        message = str(error)
    assert "--encoding" in message
    script = read("s.txt", text.encode(encoding), encoding=encoding)
    assert (script.lines[0].text, script.warnings) == (text, [])


def test_a_wrong_encoding_is_refused(refusal):
    assert "not text in utf-8 or" in refusal("s.txt", "“Café” ".encode() + b"caf\xe9")
    for encoding in ("utf-8", "no-such"):
        assert f"not text in {encoding};" in refusal("s.txt", b"caf\xe9 noir", encoding=encoding)


def test_a_byte_order_mark_wins_over_the_stated_encoding(fields):
    assert fields("text", "s.txt", "\ufeffZoë".encode("utf-16-be"), encoding="utf-16") == [("Zoë",)]


def test_quotation_marks_in_unquoted_tsv_are_text(fields):
    content = 'id\ttext\na\t"Stay\nb\tplease"\nc\t"No," he said\n'
    assert fields("text", "s.tsv", content) == [('"Stay',), ('please"',), ('"No," he said',)]


def test_a_single_column_needs_no_quotes(fields):
    assert fields("text", "s.csv", 'text\nWell, no\n"Yes, then"\n') == [
        ("Well, no",),
        ("Yes, then",),
    ]


def test_unknown_columns_are_named(read):
    assert read("s.csv", "text,directon\nHi,slow\n").warnings == ["s.csv: ignored 'directon'"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\na,Hi\nb,Well, no\n", "s.csv, row 3: more cells"),
        ("id,text,direction\na,Hi,\nb,Well, no,\n", "s.csv, row 3: more cells"),
        ('id,text\na,Hi\nb,"Oh\nc,No\n', "s.csv, row 3: a quotation mark"),
        ("text,Text\na,b\n", "s.csv, row 1: two columns"),
        ("a,Hello\n", "no header with a 'text' column"),
        ("id,text\n", "no lines"),
        ("", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        (b"PK\x03\x04 cut short", "cannot be read as an xlsx"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(refusal, content, message):
    assert message in refusal("s.csv", content)


def test_every_visible_sheet_with_a_header_is_read(read):
    header = ["id", "text"]
    book = workbook(
        A=[header, [7, 42]], Notes=[["to do"]], Old=[header, [1, "Cut"]], B=[header, [8.0, "Go"]]
    )
    book["Old"].sheet_state = "hidden"
    book["A"]["A2"].number_format = "000"
    script = read("s.xlsx", saved(book))
    assert [(line.id, line.text) for line in script.lines] == [("007", "42"), ("8", "Go")]
    assert script.where(1) == "s.xlsx, sheet B, row 2"
    assert "sheet Notes: skipped" in script.warnings[0]


def test_cells_that_excel_converted_are_refused_only_where_they_are_used(refusal):
    day = datetime.date(2030, 1, 2)
    rows = [["text", "due"], ["Fine", day], [day, None], ["#REF!", None]]
    assert "sheet A, rows 3, 4: a date" in refusal("s.xlsx", saved(workbook(A=rows)))


def test_a_row_of_a_million_empty_cells_is_refused_before_it_is_parsed(refusal, monkeypatch):
    archive = zipfile.ZipFile(io.BytesIO(saved(workbook(A=[["text"], ["Hi"]]))))
    files = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    files[sheet] = files[sheet].replace(b"</row>", b"<c/>" * 10**6 + b"</row>", 1)
    monkeypatch.delattr("openpyxl.load_workbook")
    assert "more cells than a spreadsheet can hold" in refusal("s.xlsx", zipped(files))


def test_a_very_long_cell_is_told_the_limit_and_an_unclosed_one_its_quote(refusal):
    long = "word " * 40_000
    assert "characters; split it" in refusal("s.csv", f'id,text\na,"{long}"\n')
    assert "quotation mark is unclosed" in refusal("s.csv", f'id,text\na,"{long}\nb,Hi.\n')
