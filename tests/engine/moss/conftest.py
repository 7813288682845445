import io
from functools import partial

import huggingface_hub
import numpy as np
import pytest
import soundfile
import torch

from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.runtime import Runtime
from takesmith.engine.scoring.recognisers import REPOS
from takesmith.engine.settings import Settings
from tests.engine.moss.replica import hub, parakeet

NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


@pytest.fixture(scope="session", params=["cpu", pytest.param("cuda", marks=NO_GPU)])
def runtime(request, tmp_path_factory):
    return Runtime(tmp_path_factory.mktemp("cache"), request.param)


@pytest.fixture(scope="session")
def model_dir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("humaneness")
    hub.save_humaneness(folder)
    return folder


@pytest.fixture(scope="module", autouse=True)
def published(tmp_path_factory):
    """The hub of these tests: a folder for each repository, of which a download gets a copy."""
    root = tmp_path_factory.mktemp("hub")
    hub.save_voiceclap(root)
    parakeet.save(root / REPOS["parakeet"].name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(huggingface_hub, "snapshot_download", partial(hub.download, root))
        yield root


@pytest.fixture(scope="session")
def make_order(model_dir):
    def make(text="Tell me the truth.", direction="angry", clip=None, **changes):
        settings = {"model": "humaneness", "model_dir": str(model_dir), "n": 3} | changes
        return resolve(Line(id="a", text=text, direction=direction), Settings(**settings), clip)

    return make


@pytest.fixture(scope="session")
def make_clip():
    def make(seed=0, seconds=1.0, rate=48_000, silence_s=0.0, channels=1, kind="WAV"):
        sound = np.random.default_rng(seed).normal(0, 0.1, round(seconds * rate))
        audio, file = np.pad(sound, (round(silence_s * rate), 0)), io.BytesIO()
        soundfile.write(file, np.stack([audio] * channels, 1), rate, format=kind)
        return file.getvalue()

    return make
