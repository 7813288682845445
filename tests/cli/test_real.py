"""The built wheel with no extras, run from another folder, with real Piper and real Parakeet."""

import json
import os
import subprocess
import sys

import pytest
import soundfile

from takesmith.extras import EXTRAS
from tests.services import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    install = ["pip", "install", "--no-deps", "--no-build-isolation", "--target", folder, ROOT]
    subprocess.run([sys.executable, "-m", *install], check=True, capture_output=True)
    hidden = [module for modules in EXTRAS.values() for module in modules]
    (folder / "sitecustomize.py").write_text(f"import sys\nsys.modules |= dict.fromkeys({hidden})")
    return folder


@pytest.fixture
def takesmith(installed, prepared_home, tmp_path):
    def run(*args):
        command = [installed / "bin/takesmith", *map(str, args), "--format", "json"]
        env = os.environ | {"PYTHONPATH": str(installed)}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def test_a_scene_is_searched_stored_and_exported(takesmith, tmp_path):
    text = "Please close the window before the rain begins."
    (tmp_path / "scene.csv").write_text(
        f"id,direction,text\nslow,slow,{text}\nfast,fast,{text}\nplain,,That will be $12.\n"
    )
    slow, fast, plain = takes = takesmith("render", "scene.csv", "--out", "out")
    assert [take["wer"] for take in takes] == [0, 0, 0]
    assert slow["voiced_s"] > 1.25 * fast["voiced_s"]
    assert slow["style"] is not None
    assert plain["style"] is None
    assert all(take["peak_memory_mb"] < 6 * 1024 for take in takes)
    for take in takes:
        assert len(soundfile.read(tmp_path / f"out/{take['line']}.mp3")[0]) == take["samples"]

    again = takesmith("render", "scene.csv", "--out", "again", "--no-reuse")
    assert [take["take"] for take in again] != [take["take"] for take in takes]
    assert [take["pcm_sha256"] for take in again] == [take["pcm_sha256"] for take in takes]

    searched, *_ = takesmith("render", "scene.csv", "--out", "chunks", "--method", "winner")
    trace = takesmith("trace", searched["take"])
    assert {row["recognised"] for row in trace} == {True, False}
