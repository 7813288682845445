import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.gated import gated_line

TIMEOUT_MS = 120_000
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "These tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def page(browser):
    """On a phone."""
    errors = []

    def refuse(route):
        errors.append(f"asked another host for {route.request.url}")
        route.abort()

    with browser.new_context(viewport={"width": 360, "height": 740}, is_mobile=True) as context:
        context.set_default_timeout(TIMEOUT_MS)
        context.route(re.compile(r"https?://(?!127\.0\.0\.1:)"), refuse)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors


def render(page, text):
    page.get_by_label("Line").fill(text)
    page.get_by_role("button", name="Render").click()


def wait_for_sound(page):
    page.wait_for_function("() => document.querySelector('audio').currentTime > 0.2")


def test_a_line_is_heard_while_it_renders(served, page):
    text = gated_line("<img src=x> " + "a" * 60)
    page.goto(served.link)
    page.get_by_label("Method").select_option("winner")
    page.get_by_label("Seed").fill("7")
    page.get_by_label("Candidates (N)").fill("3")
    page.get_by_label("Chunk").select_option("1600")
    page.get_by_label("Direction").fill("slow")
    render(page, text)
    wait_for_sound(page)
    expect(page.get_by_role("status")).to_have_text("Playing while it renders")
    served.release("a" * 60)
    expect(page.get_by_role("status")).to_have_text("Done")
    expect(page.locator("#take-title")).to_contain_text("winner · N 3")
    expect(page.locator("#jobs li").first).to_contain_text("<img")
    expect(page.locator("#jobs .state").first).to_have_text("done")
    assert page.locator("main img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert "token" not in page.url
    with served.client() as client:
        asked = client.get("/results?seed=7&columns=n,chunk_ms,direction").json()["rows"]
    assert asked == [{"n": 3, "chunk_ms": 1600, "direction": "slow"}]

    page.reload()
    page.locator("#jobs button").first.click()
    wait_for_sound(page)
    expect(page.get_by_role("link", name="Download MP3")).to_be_visible()


def test_errors_are_shown(served, page):
    page.goto(served.link)
    page.get_by_label("Method").select_option("winner")
    render(page, "Hold on. [pause forever]")
    expect(page.get_by_role("status")).to_contain_text("write [pause 1.5s]")
    render(page, gated_line("the page"))
    wait_for_sound(page)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("status")).to_have_text("The line was cancelled")
    served.release("page")


def test_the_reference_loads_nothing_from_other_hosts(served, page):
    page.goto(served.link)
    page.get_by_role("link", name="API").click()
    expect(page.get_by_text("Submit Job")).to_be_visible()


def test_signing_in_by_hand(served, page):
    url, _, token = served.link.partition("#token=")
    page.goto(url)
    page.get_by_label("Token").fill("tks_wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Method")).to_have_value("winner")
    page.reload()
    page.get_by_role("button", name="Sign out").click()
    assert page.evaluate("localStorage.length") == 0


def test_a_late_refusal_does_not_sign_out_a_newer_token(served, page):
    url, _, token = served.link.partition("#token=")
    held = []
    page.route("**/clips", lambda route: held.append(route), times=1)
    page.goto(f"{url}#token=tks_wrong")
    expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Line")).to_be_visible()
    with page.expect_event("requestfinished", lambda request: request == held[0].request):
        held[0].continue_()
    page.wait_for_timeout(200)  # for the page to act on it, if it would
    assert page.evaluate("localStorage.token") == token
