import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from takesmith.db import cleanup, tables
from takesmith.db.database import DatabaseUnavailableError
from takesmith.db.jobs import NotFoundError, list_jobs
from takesmith.db.takes import read_audio, read_trace
from takesmith.engine.reasons import explain
from tests.queueing import column, count_rows, enqueue, finish_all, finish_next, make_take, numbered


@pytest.mark.parametrize("samples", [0, 1, 50_000])
def test_audio_and_trace_come_back_exactly(db, samples):
    enqueue(db, ["One."], owner=1)
    take = make_take(samples=samples)
    finish_next(db, take)
    pcm, rate = read_audio(db, 1, owner=1)
    assert rate == take.sample_rate
    assert np.array_equal(pcm, take.pcm)
    assert read_trace(db, 1) == explain(take.steps)
    with pytest.raises(NotFoundError):
        read_audio(db, 1, owner=2)


@pytest.fixture
def sharing(db):
    """Two jobs, of which the second reuses take 1 and not take 2."""
    first = enqueue(db, ["Shared.", "Own."])
    finish_all(db)
    return first, enqueue(db, ["Shared."])


def test_deleting_a_job_spares_the_takes_that_another_uses(db, sharing):
    first, second = sharing
    assert cleanup.audio_held(db, first).takes == 1
    cleanup.delete_job(db, first)
    assert [job.id for job in list_jobs(db)] == [second]
    assert len(read_audio(db, 1)[0]) == 1600
    assert count_rows(db, tables.audio) == 1
    cleanup.delete_job(db, second)
    assert not any(count_rows(db, table) for table in (tables.takes, tables.steps, tables.lines))
    assert enqueue(db, ["New."]) > second


def test_dropping_audio_keeps_scores(db, sharing):
    cleanup.drop_audio(db, sharing[0])
    assert column(db, "has_audio") == [True, False, True]
    assert column(db, "pace") == [0.5] * 3
    assert count_rows(db, tables.audio) == count_rows(db, tables.steps) == 1
    with pytest.raises(NotFoundError, match="dropped"):
        read_trace(db, 2)


def test_a_shared_take_loses_its_audio_once_every_job_has_given_it_up(db, sharing):
    first, second = sharing
    cleanup.drop_audio(db, first)
    assert cleanup.audio_held(db, second, keep_scores=True).takes == 1
    cleanup.drop_audio(db, second)
    assert count_rows(db, tables.audio) == 0
    assert column(db, "pace") == [0.5] * 3


def test_deleting_the_last_job_that_holds_a_take_frees_its_audio(db, sharing):
    cleanup.drop_audio(db, sharing[0])
    cleanup.delete_job(db, sharing[1])
    assert column(db, "has_audio") == [False, False]
    assert count_rows(db, tables.audio) == 0


@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("delete", [cleanup.delete_job, cleanup.drop_audio])
def test_deleting_shrinks_the_file_and_needs_little_room(db, delete):
    jobs = [enqueue(db, numbered(count, word)) for count, word in ((2, "Old"), (3, "New"))]
    for _ in range(5):
        finish_next(db, make_take(samples=4_000_000))  # 8 MB of noise
    db.close()  # which removes the write-ahead log
    delete(db, jobs[0])
    assert Path(db.url.database).stat().st_size < 25e6
    assert Path(f"{db.url.database}-wal").stat().st_size < 4e6  # it is as long as it has ever been
    assert len(read_audio(db, 5)[0]) == 4_000_000


@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
def test_no_take_is_stored_that_would_leave_no_room_to_delete(db, sharing, monkeypatch):
    enqueue(db, ["More."])
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=5e6))
    with pytest.raises(DatabaseUnavailableError, match="takesmith delete"):
        finish_next(db)
    cleanup.delete_job(db, sharing[0])
    assert count_rows(db, tables.audio) == 1
