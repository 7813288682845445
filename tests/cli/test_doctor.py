import pytest
from click.testing import CliRunner

from takesmith.cli.main import main
from tests.doubles import FakeModel, fake_renderer
from tests.services import FAKE_RENDERER


class Twins(FakeModel):
    """Every row draws the same randomness, so search would have nothing to choose from."""

    def version(self, order, row):
        return super().version(order, 0)


def twins_renderer(runtime):
    return fake_renderer(runtime, Twins())


def doctor(**env):
    result = CliRunner().invoke(main, ["doctor"], env={"TAKESMITH_RENDERER": FAKE_RENDERER} | env)
    failed = [row[6:].partition(":")[0] for row in result.stdout.splitlines() if "FAIL" in row]
    return result, failed


def test_a_sound_set_up_passes_every_check():
    result, failed = doctor()
    assert (result.exit_code, failed) == (0, [])
    assert "clones share nothing" in result.stdout


def test_a_model_that_breaks_an_invariant_is_caught():
    result, failed = doctor(TAKESMITH_RENDERER=f"{__name__}:twins_renderer")
    assert (result.exit_code, failed) == (1, ["draws differ", "clones share nothing"])


@pytest.mark.parametrize(
    ("name", "url", "check"),
    [
        ("TAKESMITH_DB", "postgresql://me:hunter2@/takes?host={}", "database"),
        ("TAKESMITH_BROKER", "redis+socket://:hunter2@{}/redis.sock", "broker"),
    ],
)
def test_a_server_that_is_down_is_named_without_its_password(tmp_path, name, url, check):
    result, failed = doctor(**{name: url.format(tmp_path)})
    assert (result.exit_code, failed) == (1, [check])
    assert "hunter2" not in result.output
