"""The command that trains mini, for far too short a time to make it speak."""

from functools import partial

import pytest
import torch
from click.testing import CliRunner

from takesmith.cli.main import main as takesmith
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Renderer
from takesmith.engine.settings import Settings
from tests.services import ROOT
from training.mini import lm
from training.mini.__main__ import main


@pytest.fixture
def train(prepared_home, monkeypatch):
    """It trains a smaller LM, since most processors emulate bfloat16, and very slowly."""
    for name, size in {"hidden_size": 32, "head_dim": 8, "intermediate_size": 32}.items():
        monkeypatch.setattr(lm.CONFIG, name, size)
    monkeypatch.setattr(torch.optim, "Muon", partial(torch.optim.Muon, ns_steps=1))
    monkeypatch.setattr(torch, "compile", lambda function, **_: function)
    # A process of its own would spend longer on importing torch than on distilling.
    monkeypatch.setattr("training.mini.__main__.subprocess", InProcess)
    return partial(run, main)


class InProcess:
    @staticmethod
    def run(command, check):
        assert command[1:3] == ["-m", "takesmith"]
        run(takesmith, *command[3:])


def run(command, *args):
    result = CliRunner().invoke(command, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_what_it_trains_can_render(train, prepared_runtime, tmp_path):
    sizes = "--passages", 4, "--readings", 2, "--codec-steps", 2
    train(ROOT / "examples/book.md", "--out", tmp_path / "own", *sizes)
    own = {"model_dir": str(tmp_path / "own"), "recogniser": "none", "options": {"min_tokens": 30}}
    settings = Settings(model="mini", method="save-beam", max_seconds=0.8, **own)
    take = Renderer(prepared_runtime).render(resolve(Line(id="1", text="Hello."), settings))
    assert 0.7 < take.audio_s <= 0.8 and take.steps[0].rounds
