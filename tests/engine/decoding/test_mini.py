"""Real speech from the weights that ship, heard by the real recogniser."""

import hashlib
import shutil

import numpy as np
import pytest

from takesmith.actions.choices import Retake, retake
from takesmith.db.jobs import get_job
from takesmith.engine.audio import from_pcm, resample
from takesmith.engine.catalog import resolve
from takesmith.engine.decoding.options import WEIGHTS
from takesmith.engine.line import Line
from takesmith.engine.methods import METHODS
from takesmith.engine.models.mini.spec import SHIPPED
from takesmith.engine.models.protocol import Advance
from takesmith.engine.renderer import Renderer, Watch
from takesmith.engine.scoring.delivery.scorer import contour, measure
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from takesmith.errors import InputError
from takesmith.testing.contract import AdapterContract
from takesmith.testing.invariants import alike
from takesmith.worker.dispatch import wait, wake
from tests.engine.search.scripted import refereed
from tests.queueing import column, enqueue
from tests.services import wait_until
from tests.stand_ins import render_with

TEXT = "Please close the window before the rain begins."
SHORT = "Close the window."


def order_for(text=TEXT, direction=None, **settings):
    return resolve(Line(id="1", text=text, direction=direction), Settings(model="mini", **settings))


@pytest.fixture(scope="module")
def renderer(prepared_runtime):
    return Renderer(prepared_runtime)


@pytest.fixture(scope="module")
def model(renderer):
    return renderer.models.speech(order_for().settings)


@pytest.fixture
def decoded(model, monkeypatch):
    """The codes of every call of the codec."""
    calls, decode = [], model.codec.decode
    monkeypatch.setattr(model.codec, "decode", lambda codes: calls.append(codes) or decode(codes))
    return calls


class TestContract(AdapterContract):
    @pytest.fixture
    def order(self):
        return order_for(n=2, recogniser="none")


def test_all_that_ships_is_under_15_mb():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 15e6


def test_the_weights_are_those_that_stored_takes_were_made_with():
    """No key names them, so other weights need another `keys.ENGINE_VERSION`."""
    weights = b"".join(file.read_bytes() for file in sorted(SHIPPED.glob("*.safetensors")))
    assert hashlib.sha256(weights).hexdigest()[:16] == "6b52b8b038da7458"


@pytest.mark.parametrize("method", METHODS)
def test_every_method_says_the_line(renderer, method):
    commits = []
    take = renderer.render(order_for(method=method, n=4), Watch(lambda pcm, _: commits.append(pcm)))
    assert take.scores.word_errors <= (0 if METHODS[method].chooses else 1), take.scores.hypothesis
    assert not take.capped and np.array_equal(np.concatenate(commits), take.pcm)


@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
def test_every_method_says_the_line_through_celery(
    db, db_url, redis_url, start_worker, prepared_home
):
    render_with("")  # the real models
    env = Environment(prepared_home, db_url, redis_url)
    jobs = [enqueue(db, [SHORT], Settings(model="mini", method=name, n=4)) for name in METHODS]
    start_worker(env, "--model", "mini")
    wake(env, db)
    wait_until(lambda: not any(get_job(db, job).unfinished for job in jobs), 300)
    assert column(db, "method", state="done") == list(METHODS)
    assert max(column(db, "word_errors")) <= 1
    assert set(column(db, "sample_rate")) == {22_050} and all(column(db, "tokens_per_s"))


@pytest.mark.parametrize("method", ["single", "greedy", "save-beam"])
@pytest.mark.parametrize("chunk_ms", [160, 500, 1600])
def test_chunked_audio_equals_one_decode_of_all_its_codes(renderer, decoded, method, chunk_ms):
    settings = {"method": method, "recogniser": "none"}
    whole = renderer.render(order_for(**settings, chunk_ms=10_000))
    assert len(decoded) == 1
    chunked = renderer.render(order_for(**settings, chunk_ms=chunk_ms))
    assert len(decoded) > 2 and alike(from_pcm(chunked.pcm), from_pcm(whole.pcm))


def test_a_search_commits_its_first_chunk_and_decodes_only_what_it_hears(renderer, decoded):
    order = order_for(direction="fast, high")
    renderer.render(order_for(direction="low", method="single"))  # measures its usual delivery
    decoded.clear()
    take = renderer.render(order)
    assert take.steps[0].committed_samples > 0.45 * take.sample_rate
    candidates = [candidate for step in take.steps for candidate in step.candidates]
    assert all(candidate.terms.keys() == {"pace", "pitch"} for candidate in candidates)
    heard = sum(candidate.hypothesis is not None for candidate in candidates)
    assert len(decoded) <= heard < len(candidates)


@pytest.mark.parametrize(
    ("method", "reason"),
    [("lookahead", "out_of_reach"), *((name, name) for name in ("save-beam", "trad-bs", "greedy"))],
)
def test_its_stored_reasons_follow_the_rules(renderer, method, reason):
    assert reason in refereed(renderer, order_for(SHORT, method=method, n=3))


def test_an_outline_agrees_with_the_audio(model):
    rows = model.start(order_for(), 16)
    (pending,) = model.advance([Advance(rows, 4800)])
    guessed = [measure(*each.contour(0), None)["pitch"] for each in pending]
    sounds = (resample(each.settle().settled, model.sample_rate) for each in pending)
    measured = [measure(*contour(sound), None)["pitch"] for sound in sounds]
    assert np.corrcoef(guessed, measured)[0, 1] > 0.7
    assert np.median([each.phones for each in pending]) == pytest.approx(33, rel=0.15)


def test_a_long_line_is_said_in_passages_that_it_can_hold(renderer):
    take = renderer.render(order_for(" ".join([TEXT] * 5), method="greedy"))
    assert take.steps[-1].passage >= 2 and take.scores.wer < 0.2


def test_a_length_that_it_misses_is_flagged(renderer):
    assert "length" in renderer.render(order_for(direction="1s", method="greedy")).flags


@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
def test_a_decoder_is_not_asked_for_copies_of_its_one_take(env, db):
    greedy = Settings(model="mini", method="greedy")
    with pytest.raises(InputError, match="only one take"):
        enqueue(db, [TEXT], greedy, takes=2)
    job = wait(env, db, enqueue(db, [TEXT], greedy)).id
    with pytest.raises(InputError, match="only one take"):
        retake(db, job, ["1"])
    assert retake(db, job, ["1"], how=Retake(method="winner")) == ["1"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"beam": 9}, "needs at least as many candidates"),
        ({"voice": "en_US-john-medium"}, "has one voice"),
        ({"method": "save-beam", "options": {"student": "nowhere"}}, "takesmith distill"),
    ],
)
def test_what_it_cannot_do_is_refused_at_submit(settings, message):
    with pytest.raises(InputError, match=message):
        order_for(**settings)


def test_a_folder_with_no_student_has_every_method_but_save_beam(tmp_path):
    folder = str(shutil.copytree(SHIPPED, tmp_path / "own", ignore=shutil.ignore_patterns(WEIGHTS)))
    assert order_for(model_dir=folder, method="trad-bs").settings.model_dir == folder
    with pytest.raises(InputError, match="takesmith distill"):
        order_for(model_dir=folder, method="save-beam")
