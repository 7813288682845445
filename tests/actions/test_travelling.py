"""Choices travel with a project: through copies and git, to machines that render differently."""

import itertools
import re
import shutil
import subprocess
import time
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import takesmith
from takesmith.actions import render as action
from takesmith.actions.choices import Retake, approve, choose, retake
from takesmith.actions.pronouncing import lexicon, pronounce
from takesmith.actions.review import line_detail
from takesmith.db import cleanup, leases
from takesmith.db.database import Database
from takesmith.db.jobs import ConflictError, list_jobs
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment
from takesmith.errors import InputError
from takesmith.export.options import ExportOptions
from takesmith.export.record import RECORD
from takesmith.worker.worker import Worker
from tests.doubles import fake_renderer
from tests.exporting import manifest, toned
from tests.queueing import WORKER, column

SCENE = "id,text\na,Hail Ysolde.\nb,Yes.\nc,Yes.\nd,Good nite.\n"
BOOK = "# One\n\nIt rained.\n\nIt poured.\n\n# Two\n\nIt snowed.\n"


class Machine:
    """A copy of the project with a database of its own. No two takes are ever alike."""

    def __init__(self, folder, url, pitches, monkeypatch):
        self.folder, self.url, self.pitches, self.monkeypatch = folder, url, pitches, monkeypatch
        self.db, self.out, self.rendered = Database(url), folder / "out", 0

    def work(self, job):
        while claim := leases.claim_next(self.db, leases.Claimant("worker", [], 60, job)):
            if not leases.finish_by_reuse(self.db, claim):
                leases.finish(self.db, claim, toned(hertz=next(self.pitches)), claim.take_key)
                self.rendered += 1

    def render(self, name="scene.csv", text=None, **options):
        if text:
            (self.folder / name).write_text(text)
        self.monkeypatch.setenv("TAKESMITH_DB", self.url)
        self.monkeypatch.setattr("takesmith.worker.embedded.drain", lambda *a: self.work(a[2]))
        self.rendered = 0
        self.job = takesmith.render(self.folder / name, self.out, export=ExportOptions(**options))[
            0
        ].job

    def retake(self, name, **how):
        retake(self.db, self.job, [name], how=Retake(**how))
        self.work(self.job)

    def export(self, job=None, **options):
        return action.export(self.db, job or self.job, self.out, ExportOptions(**options))

    def files(self):
        return {path.name: path.read_bytes() for path in self.out.iterdir()}

    def changed_since(self, before):
        return sorted(name for name, data in self.files().items() if before.get(name) != data)

    def git(self, *arguments):
        who = "-c", "user.name=Ann", "-c", "user.email=ann@example.com", "-c", "pull.rebase=false"
        return subprocess.run(
            ["git", *who, *arguments], cwd=self.folder, check=True, capture_output=True
        )

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-m", "Takes")


@pytest.fixture
def machine(tmp_path, migrated_sqlite, monkeypatch):
    """Each call gives a machine with an empty database, and a copy of another's project."""
    made, pitches = [], itertools.count(200, 40)

    def start(source=None, url=None):
        folder = tmp_path / f"machine{len(made)}" / "project"
        shutil.copytree(source.folder, folder) if source else folder.mkdir(parents=True)
        url = url or f"sqlite:///{shutil.copy(migrated_sqlite, folder.parent)}"
        made.append(Machine(folder, url, pitches, monkeypatch))
        return made[-1]

    yield start
    for each in made:
        each.db.close()


@pytest.fixture
def home(machine):
    """Line b is retaken, c is approved, and a has a direction and then a pronunciation."""
    home = machine()
    home.render(text=SCENE)
    home.retake("a", direction="slow")
    home.retake("b")
    approve(home.db, home.job, {"c": None})
    pronounce(home.db, home.job, "Ysolde", "Izolda")
    home.render()
    return home


