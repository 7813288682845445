import csv
import io
import json
import signal
import subprocess
from pathlib import Path

import pytest
import soundfile
from click.testing import CliRunner

from takesmith.cli.main import main
from takesmith.cli.trace import BRIEF_TRACE, in_brief, with_reasons
from takesmith.environment import Environment
from tests.queueing import numbered, started
from tests.services import command_line, wait_until

QUICK = ("-n", 2, "--profile", "none")


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEST_RENDERER", "tests.queueing:unruly_renderer")


@pytest.fixture
def script(tmp_path):
    def write(*lines, name="scene.txt"):
        (tmp_path / name).write_text("\n".join(lines))
        return name

    return write


def run(*args, status=0, input=None):
    result = CliRunner().invoke(main, list(map(str, args)), input, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def table(*args):
    return json.loads(run(*args, "--format", "json").stdout)


def rendered():
    """The lines that were rendered since the last call."""
    env = Environment.read()
    lines = started(env)
    (env.home / "started").unlink(missing_ok=True)
    return lines


def test_render_writes_files_and_a_table(script, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    scene = script("id,text,direction", "hello,Hello there.,slow", "bye,Bye now.,", name="s.csv")
    takes = table("render", scene, "--out", "out", "--audio", "wav", "--method", "top2")
    assert [(t["line"], t["beam"], t["wer"]) for t in takes] == [("hello", 2, 0), ("bye", 2, 0)]
    assert soundfile.info(tmp_path / "out/hello.wav").frames == takes[0]["samples"]
    assert [take["cold"] for take in takes] == [True, False]
    assert table("results", "--job", 1) == takes
    trace = table("trace", takes[0]["take"])
    assert sum(row["committed_samples"] or 0 for row in trace) == takes[0]["samples"]
    assert all(row["recognised"] == (row["wer"] is not None) for row in trace)
    unheard = sum(not row["recognised"] and not row["barred"] for row in trace)
    shown = run("trace", takes[0]["take"]).stdout
    assert shown.count("(not recognised)") == unheard
    assert all(row["why"] in line for row, line in zip(trace, shown.splitlines()[1:], strict=True))
    on_a_terminal = list(with_reasons(BRIEF_TRACE, map(in_brief, trace)))
    assert max(len(line) for text in on_a_terminal for line in text.splitlines()) <= 80
    for row, under in zip(trace, on_a_terminal[2::2], strict=True):
        assert " ".join(under.split()).startswith(row["why"])
    assert run("status").stdout.split()[-1] == "s.csv"


def test_every_setting_has_an_option(script, tmp_path):
    [take] = table(
        *("render", script("Hello there."), "--method", "best-of-n", "-n", 3, "--seed", 5),
        *("--chunk-ms", 1600, "--max-seconds", 0.2, "--exhaustive", "--split-chars", 50),
        *("--voice", "en_US-john-medium", "--recogniser", "whisper-tiny", "--model", "piper"),
        *("--profile", "delivery", "--weight", "pace=2", "--option", "speaker=1"),
        *("--beam", 2),
    )
    settings = take["settings"]
    assert (settings["weights"]["pace"], settings["options"]["speaker"]) == (2, 1)
    assert (take["n"], take["seed"], settings["chunk_ms"], take["capped"]) == (3, 5, 1600, True)
    assert (settings["exhaustive"], settings["split_chars"], settings["beam"]) == (True, 50, 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "s.csv, row 3"),
        (("-n", 17), "17"),
        (("--max-seconds", "nan"), "max_seconds"),
        (("--option", "speaker"), "NAME=VALUE"),
        (("--option", "speeker=1"), "speeker"),
        (("--model", "nobody"), "no model"),
        (("--voice", "absent.wav"), "absent.wav"),
        (("--script-format", "doc"), "doc"),
    ],
)
def test_bad_input_exits_2_and_enqueues_nothing(script, options, message):
    scene = script("text,language", "Hello.,en", "Guten Tag.,de", name="s.csv")
    for command in ("render", "submit"):
        result = run(command, scene, *options, status=2)
        assert message in result.stderr
        assert result.stdout == ""
    assert table("status") == []


