"""Whole tasks at the desk, in a browser, against a real `takesmith review`."""

import re
import zipfile
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from takesmith.actions.doubts import doubts
from takesmith.actions.pronouncing import lexicon
from takesmith.db.corrections import Origin
from takesmith.db.jobs import get_job
from takesmith.db.tables import takes
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.engine.take import Mismatch
from takesmith.script import Role
from takesmith.script.casting.parts import given_parts
from tests.api.conftest import serving
from tests.api.test_doubts import spoil
from tests.browsing import (  # noqa: F401
    browser,
    fits_the_screen,
    page,
    pick,
    serious_findings,
    tab_to,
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
    Line(id="b", speaker="Bo", chapter="One", text="🙂 One typo sits in <b>this</b> quiet line."),
    Line(id="c/1", speaker="Ann", chapter="Two", text="Tell Ysolde."),
]
FILLER = "The sea was calm all day. " * 12
BOOK = [f"{FILLER}That is Ahab's whaleboat. We left.", "Stop, AHAB!", "Ask Ahab. One typo is left."]
SINGLE = Settings(method="single", profile="none")
CAST = Origin(cast=given_parts({"Ann": Role(), "Bo": Role()}), settings=SINGLE)
# It only watches: each stretch that is played, and each word that is lit and whether it is in view.
WATCH = """
    Object.assign(window, { played: [], lit: [] });
    addEventListener("playing", ({ target }) => played.push([target.currentTime]), true);
    addEventListener("pause", ({ target }) => played.at(-1)?.push(target.currentTime), true);
    new MutationObserver(() => {
        const word = document.querySelector("#line-text .lit");
        if (!word || word.textContent === lit.at(-1)?.[0]) return;
        const { x, y, width, height } = word.getBoundingClientRect();
        const isSeen = document.elementFromPoint(x + width / 2, y + height / 2) === word;
        lit.push([word.textContent, isSeen]);
    }).observe(document, { subtree: true, attributeFilter: ["class"] });
"""


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("review"), command="review") as server:
        yield server


def render(review, lines, **how):
    """A job with no owner, as the command line makes."""
    job = enqueue(review.db, lines, SINGLE, **how)
    wait_until(lambda: not get_job(review.db, job).unfinished)
    return job


def open_job(review, page, job, shown=None):
    page.add_init_script(WATCH)
    page.goto(review.link.replace("#", f"?job={job}#"))
    expect(page.locator("#standing")).to_contain_text(f"Job {shown or job} ")
    return job


def latest(review, job):
    return get_job(review.db, job).newer or job


def press(page, key, expected):
    page.keyboard.press(key)
    expect(page.locator("#status")).to_contain_text(expected)


def tap(page, name, expected=None):
    button = page.get_by_role("button", name=name, exact=True)
    expect(button).to_be_in_viewport(ratio=1)
    button.tap()
    if expected:
        expect(page.locator("#status")).to_contain_text(expected)


def hear(page, word):
    """Wait for the word to be lit, where it can be seen."""
    page.wait_for_function("word => lit.some(([said, seen]) => said === word && seen)", arg=word)


def last_stretch(page):
    """From where to where the last take was played, once it has stopped."""
    return page.wait_for_function("() => played.at(-1)?.[1] && played.at(-1)").json_value()[:2]


def rows(page):
    return page.get_by_role("listbox").get_by_role("option")


