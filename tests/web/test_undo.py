"""Undo gives exactly the state before: files, tombstones, pins, the queue and what is new."""

import pytest

from tests.support.page import learn, only_entry, whole_state
from tests.support.stories import (
    BUG,
    BUG_PROMPT,
    BUG_TITLE,
    CHOICE,
    CHOICE_TITLE,
    RETIRE,
    UPDATE,
    fact,
    operation,
)

MERGE = operation(f"MERGE HANDLE({CHOICE_TITLE}) INTO HANDLE({BUG_TITLE})", BUG_PROMPT)


def undo_is_exact(world, visitor, path, label, **typed):
    page, before = visitor.open(path), whole_state(world, visitor)
    done = visitor.press(page, label, **typed)
    assert whole_state(world, visitor) != before, done.words
    assert "Undone" in visitor.press(done, "Undo").words
    assert whole_state(world, visitor) == before


@pytest.mark.parametrize(
    "change", [fact(1, BUG_PROMPT), UPDATE, RETIRE, MERGE], ids=["add", "update", "retire", "merge"]
)
def test_each_decision_in_a_review(world, visitor, change):
    learn(world, BUG, CHOICE)
    world.configure(review="all")
    learn(world, change)
    for label in ("Approve", "Reject", "Approve"):
        undo_is_exact(world, visitor, "/review", label)
    visitor.press(visitor.open("/review"), "Reject")
    undo_is_exact(world, visitor, "/review/dropped", "Take it")


def test_an_approval_that_began_a_project(world, visitor):
    world.configure(review="all")
    learn(world, BUG)
    undo_is_exact(world, visitor, "/review", "Approve")
    assert world.json("status")["problems"] == []


def test_each_decision_on_what_is_new(world, visitor):
    learn(world, BUG)
    for label in ("Keep y", "Delete"):
        undo_is_exact(world, visitor, "/", label)
    # It is no more protected than it was.
    learn(world, UPDATE)
    assert "Drop the filter." in only_entry(world).body
    undo_is_exact(world, visitor, "/", "Refuse")
    learn(world, RETIRE)
    undo_is_exact(world, visitor, "/", "Restore")


def test_each_change_to_an_entry_that_has_changes_held_and_rejected(world, visitor):
    learn(world, BUG, BUG.replace("Mondays", "Fridays") + fact(1, BUG_PROMPT))
    path = f"/entries/{world.json('search', BUG_TITLE)[0]['id']}"
    undo_is_exact(world, visitor, path, "Pin")
    visitor.press(visitor.open(path), "Pin")
    learn(world, RETIRE)
    visitor.press(visitor.open("/review"), "Reject")
    learn(world, UPDATE)
    undo_is_exact(world, visitor, path, "Forget", reason="old")
    undo_is_exact(world, visitor, f"{path}/edit", "Save", text="Mine.", tags="new")


def test_what_a_run_added_meanwhile_stays(world, visitor):
    world.configure(review="all")
    learn(world, fact(1, BUG_PROMPT))
    approved = visitor.press(visitor.open("/review"), "Approve")
    [first] = world.titles()
    world.configure(review="flagged")
    learn(world, fact(2, BUG_PROMPT))
    deleted = visitor.press(visitor.open(), "Delete")
    learn(world, fact(3, BUG_PROMPT))
    visitor.press(deleted, "Undo")
    assert first in visitor.press(approved, "Undo").words
    assert (len(world.titles()), first in world.titles()) == (2, False)
    assert world.git("ls-files", ".metadocs/tombstones") == ""
    assert world.git("ls-files", ".metadocs/projects") != ""


def test_it_refuses_to_undo_over_a_later_change(world, visitor):
    world.configure(review="all")
    learn(world, BUG)
    rejected = visitor.press(visitor.open("/review"), "Reject")
    taken = visitor.press(visitor.open("/review/dropped"), "Take it")
    visitor.press(visitor.open(f"/entries/{only_entry(world).id}/edit"), "Save", text="Mine.")
    before = whole_state(world, visitor)
    for page in (taken, rejected):
        assert "Nothing was undone" in visitor.press(page, "Undo").words
    assert whole_state(world, visitor) == before


def test_what_was_typed_in_a_file_before_is_not_undone(world, visitor):
    learn(world, BUG)
    page = visitor.open()
    with (world.repo / "shop/bugs.md").open("a") as file:
        file.write("\n## Typed by hand\n")
    visitor.press(visitor.press(page, "Delete"), "Undo")
    assert sorted(world.titles()) == [BUG_TITLE, "Typed by hand"]


@pytest.mark.parametrize("is_moved", [False, True])
def test_a_quote_that_was_purged_meanwhile_stays_out(world, visitor, is_moved):
    learn(world, BUG)
    [first] = only_entry(world).receipts
    learn(world, BUG.replace("compared local dates with UTC ones", BUG_PROMPT), day="2026-11-09")
    [second] = set(only_entry(world).receipts) - {first}
    path = f"/entries/{only_entry(world).id}"
    if is_moved:
        learn(world, CHOICE, project="billing")
        world.cli("forget", world.json("search", CHOICE_TITLE)[0]["id"], "--reason", "old")
        done = visitor.post(f"{path}/move", project="billing")
    else:
        done = visitor.press(visitor.open(f"{path}/edit"), "Save", tags="x")
    world.cli("sessions", second.session, "--purge", "--yes")
    assert "Undone" in visitor.press(done, "Undo").words
    entry = only_entry(world)
    assert (entry.project, entry.tags, entry.receipts) == ("shop", [], (first,))


def test_a_reason_that_only_reads_like_an_undo_is_none(world, visitor):
    learn(world, BUG)
    page = visitor.open(f"/entries/{only_entry(world).id}")
    visitor.press(page, "Forget", reason="undid 4f2a91c")
    assert f"You forgot {BUG_TITLE} undid 4f2a91c" in visitor.open("/history").words


def test_an_earlier_version_comes_back_without_a_quote_that_was_purged(world, visitor):
    learn(world, BUG)
    path, [first] = f"/entries/{only_entry(world).id}", only_entry(world).receipts
    learn(world, BUG.replace("compared local dates with UTC ones", BUG_PROMPT), day="2026-11-09")
    [second] = set(only_entry(world).receipts) - {first}
    with_both = world.git("rev-parse", "HEAD")
    visitor.press(visitor.open(f"{path}/edit"), "Save", title="Mine")
    world.cli("sessions", second.session, "--purge", "--yes")
    visitor.post(f"{path}/revert", commit=with_both, version=only_entry(world).text_sum)
    entry = only_entry(world)
    assert (entry.title, entry.receipts) == (BUG_TITLE, (first,))
