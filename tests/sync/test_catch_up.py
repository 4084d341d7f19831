"""A repo that goes back in time gets its entries back, and nothing that the person removed."""

import shutil

import pytest

from tests.support.numbered import SAID, codes, has, learn, title
from tests.support.people import bare_remote, offline, person, share
from tests.support.stories import fact, made_up_token


def restore(machine):
    shutil.rmtree(machine.repo)
    shutil.copytree(machine.home / "backup", machine.repo)


def restore_over(machine):
    shutil.copytree(machine.home / "backup", machine.repo, dirs_exist_ok=True, copy_function=renew)


def renew(source, target):
    shutil.copy2(source, f"{target}.new")
    shutil.move(f"{target}.new", target)


def reset(machine):
    machine.git(
        "reset", "-q", "--hard", machine.git("rev-parse", "HEAD", at=machine.home / "backup")
    )


def make_again(machine):
    shutil.rmtree(machine.repo)
    machine.cli("init", machine.repo)


def make_elsewhere(machine):
    shutil.rmtree(machine.repo)
    machine.repo = machine.home / "elsewhere"
    assert "stays in" not in machine.cli("init", machine.repo).stderr


@pytest.fixture
def remote(bare_world):
    return bare_remote(bare_world)


@pytest.fixture
def machine(remote):
    machine = person(remote, "Owner")
    learn(machine, 0, 1)
    shutil.copytree(machine.repo, machine.home / "backup")
    learn(machine, 2, 3)
    return machine


@pytest.mark.parametrize("accident", [restore, restore_over, reset, make_again, make_elsewhere])
def test_entries_come_back_with_no_call_and_what_was_forgotten_does_not(machine, accident):
    for seed in (0, 2):
        machine.cli("forget", machine.entry(title(seed))["id"], "--reason", "wrong")
    machine.cli("pin", machine.entry(title(3))["id"])
    machine.retype(title(1), "**Fact:** ", "**Fact:** mine, ")
    machine.run()
    shown = ("id", "body", "receipts", "pinned", "hand_edited")
    before = [[one[key] for key in shown] for one in machine.json("list")]
    accident(machine)
    assert list(machine.problems()) == ["repo_gone_back"]

    result = machine.run()

    assert (result["calls"], codes(result)) == (0, ["brought_back"])
    assert [[one[key] for key in shown] for one in machine.json("list")] == before
    assert (machine.problems(), machine.git("status", "--porcelain")) == ({}, "")
    assert len(list(machine.repo.glob(".metadocs/tombstones/*"))) == 2
    assert learn(machine, 0, 2)["dropped"] == 2
    owner = (machine.repo / ".metadocs/repo.json").read_text().split('"owner": "')[1][:12]
    assert (machine.repo / "shop/notes.md").read_text().count(f"by={owner}") == 2


@pytest.mark.parametrize("accident", [restore, reset])
def test_what_the_person_does_before_the_next_run_counts_too(machine, accident):
    accident(machine)
    machine.cli("forget", machine.entry(title(0))["id"], "--reason", "wrong")
    machine.cli("remember", title(4), "--project", "shop")
    assert "brought back" in machine.cli("sync").stderr
    assert has(machine, 1, 2, 3, 4)


def test_a_second_restore_and_a_pause_lose_nothing(machine):
    for _ in range(2):
        restore(machine)
        machine.run()
        machine.cli("pause")
    assert has(machine, 0, 1, 2, 3)
    restore(machine)
    machine.run()
    assert machine.json("status")["paused"]


@pytest.mark.parametrize("purged_first", [True, False])
def test_a_purged_session_stays_out_of_the_repo_and_the_spare_copy(machine, purged_first):
    session = machine.session(machine.shop()).exchange("A private matter")
    machine.model.replies(fact(9, "A private matter"))
    machine.run()
    steps = [
        lambda: machine.cli("sessions", session.id, "--purge", "--yes"),
        lambda: restore(machine),
    ]
    for step in steps if purged_first else reversed(steps):
        step()
    machine.run()
    assert has(machine, 0, 1, 2, 3)
    kept = b"".join(file.read_bytes() for file in machine.state.glob("spare.db*"))
    assert title(3).encode() in kept
    assert title(9).encode() not in kept


