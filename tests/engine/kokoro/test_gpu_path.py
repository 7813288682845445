"""The graphs that a GPU is given. Where onnxruntime has no CUDA, it runs them on the CPU."""

from dataclasses import replace

import numpy as np
import pytest

from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.kokoro import model as kokoro
from takesmith.engine.settings import Settings


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_the_gpus_graphs_say_what_the_cpus_code_says(model_dir, prepared_runtime, monkeypatch):
    monkeypatch.setattr(kokoro, "usable", lambda runtime, name: runtime)
    order = resolve(Line(id="a", text="Go."), Settings(model="kokoro", model_dir=str(model_dir)))
    on_gpu = kokoro.load(order.settings, replace(prepared_runtime, device="cuda"))
    voice = kokoro.load_voice(order.settings)
    on_cpu = kokoro.Kokoro(kokoro.Network(model_dir, prepared_runtime), voice, int8=False)
    assert (on_gpu.device, on_cpu.device) == ("cuda", "cpu")
    heard, wanted = (model.say(order, 0).audio for model in (on_gpu, on_cpu))
    assert np.linalg.norm(heard - wanted) < 0.02 * np.linalg.norm(wanted)