def test_listening_mending_and_undoing_by_keyboard(review, wide_page):
    page = wide_page
    job = open_job(review, page, render(review, SCENE, origin=CAST))
    page.keyboard.press("-")
    page.keyboard.press("Space")
    page.wait_for_function("() => played.length > 1")
    press(page, "a", "Line a is approved")  # which has just ended, and not the one that has begun
    hear(page, "quiet")
    expect(page.locator("#status")).to_have_text("Line a is approved.\nThat was the last line.")
    page.keyboard.press("Home")
    page.keyboard.press("a")
    expect(page.locator("#line-text .wrong")).to_have_text("typo heard “zypo”")
    assert column(review.db, "approved", job=job) == [True, False, False]
    page.evaluate("played.length = 0")
    page.keyboard.press("w")
    start_s, end_s = last_stretch(page)
    assert end_s - start_s < 0.9 < column(review.db, "audio_s", job=job, line="b")[0]

    def shipping():
        return column(review.db, "ships", job=job, line="b").index(True) + 1

    press(page, "r", "is ready, and ships")
    first, second = column(review.db, "take", job=job, line="b")
    expect(page.locator("#status")).to_have_text(re.compile(f"Retaking line b…\\s+Take {second} "))
    expect(rows(page).nth(1)).not_to_contain_text("zypo")
    page.keyboard.press("Shift+R")
    page.keyboard.type("slow")
    press(page, "Enter", f"Take {second + 1} is ready")
    expect(page.get_by_role("article").last).to_contain_text(re.compile("slow.*Seed2"))
    assert not serious_findings(page)
    page.keyboard.press("ArrowRight")
    press(page, "c", f"ships take {first}")
    assert shipping() == 1
    press(page, "a", "Line b is approved")
    expect(rows(page).last).to_have_attribute("aria-selected", "true")
    expect(page.locator("#standing")).to_contain_text("0 flagged · 2 approved")

    press(page, "u", "Undid the approval")
    expect(page.locator("#standing")).to_contain_text("1 flagged · 1 approved")
    press(page, "Control+z", f"Undid choosing take {first}")
    assert shipping() == 3
    press(page, "u", "Undid the retake")
    assert shipping() == 2

    page.keyboard.press("e")
    page.keyboard.press("End")
    page.keyboard.type(" {who}")
    pick(tab_to(page.get_by_role("dialog").get_by_role("combobox")), "Ann")
    page.keyboard.press("Tab")
    page.keyboard.type("fast")
    press(page, "Enter", "Corrected the text, speaker, and direction of line b")
    expect(rows(page).nth(1)).to_contain_text(re.compile("^Ann.*fast"))
    expect(page.locator("#line-notes")).to_contain_text("has no value")
    expect(page.locator("#desk")).not_to_contain_text("VALUE")  # it has no field for one
    press(page, "u", "Undid the correction")
    expect(rows(page).nth(1)).to_contain_text(re.compile("^Bob(?!.*fast)"))
    for key in ("e", "Home", "ArrowRight", "Space"):  # a doubled space is no correction
        page.keyboard.press(key)
    pick(tab_to(page.get_by_role("dialog").get_by_role("combobox")), "Ann")
    page.keyboard.press("Tab")
    press(page, "Enter", "Corrected")
    press(page, "u", "Undid the correction")
    expect(rows(page).nth(1)).to_contain_text(re.compile("^Bob"))

    page.keyboard.press("/")
    page.keyboard.type("tell y")
    expect(rows(page)).to_have_text([re.compile("Tell Ysolde")])
    page.keyboard.press("Tab")
    expect(page.get_by_role("combobox", name="Speaker")).to_be_focused()


def test_proofing_a_book_by_keyboard(review, wide_page):
    page = wide_page
    job = render(review, BOOK)
    spoil(review.db, job, "2", 0.1)
    open_job(review, page, job)
    left, doubt = page.locator("#left"), page.locator("#doubt")
    page.keyboard.press("n")
    expect(left).to_have_text("5 places left")

    def go_to(text):
        words = [place.word or place.heard.strip("()") for place in doubts(review.db, job)]
        for key in ["Home", *["ArrowDown"] * words.index(text)]:
            page.keyboard.press(key)
        expect(doubt).to_contain_text(text)

    go_to("click")
    press(page, "a", "Accepted the place")
    expect(left).to_have_text("4 places left")
    press(page, "u", "Undid accepting the place")
    expect(doubt).to_contain_text("click")
    press(page, "a", "Accepted the place")
    assert not serious_findings(page)

    go_to("typo")
    press(page, "r", "Retaking sentence 2 of line 3")
    page.evaluate("played.length = 0")
    expect(page.locator("#status")).to_contain_text("is ready, and ships")
    expect(doubt).to_have_text("No doubt is left in this sentence.")
    assert last_stretch(page)[0] > 0.3  # "Ask Ahab." is not played
    page.keyboard.press("a")
    expect(doubt).to_contain_text("Zhab")
    press(page, "Shift+A", "Accepted “Ahab” in all its places")
    expect(page.get_by_role("heading", name="No doubts are left")).to_be_visible()
    assert doubts(review.db, job) == []
    press(page, "u", "Undid accepting “Ahab”")
    expect(left).to_have_text("3 places left")
    expect(doubt).to_contain_text("Zhab")

    go_to("Ahab's")
    page.keyboard.press("p")
    page.keyboard.type("Ay hab")
    expect(page.locator("#word-forms")).to_have_text("In 3 lines: Ahab's (1), AHAB (1), Ahab (1)")
    page.evaluate("played.length = 0")
    press(page, "Enter", "Ahab is now said “Ay hab”, in 3 lines")
    expect(page.locator("#status")).to_contain_text(re.compile(r"3 lines.[^$]*Take \d+ is ready"))
    start_s, end_s = last_stretch(page)
    assert start_s > 10 and end_s - start_s < 2
    expect(left).to_have_text("0 places left")
    assert lexicon(review.db, job)[1] == {"Ahab": "Ay hab"}
    page.keyboard.press("Escape")
    expect(page.get_by_role("article")).to_contain_text("Ahab as “Ay hab”")
    expect(doubt).to_be_hidden()


