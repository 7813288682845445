import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from takesmith.export.report.axis import Axis
from tests.api.test_page import browser, page  # noqa: F401
from tests.bench.benching import cases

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
    expect(page.locator(".tree circle")).to_have_count(len(trace))
    expect(page.locator(".tree circle.chosen")).to_have_count(len(trace) // 3)
    page.locator(".tree circle.chosen").last.click()
    expect(page.locator(".tree + small")).to_contain_text(take["hypothesis"])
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


def test_a_report_that_cannot_be_written_says_why(cli, suite):
    cli("bench", "run", suite())
    assert "Cannot write" in cli("report", "--out", suite() / "report.html", status=1)


@given(st.lists(st.floats(1e-4, 1e4), min_size=1, max_size=3), st.booleans())
def test_an_axis_holds_its_values_and_a_few_ticks(values, log):
    axis = Axis.around(values, log)
    assert 2 <= len(axis.ticks()) <= 10
    assert all(0 <= axis.share(value) <= 100 for value in [*values, *axis.ticks()])