def test_a_dry_run_prints_the_lines_and_touches_nothing(script):
    scene = script("speaker,text", "Ann,Hello.", name="s.csv")
    cast = script("speaker,direction", "Ann,slow", name="cast.csv")
    [line] = table("render", scene, "--dry-run", "--cast", cast)
    assert (line["text"], line["speaker"], line["direction"]) == ("Hello.", "Ann", "slow")
    assert "would be refused" in run("submit", scene, "--dry-run", "--model", "nobody").stderr
    assert not Environment.read().home.exists()


def test_a_failing_line_stops_no_other_and_is_tried_by_the_next_run(script, tmp_path):
    scene = script("One.", "Raise it.", "Three.")
    assert "Line 0002 failed: ValueError: a bad line" in run("render", scene, status=1).stderr
    assert sorted(path.stem for path in tmp_path.glob("takes/*.mp3")) == ["0001", "0003"]
    rendered()
    (tmp_path / "home/behave").touch()
    run("render", scene, "--priority", 5)
    assert rendered() == ["Raise it."]
    assert [job["priority"] for job in table("status")] == [5]


def test_a_missing_model_gives_one_message(script, monkeypatch):
    monkeypatch.setenv("TEST_RENDERER", "tests.queueing:missing_renderer")
    result = run("render", script(*numbered(5)), "--voice", "en_US-john-medium", status=1)
    assert result.stderr.count("Cannot download John") == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interruption_loses_only_the_line_in_hand(script, start_command, tmp_path, stop):
    # A shell's background jobs ignore SIGINT, and the command would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    slow = "Wait here."
    args = ("render", script("One.", slow, "Three."), *QUICK)
    command = start_command(Environment.read(), *args)
    wait_until(lambda: slow in started(Environment.read()))
    command.signal_group(stop)
    assert command.wait() == (130 if stop == signal.SIGINT else -stop)
    rendered()
    (tmp_path / "home/behave").touch()
    run(*args)
    assert rendered() == [slow, "Three."]
    assert [(row["job"], row["take"]) for row in table("results")] == [(1, 1), (1, 2), (1, 3)]


def test_editing_or_inserting_one_line_of_100_renders_one(script):
    lines = numbered(100)

    def render(*options):
        run("render", script(*lines), "--audio", "wav", *QUICK, *options)
        return rendered()

    assert len(render()) == 100
    lines[40] = "An edited line."
    assert render() == ["An edited line."]
    lines.insert(3, "An inserted line.")
    assert render() == ["An inserted line."]
    lexicon = script("word,say", "edited,editid", name="lexicon.csv")
    assert render("--lexicon", lexicon) == ["An edited line."]


def test_submit_status_cancel_and_retry(script):
    result = run("submit", script("One.", "Two."), *QUICK, "--priority", 3)
    assert result.stdout == "1\n"
    assert "no worker that serves piper" in run("status", 1).stderr
    run("priority", 1, -5)
    run("cancel", 1)
    [job] = table("status")
    assert (job["state"], job["cancelled"], job["priority"]) == ("cancelled", 2, -5)
    run("status", 1, "--wait", status=1)
    run("retry", 1, "--no-wait")
    assert rendered() == []
    assert table("status", 1, "--wait")[0]["done"] == 2
    for command in ("status", "cancel", "retry", "trace", "delete"):
        assert "There is no" in run(command, 9, status=2).stderr


