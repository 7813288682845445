import pytest

from takesmith.errors import InputError
from takesmith.script import read_script


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Save a file in the working folder, so that messages give its bare name."""
    monkeypatch.chdir(tmp_path)

    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return (tmp_path / name).relative_to(tmp_path)

    return save


@pytest.fixture
def read(write):
    return lambda name, content, **options: read_script(write(name, content), **options)


@pytest.fixture
def fields(read):
    """The named fields of each line."""

    def pick(names, name, content, **options):
        lines = read(name, content, **options).lines
        return [tuple(getattr(line, field) for field in names.split()) for line in lines]

    return pick


@pytest.fixture
def refusal(read):
    def message(name, content, **options):
        with pytest.raises(InputError) as caught:
            read(name, content, **options)
        return str(caught.value)

    return message
