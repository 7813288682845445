import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from takesmith.script import read_script
from takesmith.script.books.plain import is_wrapped
from tests.books import PNG, docx, epub, epub_files, zipped

PROSE = (
    "The ferry did not come that evening, and so we sat on the wet stones of the quay and watched "
    "the lamps go out one after another along the far shore. My brother said that it was useless "
    "to wait, and that we should go home."
)
ENTITY = '<!DOCTYPE a [<!ENTITY b "c">]><a/>'
WRAPPED = textwrap.fill(PROSE, 60)


def outline(script):
    return [(line.chapter, line.text) for line in script.lines]


def left_out(script):
    return "\n".join(script.omissions.messages())


def link(target, title, inner=""):
    return f'<li><a href="{target}">{title}</a><ol>{inner}</ol></li>'


NOVEL = {
    "title.xhtml": '<section epub:type="frontmatter"><h1>The Ferry</h1><p>A novel</p></section>',
    "rights.xhtml": "<p>Copyright © 2020. All rights reserved.</p>",
    "part one.xhtml": '<h1>Part One</h1><h2 id="a">Dusk</h2><p>It was&nbsp;<em>late</em>.'
    '<a epub:type="noteref" href="notes.xhtml#n1">1</a> We wai<span epub:type="pagebreak">7</span>'
    'ted [for hours]. [Exit Tom.]</p><img src="quay.png" alt="quay.png"/><hr/><p>Rain fell.</p>'
    '<a id="b"/><h2>Dawn</h2><p>The sun rose.</p>',
    "more.xhtml": "<h3>Later</h3><div>It <b>w</b>as<br/>warm.</div>",
    "notes.xhtml": '<p id="n1">Very late.</p>',
}
CONTENTS = link("rights.xhtml", "Rights") + link(
    "part%20one.xhtml",
    "Part One",
    link("part%20one.xhtml#a", "1. Dusk") + link("part%20one.xhtml#b", "2. Dawn"),
)


def test_an_epub_has_the_chapters_of_its_contents(read):
    script = read("b.epub", epub(NOVEL, contents=CONTENTS))
    assert [(line.id, line.chapter, line.break_before, line.text) for line in script.lines] == [
        ("001-0001", "1. Dusk", "scene", "Part One"),
        ("001-0002", "1. Dusk", "heading", "Dusk"),
        ("001-0003", "1. Dusk", "heading", "It was _late_. We waited [for hours]. \\[Exit Tom.\\]"),
        ("001-0004", "1. Dusk", "scene", "Rain fell."),
        ("002-0001", "2. Dawn", "scene", "Dawn"),
        ("002-0002", "2. Dawn", "heading", "The sun rose."),
        ("002-0003", "2. Dawn", "scene", "Later"),
        ("002-0004", "2. Dawn", "heading", "It was warm."),
    ]
    assert script.lines[2].speech().spoken.endswith("for hours. Exit Tom.")
    assert script.book == ("The Ferry", "A. Writer", PNG)
    for omission in ("“The Ferry”, “Rights”", "“Very late.”", "images (1)", "numbers (1)"):
        assert omission in left_out(script)


def test_a_part_that_starts_with_its_first_chapter_does_not_swallow_the_rest(read):
    pages = {f"{name}.html": f"<p>Story {name}.</p>" for name in "abcd"}
    a, b, c, d = (link(f"{name}.html", name) for name in "abcd")
    contents = link("a.html", "Summer", a + b) + f"<li><span>Winter</span><ol>{c}{d}</ol></li>"
    assert read("b.epub", epub(pages, contents=contents)).chapters == list("abcd")


def test_an_entry_with_no_title_takes_its_first_words(read):
    pages = {"a.html": "<p>One.</p>", "b.html": "<p>Two.</p>"}
    book = epub(pages, contents=link("a.html", "") + link("b.html", "B"))
    assert read("b.epub", book).chapters == ["One.", "B"]


def test_what_is_left_out_can_be_kept(read):
    script = read("b.epub", epub(NOVEL, contents=CONTENTS), keep=["the ferry", "footnotes"])
    assert (script.lines[1].text, script.lines[-1].text) == ("A novel", "Very late.")


def test_epub_2_and_an_unpacked_book(tmp_path):
    point = '<navPoint><navLabel><text>{0}</text></navLabel><content src="{0}.html"/></navPoint>'
    files = epub_files(
        {"t.html": "<p>Title</p>", "Un.html": "<p>Il pleut.</p>", "Deux.html": "<p>Il neige.</p>"},
        ncx=point.format("Un") + point.format("Deux"),
        guide='<reference type="title-page" href="t.html"/>',
        language="fr-FR",
    )
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    script = read_script(tmp_path)
    assert outline(script) == [("Un", "Il pleut."), ("Deux", "Il neige.")]
    assert script.lines[0].language == "fr"


