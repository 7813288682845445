"""Checks, casts and lexicons, whatever the format."""

from pathlib import Path

import pytest

from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from takesmith.script import Role, prepare, read_script, source

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_every_fault_is_reported_at_once_by_row(refusal):
    content = f"id,text\na,Hi\na,Again\nb,Wait [pause]\nc,{'x' * 20_001}\n"
    first, second, third = refusal("s.csv", content).splitlines()
    assert first == "s.csv, row 3: the id 'a' is already used by s.csv, row 2"
    assert second.startswith("s.csv, row 4: cannot read '[pause]'")
    assert third.startswith("s.csv, row 5: text: ")


def test_a_flood_of_faults_stays_short(refusal):
    assert (
        len(refusal("s.csv", "id,text\n" + "".join(f"{n},A\n{n},B\n" for n in range(500)))) < 2000
    )
    assert "rows 3, 4, 5, 6, 7, 8, 9, 10 and 491 more" in refusal(
        "s.csv", "id,text" + "\na,A" * 500
    )


def test_wordless_rows_are_reported_and_the_rest_goes_on(read):
    result = read("s.csv", "id,text\na,...\nb,Go\nc,[pause 1s]\nd,\n")
    assert [line.id for line in result.lines] == ["b"]
    assert result.warnings == ["s.csv, rows 2, 4, 5: skipped, with no words to say"]


def test_a_missing_id_among_given_ones_is_reported(read):
    result = read("s.csv", "id,text\na,Hi\n,Bye\n")
    assert result.lines[1].id == "0002"
    assert result.warnings[0].startswith("s.csv, row 3: no id")


def test_a_later_refusal_names_its_rows(read):
    def only_english(line):
        if line.language:
            raise InputError("no voice for that")
        return line.text

    assert read("s.csv", "text\nHi\n").check(only_english) == ["Hi"]
    with pytest.raises(InputError, match=r"^s.csv, rows 2, 4: no voice for that$"):
        read("s.csv", "text,language\nJa,de\nHi,\nOui,fr\n").check(only_english)


def test_a_cast_fills_in_what_a_line_leaves_open(read, write):
    cast = write("cast.csv", "Speaker;Voice;Direction\nMara;alto;quiet\nBo;clips/bo.wav;\n")
    rows = "speaker,text,voice,direction\nMARA,A,,\nMara,B,bass,loud\nBo,C,,\nCy,D,,\n"
    result = read("s.csv", rows, cast=cast)
    assert [(line.voice, line.direction) for line in result.lines] == [
        ("alto", "quiet"),
        ("bass", "quiet; loud"),
        (str(Path.cwd() / "clips/bo.wav"), None),
        (None, None),
    ]
    assert result.warnings[0].startswith("s.csv, row 5: 'Cy' is not in the cast")


def test_a_line_carries_only_the_lexicon_entries_that_it_uses(read, write):
    lexicon = write("lexicon.csv", "word,say\nYsolde,Isolde\npause,paws\nKraaven,Craven\n")
    lines = read("s.txt", "YSOLDE's here. [pause 1s]\nNobody.\n", lexicon=lexicon).lines
    assert [line.pronunciations for line in lines] == [{"Ysolde": "Isolde"}, {}]


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("cast", "speaker,voice\nBo,a\nBO,b\n", "x.csv, row 3: 'BO' is already cast"),
        ("cast", "speaker,voice\n,a\n", "x.csv, row 2: no speaker"),
        ("cast", "speaker,voice\n", "x.csv casts nobody"),
        ("cast", "Bo,a\n", "no header with a 'speaker' column"),
        ("lexicon", "word,say\na,b\na,c\n", "x.csv, row 3: 'a' is already said"),
        ("lexicon", "word,say\na,\n", "x.csv, row 2: a lexicon entry needs"),
        ("lexicon", "word,say\na,b [pause 1s]\n", "in plain letters"),
    ],
)
def test_bad_casts_and_lexicons(refusal, write, option, content, message):
    assert message in refusal("s.txt", "Hi\n", **{option: write("x.csv", content)})


def test_lines_from_no_file_get_the_same_treatment():
    lines = [Line(id="a", text="[sighs] Hi Ysolde", speaker="Bo"), Line(id="b", text="…")]
    result = prepare(lines, cast={"bo": Role(voice="v.wav")}, lexicon={"Ysolde": "Isolde"})
    (line,) = result.lines
    assert (line.text, line.direction, line.voice) == ("Hi Ysolde", "sighs", "v.wav")
    assert line.pronunciations == {"Ysolde": "Isolde"}
    assert "line 2: skipped, with no words to say" in result.warnings
    with pytest.raises(InputError, match="line 2: the id 'a' is already used by line 1"):
        prepare([line, line])


def test_limits(refusal, monkeypatch):
    assert "more than 2 lines" in refusal("s.txt", "a\nb\nc\n", max_lines=2)
    monkeypatch.setattr(source, "MAX_BYTES", 2**20)
    assert "larger than 1 MiB" in refusal("s.txt", "a" * (2**20 + 1))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone.csv cannot be read"):
        read_script(tmp_path / "gone.csv")


def test_the_examples_read_cleanly():
    options = {"cast": EXAMPLES / "cast.csv", "lexicon": EXAMPLES / "lexicon.csv"}
    scene = read_script(EXAMPLES / "scene.csv", **options)
    chapter = read_script(EXAMPLES / "chapter.txt", lexicon=options["lexicon"])
    assert scene.warnings == chapter.warnings == []
    assert all(line.voice and line.direction for line in scene.lines)
    assert any(line.pronunciations for line in chapter.lines)


@pytest.mark.parametrize(
    ("options", "is_sent"),
    [
        ({}, False),
        ({"model": "speaches-ai/Kokoro-82M"}, False),
        ({"model": "CosyVoice3"}, True),
        ({"model": "mine", "extra": {"ref_audio": None}}, False),
    ],
)
def test_a_lists_clips_go_only_to_a_server_that_may_clone(read, options, is_sent):
    listed = read("meta.lst", "a|A prompt.|prompt.wav|Good night.\n")
    script = listed.for_model(Settings(model="server", options=options))
    assert bool(script.lines[0].voice) == is_sent
    assert bool(script.warnings) != is_sent
