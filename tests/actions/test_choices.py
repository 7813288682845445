import pytest

from takesmith.actions.choices import choose, retake
from takesmith.db import cleanup
from takesmith.db.jobs import NotFoundError, get_job
from takesmith.errors import InputError
from tests.queueing import column, enqueue, finish_all, finish_next, make_take


def shipping(db, job_id):
    return column(db, "take", job=job_id, ships=True)


@pytest.fixture
def job_id(db):
    """Take 1 is clean and take 2 is flagged."""
    job_id = enqueue(db, ["One.", "Two."], name="scene")
    finish_next(db)
    finish_next(db, make_take(errors=1))
    return job_id


def test_a_retake_ships_once_it_is_done_unless_it_is_worse(db, job_id):
    assert retake(db, job_id, [], flagged=True) == ["2"]
    assert shipping(db, job_id) == [1, 2]
    finish_next(db, make_take(errors=2))
    assert shipping(db, job_id) == [1, 2]
    retake(db, job_id, ["2"], flagged=True)
    finish_all(db)
    assert shipping(db, job_id) == [1, 4]
    assert column(db, "seed", line="2") == [0, 1, 2]
    assert choose(db, job_id, 3) == "2"
    assert shipping(db, job_id) == [1, 3]


def test_unknown_lines_and_takes_change_nothing(db, job_id):
    with pytest.raises(NotFoundError, match="no line 7"):
        retake(db, job_id, ["1", "7"])
    with pytest.raises(NotFoundError, match="no take 7"):
        choose(db, job_id, 7)
    assert get_job(db, job_id).total == 2


def test_a_choice_survives_edits_that_move_its_line(db, job_id):
    for _ in range(2):
        retake(db, job_id, ["2"])
        finish_all(db)
    choose(db, job_id, 3)
    edited = enqueue(db, ["New.", "One.", "Two."], name="scene")
    assert shipping(db, edited) == [None, 1, 3]
    cleanup.delete_job(db, job_id)
    choose(db, edited, 2)
    assert shipping(db, enqueue(db, ["Two."], name="scene")) == [2]
    choose(db, edited, 4)
    assert shipping(db, enqueue(db, ["Two."], name="another script")) == [2]


def test_equal_lines_keep_their_own_choices(db, job_id):
    twins = enqueue(db, ["One.", "One."], name="twins")
    retake(db, twins, ["2"])
    finish_all(db)
    assert shipping(db, enqueue(db, ["One.", "One.", "Two."], name="twins")) == [1, 3, 2]
    with pytest.raises(InputError, match="name one"):
        choose(db, twins, 1)
    choose(db, twins, 1, "2")
    assert shipping(db, twins) == [1, 1]


def test_a_retake_in_an_older_job_is_not_lost_to_resuming_the_latest(db, job_id):
    def render_edited():
        return enqueue(db, ["New.", "Two."], name="scene", resume=True)

    edited = render_edited()
    retake(db, job_id, ["2"])
    finish_all(db)
    again = render_edited()
    assert shipping(db, edited) == [3, 2]
    assert shipping(db, again) == [3, 4]
    assert render_edited() == again
