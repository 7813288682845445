import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import takesmith
from takesmith.cli.main import main
from takesmith.engine.settings import Settings
from takesmith.script import read_script
from takesmith.worker.embedded import unload
from tests.services import ROOT
from tests.stand_ins import FAKE_RENDERER


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEST_RENDERER", FAKE_RENDERER)


@pytest.mark.render_process
def test_the_examples_in_the_docs_run(capsys):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    names = {}
    try:
        exec("\n".join(examples), names)
    finally:
        unload()
    assert np.array_equal(soundfile.read("ferry.wav", dtype="int16")[0], names["samples"])
    assert {path.name for path in Path("out").glob("*.wav")} == {"0001.wav", "farewell.wav"}
    assert sum(row["takes"] for row in names["by_method"]) == 10
    printed = capsys.readouterr().out
    assert "hello 0.0" in printed and printed.splitlines()[-1] in examples[-1]


def test_importing_the_package_imports_nothing_else():
    code = "import sys, takesmith; sys.exit(any(m.startswith('takesmith.') for m in sys.modules))"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)
    assert all(getattr(takesmith, name) for name in takesmith.__all__)


def test_reading_options_are_taken_as_a_program_has_them(tmp_path):
    (script := tmp_path / "bill.txt").write_text("{who} owes {sum}.")
    (tmp_path / "names.csv").write_text("name,value\nwho,Ann\n")
    tables, variables = tmp_path.glob("*.csv"), {"sum": Decimal("2.50")}
    (line,) = read_script(script, variable_tables=tables, variables=variables).lines
    assert line.text == "Ann owes 2.50."


def test_every_setting_and_reading_option_is_an_argument(tmp_path):
    (tmp_path / "cues.srt").write_text("1\n00:00:01,000 --> 00:00:09,000\nHello there.\n")
    [take] = takesmith.render("cues.srt", reading={"each_cue": True}, **dict(Settings()))
    assert take.hypothesis == "Hello there."
    with pytest.raises(takesmith.InputError, match="no key chapter"):
        takesmith.render("cues.srt", reading={"chapter": "1"})


def test_a_take_is_reused_unless_that_is_declined():
    first, again, fresh = (takesmith.speak("Hello there.", reuse=r) for r in (True, True, False))
    assert first.take == again.take != fresh.take
    assert (first.hypothesis, first.flags) == ("Hello there.", ())


def test_variables_and_pronunciations_are_applied():
    more = {"variables": {"name": "Ann"}, "pronunciations": {"fox": "focks"}}
    assert takesmith.speak("{name} saw a fox.", **more).hypothesis == "Ann saw a focks."


def test_a_flagged_take_names_its_words():
    take = takesmith.speak("One red fox ran home.", max_seconds=0.48)
    assert (take.flags, take.wrong_words) == (("words", "capped"), ("ran", "home"))


def test_a_take_chosen_with_the_commands_ships_from_python():
    first, _ = takesmith.render(["One.", "Two."], "out")
    assert CliRunner().invoke(main, ["retake", str(first.job), first.line]).exit_code == 0
    (retaken,) = takesmith.results(job=first.job, line=first.line, ships=True)
    assert (
        takesmith.render(["Zero.", "One.", "Two."], "out")[1].take == retaken["take"] != first.take
    )


def test_a_failed_line_raises_once_the_others_are_exported(tmp_path, monkeypatch):
    monkeypatch.setenv("TEST_RENDERER", "tests.doubles:tone_listening_renderer")
    soundfile.write("0002.wav", np.ones(800), 16_000)
    with pytest.raises(takesmith.TakesmithError, match="Line 0001 failed: There is no"):
        takesmith.render(["One.", "Two."], "out", model="files", options={"folder": "."})
    assert Path("out/0002.mp3").exists()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: takesmith.speak(""), "text"),
        (lambda: takesmith.speak("..."), "no words|no lines"),
        (lambda: takesmith.speak("Hi.", n=99), "n: "),
        (lambda: takesmith.speak("Hi.", colour="red"), "colour"),
        (lambda: takesmith.render("absent.txt"), "absent.txt"),
        (lambda: takesmith.render([]), "no lines"),
        (lambda: takesmith.render(["Hi."], export=takesmith.ExportOptions()), "needs a folder"),
        (lambda: list(takesmith.results(colour="red")), "colour"),
        (lambda: takesmith.speak("Hi.").save("hi.txt"), "must end in"),
    ],
)
def test_bad_input_is_an_input_error(call, message):
    with pytest.raises(takesmith.InputError, match=message):
        call()


def test_alternates_are_returned_and_exported():
    (take,) = takesmith.render(["Halt there."], "out", takes=3, profile="none")
    assert len({each.pcm().tobytes() for each in (take, *take.alternates)}) == 3
    assert len(list(Path("out").glob("0001*.mp3"))) == 3
