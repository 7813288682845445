"""What a page's layout does to a text, and what its tags claim, must not change its words."""

import textwrap

import pytest

from takesmith.engine.line import Line
from takesmith.script.books import headings
from takesmith.script.books.layout import unbroken
from takesmith.script.script import prepare
from tests.books import WORD, docx, epub, zipped
from tests.script.test_books import PROSE, left_out

PAGE = '<span epub:type="pagebreak" {}>{}</span>'
PAUSE = " [pause 0.3s] "
POEM = ["The tide is out,", "The boats lie still", "And no one calls."]


def page(text, attributes=""):
    return PAGE.format(attributes, text)


@pytest.fixture
def texts(read):
    return lambda name, content, **more: [line.text for line in read(name, content, **more).lines]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"<p>{page('Never')} open it.</p>", ["Never open it."]),
        (f"<p>{page('I')} did {page('mix')} it{page('.')}</p>", ["I did mix it."]),
        (f"<p>In {page('1914', 'title=7')} he{page('xiv')} left.</p>", ["In 1914 he left."]),
        (f"<p>Go{page('{Page 12}')} on.</p>", ["Go on."]),
        ('<p>See <a epub:type="noteref" href="#n">the mill</a>.</p>', ["See the mill."]),
        ("<p>M<sup>r</sup> Li, the 2<sup>d</sup>, left<sup>a</sup>.</p>", ["Mr Li, the 2d, left."]),
        (
            f"<p>A beau-{page(6)}tiful, well- {page(7)} known day</p>",
            ["A beautiful, well-known day"],
        ),
        (f"<p>A beau-</p>{page(6)}<p>tiful day.</p>", ["A beautiful day."]),
        (f"<p>We went</p>{page(6)}<p>home.</p><p>and so</p>", ["We went home.", "and so"]),
        ('<div><img alt="O"/></div><p>NCE there was.</p>', ["Once there was."]),
        ('<div><img alt="T"/></div><p>THE end came.</p>', ["The end came."]),
        ('<p><img alt="“W"/>\nHO is it?”</p>', ["“Who is it?”"]),
        ('<div class="dropcap">A</div><p>man came.</p>', ["A man came."]),
        (
            "<div>A</div><p>fter dark.</p><p>I</p><p>T was late.</p>",
            ["After dark.", "It was late."],
        ),
        ('<div><img alt="V"/></div><p>The end came.</p>', ["V", "The end came."]),
        ('<p><img alt="Illustrated M">R. BENNET came.</p>', ["Mr. Bennet came."]),
        ('<p><b class="dropcap">I</b>T WAS late.</p><p>IT is.</p>', ["It was late.", "IT is."]),
        ('<p><b class="dropcap">F</b>BI men came.</p>', ["FBI men came."]),
        ("<ol reversed><li>Tin<li>Gold</ol>", ["2. Tin", "1. Gold"]),
        (f"<p>Go to the</p><p>{page(6)}</p><p>London road.</p>", ["Go to the London road."]),
        (f"<p>I met Mr.</p>{page(6)}<p>Hale there.</p>", ["I met Mr. Hale there."]),
        (f"<p>For my son</p>{page(6)}<p>Rain fell.</p>", ["For my son", "Rain fell."]),
        ("<p>B</p><p>the moon</p>", ["B", "the moon"]),
        ("<p>He goes<br/>[Exit]<br/>Rain.</p>", [PAUSE.join(["He goes", "\\[Exit\\]", "Rain."])]),
        ("<p>V</p><p>MARA went home.</p>", ["V", "MARA went home."]),
        ("<p>Say <![CDATA[1 < 2 & so]]> on.</p>", ["Say 1 < 2 & so on."]),
        ("<p>I <s>hate</s> <del>lik</del>love it.</p>", ["I hate love it."]),
        ('<ol start="3"><li><p>Go.</p><p>Now.</p><li>Stop.</ol>', ["3. Go.", "Now.", "4. Stop."]),
        (f"<p>{'<br/>'.join(POEM)}</p>", [PAUSE.join(POEM)]),
        (f"<div class=stanza><p>{'<p>'.join(POEM)}</div>", [PAUSE.join(POEM)]),
        ("<pre>" + "\n".join(POEM) + "</pre>", [PAUSE.join(POEM)]),
        (f"<p>{'<br/>'.join(textwrap.wrap(PROSE))}</p>", [PROSE]),
    ],
    ids=lambda value: None if isinstance(value, list) else value[:30],
)
def test_html_is_read_as_a_person_would(texts, body, expected):
    assert texts("b.epub", epub({"a.xhtml": body})) == expected


