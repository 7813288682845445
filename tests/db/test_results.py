import pytest

from takesmith.db.results import Query, results, rows
from takesmith.db.takes import Score, add_scores
from takesmith.engine.line import Line
from takesmith.errors import InputError
from tests.queueing import QUICK, column, enqueue, finish_next, make_take

PROMISED = (
    "take job line case phase text hypothesis method n beam chunk_ms seed model voice flagged wer "
    "reward style audio_s search_s rtf first_commit_s generate_s score_s pcm_sha256 cer voiced_s "
    "capped cold device peak_memory_mb pace"
)


@pytest.fixture(autouse=True)
def three_takes(db):
    enqueue(db, ["One.", "Two."], owner=1)
    enqueue(db, ["Three.", "Waiting."], QUICK.model_copy(update={"method": "top2"}), owner=2)
    for errors in (0, 2, 1):
        finish_next(db, make_take(errors))


def takes(db, *args, **shape):
    return [row["take"] for row in rows(db, Query(*args, **shape))]


def test_every_column_is_listed_and_can_sort_and_group(db):
    names, [row, *_] = results(db, Query())
    assert set(PROMISED.split()) <= set(names)
    assert (row["audio_s"], row["rtf"]) == pytest.approx((0.1, 2))
    assert row["flagged"] is False and row["capped"] is False
    assert len(takes(db, sort=names)) == 3
    assert len(list(rows(db, Query(group_by=names, columns=["takes"])))) == 3


def test_filters_pages_and_owners(db):
    assert takes(db, {"flagged": [True]}) == [2, 3]
    assert takes(db, {"method": ["top2", "single"], "beam": [2]}) == [3]
    assert takes(db, {"seed": [10**30]}) == takes(db, {"line": ["\0", "' OR ''='"]}) == []
    assert takes(db, sort=["-wer"], limit=2, offset=1) == [3, 1]
    assert takes(db, owner=2) == [3]
    assert takes(db, owner=2, every_order=True) == [3, None]


def test_groups_give_counts_and_means(db):
    query = Query(group_by=["method"], sort=["-takes"])
    winner, top2 = rows(db, query)
    assert (winner["takes"], winner["flagged"], winner["wer"]) == (2, 0.5, 0.25)
    assert (top2["method"], top2["corpus_wer"], top2["pace"]) == ("top2", 0.25, 0.5)


def test_a_judges_score_is_a_column_like_any_other(db):
    add_scores(db, 2, {"mos": Score(1.0, "old")})
    add_scores(db, 2, {"mos": Score(4.0, "v2", "clear"), "speaker": Score(0.9, "v1")})
    add_scores(db, 3, {"mos": Score(3.0, "v2")})
    assert takes(db, sort=["mos"]) == [3, 2, 1]
    assert takes(db, sort=["-mos"]) == [2, 3, 1]
    assert column(db, "mos.note", take=2) + column(db, "speaker_score", take=2) == ["clear", 0.9]
    by_version = rows(db, Query(group_by=["mos.version"], columns=["mos"], sort=["mos"]))
    assert [tuple(row.values()) for row in by_version] == [("v2", 3.5), (None, None)]


def test_a_take_that_overruns_its_cue_is_flagged_only_under_that_cue(db):
    cues = [Line(id=str(end), text="One.", cue_start_s=1, cue_end_s=end) for end in (1.05, 2)]
    job_id = enqueue(db, cues, QUICK.model_copy(update={"fit": False}), owner=1)
    assert column(db, "take", job=job_id) == [1, 1]
    assert column(db, "flags", job=job_id) == ["overrun", ""]
    assert column(db, "flagged", job=job_id) == [True, False]


def test_unknown_and_meaningless_columns_are_refused(db):
    with pytest.raises(InputError, match="no column wr"):
        results(db, Query(sort=["wr"]))
    with pytest.raises(InputError, match="text has no mean"):
        results(db, Query(group_by=["job"], columns=["text"]))
