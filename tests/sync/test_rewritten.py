"""After a force-push."""

import pytest

from tests.support.numbered import SAID, has, learn, title
from tests.support.people import bare_remote, person, share
from tests.support.stories import fact


@pytest.fixture
def remote(bare_world):
    return bare_remote(bare_world)


@pytest.fixture
def machine(remote):
    machine = person(remote, "Owner")
    learn(machine, 0, 1)
    share(machine, remote)
    machine.before = machine.git("rev-parse", "main", at=remote)
    learn(machine, 2)
    return machine


def force_push(machine, remote):
    """The remote loses entry 2, and entry 3 cannot be pushed."""
    machine.git("update-ref", "refs/heads/main", machine.before, at=remote)
    (problem,) = machine.learn(fact(3, SAID), said=SAID, code=1)["problems"]
    assert "`metadocs sync`" in problem["remedy"]


def pushed(machine, remote):
    history = machine.git("log", "-p", "main", at=remote)
    return [seed for seed in range(5) if title(seed) in history]


def test_no_run_follows_it_but_sync_does_and_offers_what_went(machine, remote):
    force_push(machine, remote)
    machine.run(code=1)
    assert "1 entry of yours" in machine.cli("sync").stderr
    assert (pushed(machine, remote), machine.run()["problems"]) == ([0, 1, 3], [])
    assert has(machine, 0, 1, 3)
    assert not list(machine.team.glob(".metadocs/tombstones/*"))
    (held,) = machine.json("review")
    machine.cli("approve", held["id"])
    assert machine.entry(title(2))["repo"] == str(machine.team)


def test_a_sync_that_is_first_to_see_it_only_warns(machine, remote):
    machine.git("update-ref", "refs/heads/main", machine.before, at=remote)
    machine.cli("sync", code=1)
    assert has(machine, 0, 1, 2)
    machine.cli("sync")
    assert (machine.run()["problems"], pushed(machine, remote)) == ([], [0, 1])
    assert has(machine, 0, 1)


def test_it_can_be_undone(machine, remote):
    force_push(machine, remote)
    machine.cli("sync", "--undo-rewrite")
    assert (pushed(machine, remote), machine.json("review")) == ([0, 1, 2, 3], [])


def test_what_was_forgotten_stays_forgotten(machine, remote):
    machine.cli("forget", machine.entry(title(0))["id"], "--reason", "wrong")
    machine.cli("sync")
    force_push(machine, remote)
    machine.cli("sync")
    assert has(machine, 1, 3)


def test_a_history_with_no_commit_in_common_is_followed(machine, remote):
    root = machine.git("commit-tree", "-m", "Squashed", f"{machine.before}^{{tree}}", at=remote)
    machine.before = root
    machine.retype(title(1), "**Fact:** ", "**Fact:** mine, ")
    force_push(machine, remote)
    machine.cli("sync")
    assert machine.git("rev-list", "--max-parents=0", "main", at=remote) == root
    assert "mine, " in machine.git("show", "main:shop/notes.md", at=remote)
    assert pushed(machine, remote) == [0, 1, 3]


def test_a_rebase_that_stopped_on_a_conflict_is_taken_over(machine, remote):
    last = machine.git("rev-parse", "main", at=remote)
    force_push(machine, remote)
    machine.git("rebase", "--onto", machine.before, last, at=machine.team, check=False)
    assert "repo_mid_merge" in machine.problems()
    machine.cli("sync")
    assert pushed(machine, remote) == [0, 1, 3]
