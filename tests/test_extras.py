import sys

import pytest
from click.testing import CliRunner

from takesmith.cli.main import main
from takesmith.extras import EXTRAS, MissingExtraError, require


@pytest.mark.parametrize(
    ("absent", "advice"),
    [
        (["torch"], 'needs the judges extra. To install it: pip install "takesmith[judges]"'),
        (["torch", "torchaudio"], 'pip install "takesmith[gpu]"'),
        (["a_plugins_library"], "needs a_plugins_library, which is not installed"),
    ],
)
def test_the_error_names_the_one_extra_that_provides_everything(monkeypatch, absent, advice):
    for module in absent:
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError) as error:
        require(["numpy", *absent], "The model x")
    assert str(error.value).startswith("The model x needs") and advice in str(error.value)


@pytest.fixture
def base_install(monkeypatch, tmp_path):
    """Runs a command as if no extra were installed."""
    for module in (module for modules in EXTRAS.values() for module in modules):
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("Hello there.")
    return lambda command: CliRunner().invoke(main, command.split())


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("render a.txt --recogniser whisper-tiny", "judges"),
        ("render a.txt --exhaustive", "judges"),
        ("render a.txt --profile voiceclap", "judges"),
        ("render a.txt --model humaneness", "gpu"),
        ("bench run smoke", "judges"),
        ("bench run smoke --judge speaker", "gpu"),
        ("bench run smoke --judge parakeet --defaults recogniser=whisper-tiny", "judges"),
        ("worker --model neutts", "gpu"),
        ("distill a.txt --out student --lm any", "judges"),
    ],
)
def test_a_command_names_its_extra_before_it_enqueues_anything(base_install, command, extra):
    result = base_install(command)
    assert result.exit_code == 2 and f'pip install "takesmith[{extra}]"' in result.stderr
    assert "no job" in base_install("status 1").stderr


def test_a_base_install_can_submit_what_it_cannot_render(base_install):
    assert base_install("submit a.txt --model humaneness").exit_code == 0
    waited = base_install("status 1 --wait")
    assert waited.exit_code == 1 and "takesmith[gpu]" in waited.stderr
