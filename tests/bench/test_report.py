import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from takesmith.bench.metrics import METRICS
from takesmith.bench.report.axis import Axis
from tests.bench.benching import cases
from tests.browsing import browser, page, serious_findings  # noqa: F401

MARKUP = "</script><img src=x onerror=alert(1)>"
GRID = {"method": ["single", "winner", "top2"], "n": [3], "chunk_ms": [800, 1600]}


@pytest.fixture
def report(cli, tmp_path):
    def write(*options):
        cli("report", "--out", tmp_path / "report.html", *options)
        return (tmp_path / "report.html").as_uri()

    return write


def test_the_report_on_a_phone(cli, suite, planted, report, page):  # noqa: F811
    planted.slip, planted.broken = 0.2, ("c0",)
    odd = {"id": "odd", "case": MARKUP, "text": "The cat & the dog.", "direction": MARKUP}
    path = suite(cases=[*cases(4, words=10), odd], settings=None, grid=GRID, description=MARKUP)
    cli("bench", "run", path, "--name", MARKUP, status=1)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(url := report())

    for heading in (MARKUP, "Quality against cost", "Change from single", "Where the time went"):
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
    expect(page.locator("tbody tr")).to_have_count(5)
    expect(page.locator("tbody tr").first).to_contain_text("1 failed")
    expect(page.locator(".take")).to_have_count(20)
    expect(page.locator(".take").first).to_contain_text("it broke")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".take")).to_have_count(25)
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    choices = [("Phase", "quality", 25), ("N", "3", 20), ("Beam", "2", 10), ("Method", "top2", 10)]
    for name, value, left in [*choices, ("Chunk, ms", "800", 5), ("Case", "c1", 1)]:
        page.get_by_label(name, exact=True).select_option(label=value)
        expect(page.get_by_role("status")).to_have_text(f"{left} of 25")
    (take,) = cli("results", "--case", "c1", "--method", "top2", "--chunk-ms", 800, rows=True)
    trace = cli("trace", take["take"], rows=True)
    expect(page.locator(".candidate")).to_have_count(len(trace))
    expect(page.locator(".candidate.chosen")).to_have_count(len(trace) // 3)
    page.locator(".candidate.chosen").last.click()
    expect(page.locator(".why")).to_contain_text(take["hypothesis"])
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".why")).to_contain_text(re.compile(r"candidate \d (won|lost): it "))
    assert page.locator(".candidate").first.bounding_box()["height"] >= 24
    assert not serious_findings(page)
    page.locator("audio").evaluate("player => player.play()")
    duration = page.locator("audio").evaluate("player => player.duration")
    assert duration == pytest.approx(take["audio_s"], abs=0.2)

    page.get_by_label("Case").select_option(label=MARKUP)
    expect(page.locator(".take")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0
    assert [found for found in asked if not found.startswith("data:")] == [url]


def test_a_report_of_one_unscored_take_with_no_room_for_audio(cli, suite, report, page):  # noqa: F811
    cli("bench", "run", suite(cases=cases(1), judges=[]), "--defaults", "recogniser=none")
    page.goto(report("--audio-mb", 0))
    expect(page.locator(".take")).to_contain_text("no audio for this take")
    expect(page.get_by_label("Outcome").locator("option")).to_have_text(["All", "unchecked"])


def test_the_conclusion_says_only_what_the_intervals_bear_out(cli, suite, planted, report, page):  # noqa: F811
    planted.slip = 0.3
    settings = [{"method": "single"}, {"method": "best-of-n"}, {"method": "winner", "n": 1}]
    cli("bench", "run", suite(cases=cases(12), settings=settings, judges=[]))
    page.goto(report())
    better, same = page.locator("#conclusion p").all_inner_texts()
    assert better.startswith("“best-of-n” is better than “single” in Own WER (-")
    assert same.startswith("“winner n=1” is not clearly different from “single”")
    # Every setting is timed on the same lines, so the table agrees with the paired ratio.
    rows = cli("compare", "--metric", "search_s", rows=True)
    assert rows[1]["value"] / rows[0]["value"] == pytest.approx(rows[1]["time_ratio"])

    page.get_by_label("Setting").select_option(label="single")
    page.goto("about:blank")
    page.go_back()
    expect(page.get_by_role("status")).to_have_text("12 of 36")
    page.goto(report("--line", "c1"))
    expect(page.locator("#conclusion")).to_contain_text("Only some takes are included: line c1")
    expect(page.locator("#conclusion")).to_contain_text("too few cases")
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
    cli("retake", 1, "a", "--direction", "slow")
    page.goto(report())
    expect(page.locator("#conclusion")).to_contain_text("flagged: 1 of 2")
    expect(page.locator("tbody tr")).to_have_count(1)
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
