"""A job never changes. Whatever changes a script makes a new version, and the old one says so."""

import pytest
from fastapi.testclient import TestClient

from takesmith.actions.choices import Retake, approve, choose, retake
from takesmith.actions.pronouncing import lexicon, pronounce, try_pronunciation
from takesmith.actions.submit import Submission, submit
from takesmith.api.app import create_app
from takesmith.db import cleanup, leases, tables
from takesmith.db.jobs import QueueCapError, get_job, list_jobs
from takesmith.db.orders import Request
from takesmith.db.tokens import create_token
from takesmith.engine.line import Line
from takesmith.errors import InputError
from takesmith.worker import upkeep
from tests.exporting import export, manifest, run, save, tone, toned
from tests.queueing import (
    QUICK,
    WORKER,
    column,
    count_rows,
    enqueue,
    finish_all,
    finish_next,
    make_take,
)
from tests.services import wait_until

FAST = ("--method", "single", "--profile", "none")
BOOK = "# One\n\nYsolde left.\n\n# Two\n\nIt snowed.\n\n# Three\n\nYsolde came.\n"


@pytest.fixture
def render(env, tmp_path):
    def render(text, *options, name="scene.txt"):
        (tmp_path / name).write_text(text)
        result = run(env, "render", tmp_path / name, "--out", tmp_path / "out", *FAST, *options)
        assert result.exit_code == 0, result.output
        return result.stderr

    return render


@pytest.mark.parametrize("layout", [(), ("--join",)])
@pytest.mark.parametrize("mended", ["Good night.\n", "Good nite.\nAnd more.\n"])
def test_an_older_job_says_so_and_overwrites_only_when_told_to(
    env, render, tmp_path, layout, mended
):
    out = tmp_path / "out"
    render("Good nite.\n", *layout)
    render(mended, *layout)
    before = {path: path.read_bytes() for path in out.iterdir()}
    refused = run(env, "export", 1, "--out", out, *layout)
    assert refused.exit_code == 2 and "Export job 2" in refused.stderr
    assert {path: path.read_bytes() for path in out.iterdir()} == before
    commands = [
        ("status", 1),
        ("results", "--job", 1),
        ("approve", 1, "0001"),
        ("retake", 1, "0001"),
    ]
    for command in [*commands, ("export", 1, "--out", out, "--replace", *layout)]:
        result = run(env, *command)
        assert result.exit_code == 0 and "The current one is job 2" in result.stderr
        assert ("takesmith export 2 --out" in result.stderr) == (command[0] == "retake")


def test_the_api_says_so_too(env, db, render):
    render("Good nite.\n")
    render("Good night.\n")
    client = TestClient(
        create_app(env, db, own_secret="own"), headers={"Authorization": "Bearer own"}
    )
    job = client.get("/jobs/1").json()
    assert job["newer"] == 2 and "older version" in job["warnings"][0]
    assert client.get("/jobs/1/overview").headers["Takesmith-Newer-Job"] == "2"
    assert client.post("/jobs/1/delivery", json={}).status_code == 409
    assert client.post("/jobs/1/delivery", json={"replace": True}).status_code == 200
    client.delete("/jobs/2")
    assert client.get("/jobs/1").json()["newer"] is None


def test_other_chapters_and_languages_outdate_nothing(db, render, tmp_path):
    for options in ((), ("--chapter", 1), ("--chapter", 2)):
        render(BOOK, *options, name="book.md")
    render(BOOK.replace("snowed", "hailed"), "--chapter", 2, name="book.md")
    assert [job.newer for job in list_jobs(db)] == [None, 4, None, 4]
    english = enqueue(db, ["Hello."], name="table")
    german = enqueue(db, [Line(id="1", text="Hallo.", voice="de_DE-thorsten-medium")], name="table")
    assert get_job(db, english).newer is None
    finish_all(db)
    for job in (english, german, english):
        assert export(db, job, tmp_path / "game", name="{language}/{id}").states == {"done": 1}


