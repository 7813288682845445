"""The command that trains mini, for far too short a time to make it speak."""

import os
import subprocess
import sys

from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Renderer
from takesmith.engine.settings import Settings
from tests.services import ROOT


def test_what_it_trains_can_render(prepared_runtime, tmp_path):
    prepared_runtime.cache.mkdir(parents=True, exist_ok=True)
    (tmp_path / "cache").symlink_to(prepared_runtime.cache)
    sizes = "--passages", "8", "--readings", "2", "--codec-steps", "4"
    command = "training.mini", ROOT / "examples/book.md", "--out", tmp_path / "own", *sizes
    env = os.environ | {"TAKESMITH_HOME": str(tmp_path), "TORCHDYNAMO_DISABLE": "1"}
    done = subprocess.run([sys.executable, "-m", *command], cwd=ROOT, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    own = {"model_dir": str(tmp_path / "own"), "recogniser": "none", "options": {"min_tokens": 30}}
    settings = Settings(model="mini", method="save-beam", max_seconds=0.8, **own)
    take = Renderer(prepared_runtime).render(resolve(Line(id="1", text="Hello."), settings))
    assert 0.7 < take.audio_s <= 0.8 and take.steps[0].rounds
