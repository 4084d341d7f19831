"""A project's front page follows its entries, and never takes the place of a person's file."""

import pytest

from tests.support.stories import (
    BUG,
    BUG_TITLE,
    CHOICE,
    CHOICE_TITLE,
    learn,
    made_up_token,
)


@pytest.fixture
def shop(world):
    learn(world, BUG)
    world.page = world.repo / "shop/README.md"
    return world


def committed(world):
    return world.git("show", "HEAD:shop/README.md")


def remember(world, text):
    return world.cli("remember", text, "--project", "shop")


def type_in(world, text, file="shop/bugs.md"):
    with (world.repo / file).open("a") as opened:
        opened.write(text)


def test_it_is_in_the_commit_of_its_entries_and_is_no_entry(shop):
    assert "shop/README.md" in shop.git("show", "--name-only", "--format=")
    assert f"[{BUG_TITLE}](bugs.md#the-export-was-empty-on-mondays) · bug · 2026-11-03" in (
        committed(shop)
    )
    assert "### `export/`" in committed(shop)
    assert shop.titles() == [BUG_TITLE]


def test_an_idle_run_commits_nothing_and_makes_no_page(shop):
    head = shop.git("rev-parse", "HEAD")
    shop.env["PYTHONPROFILEIMPORTTIME"] = "1"
    assert "front_page.contents" not in shop.process("run").stderr
    shop.forget_local_state()
    shop.model.follow()
    shop.run()
    assert shop.git("rev-parse", "HEAD") == head


def test_it_follows_a_pin_an_edit_by_hand_and_a_forgetting(shop):
    (bug,) = shop.json("list")
    shop.cli("pin", bug["id"])
    assert "_pinned_" in committed(shop)
    type_in(shop, "\n## Typed\n\nBy hand.\n")
    shop.run()
    assert "[Typed]" in committed(shop)
    shop.cli("forget", bug["id"], "--reason", "wrong")
    assert BUG_TITLE not in committed(shop)
    shop.cli("forget", shop.json("list")[0]["id"], "--reason", "wrong")
    assert not shop.page.exists()
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.parametrize("removal", [("rm", "-q"), ()])
def test_a_repo_without_one_gets_it_from_an_idle_run(shop, removal):
    made = shop.page.read_text()
    if removal:
        shop.git(*removal, "shop/README.md")
        shop.git("commit", "-qm", "As an earlier release left it")
    shop.page.unlink(missing_ok=True)
    logged = shop.json("log")
    assert shop.run()["calls"] == 0
    assert shop.page.read_text() == made
    assert shop.git("status", "--porcelain") == ""
    assert shop.json("log") == logged


@pytest.mark.parametrize("commits", [False, True])
@pytest.mark.parametrize("is_edit", [False, True])
def test_a_persons_file_is_left_alone(shop, commits, is_edit):
    mine = f"{shop.page.read_text() if is_edit else ''}My own words.\n"
    shop.page.write_text(mine)
    if commits:
        shop.git("commit", "-qam", "Mine")
    remember(shop, "Use pnpm.")
    codes = [one["code"] for one in shop.run()["problems"]]
    assert shop.page.read_text() == mine
    assert ("front_page_edited" in codes) == is_edit


def test_the_remedy_for_an_edited_page_brings_it_back(shop):
    type_in(shop, "Mine.\n", "shop/README.md")
    shop.git("commit", "-qam", "Mine")
    remember(shop, "Use pnpm.")
    shop.git("rm", "-f", "shop/README.md")
    shop.git("commit", "-qm", "Give it back")
    shop.run()
    assert "[Use pnpm" in committed(shop)


def test_a_link_in_its_place_is_not_followed(shop):
    target = shop.page.rename(shop.root / "elsewhere.md")
    made = target.read_text()
    shop.page.symlink_to(target)
    remember(shop, "Use pnpm.")
    assert (shop.page.is_symlink(), target.read_text()) == (True, made)


def test_it_gives_way_to_a_readme_of_another_spelling(shop):
    type_in(shop, "Mine\n", "shop/readme.rst")
    shop.git("add", ".")
    shop.git("commit", "-qm", "Mine")
    shop.run()
    assert not shop.page.exists()


def test_what_cannot_be_committed_is_not_on_it(shop):
    type_in(shop, "\n## Half typed\n\n```\n")
    remember(shop, "Use pnpm.")
    assert BUG_TITLE in committed(shop)
    assert "[Use pnpm" in committed(shop)
    assert "Half typed" not in committed(shop)


def test_a_secret_that_the_person_committed_is_not_repeated(shop):
    type_in(shop, f"\n## Log in with {made_up_token()}\n\nSo.\n")
    shop.git("commit", "-qam", "By hand")
    remember(shop, "Use pnpm.")
    assert "[Use pnpm" in committed(shop)
    assert made_up_token().lower()[4:] not in committed(shop).lower()


def test_an_earlier_commit_can_still_be_reverted(shop):
    learn(shop, CHOICE, day="2026-11-04")
    choice = shop.git("rev-parse", "HEAD")
    shop.git("config", "--remove-section", "merge.metadocs-page")
    remember(shop, "Use pnpm.")
    type_in(shop, "\n## Typed\n\nBy hand.\n")
    shop.model.follow()
    shop.run()
    shop.git("revert", "--no-edit", choice)
    shop.run()
    assert CHOICE_TITLE not in committed(shop)
    assert "[Use pnpm" in committed(shop)
