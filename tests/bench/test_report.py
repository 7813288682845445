import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from takesmith.bench.judges import words
from takesmith.bench.metrics import METRICS
from takesmith.bench.report.axis import Axis
from tests.bench.benching import cases
from tests.browsing import (  # noqa: F401
    browser,
    fits_the_screen,
    page,
    serious_findings,
    tab_to,
    wait_for_sound,
    wide_page,
)
from tests.doubles import FakeRecogniser

MARKUP = "</script><img src=x onerror=alert(1)>"
GRID = {"method": ["single", "winner", "top2"], "n": [3], "chunk_ms": [800, 1600]}


@pytest.fixture
def report(cli, tmp_path):
    def write(*options):
        cli("report", "--out", tmp_path / "report.html", *options)
        return (tmp_path / "report.html").as_uri()

    return write


def tap_filter(screen, name, value):
    menu = screen.get_by_label(name, exact=True)
    menu.tap()
    menu.get_by_role("option", name=value, exact=True).tap()
    assert menu.evaluate("menu => menu.scrollWidth <= menu.clientWidth"), "its value is cut off"


def listed(path):
    """The takes in a report's file."""
    return json.loads(re.search('id="listing">(.*?)</script>', path.read_text("utf-8"))[1])["takes"]


def marks(take):
    return {
        hearing["by"]: [(take["text"][w["start"] : w["end"]], w["heard"]) for w in hearing["wrong"]]
        for hearing in take["hearings"]
    }


@pytest.fixture
def judges_hear(monkeypatch):
    """Maps a judge's name to the words that it hears as others."""
    slips, listen = {}, words.Words.listen

    def mishear(judge, order, audio):
        own = slips.get(judge.name, {})
        return {"heard": [own.get(word, word) for word in listen(judge, order, audio)["heard"]]}

    monkeypatch.setattr(words.Words, "listen", mishear)
    return slips


