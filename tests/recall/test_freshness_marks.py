"""Marks as people and agents meet them: unmerged work, `confirm`, hooks and old problems."""

import json
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from metadocs.base.git import WorkTree
from metadocs.recall.freshness import checker
from metadocs.recall.freshness.requests import Requests
from tests.support.recalling import put, recall_in
from tests.support.shop import AFTER, BEFORE, SAME_DAY, Shop, logging_git
from tests.support.world import wait_until


@pytest.fixture
def shop(world):
    shop = Shop(world)
    shop.commit(BEFORE, {"pay.py": "def pay_out(): ...\ndef pay_in(): ..."})
    return shop


def printed(shop, *arguments):
    return shop.world.cli(*arguments, cwd=shop.top).stdout


def stored_brief(shop, at=None):
    with recall_in(shop.world) as recall:
        return recall.brief(recall.project_at(at or shop.top))


@pytest.mark.slow
def test_unmerged_work_is_marked_with_its_branch_until_it_lands(shop, world):
    shop.git("checkout", "-qb", "spike")
    commit = shop.commit(SAME_DAY, {"pigeon.py": "def release_pigeon(): ..."}, "Send by pigeon")
    basis = {"branch": "spike", "commits": commit, "files": "pigeon.py"}
    key = put(world.repo, "shop", "Pigeons", "`release_pigeon()` sends it.", **basis)
    rule = put(world.repo, "shop", "A rule", "Feed them.", type="rule", **basis)
    personal = put(world.repo, None, "A habit", "I like birds.", **basis)
    for branch in ("spike", "on-top-of-it"):
        shop.git("checkout", "-qB", branch)
        assert shop.freshness(key).state == "fresh"
        assert "Pigeons (unmerged: spike)" in printed(shop, "list")
    shop.git("checkout", "-q", "main")
    reason = "its work on the branch spike is not merged"
    assert shop.freshness(key) == ("stale", reason, "unmerged")
    assert [shop.freshness(one).state for one in (rule, personal)] == ["unknown"] * 2
    for command in (["list"], ["show", key], ["search", "pigeons"], ["brief"]):
        assert printed(shop, *command).count("unmerged: spike") == 1
    assert json.loads(printed(shop, "show", key, "--json"))["freshness"]["code"] == "unmerged"
    shop.git("merge", "-q", "spike")
    assert shop.freshness(key) == ("fresh", "what it cites is still there", "")
    shop.git("revert", "--no-edit", "HEAD")
    assert shop.freshness(key).code == "reverted"


def test_a_confirmation_holds_until_the_evidence_changes(shop, world):
    key = put(world.repo, "shop", "Paying", "`pay_out()` mirrors `pay_in()`.")
    assert "nothing was changed" in printed(shop, "confirm", key)
    shop.commit(AFTER, {"pay.py": "def pay_in(): ..."}, "Stop paying out")
    assert "Paying (stale)" in printed(shop, "list")
    assert "Stale: `pay_out` is gone" in printed(shop, "show", key)
    assert "(Stop paying out)" in printed(shop, "confirm", key[-8:])
    assert f"confirm  {key[-8:]}  Paying (although `pay_out` is gone" in printed(shop, "log", key)
    assert world.git("status", "--porcelain") == ""
    shop.commit(AFTER, {"other.py": "x"})
    world.forget_local_state()
    assert shop.freshness(key) == ("fresh", "the person confirmed that it still holds", "confirmed")
    last = shop.commit(AFTER, {"pay.py": ""})
    assert shop.freshness(key).reason == f"`pay_in` is gone, removed by {last[:7]} (Change)"


@pytest.mark.slow
def test_a_confirmation_follows_the_person_to_another_laptop(shop, world, tmp_path):
    key = put(world.repo, "shop", "Paying", "`pay_out()` pays.")
    shop.commit(AFTER, {"pay.py": ""})
    world.git("init", "-q", "--bare", tmp_path / "remote.git")
    world.git("remote", "add", "origin", tmp_path / "remote.git")
    world.git("add", "-A")
    world.git("commit", "-qm", "Add an entry")
    world.cli("sync")
    other = tmp_path / "other"
    world.git(
        "clone", "-q", "-b", world.git("branch", "--show-current"), tmp_path / "remote.git", other
    )
    printed(shop, "confirm", key)
    world.cli("sync")
    world.configure(repo=str(other))
    assert shop.freshness(key).state == "stale"
    world.cli("sync")
    assert shop.freshness(key).state == "fresh"


