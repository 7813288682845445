"""Trying a line, signing in, the list of jobs and the reference, on a phone."""

import re

from playwright.sync_api import expect

from takesmith.db.tokens import create_token
from takesmith.export.mp3 import Mp3Encoder
from tests.browsing import (  # noqa: F401
    browser,
    fits_the_screen,
    page,
    pick,
    serious_findings,
    tab_to,
    type_into,
    wait_for_sound,
)
from tests.exporting import tone
from tests.gated import gated_line

# ruff: noqa: F811


def new_link(served, query=""):
    """A link that signs in with a new token, and that token."""
    token = create_token(served.db, "")[1]
    return f"{served.link.partition('#')[0]}{query}#token={token}", token


def try_a_line(page, link):
    page.goto(link.replace("#", "?view=try#"))
    pick(page.get_by_label("Method"), "winner")


def render(page, text):
    type_into(page.get_by_role("textbox", name="Line"), text)
    page.get_by_role("button", name="Render").dblclick()


def test_tried_lines_are_heard_while_they_render_and_stay_to_be_compared(served, page):
    link, token = new_link(served)
    try_a_line(page, link)
    type_into(page.get_by_label("Candidates (N)"), "3")
    type_into(page.get_by_label("Direction"), "slow, <img src=x>")
    render(page, gated_line("a" * 60))
    status, tries = page.get_by_role("status"), page.get_by_role("article")
    expect(status).to_have_text("Playing while it renders")
    for control in (status, page.locator("audio"), page.get_by_role("button", name="Cancel")):
        expect(control).to_be_in_viewport(ratio=1)
    served.release("a" * 60)
    wait_for_sound(page)
    for shown in ("<img src=x>", "Methodwinner", "Candidates3", "is not understood"):
        expect(tries).to_contain_text(shown)

    page.get_by_label("Method").press("Home")
    expect(page.get_by_label("Method").locator(":checked")).to_have_text("Default (repair)")
    render(page, "Go on {who}.")
    expect(tries.first).to_contain_text("Differs from try 1 in text and method")
    expect(tries.first).to_contain_text("Methodrepair")
    expect(tries.first.get_by_text("has no value")).to_have_text(re.compile("is left out$"))
    assert page.locator("main img").count() == 0 and "token" not in page.url
    assert fits_the_screen(page) and not serious_findings(page)

    page.reload()
    expect(page.get_by_role("textbox", name="Line")).to_have_value("Go on {who}.")
    page.get_by_role("button", name="Play try 1").tap()
    expect(page.locator("#take")).to_contain_text(re.compile("try 1.*won"))
    page.get_by_role("button", name="Edit try 1").tap()
    expect(page.get_by_label("Method")).to_have_value("winner")
    page.get_by_role("button", name="Render").tap()
    expect(tries.first).to_contain_text("The same as try 1")
    page.get_by_role("button", name="Remove try 2").tap()
    expect(tries).to_have_count(2)
    with served.client(token) as client:
        assert client.get("/jobs").json() == []

    page.goto(served.link.replace("#", "?view=try#"))  # another token, in the same tab
    expect(page.get_by_role("textbox", name="Line")).to_have_value("")
    expect(tries).to_have_count(0)


def test_bad_lines_cancelling_and_a_browser_that_cannot_stream(served, page):
    page.add_init_script("delete window.MediaSource; delete window.ManagedMediaSource")
    try_a_line(page, served.link)
    status = page.get_by_role("status")
    reasons = {
        "Hold on. [pause forever]": "write [pause 1.5s]",
        "?!": "There are no words to say in this line.",
        "a " * 10_001: "This has 20,002 characters",
    }
    for text, reason in reasons.items():
        render(page, text)
        expect(status).to_contain_text(reason)
    type_into(page.get_by_label("Direction"), "a" * 2001)
    render(page, "Hi.")
    expect(status).to_have_text("“Direction” must have at most 2000 characters")
    type_into(page.get_by_label("Direction"), "slow")

    render(page, gated_line("plainly"))
    page.locator("audio").wait_for()
    served.release("plainly")
    wait_for_sound(page)
    render(page, gated_line("the page"))
    expect(status).to_have_text("Playing while it renders")
    page.get_by_role("button", name="Cancel try 2").click()
    expect(page.get_by_role("article")).to_have_count(1)
    expect(page.locator("audio")).to_be_hidden()
    served.release("page")


