"""Whole tasks at the desk, in a browser, against a real `takesmith review`."""

import re
import zipfile
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from takesmith.db.jobs import get_job
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from tests.api.conftest import serving
from tests.browsing import (  # noqa: F401
    browser,
    fits_the_screen,
    page,
    serious_findings,
    type_into,
    wait_for_sound,
    wide_page,
)
from tests.gated import gated_line
from tests.queueing import column, enqueue, numbered
from tests.services import wait_until

# ruff: noqa: F811

SCENE = [
    Line(id="a", speaker="Ann", chapter="One", text="Ysolde is here."),
    Line(id="b", speaker="Bo", chapter="One", text="🙂 One typo sits in <b>this</b> line."),
    Line(id="c/1", speaker="Ann", chapter="Two", text="Tell Ysolde."),
]
SINGLE = Settings(method="single", profile="none")


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("review"), command="review") as server:
        yield server


def open_job(review, page, lines=SCENE, wait=True):
    """A job with no owner, as the command line makes."""
    job = enqueue(review.db, lines, SINGLE)
    if wait:
        wait_until(lambda: not get_job(review.db, job).unfinished)
    page.goto(review.link.replace("#", f"?job={job}#"))
    expect(page.locator("#standing")).to_contain_text(f"Job {job}")
    return job


def press(page, key, expected):
    page.keyboard.press(key)
    expect(page.locator("#status")).to_contain_text(expected)


def rows(page):
    return page.get_by_role("listbox").get_by_role("option")


def test_listening_mending_and_undoing_by_keyboard(review, wide_page):
    page = wide_page
    job = open_job(review, page)
    page.evaluate("""() => {
        window.lit = new Set();
        const note = () => lit.add(document.querySelector("#line-text .lit")?.textContent);
        new MutationObserver(note).observe(document.body, { subtree: true, attributes: true });
    }""")
    press(page, "Space", "That was the last line")
    lit = page.evaluate("[...lit].filter(Boolean)")
    assert lit[0] == "Ysolde" and lit.index("typo") < lit.index("Tell")

    page.keyboard.press("ArrowUp")
    expect(page.locator("#line-text .wrong")).to_have_text("typo heard “zypo”")
    page.reload()  # so that the player has played nothing yet
    expect(page.locator("#line-text .wrong")).to_be_visible()
    (start_s, end_s) = page.evaluate("""() => new Promise((resolve) => {
        const stopped = ({ target }) => resolve([target.played.start(0), target.currentTime]);
        addEventListener("pause", stopped, { once: true, capture: true });
        document.querySelector("#line-text .wrong").click();
    })""")
    assert end_s - start_s < 0.9 < column(review.db, "audio_s", job=job, line="b")[0]

    def shipping():
        return column(review.db, "ships", job=job, line="b").index(True) + 1

    press(page, "r", "Take 2 is ready, and ships")
    expect(rows(page).nth(1)).not_to_contain_text("zypo")
    page.keyboard.press("Shift+R")
    type_into(page.get_by_label("Direction"), "slow")
    press(page, "Enter", "Take 3 is ready")
    expect(page.get_by_role("article", name="Take 3")).to_contain_text(re.compile("slow.*Seed2"))
    page.get_by_text("How this take was found").click()
    expect(page.locator(".why")).to_contain_text("won")
    assert not serious_findings(page)
    page.keyboard.press("ArrowRight")
    press(page, "c", "ships take 1")
    assert shipping() == 1
    press(page, "a", "Line b is approved")
    expect(rows(page).last).to_have_attribute("aria-selected", "true")
    expect(page.locator("#standing")).to_contain_text("0 flagged · 1 approved")

    page.reload()
    expect(page.locator("#line-place")).to_have_text("c/1 · Two")
    press(page, "u", "Undid the approval")
    expect(page.locator("#standing")).to_contain_text("1 flagged · 0 approved")
    press(page, "Control+z", "Undid choosing take 1")
    assert shipping() == 3
    press(page, "u", "Undid the retake")
    assert shipping() == 2


