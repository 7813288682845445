"""Whole tasks on the page New script."""

import re
import zipfile
from urllib.parse import urlsplit

from playwright.sync_api import expect

from takesmith.api.app import MAX_BODY_BYTES
from takesmith.db.books import read_book
from takesmith.db.jobs import get_job
from takesmith.script.options import ReadingOptions
from tests.api.conftest import serving
from tests.browsing import (  # noqa: F401
    browser,
    choose_file,
    fits_the_screen,
    page,
    pick,
    serious_findings,
    tab_to,
    type_into,
    wait_for_sound,
    watched_page,
    wide_page,
)
from tests.gated import gated_line
from tests.queueing import column
from tests.services import wait_until

# ruff: noqa: F811

CORI, JOHN, DEFAULT = "en_GB-cori-high", "en_US-john-medium", "en_US-ljspeech-medium"
SCENE = f"speaker,Line (EN),voice\nAnn,Zorblax owes {{who}}.,{JOHN}\nANN,Pay.,\nBo,Never.,{JOHN}\n"
BOOK = '# One\n\n"Come in," said Anna.\n\n# Two\n\n"No," said Bo.\n\n"Do," said Anna.\n'


def open_upload(page, link):
    page.goto(link.replace("#", "?view=upload#"))
    expect(page.locator("#file-name")).not_to_be_empty()
    return page.locator("[name=file]")


def rendered(page, db):
    """The job that the page has gone on to, once it has ended."""
    page.wait_for_url(re.compile(r"job=\d"))
    job = int(re.search(r"job=(\d+)", page.url)[1])
    expect(page.locator("#standing")).to_contain_text(f"Job {job}")
    wait_until(lambda: not get_job(db, job).unfinished)
    return job


def test_a_script_and_its_next_version_by_keyboard(served, wide_page, tmp_path):
    page, status = wide_page, wide_page.get_by_role("status")
    (script := tmp_path / "scene.csv").write_text(SCENE)
    chooser = open_upload(page, served.link)
    options = page.locator("#options [name]")
    assert [each.get_attribute("name") for each in options.all()] == [*ReadingOptions.model_fields]
    expect(options.filter(visible=True)).to_have_count(0)
    choose_file(tab_to(chooser), script, "Space")
    expect(status).to_contain_text('“Columns” "text=HEADING"')
    type_into(tab_to(options.filter(visible=True)), "text=Line (EN)")
    page.keyboard.press("Tab")
    tab_to(page.get_by_role("button", name="Placeholders")).press("Enter")
    page.keyboard.type("who=Bo")
    tab_to(page.get_by_label("Only unsure lines")).press("Enter")  # which must not render
    expect(page.get_by_role("row").nth(1)).to_contain_text("Zorblax owes Bo.")

    expect(page.locator(".role strong")).to_have_text(["Narrator", "Ann", "Bo"])
    expect(page.get_by_label("Voice of Bo").locator(":checked")).to_contain_text(JOHN)
    type_into(tab_to(page.get_by_role("textbox", name="Zorblax")), "Zor blacks")
    pick(tab_to(page.get_by_label("Voice of Ann")), CORI)
    with page.expect_request("**/jobs") as audition:
        tab_to(page.get_by_role("button", name="Audition Ann")).press("Enter")
    (line,) = audition.value.post_data_json["lines"]
    assert (line["voice"], line["pronunciations"]) == (CORI, {"Zorblax": "Zor blacks"})
    wait_for_sound(page)
    assert not serious_findings(page)
    pick(tab_to(page.get_by_label("Model"), "Shift+Tab"), "kokoro")
    expect(page.get_by_label("Voice of Ann")).to_have_value("")
    page.keyboard.press("Tab")  # or the next letters would go on with the last
    pick(tab_to(page.get_by_label("Model"), "Shift+Tab"), "piper")
    expect(page.get_by_label("Voice of Ann")).to_have_value(CORI)

    script.write_text(SCENE.replace("Never", "Soon"))
    choose_file(tab_to(chooser, "Shift+Tab"), script, "Space")
    expect(page.get_by_role("row").last).to_contain_text("Soon.")
    tab_to(page.get_by_role("button", name="Render 3 lines")).press("Enter")
    job = rendered(page, served.db)
    assert column(served.db, "voice", job=job) == [CORI, CORI, JOHN]
    assert column(served.db, "hypothesis", job=job) == ["Zor blacks owes Bo.", "Pay.", "Soon."]

    script.write_text(SCENE.replace("Ann", "ann"))
    with watched_page(page.context.browser, {}) as other:
        choose_file(open_upload(other, served.link), script)
        expect(other.get_by_label("Voice of Ann")).to_have_value(CORI)
        expect(other.get_by_role("textbox", name="Zorblax")).to_have_value("Zor blacks")
        other.get_by_role("button", name="Render 3 lines").dblclick()
        newer = rendered(other, served.db)
    assert column(served.db, "reused", job=newer) == [True, True, False]
    assert get_job(served.db, job).newer == newer