def test_alternates_say_the_new_pronunciation(env, db, render, tmp_path):
    render("Hail Ysolde.\n", "--takes", 3)
    before = column(db, "hypothesis", job=1)
    job = pronounce(db, 1, "Ysolde", "Iz").job
    run(env, "status", job, "--wait")
    assert column(db, "hypothesis", job=job) == ["Hail Iz."] * 3
    assert column(db, "hypothesis", job=1) == before
    assert run(env, "export", job, "--out", tmp_path / "out", "--takes", 3).exit_code == 0
    shipped = [int(row["take"]) for row in manifest(tmp_path / "out")]
    assert shipped == column(db, "take", job=job)


def test_a_pronunciation_in_an_older_job_changes_the_current_one(db):
    old = enqueue(db, ["Ysolde, good nite."], name="scene")
    enqueue(db, ["Ysolde, good night."], name="scene")
    assert column(db, "text", job=pronounce(db, old, "Ysolde", "Iz").job) == ["Ysolde, good night."]


def test_a_withdrawal_in_a_chapter_reaches_the_book(env, db, render):
    render(BOOK, name="book.md")
    book = pronounce(db, 1, "Ysolde", "Iz").job
    render(BOOK, "--chapter", 3, name="book.md")
    pronounce(db, book + 1, "Ysolde", None)
    current = get_job(db, book).newer
    assert lexicon(db, current) == ({}, {}) and get_job(db, current).total == 6
    assert "0 to render" in render(BOOK, name="book.md")


@pytest.mark.parametrize("is_finished", [True, False])
def test_a_pronunciation_keeps_a_retakes_voice_and_direction_even_if_it_is_worse(db, is_finished):
    job = enqueue(db, ["Hail Ysolde."], name="scene")
    finish_all(db)
    retake(db, job, ["1"], how=Retake(voice="en_US-john-medium", direction="slow"))
    if is_finished:
        finish_all(db)
    job = pronounce(db, job, "Ysolde", "Iz").job
    finish_next(db, make_take(errors=2))
    assert not leases.claim_next(db, WORKER)
    shipped = [column(db, name, job=job, ships=True) for name in ("voice", "take_direction")]
    assert shipped == [["en_US-john-medium"], ["slow"]]


def test_a_pronunciation_that_passes_the_cap_stores_nothing(db):
    owner = create_token(db, "", max_queued=1)[0]
    for texts in (["Ysolde."], ["Ysolde.", "Hail Ysolde."]):
        job = enqueue(db, texts, name="scene", owner=owner)
        finish_all(db)
    with pytest.raises(QueueCapError):
        pronounce(db, job, "Ysolde", "Iz")
    assert lexicon(db, job) == ({}, {}) and list_jobs(db)[0].id == job


def test_a_study_has_no_choices(db):
    line = Line(id="a", text="One.")
    requests = [Request(line, QUICK.model_copy(update={"seed": n}), setting="s") for n in (1, 2)]
    job = submit(db, Submission(requests)).job_id
    finish_all(db)
    for decide in (
        lambda: choose(db, job, 1),
        lambda: approve(db, job, {"a": 1}),
        lambda: retake(db, job, ["a"]),
        lambda: pronounce(db, job, "One", "Won"),
    ):
        with pytest.raises(InputError, match="is a study"):
            decide()
    assert column(db, "ships") == [True, True]


def test_approving_from_the_command_line_is_all_or_nothing(env, db):
    job = enqueue(db, ["One.", "Two.", "Three."])
    finish_next(db, make_take(errors=1))
    finish_next(db)
    for bad, message in (("3", "no take yet"), ("9", "no line 9")):
        assert message in run(env, "approve", job, 1, bad).stderr
    assert column(db, "line", flagged=True) == ["1"]
    assert "Approved 2 lines" in run(env, "approve", job, 1, 2).stderr
    assert column(db, "approved") == [True, True, False] and not column(db, "line", flagged=True)


def test_equal_lines_are_rendered_once_and_keep_their_takes(db):
    """A model that never repeats itself, such as a server, would show any slip."""
    job = enqueue(db, ["Yes."] * 6 + ["No."], name="barks")
    first = leases.claim_next(db, WORKER)
    [beside] = leases.claim_more(db, WORKER, first, 15)
    for number, claim in enumerate(
        [first, beside, leases.claim_next(db, WORKER)]
    ):  # a second worker's
        leases.finish(db, claim, toned(hertz=200 + number), claim.take_key)
    while claim := leases.claim_next(db, WORKER):
        assert leases.finish_by_reuse(db, claim)
    longer = enqueue(db, ["Yes."] * 6 + ["No.", "Maybe."], name="barks")
    assert column(db, "take", job=longer) == [*column(db, "take", job=job), None]


