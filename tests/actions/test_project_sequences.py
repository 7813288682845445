"""Random sequences of work on a whole project, checked against what its user expects to ship.

`test_sequences.py` covers edits, queues and deletions. This adds what happens around them:
pronunciations, corrections, approvals, alternates, chapters, other settings, older jobs and other
machines. No two machines render alike, and each take's samples spell out how it was made.
"""

import itertools
import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import pytest
import soundfile
from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

import takesmith
from takesmith.actions.choices import Retake, approve, choose, retake
from takesmith.actions.correcting import correct
from takesmith.actions.pronouncing import pronounce
from takesmith.db import leases
from takesmith.db.database import Database
from takesmith.db.jobs import list_jobs
from takesmith.db.orders import to_order
from takesmith.db.results import Query, rows
from takesmith.db.takes import read_audio
from takesmith.environment import Environment
from tests.actions.test_sequences import SAMPLES, run_sequences
from tests.exporting import run
from tests.queueing import make_take

WORD = "Ysolde"
TEXTS = {"a": f"Hail {WORD}.", "b": "Yes.", "c": f"{WORD} waits.", "d": "Yes."}
CHAPTERS = {"a": "One", "b": "One", "c": "Two", "d": "Two"}
COMMANDS = [
    *("render", "retake", "choose", "approve", "pronounce", "correct") * 2,
    *("edit", "carry", "change_settings", "render_a_chapter", "export_an_older_job", "move"),
]


class Sound(NamedTuple):
    text: str
    say: str | None
    n: int
    direction: str | None
    seed: int
    machine: int

    @property
    def asked(self):
        return self[:3]

    def pcm(self):
        return np.frombuffer(json.dumps(self).encode().ljust(SAMPLES), np.uint8).astype(np.int16)


def hear(pcm):
    return Sound(*json.loads(pcm.astype(np.uint8).tobytes()))


