"""Run with pytest, once the package is installed."""

import pytest

from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.testing.contract import AdapterContract


class TestEspeak(AdapterContract):
    @pytest.fixture
    def renderer(self, tmp_path):
        return Renderer(Runtime(cache=tmp_path))

    @pytest.fixture
    def order(self):
        line = Line(id="a", text="The old ferry creaked as it slid across the dark water.")
        return resolve(line, Settings(model="espeak", recogniser="none"))
