"""Small files that expand past a limit: `oversized.py`, or `oversized.py BOOK...` for real books.

Each is read in a process of its own, whose CPU time and peak memory include starting Python.
"""

import os
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.books import docx, epub, workbook_of

M = 1_000_000
READER = """
import pathlib, sys
from takesmith.errors import InputError
from takesmith.script import read_script
try:
    lines = read_script(pathlib.Path(sys.argv[1])).lines
    print(f"read: {len(lines):,} lines, {sum(line.text.count(' ') + 1 for line in lines):,} words")
except InputError as error:
    print("refused:", str(error).rpartition(": ")[2])
"""
PARAGRAPH = "<p><r><t>{}</t></r></p>"
NOTED = '<p><r><t>Hi.</t></r><r><footnoteReference w:id="2"/></r></p>'
NOTE = f'<footnote w:id="2">{PARAGRAPH}</footnote>'
SHARED_ROW = '<row><c t="s"><v>0</v></c></row>'
ENTRY = '<li><a href="a.html">A</a></li>'


def pages(body: str, count: int) -> bytes:
    return epub({f"{number}.html": body for number in range(count)})


def understated() -> bytes:
    data = bytearray(pages("a" * 600 * M, 1))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 1000)
    return bytes(data)


FILES = {
    "one note, 500 uses.docx": lambda: docx(NOTED * 500, NOTE.format("word " * 200_000)),
    "paragraphs.docx": lambda: docx(PARAGRAPH.format("Hi.") * 300_000),
    "elements.docx": lambda: docx(PARAGRAPH.format("Hi.") * 2 * M),
    "text.docx": lambda: docx(PARAGRAPH.format("word " * M) * 40),
    "paragraphs.epub": lambda: pages("<p>a</p>" * 900_000, 5),
    "documents.epub": lambda: pages("<p>a</p>" * 300, 15_000),
    "elements.epub": lambda: pages("<b>a</b>" * 900_000, 5),
    "text.epub": lambda: pages(f"<p>😀{'word ' * 1000}</p>" * 12_000, 4),
    "attributes.epub": lambda: pages("<i a b c d e f g h i j k l m n o p></i>" * 900_000, 1),
    "cdata.epub": lambda: pages(f"<![CDATA[{'<' * 60 * M}]]>", 1),
    "contents.epub": lambda: epub({"a.html": "Hi."}, contents=ENTRY * 900_000),
    "understated size.epub": understated,
    "paragraphs.html": lambda: "<p>a" * M,
    "one link, 1000 uses.md": lambda: f"[a]: /{'a' * M}\n\n" + "See [a].\n\n" * 1000,
    "nested front matter.md": lambda: f"---\na: {'[' * 40_000}\n---\nHi.",
    "long front matter.md": lambda: f"---\na: {'[' * M}\n---\nHi.",
    "implied cells.md": lambda: (
        ("|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "b\n" * 250 + "\n") * 200
    ),
    "paragraphs.md": lambda: "a\n\n" * 240_000,
    "stars.md": lambda: f"a{'*' * 3 * M}a",
    "lines.txt": lambda: "Hi there.\n" * (M + 1),
    "lines.csv": lambda: "speaker,text\n" + "Ann,Hi there.\n" * (M + 1),
    "one long string.xlsx": lambda: workbook_of(SHARED_ROW * 100_000, "word " * 3900),
    "one short string.xlsx": lambda: workbook_of(SHARED_ROW * 900_000, "word " * 20),
    "rows.xlsx": lambda: workbook_of(SHARED_ROW * 2 * M, "Hi."),
    "implied cells.xlsx": lambda: workbook_of('<row><c r="XFD1"/></row>' * 200_000),
    "implied rows.xlsx": lambda: workbook_of('<row r="900000000"/>'),
}


def write(path: Path) -> Path:
    content = FILES[path.name]()
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def measure(path: Path) -> None:
    reader = subprocess.Popen([sys.executable, "-c", READER, path], stdout=subprocess.PIPE)
    outcome = reader.stdout.read().decode().strip()
    usage = os.wait4(reader.pid, 0)[2]
    print(
        f"{path.name}, {path.stat().st_size / 1000:,.0f} KB: "
        f"{usage.ru_utime + usage.ru_stime:.1f} CPU s, {usage.ru_maxrss / 1024:.0f} MB, {outcome}",
        flush=True,
    )


if __name__ == "__main__":
    # Another process writes them, since a child's peak memory starts at its parent's.
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as writer:
        made = (writer.submit(write, Path(scratch, name)).result() for name in FILES)
        for file in map(Path, sys.argv[1:] or made):
            measure(file)