class Project(RuleBasedStateMachine):
    def __init__(self, make_database, monkeypatch):
        super().__init__()
        self.folder, self.db = Path(tempfile.mkdtemp()), None
        self.make_database, self.monkeypatch = make_database, monkeypatch
        monkeypatch.setattr("takesmith.worker.embedded.drain", lambda *given: self.work(given[2]))
        self.clock = itertools.count(1)
        self.texts = dict(TEXTS)  # as they should be said
        self.written = dict(TEXTS)  # as the file has them
        self.say, self.n = None, 2
        self.chosen, self.approved = {}, {}  # sounds, by a line's id and what is asked of it
        self.directed = {}  # likewise, the direction that a line kept through a pronunciation
        self.shipped = {}  # by id: what the folder held after the last render
        self.start_machine()

    def start_machine(self):
        if self.db:
            self.db.close()
        self.machine = next(self.clock)
        self.project = self.folder / f"project{self.machine}"
        self.env = Environment(self.folder, self.make_database(self.folder / f"{self.machine}.db"))
        self.monkeypatch.setenv("TAKESMITH_DB", self.env.db)
        self.db = Database(self.env.db)

    def teardown(self):
        self.db.close()
        shutil.rmtree(self.folder)

    @initialize()
    def begin(self):
        self.random = Random(0)
        self.project.mkdir()
        self.render()

    @rule(seed=st.integers(0, 2**32))
    def run_a_command(self, seed):
        self.random = Random(f"{seed} {next(self.clock)}")
        command = self.random.choice(COMMANDS)
        note(f"{command} {self.texts}")
        getattr(self, command)()

    def work(self, job):
        while claim := leases.claim_next(self.db, leases.Claimant("worker", [], 60, job)):
            if not leases.finish_by_reuse(self.db, claim):
                order = to_order(self.db, claim)
                line, how = order.line, order.settings
                said = line.text, line.pronunciations.get(WORD), how.n, line.direction
                pcm = Sound(*said, how.seed, self.machine).pcm()
                leases.finish(self.db, claim, make_take(pcm=pcm), claim.take_key)

    def wish(self, name):
        text = self.texts[name]
        return name, text, self.say if WORD in text else None, self.n

    def wishes(self):
        return {name: self.wish(name) for name in self.texts}

    def takes(self, name, **filters):
        filters = {key: [value] for key, value in filters.items()}
        query = Query({"job": [self.job], "line": [name], **filters}, ["take", "approved"])
        return list(rows(self.db, query))

    def sound(self, row):
        return hear(read_audio(self.db, row["take"])[0])

    def files(self):
        paths = (self.project / "out").glob("*.wav")
        return {path.stem: hear(soundfile.read(path, dtype="int16")[0]) for path in paths}

    def render(self, chapters=()):
        table = [f"{name},{CHAPTERS[name]},{text}\n" for name, text in self.written.items()]
        (script := self.project / "scene.csv").write_text("id,chapter,text\n" + "".join(table))
        takes = self.random.choice([1, 3])
        results = takesmith.render(
            script,
            self.project / "out",
            export=takesmith.ExportOptions(audio="wav", takes=takes),
            reading={"chapters": chapters},
            method="winner",
            n=self.n,
        )
        self.job, self.names = results[0].job, [result.line for result in results]
        files = self.files()
        for name in self.names:
            self.check(name, files[name])
            alternates = [files[f"{name}.alt{number}"] for number in range(2, takes + 1)]
            assert all(sound.asked == files[name].asked for sound in alternates)

    def check(self, name, sound):
        wish, before = self.wish(name), self.shipped.get(name)
        assert sound.asked == wish[1:]
        if wish in self.directed:
            assert sound.direction == self.directed.pop(wish)
            self.chosen[wish] = sound
        elif wish in self.chosen:
            assert sound == self.chosen[wish]
        elif before and before.asked == sound.asked:
            assert sound == before
        else:
            assert (sound.direction, sound.seed) == (None, 0)
        [shipping] = self.takes(name, ships=True)
        assert shipping["approved"] == (self.approved.get(wish) == sound)
        self.shipped[name] = sound

    def render_a_chapter(self):
        self.render([self.random.choice(["1", "2"])])

    def edit(self):
        name = self.random.choice(list(self.texts))
        # No line takes over another's words, which would count as moving that line.
        texts = [TEXTS[name], f"Go {WORD} {name * 2}.", f"Line {next(self.clock)}."]
        if (text := self.random.choice(texts)) != self.written[name]:
            self.texts[name] = self.written[name] = text
        self.render()

    def correct(self):
        """Equal lines and the others take part alike. The file's own text withdraws."""
        name, before = self.random.choice(self.names), self.wishes()
        texts = [self.written[name], f"Go {WORD} {next(self.clock)}.", f"Oh {next(self.clock)}."]
        self.texts[name] = self.random.choice(texts)
        self.job = correct(self.db, self.job, [name], {"text": self.texts[name]}).job
        self.follow_decision(before)

    def carry(self):
        name = self.random.choice(list(self.texts))
        self.written[name] = self.texts[name]
        self.render()

    def change_settings(self):
        self.n = 5 - self.n
        self.render()

    def retake(self):
        name, direction = self.random.choice(self.names), self.random.choice([None, "slow"])
        retake(self.db, self.job, [name], how=Retake(direction=direction))
        self.work(self.job)
        self.chosen[self.wish(name)] = self.sound(self.takes(name)[-1])
        self.directed.pop(self.wish(name), None)

    def choose(self):
        name = self.random.choice(self.names)
        row = self.random.choice(self.takes(name))
        choose(self.db, self.job, row["take"], name)
        self.chosen[self.wish(name)] = self.sound(row)
        self.directed.pop(self.wish(name), None)

    def approve(self):
        name = self.random.choice(self.names)
        [row] = self.takes(name, ships=True)
        approve(self.db, self.job, {name: None})
        self.chosen[self.wish(name)] = self.approved[self.wish(name)] = self.sound(row)

    def pronounce(self):
        if not any(WORD in text for text in self.texts.values()):
            return
        before = self.wishes()
        self.say = self.random.choice([say for say in (None, "Iz", "Eez") if say != self.say])
        pronounce(self.db, self.job, WORD, self.say)
        self.job = list_jobs(self.db)[0].id
        self.follow_decision(before)

    def follow_decision(self, before):
        self.work(self.job)
        for name, old in before.items():
            kept = self.chosen[old].direction if old in self.chosen else self.directed.get(old)
            if kept and self.wish(name) not in self.chosen:
                self.directed.setdefault(self.wish(name), kept)

    def export_an_older_job(self):
        """Whether it is refused or not, the folder keeps the newer version."""
        self.render()
        before, job = self.files(), self.random.choice(list_jobs(self.db)).id
        run(self.env, "export", job, "--out", self.project / "out", "--audio", "wav")
        assert self.files() == before

    def move(self):
        """Only what the folder holds goes along, so choices that had lapsed stay behind."""
        self.render()
        old, current = self.project, set(map(self.wish, self.texts))
        self.start_machine()
        shutil.copytree(old, self.project)
        for decided in (self.chosen, self.approved, self.directed):
            for wish in decided.keys() - current:
                del decided[wish]
        if not any(WORD in text for text in self.texts.values()):
            self.say = None
        with suppress(FileNotFoundError):  # an alternate that is missing is made again
            (self.project / "out/a.alt2.wav").unlink()
        self.render()


@pytest.mark.parametrize(("kind", "examples"), [("sqlite", 4), ("postgresql", 1)])
def test_a_project_ships_what_its_user_decided(kind, examples, request, monkeypatch):
    run_sequences(lambda make: Project(make, monkeypatch), kind, examples, request)
