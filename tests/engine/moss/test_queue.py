"""From the command line through the queue into SQL, with every model loaded from the tests' hub."""

import json

import huggingface_hub
import pytest
import soundfile
from click.testing import CliRunner

from takesmith.cli.main import main
from takesmith.engine.models.moss.spec import HUMANENESS, HUMANENESS_SPEC

SCRIPT = 'id,text,direction\none,Tell me the truth.,angry\ntwo,"(sigh, 0.4 seconds) No.",tired\n'


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch, runtime):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "home").mkdir()
    (tmp_path / "home/cache").symlink_to(runtime.cache)
    (tmp_path / "scene.csv").write_text(SCRIPT)


def run(*args, status=0):
    result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def table(*args):
    return json.loads(run(*args, "--format", "json").stdout)


@pytest.fixture
def render(runtime):
    common = ("--model", "humaneness", "--device", runtime.device, "--audio", "wav", "-n", 3)
    return lambda *args, **how: run("render", "scene.csv", "--out", "out", *common, *args, **how)


@pytest.mark.parametrize("method", HUMANENESS_SPEC.methods)
def test_each_chunk_method_ends_in_sql(render, method, model_dir, make_clip, tmp_path):
    (tmp_path / "voice.wav").write_bytes(make_clip())
    render("--method", method, "--model-dir", model_dir, "--voice", "voice.wav", "--max-seconds", 2)

    takes = table("results", "--model", "humaneness", "--method", method)
    assert [take["line"] for take in takes] == ["one", "two"]
    for take in takes:
        file, trace = soundfile.info(f"out/{take['line']}.wav"), table("trace", take["take"])
        assert file.samplerate == 48_000
        assert file.frames == sum(row["committed_samples"] or 0 for row in trace) > 0
        assert {row["row"] for row in trace} == set(range(take["n"]))
        assert take["voice"].startswith("clip:")
        assert all(0 < take[term] < 1 for term in ("style", "genuineness", "blend"))
        assert take["reward"] == pytest.approx(take["style"] * max(0, 1 - take["wer"]))


def test_a_model_that_cannot_be_downloaded_fails_the_job_at_once(render, monkeypatch):
    requests = []

    def refuse(name, local_files_only=False, **options):
        requests.extend([] if local_files_only else [name])
        raise OSError("403 Forbidden")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", refuse)
    result = render(status=1)
    assert result.stderr.count(f"Cannot download {HUMANENESS}: 403 Forbidden") == 1
    assert "Traceback" not in result.output
    assert requests == [HUMANENESS.name]
    (job,) = table("status")
    assert (job["state"], job["failed"]) == ("failed", 2)
    assert table("results") == []
