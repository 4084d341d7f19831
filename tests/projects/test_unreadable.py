"""A folder that cannot be looked into is not taken for one that is no checkout."""

import shutil

import pytest

from tests.support.agents import Turn, cursor
from tests.support.denials import denied, distrusted


@pytest.fixture
def shop(world):
    folder = world.checkout("Documents/shop", remote="https://example.com/acme/shop")
    (folder / "web").mkdir()
    return folder


def sessions(world):
    return {(one["project"], one["skipped"]) for one in world.json("sessions")}


@pytest.mark.parametrize("even_stat", [True, False])
@pytest.mark.parametrize("projects", ["git", "all"])
def test_denied_dialogue_is_kept_and_waits(world, shop, even_stat, projects):
    world.configure(projects=[projects])
    chats = [world.session(one).exchange(f"in {one.name}") for one in (shop, shop / "web")]
    world.session("blog").exchange("elsewhere")
    with denied(world, shop.parent, even_stat):
        for _ in range(2):
            assert "Full Disk Access" in world.cli("run", code=1).stderr
        assert str(shop) in world.problems()["checkout_unreadable"]
        assert {why for _, why in sessions(world)} == {None, "folder cannot be read"}
    assert len(world.model.calls) == 1
    for chat in chats:
        chat.path.unlink()
    assert world.run()["calls"] == 1
    assert all(f"in {name}" in world.model.prompts[1] for name in ("shop", "web"))
    assert (sessions(world), world.problems()) == ({("shop", None), ("blog", None)}, {})


def test_the_remedy_for_a_distrusted_checkout_works(world, shop):
    world.session(shop / "web").exchange("hello")
    with distrusted(world, shop):
        [problem] = world.run(code=1)["problems"]
        assert f"`git config --global --add safe.directory {shop}`" in problem["remedy"]
        world.git("config", "--global", "--add", "safe.directory", shop)
        assert world.run()["calls"] == 1


def test_a_known_checkout_goes_on(world, shop):
    world.session(shop).exchange("first")
    world.cli("index")
    world.session(shop).exchange("second")
    with distrusted(world, shop):
        assert world.run()["calls"] == 1
    assert "second" in world.model.prompts[0]


def test_an_excluded_folder_need_not_be_readable(world, shop):
    world.session(shop).exchange("hello")
    with denied(world, shop.parent):
        world.run(code=1)
        world.cli("config", "exclude.folders", shop.parent)
        assert world.run()["problems"] == []


@pytest.mark.parametrize(("is_checkout", "projects"), [(True, ["blog", "shop"]), (False, ["blog"])])
def test_turns_of_a_visit_wait_too(world, shop, is_checkout, projects):
    if not is_checkout:
        shutil.rmtree(shop / ".git")
    chat = world.session("blog").exchange("at home")
    chat.common["cwd"] = str(shop)
    chat.exchange("on a visit")
    with denied(world, shop.parent):
        world.run(code=1)
    assert "on a visit" not in world.model.prompts[0]
    world.run()
    assert world.model.prompts[1].startswith(f"Project: {projects[-1]}")
    assert "on a visit" in world.model.prompts[1]


def test_one_that_goes_while_it_waits_is_reported_as_gone(world, shop):
    world.session(shop).exchange("hello")
    with denied(world, shop.parent):
        world.run(code=1)
    shutil.rmtree(shop)
    world.run()
    assert sessions(world) == {("shop", "folder not found")}


def test_a_subfolder_that_was_stored_as_no_checkout_heals(world, shop):
    world.session(shop / "web").exchange("hello")
    hidden = (shop / ".git").rename(world.root / "hidden")
    world.run()
    assert sessions(world) == {("web", "not a git checkout")}
    hidden.rename(shop / ".git")
    assert world.run()["calls"] == 1
    assert sessions(world) == {("shop", None)}


def test_a_cursor_session_is_tried_again(world, shop):
    cursor.write_transcript(world.home, str(shop), [Turn("hello", "Done.", 0)])
    with denied(world, shop.parent):
        assert "Full Disk Access" in world.cli("run", code=1).stderr
    assert world.run()["calls"] == 1
    assert sessions(world) == {("shop", None)}


@pytest.mark.parametrize("even_stat", [True, False])
def test_a_denied_memory_repo_names_the_permission(world, even_stat):
    chat = world.session().exchange("hello")
    with denied(world, world.repo, even_stat):
        problems = world.run(code=1)["problems"]
    assert all("Full Disk Access" in one["remedy"] for one in problems)
    chat.path.unlink()
    assert world.run()["calls"] == 1
