import pytest


@pytest.fixture
def db_url(tmp_path):
    return f"sqlite:///{tmp_path / 'takes.db'}"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
