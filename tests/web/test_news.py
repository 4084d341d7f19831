"""Each entry that is new has its own decision, which lasts."""

import json

from tests.support.page import days_ago, learn, listed_as_new, only_entry, visiting
from tests.support.stories import (
    BUG,
    BUG_PROMPT,
    BUG_TITLE,
    CHOICE,
    CHOICE_TITLE,
    UPDATE,
    fact,
    operation,
)


def learn_many(world, count):
    for start in range(0, count, 15):
        learn(world, *(fact(number, BUG_PROMPT) for number in range(start, min(start + 15, count))))


def test_what_was_kept_from_the_top_stays_off_the_list_after_a_restart(world):
    learn_many(world, 30)
    with visiting(world) as visitor:
        page, new = visitor.open(), listed_as_new(visitor)
        for _ in range(12):
            page = visitor.press(page, "Keep y")
    with visiting(world) as visitor:
        assert (len(new), listed_as_new(visitor)) == (30, new[12:])
    assert world.json("status")["new_entries"] == 18


def test_a_digest_decides_nothing_and_leaves_out_what_was_kept_long_ago(world):
    days_ago(world, 3)
    learn(world, BUG, CHOICE)
    with visiting(world) as visitor:
        visitor.press(visitor.open(), "Keep y")
        card = world.json("digest")
        assert [one["title"] for one in card["learned"] + card["decided"]] == [BUG_TITLE]
    with visiting(world) as visitor:
        assert visitor.open().entries == [BUG_TITLE]


def test_a_first_digest_does_not_become_a_decision(world):
    days_ago(world, 3)
    learn(world, BUG)
    world.cli("digest")
    with visiting(world) as visitor:
        assert visitor.open().entries == [BUG_TITLE]


def test_keep_all_says_how_many_and_can_be_undone(world, visitor):
    learn_many(world, 42)
    page = visitor.press(visitor.open(), "Keep y")
    new = listed_as_new(visitor)
    kept = visitor.press(page, "Keep all 41")
    assert ("Kept 41 entries" in kept.words, listed_as_new(visitor)) == (True, [])
    visitor.press(kept, "Undo")
    assert listed_as_new(visitor) == new


def test_old_decisions_shrink_to_a_time_and_the_undecided_stay(world):
    days_ago(world, 3)
    learn(world, BUG)
    with visiting(world) as visitor:
        visitor.press(visitor.open(), "Keep all")
    days_ago(world, 2)
    learn(world, CHOICE, fact(1, BUG_PROMPT))
    with visiting(world) as visitor:
        visitor.press(visitor.open(), "Keep y")
    with visiting(world) as visitor:
        assert visitor.open().entries == [CHOICE_TITLE]
    assert len(json.loads((world.state / "kept.json").read_text())["entries"]) == 1


def test_a_damaged_record_of_decisions_lists_everything_again(world, visitor):
    learn(world, BUG)
    (world.state / "kept.json").write_text("{")
    assert "all caught up" in visitor.press(visitor.open(), "Keep y").words


def test_a_decision_covers_only_what_the_row_showed(world, visitor):
    learn(world, BUG)
    opened = visitor.open()
    learn(world, UPDATE)
    assert visitor.press(opened, "Delete").status == 409
    assert "The model updated it" in visitor.press(opened, "Keep y").words


def test_a_changed_entry_shows_its_change_and_only_that_is_refused(world, visitor):
    learn(world, BUG)
    entry = only_entry(world)
    visitor.press(visitor.open(), "Keep y")
    learn(world, UPDATE)
    page = visitor.open()
    assert ("Convert both dates" in page.words, "Drop the filter." in page.words) == (True, True)
    assert "Delete d" not in page.words
    assert "all caught up" in visitor.press(page, "Refuse").words
    assert only_entry(world) == entry
    assert f"You refused a change to {BUG_TITLE}" in visitor.open("/history").words
    learn(world, UPDATE, day="2026-11-09")
    assert only_entry(world) == entry
    assert "you refused it after it had been applied" in visitor.open("/review/dropped").words


def test_a_new_entry_is_still_undecided_once_its_change_is_refused(world, visitor):
    learn(world, BUG)
    learn(world, UPDATE)
    page = visitor.press(visitor.open(), "Refuse")
    assert "The model added it" in page.words
    visitor.press(page, "Delete")
    assert world.titles() == []


def test_refusing_a_merge_brings_back_both_entries(world, visitor):
    learn(world, BUG, CHOICE)
    bodies = {one["title"]: one["body"] for one in world.json("list")}
    visitor.press(visitor.open(), "Keep all")
    marker = f"MERGE HANDLE({CHOICE_TITLE}) INTO HANDLE({BUG_TITLE})"
    learn(world, operation(marker, BUG_PROMPT, fix="Use cookies."))
    page = visitor.open()
    assert f"Removed because: merged into “{BUG_TITLE}”" in page.words
    assert "all caught up" in visitor.press(page, "Refuse").words
    assert {one["title"]: one["body"] for one in world.json("list")} == bodies


def test_what_was_kept_stays_kept_when_git_expires_its_reflog(world):
    days_ago(world, 200)
    learn(world, BUG)
    with visiting(world) as visitor:
        visitor.press(visitor.open(), "Keep all")
    days_ago(world, 100)
    learn(world, CHOICE)
    days_ago(world, 1)
    learn(world, fact(1, BUG_PROMPT))
    with visiting(world) as visitor:
        undecided = listed_as_new(visitor)
    assert len(undecided) == 2
    world.git("reflog", "expire", "--expire=90.days.ago", "--all")
    with visiting(world) as visitor:
        assert listed_as_new(visitor) == undecided
