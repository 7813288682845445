"""Packages that are installed outside the tree, and found by their entry points."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.services import ROOT, command_line

EXAMPLE = ROOT / "examples/plugin"
ENTRY_POINTS = """
[takesmith.models]
broken = no_such_module:SPEC
piper = no_such_module:SPEC
[takesmith.scorers]
brevity = measures:PROFILE
[takesmith.judges]
length = measures:JUDGE
broken = measures:PROFILE
"""
MEASURES = """
from takesmith.bench.judges import JudgeSpec
from takesmith.bench.judges.base import Judge
from takesmith.engine.scoring.protocol import Profile, Style

class Brevity:
    context_s = 0
    def __init__(self, settings, runtime): ...
    def applies(self, order): return True
    def score(self, batch): return [Style({"brief": 16000 / (16000 + len(e.audio))}) for e in batch]

class Length(Judge):
    model = "1"
    def listen(self, order, audio): return {"length_s": len(audio) / 16000}

PROFILE = Profile("brevity", "measures:Brevity", {"brief": 1})
JUDGE = JudgeSpec("length", "measures:Length", "length_s", better=-1)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The example plugin, and a package with a scorer, a judge and some broken entries."""
    folder = tmp_path_factory.mktemp("plugins")
    source, site = shutil.copytree(EXAMPLE, folder / "source"), folder / "site"
    install = ["pip", "install", "--no-deps", "--no-build-isolation", "--target", site, source]
    subprocess.run([sys.executable, "-m", *install], check=True, capture_output=True)
    (info := site / "mixed-2.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mixed\nVersion: 2.0\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    (site / "measures.py").write_text(MEASURES)
    return site


@pytest.fixture
def run(site, tmp_path):
    (tmp_path / "scene.txt").write_text("Please close the window.\nThe rain has begun.\n")

    def run(command, status=0):
        env = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), str(ROOT)])}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


def test_the_example_is_short_and_passes_the_contract(run, tmp_path):
    assert len((EXAMPLE / "takesmith_espeak.py").read_text().splitlines()) < 50
    shutil.copy(EXAMPLE / "test_espeak.py", tmp_path)
    assert "5 passed" in run([sys.executable, "-m", "pytest", "-q"]).stdout


def test_a_study_uses_a_plugins_model_scorer_and_judge_beside_broken_ones(run, tmp_path):
    (tmp_path / "suite.toml").write_text("""
        script = "scene.txt"
        judges = ["length"]
        defaults = { model = "espeak", profile = "brevity", recogniser = "none" }
        settings = [{ method = "single" }, { method = "best-of-n", n = 4 }]
    """)
    assert "length" in run(command_line("bench", "run", "suite.toml")).stdout
    rows = json.loads(run(command_line("results", "--sort", "method", "--format", "json")).stdout)
    best, single = (sum(row["length_s"] for row in some) for some in (rows[:2], rows[2:]))
    assert best < single
    assert {"takesmith-espeak": "1.0.0", "mixed": "2.0"}.items() <= rows[0]["versions"].items()


def test_a_broken_plugin_is_named_and_cannot_replace_a_built_in(run):
    refused = run(command_line("submit", "scene.txt", "--model", "broken"), status=2).stderr
    assert "broken of the package mixed is broken: ModuleNotFoundError" in refused
    run(command_line("submit", "scene.txt", "--model", "piper"))


def test_editing_a_plugin_that_is_installed_for_editing_gives_new_takes(site, tmp_path):
    editable = shutil.copytree(site, tmp_path / "editable")
    (editable / "mixed-2.0.dist-info/direct_url.json").write_text(
        '{"dir_info": {"editable": true}}'
    )
    code = (
        "from takesmith.engine import catalog, keys; from takesmith.library import Line, Settings;"
        "order = catalog.resolve(Line(id='a', text='Hi.'), Settings(profile='brevity'));"
        "print(keys.take_key(order))"
    )

    def key():
        variables = os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{editable}"}
        return subprocess.check_output([sys.executable, "-c", code], env=variables)

    before = key()
    assert key() == before
    (editable / "measures.py").write_text(MEASURES.replace("16000", "8000"))
    assert key() != before