def test_trials_are_not_listed_and_expire_with_their_takes(db, monkeypatch):
    job = enqueue(db, ["Hail Ysolde."])
    trial = try_pronunciation(db, job, "1", "Ysolde", "Iz", 0)
    finish_all(db)
    cleanup.delete_expired(db)
    assert [each.id for each in list_jobs(db)] == [job] and get_job(db, trial).state == "done"
    with db.write() as connection:
        connection.execute(
            tables.jobs.update().values(expires_at=tables.jobs.c.expires_at - 86_401)
        )
    monkeypatch.setattr(upkeep, "EXPIRY_S", 0.01)
    with upkeep.registered(db, WORKER, "cpu"):
        wait_until(lambda: count_rows(db, tables.jobs) == 1)
    assert [count_rows(db, t) for t in (tables.jobs, tables.takes, tables.scripts)] == [1, 1, 1]


@pytest.mark.parametrize(
    "versions",
    [
        ["One.\nTwo.\n", "One.\n"],  # the newer version only cuts a line
        ["Night.\nOne.\n", "Nite.\nTwo.\n", "Night.\nTwo.\n"],  # it undoes an edit
    ],
)
def test_an_older_job_undoes_no_change_that_left_the_audio_as_it_was(
    env, render, tmp_path, versions
):
    *rendered, older, newer = versions
    out = tmp_path / "out"
    for text in rendered:
        render(text)
    render(older, *(["--out", tmp_path / "other"] if rendered else []))
    render(newer)
    before = {path: path.read_bytes() for path in out.iterdir()}
    assert run(env, "export", len(versions) - 1, "--out", out).exit_code == 2
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_a_job_whose_deletion_was_cut_short_still_lists_every_line(db, tmp_path, monkeypatch):
    old = enqueue(db, ["One.", "Two."], name="scene")
    finish_all(db)
    approve(db, old, {"1": None})
    enqueue(db, ["One.", "Three."], name="scene")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(cleanup, "restore_older_version", lambda *_: 1 / 0)
        cleanup.delete_job(db, old)
    assert export(db, old, tmp_path / "out").states == {"done": 1, "cancelled": 1}


def test_a_pronunciation_says_why_an_older_jobs_word_is_out_of_reach(db, render):
    render(BOOK, name="book.md")
    render(BOOK.replace("snowed", "hailed"), "--chapter", 2, name="book.md")
    with pytest.raises(InputError, match=r"Job 1 is an older version.*Render the script again"):
        pronounce(db, 1, "Ysolde", "Iz")


def test_a_model_that_cannot_clone_says_a_benchmarks_list_in_its_own_voice(db, render, tmp_path):
    save(tmp_path / "prompt.wav", tone(2), "wav", 22_050)
    listed = "a|A prompt.|prompt.wav|Good night.\n"
    assert "refused" not in render(listed, "--dry-run", name="meta.lst")
    assert "piper cannot clone a voice" in render(listed, name="meta.lst")
    assert column(db, "voice") == ["en_US-ljspeech-medium"] and column(db, "voice_text") == [None]


@pytest.mark.parametrize("renders_again", [False, True])
def test_a_cut_line_stays_cut_once_its_file_is_deleted(env, render, tmp_path, renders_again):
    out = tmp_path / "out"
    render("One.\nTwo.\n")
    render("One.\n")
    (out / "0002.mp3").unlink()
    if renders_again:
        render("One.\n")
    assert "Line 0002 of job 1 has been cut" in run(env, "export", 1, "--out", out).stderr
    assert len(manifest(out)) == 1
    for _ in range(2):
        assert run(env, "export", 1, "--out", tmp_path / "old").exit_code == 0


def test_a_chapters_job_is_not_offered_in_place_of_the_books(env, render, tmp_path):
    render(BOOK, name="book.md")
    render(BOOK.replace("snowed", "hailed"), "--chapter", 2, name="book.md")
    refused = run(env, "export", 1, "--out", tmp_path / "out")
    assert refused.exit_code == 2 and "Render the script again" in refused.stderr
