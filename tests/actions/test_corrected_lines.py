"""A corrected text or direction gives the line that the same edit in the file would."""

import csv
import io
from itertools import chain
from operator import attrgetter
from pathlib import Path
from random import Random
from unittest.mock import Mock

import pytest
from fastapi.testclient import TestClient

from takesmith.actions.carrying import corrections
from takesmith.actions.choices import approve
from takesmith.actions.correcting import correct
from takesmith.actions.pronouncing import pronounce
from takesmith.actions.review import Editable, line_detail
from takesmith.actions.scripts import script_submission
from takesmith.actions.submit import submit
from takesmith.api.app import create_app
from takesmith.db.exports import script_versions
from takesmith.db.jobs import ConflictError
from takesmith.db.orders import job_orders
from takesmith.db.tokens import create_token
from takesmith.engine import catalog
from takesmith.engine.line import Line, SubtitleCue
from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from takesmith.script import read_script
from takesmith.script.rewording import reword
from takesmith.script.texts import TextReader
from tests.actions.test_sentences import TEXT, TWO, Studio, changed
from tests.exporting import run

pytestmark = pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)

CAST = "speaker,voice,direction\nAnn,en_US-ann-low,slow\nBo,en_US-bo-low,deep\n"
TABLE = "id,speaker,text,direction\na,Ann,Teh gate.,sad\nb,Bo,Yes.,\nc,Bo,Yes.,\nd,Bo,Yes.,\n"
BOOK = '# One\n\n"Teh gate," said Ann. It rained.\n\n"Yes."\n\n# Two\n\nThe end.\n'
SUBTITLES = (
    "1\n00:00:01,000 --> 00:00:03,000\nWe wait by teh...\n\n"
    "2\n00:00:03,100 --> 00:00:05,000\n...old gate, Bo.\n"
)


class Project:
    """A script's file, with a cast, a lexicon and a variable."""

    def __init__(self, db, path, text):
        self.db, self.path = db, Path(path)
        self.path.write_text(text)
        self.submit()

    def submit(self, resume=True, **reading):
        files = {"cast": Path("cast.csv"), "lexicon": Path("lexicon.csv")}
        script = read_script(self.path, variables={"name": "Mara"}, **files | reading)
        settings = Settings(method="single", profile="none")
        submitted = submit(
            self.db, script_submission(self.db, script, settings, self.path, resume=resume)
        )
        self.job = submitted.job_id
        return list(submitted.warnings)

    def edit(self, old, new):
        assert old in self.path.read_text()
        self.path.write_text(self.path.read_text().replace(old, new, 1))
        return self.submit()

    def correct(self, *names, **values):
        version = correct(self.db, self.job, names, values)
        self.job = version.job
        return version

    def pronounce(self, word, say):
        self.job = pronounce(self.db, self.job, word, say).job

    @property
    def lines(self):
        return {order.name: order.line for order in job_orders(self.db, self.job)}

    @property
    def corrections(self):
        return [(row["line"], row["field"]) for row in corrections(self.db, self.job)]