def test_the_spare_copy_holds_no_secret_that_the_person_committed(machine):
    (machine.repo / "USER.md").write_text(f"## Mine\n\nUse {made_up_token()} there.\n")
    machine.git("commit", "-qam", "Mine")
    machine.run()
    kept = b"".join(file.read_bytes() for file in machine.state.glob("spare.db*"))
    assert b"Use [REDACTED" in kept
    assert made_up_token().encode() not in kept


def test_history_that_the_person_rewrote_is_not_brought_back(machine):
    file = machine.repo / "shop/notes.md"
    file.write_text(file.read_text().partition(f"## {title(3)}")[0])
    machine.git("commit", "-qa", "--amend", "--no-edit")
    machine.git("reflog", "expire", "--expire=now", "--all")
    machine.git("gc", "-q", "--prune=now")
    assert "brought_back" not in codes(machine.run())
    assert has(machine, 0, 1, 2)


def test_a_history_begun_again_from_the_files_gets_nothing_back_unasked(machine):
    file = machine.repo / "shop/notes.md"
    file.write_text(file.read_text().partition(f"## {title(3)}")[0])
    shutil.rmtree(machine.repo / ".git")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Afresh"]):
        machine.git(*command)
    machine.run()
    assert has(machine, 0, 1, 2)
    (held,) = machine.json("review")
    machine.cli("approve", held["id"])
    assert has(machine, 0, 1, 2, 3)


def test_a_reset_that_was_force_pushed_is_not_undone(machine, remote):
    machine.git("remote", "add", "origin", remote)
    machine.cli("sync")
    reset(machine)
    machine.git("push", "-q", "--force")
    machine.run()
    machine.cli("sync")
    assert has(machine, 0, 1)
    assert title(2) not in machine.git("log", "-p", "main", at=remote)


def test_another_memory_beside_the_first_starts_empty(machine):
    machine.cli("init", machine.home / "second")
    machine.run()
    assert has(machine)


def test_a_backup_from_before_sharing_keeps_the_person_in_the_team(machine, remote):
    share(machine, remote)
    restore(machine)
    assert codes(machine.run()) == ["brought_back"]
    assert has(machine, 0, 1, 2, 3)
    assert {one["repo"] for one in machine.json("list")} == {str(machine.team)}


def test_a_lost_clone_gets_back_what_was_not_pushed_and_leaving_drops_its_copy(machine, remote):
    share(machine, remote)
    with offline(remote):
        machine.learn(fact(4, SAID), said=SAID, code=1)
    shutil.rmtree(machine.team)
    assert machine.run()["calls"] == 0
    assert title(4) in machine.git("show", "main:shop/notes.md", at=remote)
    mate = person(remote, "Mate")
    mate.cli("join", remote)
    mate.cli("remember", "Only the teammate's", "--project", "shop")
    mate.cli("sync")
    machine.cli("sync")
    assert b"Only the teammate's" in (machine.state / "spare.db").read_bytes()
    machine.cli("leave")
    assert b"Only the teammate's" not in (machine.state / "spare.db").read_bytes()


@pytest.mark.parametrize("accident", [restore, make_again])
def test_with_no_spare_copy_the_loss_is_counted_and_a_redo_mends_it(machine, accident):
    (machine.state / "spare.db").unlink()
    accident(machine)
    lost = 2 if accident is restore else 4
    assert f"no trace of {lost}" in machine.problems()["entries_missing"]
    assert "--redo" in machine.cli("run").stderr
    machine.model.replies(*(fact(seed, SAID) for seed in range(4)))
    assert codes(machine.run("--redo", "--project", "shop")) == []
    assert has(machine, 0, 1, 2, 3)


def test_with_no_spare_copy_a_whole_repo_raises_no_alarm_and_a_reset_is_mended(machine):
    machine.cli("forget", machine.entry(title(0))["id"], "--reason", "wrong")
    (machine.state / "spare.db").unlink()
    assert codes(machine.run()) == []
    (machine.state / "spare.db").unlink()
    reset(machine)
    assert codes(machine.run()) == ["brought_back"]
    assert has(machine, 1, 2, 3)


def test_a_damaged_spare_copy_is_named_and_stops_no_entry(machine):
    (machine.state / "spare.db").write_text("junk" * 99)
    result = machine.learn(fact(4, SAID), said=SAID, code=1)
    assert (result["added"], codes(result)) == (1, ["database_damaged"])
