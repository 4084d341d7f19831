"""Leaving a team, and one person's laptops in and out of it."""

import json

import pytest

from tests.support.people import (
    Machine,
    bare_remote,
    forget,
    objects_in,
    offline,
    other_laptop,
    person,
    push_by_hand,
    share,
)
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_FIELDS,
    BUG_TITLE,
    CHOICE,
    CHOICE_PROMPT,
    CHOICE_TITLE,
    operation,
)


def test_leave_undoes_share(remote, founder):
    before = founder.json("list")
    share(founder, remote)
    founder.cli("leave")
    assert founder.json("list") == before
    assert list((founder.state / "teams").iterdir()) == []
    founder.learn(CHOICE, said=CHOICE_PROMPT)
    assert CHOICE_TITLE.encode() not in objects_in(remote)
    share(founder, remote)
    assert sorted(founder.titles()) == [CHOICE_TITLE, BUG_TITLE]
    assert not (founder.repo / "shop").exists()


@pytest.mark.parametrize("options", [[], ["--keep-all"]])
def test_leave_undoes_join_and_keeps_what_was_never_pushed(remote, joiner, options):
    with offline(remote):
        joiner.learn(CHOICE, said=CHOICE_PROMPT, code=1)
        assert "never pushed" in joiner.cli("leave", "crew", *options).stdout
    assert sorted(joiner.titles()) == [CHOICE_TITLE, *[BUG_TITLE for _ in options]]
    assert joiner.run()["problems"] == []


def test_my_other_laptop_follows_me_in_and_out_of_a_team(remote, founder):
    home = bare_remote(founder, "home.git")
    founder.git("remote", "add", "origin", home)
    share(founder, remote)
    founder.cli("sync")
    laptop = Machine(remote.parent / "laptop", "Founder")
    laptop.cli("init", home)
    assert laptop.entry(BUG_TITLE)["author"] is None
    with offline(remote):
        laptop.learn(CHOICE, said=CHOICE_PROMPT, code=1)
    founder.cli("leave")
    founder.cli("sync")
    assert "has now followed" in laptop.cli("sync").stderr
    assert {one["repo"] for one in laptop.json("list")} == {str(laptop.repo)}
    assert sorted(laptop.titles()) == [CHOICE_TITLE, BUG_TITLE]
    assert CHOICE_TITLE.encode() not in objects_in(remote)


def test_forgotten_on_one_laptop_while_shared_on_the_other(remote, founder):
    laptop = other_laptop(founder)
    forget(laptop, BUG_TITLE)
    laptop.cli("sync")
    share(founder, remote)
    for machine in (founder, laptop, founder):
        machine.cli("sync")
    assert (laptop.titles(), BUG_TITLE.encode() in objects_in(remote)) == ([], False)


def test_forgotten_after_leave_stays_gone_after_share(remote, founder):
    share(founder, remote)
    founder.cli("leave")
    forget(founder, BUG_TITLE)
    share(founder, remote)
    assert founder.titles() == []


def test_edited_on_one_laptop_while_shared_on_the_other(remote, founder):
    laptop = other_laptop(founder)
    laptop.retype(BUG_TITLE, "no rows", "MY EDIT")
    share(founder, remote)
    founder.cli("sync")
    laptop.cli("sync")
    said = [laptop.cli("approve", held["id"]).stdout for held in laptop.json("review")]
    assert "MY EDIT" in laptop.entry(BUG_TITLE)["body"], (said, laptop.json("review"))


@pytest.mark.parametrize("what", ["edit", "forget"])
def test_changed_on_one_laptop_while_the_other_left(remote, founder, what):
    share(founder, remote)
    laptop = other_laptop(founder)
    laptop.retype(BUG_TITLE, "no rows", "MY EDIT") if what == "edit" else forget(laptop, BUG_TITLE)
    founder.cli("leave")
    founder.cli("sync")
    said = laptop.cli("sync").stderr
    now = json.dumps([laptop.json("list"), laptop.json("review")])
    assert "MY EDIT" in now if what == "edit" else BUG_TITLE not in now, said


def test_leave_gives_back_an_entry_that_share_folded_into_a_twin(remote, founder):
    share(founder, remote)
    joiner = person(remote, "Joiner")
    joiner.learn(BUG, said=BUG_ANSWER)
    share(joiner, remote)
    said = joiner.cli("leave").stdout
    assert joiner.titles() == [BUG_TITLE], said


def test_leave_with_a_teammates_open_fence(remote, founder, joiner):
    text = (joiner.team / "shop/bugs.md").read_text()
    push_by_hand(joiner, {"shop/bugs.md": text.replace("## ", "## Theirs\n\n```sh\nls\n\n## ", 1)})
    founder.cli("leave")
    assert founder.titles() == [BUG_TITLE]


