"""Edits, pronunciations and retakes say only the sentences that they touch."""

import random
from dataclasses import dataclass, field, replace
from types import SimpleNamespace

import numpy as np
import pytest

from takesmith.actions.choices import Retake, approve, retake
from takesmith.actions.doubts import accept, doubts, recurring
from takesmith.actions.flags import flagged_lines
from takesmith.actions.pronouncing import pronounce, try_pronunciation
from takesmith.actions.review import line_detail
from takesmith.actions.submit import Submission, submit
from takesmith.db import cleanup, leases
from takesmith.db.choices import faults
from takesmith.db.clips import store_clips
from takesmith.db.jobs import NotFoundError
from takesmith.db.orders import Request, to_order
from takesmith.db.tables import takes
from takesmith.db.takes import read_audio
from takesmith.engine.assembly import plan_runs
from takesmith.engine.audio import from_pcm
from takesmith.engine.audio.levels import speech_level
from takesmith.engine.line import Line
from takesmith.engine.models.protocol import Utterance, WholeTakeModel
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.engine.take import Flaw, TakeSentence
from takesmith.errors import InputError
from takesmith.worker.worker import Worker
from tests.doubles import RATE, fake_renderer, speak
from tests.queueing import WORKER, column

ONE, TWO, THREE = "One red fox ran home.", "Five blue owls flew away.", "A grey cat sat."
TEXT = f"{ONE} {TWO} {THREE}"
MODELS = pytest.mark.parametrize("model", ["piper", "server"])  # by sentence, and by passage


@dataclass(eq=False)
class Moody(WholeTakeModel):
    """Never gives the same samples twice, so only what was really kept can be equal."""

    slips: dict = field(default_factory=dict)  # what it says in place of a word
    said: list = field(default_factory=list)
    sample_rate = RATE

    def say(self, order, draw):
        text = order.speech.spoken
        self.said.append(text)
        for word, slip in self.slips.items():
            text = text.replace(word, slip)
        text = "  " + text.replace(". ", ".    ") + "  "
        gain = 0.03 if "john" in order.settings.voice else 0.1
        rng = np.random.default_rng(len(self.said))
        return Utterance(speak(text, gain * rng.uniform(0.9, 1.1, len(text.encode()))))


class Steady(Moody):
    """Gives the same samples for the same words."""

    def say(self, order, draw):
        self.said.clear()
        return super().say(order, draw)


class Studio:
    def __init__(self, env, db, model="piper", **slips):
        self.db, self.model = db, Moody(slips)
        self.settings = Settings(model=model, method="single", profile="none")
        runtime = Runtime(env.home / "cache")
        self.worker = Worker(env, db, runtime, replace(WORKER, models=[model]))
        self.worker.renderer = fake_renderer(runtime, self.model)

    def work(self):
        """Returns what the model was asked to say."""
        before = len(self.model.said)
        while self.worker.step():
            pass
        return self.model.said[before:]

    def render(self, *texts, **fields):
        lines = [Line(id=str(n), text=text, **fields) for n, text in enumerate(texts, 1)]
        requests = [Request(line, self.settings) for line in lines]
        submitted = submit(self.db, Submission(requests, name="book", resume=True))
        self.job, self.warnings = submitted.job_id, submitted.warnings
        return self.work()

    def retake(self, name="1", **how):
        retake(self.db, self.job, [name], how=Retake(**how))
        return self.work()

    def shipping(self, name="1"):
        detail = line_detail(self.db, self.job, name)
        return detail.line.text, next(take for take in detail.takes if take.ships)

    def sentences(self, name="1"):
        """Each sentence's text, with its samples less the silence around them."""
        text, take = self.shipping(name)
        pcm, rate = read_audio(self.db, take.take)
        own = (pcm[round(s.start_s * rate) : round(s.end_s * rate)] for s in take.sentences)
        texts = (text[s.start : s.end + 1] for s in take.sentences)
        return {t: np.trim_zeros(p).tobytes() for t, p in zip(texts, own, strict=True)}


def changed(before, after):
    return [text for text, samples in after.items() if before.get(text) != samples]


