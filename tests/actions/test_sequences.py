"""Random sequences of commands, checked against a model of what the user expects to ship.

The model knows which line is which, because it makes the edits. It shares no code with the
product. Each take's samples spell out its text, seed and version, so a file says what it is.
"""

import itertools
import os
import shutil
import tempfile
import zlib
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
import psycopg
import pytest
import soundfile
from hypothesis import HealthCheck, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from takesmith.actions.choices import choose, retake
from takesmith.actions.submit import Submission, submit
from takesmith.db import cleanup, leases
from takesmith.db.choices import choice_warnings
from takesmith.db.database import Database
from takesmith.db.orders import Request, to_order
from takesmith.db.results import Query, rows
from takesmith.engine import keys
from takesmith.engine.line import Line
from takesmith.export.job import export_job
from takesmith.export.options import ExportOptions
from tests.editing import single_edits
from tests.queueing import QUICK, make_take
from tests.services import EMPTY_DATABASE

EXAMPLES = int(os.environ.get("TEST_EXAMPLES", "1"))  # how many times the usual number to run
TWIN = "Yes."
SAMPLES = 400
ANY_VERSION = ExportOptions(audio="wav", replace=True)
COMMANDS = ["edit", "retake", "choose"] * 3 + [
    "render",
    "delete",
    "export",
    "kill_a_render",
    "upgrade",
]


class KilledError(Exception):
    """Stands for the death of a process, between two of its transactions."""


def die(*_):
    raise KilledError


def errors(text, seed):
    return zlib.crc32(f"{seed} {text}".encode()) % 3


def spell(text, seed, version):
    data = f"{text}|{seed}|{version}".encode().ljust(SAMPLES)
    return np.frombuffer(data, np.uint8).astype(np.int16)


def read(path):
    pcm, _ = soundfile.read(path, dtype="int16")
    assert len(pcm) == SAMPLES
    text, seed, version = pcm.astype(np.uint8).tobytes().decode().split("|")
    return text, int(seed), int(version)


@dataclass(eq=False)
class Wish:
    """A line as its author thinks of it."""

    text: str
    take: tuple[int, int] | None = None  # the seed and the version that should ship
    asked_at: int = 0  # when that take was asked for, if a retake gave it
    chosen_at: int = 0
    retakes: dict[int, int] = field(default_factory=dict)  # when each awaited seed was asked for


