import pytest

from tests.engine.decoding import tiny


@pytest.fixture(scope="session")
def neutts_folder(tmp_path_factory):
    return tiny.save_neutts(tmp_path_factory.mktemp("neutts"))