@pytest.mark.parametrize("name", ["b.md", "b.txt"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A beau-[Pg 6]tiful day.", "A beautiful day."),
        ("A beau-\n\n[Pg 6]\n\ntiful day.", "A beautiful day."),
        ("We went\n\n[Pg 6]\n\nhome.", "We went home."),
        ("O\n\nNCE upon a time.", "Once upon a time."),
        ("\n".join(POEM), PAUSE.join(POEM)),
    ],
)
def test_typed_text_is_too(texts, name, text, expected):
    wrapped = "\n\n".join([textwrap.fill(PROSE)] * 3)
    assert texts(name, f"{wrapped}\n\n{text}") == [PROSE] * 3 + [expected]


def test_a_long_poem_keeps_every_word_and_pause(read):
    lines = read("b.html", "<br>".join(["And on it goes"] * 900)).lines
    assert " ".join(line.speech().spoken for line in lines).count("goes") == 900


@pytest.mark.parametrize(
    ("ruby", "spoken", "shown"),
    [
        ("角田<rp>（</rp><rt>すみだ</rt><rp>）</rp>", "すみだ", "角田"),
        ("<rb>角</rb><rt>すみ</rt><rb>田</rb><rt>だ</rt>", "すみだ", "角田"),
        ("<rb>角</rb><rb>田</rb><rt>すみ</rt><rt>だ</rt>", "すみだ", "角田"),
        ("角<rt>すみ</rt>田<rt></rt>", "すみ田", "角田"),
        ("角田<rt>・・</rt>", "角田", "角田"),
        ("角田<rt>jiǎo tián</rt>", "角田", "角田"),
    ],
)
def test_ruby_is_said_once_as_its_author_reads_it(read, ruby, spoken, shown):
    script = read("b.html", f'<html lang="ja"><h1>あの<ruby>{ruby}</ruby>さん</h1><p>はい。')
    assert script.lines[0].speech().spoken.replace(" ", "") == f"あの{spoken}さん"
    assert script.chapters == [f"あの{shown}さん"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Press <Enter> to <i>go</i>.", "Press <Enter> to go."),
        ("Press `<Enter>` now.", "Press <Enter> now."),
        ('Wait. <break time="1s"/> Go.', "Wait. [pause 1s] Go."),
        ("1986\\. A good year.", "1986. A good year."),
        ("1986. A good year.", "1986. A good year."),
        ("---\nIt was late.\n\n---\n", "It was late."),
        ("Type a <title> here.", "Type a <title> here."),
        ("#blessed", "#blessed"),
    ],
)
def test_markdown_loses_no_words(texts, text, expected):
    assert texts("b.md", text) == [expected]


@pytest.mark.parametrize("space", ["\xa0", "\u3000", ""])
def test_a_heading_may_have_any_space(read, space):
    text = f"#{space}Chapter 1\nGo.\n\n#{space}Chapter 2\nStop."
    assert read("b.md", text).chapters == ["Chapter 1", "Chapter 2"]


@pytest.mark.parametrize("name", ["b.md", "b.html", "b.txt"])
def test_an_unknown_tag_is_reported(read, name):
    script = read(name, 'Say <prosody rate="slow">hello</prosody>.')
    assert script.lines[0].text == "Say hello." and "tags (1): “<prosody>”" in left_out(script)


