import sys
from types import SimpleNamespace

import pytest

from takesmith.engine.loading import MOST_LOADED, Models
from takesmith.engine.runtime import Runtime, machine, sessions
from takesmith.errors import ModelUnavailableError


@pytest.mark.parametrize("harm", [lambda path: path.write_bytes(b"gr"), lambda path: path.unlink()])
def test_a_prepared_folder_is_built_once_and_again_if_it_is_damaged(tmp_path, harm):
    builds = []

    def build(folder):
        builds.append((folder / "graph").write_bytes(b"graph"))

    graph = Runtime(tmp_path).prepared("model", build) / "graph"
    Runtime(tmp_path).prepared("model", build)
    assert len(builds) == 1
    harm(graph)
    Runtime(tmp_path).prepared("model", build)
    assert (len(builds), graph.read_bytes()) == (2, b"graph")


def test_a_build_that_dies_does_not_look_finished(tmp_path):
    with pytest.raises(ZeroDivisionError):
        Runtime(tmp_path).prepared("model", lambda folder: (folder / "half").touch() or 1 / 0)
    folder = Runtime(tmp_path).prepared("model", lambda folder: (folder / "whole").touch())
    assert (folder / "whole").exists() and not (folder / "half").exists()


class Memory:
    """Room for so many models, each of which holds its place until it is collected."""

    def __init__(self, room, error):
        self.room, self.error = room, error

    def load(self):
        if not self.room:
            raise self.error()
        self.room -= 1
        return type("Model", (), {"__del__": lambda _: setattr(self, "room", self.room + 1)})()


@pytest.mark.parametrize(
    "error",
    [
        MemoryError,
        lambda: ModelUnavailableError("Cannot load x: CUDA out of memory. Tried to allocate 2 GiB"),
        lambda: RuntimeError("Exception during initialization: std::bad_alloc"),
    ],
)
def test_running_out_of_memory_unloads_other_models(tmp_path, error):
    models, memory = Models(Runtime(tmp_path)), Memory(2, error)
    for name in "abcde":
        assert models._once((name,), memory.load)
    with pytest.raises(ModelUnavailableError, match="too little memory for huge"):
        models._once(("huge",), Memory(0, error).load)


def test_room_is_made_before_a_model_is_loaded(tmp_path):
    models, memory = Models(Runtime(tmp_path)), Memory(MOST_LOADED, AssertionError)
    for number in range(2 * MOST_LOADED):
        assert models._once((number,), memory.load)


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.parametrize("listed", [False, True])
def test_a_gpu_that_onnxruntime_cannot_use_is_said_so(tmp_path, monkeypatch, caplog, listed):
    if sessions.CUDA in sessions.onnxruntime.get_available_providers():
        pytest.skip("this onnxruntime has CUDA")
    if listed:
        monkeypatch.setattr(
            sessions.onnxruntime, "get_available_providers", lambda: [sessions.CUDA]
        )
    assert sessions.usable(Runtime(tmp_path, "cuda:1"), "Piper").device == "cpu"
    assert "Piper runs on the CPU" in caplog.text


def test_peak_memory_needs_no_posix_module_on_windows(monkeypatch):
    process = SimpleNamespace(memory_info=lambda: SimpleNamespace(peak_wset=3 * 2**20))
    monkeypatch.setitem(sys.modules, "psutil", SimpleNamespace(Process=lambda: process))
    monkeypatch.setitem(sys.modules, "resource", None)
    monkeypatch.setattr(machine, "sys", SimpleNamespace(platform="win32", modules={}))
    assert machine.peak_memory_mb("cpu") == 3