def test_the_report_on_a_phone(cli, suite, planted, report, page):  # noqa: F811
    planted.slip, planted.broken = 0.2, ("c0",)
    odd = {"id": "odd", "case": MARKUP, "text": "The cat & the dog.", "direction": MARKUP}
    path = suite(cases=[*cases(4, words=10), odd], settings=None, grid=GRID, description=MARKUP)
    cli("bench", "run", path, "--name", MARKUP, status=1)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(url := report())

    for heading in (MARKUP, "Quality against cost", "Change from single", "Where the time went"):
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
    expect(page.locator(".ranks tbody tr")).to_have_count(5)
    expect(page.locator("#phase-1 tbody tr").first).to_contain_text("1 failed")
    expect(page.locator(".take")).to_have_count(20)
    expect(page.locator(".take").first).to_contain_text("it broke")
    assert fits_the_screen(page)
    assert page.locator("td").evaluate_all("all => all.every(c => c.scrollWidth <= c.clientWidth)")

    for name, value, left in [("Beam", "2", 10), ("Chunk, ms", "800", 5), ("Case", "c1", 1)]:
        tap_filter(page, name, value)
        expect(page.get_by_role("status")).to_have_text(f"{left} of 25")
    (take,) = cli("results", "--case", "c1", "--method", "top2", "--chunk-ms", 800, rows=True)
    trace = cli("trace", take["take"], rows=True)
    expect(page.locator(".candidate")).to_have_count(len(trace))
    expect(page.locator(".candidate.chosen")).to_have_count(len(trace) // 3)
    page.locator(".candidate.chosen").last.tap()
    expect(page.locator(".why")).to_contain_text(take["hypothesis"])
    assert page.locator(".candidate").first.bounding_box()["height"] >= 24
    assert not serious_findings(page)
    page.locator("audio").tap(position={"x": 25, "y": 19})
    wait_for_sound(page)
    duration = page.locator("audio").evaluate("player => player.duration")
    assert duration == pytest.approx(take["audio_s"], abs=0.2)

    tap_filter(page, "Case", MARKUP)
    expect(page.locator(".take")).to_contain_text(MARKUP)
    assert fits_the_screen(page) and page.locator("img").count() == 0
    assert [found for found in asked if not found.startswith("data:")] == [url]


def test_finding_a_judges_wrong_word_by_keyboard(cli, suite, judges_hear, report, wide_page):  # noqa: F811
    judges_hear["whisper-small"] = {"fox": "box"}
    lines = [*cases(10, words=2), {"id": "fox", "text": "A red fox ran."}]
    cli("bench", "run", suite(cases=lines, settings=[{"method": "single"}, {"method": "retry"}]))
    screen, keys = wide_page, wide_page.keyboard
    screen.goto(report())
    said = " ".join(screen.locator("#conclusion p").all_inner_texts())
    assert said == cli("compare", rows=True)[0]["conclusion"]

    tab_to(screen.get_by_label("Outcome"))
    keys.type("cl")
    expect(screen.get_by_role("status")).to_have_text("20 of 22")
    expect(screen.locator("mark")).to_have_count(0)
    screen.go_back()
    screen.go_forward()
    expect(screen.get_by_role("status")).to_have_text("20 of 22")
    tab_to(screen.get_by_label("Outcome"))
    keys.type("all")
    expect(screen.get_by_role("status")).to_have_text("22 of 22")

    tab_to(screen.get_by_role("button", name="Show more"), "Shift+Tab")
    keys.press("Enter")
    take = screen.locator(".take").nth(20)
    expect(take).to_be_focused()
    expect(take).to_contain_text("a judge heard errors")
    expect(take.locator(".hearing")).to_have_text(
        re.compile("A red fox heard “box” ran.The judge whisper-small heard: A red box ran")
    )
    keys.press("Tab")
    expect(take.locator(".wrong")).to_be_focused()
    keys.press("Enter")
    wait_for_sound(screen)


def test_the_consensus_marks_only_what_both_recognisers_miss(
    cli, suite, judges_hear, report, tmp_path, monkeypatch
):
    monkeypatch.setattr("takesmith.bench.judges.wav2vec2.Wav2Vec2", lambda _: FakeRecogniser())
    judges_hear["wav2vec2"] = {"red": "bed", "fox": "box", "owl": "foul"}
    judges_hear["whisper-small"] = {"fox": "socks"}
    lines = [{"id": "fox", "text": "A red old fox ran."}, {"id": "owl", "text": "An owl sat."}]
    cli("bench", "run", suite(cases=lines, judges=["consensus"]))
    report("--audio-mb", 0)
    fox, owl = listed(tmp_path / "report.html")
    assert marks(fox) == {
        "For the consensus, wav2vec2": [("fox", "box")],
        "For the consensus, whisper-small": [("fox", "socks")],
        "The search": [],
    }
    assert (fox["outcomes"], owl["outcomes"]) == (["a judge heard errors"], ["clean"])
    assert not any(marks(owl).values())


def test_a_judges_excuse_is_not_what_it_heard(cli, suite, report, tmp_path):
    path = suite(settings=[{"method": "retry"}])
    cli("bench", "run", path, "--defaults", "recogniser=whisper-small")
    report()
    assert {by for take in listed(tmp_path / "report.html") for by in marks(take)} == {"The search"}


def test_a_report_of_one_unscored_take_with_no_room_for_audio(cli, suite, report, page):  # noqa: F811
    path = suite(cases=cases(3), judges=[], description="Three lines.")
    cli("bench", "run", path, "--defaults", "recogniser=none", "--first", 1)
    page.goto(report("--audio-mb", 0, "--line", "c0"))
    expect(page.locator(".lede")).to_contain_text("This run differs: only the first 1 line")
    expect(page.locator("#conclusion")).to_contain_text("Only some takes are included: line c0")
    expect(page.locator(".take")).to_contain_text("no audio for this take")
    expect(page.get_by_label("Outcome").locator("option")).to_have_text(["All", "unchecked"])
    assert "There is no job 9" in cli("report", "--job", 9, status=2)


def test_a_scripts_report_counts_each_shipping_take_once(cli, planted, report, page, tmp_path):  # noqa: F811
    rows = [
        "id,speaker,case,text",
        "a,Ann,odd,Red fox.",
        "b,Bo,odd,Blue owl.",
        "c,Bo,odd,Blue owl.",
    ]
    (script := tmp_path / "scene.csv").write_text("\n".join(rows))
    planted.slip = 1
    cli("render", script, "--out", tmp_path / "out", "--method", "single")
    planted.slip = 0
    cli("retake", 1, "a", "--direction", "slow", "--method", "winner")
    page.goto(report())
    expect(page.locator("#conclusion")).to_contain_text("flagged: 1 of 2")
    expect(page.locator("tbody th")).to_have_text([re.compile("single with retakes")])
    expect(page.locator(".plot, .track")).to_have_count(0)
    expect(page.locator(".take").first).to_contain_text(re.compile("a · Ann · odd.*rejected"))
    expect(page.locator(".take").first.locator("mark")).to_have_text("Red fox")
    expect(page.locator(".take").last).to_contain_text("ships")


def test_a_small_change_keeps_its_sign():
    assert [*map(METRICS["reward"].show_change, (-0.0003, 0.25, -1e-12))] == [
        "-0.0003",
        "+0.250",
        "+0.000",
    ]


def test_a_report_that_cannot_be_written_says_why(cli, suite):
    cli("bench", "run", suite())
    assert "Cannot write" in cli("report", "--out", suite() / "report.html", status=1)


@given(st.lists(st.floats(1e-4, 1e4), min_size=1, max_size=3), st.booleans())
def test_an_axis_holds_its_values_and_a_few_ticks(values, log):
    axis = Axis.around(values, log)
    assert 2 <= len(axis.ticks()) <= 10
    assert all(0 <= axis.share(value) <= 100 for value in [*values, *axis.ticks()])