@MODELS
@pytest.mark.parametrize("seed", range(3))
def test_after_any_edit_each_untouched_sentence_has_the_same_samples(env, db, model, seed):
    studio, rng = Studio(env, db, model), random.Random(seed)
    fresh = (f"Sentence {a}{b} stands here." for a in "bdfgkmnprst" for b in ("ab", "od", "um"))
    book = [[next(fresh) for _ in range(3)] for _ in range(2)]

    def heard():
        names = range(1, len(book) + 1)
        return {text: pcm for name in names for text, pcm in studio.sentences(str(name)).items()}

    studio.render(*map(" ".join, book))
    for _ in range(10):
        at = rng.randrange(len(book))
        paragraph, name = book[at], str(at + 1)
        place = rng.randrange(len(paragraph))
        match rng.choice(["nothing", "approve", "retake", "retake one"]):
            case "approve":
                approve(db, studio.job, {name: None})
            case "retake":
                studio.retake(name, direction="slow")
            case "retake one":
                studio.retake(name, sentence=place + 1)
        before = heard()
        match rng.choice(["change", "insert", "remove", "move", "split", "join", "add"]):
            case "change" if len(paragraph) > 1:
                paragraph[place] = next(fresh)
            case "remove" if len(paragraph) > 1:
                del paragraph[place]
            case "move":
                rng.shuffle(paragraph)
            case "split" if place:
                book[at : at + 1] = paragraph[:place], paragraph[place:]
            case "join" if at:
                book[at - 1] += book.pop(at)
            case "add":
                book.insert(at, [next(fresh)])
            case _:
                paragraph.insert(place, next(fresh))
        said = studio.render(*map(" ".join, book))
        new = [sentence for paragraph in book for sentence in paragraph if sentence not in before]
        assert changed(before, heard()) == said == new
        assert set(column(db, "wer", job=studio.job, ships=True)) == {0}


def test_a_mended_take_is_the_one_that_a_first_render_gives(env, db):
    edited = TEXT.replace("Five", "Six")
    studio = Studio(env, db)
    studio.worker.renderer = fake_renderer(studio.worker.runtime)  # which follows its seed
    studio.render(TEXT)
    studio.render(edited)
    first = submit(
        db, Submission([Request(Line(id="1", text=edited), studio.settings)], reuse=False)
    )
    studio.work()
    for name in ("pcm_sha256", "hypothesis", "word_times", "sentences", "wer", "reward"):
        assert column(db, name, job=studio.job) == column(db, name, job=first.job_id)


@MODELS
def test_one_sentence_is_retaken_in_another_voice_at_the_same_level(env, db, model):
    studio = Studio(env, db, model)
    studio.render(TEXT)
    before = studio.sentences()
    assert studio.retake(sentence=2, voice="en_US-john-medium") == [TWO]
    after = studio.sentences()
    assert changed(before, after) == [TWO]
    level = [speech_level(from_pcm(np.frombuffer(pcm, np.int16)), RATE) for pcm in after.values()]
    assert max(level) - min(level) < 0.5
    assert "john" not in studio.shipping()[1].settings["voice"]  # the line's own voice stays


def test_a_sentence_keeps_its_direction_through_a_new_pronunciation(env, db):
    studio = Studio(env, db)
    studio.render(TEXT)
    studio.retake(sentence=2, direction="whisper")
    before = studio.sentences()
    try_pronunciation(db, studio.job, "1", "owls", "owlz", 0)
    assert studio.work() == ["Five blue owlz flew away."]
    studio.job = pronounce(db, studio.job, "owls", "owlz").job
    assert studio.work() == []  # the take that was tried is the one that ships
    assert changed(before, studio.sentences()) == [TWO]
    (settings,) = column(db, "settings", job=studio.job, ships=True)
    directions = [plan["how"]["take_direction"] for plan in settings["sentences"]]
    assert directions == [None, "whisper", None]
    studio.job = pronounce(db, studio.job, "owls", None).job
    assert (studio.work(), studio.sentences()) == ([], before)


def test_retakes_of_two_sentences_that_wait_together_both_ship(env, db):
    studio = Studio(env, db)
    studio.render(TEXT)
    before = studio.sentences()
    retake(db, studio.job, ["1"], how=Retake(sentence=1))
    studio.retake(sentence=3)
    assert changed(before, studio.sentences()) == [ONE, THREE]


@MODELS
def test_flagged_retakes_only_the_flagged_sentences(env, db, model):
    studio = Studio(env, db, model, owls="bats")
    studio.render(TEXT)
    before = studio.sentences()
    (place,) = doubts(db, studio.job)
    assert (place.line, place.word, place.heard, place.sentence) == ("1", "owls", "bats", 2)
    pcm, rate = read_audio(db, place.take)
    assert len(np.trim_zeros(pcm[round(place.start_s * rate) : round(place.end_s * rate)])) > 2500
    studio.model.slips = {}
    retake(db, studio.job, [], flagged=True)
    assert studio.work() == changed(before, studio.sentences()) == [TWO]
    assert doubts(db, studio.job) == []