def test_filtering_and_fixing_a_pronunciation_on_a_phone(review, page):
    job = open_job(review, page)
    page.get_by_label("Flagged", exact=True).check()
    expect(rows(page)).to_have_text([re.compile("typo")])
    page.get_by_label("Flagged", exact=True).uncheck()
    page.get_by_label("Speaker").select_option("Ann")
    expect(rows(page)).to_have_count(2)
    page.get_by_label("Chapter").select_option("Two")
    type_into(page.get_by_label("Search the text"), "ysolde")
    expect(rows(page)).to_have_text([re.compile("Tell Ysolde")])
    assert fits_the_screen(page) and not serious_findings(page)

    rows(page).click()
    page.locator("#line-text").get_by_text("Ysolde").click()
    page.get_by_role("button", name="Pronounce").click()
    type_into(page.get_by_label("Say it as"), "Izolda the fair")
    page.get_by_role("button", name="Try it").click()
    wait_for_sound(page, "dialog")
    assert not serious_findings(page)
    page.get_by_role("button", name="Use everywhere").click()
    job = wait_until(lambda: get_job(review.db, job).newer)
    wait_until(lambda: "Izolda the fair is here." in column(review.db, "hypothesis", job=job))
    expect(page.locator("#standing")).to_contain_text(f"Job {job} ")
    expect(page.get_by_role("article", name="Take 1")).to_contain_text("ships")
    for name in ("Approve", "Undo", "‹ Lines"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)

    page.get_by_role("button", name="Download…").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download lexicon").click()
    assert download.value.path().read_text("utf-8-sig") == "word,say\nYsolde,Izolda the fair\n"
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#status")).to_contain_text("Undid the pronunciation")
    undone = get_job(review.db, job).newer
    assert column(review.db, "hypothesis", job=undone)[0] == "Ysolde is here."

    page.goto(review.link.replace("#", f"?job={job}#"))
    expect(page.locator("#job-warnings")).to_contain_text("an older version")
    page.get_by_role("link", name="Open it").click()
    expect(page.locator("#standing")).to_contain_text(f"Job {undone} ")


def test_from_an_upload_to_a_delivery(review, wide_page, tmp_path):
    page = wide_page
    (script := tmp_path / "scene.csv").write_text("speaker,text\nAnn,Zorblax owes $5.\nBo,Pay.\n")
    page.goto(review.link)
    page.get_by_role("link", name="New script").click()
    expect(page.get_by_label("Model")).to_have_value("piper")
    page.get_by_label("Script", exact=True).set_input_files(script)
    expect(page.get_by_role("row").nth(1)).to_contain_text(re.compile("five dollars.*Zorblax"))
    type_into(page.get_by_label("Zorblax"), "Zor blacks")
    page.get_by_label("Voice of Ann").select_option("en_GB-cori-high")
    page.get_by_role("button", name="Audition Ann").click()
    wait_for_sound(page)
    assert not serious_findings(page)
    page.get_by_role("button", name="Render 2 lines").dblclick()
    expect(page.locator("#standing")).to_contain_text("· 2 lines ·")
    job = int(re.search(r"job=(\d+)", page.url)[1])
    assert column(review.db, "voice", job=job) == ["en_GB-cori-high", "en_US-ljspeech-medium"]
    assert column(review.db, "hypothesis", job=job)[0] == "Zor blacks owes five dollars."
    page.keyboard.press("d")
    page.get_by_label("Format").select_option("wav")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download zip").click()
    assert download.value.suggested_filename == "scene.zip"
    assert {"0001.wav", "0002.wav"} < set(zipfile.ZipFile(download.value.path()).namelist())


def test_a_running_job_shows_its_progress_and_keeps_the_focus(review, wide_page):
    page = wide_page
    open_job(review, page, ["First.", gated_line("desk"), *numbered(300)], wait=False)
    expect(page.locator("#standing")).to_contain_text("1 of 302 lines rendered")
    page.keyboard.press("End")
    expect(page.locator("#line-place")).to_have_text("302")
    assert rows(page).count() < 30
    page.get_by_role("button", name="Stop rendering").click()
    expect(rows(page).last).to_contain_text("cancelled")
    expect(page.get_by_role("listbox")).to_be_focused()
    review.release("desk")


def test_the_desk_carries_on_when_a_stopped_server_is_back(wide_page, tmp_path):
    page = wide_page
    with serving(tmp_path, command="review") as first:
        open_job(first, page)
    press(page, "a", "did not go through")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    with serving(tmp_path, command="review", port=urlsplit(first.link).port):
        expect(page.get_by_role("alert")).to_be_hidden()
        expect(page.locator("#status")).to_be_empty()
        press(page, "a", "Line a is approved")