def test_nothing_is_confirmed_where_git_cannot_tell(shop, world):
    key = put(world.repo, "shop", "Paying", "`pay_out()` pays.")
    shutil.rmtree(shop.top)
    assert "has no checkout here" in world.cli("confirm", key, code=1).stderr


def test_a_hooks_question_checks_nothing_and_has_the_last_verdict(shop, world, tmp_path):
    put(world.repo, "shop", "Paying", "`pay_out()` pays.")
    shop.commit(AFTER, {"pay.py": ""})
    assert "(note) Paying" in stored_brief(shop)
    with recall_in(world) as recall:
        recall.checker.catch_up()
    shop.commit(AFTER, {"pay.py": "def pay_out(): ..."})
    shop.git("worktree", "add", "-q", tmp_path / "side")
    assert "stale: gone) Paying" in stored_brief(shop, tmp_path / "side")
    log = logging_git(world)
    assert "stale: gone) Paying" in stored_brief(shop)
    assert "ls-tree" not in log.read_text()
    world.run()
    assert "ls-tree" in log.read_text()
    assert "(note) Paying" in stored_brief(shop)
    assert "(note) Paying" in stored_brief(shop, tmp_path / "side")


def test_a_hook_leaves_the_checking_to_the_background(shop, world):
    put(world.repo, "shop", "Paying", "`pay_out()` pays.")
    shop.commit(AFTER, {"pay.py": ""})
    call = json.dumps({"session_id": "s", "cwd": str(shop.top)}).encode()
    assert "(note) Paying" in world.cli("hook", "session-start", stdin=call).stdout
    wait_until(lambda: "stale: gone) Paying" in stored_brief(shop))


def test_a_request_for_a_check_survives_being_made_again_as_it_is_taken(shop, world):
    requests, tree, done = Requests(world.state), WorkTree.at(str(shop.top)), threading.Event()

    def ask_again_and_again():
        while not done.is_set():
            requests.add("shop-id", tree)

    with ThreadPoolExecutor() as pool:
        pool.submit(ask_again_and_again)
        try:
            for _ in range(100):
                wait_until(requests.are_waiting, every=0)
                assert requests.take() == [("shop-id", tree)]
        finally:
            done.set()


def test_catching_up_waits_for_a_busy_cache_to_store_its_verdicts(shop, world):
    put(world.repo, "shop", "Paying", "`pay_out()` pays.")
    shop.commit(AFTER, {"pay.py": ""})
    assert "(note) Paying" in stored_brief(shop)
    other = sqlite3.connect(world.state / "search.db", check_same_thread=False)
    with closing(other), recall_in(world) as recall:
        other.execute("BEGIN IMMEDIATE")
        release = threading.Timer(2, other.rollback)
        release.start()
        recall.checker.catch_up()
        release.join()
    assert "stale: gone) Paying" in stored_brief(shop)


def test_a_failure_of_git_is_not_an_answer(shop, world):
    key = put(world.repo, "shop", "Paying", "`pay_out()` pays.")
    logging_git(world, f'case "$*" in *cat-file*) [ -e "{world.root}/ok" ] || exit 128;; esac')
    assert shop.freshness(key) == ("unknown", "git failed in the checkout", "")
    (world.root / "ok").touch()
    assert shop.freshness(key).state == "fresh"


def test_a_slow_git_is_given_up_and_not_tried_again_until_verify(shop, world, monkeypatch):
    monkeypatch.setattr(checker, "ASKED_SECONDS", 0.3)
    put(world.repo, "shop", "Entry", "pay.py")
    shop.commit(AFTER, {"pay.py": None})
    slow = f'case "$*" in *ls-tree*) [ -e "{world.root}/ok" ] || sleep 600;; esac'
    log = logging_git(world, slow)
    for _ in range(2):
        assert "(note) Entry" in printed(shop, "brief")
    assert log.read_text().count("ls-tree") <= 1
    (world.root / "ok").touch()
    printed(shop, "verify")
    assert "stale: gone) Entry" in stored_brief(shop)


def test_an_old_open_problem_is_found_but_never_offered(shop, world):
    old = put(
        world.repo, "shop", "Lantern leaks", "See `pay.py`", type="open", expires="2026-02-09"
    )
    put(world.repo, "shop", "Lantern sale", "See `pay.py`", type="fact", expires="2026-02-09")
    with recall_in(world) as recall:
        here = recall.project_at(shop.top)
        assert [(hit.id, hit.marks) for hit in recall.search("lantern", here)] == [(old, ["old"])]
        assert recall.get(old).as_json()["old"] is True
        assert "Lantern" not in recall.brief(here)
        assert recall.for_file("pay.py", here) == []
        assert recall.for_task("Lantern leaks in pay.py", here) == []
