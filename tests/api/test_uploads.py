"""Previewing, submitting and remembering an upload."""

import ast
import re
from pathlib import Path

import click
import pytest

import takesmith
from takesmith.api.wording import in_api_terms
from takesmith.cli.reading import reading_options
from takesmith.db import cleanup
from takesmith.db.tables import files
from takesmith.script import read_script
from takesmith.script.options import ReadingOptions
from tests.queueing import column, finish_next

CORI, JOHN = "en_GB-cori-high", "en_US-john-medium"
SHEETS = {
    "cast": f"speaker,voice,direction\nAnn,{CORI},slow\nBo,bo.wav,\n",
    "lexicon": "word,say\nYsolde,Izolda\n",
}
SCENE = "speaker,words,chapter\nAnn,Ysolde has {a} and {b}.,One\nBo,Good.,One\nBo,Bye.,Two\n"


def store(client, name, content):
    return client.post("/files", params={"name": name}, content=content).json()


def scene(client):
    reading = {name: store(client, f"{name}.csv", text) for name, text in SHEETS.items()} | {
        "variable_tables": [store(client, "values.csv", "name,value\na,ink\nb,tea\n")],
        "variables": {"b": "jam"},
        "columns": {"text": "words"},
        "chapters": ["1"],
    }
    return {"file": store(client, "scene.csv", SCENE), "reading": reading}


def test_the_form_has_the_commands_reading_options(client):
    given = {}
    command = click.command()(reading_options(lambda reading: given.update(reading)))
    command.main([], standalone_mode=False)
    fields = client.get("/uploads/reading-options").json()
    assert given.keys() == fields.keys() == ReadingOptions.model_fields.keys()


def test_the_job_is_what_the_preview_showed_and_what_the_command_reads(client, db, tmp_path):
    upload = scene(client) | {"roles": {"BO": {"voice": JOHN}}}
    preview = client.post("/uploads/preview", json=upload).json()
    job = client.post("/uploads", json=upload).json()["id"]
    assert [line["text"] for line in preview["lines"]] == column(db, "text", job=job)
    voices = [speaker["voices"][0]["voice"] for speaker in preview["speakers"]]
    assert voices == column(db, "voice", job=job) == [CORI, JOHN]
    assert preview["lines"][0]["spoken"] == "Izolda has ink and jam."
    assert preview["warnings"][0].startswith("cast.csv: voices that name files were left out")
    assert client.post("/uploads", json=upload).json()["id"] == job

    for name, text in {"scene": SCENE, **SHEETS}.items():
        (tmp_path / f"{name}.csv").write_text(text)
    options = upload["reading"] | {name: tmp_path / f"{name}.csv" for name in SHEETS}
    options |= {"variable_tables": [], "variables": {"a": "ink", "b": "jam"}}
    lines = read_script(tmp_path / "scene.csv", **options).lines
    assert [(x.text, x.direction) for x in lines] == [
        (x["text"], x["direction"]) for x in preview["lines"]
    ]

    client.put(f"/jobs/{job}/pronunciation", json={"word": "Ysolde", "say": "Isold"})
    preview = client.post("/uploads/preview", json=upload).json()
    assert preview["pronunciations"] == {"Ysolde": "Isold"}


@pytest.mark.parametrize("db_url", ["sqlite", "postgresql"], indirect=True)
def test_a_script_keeps_its_options_and_their_files_for_its_token_alone(sign_in, db):
    client, other = sign_in(), sign_in()
    upload = scene(client) | {"title": "Scene", "pronunciations": {"Good": "Gud"}}
    job = client.post("/uploads", json=upload).json()["id"]
    assert other.get("/uploads/last?name=scene.csv").json() == {}
    assert other.post("/uploads/preview", json=upload).status_code == 404

    with db.write() as connection:
        connection.execute(files.update().where(files.c.expires_at > 0).values(expires_at=1))
    cleanup.delete_expired(db)
    assert "no longer has scene.csv" in client.post("/uploads", json=upload).text
    last = client.get("/uploads/last?name=scene.csv").json()
    assert last | {"file": upload["file"]} == upload
    store(client, "scene.csv", SCENE)
    assert client.post("/uploads", json=upload).json()["id"] == job
    client.delete(f"/jobs/{job}")
    assert client.get("/uploads/last?name=scene.csv").json() == {}


def test_roles_left_from_another_file_do_not_divide_prose(client):
    upload = {"file": store(client, "a.md", '"Hi," said Ann.'), "roles": {"Ann": {"voice": CORI}}}
    whole, divided = (
        client.post("/uploads/preview", json=upload | {"find_speakers": find}).json()["lines"]
        for find in (False, True)
    )
    assert [[line["speaker"] for line in lines] for lines in (whole, divided)] == [
        [None],
        ["Ann", None],
    ]


