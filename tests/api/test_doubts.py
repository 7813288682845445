"""The routes behind proofing, and behind following a script from version to version."""

from takesmith.db.results import mark_flagged
from takesmith.db.tables import orders, takes
from tests.api.test_review import desk, desk_on_each_database  # noqa: F401
from tests.queueing import column

# ruff: noqa: F811


def spoil(db, job, line, at_s):
    """Say that a take has a click."""
    (take,), (flags,) = (column(db, name, job=job, line=line) for name in ("take", "flags"))
    flaws = [{"cause": "click", "start_s": at_s, "end_s": at_s + 0.01}]
    with db.write() as connection:
        change = takes.update().filter_by(id=take)
        connection.execute(change.values(flaws=flaws, flags=f"{flags} sound".strip()))
        mark_flagged(connection, orders.c.take_id == take)


def rewrite(desk, *texts):
    (desk.folder / "scene.csv").write_text("\n".join(["text", *texts]), "utf-8")
    desk.render()
    desk.job = desk.latest()


def set_accepted(desk, place, accepted=True):
    named = {name: place[name] for name in ("take", "start_s", "heard")}
    method, how = ("PUT", "json") if accepted else ("DELETE", "params")
    path = f"/jobs/{desk.job}/place-acceptance"
    return desk.client.request(method, path, **{how: named}).status_code


def test_a_place_is_accepted_alone_and_stays_so_while_its_sentence_is_kept(desk_on_each_database):
    desk = desk_on_each_database
    rewrite(desk, "One typo is here. Another typo follows. All is well.")
    spoil(desk.worker.db, desk.job, "0001", 0.02)
    places = desk.ask("GET", "doubts")
    _, first, second = sorted(places, key=lambda place: place["start_s"])
    assert set_accepted(desk, first) == 204
    assert desk.ask("GET", "doubts") == [place for place in places if place != first]
    assert [mark["start"] for mark in desk.shipping("0001")["wrong"]] == [26]
    desk.ask("POST", "retakes", lines=["0001"], sentence=second["sentence"])
    (click,) = desk.ask("GET", "doubts")
    assert desk.ask("GET", "line-ids?flagged=true") == ["0001"]
    set_accepted(desk, click)
    assert desk.ask("GET", "doubts") == desk.ask("GET", "line-ids?flagged=true") == []
    set_accepted(desk, click, accepted=False)
    assert desk.ask("GET", "doubts") == [click]
    assert set_accepted(desk, click | {"start_s": 99}) == 404
    assert set_accepted(desk, click | {"take": 2**40}) == 404


def test_an_accepted_place_travels_with_the_export_folder(desk):
    (place,) = desk.ask("GET", "doubts")
    set_accepted(desk, place)
    desk.render()
    desk.cli("delete", 1, "--yes")
    assert "0 to render" in desk.render()
    assert desk.ask("GET", "doubts", desk.latest()) == []


def test_lines_are_followed_through_insertions_edits_and_removals(desk):
    rewrite(desk, "One.", "Two.", "Three.", "Four.", "Five.")
    rewrite(desk, "New.", "One.", "Too.", "Three.", "Five.")
    assert [version["job"] for version in desk.ask("GET", "versions", job=1)] == [1, 2, 3]
    renamed = {"0001": "0002", "0002": "0003", "0003": "0004", "0004": None}
    assert desk.ask("GET", "renamed?since=2") == renamed


def test_another_tokens_job_is_no_earlier_version(sign_in):
    mine, theirs = sign_in(), sign_in()
    for client in (theirs, mine):
        client.post("/jobs", json={"lines": [{"text": "Hello."}]})
    assert mine.get("/jobs/2/renamed?since=1").status_code == 404


def test_a_word_is_shown_with_all_its_forms_and_what_was_decided(desk):
    rewrite(desk, "Ysolde's here. YSOLDE!", "Nobody else is.", "Tell YSOLDE.")
    desk.ask("PUT", "pronunciation", word="Ysolde", say="Izolda")
    assert desk.ask("GET", "word-forms?word=YSOLDE's") == {
        "word": "Ysolde",
        "forms": {"YSOLDE": 2, "Ysolde's": 1},
        "lines": 2,
        "say": "Izolda",
        "accepted": False,
    }