def test_only_the_changed_sentence_of_an_approved_line_needs_hearing(env, db):
    studio = Studio(env, db, fox="dog", Six="Ten")
    studio.render(TEXT)
    approve(db, studio.job, {"1": None})
    studio.render(TEXT.replace("Five", "Six"))
    assert studio.warnings == ["Line 1 keeps the take that you approved, except for sentence 2"]
    assert [place.word for place in doubts(db, studio.job)] == ["Six"]
    take = studio.shipping()[1]
    assert (take.approved, [each.approved for each in take.sentences]) == (
        False,
        [True, False, True],
    )


def test_a_worse_sentence_does_not_replace_one_of_an_approved_line(env, db):
    studio = Studio(env, db, fox="dog", cat="pig")
    studio.render(TEXT)
    approve(db, studio.job, {"1": None})
    before, studio.model.slips = studio.sentences(), {"owls": "bats"}
    studio.retake(sentence=2)
    assert studio.sentences() == before


def test_a_new_direction_keeps_no_sentence(env, db):
    studio = Studio(env, db)
    studio.render(TEXT)
    studio.retake(direction="fast")
    assert studio.render(TEXT, direction="slow") == [ONE, TWO, THREE]
    assert "no longer applies" in studio.warnings[0]


def test_a_mended_take_is_made_again_from_its_seeds_if_its_audio_is_deleted(env, db):
    studio = Studio(env, db)
    studio.worker.renderer = fake_renderer(studio.worker.runtime)
    studio.render(TEXT)
    studio.retake(sentence=2, voice="en_US-john-medium")
    before = studio.sentences()
    cleanup.delete_job(db, studio.job)
    studio.render(TEXT)
    assert studio.sentences() == before


def forget_where_sentences_lie(db):
    """As for takes that were read back from an exported file."""
    with db.write() as connection:
        for take in connection.execute(takes.select()).all():
            said = [sentence | {"start": 0, "stop": 0} for sentence in take.sentences]
            connection.execute(takes.update().filter_by(id=take.id).values(sentences=said))


def test_a_sentence_that_cannot_be_kept_is_said_again_from_its_own_clip(env, db):
    studio, voice = Studio(env, db, "server"), "clip:" + "a" * 64
    store_clips(db, [(voice, "a.wav", b"the clip")])
    studio.render(TEXT)
    studio.retake(sentence=2, voice=voice)
    forget_where_sentences_lie(db)
    retake(db, studio.job, ["1"], how=Retake(sentence=3))
    order = to_order(db, leases.claim_next(db, studio.worker.claimant))
    assert [run.order.clip for run in plan_runs(order)] == [None, b"the clip", None]


def test_a_worse_sentence_does_not_replace_one_of_a_take_that_was_read_back(env, db):
    studio = Studio(env, db)
    studio.worker.renderer = fake_renderer(studio.worker.runtime, Steady(slips := {"fox": "dog"}))
    studio.render(TEXT)
    forget_where_sentences_lie(db)
    slips["owls"] = "bats"
    studio.retake(sentence=2)
    assert [place.word for place in doubts(db, studio.job)] == ["fox"]


def test_a_fault_where_a_new_sentence_meets_a_kept_one_counts_against_the_retake():
    def take(checksum, *flaws):
        said = [TakeSentence("a", checksum, 0, 100), TakeSentence("b", "kept", 100, 200)]
        places = {"mismatches": [], "flaws": list(map(vars, flaws)), "flags": "sound"}
        rest = {"sample_rate": 100, "audio_s": 2, "overrun": False}
        return SimpleNamespace(sentences=list(map(vars, said)), **places, **rest)

    click = Flaw("click", 1.5, 1.6)
    new, old = faults(take("new", Flaw("cut-off", 0.8, 1), click), take("old", click))
    assert (new.errors, old.errors) == (1, 0)


@pytest.mark.parametrize("stored", [None, []])  # in its own database, and read back from a file
def test_a_flagged_take_from_before_doubts_still_has_its_places(env, db, stored):
    studio = Studio(env, db, owls="bats")
    studio.render(TEXT)
    with db.write() as connection:
        connection.execute(takes.update().values(mismatches=stored, flaws=stored, sentences=stored))
    assert [(place.word, place.sentence) for place in doubts(db, studio.job)] == [("owls", None)]
    before = studio.shipping()[1].take
    studio.retake()
    assert studio.shipping()[1].take != before  # since it is no worse


