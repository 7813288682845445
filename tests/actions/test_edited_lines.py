"""Which earlier takes an edited line comes from, and which it has nothing to do with."""

import pytest

from takesmith.actions.choices import Retake, approve, retake
from takesmith.actions.submit import Submission, submit
from takesmith.choices import ancestry
from takesmith.db.orders import Request
from takesmith.engine.line import Line
from tests.actions.test_sentences import ONE, TEXT, THREE, TWO, Studio, changed
from tests.queueing import column

STAYS = "This line stays as it is."


def direction(studio, name):
    return studio.shipping(name)[1].settings["direction"]


@pytest.mark.parametrize("shared", ["Yes.", "Welcome to my little shop."])
def test_lines_that_share_a_sentence_each_keep_their_own_take(env, db, shared):
    studio = Studio(env, db)
    studio.render(*(f"{shared} {rest}" for rest in (ONE, TWO, THREE)))
    studio.retake("1", direction="whisper")
    studio.retake("2", direction="fast")
    before = [studio.sentences(name)[shared] for name in "123"]
    studio.render(*(f"{shared} Then {rest}" for rest in (ONE, TWO, THREE)))
    assert [direction(studio, name) for name in "123"] == ["whisper", "fast", None]
    assert [studio.sentences(name)[shared] for name in "123"] == before


@pytest.mark.parametrize("is_long_gone", [False, True])
def test_a_stock_phrase_does_not_pass_a_choice_to_a_line_elsewhere(env, db, is_long_gone):
    studio = Studio(env, db)
    studio.render("No.", STAYS)
    studio.retake("1", direction="shout")
    if is_long_gone:
        studio.render(STAYS)
    studio.render(STAYS, f"No. {TEXT}")
    assert direction(studio, "2") is None


def test_a_brief_sentence_keeps_its_take_when_it_is_split_off_or_joined(env, db):
    studio = Studio(env, db)
    studio.render(STAYS, f"{ONE} No.")
    studio.retake("2", direction="shout")
    before = studio.sentences("2")
    assert studio.render(STAYS, ONE, "No.") == []
    assert studio.render(STAYS, f"No. {ONE}") == []
    assert studio.sentences("2") == before


def test_an_edit_keeps_the_approved_take_while_a_retake_of_the_whole_line_waits(env, db):
    studio = Studio(env, db)
    studio.render(TEXT)
    approve(db, studio.job, {"1": None})
    before = studio.sentences()
    retake(db, studio.job, ["1"])
    studio.render(TEXT.replace("Five", "Six"))
    assert changed(before, studio.sentences()) == [TWO.replace("Five", "Six")]


def test_another_voice_is_levelled_while_a_retake_of_another_sentence_waits(env, db):
    studio = Studio(env, db)
    studio.render(TEXT)
    retake(db, studio.job, ["1"], how=Retake(sentence=1))
    studio.retake(sentence=3, voice="en_US-john-medium")
    (settings,) = column(db, "settings", job=studio.job, ships=True)
    assert settings["sentences"][2]["level_db"] is not None


def test_lines_with_a_common_sentence_are_not_each_compared_with_all(env, db, monkeypatch):
    studio, compared, is_akin = Studio(env, db), [], ancestry.is_akin
    texts = [f"Good day to you. {a}{b} left." for a in "BDFGK" for b in ("ab", "od", "um", "en")]
    studio.render(*texts)
    monkeypatch.setattr(ancestry, "is_akin", lambda *given: compared.append(1) or is_akin(*given))
    assert len(studio.render(*(text.replace("left", "came") for text in texts))) == len(texts)
    assert len(compared) <= 5 * len(texts)


def test_lines_that_still_wait_are_not_read_again_for_the_edit_of_another(env, db, monkeypatch):
    studio, read, speech = Studio(env, db), [], Line.speech
    studio.render(TEXT)
    studio.work = list
    studio.render(TEXT, STAYS)
    monkeypatch.setattr(Line, "speech", lambda line: read.append(line.text) or speech(line))
    studio.render(f"{TEXT} More.", STAYS)
    assert f"{TEXT} More." in read and STAYS not in read


@pytest.mark.parametrize("options", [{"takes": 3}, {"reuse": False}])
def test_a_retaken_sentence_outlasts_two_edits_that_wait_together(env, db, options):
    studio = Studio(env, db)
    studio.render(TEXT)
    studio.retake(sentence=2, direction="whisper")
    before = studio.sentences()
    for text in (f"{TEXT} More.", f"{TEXT} Less."):
        requests = [Request(Line(id="1", text=text), studio.settings)]
        studio.job = submit(db, Submission(requests, name="book", **options)).job_id
    studio.work()
    assert changed(before, studio.sentences()) == ["Less."]


def test_a_chapter_that_is_rendered_later_keeps_its_retaken_sentence(env, db):
    studio = Studio(env, db)
    studio.render(STAYS, TEXT)
    studio.retake("2", sentence=2, direction="whisper")
    before = studio.sentences("2")
    whole = [Line(id="1", text=STAYS), Line(id="2", text=f"{TEXT} More.")]
    for line in whole:
        chapter = Submission([Request(line, studio.settings)], name="book", whole=whole)
        studio.job = submit(db, chapter).job_id
    assert studio.work() == changed(before, studio.sentences("2")) == ["More."]


def test_a_new_line_of_the_same_pattern_takes_nothing_from_an_old_version_of_another(env, db):
    studio = Studio(env, db)
    studio.render(f"{ONE} {TWO}")
    studio.retake(direction="whisper")
    studio.render(f"{ONE} {THREE}")
    studio.render(f"{ONE} {THREE}", f"{ONE} {STAYS}")
    assert [direction(studio, name) for name in "12"] == ["whisper", None]
