"""A sentence on each core."""

import threading
import weakref
from dataclasses import dataclass, field, replace

import numpy as np
import pytest

from takesmith.actions.submit import Submission, submit
from takesmith.db import leases
from takesmith.db import orders as stored_orders
from takesmith.db.jobs import cancel, get_job, retry
from takesmith.db.orders import Request
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import LINES_A_CORE, Renderer, Watch
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import SentencePlan, Settings
from takesmith.errors import TakesmithError
from takesmith.worker.upkeep import HeldClaims, LeaseLostError
from takesmith.worker.worker import Worker
from tests.doubles import RATE, FakeModel, ReadyModels, fake_renderer
from tests.queueing import WORKER, column, enqueue, numbered

TEXT = "One red fox ran. Two owls flew. [pause 1s] A cat sat. No. No."
SETTINGS = Settings(method="retry", profile="none")


@dataclass(eq=False)
class Watched(FakeModel):
    hook: object = lambda text: None
    threads: set = field(default_factory=set)

    def say(self, order, draw):
        self.threads.add(threading.current_thread())
        self.hook(order.speech.spoken)
        return super().say(order, draw)


def spreading(folder, model):
    runtime = Runtime(folder, threads=2)
    models = ReadyModels(runtime, model)
    models.one_thread = ReadyModels(replace(runtime, threads=1), model)
    return Renderer(runtime, models)


def order(text=TEXT, settings=SETTINGS):
    return resolve(Line(id="a", text=text), settings)


def test_the_sentences_of_one_line_are_said_at_the_same_time(tmp_path):
    both = threading.Barrier(2, timeout=30)
    take = spreading(tmp_path, Watched(hook=lambda _: both.wait())).render(order("Go now. Stay."))
    assert take.scores.hypothesis == "Go now. Stay."


def test_a_take_and_its_commits_are_the_same_on_any_number_of_cores(tmp_path):
    heard = []
    watches = [Watch(on_commit=lambda pcm, _: heard.append(pcm)), Watch()]
    orders = [order("[pause 0.2s] " + TEXT), order("Alone.")]
    spread = dict(spreading(tmp_path, Watched(slip=0.2)).render_many(orders, watches))
    for index, each in enumerate(orders):
        alone = fake_renderer(Runtime(tmp_path), FakeModel(slip=0.2)).render(each)
        for name in ("pcm_sha256", "scores", "steps", "sentences"):
            assert getattr(spread[index], name) == getattr(alone, name)
    assert np.array_equal(np.concatenate(heard), spread[0].pcm)
    assert len({sentence.checksum for sentence in spread[0].sentences}) == 5  # "No." twice over


def test_a_line_that_is_awaited_has_all_the_cores_for_its_start(tmp_path):
    renderer, live = spreading(tmp_path, Watched()), Settings(method="winner")
    assert not renderer.spreads([order(settings=live)], is_live=True)
    assert not renderer.spreads([order("One sentence.")], is_live=False)
    assert renderer.spreads([order(settings=live)], is_live=False)


def test_a_sentence_whose_own_models_cannot_serve_threads_gets_no_core(tmp_path):
    threads, line = {}, order("Go now. Stay. Run.")
    model = Watched(hook=lambda text: threads.update({text: threading.current_thread()}))
    hows = None, {"exhaustive": True}, None
    plans = [SentencePlan(wording=w, how=how) for w, how in zip(line.wordings, hows, strict=True)]
    mended = replace(line, settings=line.settings.model_copy(update={"sentences": tuple(plans)}))
    assert spreading(tmp_path, model).render(mended).scores.hypothesis == "Go now. Stay. Run."
    assert [text for text in threads if threads[text] is threading.current_thread()] == ["Stay."]


def test_a_sentence_that_fails_fails_its_own_line_alone(tmp_path):
    def refuse(text):
        if text == "Two owls flew.":
            raise TakesmithError("no owls")

    found = dict(spreading(tmp_path, Watched(hook=refuse)).render_many([order(), order("Fine.")]))
    assert (str(found[0]), found[1].scores.wer) == ("no owls", 0)


