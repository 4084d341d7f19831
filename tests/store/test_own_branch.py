"""The memory is kept on one branch."""

import pytest

from tests.support.numbered import SAID, codes, has, learn
from tests.support.people import Machine, bare_remote, person, share
from tests.support.stories import fact


@pytest.fixture
def remote(bare_world):
    return bare_remote(bare_world)


@pytest.fixture
def machine(remote):
    machine = person(remote, "Owner")
    learn(machine, 0)
    return machine


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize(
    ("switch", "code"), [("-cside", "repo_other_branch"), ("--detach", "repo_detached")]
)
def test_elsewhere_nothing_is_written_or_pushed(machine, remote, shared, switch, code):
    if shared:
        share(machine, remote)
    else:
        machine.git("remote", "add", "origin", remote)
        machine.configure(push=True)
        machine.cli("sync")
    repo, before = machine.team if shared else machine.repo, machine.git("show-ref", at=remote)
    machine.git("switch", "-q", switch, at=repo)
    machine.git("commit", "-q", "--allow-empty", "-m", "An experiment", at=repo)

    result = machine.learn(fact(1, SAID), said=SAID, code=1)

    assert (result["calls"], codes(result)) == (0, [code])
    assert "`git switch main`" in machine.cli("sync", code=1).stderr
    assert code in machine.problems()
    assert machine.git("log", "-1", "--format=%s", at=repo) == "An experiment"
    assert machine.git("show-ref", at=remote) == before
    machine.git("switch", "-q", "main", at=repo)
    assert machine.problems() == {}
    assert machine.run()["added"] == 1
    assert "An experiment" not in machine.git("log", "main", at=remote)


def test_a_switch_during_the_commit_loses_nothing(machine):
    machine.hook("pre-commit", 'rm "$0"; git branch side; git symbolic-ref HEAD refs/heads/side')
    machine.learn(fact(1, SAID), said=SAID, code=1)
    machine.git("switch", "-q", "main")
    machine.git("branch", "-qD", "side")
    assert machine.run()["calls"] == 0
    assert has(machine, 0, 1)


def test_a_renamed_branch_is_followed_and_a_deleted_one_is_not(machine):
    machine.git("branch", "-m", "notes")
    learn(machine, 1)
    machine.git("switch", "-qc", "side")
    machine.git("branch", "-qD", "notes")
    assert codes(machine.run(code=1)) == ["repo_other_branch"]
    machine.git("config", "metadocs.branch", "side")
    learn(machine, 2)
    assert has(machine, 0, 1, 2)


@pytest.mark.parametrize(("switch", "code"), [("switch -c", 1), ("branch -m", 0)])
def test_a_repo_with_no_branch_on_record_is_on_its_main_or_only_one(machine, switch, code):
    machine.git("config", "--unset", "metadocs.branch")
    machine.git(*switch.split(), "other")
    machine.run(code=code)


def test_line_end_settings_stop_nothing(bare_world):
    machine = Machine(bare_world.root / "laptop", "Owner")
    for key in ("core.autocrlf", "core.safecrlf"):
        machine.git("config", "--global", key, "true", at=machine.home)
    machine.cli("init", machine.repo)
    learn(machine, 0)
    learn(machine, 1)
    assert has(machine, 0, 1)
