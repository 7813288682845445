import os

import platformdirs
import pytest
from hypothesis import settings

from takesmith.engine.runtime import Runtime

pytest_plugins = ["tests.services"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    # The test models are tiny, and torch's threads spin for minutes when they must share cores.
    os.environ["OMP_NUM_THREADS"] = "1"
    # Keep the tests away from the user's own takes.
    for name in [name for name in os.environ if name.startswith("TAKESMITH_")]:
        del os.environ[name]


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    if "TAKESMITH_HOME" not in os.environ:
        monkeypatch.setenv("TAKESMITH_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def prepared_runtime():
    """For real models. What is prepared from them is kept between runs, as their downloads are."""
    return Runtime(platformdirs.user_cache_path("takesmith-tests"))
