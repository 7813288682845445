"""A correction is kept with the script, and travels with its export folder."""

import csv
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import takesmith
from takesmith.actions.pronouncing import pronounce
from takesmith.choices.corrections import Correction, Marks, locate
from takesmith.db.orders import job_orders
from takesmith.engine.line import Line
from tests.exporting import manifest, run
from tests.stand_ins import FAKE_RENDERER, render_with

FAST = ("--method", "single", "--profile", "none")
BOOK = (
    '---\ntitle: Gull\n---\n# One\n\n"Yes."\n\nIt rained.\n\n"Yes."\n\n# Two\n\n"No," said Ann.\n'
)
CAST = """speaker,voice,direction,other names
Ann,en_US-ann-low,slow,
Bo,en_US-bo-low,deep,Bosun
dialogue,en_US-any-low,fast,
"""


@pytest.fixture
def command(env, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "book.md").write_text(BOOK)
    (tmp_path / "cast.csv").write_text(CAST)

    def command(*arguments, code=0):
        result = run(env, *arguments)
        assert result.exit_code == code, result.output
        return result

    return command


@pytest.fixture
def render(command):
    def render(*options, script="book.md"):
        options = ("--cast", "cast.csv", "--out", "out", "--per", "line", *FAST, *options)
        return command("render", script, *options).stderr

    return render


@pytest.fixture
def said(tmp_path):
    def said():
        rows = (row for row in manifest(tmp_path / "out") if row["speaker"])
        return [(row["speaker"], row["voice"], row["direction"]) for row in rows]

    return said


ANYONE = ("dialogue", "en_US-any-low", "fast")
BO = ("Bo", "en_US-bo-low", "deep")
ANN = ("Ann", "en_US-ann-low", "slow")


def test_a_correction_is_the_version_that_a_render_would_make(command, render, said):
    render()
    assert command("correct", 1, "001-0004", "--speaker", "bosun").stdout == "2\n"
    assert "Job 2: 1 to render" in render()
    assert said() == [ANYONE, BO, ANN]
    assert command("correct", 2, "001-0004", "--withdraw").stdout == "3\n"
    assert "Job 3: 0 to render" in render()
    assert said() == [ANYONE, ANYONE, ANN]
    assert (
        "has not been corrected" in command("correct", 3, "001-0004", "--withdraw", code=2).stderr
    )
    assert (
        "Did you mean Ann?" in command("correct", 3, "001-0004", "--speaker", "Anne", code=2).stderr
    )


def test_a_corrected_quotation_no_longer_counts_as_unknown(command, render):
    assert "No speaker is known for 2 quotations" in render()
    assert "No speaker" not in command("correct", 1, "001-0004", "--speaker", "Bo").output
    assert "No speaker is known for 1 quotation;" in render()
    command("correct", 2, "001-0002", "--speaker", "Ann")
    assert "No speaker" not in render()


DRY_RUN = ("render", "book.md", "--cast", "cast.csv", "--dry-run", "--format", "csv")


def test_a_dry_run_shows_what_was_decided(command, render, db):
    render()
    command("correct", 1, "001-0004", "--speaker", "Bo")
    pronounce(db, 2, "rained", "reigned")
    result = command(*DRY_RUN)
    rows = {row["id"]: row for row in csv.DictReader(result.stdout.splitlines())}
    assert tuple(rows["001-0004"][name] for name in ("speaker", "voice", "direction")) == BO
    assert rows["001-0003"]["spoken"] == "It reigned."
    assert "Keeping the corrected speaker of line 001-0004" in result.stderr
    assert "No speaker is known for 1 quotation;" in result.stderr


def test_a_dry_run_foresees_that_a_correction_lapses(command, render, tmp_path):
    render()
    command("correct", 1, "001-0003", "--text", "It poured.")
    book, lapse = tmp_path / "book.md", "001-0003 changed, so what you corrected there no longer"
    book.write_text(book.read_text().replace("It rained.", "It snowed."))
    assert lapse in command(*DRY_RUN).stderr
    assert lapse in render()
    assert lapse not in command(*DRY_RUN).stderr


@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
def test_a_dry_run_does_without_a_damaged_database(command, db_url):
    Path(db_url.removeprefix("sqlite:///")).write_text("This is no database. " * 100)
    result = command(*DRY_RUN)
    assert "It rained." in result.stdout and "from review are not shown" in result.stderr


