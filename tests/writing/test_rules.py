"""`exclude` and `secrets` rules follow the person, and no secret goes with them."""

import hashlib

import pytest

from metadocs.writing.rules.pattern_shape import is_only_a_shape
from tests.support.people import (
    SHOP_REMOTE,
    bare_remote,
    objects_in,
    other_laptop,
    person,
    share,
)
from tests.support.stories import BUG, BUG_ANSWER, made_up_token

SHAPE = "CUST-[0-9]{8}"
LITERAL = "".join(["plum", "Tuesday", "47"])


@pytest.fixture
def desk(bare_world):
    return person(bare_remote(bare_world, "crew.git"), "Founder")


@pytest.fixture
def laptop(desk):
    return other_laptop(desk)


def sync(*machines):
    for machine in machines:
        machine.cli("sync")


def in_home(machine, path):
    folder = machine.home / path
    folder.parent.mkdir(parents=True)
    return machine.checkout("moved").rename(folder)


@pytest.mark.parametrize(
    "pattern",
    [
        SHAPE,
        r"(?i)\b(?:cust|acct)-\d+",
        r"internal_token_v2_[a-f0-9]{32}",
        r"\S{32,}",
        r"A\d{6}|B\d{9}",
    ],
)
def test_a_shape_may_follow(pattern):
    assert is_only_a_shape(pattern)


@pytest.mark.parametrize(
    "pattern",
    [
        *("swordfish", r"swordfish\w*", r"swordfish\d\d", "[Ss]word[Ff][i1]sh", "s.o.d.i.h"),
        *(r"correct\s+horse\s+battery\s+staple\s+too", r"\x73\x77\x6f\x72\x64"),
        *(f"swordfish|{SHAPE}", f"(swordfish|{SHAPE})", f"(?#swordfish){SHAPE}"),
        *(rf"{LITERAL}\w{{8}}", r"swordfish(-\d{8})?", r"swordfish(?=\d{8})"),
    ],
)
def test_what_may_spell_out_a_secret_may_not(pattern):
    assert not is_only_a_shape(pattern)


def test_rules_hold_before_the_other_laptop_stores_or_sends_anything(desk, laptop):
    desk.cli("config", "exclude.folders", desk.home / "clients")
    desk.cli("config", "secrets.patterns", SHAPE)
    desk.cli("config", "secrets.allow", allowed := hashlib.sha256(b"harmless").hexdigest())
    desk.cli("sync")
    laptop.session(in_home(laptop, "clients/acme")).exchange("a private matter")
    laptop.session().exchange("about CUST-12345678")
    report = laptop.run()
    assert (report["calls"], report["pending_sessions"]) == (1, 0)
    written = laptop.everything_written()
    assert not [one for one in (b"a private matter", b"CUST-12345678") if one in written]
    assert str(desk.home).encode() not in objects_in(laptop.repo)
    assert laptop.json("config", "secrets.allow") == [allowed]
    assert laptop.cli("run").stderr == ""


def test_they_hold_from_init_on_and_while_the_repo_is_away(desk):
    desk.cli("config", "exclude.folders", "~/clients")
    laptop = other_laptop(desk)
    laptop.repo.rename(laptop.root / "away")
    laptop.session(in_home(laptop, "clients/acme")).exchange("a private matter")
    laptop.run(code=1)
    assert [one["skipped"] for one in laptop.json("sessions")] == ["excluded"]


def test_a_project_is_known_under_another_name(desk, laptop):
    desk.session(desk.shop()).exchange("hello")
    desk.cli("config", "exclude.projects", "shop")
    desk.run()
    desk.cli("sync")
    laptop.session(laptop.checkout("work-copy", SHOP_REMOTE)).exchange("a private matter")
    assert laptop.run()["calls"] == 0


def test_a_literal_stays_behind_loudly(desk, laptop):
    assert "does not follow" in desk.cli("config", "secrets.patterns", LITERAL).stderr
    desk.cli("config", "exclude.folders", f"~/{made_up_token()}")
    desk.cli("sync")
    for _ in range(2):
        assert laptop.cli("run").stderr.count("NOT in force here") == 2
    stored = objects_in(laptop.repo)
    digest = hashlib.sha256(LITERAL.encode()).hexdigest()[:8]
    assert not [one for one in (LITERAL, digest, made_up_token()) if one.encode() in stored]
    laptop.cli("config", "exclude.folders", f"~/{made_up_token()}")
    laptop.cli("config", "secrets.patterns", "another")
    assert "secrets.patterns" in laptop.problems()["rule_missing"]
    laptop.cli("config", "secrets.patterns", LITERAL)
    assert (laptop.problems(), desk.problems()) == ({}, {})


def test_additions_on_both_meet_and_a_removal_follows(desk, laptop):
    desk.cli("config", "exclude.projects", "one")
    laptop.cli("config", "exclude.projects", "two")
    sync(desk, laptop, desk)
    assert {*desk.json("config", "exclude.projects")} == {"one", "two"}
    assert {*laptop.json("config", "exclude.projects")} == {"one", "two"}
    desk.cli("config", "exclude.projects", "one")
    desk.configure(exclude__projects=[])
    sync(desk, laptop)
    assert [one.json("config", "exclude.projects") for one in (desk, laptop)] == [["two"]] * 2


def test_no_machine_lifts_a_rule_in_anothers_settings(desk, laptop):
    desk.cli("config", "exclude.projects", "one")
    sync(desk, laptop)
    assert "also lifts" in laptop.cli("config", "exclude.projects", "[]").stderr
    sync(laptop, desk, laptop)
    assert [one.json("config", "exclude.projects") for one in (desk, laptop)] == [["one"], []]
    assert "rule_lifted" in desk.problems()
    desk.cli("config", "exclude.projects", "one")
    sync(desk, laptop)
    assert (laptop.json("config", "exclude.projects"), desk.problems()) == (["one"], {})


def test_lost_settings_lift_nothing(desk):
    desk.cli("config", "exclude.projects", "one")
    desk.run()
    (desk.state / "config.toml").unlink()
    desk.cli("init", desk.repo, "--engine", "extractive")
    desk.run()
    assert desk.json("config", "exclude.projects") == ["one"]


@pytest.mark.parametrize(
    "record",
    ["{", '{"kind": "pattern", "state": "on", "text": "("}', '{"kind": "x", "state": "on"}'],
)
def test_a_rule_that_cannot_be_obeyed_stops_distilling(world, record):
    (file := world.repo / ".metadocs/rules/odd.json").parent.mkdir()
    file.write_text(record)
    chat = world.session().exchange("hello")
    assert str(file) in world.cli("run", code=1).stderr
    assert world.model.calls == []
    file.unlink()
    chat.path.unlink()
    assert world.run()["calls"] == 1


def test_a_team_gets_none(desk):
    desk.cli("config", "exclude.folders", "~/clients")
    desk.learn(BUG, said=BUG_ANSWER)
    share(desk, remote := desk.root.parent / "crew.git")
    desk.cli("sync")
    assert b"~/clients" in objects_in(desk.repo)
    assert b"clients" not in objects_in(remote)


def test_a_later_pattern_does_not_lift_a_rule_that_it_matches(desk, laptop):
    desk.cli("config", "exclude.folders", "~/Acme")
    desk.cli("sync")
    desk.cli("config", "secrets.patterns", "Acme")
    sync(desk, laptop)
    assert laptop.json("config", "exclude.folders") == [f"{laptop.home}/Acme"]
