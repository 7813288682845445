import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from takesmith.actions.choices import choose, retake
from takesmith.actions.flags import flagged_lines
from takesmith.actions.submit import Submission, Submitted, submit
from takesmith.db import cleanup
from takesmith.db.choices import choice_warnings
from takesmith.db.jobs import NotFoundError, get_job
from takesmith.db.orders import Request
from takesmith.engine import catalog, keys
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from tests.queueing import QUICK, column, enqueue, finish_all, finish_next, make_take


def shipping(db, job_id):
    return column(db, "take", job=job_id, ships=True)


def render(db, texts, **settings):
    lines = [Line(id=str(number), text=text) for number, text in enumerate(texts, 1)]
    requests = [Request(line, QUICK.model_copy(update=settings)) for line in lines]
    return submit(db, Submission(requests, name="scene", resume=True))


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


def test_the_latest_decision_wins_whichever_job_it_was_made_in(db, job_id):
    edited = render(db, ["New.", "Two."]).job_id
    retake(db, job_id, ["2"])
    finish_all(db)
    assert shipping(db, edited) == [3, 4]
    choose(db, job_id, 2)
    assert render(db, ["New.", "Two."]) == Submitted(edited, [])
    assert shipping(db, edited) == [3, 2]


def test_a_choice_overrules_an_unfinished_retake_but_not_a_later_one(db, job_id):
    retake(db, job_id, ["1"])
    choose(db, job_id, 1)
    finish_all(db)
    assert shipping(db, job_id) == [1, 2]
    retake(db, job_id, ["1"])
    finish_all(db)
    assert shipping(db, job_id) == [4, 2]


def test_an_unfinished_retake_follows_its_line_and_is_rendered_once(db, job_id):
    retake(db, job_id, ["2"])
    edited = render(db, ["Two.", "One."]).job_id
    assert get_job(db, edited).unfinished == 1
    finish_next(db)
    assert (shipping(db, job_id), shipping(db, edited)) == ([1, 3], [3, 1])
    assert get_job(db, edited).unfinished == 0


def test_retakes_at_once_and_of_equal_lines_get_different_seeds(db):
    job_id = enqueue(db, ["Yes.", "Yes."], name="twins")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: retake(db, job_id, ["1", "2"]), range(3)))
    assert sorted(column(db, "seed")) == [0, 0, 1, 2, 3, 4, 5, 6]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: finish_next(db), range(8)))
    assert column(db, "seed", ships=True) == [5, 6]


def test_a_retake_never_overruns_the_cue_by_more(db):
    job_id = enqueue(db, [Line(id="a", text="One.", cue_start_s=0, cue_end_s=1)])
    finish_next(db, make_take(errors=1, samples=20_000))
    shipped = []
    for samples in (21_000, 18_000, 8000, 17_000, 12_000):
        retake(db, job_id, ["a"])
        finish_next(db, make_take(samples=samples))
        shipped += column(db, "samples", ships=True)
    assert shipped == [20_000, 18_000, 8000, 8000, 12_000]


def test_an_overrun_counts_the_spare_time_and_says_how_much_to_cut(db):
    text, cue = "One two three four.", {"cue_start_s": 0, "cue_end_s": 1}
    spares = {"late": 0.2, "fits": 1}
    job_id = enqueue(db, [Line(id=n, text=text, spare_s=s, **cue) for n, s in spares.items()])
    for _ in spares:
        finish_next(db, make_take(samples=32_000))
    (line,) = flagged_lines(db, job_id)
    assert line.name == "late" and not line.retake_helps
    assert "0.80 s too long for its 1.20 s; cut about 2 of its 4 words" in str(line)


def test_a_choice_outlasts_turning_fitting_off(db, job_id):
    choose(db, job_id, 2)
    assert not render(db, ["One.", "Two."], fit=False).warnings


def test_a_lapse_is_named_once_and_undoing_the_edit_brings_the_choice_back(db, job_id):
    retake(db, job_id, ["2"])
    finish_all(db)
    [warning] = render(db, ["New.", "One.", "Too."]).warnings
    assert 'line 2 ("Two.", now 3): the line or a pronunciation in it was changed' in warning
    assert not render(db, ["One.", "Too.", "Three."]).warnings
    assert shipping(db, render(db, ["Two."]).job_id) == [3]
    other = render(db, ["Two."], seed=9)
    assert shipping(db, other.job_id) == [None]
    assert 'line 1 ("Two."): the voice or the settings changed' in other.warnings[0]


