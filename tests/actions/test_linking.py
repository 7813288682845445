"""An upload and a file on this machine are one script when they plainly are the same."""

from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from takesmith.actions.correcting import correct
from takesmith.api.app import create_app
from takesmith.db import cleanup
from takesmith.db.jobs import get_job, latest_job
from takesmith.db.tokens import create_token
from tests.exporting import manifest, run
from tests.queueing import column

BOOK = (
    '"Teh gate is shut," said Ann.\n\nIt rained all night on the hill.\n\n'
    '"Then we wait for morning," said Bo.\n\nNobody came down the long road.\n'
)
OTHER = "A ship left the harbour.\n\nIts sails were red.\n"
CAST = "speaker,voice\nAnn,en_GB-cori-high\nBo,en_US-john-medium\n"
QUICK = {"method": "single", "profile": "none"}
MENDED = "The gate is shut."


class User:
    def __init__(self, env, db, secret="own"):
        self.env, self.db = env, db
        app = create_app(env, db, own_secret="own")
        self.page = TestClient(app, headers={"Authorization": f"Bearer {secret}"})

    def form(self, text, **more):
        file = self.page.post("/files", params={"name": "book.txt"}, content=text).json()
        return {"file": file, "settings": QUICK, **more}

    def upload(self, text=BOOK, **more):
        answer = self.page.post("/uploads", json=self.form(text, **more)).json()
        self.said = "\n".join(answer["warnings"])
        return answer["id"]

    def run(self, *arguments):
        result = run(self.env, *arguments)
        assert result.exit_code == 0, result.output
        self.said = result.output
        return latest_job(self.db)

    def file(self, folder="a", text=BOOK, *options, command="submit"):
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "book.txt").write_text(text)
        quick = ["--method", "single", "--profile", "none"]
        return self.run(command, f"{folder}/book.txt", *quick, *options)

    def mend(self, job):
        return correct(self.db, job, column(self.db, "line", job=job)[:1], {"text": MENDED}).job

    def is_mended(self, job):
        return MENDED in column(self.db, "text", job=job)

    def listed(self):
        jobs = self.page.get("/jobs", params={"current": True}).json()
        return [(Path(job["name"]).parent.name, job["uploaded"]) for job in jobs]


