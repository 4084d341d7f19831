"""MERGE, from a reply to the repo, through review, and across clones."""

import json

import pytest

from metadocs.cli.context import load
from metadocs.recall.recall import ask
from tests.support.people import bare_remote, other_laptop, person
from tests.support.stories import BUG_ANSWER, BUG_FIELDS, BUG_TITLE, operation

SAID = f"{BUG_ANSWER} So alpha was said here, bravo was said, delta was said: they are one story"
OTHER = "Weekly report comes out blank"
FIRST = operation("ADD bug", "alpha was said", "bravo was said", "delta was said", **BUG_FIELDS)
SECOND = operation(
    "ADD note",
    "was said here",
    "they are one",
    title=OTHER,
    type="fact",
    scope="project",
    text="Odd.",
)


def merge(gone=OTHER, stays=BUG_TITLE, **fields):
    return operation(f"MERGE HANDLE({gone}) INTO HANDLE({stays})", "one story", **fields)


def tell(world, *operations):
    world.session(day="2026-11-03").exchange(SAID)
    world.model.replies(*operations)
    return world.run()


@pytest.fixture
def two(world):
    tell(world, FIRST, SECOND)
    by_title = {one["title"]: one for one in world.json("list")}
    return by_title[BUG_TITLE], by_title[OTHER]


def test_it_keeps_all_receipts_the_old_id_resolves_and_restore_undoes_it(world, two):
    kept, gone = two
    assert tell(world, merge(symptom="The report was blank."))["merged"] == 1
    [entry] = world.json("list")
    assert not entry["hand_edited"]
    assert "was blank" in entry["body"]
    assert all(one in entry["receipts"] for one in kept["receipts"] + gone["receipts"])
    stone = json.loads((world.repo / f".metadocs/tombstones/{gone['id']}.json").read_text())
    assert (stone["state"], stone["merged_into"]) == ("retired", kept["id"])
    assert world.json("show", gone["id"][-8:])["id"] == kept["id"]
    assert {one["id"] for one in world.json("log", gone["id"])} == {kept["id"], gone["id"]}
    with world.in_use():
        assert ask(*load(), lambda recall: recall.get(gone["id"])).id == kept["id"]
    world.cli("restore", gone["id"])
    assert sorted(world.json("list"), key=str) == sorted(two, key=str)


def test_a_held_merge_is_shown_and_approval_moves_the_pin(world, two):
    kept, gone = two
    world.cli("pin", gone["id"])
    assert tell(world, merge())["held"] == 1
    shown = world.cli("review").stdout
    assert BUG_TITLE in shown
    assert OTHER in shown
    world.cli("approve", kept["id"])
    assert [(one["id"], one["pinned"]) for one in world.json("list")] == [(kept["id"], True)]


def test_a_rejected_merge_is_dropped_either_way_round(world, two):
    world.cli("pin", two[0]["id"])
    tell(world, merge())
    world.cli("reject", two[0]["id"])
    assert tell(world, merge(), merge(BUG_TITLE, OTHER))["dropped"] == 2


def test_approval_is_refused_once_the_other_entry_has_changed(world, two):
    world.cli("pin", two[0]["id"])
    tell(world, merge())
    notes = world.repo / "shop/notes.md"
    notes.write_text(notes.read_text().replace("Odd.", "Mine now."))
    assert "has changed" in world.cli("approve", two[0]["id"], code=1).stderr


@pytest.mark.slow
def test_opposite_merges_on_two_laptops_leave_one_entry_for_both_ids(bare_world):
    desk = person(bare_remote(bare_world), "Founder")
    desk.learn(FIRST, SECOND, said=SAID)
    ids = [one["id"] for one in desk.json("list")]
    laptop = other_laptop(desk)
    assert desk.learn(merge(), said=SAID)["merged"] == 1
    assert laptop.learn(merge(BUG_TITLE, OTHER), said=SAID)["merged"] == 1
    for machine in (desk, laptop, desk):
        machine.cli("sync")
    [title] = desk.titles()
    for machine in (desk, laptop):
        assert machine.titles() == [title]
        assert {machine.json("show", key)["title"] for key in ids} == {title}
