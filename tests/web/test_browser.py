"""The page in headless Chromium."""

import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.loopback_only import loopback_only
from tests.support.needs import needs, system_program
from tests.support.page import learn, only_entry, serving, trailers
from tests.support.stories import BUG, BUG_TITLE, CHOICE, CHOICE_TITLE, fact, operation

CHROMIUM = system_program("chromium") or system_program("chromium-browser")
QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--disable-gpu", "--no-first-run"),
]
pytestmark = [pytest.mark.slow, needs(CHROMIUM, "needs Chromium")]
expect.set_options(timeout=30_000)


@pytest.fixture
def keys(world):
    with loopback_only(), serving(world) as made:
        yield made


@pytest.fixture
def page(world, keys):
    # Chromium keeps a socket in TMPDIR, whose path must be short.
    env = {"HOME": str(world.home), "PATH": os.defpath}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET, env=env)
        yield browser.new_page()
        browser.close()


@contextmanager
def another_site(html=""):
    """On another port of the same host. Yields its address, and the requests that it gets."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_a_review_by_keyboard_ends_up_in_git(world, keys, page):
    learn(world, BUG)
    bug = only_entry(world).id
    world.configure(review="all")
    learn(world, CHOICE, fact(1, "Keep sessions in cookies"))
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.goto(keys.address)
    assert "token" not in page.url
    expect(page.locator("#health")).to_contain_text("Last run")

    with page.expect_navigation():
        page.get_by_role("link", name="Review", exact=True).click()
    page.keyboard.press("j")
    press(page, "r")
    press(page, "a")
    expect(page.get_by_role("status")).to_contain_text(f"Approved “{CHOICE_TITLE}”")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert CHOICE_TITLE in world.git("show", "HEAD:shop/decisions.md")
    assert "shop/notes.md" not in world.git("ls-files")

    with page.expect_navigation():
        page.get_by_role("link", name="Entries").click()
    expect(page.locator("#results h3")).to_have_count(2)
    page.keyboard.type("mond")
    expect(page.locator("#results h3")).to_have_text([BUG_TITLE])
    page.keyboard.press("ArrowDown")
    press(page, "Enter")

    press(page, "e")
    page.get_by_label("Text").fill("Compare in UTC.\nAlways.")
    press(page, "Control+Enter")
    assert trailers(world) == ["person", f"edit {bug}"]
    assert (world.repo / "shop/bugs.md").read_bytes().endswith(b"\n\nCompare in UTC.\nAlways.\n")

    page.keyboard.press("f")
    page.keyboard.type("the export is gone")
    press(page, "Enter")
    assert trailers(world) == ["person", f"forget {bug} the export is gone"]
    assert BUG_TITLE not in world.git("show", "HEAD:shop/bugs.md")

    press(page, "u")
    assert trailers(world) == ["person", f"restore {bug}"]
    assert "Compare in UTC." in world.git("show", "HEAD:shop/bugs.md")
    assert complaints == []


def test_script_a_javascript_link_and_a_remote_image_are_inert(world, keys, page):
    with another_site() as (remote, fetched):
        hostile = (
            f"See <script>window.ran = 1</script> <img src='{remote}/a' onerror='window.ran = 1'> "
            f"[click](javascript:window.ran=1) ![pixel]({remote}/b)"
        )
        note = operation(
            "ADD note", hostile, title=hostile, type="fact", scope="user", text=hostile
        )
        world.configure(review="all")
        learn(world, fact(1, "window.ran = 1"), said=hostile)
        world.configure(review="flagged")
        learn(world, note, said=hostile)
        distilled = f"entries/{only_entry(world).id}"
        with (world.repo / "USER.md").open("a") as file:
            file.write(f"\n## {hostile}\n<!-- metadocs id=RAW -->\n\n</textarea>{hostile}\n")
        world.git("commit", "-qam", hostile)
        places = ("", "entries", "entries/RAW", "entries/RAW/edit", "review", "history", "personal")
        # Each defence must hold by itself: first the escaping, then the policy.
        unguarded = page.context.browser.new_page(bypass_csp=True)
        unguarded.goto(keys.address)
        base = unguarded.url
        for place in (*places, distilled):
            unguarded.goto(base + place)
            assert "<script>window.ran" in unguarded.locator("main").text_content(), place
            assert unguarded.locator("main :is(script, img, [href^=javascript])").count() == 0
            assert unguarded.evaluate("window.ran") is None

        page.goto(keys.address)
        page.evaluate(
            """html => new Promise(done => {
                document.body.insertAdjacentHTML("beforeend", html);
                document.querySelector("body > img").addEventListener("error", done);
            })""",
            hostile,
        )
        assert (page.evaluate("window.ran"), fetched) == (None, [])


def test_no_token_and_another_origin_are_refused(world, keys, page):
    base = f"http://127.0.0.1:{keys.port}{keys.base}/"
    assert page.goto(base).status == 403
    assert page.goto(keys.address).status == 200
    head = world.git("rev-parse", "HEAD")
    form = f'<form method="post" action="{base}pause"><button name="paused" value="yes">Go'
    with another_site(form) as (elsewhere, seen):
        page.goto(elsewhere)
        with page.expect_navigation() as sent:
            page.get_by_role("button").click()
    assert (sent.value.status, world.git("rev-parse", "HEAD")) == (403, head)
    assert {request["Cookie"] for request in seen} == {None}


def test_after_a_click_the_next_items_button_is_under_the_pointer(world, keys, page):
    learn(world, *(fact(number, "Keep sessions in cookies") for number in range(14)))
    page.goto(keys.address)
    titles = page.locator("#new h3").all_text_contents()
    keep = page.locator("#item-7").get_by_role("button", name="Keep")
    keep.scroll_into_view_if_needed()
    box = keep.bounding_box()
    for _ in range(2):
        with page.expect_navigation():
            page.mouse.click(box["x"] + box["width"] - 3, box["y"] + box["height"] / 2)
    assert page.locator("#new h3").all_text_contents() == titles[:6] + titles[8:]
    assert trailers(world)[0] == "distiller"