def test_lines_from_no_file_report_each_tag_once():
    text = '<prosody rate="slow">Go <sprite name="a"></prosody> <voice name="Ann">on</voice>.'
    script = prepare([Line(id="a", text=text)])
    assert script.omissions.messages() == ["Left out unknown tags (1): “<prosody>”"]
    assert len(script.warnings) == 1 and "<voice" in script.warnings[0]


def test_subtitles_report_a_tag_that_asked_for_more_than_a_look(read):
    cue = '<font color="red">Go</font> <prosody rate="slow">on</prosody>.'
    script = read("a.srt", f"1\n00:00:01,000 --> 00:00:02,000\n{cue}\n")
    assert script.omissions.messages() == ["Left out unknown tags (1): “<prosody>”"]


@pytest.mark.parametrize(
    ("printed", "whole"),
    [
        ("Je viens, dit-\nil, peut-\nêtre de-\nmain.", "Je viens, dit-il, peut-être demain."),
        ("Que dira-t-\nelle de la mai-\nson ?", "Que dira-t-elle de la maison ?"),
        ("Der Ein-\nund Aus-\ngang ist zu.", "Der Ein- und Ausgang ist zu."),
        ("Ela disse-\nlhe que não, e dis-\nse mais.", "Ela disse-lhe que não, e disse mais."),
        ("Él no quiso con-\ntar el final.", "Él no quiso contar el final."),
    ],
)
def test_a_split_word_is_joined_in_the_language_of_its_text(printed, whole):
    assert unbroken(printed) == whole


def run(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


NOTED = f'<p>{run("Hi.")}<r><footnoteReference w:id="2"/></r></p>'


def paragraph(text, properties=""):
    return f"<p><pPr>{properties}</pPr>{run(text)}</p>"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.md", "It was ~~early~~ late."),
        ("b.docx", docx(f"<p>{run('It was ')}{run('early', '<strike/>')}{run(' late.')}</p>")),
    ],
    ids=["md", "docx"],
)
def test_struck_out_text_is_reported_and_can_be_kept(read, texts, name, content):
    script = read(name, content)
    assert script.lines[0].text == "It was late." and "“early”" in left_out(script)
    assert texts(name, content, keep=["struck-out"]) == ["It was early late."]


def test_words_drop_caps_tables_and_text_boxes(texts):
    initial = '<framePr w:dropCap="drop"/>'
    body = paragraph("A", initial) + paragraph("long it.") + paragraph("A", initial)
    body += paragraph(" long day.") + f"<tbl><tr><tc>{paragraph('Bo')}</tc><tc>{paragraph(9)}</tc>"
    box = f"<txbxContent>{paragraph('Boxed.')}</txbxContent>"
    both = f"<AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent>"
    body += f"</tr></tbl><p><r>{both}</r>{run('Beside.')}</p>"
    assert texts("b.docx", docx(body)) == ["Along it.", "A long day.", "Bo, 9", "Beside.", "Boxed."]


def test_a_text_box_stays_with_its_cell_or_note(texts):
    boxed = f"<p>{run('One.')}<r><txbxContent>{paragraph('Boxed.')}</txbxContent></r></p>"
    table = f"<tbl><tr><tc>{boxed}</tc></tr><tr><tc>{paragraph('Two.')}</tc></tr></tbl>"
    assert texts("b.docx", docx(table)) == ["One.", "Boxed.", "Two."]
    assert texts("b.docx", docx(NOTED, f'<footnote w:id="2">{boxed}</footnote>')) == ["Hi."]


@pytest.mark.parametrize("change", ["del", "moveFrom"])
def test_a_removed_paragraph_mark_joins_only_neighbours(texts, change):
    cut = f"<rPr><{change}/></rPr>"
    body = NOTED + paragraph("It was ", cut) + paragraph("late.")
    body += f"<tbl><tr><tc>{paragraph('Bo', cut)}</tc><tc>{paragraph('Al')}</tc></tr></tbl>"
    content = docx(body + paragraph("End.", cut), f'<footnote w:id="2">{paragraph("A")}</footnote>')
    assert texts("b.docx", content) == ["Hi.", "It was late.", "Bo, Al", "End."]


