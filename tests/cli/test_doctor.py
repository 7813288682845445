import numpy as np
import pytest
from click.testing import CliRunner

from takesmith.cli.main import main
from tests.doubles import RATE, FakeModel, fake_renderer, speak
from tests.stand_ins import FAKE_RENDERER


class Twins(FakeModel):
    """Every row draws the same randomness, so search would have nothing to choose from."""

    def version(self, order, row):
        return super().version(order, 0)


def twins_renderer(runtime):
    return fake_renderer(runtime, Twins())


class Literal(FakeModel):
    """Wrongly prompted, so that it takes the direction for words to say."""

    def version(self, order, row):
        return speak(f"{order.line.direction or ''} {order.speech.spoken}".strip())


class Actor(FakeModel):
    """Heeds all that it is asked: it is quieter when directed or given a clip, and it pauses."""

    def version(self, order, row):
        pause = np.zeros(2 * RATE if order.speech.cues else 0, np.float32)
        gain = 0.9 if order.line.direction or order.clip else 1.0
        return gain * np.concatenate([super().version(order, row), pause, speak(" .")])


def literal_renderer(runtime):
    return fake_renderer(runtime, Literal())


def actor_renderer(runtime):
    return fake_renderer(runtime, Actor())


def doctor(*args, **env):
    env = {"TEST_RENDERER": FAKE_RENDERER} | env
    result = CliRunner().invoke(main, ["doctor", *map(str, args)], env=env)
    failed = [row[6:].partition(":")[0] for row in result.stdout.splitlines() if "FAIL" in row]
    return result, failed


def test_a_sound_set_up_passes_every_check():
    result, failed = doctor()
    assert (result.exit_code, failed) == (0, [])
    assert "clones share nothing" in result.stdout


def test_a_model_that_reads_its_direction_aloud_is_caught():
    result, failed = doctor(TEST_RENDERER=f"{__name__}:literal_renderer")
    assert failed[0] == "a direction" and "heard as 'whispering, slow" in result.stdout


def test_an_acting_model_must_heed_its_direction_clip_and_cue(tmp_path):
    acting = "--model", "humaneness", "--profile", "none"
    assert doctor(*acting)[1] == ["a direction", "a reference clip", "a cue"]

    actor = f"{__name__}:actor_renderer"
    result, failed = doctor(*acting, "--save", tmp_path / "sent", TEST_RENDERER=actor)
    assert failed == [], result.stdout
    assert (tmp_path / "sent/doctor.txt").read_text() == result.stdout
    assert "laion/Humaneness-Voice-Small 3365015e5332" in result.stdout
    assert len(list(tmp_path.glob("sent/*.wav"))) == 5


def test_a_model_that_breaks_an_invariant_is_caught():
    result, failed = doctor(TEST_RENDERER=f"{__name__}:twins_renderer")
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