def test_a_line_with_a_set_length_is_retaken_whole(env, db):
    studio = Studio(env, db)
    studio.render(TEXT, cue_start_s=0, cue_end_s=9)
    with pytest.raises(InputError, match="said in one piece"):
        studio.retake(sentence=2)
    assert studio.retake() == [TEXT]


def test_a_sentence_that_the_line_lacks_is_refused(env, db):
    studio = Studio(env, db)
    studio.render(TEXT, "Another line.")
    with pytest.raises(InputError, match="Line 1 has only 3 sentences"):
        studio.retake(sentence=4)
    with pytest.raises(InputError, match="one line at a time"):
        retake(db, studio.job, ["1", "2"], how=Retake(sentence=1))


def test_a_word_is_accepted_once_for_all_its_places_unless_it_is_missing(env, db):
    studio = Studio(env, db, **{"Ahab ran": "ran", "Ahab": "Bell", "cat": "pig"})
    book = "Call Ahab now.", "That is Ahab's boat.", "Then Ahab ran.", "Ahab has a cat."
    studio.render(*book)
    assert recurring(doubts(db, studio.job)) == {"Ahab": 3}
    accept(db, studio.job, ["Ahab"])
    left = [("3", "Ahab", ""), ("4", "cat", "pig")]
    assert sorted((p.line, p.word, p.heard) for p in doubts(db, studio.job)) == left
    assert studio.render(*book, "Ask Ahab.") == ["Ask Ahab."]
    assert [line.name for line in flagged_lines(db, studio.job)] == ["3", "4"]
    accept(db, studio.job, ["Ahab"], accepted=False)
    assert len(doubts(db, studio.job)) == 6
    with pytest.raises(NotFoundError):
        accept(db, studio.job, ["Ahab"], accepted=False)
    with pytest.raises(InputError, match="has the word Moby"):
        accept(db, studio.job, ["Moby"])


def test_a_message_never_prints_a_whole_paragraph(env, db):
    studio = Studio(env, db, owls="bats", e="o")
    studio.render(" ".join([TEXT] * 20))
    (line,) = flagged_lines(db, studio.job)
    assert len(str(line)) < 400 and str(line).endswith("more places are in doubt")


def test_quotation_marks_that_come_with_a_split_or_a_join_change_no_sentence(env, db):
    studio = Studio(env, db)
    studio.render(f'"{ONE} {TWO} But I—"', f'"{THREE}"')
    assert studio.render(f'"{ONE}"', f'"{TWO} But I—" "{THREE}"') == []


def test_a_retake_of_the_line_keeps_each_sentences_voice_until_another_is_named(env, db):
    studio = Studio(env, db)
    studio.render(TEXT)
    studio.retake(sentence=2, voice="en_US-john-medium")
    assert studio.retake(direction="slow") == [ONE, TWO, THREE]
    take = studio.shipping()[1]
    assert take.settings["direction"] == "slow"
    assert take.notes == ["sentence 2 is in the voice en_US-john-medium"]
    studio.retake(voice="en_GB-cori-high")
    assert studio.shipping()[1].notes == []


def test_an_edit_in_a_chapter_that_is_not_rendered_earns_no_warning(env, db):
    studio = Studio(env, db)
    studio.render("First.", TEXT)
    approve(db, studio.job, {"2": None})
    whole = [Line(id="1", text="First."), Line(id="2", text=TEXT.replace("Five", "Six"))]
    part = Submission([Request(whole[0], studio.settings)], name="book", whole=whole)
    assert not submit(db, part).warnings
    assert studio.render(*(line.text for line in whole)) == ["Six blue owls flew away."]
    assert studio.warnings == ["Line 2 keeps the take that you approved, except for sentence 2"]


def test_a_respelling_that_is_undone_and_made_again_keeps_the_choice_with_no_warning(env, db):
    studio = Studio(env, db)
    studio.render(f"{ONE} Monkford's owls flew away.")
    studio.retake()
    chosen = studio.sentences()
    steps = [("Monkford's", "Munk-ferd's"), ("Monkford", None), ("Monkford", "Munk-ferd")]
    for word, say in steps:
        version = pronounce(db, studio.job, word, say)
        studio.job = version.job
        studio.work()
        assert version.say == (say and "Munk-ferd")
        assert not [text for text in version.warnings if "no longer applies" in text]
        assert ONE not in changed(chosen, studio.sentences())
