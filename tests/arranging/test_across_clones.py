"""Renames and merges of projects, against what other clones did meanwhile."""

import pytest

from tests.support.arranging import folders, note, places, projects, settle
from tests.support.branching import Code
from tests.support.people import (
    forget,
    objects_in,
    on_the_release,
    other_laptop,
    person,
    share,
)
from tests.support.stories import BUG, BUG_ANSWER, BUG_TITLE, CHOICE, CHOICE_PROMPT, CHOICE_TITLE
from tests.teams.test_unmerged_work import PIGEON, TITLE, propose


@pytest.fixture
def three_projects(remote, founder, joiner):
    for name in ("billing", "mail"):
        note(founder, f"Of {name}", name)
    founder.cli("share", remote, "--projects", "billing", "mail", "--yes")
    joiner.cli("join", remote)


def rename(machine, *names):
    return machine.cli("projects", "rename", *names)


def merge(machine, *names, code=0):
    return machine.cli("projects", "merge", *names, code=code)


@pytest.mark.parametrize(("how", "order"), [("rename", 1), ("git mv", -1), ("merge", 1)])
@pytest.mark.usefixtures("three_projects")
def test_an_add_an_edit_and_a_forgetting_follow_the_project(founder, joiner, how, order):
    doomed = note(joiner, "Deploys need the VPN")
    settle(joiner, founder)
    note(joiner, "Added meanwhile")
    joiner.retype(BUG_TITLE, "had no rows", "had no lines")
    forget(joiner, "Deploys need the VPN")
    name = "billing" if how == "merge" else "store"
    if how == "git mv":
        founder.git("mv", "shop", name, at=founder.team)
    else:
        assert "whole team `crew`" in founder.cli("projects", how, "shop", name).stderr
    settle(*(founder, joiner)[::order])
    joiner.learn(CHOICE, said=CHOICE_PROMPT)
    joiner.cli("restore", doomed)
    settle(joiner, founder)
    titles = (BUG_TITLE, CHOICE_TITLE, "Added meanwhile", "Deploys need the VPN")
    for machine in (founder, joiner):
        assert {places(machine)[title] for title in titles} == {f"{name}*"}
        assert list(projects(machine)) == folders(machine.team) == sorted({name, "billing", "mail"})
        assert "had no lines" in machine.entry(BUG_TITLE)["body"]
        assert CHOICE_TITLE in machine.cli("brief", cwd=machine.shop()).stdout
        assert (machine.json("review"), machine.problems()) == ([], {})
    assert "[shop]" not in (joiner.team / "README.md").read_text()


def test_of_two_renames_the_first_pushed_stands(founder, joiner):
    rename(founder, "shop", "store")
    rename(joiner, "shop", "market")
    note(joiner, "Added meanwhile", "market")
    settle(founder, joiner)
    for machine in (founder, joiner):
        assert set(places(machine).values()) == {"store*"}
        assert list(projects(machine)) == folders(machine.team) == ["store"]


@pytest.mark.usefixtures("three_projects")
@pytest.mark.parametrize(
    ("first", "second", "shop", "billing", "mail"),
    [
        ("merge shop billing", "merge billing shop", "billing", "billing", "mail"),
        ("rename mail post", "rename shop x, rename billing shop", "x", "shop", "post"),
    ],
)
def test_arrangements_that_cross_converge(founder, joiner, first, second, shop, billing, mail):
    for machine, commands in ((founder, first), (joiner, second)):
        for command in commands.split(", "):
            machine.cli("projects", *command.split())
    settle(founder, joiner)
    expected = {BUG_TITLE: f"{shop}*", "Of billing": f"{billing}*", "Of mail": f"{mail}*"}
    for machine in (founder, joiner):
        assert places(machine) == expected
        assert list(projects(machine)) == folders(machine.team) == sorted({shop, billing, mail})
        assert machine.json("review") == []


def test_a_folder_renamed_on_the_git_host_is_a_rename(remote, founder, joiner):
    host = founder.root / "host"
    founder.git("clone", "-q", remote, host, at=founder.root)
    founder.git("mv", "shop", "store", at=host)
    founder.git("commit", "-qm", "A better name", at=host)
    founder.git("push", "-q", at=host)
    note(joiner, "Added meanwhile")
    settle(joiner, founder)
    assert places(founder) == {BUG_TITLE: "store*", "Added meanwhile": "store*"}
    assert list(projects(joiner)) == folders(joiner.team) == ["store"]


def test_two_laptops_agree_on_a_private_rename_and_merge(founder):
    note(founder, "Of billing", "billing")
    laptop = other_laptop(founder)
    laptop.learn(CHOICE, said=CHOICE_PROMPT)
    note(laptop, "Added meanwhile", "billing")
    rename(founder, "shop", "store")
    merge(founder, "billing", "store")
    settle(laptop, founder, repo=lambda machine: machine.repo)
    laptop.run()
    assert (set(places(laptop).values()), len(places(laptop))) == ({"store"}, 4)
    assert list(projects(laptop)) == folders(laptop.repo) == ["store"]
    assert {one["project"] for one in laptop.json("sessions")} == {"store"}