@pytest.fixture
def project(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cast.csv").write_text(CAST)
    Path("lexicon.csv").write_text("word,say\nYsolde,ee-zol-duh\nTeh,tay\n")
    return lambda text=TABLE, name="scene.csv": Project(db, name, text)


@pytest.mark.parametrize(
    ("name", "text", "line", "values", "edit"),
    [
        ("a.csv", TABLE, "a", {"text": " The  gate."}, ("Teh", "The")),
        ("a.csv", TABLE, "c", {"text": "No."}, ("c,Bo,Yes.", "c,Bo,No.")),
        ("a.csv", TABLE, "a", {"text": "{name} is Ysolde."}, ("Teh gate", "{name} is Ysolde")),
        ("a.csv", TABLE, "b", {"text": "[sighs] No."}, ("Yes.", "[sighs] No.")),
        ("a.csv", TABLE, "b", {"text": "[sighs] Yes."}, ("Yes.", "[sighs] Yes.")),
        ("a.csv", TABLE, "a", {"direction": "slow; angry"}, ("sad", "angry")),
        ("a.csv", TABLE, "a", {"direction": ""}, ("sad", "")),
        (
            "a.csv",
            TABLE,
            "a",
            {"text": "A gate.", "speaker": "bo", "direction": "loud"},
            ("Ann,Teh gate.,sad", "Bo,A gate.,loud"),
        ),
        ("a.txt", "Oh. [laughs] Teh end.\n", "0001", {"text": "Oh. An end."}, ("Teh", "An")),
        ("a.md", BOOK, "001-0002-1", {"text": '"The gate,"'}, ("Teh", "The")),
        ("a.md", BOOK, "001-0003", {"speaker": "Bo"}, ('"Yes', '[speaker: Bo] "Yes')),
        ("a.srt", SUBTITLES, "0001", {"text": "We wait by the old gate, Bo."}, ("teh", "the")),
        ("a.srt", SUBTITLES, "0001", {"text": "We wait by teh new gate, Bo."}, ("old", "new")),
    ],
    ids=lambda value: str(value)[:12],
)
def test_carrying_a_correction_into_the_file_changes_nothing(
    project, name, text, line, values, edit
):
    script = project(text, name)
    before = script.lines
    assert script.correct(line, **values).lines == [line]
    corrected = script.job
    assert sorted(note for note in script.submit() if "in brackets" not in note) == [
        f"Keeping the corrected {field} of line {line}" for field in sorted(values)
    ]
    assert script.job == corrected
    assert (script.edit(*edit), script.job, script.corrections) == ([], corrected, [])
    if name != "a.md" or "speaker" not in values:  # a speaker that is guessed never wins
        script.path.write_text(text)
        assert (script.submit(), script.lines) == ([], before)


@pytest.mark.parametrize(
    ("name", "text", "template"),
    [
        ("a.csv", "id,text\n0001,Teh gate of {name}.\n", "Teh gate of {name}."),
        ("a.srt", SUBTITLES.replace("Bo", "%NAME%"), "We wait by teh old gate, %NAME%."),
    ],
    ids=["table", "subtitles"],
)
def test_a_text_is_edited_and_listed_with_its_placeholders(project, db, name, text, template):
    script = project(text, name)
    assert line_detail(db, script.job, "0001").editable.text == template
    new = template.replace("gate", "door")
    script.correct("0001", text=new)
    assert script.lines["0001"].text == new.replace("{name}", "Mara").replace("%NAME%", "Mara")
    assert line_detail(db, script.job, "0001").editable.text == new
    [row] = corrections(db, script.job)
    assert (row["text"], row["replaces"], row["value"]) == (template, template, new)
    corrected = script.job
    assert (script.edit("gate", "door"), script.job, script.corrections) == ([], corrected, [])
    assert line_detail(db, script.job, "0001").editable.text == new


def test_a_line_is_edited_with_its_own_direction_and_the_casts_spelling(project, db):
    script = project(TABLE.replace("b,Bo", "b,BO"))
    assert line_detail(db, script.job, "a").editable == Editable("Teh gate.", "Ann", "sad", "slow")
    assert line_detail(db, script.job, "b").editable == Editable("Yes.", "Bo", None, "deep")
    script.correct("b", speaker="Ann", direction="quiet")
    assert line_detail(db, script.job, "b").editable == Editable("Yes.", "Ann", "quiet", "slow")


def test_an_edit_in_the_file_wins_and_is_named_once(project):
    script = project()
    script.correct("a", text="The gate.", direction="loud")
    script.correct("b", speaker="Ann")
    lost = "Line {} changed, so what you corrected there no longer applies"
    assert lost.format("a") in script.edit("sad", "fast")
    assert (script.lines["a"].text, script.lines["a"].direction) == ("The gate.", "slow; fast")
    assert lost.format("b") in script.edit("b,Bo", "b,Cy")
    assert script.edit("Teh gate", "Teh door") == [lost.format("a")]
    assert (script.submit(), script.lines["a"].text) == ([], "Teh door.")


def test_a_line_keeps_its_other_corrections_when_its_text_is_carried(project):
    script = project()
    script.correct("a", "c", direction="loud")
    for old, new in (("Teh gate.", "The gate."), ("The gate.", "The door.")):
        script.correct("a", text="Something else.")
        script.correct("a", text=new)
        assert script.edit(old, new) == ["Keeping the corrected direction of lines a, c"]
    assert script.corrections == [("a", "direction"), ("c", "direction")]


def test_of_equal_lines_the_one_with_the_id_keeps_its_correction(project):
    script = project()
    script.correct("c", text="No.")
    script.edit("b,Bo,Yes.,\n", "")
    assert [line.text for line in script.lines.values()] == ["Teh gate.", "No.", "Yes."]


def test_fields_are_withdrawn_apart_or_together(project):
    script = project()
    before = script.lines
    script.correct("a", text="A gate.", speaker="Bo", direction="loud")
    script.edit("b,Bo,Yes.", "b,Bo,Ho.")
    script.correct("a", text="My gate.")
    script.correct("a", text=None)
    assert (script.lines["a"].text, script.lines["a"].direction) == ("Teh gate.", "deep; loud")
    script.correct("a")
    assert script.lines["a"] == before["a"]
    script.correct("a", text="A gate.")
    script.correct("a", text="Teh gate.")  # typing the script's text withdraws too
    assert (script.corrections, script.edit("Teh", "One")) == ([], [])


def test_pronunciations_follow_the_corrected_text(project):
    script = project()
    script.pronounce("gate", "gait")
    script.correct("a", text="Ysolde waits.")
    script.correct("b", text="A gate.")
    assert script.lines["b"].pronunciations == {"gate": "gait"}
    script.pronounce("Ysolde", "iz-old")
    script.pronounce("gate", "gayt")
    job = script.job
    script.submit()
    assert (script.job, script.lines["a"].pronunciations) == (job, {"Ysolde": "iz-old"})
    script.pronounce("Ysolde", None)
    assert script.lines["a"].pronunciations == {"Ysolde": "ee-zol-duh"}
    script.correct("a")
    assert script.lines["a"].pronunciations == {"Teh": "tay", "gate": "gayt"}


def test_chapters_and_languages_leave_each_others_corrections_alone(project):
    book = project(BOOK, "book.md")
    book.correct("002-0002", text="An end.")
    assert book.submit(chapters=["1"]) == []
    assert book.submit(chapters=["2"]) == ["Keeping the corrected text of line 002-0002"]
    table = project("id,language,text\na,en-US,Teh gate.\nb,en,Yes.\n")
    table.correct("a", text="The gate.")
    table.path.write_text("id,language,text,voice\na,de,Das Tor.,de_DE-thorsten-low\n")
    assert table.submit() == []


def test_an_older_job_can_be_corrected_while_its_line_is_unchanged(project, db):
    script = project("Teh gate.\nYes.\n", "scene.txt")
    script.edit("Teh gate.\nYes.", "Ho.\nTeh gate.\nNo.")
    version = correct(db, 1, ["0001"], {"text": "The gate."})
    assert (version.job, version.lines) == (3, ["0002"])
    with pytest.raises(ConflictError, match="has changed since"):
        correct(db, 1, ["0002"], {"text": "Yes!"})


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "no words to say"),
        ("... [sighs]", "no words to say"),
        ("Wait [pause a bit] here.", "write \\[pause"),
        ("[speaker: Bo] Hi.", "correct the speaker"),
        ("word " * 5000, "more than 20,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_text_that_cannot_be_said_is_refused(project, text, why):
    script = project()
    with pytest.raises(InputError, match=f"Line a.*{why}"):
        script.correct("a", text=text, direction="loud")
    assert (script.submit(), script.job) == ([], 1)


def test_any_new_text_is_shared_out_among_a_lines_subtitles(db_url):
    random, words = Random(0), ["we", "wait", "by", "the", "old", "gate,", "Bo", "l'eau"]
    for _ in range(200):
        parts = [" ".join(random.choices(words, k=random.randint(1, 4))) for _ in range(3)]
        cues = [SubtitleCue(n, n + 1, part) for n, part in enumerate(parts)]
        line = Line(id="a", text=" ".join(parts), cues=cues)
        kept = (random.choice([[w], [w], [], [w, "new"], ["other"]]) for w in line.text.split())
        text = " ".join([*chain(*kept), "end."])
        new = reword(line, text, TextReader({}, {}), {}, Settings(), pytest.fail)
        assert " ".join(cue.text for cue in new.cues) == text


def test_only_the_corrected_sentence_is_said_again(env, db):
    studio = Studio(env, db)
    studio.render(TEXT)
    studio.retake()
    approve(db, studio.job, {"1": None})
    before, text = studio.sentences(), TEXT.replace(TWO, "Six owls flew.")
    studio.job = correct(db, studio.job, ["1"], {"text": text}).job
    assert studio.work() == ["Six owls flew."]
    assert changed(before, studio.sentences()) == ["Six owls flew."]
    assert [each.approved for each in studio.shipping()[1].sentences] == [True, False, True]
    studio.job = correct(db, studio.job, ["1"], {}).job
    assert (studio.work(), studio.sentences(), studio.shipping()[1].approved) == ([], before, True)
    studio.job = correct(db, studio.job, ["1"], {"text": text}).job
    assert (studio.work(), studio.render(text), studio.warnings) == ([], [], [])


def test_a_corrected_direction_wins_over_a_retakes(env, db):
    studio = Studio(env, db)
    studio.render(TEXT)
    studio.retake(direction="fast")
    studio.job = correct(db, studio.job, ["1"], {"direction": "slow"}).job
    studio.work()
    assert studio.shipping()[1].settings["direction"] == "slow"


def test_the_command_corrects_lists_and_withdraws(env, project):
    project()
    assert run(env, "correct", 1, "c", "--text", "No.", "--direction", "-3st").stdout == "2\n"
    listed = csv.DictReader(io.StringIO(run(env, "corrections", "--format", "csv").stdout))
    assert [(row["value"], row["follows"]) for row in listed] == [
        ("'-3st", "Yes."),
        ("No.", "Yes."),
    ]
    run(env, "correct", 2, "c", "--withdraw", "--field", "direction")
    assert run(env, "corrections").stdout.split()[4:] == ["c", "text", "Yes.", "No."]
    assert "different texts" in run(env, "correct", 3, "a", "b", "--text", "Hi.").stderr


def test_the_api_corrects_lists_and_withdraws(env, db):
    token = {"Authorization": f"Bearer {create_token(db, 'ann')[1]}"}
    client = TestClient(create_app(env, db), headers=token)
    job = {"lines": [{"text": "Teh gate.", "direction": "sad"}], "lexicon": {"Éo": "ay-oh"}}
    client.post("/jobs", json=job)
    assert client.put("/jobs/1/correction", json={"line": "0001"}).status_code == 422
    asked = {"line": "0001", "text": "=Éo {who}.", "direction": ""}
    version = client.put("/jobs/1/correction", json=asked).json()
    assert version["warnings"][0].endswith("give it one with `variables` who=VALUE")
    assert next(job_orders(db, 2)).line.pronunciations == {"Éo": "ay-oh"}
    assert client.get("/jobs/2/corrections").json() == [
        {"line": "0001", "field": "direction", "value": "", "replaces": "sad"},
        {"line": "0001", "field": "text", "value": "=Éo {who}.", "replaces": "Teh gate."},
    ]
    assert ",'=Éo {who}.," in client.get("/jobs/2/corrections.csv").content.decode("utf-8-sig")
    client.delete("/jobs/2/correction", params={"line": "0001", "field": "text"})
    assert [row["field"] for row in client.get("/jobs/3/corrections").json()] == ["direction"]
    assert client.get("/jobs/3/speakers").json() == []
    client.post("/jobs", json=job | {"cast": {"Bo": {"voice": "en_US-bo-low"}}})
    assert client.get("/jobs/4/speakers").json() == ["Bo", "narrator"]


def stored_job(db, job_id):
    """All that was planned for the job, without the numbers of its rows."""
    fields = ("line", "line_key", "setup_id", "asked", "body", "take_key", "model_set", "rank")
    own = (order for order in job_orders(db, job_id) if order.own)
    return script_versions(db, job_id)[job_id], list(map(attrgetter(*fields), own))


@pytest.mark.parametrize("upgraded", [False, True])
@pytest.mark.parametrize(
    ("name", "text", "line", "speaker"),
    [
        ("a.csv", TABLE + "e,Ann,Ysolde rests.,\nf,Bo,Rain at the gate.,\ng,Bo,Go.,\n", "b", "Ann"),
        ("a.md", BOOK + '\n"Yes."\n\nYsolde left.\n', "001-0003", "Bo"),
        ("a.srt", SUBTITLES + "\n3\n00:00:06,000 --> 00:00:07,000\nGo.\n", "0003", "Bo"),
    ],
)
def test_a_new_version_is_what_a_fresh_submit_would_store(
    db, project, monkeypatch, name, text, line, speaker, upgraded
):
    script = project(text, name)
    if upgraded:
        monkeypatch.setattr("takesmith.engine.keys.ENGINE_VERSION", "next")
    for decide in (
        lambda: script.correct(line, text="No, Ysolde."),
        lambda: script.pronounce("gate", "gait"),
        lambda: script.correct(line, speaker=speaker),
        lambda: script.correct(line),
        lambda: script.pronounce("gate", None),
    ):
        before = script.job
        decide()
        revised = script.job
        script.submit()
        assert before != revised == script.job
        script.submit(resume=False)
        assert script.job != revised
        assert stored_job(db, revised) == stored_job(db, script.job)


def test_a_correction_plans_few_lines_again(project, monkeypatch):
    script = project("id,speaker,text\n" + "".join(f"l{n},Bo,Gate {n}.\n" for n in range(50)))
    resolve = Mock(wraps=catalog.resolve)
    monkeypatch.setattr(catalog, "resolve", resolve)
    assert script.correct("l7", text="The door.").lines == ["l7"]
    assert len(script.lines) == 50
    assert resolve.call_count == 2  # that line, and one that stands for the rest


def test_a_text_with_a_placeholder_and_a_cue_keeps_its_direction_when_edited(project, db):
    script = project("id,text\na,[sad] Teh gate of {name}.\n")
    text = line_detail(db, script.job, "a").editable.text
    script.correct("a", text=text.replace("Teh", "The"))
    assert (script.lines["a"].text, script.lines["a"].direction) == ("The gate of Mara.", "sad")
    script.correct("a", direction="loud")
    text = line_detail(db, script.job, "a").editable.text
    script.correct("a", text=text.replace("gate", "door"))
    assert (script.lines["a"].text, script.lines["a"].direction) == ("The door of Mara.", "loud")