def pitch(path):
    audio, rate = soundfile.read(path)
    stretch = audio[rate // 10 :][: rate // 4]
    return round(np.abs(np.fft.rfft(stretch)).argmax() * rate / len(stretch) / 40) * 40


def test_in_a_copy_with_an_empty_database_one_edit_changes_one_file(home, machine, db_url):
    away = machine(home, db_url)
    before = away.files()
    away.render()
    assert (away.rendered, away.changed_since(before)) == (0, [])
    away.render(text=SCENE.replace("nite", "night"))
    assert (away.rendered, away.changed_since(before)) == (1, [RECORD, "d.mp3", "manifest.csv"])
    shipping = {"job": away.job, "ships": True}
    assert column(away.db, "approved", **shipping) == [False, False, True, False]
    assert column(away.db, "take_direction", **shipping)[0] == "slow"
    assert lexicon(away.db, away.job)[1] == {"Ysolde": "Izolda"}
    assert str(home.folder.parent) not in (away.out / RECORD).read_text()


@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_two_clones_choose_for_neighbouring_lines_and_git_merges_them(home, machine, autocrlf):
    home.git("init")
    home.commit()
    first, second = machine(), machine()
    for clone, name in ((first, "c"), (second, "d")):
        clone.git("clone", "-c", f"core.autocrlf={autocrlf}", home.folder, ".")
        clone.render()
        clone.retake(name)
        clone.export()
    second.job = pronounce(second.db, second.job, "Ysolde", None).job
    second.render()
    wanted = {"c.mp3": first.files()["c.mp3"]} | {n: second.files()[n] for n in ("a.mp3", "d.mp3")}
    first.commit()
    second.commit()
    first.git("pull", second.folder)
    home.git("pull", first.folder)
    for merged in (first, home, machine(home)):
        merged.render()
        assert wanted.items() <= merged.files().items()
        assert len(manifest(merged.out)) == 4 and not lexicon(merged.db, merged.job)[1]


def test_export_alone_learns_choices_and_refuses_to_undo_an_edit_or_a_pronunciation(home, machine):
    away = machine(home)
    away.render()
    away.retake("d")
    away.export()
    shutil.copytree(away.out, home.out, dirs_exist_ok=True)
    home.export()
    assert home.files() == away.files()
    away.job = pronounce(away.db, away.job, "nite", "night").job
    away.render()
    shutil.copytree(away.out, home.out, dirs_exist_ok=True)
    for _ in range(2):
        with pytest.raises(ConflictError, match="Render the script again"):
            home.export()
    assert home.files() == away.files()


def test_a_chosen_take_follows_its_line_when_a_copy_renumbers_it(machine, caplog):
    home = machine()
    home.render("scene.txt", "Halt.\nYes.\nWhy?\nYes.\n")
    home.retake("0004")
    home.export()
    pitches = [pitch(path) for path in sorted(home.out.glob("*.mp3"))]
    away = machine(home)
    away.render("scene.txt", "Yes.\nHalt.\nYes.\nWhy?\nYes.\n")
    assert [pitch(path) for path in sorted(away.out.glob("*.mp3"))][1:] == pitches
    assert "encoded a second time" in caplog.text


@pytest.mark.parametrize("options", [{}, {"audio": "ogg", "trim": True}, {"audio": "m4b"}])
def test_a_chapter_keeps_its_other_takes_when_a_copy_edits_it(machine, options):
    home = machine()
    home.render("book.md", BOOK, **options)
    home.retake("001-0002")
    home.export(**options)
    away = machine(home)
    before = away.files()
    away.render("book.md", **options)
    assert away.changed_since(before) == []
    away.render("book.md", BOOK.replace("poured", "hailed"), **options)
    assert away.rendered == 1 and not any("Two" in name for name in away.changed_since(before))
    for each in (home, away):
        action.export(
            each.db, each.job, each.folder / "lines", ExportOptions(audio="wav", per="line")
        )
    for name in ("001-0001", "001-0002", "002-0002"):
        assert pitch(away.folder / f"lines/{name}.wav") == pitch(home.folder / f"lines/{name}.wav")


def test_a_copy_keeps_a_take_that_two_chapters_hold_at_different_rates(machine, monkeypatch):
    rates, at_one_rate = iter([24_000]), toned
    monkeypatch.setitem(
        globals(), "toned", lambda hertz: at_one_rate(rate=next(rates, 22_050), hertz=hertz)
    )
    home = machine()
    home.render("book.md", BOOK.replace("snowed", "rained"), audio="wav")
    assert {soundfile.info(path).samplerate for path in home.out.glob("*.wav")} == {22_050, 24_000}
    away = machine(home)
    away.render("book.md", audio="wav")
    assert away.rendered == 0 and away.changed_since(home.files()) == []


def test_another_format_gets_fresh_takes_but_never_in_place_of_chosen_ones(home, machine):
    away = machine(home)
    away.render()
    away.render(audio="wav")
    same = [pitch(away.out / f"{name}.wav") == pitch(home.out / f"{name}.mp3") for name in "abcd"]
    assert same == [True, True, True, False]
    away.render(audio="wav")
    assert away.rendered == 0


def test_a_deleted_choice_is_read_back_and_then_made_again_exactly_if_it_can_be(machine):
    home = machine()
    home.render(text="id,text\na,One.\n")
    approve(home.db, home.job, {"a": None})
    home.export()
    cleanup.delete_job(home.db, home.job)
    home.pitches = itertools.count(200, 40)
    home.render(audio="wav")
    assert np.array_equal(
        soundfile.read(home.out / "a.wav", dtype="int16")[0], toned(hertz=200).pcm
    )


def test_a_choice_that_lapses_in_a_copy_is_named_and_can_come_back(home, machine, caplog):
    away = machine(home)
    caplog.clear()
    away.render(text=SCENE.replace("Hail", "Greet"))
    assert "no longer applies to line a" in caplog.text
    away.render(text=SCENE)
    assert pitch(away.out / "a.mp3") == pitch(home.out / "a.mp3")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('{"file":"b', '<<<<<<< HEAD\n{"file":"b', "merge conflict at row 4"),
        ('"b.mp3"', '"../b.mp3"', "row 4: file: it must be a path inside"),
        ('"b.mp3"', '"C:\\\\b.mp3"', "a path inside"),
        ('"b.mp3"', '"a.mp3"', "lists a.mp3 twice"),
        ('"seed":1', '"seed":-1', "damaged"),
        ('"Izolda"', '"[pause]"', "plain letters"),
        ('"line":"b"', '"line":"\\u0000"', "NUL"),
        ("]}\n", "\n", r"damaged at row 1: \D+$"),
    ],
)
def test_a_damaged_record_is_explained_and_nothing_changes(home, old, new, message):
    record = home.out / RECORD
    record.write_text(record.read_text().replace(old, new))
    before, jobs = home.files(), list_jobs(home.db)
    with pytest.raises(InputError, match=message):
        home.render(text=SCENE.replace("nite", "night"))
    assert (home.files(), list_jobs(home.db)) == (before, jobs)