@pytest.fixture
def user(env, db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cast.csv").write_text(CAST)
    return User(env, db)


def test_render_ships_what_was_decided_for_the_upload_into_its_folder(user, db):
    cast = user.page.post("/files", params={"name": "cast.csv"}, content=CAST).json()
    job = user.mend(user.upload(reading={"cast": cast}))
    *_, recast, _, last = names = column(db, "line", job=job)
    job = correct(db, job, [recast], {"speaker": "Ann"}).job
    user.run("retry", job)
    user.run("retake", job, last, "--voice", "en_US-john-medium")
    user.run("export", job, "--out", "out")
    decided = manifest(Path("out"), "manifest.csv")
    assert len(decided) == len(names) and decided[0]["text"] == MENDED

    for out in ("out", "fresh"):
        job = user.file("a", BOOK, "--cast", "cast.csv", "--out", out, command="render")
        assert manifest(Path(out)) == decided
    assert user.listed() == [("a", True)]
    job = user.upload(f"{BOOK}\nThe end.\n", reading={"cast": cast})
    user.run("retry", job)
    user.run("export", job, "--out", "out")
    assert manifest(Path("out"))[:-1] == decided


def test_an_uploads_folder_is_not_given_to_another_upload_of_its_name(user):
    user.run("retry", job := user.mend(user.upload()))
    user.run("export", job, "--out", "out")
    delivered = manifest(Path("out"))
    user.file("a")
    user.file("b", OTHER)
    user.upload(OTHER)
    assert run(user.env, "render", "b/book.txt", "--out", "out").exit_code == 2
    assert manifest(Path("out")) == delivered


def test_uploads_and_edits_of_a_file_stay_one_script(user):
    user.mend(user.file())
    preview = user.page.post("/uploads/preview", json=user.form(BOOK)).json()
    assert preview["lines"][0]["text"] == MENDED
    assert user.is_mended(user.upload(BOOK.replace("Nobody", "A cart"), title="Gates"))
    assert user.is_mended(user.file("a", f"{BOOK}\nThe end.\n"))
    assert user.listed() == [("a", True)]
    assert user.page.get("/uploads/last?name=book.txt").json()["title"] == "Gates"


def test_a_dry_run_shows_the_uploads_corrections_and_joins_nothing(user):
    user.mend(user.upload())
    user.file("a", BOOK, "--dry-run", "--format", "csv")
    assert MENDED in user.said and user.listed() == [("", True)]


def test_a_cast_and_deleted_jobs_do_not_hide_the_script(user, db):
    job = user.upload()
    user.file("a", BOOK, "--cast", "cast.csv")
    assert get_job(db, job).name == str(Path("a/book.txt").resolve())
    for each in range(1, user.mend(user.upload()) + 1):
        cleanup.delete_job(db, each)
    assert user.is_mended(user.upload())


def test_other_files_copies_and_tokens_stay_apart(user, env, db):
    user.mend(user.upload())
    assert not user.is_mended(user.file("b", OTHER)) and "kept apart" in user.said
    assert not user.is_mended(user.file("b", OTHER)) and "kept apart" not in user.said
    assert user.is_mended(user.file("a"))
    assert not user.is_mended(user.file("copy")) and "kept apart" in user.said
    assert not user.is_mended(User(env, db, create_token(db, "")[1]).upload())
    assert user.is_mended(job := user.upload())
    assert Path(get_job(db, user.upload(OTHER)).name).parent.name == "b"
    user.upload("Something else entirely.")
    assert get_job(db, job).newer is None


def test_an_upload_that_two_files_match_joins_neither(user):
    first, second = user.mend(user.file("a")), user.file("b")
    assert not user.is_mended(upload := user.upload())
    assert f"(job {first})" in user.said and f"(job {second})" in user.said
    assert user.listed() == [("", True), ("b", False), ("a", False)]
    user.file("b")
    assert f"the upload of the same name (job {upload})" in user.said


@pytest.mark.parametrize("decided", ["file", "upload", "both"])
def test_scripts_that_grow_alike_are_joined_unless_both_have_decisions(user, decided):
    jobs = {"file": user.file("a", OTHER), "upload": user.upload()}
    jobs = {side: user.mend(job) for side, job in jobs.items() if decided in (side, "both")}
    assert user.is_mended(job := user.file()) == (decided == "upload")
    if decided == "both":
        assert f"(job {jobs['upload']})" in user.said
        assert user.is_mended(user.upload()) and f"(job {job})" in user.said
    expected = {("", True), ("a", False)} if decided == "both" else {("a", True)}
    assert set(user.listed()) == expected


def apart_from_one_file(user):
    """The jobs of a file and of its upload, which the next upload will join."""
    first = user.file("a")
    user.file("b")
    upload = user.upload()
    Path("b/book.txt").unlink()
    return first, upload


def test_a_job_that_joins_a_script_ships_its_choices(user, db):
    first, upload = apart_from_one_file(user)
    user.run("retry", first)
    user.run("retry", upload)
    last = column(db, "line", job=upload)[-1]
    user.run("retake", upload, last, "--voice", "en_US-john-medium")
    assert user.upload() == upload
    assert column(db, "take", job=first, ships=True) == column(db, "take", job=upload, ships=True)


def test_a_job_that_joins_a_script_and_lacks_its_corrections_is_outdated(user, db):
    first, upload = apart_from_one_file(user)
    mended = user.mend(upload)
    assert user.upload() == mended == get_job(db, first).newer


def test_an_upload_finds_its_file_after_another_language_was_rendered(user):
    table = "id,text,fr\na,Teh gate is shut.,La porte est fermée.\nb,We wait.,Nous attendons.\n"
    as_csv = "--script-format", "csv"
    user.mend(user.file("a", table, *as_csv))
    user.file("a", table, *as_csv, "--column", "text=fr", "--voice", "fr_FR-siwis-medium")
    assert user.is_mended(user.upload(table, reading={"script_format": "csv"}))
