"""A browser, and pages on which any script error or request to another host fails the test.

The browser is Chromium or, with TEST_FIREFOX set to its path, Firefox.
"""

import os
import re
import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

TYPED_CHARS = 60  # of a longer text, the start is pasted
MOST_TABS = 60

TIMEOUT_MS = 60_000
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}

expect.set_options(timeout=TIMEOUT_MS)


def launch(playwright):
    if firefox := os.environ.get("TEST_FIREFOX"):
        autoplay = {"media.autoplay.default": 0}
        return playwright.firefox.launch(
            channel="moz-firefox", executable_path=firefox, firefox_user_prefs=autoplay
        )
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "These tests need Chromium on PATH"
    return playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@contextmanager
def watched_page(browser, screen):
    errors = []

    def refuse(route):
        errors.append(f"asked another host for {route.request.url}")
        route.abort()

    with browser.new_context(**screen) as context:
        context.set_default_timeout(TIMEOUT_MS)
        context.route(re.compile(r"https?://(?!127\.0\.0\.1:)"), refuse)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("filechooser", lambda _: None)  # asked for later, the first one may be missed
        yield page
    assert not errors, errors


@pytest.fixture
def page(browser):
    """On a phone."""
    with watched_page(browser, PHONE) as opened:
        yield opened


@pytest.fixture
def wide_page(browser):
    with watched_page(browser, DESKTOP) as opened:
        yield opened


def wait_for_sound(page, within="main"):
    playing = "audio => !audio.paused && audio.currentTime > 0.1"
    page.wait_for_function(
        f"() => [...document.querySelectorAll('{within} audio')].some({playing})"
    )


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def serious_findings(page):
    """What axe-core finds on the page as it stands."""
    return [
        (found["id"], [node["html"][:200] for node in found["nodes"][:3]])
        for found in Axe().run(page).response["violations"]
        if found["impact"] in ("serious", "critical")
    ]


def type_into(field, text):
    """Replace a field's text with real keys. Playwright's `fill` sends none."""
    field.press("ControlOrMeta+a")
    if pasted := text[:-TYPED_CHARS]:
        field.page.keyboard.insert_text(pasted)
    field.press_sequentially(text[-TYPED_CHARS:])
    expect(field).to_have_value(text)


def tab_to(control, key="Tab"):
    """Bring the focus to the control with this key alone."""
    expect(control).to_be_visible()
    is_focused = control.and_(control.page.locator(":focus"))
    for _ in range(MOST_TABS):
        if is_focused.count():
            return control
        control.page.keyboard.press(key)
    raise AssertionError(f"{key} never reaches {control}")


def pick(select, value):
    """Choose from a list by typing the start of an option."""
    select.locator("option").filter(has_text=value).first.wait_for(state="attached")
    select.press_sequentially(value)
    expect(select).to_have_value(value)


def choose_file(field, path, key=None):
    """Open the browser's file chooser, by a click or with this key, and answer it."""
    with field.page.expect_file_chooser() as chooser:
        field.press(key) if key else field.click()
    chooser.value.set_files(path)