class Session(RuleBasedStateMachine):
    def __init__(self, make_database, has_ids):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.out = self.folder / "out"
        self.db = Database(make_database(self.folder))
        self.has_ids = has_ids
        self.clock = itertools.count(1)
        self.script = {}  # wishes by id, in order
        self.jobs = {}  # the script that each was made from
        self.job = None  # the one that the last render gave, unless it has been deleted
        self.removed = defaultdict(list)  # by text
        self.seeds = defaultdict(set)  # of retakes, by text
        self.versions = {}  # by take
        self.upgrade_to(1)

    def teardown(self):
        self.db.close()
        shutil.rmtree(self.folder)

    def upgrade_to(self, version):
        self.version, keys.ENGINE_VERSION = version, f"test {version}"

    def takes(self, job, **filters):
        filters = {name: [value] for name, value in (filters | {"job": job}).items()}
        columns = ["line", "take", "seed", "ships", "has_audio"]
        return list(rows(self.db, Query(filters, columns, every_order=True)))

    def heard(self, row):
        return row["seed"], self.versions[row["take"]]

    @initialize()
    def write_script(self):
        self.save([Wish(text) for text in ("Halt.", TWIN, TWIN, "Why?", TWIN)])
        self.render()
        for name in list(self.script)[1:3]:  # so that the equal lines can be told apart
            self.ask_for_retake(self.job, name)
            self.work(self.job)
            self.pick(self.job, self.takes(self.job, line=name)[-1])

    # With a rule for each command, most short runs of Hypothesis would leave some out altogether.
    @rule(seed=st.integers(0, 2**32))
    def run_a_command(self, seed):
        self.random = Random(f"{seed} {next(self.clock)}")
        command = self.random.choice(COMMANDS) if self.jobs else "render"
        note(command)
        getattr(self, command)()

    def any_job(self):
        return self.random.choice(list(self.jobs))

    def maybe(self):
        return self.random.random() < 0.5

    def save(self, wishes):
        """Write the script and submit it. A line that loses its choice must be named."""
        old = {wish: name for name, wish in self.script.items()}
        ids = (old.get(wish) or f"x{next(self.clock)}x" for wish in wishes)
        numbers = (f"{number:04}" for number in range(1, len(wishes) + 1))
        self.script = dict(zip(ids if self.has_ids else numbers, wishes, strict=True))
        said = " ".join(self.submit())
        for wish in old.keys() - set(wishes):
            self.removed[wish.text].append(wish)
            assert not wish.take or old[wish] in said

    def submit(self):
        lines = [Line(id=name, text=wish.text) for name, wish in self.script.items()]
        requests = [Request(line, QUICK) for line in lines]
        submitted = submit(self.db, Submission(requests, name="/scripts/scene.txt", resume=True))
        self.job = submitted.job_id
        self.jobs[self.job] = self.script
        return submitted.warnings

    def edit(self):
        """Change, insert, remove or move a line."""
        wishes = list(self.script.values())
        explanations = defaultdict(list)
        for edited in single_edits([w.text for w in wishes], [TWIN, f"Line {next(self.clock)}."]):
            explanations[tuple(text for _, text in edited)].append(edited)
        # With no ids, nobody can tell which of two equal neighbours was removed, say.
        clear = (found for found in explanations.values() if self.has_ids or len(found) == 1)
        edited = self.random.choice([found[0] for found in clear])
        self.save([self.write(text) if i is None else wishes[i] for i, text in edited])
        if self.maybe():
            self.work(self.job)

    def write(self, text):
        """Typing a removed line again undoes its removal."""
        return self.removed[text].pop() if self.removed[text] else Wish(text)

    def render(self):
        self.submit()
        self.work(self.job)

    def upgrade(self):
        self.upgrade_to(self.version + 1)

    def retake(self):
        job = self.any_job()
        name = self.random.choice(list(self.jobs[job]))
        self.ask_for_retake(job, name)
        if self.maybe() and (playable := self.takes(job, line=name, has_audio=True)):
            self.pick(job, playable[0])
        if self.maybe():
            self.work(job)

    def ask_for_retake(self, job, name):
        wish = self.jobs[job][name]
        [shipping] = self.takes(job, line=name, ships=True)
        retake(self.db, job, [name])
        seed = self.takes(job, line=name)[-1]["seed"]
        assert seed not in {0, *self.seeds[wish.text]}
        self.seeds[wish.text].add(seed)
        wish.retakes[seed] = next(self.clock)
        if not wish.take and shipping["has_audio"]:
            wish.take = self.heard(shipping)

    def choose(self):
        job = self.any_job()
        if playable := self.takes(job, has_audio=True):
            self.pick(job, self.random.choice(playable))

    def pick(self, job, row):
        choose(self.db, job, row["take"], row["line"])
        wish = self.jobs[job][row["line"]]
        wish.take, wish.asked_at, wish.chosen_at = self.heard(row), 0, next(self.clock)

    def kill_a_render(self):
        job = self.any_job()
        self.work(job, self.random.randrange(3))
        if claim := leases.claim_next(self.db, leases.Claimant("killed", [], 60, job)):
            leases.hand_back(self.db, leases.is_held(claim))

    def work(self, job, orders=1000):
        worker = leases.Claimant("worker", [], 60, job)
        for _ in range(orders):
            if not (claim := leases.claim_next(self.db, worker)):
                return
            wish, seed = self.jobs[job][claim.name], claim.body["seed"]
            [rival] = self.takes(job, line=claim.name, ships=True)
            if not leases.finish_by_reuse(self.db, claim):
                take = make_take(errors(wish.text, seed), pcm=spell(wish.text, seed, self.version))
                leases.finish(self.db, claim, take, keys.take_key(to_order(self.db, claim)))
            [row] = self.takes(job, order=claim.id)
            self.versions.setdefault(row["take"], self.version)
            if seed in wish.retakes:
                self.weigh(wish, row, rival)
            elif wish.take and row["ships"] and self.heard(row) != wish.take:
                assert f"Line {claim.name}:" in " ".join(choice_warnings(self.db, job))
                assert seed == wish.take[0]
                wish.take = self.heard(row)

    def weigh(self, wish, new, rival):
        """A retake ships unless the user has chosen since, or the take in place is better."""
        asked_at = wish.retakes.pop(new["seed"])
        ours = errors(wish.text, new["seed"]), -asked_at
        theirs = errors(wish.text, rival["seed"]), -wish.asked_at
        if wish.chosen_at < asked_at and (not rival["has_audio"] or ours < theirs):
            wish.take, wish.asked_at = self.heard(new), asked_at

    def delete(self):
        job, keep_scores = self.any_job(), self.maybe()
        delete = cleanup.drop_audio if keep_scores else cleanup.delete_job
        if self.maybe() and any(row["take"] for row in self.takes(job)):
            with patch.object(cleanup, "shrink", die), suppress(KilledError):
                delete(self.db, job)
            # If other jobs hold all its takes, it is gone before there is any space to give back.
            if self.takes(job):
                self.check_export(job)
        if self.takes(job):
            delete(self.db, job)
        if not keep_scores:
            del self.jobs[job]
            self.job = None if job == self.job else self.job

    def export(self):
        job = self.any_job()
        if self.maybe():
            with suppress(KilledError):
                export_job(self.db, job, self.out, ANY_VERSION, die)
        else:
            self.check_export(job)

    @invariant()
    def the_folder_holds_what_the_user_decided(self):
        for path in self.out.glob("*.wav"):
            read(path)
        if self.job:
            self.check_export(self.job)

    def check_export(self, job):
        summary = export_job(self.db, job, self.out, ANY_VERSION)
        files = {path.stem: read(path) for path in self.out.glob("*.wav")}
        current = {name: said for name, said in files.items() if f"{name}.wav" not in summary.stale}
        assert len(current) >= summary.states["done"]
        for name, (text, seed, version) in current.items():
            wish = self.jobs[job][name]
            assert text == wish.text
            assert (seed, version) == (wish.take or (0, version))


def run_sequences(start, kind, examples, request):
    """`start` makes the state machine, given a function that makes an empty database at a path."""
    template = request.getfixturevalue("migrated_sqlite" if kind == "sqlite" else "postgres_url")

    def make_database(path):
        if kind == "sqlite":
            return f"sqlite:///{shutil.copy(template, path)}"
        with psycopg.connect(template) as connection:
            connection.execute(EMPTY_DATABASE)
        return template

    how = settings(
        max_examples=examples * EXAMPLES,
        stateful_step_count=25,
        suppress_health_check=list(HealthCheck),
        phases=["generate"],  # every step is random, so there is nothing to shrink
    )
    run_state_machine_as_test(lambda: start(make_database), settings=how)


@pytest.mark.parametrize(("kind", "examples"), [("sqlite", 6), ("postgresql", 2)])
@pytest.mark.parametrize("has_ids", [True, False])
def test_the_take_that_the_user_decided_on_ships(kind, examples, has_ids, request, monkeypatch):
    monkeypatch.setattr(keys, "ENGINE_VERSION", keys.ENGINE_VERSION)  # to be put back
    run_sequences(lambda make_database: Session(make_database, has_ids), kind, examples, request)
