"""The overview, browsing, an entry and the history, without JavaScript."""

import time

from metadocs.base.text import utc_day
from tests.support.page import days_ago, learn, only_entry, trailers, visiting
from tests.support.stories import BUG, BUG_PROMPT, BUG_TITLE, CHOICE, CHOICE_TITLE, RETIRE


def test_an_empty_memory_says_what_to_do_next(visitor):
    hints = {
        "/": "Run metadocs run",
        "/entries": "Run metadocs run",
        "/review": "Nothing is waiting",
        "/personal": "Choose Edit",
        "/health": "metadocs enable",
    }
    assert [path for path, hint in hints.items() if hint not in visitor.open(path).words] == []


def test_what_is_new_stays_until_it_is_kept_or_deleted(world, visitor):
    learn(world, BUG, CHOICE)
    head = world.git("rev-parse", "HEAD")
    page = visitor.press(visitor.open(), "Keep y")
    assert (BUG_TITLE in page.words, CHOICE_TITLE in page.words) == (True, False)
    assert world.git("rev-parse", "HEAD") == head
    page = visitor.press(page, "Delete")
    assert "You are all caught up" in page.words
    assert only_entry(world).title == CHOICE_TITLE
    assert world.json("status")["new_entries"] == 0


def test_keep_all_spares_what_came_meanwhile_and_outlasts_the_launch(world):
    days_ago(world, 2)
    learn(world, BUG)
    with visiting(world) as visitor:
        opened = visitor.open()
        days_ago(world, 1)
        learn(world, CHOICE)
        visitor.press(opened, "Keep all")
    with visiting(world) as visitor:
        words = visitor.open().words
    assert (BUG_TITLE in words, CHOICE_TITLE in words) == (False, True)


def test_a_retirement_is_news_and_can_be_taken_back(world, visitor):
    learn(world, BUG)
    learn(world, RETIRE)
    page = visitor.open()
    assert "Removed because: The export is gone." in page.words
    visitor.press(page, "Restore")
    assert trailers(world) == ["person", f"restore {only_entry(world).id}"]


def test_an_old_commit_that_has_only_now_arrived_is_new(world, visitor):
    other = world.root / "other laptop"
    days_ago(world, 3)
    learn(world, BUG)
    world.git("clone", "-q", world.repo, other)
    learn(world, CHOICE)
    days_ago(world, 2)
    world.git("commit", "-q", "--allow-empty", "-m", "Tidy", at=other)
    world.configure(repo=str(other))
    (world.state / "last-looked").write_text(str(time.time() - 86_400))
    assert "You are all caught up" in visitor.open().words
    days_ago(world, 0)
    world.git("pull", "-q", "--no-rebase", "--no-edit", at=other)
    words = visitor.open().words
    assert (BUG_TITLE in words, CHOICE_TITLE in words) == (False, True)


def test_the_overview_charts_tokens_and_has_the_pause_switch(claude_world):
    learn(claude_world, BUG, CHOICE)
    with visiting(claude_world) as visitor:
        words = visitor.open().words
        assert ("2 entries added" in words, "1,050 tokens used" in words) == (True, True)
        assert "Finished today at" in visitor.open("/health").words
        assert "The memory is paused" in visitor.post("/pause", paused="yes").words
        assert trailers(claude_world) == ["person", "pause"]
        assert BUG_TITLE in visitor.open("/entries", q="export").words
        assert "The memory is paused" not in visitor.post("/pause", paused="no").words


def test_damage_is_named_and_hides_nothing_else(world, visitor):
    learn(world, BUG)
    for name in ("index.db", "review.db"):
        (world.state / name).write_bytes(b"not a database" * 100)
    assert "index.db is damaged" in visitor.open("/health").words
    for path in ("/", "/entries", f"/entries/{only_entry(world).id}", "/history"):
        assert BUG_TITLE in visitor.open(path).words
    assert "review.db is damaged" in visitor.open("/review").words