def test_a_record_reads_the_same_as_an_editor_saves_it(home, machine):
    away = machine(home)
    for name in (RECORD, "manifest.csv"):
        text = (away.out / name).read_text().replace("\n\n", "\n")
        (away.out / name).write_text(text, "utf-8-sig", newline="\r\n")
    away.render()
    assert away.rendered == 0 and away.files()[RECORD] == home.files()[RECORD]


def test_a_record_makes_nothing_outside_its_folder_be_read(home, machine):
    away = machine(home)
    (away.out / "b.mp3").unlink()
    (away.out / "b.mp3").symlink_to(home.out / "d.mp3")
    record = away.out / RECORD
    record.write_text(record.read_text().replace("en_US-ljspeech-medium", "/elsewhere/voice.onnx"))
    with pytest.raises(takesmith.TakesmithError, match=r"b\.mp3 is out of date"):
        away.render()
    assert away.rendered == 1 and set(column(away.db, "voice")) == {"en_US-ljspeech-medium"}


def test_a_killed_export_leaves_no_file_that_the_record_does_not_know(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("takesmith.export.folder.Folder.save", lambda self: None)
        home.export(lufs=-30)
    assert not home.export(lufs=-20).faults
    assert not list(home.out.glob(f"{RECORD}*journal"))


def test_a_copy_renders_a_cue_again_if_its_time_changed_or_it_was_mixed_with_another(machine):
    times = [("01,000", "02,000"), ("01,200", "02,000"), ("04,000", "05,000"), ("05,000", "06,000")]
    cues = "".join(
        f"{n}\n00:00:{start} --> 00:00:{end}\nLine {n}.\n\n"
        for n, (start, end) in enumerate(times, 1)
    )
    home = machine()
    home.render("film.srt", cues, join=True)
    away = machine(home)
    away.render("film.srt", cues.replace("06,000", "05,600"), join=True)
    assert [device == "export" for device in column(away.db, "device")] == [0, 0, 1, 0]


def test_a_take_made_again_for_want_of_its_file_never_displaces_the_chosen_one(home, machine):
    chosen, away = home.files()["b.mp3"], machine(home)
    (away.out / "b.mp3").unlink()
    away.render()
    assert away.rendered == 1 and away.files()["b.mp3"] != chosen
    away.render()
    assert away.rendered == 0
    for source, target in ((away, home), (home, away)):
        shutil.copytree(source.out, target.out, dirs_exist_ok=True)
        target.render()
        assert target.files()["b.mp3"] == chosen


def test_an_edit_from_elsewhere_stays_even_if_the_old_script_was_rendered_later(home, machine):
    away = machine(home)
    away.render(text=SCENE.replace("nite", "night"))
    home.render()
    time.sleep(0.02)  # a file's times can lag by a tick
    shutil.copytree(away.out, home.out, dirs_exist_ok=True)
    with pytest.raises(ConflictError, match="Render the script again"):
        home.export()
    assert home.files() == away.files()


def test_a_line_that_was_retaken_elsewhere_can_be_retaken_here(home, machine):
    away = machine(home)
    away.render(text=SCENE + "e,More.\n")
    away.retake("d")
    away.export()
    shutil.copytree(away.out, home.out, dirs_exist_ok=True)
    home.export()
    before = home.files()
    home.retake("d")
    home.export()
    assert "d.mp3" in home.changed_since(before)


@pytest.mark.parametrize("options", [{}, {"join": True}])
def test_a_file_made_from_a_lossy_copy_is_written_again_from_the_original(home, machine, options):
    away = machine(home)
    away.render()
    assert away.export(audio="wav", **options).summary.copies == 4
    shutil.copytree(away.out, home.out, dirs_exist_ok=True)
    home.export(audio="wav", **options)
    action.export(home.db, home.job, home.folder / "new", ExportOptions(audio="wav", **options))
    originals = {path.name: path.read_bytes() for path in (home.folder / "new").glob("*.wav")}
    assert originals and originals.items() <= home.files().items()
    shutil.copytree(home.out, away.out, dirs_exist_ok=True)
    assert not away.export(audio="wav", **options).summary.copies
    assert originals.items() <= away.files().items()


def test_outside_git_notes_in_a_manifests_cells_are_kept(home):
    path = home.out / "manifest.csv"
    path.write_text(noted := path.read_text().replace("Good nite.", "ASK ANN"))
    assert home.export().summary.edited == ["manifest.csv"]
    home.retake("d")
    assert home.export().summary.blocked == ["manifest.csv"] and path.read_text() == noted


def test_a_file_made_from_a_copy_stays_once_that_copy_is_dropped(home, machine):
    away = machine(home)
    away.render()
    away.export(audio="wav")
    before = away.files()
    cleanup.drop_audio(away.db, away.job)
    assert not away.export(audio="wav").missing and away.changed_since(before) == []


def clone_of(home, machine, url=None):
    home.git("init")
    home.commit()
    clone = machine(url=url)
    clone.git("clone", home.folder, ".")
    return clone


def test_a_pulled_edit_stays_though_the_clone_first_rendered_after_it_was_made(machine):
    home = machine()
    home.render(text="id,text\na,Good morning.\n")
    away = clone_of(home, machine)
    home.render(text="id,text\na,Good Monday.\n")
    home.retake("a", direction="slow")
    approve(home.db, home.job, {"a": None})
    home.export()
    home.commit()
    away.render()
    time.sleep(0.02)  # a file's times can lag by a tick
    away.git("pull")
    with pytest.raises(ConflictError, match="Render the script again"):
        away.export()
    assert away.files() == home.files()
    away.render()
    assert away.files() == home.files() and column(away.db, "approved", job=away.job) == [True]


def conflict(home, away, name, decide):
    """Both decide on a line, `away` later, and `away` pulls."""
    away.render()
    decide()
    home.export()
    away.retake(name, direction="fast")
    away.export()
    home.commit()
    away.commit()
    time.sleep(0.02)
    with pytest.raises(subprocess.CalledProcessError):
        away.git("pull")


@pytest.mark.parametrize(("name", "is_retaken"), [("b", True), ("d", True), ("d", False)])
def test_a_conflict_that_was_settled_for_the_earlier_choice_is_not_undone(
    home, machine, db_url, name, is_retaken
):
    away = clone_of(home, machine, db_url)
    decisions = [lambda: approve(home.db, home.job, {name: None}), lambda: home.retake(name)]
    conflict(home, away, name, decisions[is_retaken])
    away.git("checkout", "MERGE_HEAD", "out")
    for command in (away.render, away.export):
        with pytest.raises(ConflictError, match=f"choose 1 .* --line {name}") as refusal:
            command()
        assert away.files() == home.files()
    choose(away.db, away.job, int(re.findall(r"choose 1 (\d+)", str(refusal.value))[0]), name)
    away.render()
    assert set(away.changed_since(home.files())) <= {RECORD}


def test_replace_writes_the_later_choice_over_the_one_that_a_merge_kept(home, machine):
    away = clone_of(home, machine)
    conflict(home, away, "d", lambda: home.retake("d"))
    own = away.files()["d.mp3"]
    away.git("checkout", "MERGE_HEAD", "out")
    away.export(replace=True)
    away.render()
    assert away.files()["d.mp3"] == own != home.files()["d.mp3"]


def test_an_older_commit_takes_no_choice_back(home):
    home.git("init")
    home.commit()
    home.retake("b")
    home.export()
    chosen = home.files()
    time.sleep(0.02)
    home.git("checkout", "out")
    home.render()
    assert home.files()["b.mp3"] == chosen["b.mp3"]


def test_audio_from_the_other_side_than_its_record_can_be_mended_as_told(home, machine):
    away = clone_of(home, machine)
    conflict(home, away, "d", lambda: home.retake("d"))
    own = away.files()["d.mp3"]
    away.git("checkout", "HEAD", "out")
    away.git("checkout", "MERGE_HEAD", "out/d.mp3")
    assert f"same side as {RECORD}. To undo" in away.export().warnings[-1]
    (away.out / "d.mp3").unlink()
    assert not away.export().warnings and away.files()["d.mp3"] == own


@pytest.mark.parametrize("is_retaken", [True, False])
def test_a_choice_leaves_alternates_that_a_copy_need_not_render(machine, is_retaken):
    home = machine()
    home.render(text="id,text\na,Hey.\n", takes=3)
    before = home.files()
    home.retake("a", direction="slow") if is_retaken else choose(home.db, home.job, 3)
    home.export(takes=3)
    changed = {name for name in home.changed_since(before) if name.endswith(".mp3")}
    assert changed == ({"a.mp3"} if is_retaken else {"a.mp3", "a.alt3.mp3"})
    away = machine(home)
    away.render(takes=3)
    assert (away.rendered, away.changed_since(home.files())) == (0, [])


def test_after_a_pronunciation_the_jobs_alternates_are_as_the_script_directs(machine):
    home = machine()
    home.render(text="id,text\na,Hail Ysolde.\n", takes=2)
    home.retake("a", direction="slow", takes=3)
    home.export(takes=2)
    directions = [row["direction"] for row in manifest(home.out)]
    version = pronounce(home.db, home.job, "Ysolde", "Izolda")
    assert "a pronunciation in it" in version.warnings[0]
    home.render(takes=2)
    assert [row["direction"] for row in manifest(home.out)] == directions == ["slow", ""]


def test_an_older_job_is_refused_only_for_a_word_that_the_folder_says_otherwise(machine):
    home = machine()
    home.render(text="id,text\na,A nebula.\nb,Hi Sally.\n")
    for word in ("Sally", "nebula"):
        home.work(pronounce(home.db, home.job, word, "Iz").job)
    for _ in range(2):
        assert not home.export(2).faults
    with pytest.raises(ConflictError, match=r"of Sally that line b lacks in job 1\. Export job 3"):
        home.export(1)


def test_the_same_audio_keeps_its_number_in_the_manifest(machine):
    home = machine()
    home.render(text="id,text\na,One.\nb,Two.\n")
    away = machine(home)
    (away.out / "a.mp3").unlink()
    away.pitches = itertools.count(200, 40)
    away.render()
    assert column(away.db, "take") != column(home.db, "take")
    assert (away.rendered, away.files()) == (1, home.files())


def test_a_lost_record_is_asked_for(home):
    (home.out / RECORD).write_text("")
    with pytest.raises(InputError, match=f"restore its {RECORD}"):
        home.export()


def test_a_copy_gets_clean_audio_back_by_rendering_without_reuse(machine):
    home = machine()
    home.render("book.md", BOOK, join=True)
    away = machine(home)
    away.render("book.md", BOOK.replace("poured", "hailed"), join=True)
    assert '"copies"' in (away.out / RECORD).read_text()
    takesmith.render(
        away.folder / "book.md", away.out, export=ExportOptions(join=True), reuse=False
    )
    assert '"copies"' not in (away.out / RECORD).read_text()


def speaking(machine):
    """Let it render in earnest, with a model that follows its seeds."""
    env = Environment(machine.folder.parent, machine.url)
    runtime = Runtime(env.home / "cache")

    def work(job):
        worker = Worker(env, machine.db, runtime, replace(WORKER, job_id=job))
        worker.renderer = fake_renderer(runtime)
        while worker.step():
            pass

    machine.work = work
    return machine


def checksums(machine, name):
    (said,) = column(machine.db, "sentences", job=machine.job, line=name, ships=True)
    return [sentence["checksum"] for sentence in said]


@pytest.mark.parametrize("renders_first", [False, True])
@pytest.mark.parametrize("added", ["", "A new start.\n\n"])
def test_an_edit_in_a_copy_keeps_a_retaken_sentence(machine, added, renders_first):
    home, text = speaking(machine()), "One red fox ran home. Two owls flew. A grey cat sat.\n"
    home.render("tale.txt", text)
    (name,) = column(home.db, "line")
    home.retake(name, sentence=2, direction="whisper")
    approve(home.db, home.job, {name: None})
    home.render("tale.txt")
    before, away = checksums(home, name), speaking(machine(home))
    if renders_first:
        away.render("tale.txt")
    away.render("tale.txt", added + text.replace("grey", "black"))
    name = max(column(away.db, "line", job=away.job))
    assert checksums(away, name)[:2] == before[:2]
    (take,) = (take for take in line_detail(away.db, away.job, name).takes if take.ships)
    assert [sentence.approved for sentence in take.sentences] == [True, True, False]