def test_notes_and_what_the_dialogs_begin_with(review, page):
    page.set_viewport_size({"width": 320, "height": 568})
    origin = Origin(cast=given_parts({"Guard": Role(direction="slow")}), settings=SINGLE)
    text = "Ask Monkford's curate."
    lines = [Line(id="a", speaker="GUARD", direction="slow", text=text)]
    job = render(review, lines, name="guard.txt", origin=origin)
    (take,), (audio_s,) = (column(review.db, name, job=job) for name in ("take", "audio_s"))
    doubt = Mismatch("Monkford's curate", "mumford curit", audio_s * 0.7, audio_s, 1)
    with review.db.write() as connection:
        change = takes.update().filter_by(id=take)
        connection.execute(change.values(mismatches=[vars(doubt)], flags="words"))
    page.add_init_script(f"""sessionStorage["warnings-{job}"] = '["Keeping the corrected"]'""")
    open_job(review, page, job)
    page.reload()  # signing in has emptied the storage
    expect(page.locator("#job-notes")).to_contain_text("Keeping the corrected")
    assert fits_the_screen(page) and not serious_findings(page)
    tap(page, "Dismiss")
    page.reload()
    rows(page).first.tap()
    expect(page.locator("#line-text")).to_contain_text("curate")
    assert not page.locator("#job-warnings li").count()

    page.keyboard.press("p")
    expect(page.get_by_label("Word", exact=True)).to_have_value(re.compile("^Monkford('s)?$"))
    page.keyboard.press("Escape")

    page.keyboard.press("e")
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("option")).to_have_text(["Guard", "narrator"])
    dialog.get_by_label("Direction").tap()
    page.keyboard.type("quiet")
    tap(page, "Save", "Corrected the direction of line a")
    assert column(review.db, "direction", job=latest(review, job)) == ["slow; quiet"]


def test_proofing_correcting_and_downloading_on_a_small_phone(review, page):
    page.set_viewport_size({"width": 320, "height": 568})
    job = open_job(review, page, render(review, BOOK, name="book.txt"))
    rows(page).first.tap()
    page.get_by_role("article").get_by_role("button").scroll_into_view_if_needed()
    tap(page, "Next")
    expect(page.locator("#line-text")).to_contain_text("Stop")
    expect(page.locator("#line-text")).to_be_in_viewport(ratio=1)
    tap(page, "Approve", "Line 2 is approved")
    page.go_back()
    tap(page, "Proof 3")
    expect(page.locator("#left")).to_have_text("3 places left")
    for _ in range([place.word for place in doubts(review.db, job)].index("Ahab's")):
        tap(page, "Next")
    expect(page.locator("#doubt")).to_have_text("Ahab's was heard as Zhab's")
    hear(page, "whaleboat")
    assert fits_the_screen(page) and not serious_findings(page)

    tap(page, "Respell…")
    type_into(page.get_by_label("Say it as"), "Ay hab")
    type_into(page.get_by_label("Word", exact=True), "AHAB")
    expect(page.get_by_label("Say it as")).to_have_value("Ay hab")
    tap(page, "▶ Try it")
    wait_for_sound(page, "dialog")
    assert page.locator("dialog audio").evaluate("audio => audio.currentTime") > 10
    page.evaluate("lit.length = 0")
    tap(page, "Use everywhere", "in 3 lines")
    hear(page, "whaleboat")

    page.get_by_role("button", name="Correct…").tap()
    page.keyboard.type("Ahab's brandnew")  # over the word in hand
    tap(page, "Save", "Corrected the text of line 1")
    hear(page, "brandnew")
    expect(page.locator("#corrected")).to_contain_text("That is Ahab's whaleboat")
    tap(page, "Download…")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download corrections").tap()
    assert "Ahab's brandnew" in download.value.path().read_text("utf-8-sig")
    page.get_by_label("Format").press_sequentially("WAV")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download zip").tap()
    assert download.value.suggested_filename == "book.zip"
    assert {"1.wav", "2.wav", "3.wav"} < set(zipfile.ZipFile(download.value.path()).namelist())
    page.get_by_role("button", name="Close").tap()

    page.get_by_role("button", name="Correct…").tap()
    page.get_by_role("button", name="Withdraw the text").tap()
    expect(page.locator("#corrected")).to_be_hidden()
    tap(page, "Undo", "Undid withdrawing the correction")
    assert "brandnew" in column(review.db, "text", job=latest(review, job))[0]
    tap(page, "Undo", "Undid the correction")
    assert column(review.db, "text", job=latest(review, job))[0] == BOOK[0]
    page.evaluate("played.length = 0")
    tap(page, "Go on")
    expect(page.locator("#doubt")).to_contain_text("zypo")
    last_stretch(page)  # a tap any sooner would be the second of a double tap
    tap(page, "Accept", "Accepted “typo”")
    expect(page.get_by_role("heading", name="No doubts are left")).to_be_visible()


