"""A folder that is gone before any run has seen it."""

import json
import shutil

import pytest

from metadocs.base.paths import Paths
from metadocs.hooks.hosts import EVENTS
from metadocs.index.schema import open_index
from tests.support.agents import Turn, copilot
from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, made_up_token

REMOTE = "https://example.com/acme/shop.git"


def hook(world, event, folder):
    world.patient_hook(event, {"session_id": "s", "cwd": str(folder)})


def worktree(world, checkout):
    world.git("worktree", "add", "-q", tree := world.root / "trees/task", at=checkout)
    (tree / "web").mkdir()
    return tree


def remove(world, tree):
    world.git("worktree", "remove", "--force", tree, at=tree)


def sessions(world):
    world.cli("index")
    return {one["id"]: (one["project"], one["skipped"]) for one in world.json("sessions")}


@pytest.mark.parametrize("event", EVENTS)
def test_any_hook_remembers_a_worktree(world, event):
    tree = worktree(world, world.checkout())
    chat = world.session(tree).work("hello", edits=[tree / "web/app.py"])
    hook(world, event, tree / "web")
    remove(world, tree)
    assert sessions(world) == {chat.id: ("shop", None)}
    world.run()
    assert "web/app.py" in world.model.prompts[0]


def test_a_hook_remembers_a_clone_without_its_credentials(world):
    shop = world.session(world.checkout("shop", REMOTE)).exchange("at home")
    sessions(world)
    clone = world.checkout("scratch", REMOTE.replace("//", f"//me:{made_up_token()}@"))
    chat = world.session(clone).exchange("hello")
    hook(world, "stop", clone)
    shutil.rmtree(clone)
    assert made_up_token().encode() not in world.everything_written()
    assert sessions(world) == dict.fromkeys([shop.id, chat.id], ("shop", None))


def test_a_path_that_is_used_again_is_the_later_repository(world):
    expected = {}
    for name in ("shop", "blog"):
        tree = worktree(world, world.checkout(name))
        expected[world.session(tree).exchange(f"about {name}").id] = (name, None)
        hook(world, "prompt", tree)
        remove(world, tree)
        assert sessions(world) == expected


def test_a_hook_starts_git_only_at_first_sight(world):
    shop = world.checkout()
    hook(world, "session-end", shop)
    world.program("git", f": > '{world.root}/asked'")
    hook(world, "session-end", shop)
    assert not (world.root / "asked").exists()
    (shop / ".git/config").write_text("")
    hook(world, "session-end", shop)
    assert (world.root / "asked").exists()


def test_claude_says_where_a_worktree_came_from(world):
    tree = world.root / "trees/task"
    state = {"originalCwd": str(world.checkout()), "worktreePath": str(tree)}
    chat = world.session(tree / "web").record("worktree-state", uuid=None, worktreeSession=state)
    chat.exchange("hello").record("worktree-state", uuid=None, worktreeSession=None)
    assert sessions(world) == {chat.id: ("shop", None)}


@pytest.mark.parametrize("host", [{"hostType": "github"}, {"repositoryHost": "github.com"}])
def test_copilot_says_which_repository_it_was(world, host):
    world.session(world.checkout("store", "git@github.com:acme/shop.git")).exchange("at home")
    sessions(world)
    file = copilot.write(world.home, str(world.root / "gone"), [Turn("hello", "Done.", 0)])
    start, rest = file.read_text().split("\n", 1)
    event = json.loads(start)
    event["data"]["context"] |= {"repository": "acme/shop", **host}
    file.write_text(f"{json.dumps(event)}\n{rest}")
    assert list(sessions(world).values()) == [("store", None)] * 2


@pytest.fixture(params=["gone", "plain"])
def namesake(request, world):
    """A session from a folder called `shop` that is no checkout, indexed before any other."""
    folder = world.root / "old/shop"
    if request.param == "plain":
        folder.mkdir(parents=True)
    return world.session(folder).exchange(BUG_PROMPT, BUG_ANSWER)


def test_a_skipped_folder_leaves_its_name_to_the_checkout(world, namesake):
    sessions(world)
    live = world.session().exchange("hello")
    found = sessions(world)
    assert (found[live.id], found[namesake.id][0][:5]) == (("shop", None), "shop-")


def test_a_folder_with_entries_keeps_its_name(world, namesake):
    world.configure(projects=["all"])
    world.model.replies(BUG)
    world.run()
    world.session().exchange("hello")
    assert sessions(world)[namesake.id] == ("shop", None)


def test_an_exclusion_by_name_covers_both(world, namesake):
    world.configure(projects=["all"], exclude__projects=["shop"])
    sessions(world)
    world.session().exchange("hello")
    assert [why for _, why in sessions(world).values()] == ["excluded"] * 2
    assert world.run()["calls"] == 0


@pytest.mark.parametrize("is_in_settings", [False, True])
def test_a_name_that_was_taken_earlier_is_given_back(world, namesake, is_in_settings):
    live = world.session().exchange("hello")
    sessions(world)
    with open_index(Paths.at(world.state)) as db:
        db.execute("UPDATE projects SET label = 'shop-' || substr(id, 1, 4)")
        db.execute("UPDATE projects SET label = 'shop' WHERE kind != 'git'")
        suffixed = db.value("SELECT label FROM projects WHERE kind = 'git'")
    world.configure(exclude__projects=[suffixed] if is_in_settings else [])
    expected = (suffixed, "excluded") if is_in_settings else ("shop", None)
    assert sessions(world)[live.id] == expected