@pytest.mark.parametrize(
    ("wanted", "numbers"),
    [(["2"], [2]), (["1,11-"], [1, 11, 12]), (["chapter 1", "3-4"], [1, 3, 4])],
)
def test_selected_chapters_keep_their_ids(read, wanted, numbers):
    text = "".join(f"# Chapter {number}\n\nWords.\n\n" for number in range(1, 13))
    lines = read("b.md", text, chapters=wanted).lines
    assert [line.id for line in lines[::2]] == [f"{number:03}-0001" for number in numbers]


def test_a_chapter_that_is_not_there_is_refused(refusal):
    assert "numbered 1 to 1" in refusal("b.md", "Words.", chapters=["2"])
    assert "in its title" in refusal("b.md", "Words.", chapters=["Dawn"])
    assert "needs a book" in refusal("b.txt", "Words.", chapters=["1"])


def test_markdown(read):
    script = read(
        "b.md",
        "---\ntitle: 'The Ferry'\nauthor: A. Writer\n---\n# The Ferry\n\n## One\n\n"
        "It was **late**[^1], said the\n[map](https://example.com/m). [pause 2s] ![Quay](q.png)\n\n"
        "* * *\n\n\t[Siobhan](Shivawn) left.\n\n```\nx = 1\n```\n\n<!-- to do -->\n\n## One\n\n"
        "| Name | Age |\n|---|---|\n| Bo | 9 |\n\n[^1]: Very late.\n",
    )
    assert outline(script) == [
        ("One", "The Ferry"),
        ("One", "One"),
        ("One", "It was late, said the map. [pause 2s]"),
        ("One", "[Siobhan](Shivawn) left."),
        ("One (2)", "One"),
        ("One (2)", "Name, Age"),
        ("One (2)", "Bo, 9"),
    ]
    assert (script.book[:2], script.places[3].row) == (("The Ferry", "A. Writer"), 14)
    assert "code listings" in left_out(script) and "Very late" in left_out(script)


def test_a_chapter_is_not_left_out_for_its_title_alone(read):
    text = "\n\n".join(["# Cover", *[PROSE] * 10, "# Footnotes", PROSE, "# Index", "Ferry, 3"])
    assert read("b.md", text).chapters == ["Cover", "Footnotes"]


def test_html_with_unclosed_paragraphs(read):
    body = "<nav>Home</nav><h2>One</h2>" + "<p>Go on" * 300 + "<h2>Two</h2><p>4 m<sup>2</sup>"
    script = read("b.html", f"<title>T</title><style>p {{}}</style>{body}")
    assert (script.chapters, len(script.lines)) == (["One", "Two"], 303)
    assert script.lines[-1].text == "4 m²"


def test_docx(read):
    heading = '<p><pPr><pStyle w:val="Heading1"/></pPr><r><t>{}</t></r></p>'
    edited = (
        '<p><r><t xml:space="preserve">It was </t></r><del><r><delText>early</delText></r></del>'
        '<ins><r><t>late.</t></r></ins><r><footnoteReference w:id="2"/></r></p>'
    )
    body = heading.format("Dusk") + edited + heading.format("Dawn") + "<p><r><t>Sun.</t></r></p>"
    script = read("b.docx", docx(body, '<footnote w:id="2"><p><r><t>Note.</t></r></p></footnote>'))
    expected = [("Dusk", "Dusk"), ("Dusk", "It was late."), ("Dawn", "Dawn"), ("Dawn", "Sun.")]
    assert outline(script) == expected


def test_a_gutenberg_text(read):
    script = read(
        "b.txt",
        "Title: The Ferry\nAuthor: A. Writer\n*** START OF THE PROJECT GUTENBERG EBOOK X ***\n"
        "Produced by Somebody\n\nCONTENTS\n\nCHAPTER I. Dusk\nCHAPTER II. Dawn\n\n"
        f"CHAPTER I.\nDusk\n\n{WRAPPED}\n\n[Illustration: The quay\nat night]\n\n"
        "CHAPTER II.\nDawn\n\nIt was then that a well-\nknown and very sen-\nsible man came\n\n"
        "12\n\ndown to the water.\n\n[Footnote 1: He was\nold.]\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK X ***\n\nThe licence.\n",
    )
    assert outline(script) == [
        ("CHAPTER I. Dusk", "CHAPTER I."),
        ("CHAPTER I. Dusk", "Dusk"),
        ("CHAPTER I. Dusk", PROSE),
        ("CHAPTER II. Dawn", "CHAPTER II."),
        ("CHAPTER II. Dawn", "Dawn"),
        (
            "CHAPTER II. Dawn",
            "It was then that a well-known and very sensible man came down to the water.",
        ),
    ]
    assert script.book[:2] == ("The Ferry", "A. Writer")


