"""Two people and a team repo."""

import re
import shlex
import shutil
import subprocess
import sys
import time

from tests.support.people import (
    SHOP_REMOTE,
    Machine,
    bare_remote,
    objects_in,
    offline,
    person,
    share,
)
from tests.support.stories import (
    BUG_PROMPT,
    BUG_TITLE,
    CHOICE,
    CHOICE_PROMPT,
    CHOICE_TITLE,
    UPDATE,
    fact,
    made_up_token,
)
from tests.support.world import CHECKOUT


def test_a_joiner_reads_at_once_and_then_adds_from_their_own_checkout(founder, joiner):
    entry = joiner.entry(BUG_TITLE)
    assert (entry["author"], entry["pinned"]) == ("Founder", False)
    joiner.learn(CHOICE, said=CHOICE_PROMPT, folder="my-shop")
    founder.run()
    assert (founder.entry(CHOICE_TITLE)["author"], founder.entry(BUG_TITLE)["author"]) == (
        "Joiner",
        None,
    )
    assert [one["title"] for one in founder.json("search", "signed cookies")] == [CHOICE_TITLE]
    assert "Joiner" in founder.cli("log").stdout
    assert "[shop](shop/)" in (joiner.team / "README.md").read_text()


def test_two_people_who_solved_one_bug_end_with_one_entry_and_both_receipts(
    remote, founder, joiner
):
    with offline(remote):
        for machine in (founder, joiner):
            assert machine.learn(CHOICE, said=CHOICE_PROMPT, code=1)["added"] == 1
    for machine in (founder, joiner, founder):
        machine.cli("sync")
    for machine in (founder, joiner):
        assert len({one["session"] for one in machine.entry(CHOICE_TITLE)["receipts"]}) == 2


def test_several_teams_with_one_project_name_are_all_searched(remote, founder, joiner):
    other, stranger = bare_remote(founder, "other.git"), person(remote, "Stranger")
    stranger.session(stranger.checkout("shop", "https://example.com/other/store.git")).exchange(
        CHOICE_PROMPT
    )
    stranger.model.replies(CHOICE)
    stranger.run()
    share(stranger, other)
    joiner.cli("join", other)
    assert len(joiner.json("search", "cookies")) == len(joiner.json("search", "export")) == 1
    joiner.learn(fact(1, "a new thing"), said="a new thing")
    assert [(one["name"], one["entries"]) for one in joiner.json("status")["repos"]] in (
        [("home", 0), ("crew", 2), ("other", 1)],
        [("home", 0), ("other", 1), ("crew", 2)],
    )
    assert "crew" in joiner.cli("leave", code=2).stderr
    assert "only one" in founder.cli("share", other, "--projects", "shop", "-y", code=1).stderr


def test_the_wrong_kind_of_remote_is_refused(remote, founder):
    assert "no team's memory" in founder.cli("join", remote, code=1).stderr
    assert "Cannot clone" in founder.cli("join", remote / "nowhere", code=1).stderr
    with_password = f"https://me:{made_up_token()}@127.0.0.1/x.git"
    assert "credentials" in founder.cli("join", with_password, code=1).stderr
    home = bare_remote(founder, "home.git")
    founder.git("push", "-q", home, "main")
    assert "home repo" in founder.cli("join", home, code=1).stderr
    assert "home repo" in founder.cli("share", home, "--projects", "shop", "-y", code=1).stderr
    share(founder, remote)
    assert (
        "metadocs join" in Machine(remote.parent / "new", "New").cli("init", remote, code=1).stderr
    )


def test_the_walk_through_in_the_docs(remote):
    page = (CHECKOUT / "docs/reference/sharing.md").read_text().partition("## From nothing")[2]
    machines = {name: Machine(remote.parent / name, name) for name in ("first", "second")}
    for machine in machines.values():
        machine.program("metadocs", f'exec {shlex.quote(sys.executable)} -m metadocs "$@"')
        machine.checkout("shop", SHOP_REMOTE)
    steps = re.findall(r"(first|second) person.*?```sh\n(.*?)```", page.partition("\n## ")[0], re.S)
    for name, script in steps:
        machine = machines[name]
        script = script.replace("~/code", str(machine.root / "code"))
        script = script.replace("git@example.com:acme/memory.git", str(remote))
        done = subprocess.run(
            ["sh", "-ec", script], env=machine.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
    assert len(steps) == 3
    assert "staging database" in done.stdout
    assert [len(machine.titles()) for machine in machines.values()] == [2, 2]


def test_a_renamed_default_branch_does_not_split_the_team(remote, founder):
    share(founder, remote)
    founder.git("branch", "-m", "main", "trunk", at=remote)
    founder.cli("remember", "After the rename", "--project", "shop")
    founder.cli("sync")
    joiner = person(remote, "Joiner")
    joiner.cli("join", remote)
    assert "After the rename" in joiner.titles()


def test_a_team_that_moved_can_be_joined_at_its_new_address(remote, founder):
    share(founder, remote)
    done = founder.cli("join", remote.rename(remote.with_name("moved.git")), code=None)
    assert done.returncode == 0, done.stdout + done.stderr


def test_join_says_that_pending_sessions_will_add_to_the_team(remote, founder):
    share(founder, remote)
    joiner = person(remote, "Joiner")
    joiner.session(joiner.shop()).exchange(CHOICE_PROMPT)
    assert "1 earlier one included" in joiner.cli("join", remote).stdout


def test_an_emptied_remote_does_not_get_its_history_back(remote, founder, joiner):
    shutil.rmtree(remote)
    founder.git("init", "-q", "--bare", "--initial-branch=main", remote, at=founder.root)
    said = joiner.cli("sync", code=None).stdout
    assert BUG_TITLE.encode() not in objects_in(remote), said


def test_share_that_was_refused_does_not_say_shared(remote, founder):
    founder.program("pre-receive", "exit 1", remote / "hooks")
    done = founder.cli("share", remote, "--projects", "shop", "-y", code=1)
    assert "Shared 1 entry" not in done.stdout


def test_an_old_commit_that_a_sync_brings_is_new(founder, joiner):
    long_ago = {f"GIT_{who}_DATE": "2020-01-01T00:00:00Z" for who in ("AUTHOR", "COMMITTER")}
    joiner.env |= long_ago
    joiner.learn(CHOICE, said=CHOICE_PROMPT)
    (founder.state / "last-looked").write_text(str(time.time() - 3600))
    before = founder.json("status")["new_entries"]
    founder.cli("sync")
    assert founder.json("status")["new_entries"] > before
    assert [one["title"] for one in founder.json("digest")["decided"]] == [CHOICE_TITLE]


def test_a_held_change_leaves_and_returns_with_an_entry_that_a_teammate_removes(founder, joiner):
    key = founder.entry(BUG_TITLE)["id"]
    founder.cli("pin", key)
    assert founder.learn(UPDATE, said=BUG_PROMPT, day="2026-11-09")["held"] == 1
    for command, waiting in ((["forget", key, "--reason", "wrong"], 0), (["restore", key], 1)):
        joiner.cli(*command)
        joiner.cli("sync")
        founder.cli("sync")
        assert len(founder.json("review")) == waiting