def test_a_private_project_joins_a_shared_one_only_when_agreed(remote, founder, joiner):
    diary = founder.checkout("diary")
    founder.session(diary).exchange(CHOICE_PROMPT)
    founder.model.replies(CHOICE)
    founder.run()
    asked = merge(founder, "diary", "shop", code=2)
    assert ("`crew` gets 1 entry" in asked.stdout, CHOICE_TITLE in asked.stdout) == (True, True)
    assert places(founder)[CHOICE_TITLE] == "diary"
    assert "projects merge diary shop" in merge(founder, "shop", "diary", code=1).stderr
    merge(founder, "diary", "shop", "--yes")
    founder.cli("remember", "From the other checkout", cwd=diary)
    settle(founder, joiner)
    assert list(places(joiner).values()) == ["shop*"] * 3
    assert not [word for word in (b"diary", b"Keep sessions in") if word in objects_in(remote)]


def test_entries_that_were_private_or_waiting_stay_so_through_a_rename(remote, founder):
    share(founder, remote)
    late = person(remote, "Late")
    late.learn(CHOICE, said=CHOICE_PROMPT)
    late.cli("join", remote)
    code = Code(founder, founder.shop()).start()
    propose(founder, "add", PIGEON, code.work())
    rename(founder, "shop", "store")
    founder.run()
    assert "has renamed `shop` to `store`" in late.cli("sync").stderr
    assert places(late) == {CHOICE_TITLE: "store", BUG_TITLE: "store*"}
    assert places(founder)[TITLE] == "store"
    code.land()
    founder.run()
    assert places(founder)[TITLE] == "store*"
    assert CHOICE_TITLE.encode() not in objects_in(remote)
    founder.cli("leave", "--yes")
    assert founder.entry(BUG_TITLE)["receipts"][0]["quote"]
    assert folders(founder.repo) == ["store"]


@pytest.mark.usefixtures("three_projects")
def test_a_teammates_choice_ties_no_private_project_to_the_team(remote, founder, joiner):
    note(joiner, "Buy a bicycle", "diary")
    rename(founder, "shop", "diary")
    record = founder.team / f".metadocs/projects/{projects(founder)['mail']['id']}.json"
    claim = f'[{{"label": "diary", "id": "{projects(joiner)["diary"]["id"]}"}}]'
    record.write_text(record.read_text().replace('"former": []', f'"former": {claim}'))
    assert "diary" in record.read_text()
    settle(founder, joiner)
    note(joiner, "Sell the car", "diary")
    note(joiner, "Still shared", "shop")
    settle(joiner, founder)
    assert (places(joiner)["Sell the car"], places(joiner)["Still shared"]) == ("diary", "diary*")
    assert b"bicycle" not in objects_in(remote)


def test_a_project_shared_on_one_laptop_takes_no_other_along(remote, founder):
    note(founder, "Buy a bicycle", "diary")
    laptop = other_laptop(founder)
    share(laptop, remote)
    merge(founder, "shop", "diary")
    settle(laptop, founder, repo=lambda machine: machine.repo)
    note(founder, "Sell the car", "diary")
    founder.cli("sync")
    assert places(founder)["Sell the car"] == "diary"


def test_a_project_that_is_only_read_is_not_arranged(remote, founder, joiner):
    note(founder, "Of billing", "billing")
    founder.cli("share", remote, "--projects", "billing", "--yes")
    joiner.cli("sync")
    assert [projects(joiner)["billing"][key] for key in ("team", "state")] == ["crew", "only read"]
    assert "only read" in merge(joiner, "billing", "shop", code=1).stderr


@pytest.mark.slow
@pytest.mark.parametrize(("how", "order"), [("rename", -1), ("merge", 1)])
def test_a_teammate_on_the_release_keeps_converging(remote, founder, how, order):
    note(founder, "Of billing", "billing")
    founder.cli("share", remote, "--projects", "shop", "billing", "--yes")
    old = on_the_release(remote)
    old.cli("join", remote)
    note(old, "Added meanwhile")
    old.retype(BUG_TITLE, "had no rows", "had no lines")
    name = "store" if how == "rename" else "billing"
    founder.cli("projects", how, "shop", name)
    for machine in (founder, old)[::order]:
        machine.cli("sync")
    settle(founder, old)
    old.learn(CHOICE, BUG, said=f"{CHOICE_PROMPT}. {BUG_ANSWER}")
    settle(old, founder)
    assert places(old) == places(founder)
    assert {places(old)[one] for one in (BUG_TITLE, CHOICE_TITLE, "Added meanwhile")} == {
        f"{name}*"
    }
    assert "had no lines" in founder.entry(BUG_TITLE)["body"]
    assert list(projects(founder)) == folders(old.team) == sorted({name, "billing"})


def test_a_teammates_merge_has_no_more_of_the_persons_dialogue_distilled(remote, founder, joiner):
    note(founder, "Of billing", "billing")
    founder.cli("share", remote, "--projects", "billing", "--yes")
    joiner.cli("join", remote)
    joiner.cli("config", "projects", "billing")
    merge(founder, "shop", "billing")
    founder.cli("sync")
    done = joiner.learn(CHOICE, said=CHOICE_PROMPT)
    assert (done["calls"], [one["code"] for one in done["problems"]]) == (0, ["team_arranged"])
    merge(joiner, "shop", "billing")
    assert joiner.run()["added"] == 1
