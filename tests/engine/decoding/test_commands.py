"""From the command line, through the queue, into SQL."""

import shutil
from pathlib import Path

import pytest
import soundfile

from tests.cli.test_render import run, table
from tests.engine.decoding import tiny

BRIEF = ("--length", 8, "--epochs", 1, "--layers", 1)
UNJUDGED = ("--recogniser", "none", "--profile", "none", "--max-seconds", 0.4)


@pytest.fixture(autouse=True)
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lines.txt").write_text("Good morning.\nGood night.\n")


@pytest.fixture
def neutts(neutts_folder):
    voice = ("--voice", neutts_folder / "clip.wav", "--option", "transcript=Hello there.")
    return "--model", "neutts", "--model-dir", neutts_folder, *voice


def test_a_distilled_student_renders_and_its_rounds_are_stored(neutts):
    (report,) = table("distill", "lines.txt", "--out", "student", *neutts, *BRIEF)
    assert report["trained_tokens"] == report["held_out_tokens"] == 8
    method = ("--method", "save-beam", "--option", "student=student", "--option", "tree_nodes=9")
    run("render", "lines.txt", "--out", "out", "--audio", "wav", *neutts, *method, *UNJUDGED)
    takes = table("results", "--method", "save-beam", "--sort", "tokens_per_s")
    assert 0 < takes[0]["tokens_per_s"] <= takes[1]["tokens_per_s"]
    assert [soundfile.info(file).duration for file in Path("out").glob("*.wav")] == [0.4, 0.4]
    rounds = [each for step in table("trace", takes[0]["take"]) for each in step["rounds"]]
    assert 1 + sum(each["accepted"] + 1 for each in rounds) == 20
    assert max(each["tree_size"] for each in rounds) == 9
    assert all(each["search_s"] > 0 and each["evaluation_s"] > 0 for each in rounds)


def test_a_seed_tts_eval_list_runs_as_it_is(neutts_folder):
    shutil.copy(neutts_folder / "clip.wav", "prompt.wav")
    Path("meta.lst").write_text(
        "a-1|Hello there.|prompt.wav|Good morning.\na-2|Hello there.|prompt.wav|Good night.\n"
    )
    model = "--model", "neutts", "--model-dir", neutts_folder
    run("distill", "meta.lst", "--out", "student", *model, *BRIEF, "--threads", 1)
    defaults = f"model=neutts options.student=student model_dir={neutts_folder} max_seconds=0.4"
    suite = "bench", "run", "save-beam", "--script", "meta.lst", "--defaults", defaults
    run(*suite, "--render-only")
    takes = table("results", "--phase", "decoders", "--sort", "method")
    assert {take["method"] for take in takes} == {"single", "greedy", "trad-bs", "save-beam"}
    assert len(takes) == 7 * 2 * 2 and all(take["voice"].startswith("clip:") for take in takes)
    compared = table("compare", "--job", 1)
    assert len({row["setting"] for row in compared if row["metric"] == "tokens_per_s"}) == 7

    run("render", "meta.lst", "--out", "out", "--layout", "seed-tts-eval", *model, *UNJUDGED)
    for row in Path("out/meta.lst").read_text().splitlines():
        name, prompt_text, prompt, _ = row.split("|")
        assert prompt_text == "Hello there."
        assert Path("out", prompt).is_file() and Path("out", f"{name}.wav").is_file()
    assert (
        "words of its own clip" in run("retake", 2, "a-1", "--voice", "prompt.wav", status=2).stderr
    )


def test_any_causal_lm_can_teach():
    tokenizer = tiny.byte_tokenizer()
    tokenizer.save_pretrained("lm")
    tiny.language_model("gpt2", vocabulary=len(tokenizer), eos_token_id=0).save_pretrained("lm")
    result = run("distill", "lines.txt", "--out", "student", "--lm", "lm", *BRIEF)
    assert "top_k_agreement" in result.stdout and "Training" in result.stderr
    assert Path("student/student.safetensors").is_file()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("submit lines.txt --method save-beam", "piper cannot do save-beam"),
        ("submit lines.txt --method trad-bs", "piper cannot do trad-bs"),
        ("distill lines.txt --out student --model piper", "piper has no tokens"),
        ("distill lines.txt --out student", "give an audio file"),
        ("distill lines.txt --out student --layers 3", "layers"),
        ("distill lines.txt --out student --lm lm --option depth=3", "depth"),
    ],
)
def test_bad_usage_is_refused_with_nothing_begun(command, message):
    assert message in run(*command.split(), status=2).stderr
    assert table("status") == [] and not Path("student").exists()