def test_speakers_are_found_and_can_be_corrected(client, db):
    book = store(client, "b.md", '"Yes."\n\nIt rained.\n\n"No," said Ann.\n')
    upload = {"file": book, "find_speakers": True, "other_names": {"Anna": ["Ann"]}}
    preview = client.post("/uploads/preview", json=upload).json()
    assert {row["speaker"] for row in preview["speakers"]} == {"", "Anna", "dialogue"}
    assert preview["lines"][0]["unsure"] == "[speaker]"
    client.post("/uploads", json=upload | {"roles": {"Bo": {"voice": JOHN}}})
    line = {"line": preview["lines"][0]["id"]}
    assert client.put("/jobs/1/correction", json=line | {"speaker": "Bo"}).json()["job"] == 2
    assert column(db, "voice", job=2)[0] == JOHN
    assert [row["value"] for row in client.get("/jobs/2/corrections").json()] == ["Bo"]
    client.delete("/jobs/2")  # which makes job 1 current again, and that has no correction
    assert client.get("/jobs/1/corrections").json() == []


def test_a_voice_with_spaces_around_it_is_no_file(client):
    upload = {"file": store(client, "a.jsonl", f'{{"text": "Hi.", "voice": " {CORI} "}}')}
    (speaker,) = client.post("/uploads/preview", json=upload).json()["speakers"]
    assert speaker["voices"][0]["voice"] == CORI


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ({"reading": {"chapters": ["1"]}}, "`chapters` needs a book"),
        ({"reading": {"cast": "/etc/cast.csv"}}, "reading.cast"),
        ({"reading": {"dialogue_voice": "a/b.onnx"}}, "no paths"),
        ({"roles": {"Ann": {"voice": "a/b.onnx"}}}, "no paths"),
        ({"roles": {"Ann": {"model": "files"}}}, "no paths"),
        ({"pronunciations": {"Hi": "[x]"}}, "respell 'Hi'"),
        ({"reading": {"language": "de"}}, "Line 0001"),
    ],
)
def test_bad_options_are_refused(client, more, reason):
    response = client.post("/uploads", json={"file": store(client, "a.txt", "Hi.")} | more)
    assert response.status_code == 422 and reason in response.json()["detail"]
    assert client.get("/jobs").json() == []


def test_a_cast_may_name_no_files_and_a_cover_is_an_image(client):
    upload = {"file": store(client, "a.txt", "Hi.")}
    sheet = store(client, "cast.csv", "speaker,model\nAnn,files\n")
    assert "no paths" in client.post("/uploads", json=upload | {"reading": {"cast": sheet}}).text
    job = {"lines": [{"text": "Hi."}], "cast": {"Cy": {"voice": "voices/cy.onnx"}}}
    assert "no paths" in client.post("/jobs", json=job).text  # a correction could reach Cy
    assert "JPEG or PNG" in client.post("/uploads", json=upload | {"cover": sheet}).text


def test_no_message_about_a_request_names_a_flag():
    """Those that are left are for whoever runs the server, or name commands."""
    package, left = Path(takesmith.__file__).parent, set()
    for folder in ("script", "engine", "choices", "db", "export", "actions"):
        for path in (package / folder).rglob("*.py"):
            if not re.search(r"\s--[a-z]|\"--[a-z]", source := path.read_text()):
                continue
            nodes = list(ast.walk(ast.parse(source)))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            texts = [n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
            worded = in_api_terms(" ".join(text for text in texts if isinstance(text, str)))
            left |= set(re.findall(r"(?<!\S)--[a-z-]+", worded))
    assert left == {"--device", "--scorer-device", "--keep-scores", "--line"}


def test_an_upload_stops_the_version_that_it_replaces_and_a_posted_job_does_not(client, db):
    def upload(voice, chapter="1"):
        body = scene(client) | {"roles": {"Bo": {"voice": voice}}}
        body["reading"]["chapters"] = [chapter]
        return client.post("/uploads", json=body).json()["id"]

    first, other_chapter = upload(JOHN), upload(JOHN, "2")
    finish_next(db)
    second = upload(CORI)
    assert column(db, "state", job=first) == ["done", "cancelled"]
    assert column(db, "state", job=second) == ["done", "waiting"]
    assert column(db, "state", job=other_chapter) == ["waiting"]

    bodies = [{"name": "play", "lines": [{"id": "a", "text": text}]} for text in ("Hi.", "Ho.")]
    old, new = (client.post("/jobs", json=body).json()["id"] for body in bodies)
    assert client.get(f"/jobs/{old}").json()["newer"] == new
    assert column(db, "state", job=old) == ["waiting"]
