"""The page in headless Chromium."""

import os
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.loopback_only import loopback_only
from tests.support.loopback_server import LoopbackServer, QuietHandler
from tests.support.needs import needs, system_program
from tests.support.page import learn, only_entry, serving, trailers
from tests.support.stories import BUG, BUG_ANSWER, BUG_TITLE, CHOICE, CHOICE_TITLE, fact, operation

CHROMIUM = system_program("chromium") or system_program("chromium-browser")
QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--disable-gpu", "--no-first-run"),
]
pytestmark = [pytest.mark.slow, needs(CHROMIUM, "needs Chromium")]
expect.set_options(timeout=30_000)


@pytest.fixture
def loopback():
    with loopback_only():
        yield


@pytest.fixture
def keys(world, loopback):
    with serving(world) as made:
        yield made


@pytest.fixture
def page(world, loopback):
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

    class Handler(QuietHandler):
        def do_GET(self):
            seen.append(self.headers)
            self.answer(200, html, {"Content-Type": "text/html"})

    with LoopbackServer(Handler) as server:
        yield server.url, seen


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def settle(page):
    page.evaluate("Promise.all(document.getAnimations().map(one => one.finished)).then(() => 1)")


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
    assert trailers(world)[1].startswith(f"restore {bug} undid ")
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
        places += ("dialogue?q=window", "entries/RAW/merge", f"{distilled}/merge?into=RAW")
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
        settle(page)
    assert page.locator("#new h3").all_text_contents() == titles[:6] + titles[8:]
    assert trailers(world)[0] == "distiller"


@pytest.mark.parametrize("label", ["Keep", "Delete", "Reject"])
def test_a_double_click_decides_one_item(world, keys, page, label):
    world.configure(review="all" if label == "Reject" else "flagged")
    learn(world, *(fact(number, "Keep sessions in cookies") for number in range(3)))
    page.goto(keys.address)
    page.goto(page.url + ("review" if label == "Reject" else ""))
    # The test's own clock cannot be trusted on a busy machine, so the page's stands still.
    clock = page.context.new_cdp_session(page)
    clock.send("Animation.enable")
    clock.send("Animation.setPlaybackRate", {"playbackRate": 0})
    box = page.locator("#item-1").get_by_role("button", name=label).bounding_box()
    place = box["x"] + box["width"] - 3, box["y"] + box["height"] / 2
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    with page.expect_navigation():
        page.mouse.click(*place)
    page.evaluate("document.getAnimations().forEach(one => one.currentTime = 500)")
    page.mouse.click(*place)
    page.wait_for_timeout(300)
    assert len(sent) == 1
    expect(page.locator("[data-item]")).to_have_count(2)
    press(page, "u")
    expect(page.locator("[data-item]")).to_have_count(3)


@pytest.mark.parametrize("lines", [12, 2_000])
def test_a_pasted_traceback_finds_the_bug_as_search_does(world, keys, page, lines):
    learn(world, BUG, CHOICE)
    frames = (
        f'  File "/srv/lib/frame{n}.rb", line {n}, in call_next_handler' for n in range(lines)
    )
    pasted = "\n".join(["Traceback (most recent call last):", *frames, BUG_ANSWER])
    page.goto(keys.address)
    page.goto(page.url + "entries")
    page.keyboard.insert_text(pasted)
    found = [hit["title"] for hit in world.json("search", pasted)]
    assert found == [BUG_TITLE]
    expect(page.locator("#results h3")).to_have_text(found)
    page.reload()
    expect(page.locator("#results h3")).to_have_text(found)


@pytest.mark.parametrize("editor", ["entries/{id}/edit", "personal/edit?file=USER.md"])
def test_an_open_editor_keeps_its_text_when_the_command_restarts(world, page, editor):
    learn(world, BUG)
    with serving(world) as first:
        page.goto(first.address)
        page.goto(page.url + editor.format(id=only_entry(world).id))
    page.locator("textarea").fill("An hour of work")

    def save():
        with page.expect_request(lambda request: request.method == "HEAD"):
            page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("alert")).to_contain_text("Your text is still here")
        expect(page.locator("textarea")).to_have_value("An hour of work")

    save()
    page.evaluate("document.querySelector('[data-unreachable]').hidden = true")
    with serving(world, first.port):
        save()


def test_an_entry_is_moved_and_then_merged(world, keys, page):
    learn(world, BUG)
    learn(world, CHOICE, project="billing")
    page.goto(keys.address)
    page.get_by_role("link", name=BUG_TITLE).click()
    page.get_by_label("Project").select_option(label="billing")
    page.get_by_role("button", name="Move").click()
    expect(page.get_by_role("status")).to_contain_text("to billing")
    page.get_by_role("link", name="Merge into").click()
    page.locator("#results").get_by_role("link", name=CHOICE_TITLE).click()
    page.get_by_role("button", name="Merge").click()
    expect(page.get_by_role("status")).to_contain_text("into this entry")
    assert world.titles() == [CHOICE_TITLE]


def test_the_dialogue_is_searched_as_one_types_and_leads_to_its_session(world, keys, page):
    learn(world, BUG)
    page.goto(keys.address)
    expect(page.locator("#stale-count")).to_have_text("0")
    page.goto(page.url + "entries")
    page.keyboard.type("redis")
    expect(page.get_by_text("No entry matches")).to_be_visible()
    with page.expect_navigation():
        page.get_by_role("link", name="Dialogue").click()
    expect(page.locator("#results mark")).to_have_text(["Redis"])
    page.get_by_role("searchbox").fill("weekend")
    expect(page.locator("#results mark")).to_have_text(["weekend"])
    page.keyboard.press("ArrowDown")
    press(page, "Enter")
    expect(page.locator("#found")).to_contain_text("The weekend filter")