def test_a_choice_outlasts_new_versions_and_defaults(db, job_id, monkeypatch):
    choose(db, job_id, 2)
    resolve = catalog.resolve

    def with_new_defaults(line, settings, clip=None):
        new = {"method": "top2", "voice": "en_US-john-medium"}
        given = settings.model_dump(exclude_defaults=True)
        return resolve(line, Settings(**new | given), clip)

    monkeypatch.setattr(catalog, "resolve", with_new_defaults)
    monkeypatch.setattr(keys, "ENGINE_VERSION", "next")
    upgraded = render(db, ["One.", "Two."])
    assert (shipping(db, upgraded.job_id), upgraded.warnings) == ([None, 2], [])
    assert get_job(db, upgraded.job_id).unfinished == 1
    assert render(db, ["Two."], method="top2").warnings


def test_a_choice_lapses_with_its_voice_file_but_not_with_the_files_date(db, tmp_path):
    voice = tmp_path / "mine.onnx"
    voice.write_bytes(b"weights")
    Path(f"{voice}.json").write_text(
        '{"espeak": {"voice": "en"}, "language": {"code": "en_US"}, "phoneme_type": "espeak"}'
    )
    job_id = render(db, ["One."], voice=str(voice)).job_id
    finish_all(db)
    choose(db, job_id, 1)
    os.utime(voice, (0, 0))
    assert not render(db, ["One."], voice=str(voice)).warnings
    voice.write_bytes(b"trained")
    assert render(db, ["One."], voice=str(voice)).warnings


def test_dropping_audio_spares_chosen_takes(db, job_id):
    retake(db, job_id, ["2"])
    finish_all(db)
    assert cleanup.audio_held(db, job_id, keep_scores=True).takes == 2
    cleanup.drop_audio(db, job_id)
    with pytest.raises(InputError, match="deleted"):
        choose(db, job_id, 2)
    assert shipping(db, render(db, ["One.", "Two."]).job_id) == [None, 3]


@pytest.mark.parametrize(("samples", "warned"), [(1600, False), (1700, True)])
def test_a_deleted_choice_is_made_again_and_named_if_it_differs(db, job_id, samples, warned):
    retake(db, job_id, ["2"])
    finish_all(db)
    cleanup.delete_job(db, job_id)
    again = render(db, ["Two."]).job_id
    assert finish_next(db, make_take(samples=samples)).body["seed"] == 1
    assert bool(choice_warnings(db, again)) == warned
    choose(db, again, 4)
    assert not choice_warnings(db, again)


def test_rendering_anew_leaves_choices_in_place(db, job_id):
    choose(db, job_id, 2)
    anew = enqueue(db, ["One.", "Two."], name="scene", reuse=False)
    finish_all(db)
    assert (column(db, "take", job=anew), shipping(db, anew)) == ([3, 4, 2], [3, 2])


def test_scripts_and_owners_do_not_share_choices(db, job_id):
    retake(db, job_id, ["2"])
    finish_all(db)
    for how in ({"name": "other"}, {"name": ""}, {"name": "scene", "owner": 1}):
        assert column(db, "seed", job=enqueue(db, ["Two."], **how)) == [0]


def test_the_flagged_list_shrinks(db, job_id):
    assert column(db, "take", flagged=True) == [2]
    edited = render(db, ["Two.", "One."]).job_id
    assert column(db, "job", flagged=True) == [edited]
    assert column(db, "take", flagged=True, job=job_id) == [2]
    retake(db, edited, [], flagged=True)
    finish_all(db)
    assert column(db, "take", flagged=True) == column(db, "take", flagged=True, job=job_id) == []


def test_a_job_counts_lines_and_not_their_retakes(db, job_id):
    for _ in range(2):
        retake(db, job_id, ["2"])
    job = get_job(db, job_id)
    assert (job.total, job.unfinished, job.counts["done"]) == (2, 1, 1)
    finish_all(db)
    assert get_job(db, job_id).counts["done"] == 2