@pytest.fixture
def worker(env, db):
    return Worker(env, db, Runtime(env.home / "cache", threads=2), WORKER)


def test_a_worker_replaces_each_line_as_it_ends(worker, db, tmp_path):
    worker.renderer = spreading(tmp_path, model := Watched())
    enqueue(db, numbered(20) * 2, SETTINGS)
    assert worker.step()
    assert len(set(column(db, "take")) - {None}) == 20
    while worker.step():
        pass
    assert len(set(column(db, "take"))) == 20  # equal lines share a take
    assert threading.current_thread() not in model.threads


@pytest.mark.parametrize(("turn_s", "rendered"), [(0, 2 * LINES_A_CORE), (600, 20)])
def test_a_study_keeps_the_cores_busy_until_its_turn_ends(
    worker, db, tmp_path, monkeypatch, turn_s, rendered
):
    monkeypatch.setattr("takesmith.worker.worker.TIMED_TOP_UP_S", turn_s)
    worker.renderer = spreading(tmp_path, Watched())
    lines = [Line(id=str(at), text=text) for at, text in enumerate(numbered(20))]
    submit(db, Submission([Request(line, SETTINGS, setting="one") for line in lines]))
    assert worker.step()
    assert len(set(column(db, "take")) - {None}) == rendered


def test_a_long_step_lets_go_of_the_takes_that_it_has_mended(worker, db, tmp_path, monkeypatch):
    worker.renderer = spreading(tmp_path, Watched())
    texts = [f"Good day to you. Go {a}{b}." for a in "bdfgk" for b in ("ab", "od", "um", "en")]
    enqueue(db, texts, SETTINGS, name="book")
    worker.step()
    read, held, read_earlier = [], [], stored_orders.read_earlier

    def counting(*given):
        held.append(sum(take() is not None for take in read))
        read.append(weakref.ref(take := read_earlier(*given)))
        return take

    monkeypatch.setattr(stored_orders, "read_earlier", counting)
    enqueue(db, [text.replace("Go ", "See ") for text in texts], SETTINGS, name="book")
    worker.step()
    assert len(held) == len(texts) and max(held) <= 15


def test_a_listener_hears_a_sentence_in_another_voice_at_the_rate_of_its_line(tmp_path):
    model, heard = Watched(), []
    model.rate_for = lambda each: RATE // (2 if "john" in each.settings.voice else 1)
    first, *others = (SentencePlan(wording=wording) for wording in order().wordings)
    plans = first.model_copy(update={"how": {"voice": "en_US-john-medium"}}), *others
    settings = Settings(method="single", profile="none", recogniser="none", sentences=plans)
    watch = Watch(on_commit=lambda pcm, _: heard.append(pcm))
    take = spreading(tmp_path, model).render(order(settings=settings), watch)
    assert np.array_equal(np.concatenate(heard), take.pcm)


def test_an_urgent_line_waits_only_for_those_in_hand(worker, db, tmp_path):
    once = iter([lambda: enqueue(db, ["Urgent."], SETTINGS, priority=5)])
    worker.renderer = spreading(tmp_path, Watched(hook=lambda _: next(once, int)()))
    job_id = enqueue(db, numbered(60), SETTINGS)
    worker.step()
    assert get_job(db, job_id).unfinished > 30
    worker.step()
    assert column(db, "state", text="Urgent.") == ["done"]


@pytest.mark.parametrize("is_dropped", [False, True])
def test_an_order_that_is_cancelled_and_retried_within_a_step_is_held_afresh(db, is_dropped):
    job_id, held = enqueue(db, ["Again."], SETTINGS), HeldClaims(db, WORKER.lease_s)
    held.add(old := leases.claim_next(db, WORKER))
    cancel(db, job_id)
    held.renew()
    if is_dropped:
        held.drop(old)
    retry(db, job_id)
    held.add(new := leases.claim_next(db, WORKER))
    held.check(new)
    if not is_dropped:
        with pytest.raises(LeaseLostError):
            held.check(old)
        held.drop(old)
    assert list(held.claims.values()) == [new]