def test_words_symbols_are_characters_and_its_pictures_are_reported(read):
    codes = [("Symbol", "F061"), ("Symbol", "00B1"), ("Times", "00BD"), ("Wingdings", "F04A")]
    signs = "".join(f'<r><sym w:font="{font}" w:char="{code}"/></r>' for font, code in codes)
    script = read("b.docx", docx(f"<p>{run('Add ')}{signs}</p><altChunk/>"))
    assert script.lines[0].text == "Add α±½"
    assert "images (1)" in left_out(script) and "embedded documents (1)" in left_out(script)


@pytest.mark.parametrize("style", ["Heading1", "Mine"])
def test_a_heading_style_may_be_translated_or_inherited(read, style):
    styles = '<style w:styleId="Heading1"><name w:val="Überschrift 1"/></style>'
    styles += '<style w:styleId="Mine"><basedOn w:val="Heading1"/></style>'
    heading = f'<pStyle w:val="{style}"/>'
    body = "".join(paragraph(title, heading) + paragraph("Go.") for title in ("Dusk", "Dawn"))
    assert read("b.docx", docx(body, styles=styles)).chapters == ["Dusk", "Dawn"]


def test_words_ruby(texts):
    ruby = f"<r><ruby><rt>{run('すみだ')}</rt><rubyBase>{run('角田')}</rubyBase></ruby></r>"
    assert texts("b.docx", docx(f"<p>{ruby}{run('さん')}</p>")) == ["[角田](すみだ)さん"]


def test_words_automatic_numbers(read):
    def part(content):
        return f'<root xmlns="{WORD}" xmlns:w="{WORD}">{content}</root>'

    def level(depth, style, text):
        settings = f'<start w:val="1"/><numFmt w:val="{style}"/><lvlText w:val="{text}"/>'
        return f'<lvl w:ilvl="{depth}">{settings}</lvl>'

    def numbered(key, depth=0):
        return f'<numPr><ilvl w:val="{depth}"/><numId w:val="{key}"/></numPr>'

    levels = [
        level(0, "upperRoman", "Chapter %1"),
        level(0, "decimal", "%1.") + level(1, "lowerLetter", "%1%2)") + level(2, "bullet", "o"),
    ]
    numbering = "".join(
        f'<abstractNum w:abstractNumId="{n}">{content}</abstractNum>'
        f'<num w:numId="{n}"><abstractNumId w:val="{n}"/></num>'
        for n, content in enumerate(levels, 1)
    )
    again = '<lvlOverride w:ilvl="0"><startOverride w:val="7"/></lvlOverride>'
    numbering += f'<num w:numId="3"><abstractNumId w:val="2"/>{again}</num>'
    style = f'<style w:styleId="Titre1"><name w:val="heading 1"/><pPr>{numbered(1)}</pPr></style>'
    heading = '<pStyle w:val="Titre1"/>'
    body = [
        ("Dusk", heading),
        *(("Go", numbered(*place)) for place in [(2, 0), (2, 1), (2, 2), (2, 0), (2, 1), (3, 0)]),
        ("Aside", heading + numbered(0)),
        ("Rain.", ""),
        ("", heading),
        ("Sun.", ""),
    ]
    parts = {"document": "".join(paragraph(*p) for p in body), "styles": style}
    files = {
        f"word/{name}.xml": part(xml) for name, xml in {**parts, "numbering": numbering}.items()
    }
    script = read("b.docx", zipped(files))
    assert script.chapters == ["Chapter I. Dusk", "Aside", "Chapter II"]
    items = [line.text for line in script.lines[1:7]]
    assert items == ["1. Go", "1A) Go", "Go", "2. Go", "2A) Go", "7. Go"]


