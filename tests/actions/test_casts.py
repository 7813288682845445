"""Casts that give their speakers models and options."""

import json

import pytest

import takesmith
from takesmith.actions.choices import retake
from takesmith.actions.pronouncing import pronounce
from takesmith.choices.asked import without_paths
from takesmith.db.orders import job_orders
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.piper.speakers import speaker_id
from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from takesmith.script import read_cast, read_script
from tests.exporting import run
from tests.stand_ins import FAKE_RENDERER, render_with

SCENE = "speaker,text\nAnn,Hail Ysolde.\nBob,Who goes there?\nCy,A friend.\n,They part.\n"
CAST = """speaker,model,voice,options
Ann,Kokoro,af_bella,
Bob,,en_US-john-medium,noise=0.5
Cy,piper,,speaker=2
"""


@pytest.fixture
def db_url(tmp_path):
    return f"sqlite:///{tmp_path / 'takes.db'}"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scene.csv").write_text(SCENE)
    (tmp_path / "cast.csv").write_text(CAST)


def asked(db, job):
    return [(o.model, o.voice, o.body["options"]) for o in job_orders(db, job) if o.own]


def shipped(db, job):
    return [order.take_id for order in job_orders(db, job) if order.ships]


def test_each_speaker_keeps_a_model_through_retakes_and_pronunciations(env, db, monkeypatch):
    monkeypatch.setenv("TAKESMITH_DB", env.db)
    render_with(FAKE_RENDERER)
    how = {"voice": "en_GB-vctk-medium", "options": {"speaker": 7, "noise": 0.9}, "profile": "none"}
    takesmith.render("scene.csv", cast="cast.csv", **how)
    ann, *others = asked(db, 1)
    assert ann[:2] == ("kokoro", "af_bella") and "speaker" not in ann[2]
    assert others == [
        ("piper", "en_US-john-medium", {"speaker": None, "noise": 0.5}),
        ("piper", "en_GB-vctk-medium", {"speaker": 2, "noise": 0.9}),
        ("piper", "en_GB-vctk-medium", {"speaker": 7, "noise": 0.9}),
    ]
    retake(db, 1, ["0001", "0002"])
    assert [o.model for o in job_orders(db, 1) if o.retake] == ["kokoro", "piper"]
    assert run(env, "retry", 1).exit_code == 0
    takesmith.render("scene.csv", cast="cast.csv", **how)
    chosen, newer = shipped(db, 1), pronounce(db, 1, "Ysolde", "Izolda").job
    assert asked(db, newer) == asked(db, 1) and shipped(db, newer)[1:] == chosen[1:]
    assert {r.job for r in takesmith.render("scene.csv", cast="cast.csv", **how)} == {newer}


def test_a_fault_in_the_cast_is_refused_before_rendering(env, tmp_path):
    for row, reason in [
        ("Ann,nosuch,,", "no model 'nosuch'"),
        ("Ann,kokoro,,noise=1", "no option"),
    ]:
        (tmp_path / "cast.csv").write_text(f"speaker,model,voice,options\n{row}")
        result = run(env, "render", "scene.csv", "--cast", "cast.csv")
        assert result.exit_code == 2 and reason in result.output and "row 2" in result.output


@pytest.mark.parametrize(
    "cell",
    ["speaker=p2 noise=0.5", "speaker = p2, noise=0.5;", '{"speaker": "p2", "noise": 0.5}'],
)
def test_options_are_read_as_people_type_them(tmp_path, cell):
    (tmp_path / "cast.tsv").write_text(f"speaker\toptions\nAnn\t{cell}\n")
    assert read_cast(tmp_path / "cast.tsv")["ann"].options == {"speaker": "p2", "noise": 0.5}


def test_a_line_with_no_speaker_is_pointed_out_unless_it_is_a_books(tmp_path):
    [warning] = read_script(tmp_path / "scene.csv", cast=tmp_path / "cast.csv").warnings
    assert warning.endswith("row 5: names no speaker, so has the default voice")
    (tmp_path / "book.md").write_text("# One\n\nThey part.\n")
    assert not read_script(tmp_path / "book.md", cast=tmp_path / "cast.csv").warnings


@pytest.mark.parametrize(("chosen", "found"), [("P239", 0), (1, 1), ("1", 2), (3922, 1), ("0", 0)])
def test_a_piper_speaker_goes_by_name_or_number(chosen, found):
    assert speaker_id(chosen, {"p239": 0, "3922": 1, "1": 2}, 3, "voice") == found


def test_a_wrong_speakers_name_is_refused_with_the_right_ones(tmp_path):
    config = {"espeak": {"voice": "en"}, "num_speakers": 2, "speaker_id_map": {"jo": 0, "al": 1}}
    (tmp_path / "two.onnx.json").write_text(json.dumps(config))
    settings = Settings(voice=str(tmp_path / "two.onnx"), options={"speaker": "joe"})
    with pytest.raises(InputError, match="no speaker joe; choose from jo, al"):
        resolve(Line(id="a", text="Hi."), settings)


def test_a_path_in_a_casts_options_lies_beside_the_cast(tmp_path):
    (path := tmp_path / "casts" / "cast.csv").parent.mkdir()
    path.write_text("speaker,model,options\nAnn,files,folder=ann language=en\n")
    assert read_cast(path)["ann"].options == {"folder": str(path.parent / "ann"), "language": "en"}


def test_a_kokoro_voice_without_its_model_is_told_so():
    with pytest.raises(InputError, match="needs the model kokoro"):
        resolve(Line(id="a", text="Hi.", voice="af_heart"), Settings())


def test_a_divided_paragraph_is_answered_with_its_lines(env, tmp_path):
    (tmp_path / "book.md").write_text('# One\n\nAnn said, "Go."\n')
    (tmp_path / "cast.csv").write_text("speaker,direction\nAnn,low\n")
    assert run(env, "render", "book.md", "--cast", "cast.csv").exit_code == 0
    for command, *more in [("correct", "--speaker", "Ann"), ("retake",)]:
        assert "001-0002-1 or 001-0002-2?" in run(env, command, 1, "001-0002", *more).output


def test_a_voice_file_is_found_beside_the_cast(tmp_path, monkeypatch):
    (folder := tmp_path / "project/voices").mkdir(parents=True)
    for name in ("ann.onnx", "bo.bin"):
        (folder / name).touch()
    cast = folder.with_name("cast.csv")
    cast.write_text("speaker,voice\nAnn,voices/ann.onnx\nBo,af_heart + voices/bo.bin(2)\n")

    def voices(working_folder):
        monkeypatch.chdir(working_folder)
        return [role.voice for role in read_cast(cast).values()]

    far, near = voices(tmp_path), voices(folder.parent)
    assert far == [f"{folder}/ann.onnx", f"af_heart + {folder}/bo.bin(2)"]
    assert near == ["voices/ann.onnx", "af_heart + voices/bo.bin(2)"]
    assert list(map(without_paths, far)) == list(map(without_paths, near))  # so choices hold