def test_leave_without_a_git_identity_keeps_what_i_typed(remote, founder):
    (founder.home / ".gitconfig").unlink()
    share(founder, remote)
    (founder.team / "shop/notes.md").write_text("## Typed\n\nBy me.\n")
    founder.cli("sync")
    author = founder.entry("Typed")["author"]
    founder.cli("leave")
    assert (author, "Typed" in founder.titles()) == (None, True)


def test_leave_keeps_a_hand_edit_of_expires(remote, founder):
    share(founder, remote)
    founder.retype(BUG_TITLE, " kind=bug", " kind=bug expires=2030-01-01 tags=mytag")
    founder.cli("sync")
    founder.cli("leave")
    assert "mytag" in (founder.repo / "shop/bugs.md").read_text()


def test_after_leave_and_join_the_teams_changes_show(remote, founder, joiner):
    founder.cli("leave")
    founder.cli("join", remote)
    forget(joiner, BUG_TITLE)
    for machine in (joiner, founder):
        machine.cli("sync")
    assert founder.titles() == []


def test_a_screenshot_in_my_home_repo_is_not_deleted(founder):
    laptop = other_laptop(founder)
    shot = founder.repo / "Screenshot at 9.41.00\u202fAM.png"
    shot.write_bytes(b"png")
    founder.git("add", ".")
    founder.git("commit", "-qm", "Add a picture")
    for machine in (founder, laptop, founder):
        done = machine.cli("sync")
    assert shot.exists(), done.stdout + done.stderr


def test_a_folder_typed_by_hand_is_synced(founder):
    laptop = other_laptop(founder)
    (founder.repo / "ops").mkdir()
    (founder.repo / "ops/notes.md").write_text("## Pager\n\nAsk for the rota.\n")
    assert "Pager" in founder.titles()
    founder.cli("sync")
    laptop.cli("sync")
    assert "Pager" in laptop.titles()


def test_a_pull_whose_autostash_clashed_is_repaired(founder):
    laptop = other_laptop(founder)
    founder.retype(BUG_TITLE, "no rows", "few rows")
    founder.cli("sync")
    laptop.retype(BUG_TITLE, "no rows", "zero rows")
    laptop.git("pull", "--rebase", "--autostash", check=False)
    assert "<<<<<<<" in (laptop.repo / "shop/bugs.md").read_text()
    laptop.cli("sync")
    assert "few rows" in laptop.entry(BUG_TITLE)["body"]
    assert "zero rows" in laptop.json("review")[0]["body"]
    assert laptop.git("status", "--porcelain") == ""


def test_two_memories_that_became_one_keep_my_team_entries_mine(remote, founder):
    home = bare_remote(founder, "home.git")
    founder.git("remote", "add", "origin", home)
    founder.cli("sync")
    laptop = Machine(remote.parent / "laptop", "Founder")
    laptop.cli("init", laptop.repo)
    laptop.cli("remember", "Invoices are monthly", "--project", "billing")
    laptop.cli("share", remote, "--projects", "billing", "-y")
    laptop.git("remote", "add", "origin", home)
    laptop.cli("sync")
    said = laptop.cli("leave").stdout
    assert "Invoices are monthly" in laptop.titles(), said


def confirmed_by_a_second_session(machine):
    again = operation("ADD bug", "zebra canary", **BUG_FIELDS)
    machine.learn(again, said=f"zebra canary {BUG_ANSWER}", day="2026-11-05")
    key = machine.entry(BUG_TITLE)["receipts"][-1]["session"]
    return next(one["id"] for one in machine.json("sessions") if key in one["id"])


@pytest.mark.parametrize("shared", [False, True])
def test_purging_a_session_that_only_confirmed_keeps_the_entry(remote, founder, shared):
    session = confirmed_by_a_second_session(founder)
    if shared:
        share(founder, remote)
    said = founder.cli("sessions", session, "--purge", "--yes").stdout
    assert founder.titles() == [BUG_TITLE], said
    if shared:
        founder.cli("leave")
    assert "zebra" not in json.dumps(founder.json("list")), said


def test_leave_with_a_damaged_clone_does_not_deny_the_clone(remote, founder):
    share(founder, remote)
    (founder.team / ".metadocs/team.json").write_text('{"id": "x", "review": true,}')
    assert "team.json" in founder.cli("leave", code=1).stderr
    founder.git("restore", ".", at=founder.team)
    founder.cli("leave")
    assert founder.titles() == [BUG_TITLE]


@pytest.mark.parametrize("keeps", [["branch", "draft"], ["tag", "draft"]])
def test_leave_keeps_a_clone_with_a_commit_that_only_another_ref_has(remote, founder, keeps):
    share(founder, remote)
    commit = founder.git("commit-tree", "HEAD^{tree}", "-m", "Draft a plan", at=founder.team)
    founder.git(*keeps, commit, at=founder.team)
    said = founder.cli("leave").stdout
    [kept] = (founder.state / "teams").iterdir()
    assert kept.name in said
    assert founder.git("rev-parse", "draft", at=kept) == commit