@pytest.mark.parametrize(
    "titles",
    [
        ["Erstes Kapitel", "3. Kapitel", "Das einundzwanzigste Kapitel: Heim", "KAPITEL ZWÖLF"],
        [
            "CHAPITRE PREMIER",
            "Chapitre vingt et un",
            "DEUXIEME CHAPITRE",
            "Chapitre Ier",
            "Épilogue",
        ],
        ["Prólogo", "Capítulo primero", "CAPITULO DECIMOTERCERO", "Capítulo treinta y dos"],
        ["Capitolo primo", "Secondo capitolo", "CAPITOLO VENTITRÉ", "Lettera prima"],
        ["Capítulo primeiro", "CAPÍTULO DÉCIMO SEGUNDO", "Capítulo 3.º", "Capítulo vinte e um"],
        ["Глава 3", "ГЛАВА ПЕРВАЯ", "Глава двадцать третья. Дом", "Глава IV", "Эпилог"],
        ["プロローグ", "第二章", "第３話 雨の日", "第一百零八回 大闹天宫", "第12章风起"],
        ["Chapter the First", "CHAPTER TWENTY-ONE", "Chapter Twenty-First", "Chapter Last"],
    ],
    ids=["de", "fr", "es", "it", "pt", "ru", "ja-zh", "en"],
)
def test_chapter_headings_in_other_languages(read, titles):
    text = "".join(f"{title}\n\n{PROSE}\n\n" for title in titles)
    assert read("b.txt", text, script_format="prose").chapters == titles


@pytest.mark.parametrize(
    "text",
    [
        "Ein Buch.",
        "Das erste Kapitel Goethes war lang.",
        "Livre du roi",
        "Parte de la casa.",
        "Глава семьи молчал.",
        "第二章では雨が降る。",
        "第一回は雨だった",
        "The last letter.",
        "Chapter one was dull.",
    ],
)
def test_a_sentence_is_no_heading(text):
    assert headings.numbered(text) is None


@pytest.mark.parametrize("title", ["Zweiter Teil", "PREMIÈRE PARTIE", "Часть вторая", "第一部"])
def test_parts(title):
    assert headings.is_part(title)


@pytest.mark.parametrize("shot", ["CUT TO:", "FADE IN:", "SMASH CUT TO BLACK.", "CLOSE ON THE KEY"])
def test_a_transition_is_no_speaker(fields, shot):
    text = f"INT. HALL\n\n{shot}\nRain falls.\n\n{shot}\nMARA\nHello.\n"
    assert fields("speaker text", "s.fountain", text) == [("MARA", "Hello.")]


@pytest.mark.parametrize(
    "title",
    ["Table des matières", "INHALT.", "Índice", "Sommario", "Sumário", "Оглавление", "目次"],
)
def test_contents_are_left_out_in_any_language(texts, title):
    book = f"<p>{title}</p><p>I UN</p><p>II DEUX</p><p>I</p><p>Oui.</p><p>II</p><p>Non.</p>"
    assert texts("b.html", book) == ["I", "Oui.", "II", "Non."]


@pytest.mark.parametrize(
    "story", ["Der Mann ging mit dem Hund in den Wald und sah ein Haus. " * 3, "雨が降った。"]
)
def test_a_story_that_follows_its_contents_without_a_heading_is_kept(texts, story):
    assert texts("b.html", f"<h1>Inhalt</h1><p>Eins</p><p>{story}</p>") == [story.strip()]


def test_a_foreign_book_that_would_be_read_as_english_is_told_of_the_option(read):
    french = "<p>Elle ouvrit la fenêtre et regarda longtemps les bateaux dans le port.</p>" * 5
    assert "--language fr" in read("b.html", french).warnings[0]
    assert not read("b.html", french, language="fr").warnings
    assert not read("b.html", "<p>Open door. Take sword. Light torch.</p>" * 9).warnings
