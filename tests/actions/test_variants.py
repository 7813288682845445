"""Several takes of a line, and retakes that change how it is said."""

import pytest

from takesmith.actions.choices import Retake, choose, retake
from takesmith.actions.submit import Submission, submit
from takesmith.db import cleanup, leases
from takesmith.db.jobs import get_job
from takesmith.db.orders import Request, to_order
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from tests.queueing import QUICK, WORKER, column, enqueue, finish_all, finish_next, make_take

CAST_VOICE, OTHER_VOICE = "en_US-ljspeech-medium", "en_US-john-medium"
LINE = Line(id="a", text="One.", direction="angry", voice=CAST_VOICE)


def render(db, lines=(LINE,), **how):
    requests = [Request(line, QUICK) for line in lines]
    submitted = submit(db, Submission(requests, name="scene", resume=True, **how))
    assert not submitted.warnings
    return submitted.job_id


def shipped(db, job_id):
    names = ("voice", "take_direction", "method")
    return tuple(column(db, name, job=job_id, ships=True)[0] for name in names)


def test_more_takes_reuse_the_ones_that_exist(db):
    render(db)
    finish_all(db)
    job_id = render(db, takes=3)
    assert column(db, "state", job=job_id) == ["done", "waiting", "waiting"]
    finish_all(db)
    assert column(db, "variant", job=job_id) == [0, 1, 2]
    assert column(db, "ships", job=job_id) == [True, False, False]
    assert len(set(column(db, "seed", job=job_id))) == 3
    assert get_job(db, job_id).total == 1
    assert render(db, takes=3) == job_id


def test_a_chosen_variant_ships_beside_the_others_after_an_edit(db):
    job_id = render(db, takes=3)
    finish_all(db)
    choose(db, job_id, 3)
    edited = render(db, [Line(id="new", text="Two."), LINE], takes=3)
    assert column(db, "take", job=edited, line="a", ships=True) == [3]
    assert sorted(column(db, "take", job=edited, line="a")) == [1, 2, 3]


def test_of_several_retakes_the_one_as_directed_ships_unless_another_is_better(db):
    job_id = render(db)
    finish_next(db, make_take(errors=2))
    retake(db, job_id, ["a"], how=Retake(takes=3))
    for errors in (1, 0, 1):
        finish_next(db, make_take(errors=errors))
    assert column(db, "variant", ships=True) == [2]
    retake(db, job_id, ["a"], how=Retake(takes=3))
    finish_all(db)
    assert column(db, "variant", ships=True) == [0]
    assert sorted(column(db, "seed")) == list(range(7))


def test_a_retakes_voice_and_direction_last(db):
    first = render(db)
    finish_all(db)
    retake(db, first, ["a"], how=Retake(voice=OTHER_VOICE, direction="slow", method="top2"))
    order = to_order(db, finish_next(db))
    assert (order.settings.voice, order.line.direction) == (OTHER_VOICE, "slow")
    decided = (OTHER_VOICE, "slow", "top2")
    edited = render(db, [LINE.model_copy(update={"id": "renamed"})])
    assert shipped(db, first) == shipped(db, edited) == decided

    for job_id in (first, edited):
        cleanup.delete_job(db, job_id)
    remade = render(db)
    again = to_order(db, finish_next(db))
    assert (again.settings, again.line.direction) == (order.settings, "slow")
    assert shipped(db, remade) == decided

    retake(db, remade, ["a"])
    finish_all(db)
    assert shipped(db, remade)[:2] == decided[:2]


def test_a_retake_of_a_single_take_searches_with_the_usual_number_of_candidates(db):
    job_id = enqueue(db, ["One."], Settings(method="single"))
    finish_all(db)
    retake(db, job_id, ["1"], how=Retake(method="winner"))
    assert leases.claim_next(db, WORKER).body["n"] > 1


@pytest.mark.parametrize(
    ("how", "message"),
    [
        (Retake(voice="nobody"), "Line a: .* not a Piper voice"),
        (Retake(method="trad-bs"), "cannot do"),
    ],
)
def test_a_retake_that_cannot_be_served_changes_nothing(db, how, message):
    job_id = render(db)
    with pytest.raises(InputError, match=message):
        retake(db, job_id, ["a"], how=how)
    assert column(db, "seed") == [0]


@pytest.mark.parametrize("takes", [0, 9])
def test_the_number_of_takes_is_limited(db, takes):
    with pytest.raises(InputError, match="from 1 to 8"):
        render(db, takes=takes)