def test_a_stream_waits_for_a_head_start_and_can_be_of_any_length(served, page):
    """A browser holds about 12 MB of a stream, and this one has 16."""
    encoder = Mp3Encoder(22_050)
    page.route("**/tone", lambda route: route.fulfill(body=encoder.encode(tone(10))))
    try_a_line(page, served.link)
    held, played_s = page.evaluate("""async () => {
        const { playStream } = await import("./page/stream.js");
        const piece = new Uint8Array(await (await fetch("tone")).arrayBuffer());
        const audio = document.querySelector("audio");
        let feed;
        const body = new ReadableStream({ start: (controller) => { feed = controller; } });
        const ended = playStream(audio, new Response(body), new AbortController().signal);
        const cut = Math.floor(piece.length / 20);
        feed.enqueue(piece.slice(0, cut));
        while (!audio.buffered.length) await new Promise((resolve) => setTimeout(resolve, 20));
        const held = audio.paused;
        feed.enqueue(piece.slice(cut));
        for (let size = 0; size < 16e6; size += piece.length) feed.enqueue(piece);
        feed.close();
        const end = () => audio.buffered.end(audio.buffered.length - 1);
        await new Promise((resolve) => setTimeout(resolve, 500));
        const skipping = setInterval(() => { audio.currentTime = end() - 5; }, 50);
        await ended.finally(() => clearInterval(skipping));
        return [held, end()];
    }""")
    assert held and played_s > 15 * 60


def test_finding_and_deleting_a_scripts_versions_by_keyboard(served, page):
    link, token = new_link(served)
    with served.client(token) as client:
        scenes = [("play", f"Draft {n}.") for n in "ABC"] + [
            (f"scene {n}", "Hi.") for n in range(25)
        ]
        bodies = [{"name": name, "lines": [{"text": text}]} for name, text in scenes]
        quick = {"settings": {"method": "single"}}
        first, second, last, *_ = [
            client.post("/jobs", json=b | quick).json()["id"] for b in bodies
        ]
        client.get(f"/jobs/{last}?wait=60")
    page.goto(link)
    page.get_by_role("link", name="Older jobs").click()
    expect(page.get_by_role("listitem")).to_contain_text([f"playdoneJob {last} "])
    tab_to(page.get_by_text("2 older versions")).press("Enter")
    expect(page.get_by_role("link", name=f"Job {first} ")).to_be_visible()
    assert fits_the_screen(page) and not serious_findings(page)

    dialog = page.get_by_role("dialog")
    tab_to(page.get_by_role("button", name=f"Delete job {last}"), "Shift+Tab").press("Enter")
    expect(dialog).to_contain_text(re.compile(f"audio of 1 take .*Job {second} becomes"))
    page.keyboard.press("Enter")  # which keeps it
    expect(dialog).to_be_hidden()
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("audio of 1 take")
    tab_to(dialog.get_by_role("button", name="Delete")).press("Enter")
    expect(page.get_by_role("status")).to_have_text(f"Deleted job {last}.")

    tab_to(page.get_by_role("button", name=f"Delete job {second}")).press("Enter")
    tab_to(dialog.get_by_label("Also delete its 1 older version"), "Shift+Tab").press("Space")
    expect(dialog).to_contain_text("audio of 2 takes")
    tab_to(dialog.get_by_role("button", name="Delete")).press("Enter")
    expect(page.get_by_role("listitem")).to_have_count(0)
    with served.client(token) as client:
        assert len(client.get("/jobs?limit=99").json()) == 25


def test_signing_in_and_out(served, page):
    url = served.link.partition("#")[0]
    page.goto(url)
    type_into(page.get_by_label("Token"), "tks_wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("unknown or revoked")
    type_into(page.get_by_label("Token"), served.link)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Jobs")).to_be_visible()
    page.goto(f"{url}#token=tks_mistyped")
    expect(page.get_by_role("status")).to_contain_text("still signed in")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0


def test_the_references_example_is_accepted_and_its_audio_can_be_saved(served, page):
    def execute(operation, **parameters):
        block = page.locator(f"[id*={operation}].opblock")
        block.locator(".opblock-summary-control").click()
        block.get_by_role("button", name="Try it out").click()
        for name, value in parameters.items():
            type_into(block.get_by_placeholder(name), value)
        block.get_by_role("button", name="Execute").click()
        return block.locator(".live-responses-table")

    url, _, token = served.link.partition("#token=")
    page.set_viewport_size({"width": 1000, "height": 800})
    page.goto(f"{url}docs")
    page.get_by_role("button", name="Authorize").click()
    type_into(page.locator(".modal-ux input"), token)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Close", exact=True).last.click()
    expect(execute("submit_job")).to_contain_text("201")
    with served.client() as client:
        job = client.get("/jobs").json()[0]["id"]
    expect(execute("stream_line", job=str(job))).to_contain_text("Download file")