def test_a_book_and_subtitles_on_a_phone(served, page, tmp_path):
    (book := tmp_path / "book.md").write_text(BOOK)
    page.set_viewport_size({"width": 320, "height": 640})
    (huge := tmp_path / "huge.txt").write_bytes(bytes(MAX_BODY_BYTES + 1))
    choose_file(chooser := open_upload(page, served.link), huge)
    expect(page.get_by_role("status")).to_contain_text("larger than 50 MB")
    expect(page.get_by_role("button", name="Sign out")).to_be_in_viewport(ratio=1)
    choose_file(chooser, book)
    (cover := tmp_path / "cover.png").write_bytes(page.screenshot())
    page.get_by_label("Give each quotation").tap()
    page.get_by_role("button", name="Suggest voices").tap()
    page.get_by_role("button", name="other options").tap()
    type_into(page.get_by_role("textbox", name="Chapters"), "2")
    type_into(page.get_by_role("textbox", name="Title"), "The Visit")
    choose_file(page.get_by_label(re.compile("^Cover")), cover)
    expect(page.get_by_text("1 of 2 chapters")).to_be_visible()
    shown = [page.get_by_label(f"Voice of {name}").input_value() for name in ("Bo", "Anna")]
    assert fits_the_screen(page) and not serious_findings(page)
    page.get_by_role("button", name="Render 5 lines").tap()
    job = rendered(page, served.db)
    assert column(served.db, "voice", job=job)[1::2] == shown and DEFAULT not in shown
    assert read_book(served.db, job)[1:] == ("The Visit", None, cover.read_bytes())

    (film := tmp_path / "film.srt").write_text("1\n00:00:01,000 --> 00:00:03,000\nGo home.\n")
    choose_file(open_upload(page, served.link), film)
    page.get_by_role("button", name="Render 1 line").tap()
    rendered(page, served.db)
    page.get_by_role("button", name="Download…").tap()
    expect(page.get_by_label("Join the lines")).to_be_checked()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download zip").tap()
    assert {"film.mp3", "film.srt"} < set(zipfile.ZipFile(download.value.path()).namelist())


def test_every_view_carries_on_across_a_restart(wide_page, tmp_path):
    upload, trying, jobs = pages = [wide_page, *(wide_page.context.new_page() for _ in range(2))]
    (script := tmp_path / "notes.txt").write_text("Zorblax is here.\n")
    with serving(tmp_path, command="review") as first:
        choose_file(chooser := open_upload(upload, first.link), script)
        type_into(upload.get_by_role("textbox", name="Zorblax"), "Zor blacks")
        jobs.goto(first.link)
        trying.goto(first.link.replace("#", "?view=try#"))
        pick(trying.get_by_label("Method"), "winner")
        type_into(trying.get_by_role("textbox", name="Line"), gated_line("restart"))
        trying.get_by_role("button", name="Render").click()
        expect(trying.get_by_role("status")).to_have_text("Playing while it renders")
        first.command.process.terminate()
        first.command.wait()
    script.write_text("Zorblax has gone.\n")
    choose_file(chooser, script)
    upload.get_by_role("button", name="Render").click()
    for each in pages:
        expect(each.get_by_role("alert")).to_contain_text("cannot be reached")
    with serving(tmp_path, command="review", port=urlsplit(first.link).port) as second:
        second.release("restart")
        expect(trying.get_by_role("status")).to_have_text("Try 1 is ready")
        job = rendered(upload, second.db)
        assert column(second.db, "hypothesis", job=job) == ["Zor blacks has gone."]
        expect(jobs.get_by_role("link", name="notes.txt")).to_be_visible()