def test_clicked_controls_give_the_keys_back_in_a_running_job(review, wide_page):
    page = wide_page
    open_job(
        review, page, enqueue(review.db, ["First.", gated_line("desk"), *numbered(300)], SINGLE)
    )
    expect(page.locator("#standing")).to_contain_text("1 of 302 lines rendered")
    page.get_by_label("Not yet approved").click()
    press(page, "Space", "Line 2 has not been rendered yet")
    expect(page.get_by_label("Not yet approved")).to_be_checked()
    page.get_by_label("Playback speed").click()
    for key in ("ArrowDown", "Enter", "End"):
        page.keyboard.press(key)
    expect(page.locator("#line-place")).to_have_text("302")
    expect(page.get_by_label("Playback speed")).to_have_value("1.25")
    assert rows(page).count() < 30
    page.get_by_role("button", name="Stop rendering").click()
    expect(rows(page).last).to_contain_text("cancelled")
    expect(page.get_by_role("listbox")).to_be_focused()
    review.release("desk")


def test_the_place_and_the_undos_follow_the_script_across_a_restart(wide_page, tmp_path):
    page, texts = wide_page, ["A typo here.", "Fine.", "A typo there.", "The last typo."]
    with serving(tmp_path, command="review") as first:
        job = open_job(first, page, render(first, texts, name="tale"))
        page.get_by_label("Flagged", exact=True).click()
        expect(rows(page)).to_have_count(3)
        press(page, "a", "Line 1 is approved")
        press(page, "a", "Line 3 is approved")
        # The ids number the lines, so every line gets another.
        second = render(first, ["A new start.", *texts], name="tale")
        expect(page.locator("#standing")).to_contain_text(f"Job {second} ")
        expect(page.locator("#line-place")).to_have_text("5")
        press(page, "u", "Undid the approval, at line 4")
        expect(page.locator("#standing")).to_contain_text("2 flagged")
        expect(page.locator("#line-place")).to_have_text("4")
        expect(rows(page)).to_have_text([re.compile(w) for w in ("✓.* here", "there", "last")])
    press(page, "a", "did not go through")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    with serving(tmp_path, command="review", port=urlsplit(first.link).port) as again:
        expect(page.get_by_role("alert")).to_be_hidden()
        expect(page.locator("#status")).to_be_empty()
        page.keyboard.press("e")
        page.keyboard.press("End")
        page.keyboard.type(" Yes.")
        press(page, "Enter", "Corrected the text of line 4")
        expect(rows(page).nth(1)).to_contain_text("corrected")

        # The command opens the first job's link in a new tab.
        tab = page.context.new_page()
        page.close()
        last = render(again, ["Another.", "A new start.", *texts], name="tale")
        open_job(again, tab, job, shown=last)
        expect(tab.get_by_label("Flagged", exact=True)).to_be_checked()
        expect(tab.locator("#line-place")).to_have_text("5")
        press(tab, "u", "Undid the correction, at line 5")
        press(tab, "u", "Undid the approval, at line 3")
        assert not any(column(again.db, "approved", job=latest(again, job)))