def test_search_filters_and_pages(world, visitor):
    learn(world, BUG, CHOICE)
    (world.repo / "topics").mkdir()
    notes = (f"## Walnut {number}\n\nShelf {number}.\n\n" for number in range(70))
    (world.repo / "topics/food.md").write_text("".join(notes))

    def listed(page):
        return [link["label"] for link in page.links if "/entries/" in link["href"]]

    assert listed(visitor.open("/entries", q="monday expo")) == [BUG_TITLE]
    assert listed(visitor.open("/entries", project="shop", kind="decision")) == [CHOICE_TITLE]
    assert "No project is called shpo." in visitor.open("/entries", project="shpo").words
    assert "No entry matches" in visitor.open("/entries", q='"(* NEAR', author="nobody").words
    pages = [visitor.open("/entries", topic="food")]
    for _ in range(2):
        pages.append(visitor.follow(pages[-1], "Next"))
    assert len({title for page in pages for title in listed(page)}) == 70
    assert listed(visitor.open("/entries", topic="food", page="99")) == listed(pages[-1])
    assert listed(visitor.open("/entries", topic="food", page="-1")) == listed(pages[0])


def test_an_entry_shows_its_receipt_in_the_dialogue_and_its_history_as_diffs(world, visitor):
    learn(world, BUG)
    file = world.repo / "shop/bugs.md"
    file.write_text(file.read_text().replace("no rows", "no lines"))
    world.git("commit", "-qam", "Say lines")
    page = visitor.follow(visitor.open("/entries"), BUG_TITLE)
    assert "<mark>compared local dates with UTC ones</mark>" in page.html
    assert BUG_PROMPT in page.words
    assert ("<b>rows</b>" in page.html, "<b>lines</b>" in page.html) == (True, True)
    words = visitor.open("/history").words
    assert words.index(f"You edited {BUG_TITLE} Say lines") < words.index("The model added")
    assert "You edited" not in visitor.open("/history", what="added").words
    assert visitor.open("/entries/unknown").status == 404


def test_an_entry_whose_file_is_gone_is_shown_as_stale(world, visitor):
    shop = world.checkout()
    (shop / "export").mkdir()
    (shop / "export/rows.py").write_text("def test_monday_export(): ...\n")
    world.git("add", ".", at=shop)
    world.git("commit", "-qm", "Export", at=shop)
    learn(world, BUG, CHOICE, day=utc_day(time.time()))
    assert "No entry matches" in visitor.open("/entries", freshness="stale").words
    world.git("rm", "-qr", "export", at=shop)
    world.git("commit", "-qm", "Drop the export", at=shop)
    stale = visitor.open("/entries", freshness="stale")
    assert CHOICE_TITLE not in stale.words
    assert "This may be out of date" in visitor.follow(stale, BUG_TITLE).words


def test_what_does_not_stop_a_run_is_shown_as_a_warning(world, visitor):
    world.session(world.root / "gone").exchange("Hello")
    world.cli("index")
    assert "Health 1 warning Skipping 1 session" in visitor.open("/health").words


def test_a_one_line_note_is_not_repeated_under_its_title(world, visitor):
    world.cli("remember", "Deploys need the VPN")
    assert visitor.open("/entries").words.count("Deploys need the VPN") == 1


def test_health_does_not_say_no_problems_beside_a_failed_run(world, visitor):
    learn(world, BUG)
    file = world.repo / "shop/bugs.md"
    sound = file.read_text()
    file.write_text(f"{sound}\n```\nopen")
    world.session().exchange(BUG_PROMPT)
    world.run(code=1)
    assert "That is mended" not in visitor.open("/health").words
    file.write_text(sound)
    words = visitor.open("/health").words
    assert ("No problems" in words, "Health The last run failed" in words) == (False, True)
    assert "a code fence is not closed. That is mended" in words
