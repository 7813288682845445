"""Trying a line, signing in, the list of jobs and the reference, on a phone."""

from playwright.sync_api import expect

from takesmith.db.tokens import create_token
from takesmith.export.mp3 import Mp3Encoder
from tests.browsing import (  # noqa: F401
    browser,
    fits_the_screen,
    page,
    serious_findings,
    type_into,
    wait_for_sound,
)
from tests.exporting import tone
from tests.gated import gated_line

# ruff: noqa: F811


def try_a_line(page, link):
    page.goto(link.replace("#", "?view=try#"))
    page.get_by_label("Method").select_option("winner")


def render(page, text):
    type_into(page.get_by_role("textbox", name="Line"), text)
    page.get_by_role("button", name="Render").dblclick()


def test_a_line_is_heard_while_it_renders(served, page):
    text = gated_line("a" * 60)
    link = served.link.partition("#")[0] + f"#token={(token := create_token(served.db, '')[1])}"
    try_a_line(page, link)
    type_into(page.get_by_label("Seed"), "7")
    type_into(page.get_by_label("Candidates (N)"), "3")
    type_into(page.get_by_label("Direction"), "slow, <img src=x>")
    render(page, text)
    status = page.get_by_role("status")
    expect(status).to_have_text("Playing while it renders")
    for control in (status, page.locator("audio"), page.get_by_role("button", name="Cancel")):
        expect(control).to_be_in_viewport(ratio=1)
    served.release("a" * 60)
    wait_for_sound(page)
    expect(status).to_have_text("Done")
    for shown in ("<img src=x>", "Seed7", "Candidates3", "Chunk, ms800", "is not understood"):
        expect(page.locator("#take")).to_contain_text(shown)
    assert page.locator("main img").count() == 0 and "token" not in page.url
    assert fits_the_screen(page) and not serious_findings(page)
    with served.client(token) as client:
        assert len(client.get("/jobs").json()) == 1

    page.reload()
    expect(page.get_by_label("Seed")).to_have_value("7")
    expect(page.locator("#take")).to_contain_text("won:")
    render(page, text)
    expect(page.locator("#take")).to_contain_text("has been reused")

    page.goto(served.link.replace("#", "?view=try&job=2#"))  # another token, in the same tab
    expect(page.get_by_label("Method")).to_contain_text("winner")
    expect(page.locator("main")).not_to_contain_text("stone bridge")


def test_a_line_plays_without_media_source(served, page):
    page.add_init_script("delete window.MediaSource; delete window.ManagedMediaSource")
    try_a_line(page, served.link)
    render(page, gated_line("plainly"))
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.locator("audio").wait_for()
    served.release("plainly")
    wait_for_sound(page)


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


def test_bad_lines_and_cancelling(served, page):
    try_a_line(page, served.link)
    reasons = {
        "Hold on. [pause forever]": "write [pause 1.5s]",
        "?!": "There are no words to say in this line.",
        "a " * 10_001: "This has 20,002 characters",
    }
    for text, reason in reasons.items():
        render(page, text)
        expect(page.get_by_role("status")).to_contain_text(reason)
    render(page, gated_line("the page"))
    page.locator("audio").wait_for()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("status")).to_have_text("The line was cancelled")
    assert page.locator("audio").evaluate("audio => audio.paused")
    served.release("page")


def test_every_job_can_be_reached(served, page):
    token = create_token(served.db, "")[1]
    with served.client(token) as client:
        for number in range(27):
            job = {"name": f"scene {number}", "lines": [{"text": "Hi."}], "settings": {"n": 1}}
            client.post("/jobs", json=job)
    page.goto(served.link.partition("#")[0] + f"#token={token}")
    page.get_by_role("link", name="Older jobs").click()
    expect(page.get_by_role("listitem")).to_have_count(2)
    assert not serious_findings(page)
    page.get_by_role("link", name="scene 0").click()
    expect(page.get_by_role("option", name="Hi.")).to_be_visible()


def test_signing_in_and_out(served, page):
    url, _, token = served.link.partition("#token=")
    page.goto(url)
    type_into(page.get_by_label("Token"), "tks_wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("unknown or revoked")
    type_into(page.get_by_label("Token"), token)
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
