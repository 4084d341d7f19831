"""What the index keeps of the work, and what it must not."""

import json
import shutil

import pytest

from metadocs.base.paths import Paths
from metadocs.base.work import FailedCommand, MadeCommit, Work
from metadocs.index import work_ingest
from metadocs.index.schema import open_index
from metadocs.index.selection import store_pauses
from metadocs.index.work import work_after
from tests.support.indexing import Indexed
from tests.support.transcripts import Transcript

FAILS = ("make test", "error: CANARY", 1)


@pytest.fixture
def shop(world):
    return world.checkout("shop")


def is_stored(world, text):
    return any(text.encode() in file.read_bytes() for file in world.state.glob("index.db*"))


def test_work_follows_the_last_turn_and_a_branch_alone_is_none(world, shop):
    chat = world.session(shop).work("look", branch="sums", commands=[("make test",)])
    chat.work("fix", edits=["cart.py"], commit=("1a2b3c4", "Sum"))
    work = Work("sums", ("cart.py",), (MadeCommit("1a2b3c4", "Sum"),))
    Indexed()
    with open_index(Paths.locate()) as db:
        assert work_after(db, range(9)) == {4: work}
    chat.user("<task-notification>done</task-notification>").assistant("It has ended.")
    assert Indexed().work == [work]
    assert not is_stored(world, "CONTENT")


def test_a_later_pass_is_told_once_across_reads(world, shop):
    chat = world.session(shop).work("try", commands=[FAILS]).exchange("think")
    for _ in range(2):
        Indexed()
        chat.work("again", commands=[("make lint && make test",)])
    failed = Work(failures=(FailedCommand("make test", ("error: CANARY",)),))
    assert Indexed().work == [failed, Work(now_passing=("make test",))]


def test_a_call_that_did_not_finish_neither_fails_nor_passes(world, shop):
    chat = world.session(shop).user("try").run(*FAILS)
    chat.call(command="make test", run_in_background=True).result("Started.")
    chat.call(command="make lint").result("The user doesn't want to proceed.\nerror: x", error=True)
    chat.edit("cart.py", error=True).assistant("Stopped.")
    assert Indexed().work == [Work(failures=(FailedCommand("make test", ("error: CANARY",)),))]


@pytest.mark.parametrize("place", ["../beside", ".claude/worktrees/sums"])
@pytest.mark.parametrize("from_there", [False, True])
def test_paths_are_the_checkouts_in_any_work_tree(world, shop, place, from_there):
    world.git("worktree", "add", "-q", "-b", "sums", place, at=shop)
    tree, other = (shop / place).resolve(), world.checkout("other")
    (tree / "api").mkdir()
    chat = world.session(tree / "api" if from_there else shop, gitBranch="main").user("fix")
    for path in (tree / "api/a.py", shop / "b.py", other / "c.py", shop / ".git/config", "/x/d"):
        chat.edit(path)
    chat.run(f"git -C {tree} commit -m Ours", "[sums 1a2b3c4] Ours")
    chat.run(f"cd {other} && git commit -m Theirs", "[main 5d6e7f8] Theirs")
    chat.run(f"cd {other} && make", "error: theirs", 1).assistant("Done.")
    if "worktrees" in place:
        shutil.rmtree(shop / ".claude")
    assert Indexed().work == [Work("sums", ("api/a.py", "b.py"), (("1a2b3c4", "Ours"),))]


@pytest.mark.parametrize("kept_in", ["file", "progress"])
def test_a_subagents_edits_and_commits_count(world, shop, kept_in):
    chat = world.session(shop).user("delegate").call("Agent", prompt="Fix it.")
    helper = Transcript(chat.path.with_suffix("") / "subagents", shop, isSidechain=True)
    helper.work("Fix it.", edits=["cart.py"], commands=[FAILS], commit=("1a2b3c4", "Sum"))
    if kept_in == "file":
        helper.path.rename(helper.path.with_name("agent-a1.jsonl"))
    else:
        for line in helper.path.read_text().splitlines():
            chat.record("progress", data={"message": json.loads(line)})
    chat.result("Fixed.", {"agentId": "a1"}).assistant("Done.")
    work = [Work("main", ("cart.py",), (MadeCommit("1a2b3c4", "Sum"),))]
    assert Indexed().work == work
    chat.fork()
    assert Indexed().work == work * 2


def test_it_is_bounded_and_redacted_before_it_is_cut(world, shop):
    secret = "ghp_" + "Zq8rT3vLm9Xw" * 3
    lines = "\n".join(f"error: {n} {'word ' * 35}{secret} {'more ' * 50}" for n in range(9))
    chat = world.session(shop).user("do much").edit(f"{secret}.txt")
    for n in range(40):
        chat.edit(f"{n}.py").run(f"make {n} {'a ' * 50}{secret}", lines, 1)
        chat.commit(f"{'word ' * 37}{secret} {n}", f"{n:07}")
    chat.assistant("Done.")
    [work] = Indexed().work
    assert [len(work.files), len(work.commits), len(work.failures)] == [30, 10, 5]
    assert {len(one.errors) for one in work.failures} == {work_ingest.MOST_ERROR_LINES}
    assert max(len(line) for one in work.failures for line in one.errors) <= 200
    assert not is_stored(world, "ghp_")


@pytest.mark.parametrize("rule", ["pattern", "folder", "off"])
def test_a_new_rule_reaches_work_whose_transcript_is_gone(world, shop, rule):
    chat = world.session(shop)
    chat.work("try", edits=["CANARY/a.py", "b.py"], commands=[("make", "error: CANARY/a.py", 1)])
    Indexed()
    assert is_stored(world, "CANARY")
    chat.path.unlink()
    settings = {
        "pattern": {"secrets__patterns": ["CANARY"]},
        "folder": {"exclude__folders": [str(shop / "CANARY")]},
        "off": {"sessions__work": False},
    }
    world.configure(**settings[rule])
    assert [one.files for one in Indexed().work] == ([] if rule == "off" else [("b.py",)])
    assert not is_stored(world, "CANARY")


def test_turned_on_again_it_is_filled_in_and_nothing_is_new(world, shop):
    world.configure(sessions__work=False)
    world.session(shop).work("fix", edits=["cart.py"])
    assert Indexed().work == []
    world.configure(sessions__work=True)
    index = Indexed()
    assert (index.work, index.result.new_turns) == ([Work(files=("cart.py",))], 0)


@pytest.mark.parametrize("why", ["private", "excluded", "headless", "purged"])
def test_it_is_kept_out_where_dialogue_is(world, shop, why):
    chat = world.session(shop, entrypoint="sdk-cli" if why == "headless" else "cli")
    chat.work("use <private>CANARY</private>" if why == "private" else "try", commands=[FAILS])
    if why == "excluded":
        world.configure(exclude__projects=["shop"])
    if why == "purged":
        assert Indexed().work
        world.cli("sessions", chat.id, "--purge", "--yes")
        chat.exchange("said afterwards")
    assert Indexed().work == []
    assert not is_stored(world, "CANARY")


def test_a_pause_within_an_exchange_hides_its_work(world, shop):
    world.session(shop).work("one", edits=["a.py"]).work("two", edits=["b.py"])
    Indexed()
    with open_index(Paths.locate()) as db:
        began = db.value("SELECT min(time) FROM turns")
        store_pauses(db, [(began + 1, began + 2)])
        assert list(work_after(db, range(9)).values()) == [Work(files=("b.py",))]