def test_a_list_of_chapters_is_not_taken_for_them(read):
    titles = [f"CHAPTER {n}. The Long Wait On The Quay, And What Came Of It" for n in range(1, 6)]
    listed = "\n".join(titles[:2]) + "\n\n" + "\n\n".join(titles[2:])
    story = "".join(f"\n\n{title}\n\n{WRAPPED}" for title in titles)
    script = read("b.txt", f"By A. Writer\n\n{listed}{story}")
    assert (script.chapters, len(script.lines)) == (titles, 11)


@pytest.mark.parametrize("between", ["\n\n", "\n   ", "\n"])
def test_wrapped_paragraphs_are_told_apart(fields, between):
    paragraph = textwrap.fill(PROSE, 72)
    assert fields("text", "b.txt", between.join([paragraph] * 3)) == [(PROSE,)] * 3


@pytest.mark.parametrize(
    "rows",
    [
        ["The birch stood by the long and winding road to town."] * 9,
        ["please turn off the lights in the kitchen and the hall"] * 9,
        ["Open the gate and let the riders come into the yard"] * 9,
        [PROSE] * 9,
    ],
    ids=range(4),
)
def test_a_line_a_row_is_not_wrapped(rows):
    assert not is_wrapped("\n".join(rows))


def test_a_folder_has_a_chapter_for_each_file(tmp_path):
    files = {"10 end.txt": "Fin.\nAll done.", "2.md": "# Dawn\nSun.\n## Later\nRain.", "a.pdf": "x"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "cover.png").write_bytes(PNG)
    script = read_script(tmp_path)
    assert (script.chapters, len(script.lines), script.book.cover) == (["Dawn", "end"], 6, PNG)
    assert "a.pdf" in left_out(script)


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["word ", "End. ", "語。", "x" * 3000]), min_size=1, max_size=9))
def test_a_huge_paragraph_loses_nothing(tmp_path_factory, pieces):
    path: Path = tmp_path_factory.mktemp("book") / "b.md"
    path.write_text(text := "".join(pieces * 9), encoding="utf-8")
    said = "".join(line.text for line in read_script(path).lines)
    assert said.replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    ("text", "turns"),
    [
        ("“Go,” he said. “Now!”", ["*“Go,”", "he said.", "*“Now!”"]),
        ('The "Gull" sailed. "Wait for me', ['The "Gull" sailed.', '*"Wait for me']),
        ("‘It’s the boys’ boat,’ said Jo’s aunt.", ["*‘It’s the boys’ boat,’", "said Jo’s aunt."]),
        ("'Don't,' I said. 'Tis the boys' boat.", ["*'Don't,'", "I said. 'Tis the boys' boat."]),
        ("„Komm“, sagte sie.", ["*„Komm“,", "sagte sie."]),
    ],
)
def test_quoted_speech_takes_the_second_voice(read, text, turns):
    lines = read("b.md", text, dialogue_voice="second").lines
    assert ["*" * (line.voice == "second") + line.text for line in lines] == turns
    assert {line.break_before for line in lines[1:]} == {"quote"}


def locked(target):
    listed = f'<encryption><CipherReference URI="book/{target}"/></encryption>'
    return zipped(epub_files({"a.xhtml": "<p>Hi.</p>"}) | {"META-INF/encryption.xml": listed})


def test_obfuscated_fonts_are_not_drm(read):
    assert read("b.epub", locked("font.otf")).lines


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.pdf", lambda: "%PDF-1.7", "convert it to DOCX or EPUB"),
        ("b.txt", lambda: "%PDF-1.7", "is a PDF"),
        ("b.azw3", lambda: "x", "convert it to EPUB"),
        ("b.docx", lambda: b"\xd0\xcf\x11\xe0", "has a password"),
        ("b.epub", lambda: locked("a.xhtml"), "locked with DRM"),
        ("b.epub", lambda: epub(NOVEL)[:500], "cannot be read as an EPUB"),
        ("b.epub", lambda: zipped({"b.epub": epub(NOVEL)}), "container.xml is missing"),
        ("b.epub", lambda: zipped({"a": bytes(2**21)}), "unpacks to more than 1 MiB"),
        ("b.epub", lambda: epub({"a.xhtml": "<div>" * 5000 + "Hi"}), "nested more than 200"),
        ("b.md", lambda: ">" * 5000 + " Hi", "nested more than 200"),
        ("b.docx", lambda: docx("<p>" * 5000), "nested more than 200"),
        ("b.docx", lambda: zipped({"word/document.xml": ENTITY}), "entities"),
    ],
    ids=range(12),
)
def test_a_file_that_cannot_be_read_says_why(refusal, monkeypatch, name, content, message):
    monkeypatch.setattr("takesmith.script.archive.MAX_BYTES", 2**20)
    assert message in refusal(name, content())