def test_flagged_lines_are_retaken_and_the_choice_ships(script, monkeypatch, tmp_path):
    monkeypatch.setenv("TEST_RENDERER", "tests.queueing:slipping_renderer")
    render = ("render", script(*numbered(4)), "-n", 1, "--audio", "wav")
    summary = run(*render).stderr
    flagged = [row["line"] for row in table("results", "--flagged")]
    assert flagged
    assert all(f"Line {line} is flagged" in summary for line in flagged)
    rivals = table("retake", 1, "--flagged")
    assert [row["line"] for row in rivals] == sorted(flagged * 2)

    def ship(take):
        run("choose", 1, take["take"])
        run(*render)
        return (tmp_path / f"takes/{take['line']}.wav").read_bytes()

    assert ship(rivals[0]) != ship(rivals[1])
    assert len(rendered()) == 4 + len(flagged)


def test_summaries_count_lines_and_name_only_what_is_new(script, monkeypatch):
    monkeypatch.setenv("TEST_RENDERER", "tests.queueing:slipping_renderer")
    lines = numbered(6)
    run("render", script(*lines), "-n", 1)
    first, *others = (row["line"] for row in table("results", "--flagged"))
    summary = run("retake", 1, first).stderr
    assert "Job 1: 6 done" in summary
    assert others and not any(f"Line {line}" in summary for line in others)
    assert "1 to render, 6 done before" in run("render", script(*lines, "More."), "-n", 1).stderr
    lines[int(first) - 1] = "An edited line."
    assert f"no longer applies to line {first}" in run("render", script(*lines), "-n", 1).stderr


def test_delete_asks_first_and_spares_other_jobs(script):
    run("render", script("One.", "Two."), *QUICK)
    run("submit", script("One."), *QUICK)
    run("delete", 1, input="n\n", status=1)
    assert len(table("status")) == 2
    assert "audio of 1 take" in run("delete", 1, input="y\n").stderr
    assert [job["job"] for job in table("status")] == [2]
    run("export", 2, "--out", "kept")
    run("delete", 2, "--keep-scores", "--yes")
    assert [row["has_audio"] for row in table("results")] == [False]


def test_results_filters_groups_and_sorts(script):
    for method in ("single", "winner"):
        run("render", script("One.", "A longer line."), "--method", method)
    longest = table("results", "-n", 1, "-n", 8, "--sort", "-audio_s,-job", "--columns", "job,line")
    assert longest[0] == {"job": 2, "line": "0002"}
    groups = run("results", "--group-by", "method", "--line", "0001", "--format", "csv").stdout
    counts = [(row["method"], row["takes"]) for row in csv.DictReader(io.StringIO(groups))]
    assert counts == [("single", "1"), ("winner", "1")]
    assert "no column" in run("results", "--columns", "wre", status=2).stderr


@pytest.mark.parametrize("command", ["--help", "results", "status"])
def test_quick_commands_import_no_model_code(command, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    log = subprocess.run(command_line(command), check=True, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"torch", "onnxruntime", "transformers", "scipy", "celery"}


def test_several_takes_and_a_directed_retake(script):
    path = script("Halt there.")
    takes = table("render", path, *QUICK, "--takes", 2)
    assert [(take["variant"], take["ships"]) for take in takes] == [(0, True), (1, False)]
    assert sorted(file.name for file in Path("takes").glob("*.mp3")) == [
        "0001.alt2.mp3",
        "0001.mp3",
    ]
    voice = "en_US-john-medium"
    run("retake", 1, "0001", "--direction", "slow", "--voice", voice, "--method", "retry")
    (take,) = table("render", path, *QUICK)
    assert (take["take_direction"], take["voice"], take["method"]) == ("slow", voice, "retry")


def test_directions_that_are_not_followed_are_named_before_rendering(script):
    scene = script("direction,text", '"slow, like a pirate",Ahoy.', "9x,Go.", name="s.csv")
    assert [line["understood"] for line in table("render", scene, "--dry-run")] == ["0.752x", "2x"]
    for arguments in (["render", "--dry-run"], ["submit"]):
        told = run(*arguments, scene).stderr
        assert 'Line 0001: the direction "like a pirate" is not understood' in told
        assert "Line 0002: the direction goes past the limits" in told