def test_it_outlasts_edits_casts_and_pronunciations(command, render, said, tmp_path, db):
    render("--chapter", "1")
    command("correct", 1, "001-0004", "--speaker", "Bo")
    assert len(pronounce(db, 2, "Yes", "yas").lines) == 2
    for job in (1, 2, 3):
        command("delete", job, "--yes")
    (tmp_path / "book.md").write_text(BOOK.replace("# One\n", '# First\n\n"Yes."\n'))
    (tmp_path / "cast.csv").write_text(CAST.replace("bo-low,deep", "new-low,high"))
    render()
    assert said() == [ANYONE, ANYONE, ("Bo", "en_US-new-low", "high"), ANN]
    (tmp_path / "book.md").write_text(BOOK.replace('rained.\n\n"Yes."', "rained."))
    assert "001-0004 changed" in render()
    assert "001-0004 changed" not in render()
    assert said() == [ANYONE, ANN]


def test_it_travels_to_another_database(command, render, said, tmp_path, monkeypatch):
    render()
    command("correct", 1, "001-0002", "--speaker", "Bo")
    render()
    copy = tmp_path / "copy"
    shutil.copytree(tmp_path / "out", copy / "out")
    for name in ("book.md", "cast.csv"):
        shutil.copy(tmp_path / name, copy)
    options = {"export": takesmith.ExportOptions(per="line"), "method": "single", "profile": "none"}

    def render_copy():
        return takesmith.render(copy / "book.md", copy / "out", cast="cast.csv", **options)[0].job

    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("TAKESMITH_DB", f"sqlite:///{copy / 'other.db'}")
        job = render_copy()
        assert manifest(copy / "out") == manifest(tmp_path / "out")
        assert takesmith.correct(job, "001-0002", speaker=None).lines == ["001-0002"]
        render_copy()
    shutil.copytree(copy / "out", tmp_path / "out", dirs_exist_ok=True)
    assert "Error" in command("export", 2, "--out", "out", "--per", "line", code=2).stderr
    render()
    assert said() == [ANYONE, ANYONE, ANN]


@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
def test_a_dub_has_the_corrected_text_on_any_machine(env, command, tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:04,000\nTeh gate.\n")
    render = "render", "a.srt", "--out", "out", "--join", *FAST
    command("submit", "a.srt", *FAST)
    command("correct", 1, "0001", "--text", "The gate.")
    assert "Keeping the corrected text of line 0001" in command(*render).stderr
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert b"The gate." in before[tmp_path / "out/a.srt"]
    elsewhere = replace(env, db=f"sqlite:///{tmp_path / 'other.db'}")
    run(elsewhere, "submit", "a.srt", *FAST)
    refusal = run(elsewhere, "export", 1, "--out", "out", "--join").stderr
    assert "has line 0001 corrected otherwise" in refusal
    assert "Job 2: 0 to render" in run(elsewhere, *render).stderr
    assert {path: path.read_bytes() for path in before} == before


def test_equal_lines_are_told_apart():
    def lines(texts):
        return [Line(id=str(n), text=text) for n, text in enumerate(texts)]

    marks = Marks(lines("ayybyc")).of(2)
    fields = {"value": "Bo", "replaces": None, "line_name": "2", "decided_at": 1}
    made = [Correction(field="speaker", marks=marks, **fields)]
    places = [
        list(locate(made, Marks(lines(texts)))) for texts in ("xayybyc", "ayxybyc", "abyc", "ayyd")
    ]
    assert places == [[3], [3], [], [2]]


def test_a_book_saved_as_a_table_is_the_same_book(command, tmp_path):
    saved = command(*DRY_RUN).stdout
    assert [row["unsure"] for row in csv.DictReader(saved.splitlines())].count("[speaker]") == 2
    (tmp_path / "book.csv").write_text(saved.replace(",dialogue,", ",Bo,", 1))
    book, table = (
        takesmith.script.read_script(tmp_path / name, cast=tmp_path / "cast.csv")
        for name in ("book.md", "book.csv")
    )
    book.lines[1] = book.lines[1].model_copy(
        update=dict(zip(("speaker", "voice", "direction"), BO, strict=True))
    )
    assert (table.lines, table.book.title, table.warnings) == (book.lines, "Gull", [])


def test_a_line_takes_its_new_speakers_model_and_options(command, render, tmp_path, db):
    cast = "speaker,model,voice,options\nAnn,kokoro,af_bella,\nBo,,en_US-bo-low,noise=0.5\n"
    (tmp_path / "cast.csv").write_text(cast)

    def asked(job):
        own = (order for order in job_orders(db, job) if order.own and order.line.speaker)
        return [(order.model, order.body["options"].get("noise")) for order in own]

    render_with(FAKE_RENDERER)
    render()
    command("correct", 1, "001-0002", "--speaker", "Ann")
    command("correct", 2, "002-0002-1", "--speaker", "Bo")
    assert asked(3) == [("kokoro", None), ("piper", 1), ("piper", 0.5)]
    assert "Job 3: 2 to render" in render()
    command("correct", 3, "001-0002", "002-0002-1", "--withdraw")
    assert asked(4) == asked(1) == [("piper", 1), ("piper", 1), ("kokoro", None)]
