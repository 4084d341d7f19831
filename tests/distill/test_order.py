"""The recent work goes first, and the past that follows never overturns it."""

import re
from datetime import timedelta

import pytest

from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_PROMPT,
    BUG_TITLE,
    CHOICE,
    CHOICE_PROMPT,
    CHOICE_TITLE,
    RETIRE,
    UPDATE,
    learn,
    made_up_words,
    operation,
)

AHEAD = "Older sessions will be read after these"
PAST = "Some KNOWN entries are newer than this dialogue"


@pytest.fixture
def world(world):
    world.configure(batch_chars=2_000, tidy__in_run=False)
    return world


def fill_a_call(world, day, project="shop"):
    world.session(project, day=day).exchange(f"<{project} {day}> {made_up_words(day, 150)}")


def asked(world):
    return [re.search(r"<\w+ 2026-(.*?)>", prompt)[1] for prompt in world.model.prompts]


def test_the_last_two_weeks_go_first_and_both_parts_are_in_order(world):
    for day in ("03-01", "05-01", "10-20", "10-21", "10-28", "11-03"):
        fill_a_call(world, f"2026-{day}")
    assert world.run()["pending_sessions"] == 0
    assert asked(world) == ["10-21", "10-28", "11-03", "03-01", "05-01", "10-20"]
    assert [AHEAD in prompt for prompt in world.model.prompts] == [True] * 3 + [False] * 3


def test_the_order_is_the_same_when_each_run_makes_one_call(world):
    for day in ("03-01", "10-15", "10-28", "11-03"):
        fill_a_call(world, f"2026-{day}")
    for _ in range(4):
        world.run("--max-calls", 1)
    assert asked(world) == ["10-28", "11-03", "03-01", "10-15"]


def test_no_projects_past_comes_before_anothers_recent_work(world):
    world.configure(parallel_calls=1)
    for project, day in (
        ("attic", "02-01"),
        ("shop", "03-01"),
        ("shop", "11-03"),
        ("blog", "10-25"),
        ("blog", "10-26"),
    ):
        fill_a_call(world, f"2026-{day}", project)
    world.run()
    assert asked(world) == ["11-03", "10-25", "10-26", "02-01", "03-01"]


def test_on_the_first_day_the_latest_session_does_not_wait_for_two_busy_weeks(world):
    days = [f"11-{day:02}" for day in range(1, 9)]
    for day in days:
        fill_a_call(world, f"2026-{day}")
    world.run()
    assert asked(world) == [days[-1], *days[:-1]]


def test_on_the_first_day_the_latest_project_does_not_wait_for_many_others(world):
    for day in range(1, 8):
        fill_a_call(world, f"2026-11-{day:02}", f"project{day}")
    world.run("--max-calls", 1)
    assert asked(world) == ["11-07"]


def test_later_on_a_busy_week_is_read_in_order(world):
    days = [f"11-{day:02}" for day in range(1, 10)]
    fill_a_call(world, f"2026-{days[0]}")
    world.run()
    for day in days[1:]:
        fill_a_call(world, f"2026-{day}")
    world.run()
    assert asked(world) == days
    assert not any(AHEAD in prompt or PAST in prompt for prompt in world.model.prompts)


def test_what_fits_in_one_call_takes_one(world):
    for day in ("2026-03-01", "2026-11-03"):
        world.session(day=day).exchange(f"A word on {day}")
    assert world.run()["calls"] == 1


@pytest.mark.parametrize("change", [UPDATE, RETIRE], ids=["update", "retire"])
@pytest.mark.parametrize("earlier", [timedelta(days=30), timedelta(hours=2)], ids=["days", "hours"])
def test_older_dialogue_does_not_change_a_newer_entry(world, change, earlier):
    learn(world, BUG)
    before = world.json("list")
    older = world.session()
    older.clock -= earlier
    older.exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(change)
    assert world.run()["dropped"] == 1
    assert world.json("list") == before
    assert (PAST in world.model.prompts[-1]) == (earlier.days > 0)


def test_a_later_session_of_the_same_day_does(world):
    learn(world, BUG)
    later = world.session()
    later.clock += timedelta(hours=2)
    later.exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(UPDATE)
    assert world.run()["updated"] == 1


@pytest.mark.parametrize(("day", "titles"), [("2026-03-01", []), ("2026-11-09", [BUG_TITLE])])
def test_only_dialogue_from_after_a_retirement_tells_the_story_anew(world, day, titles):
    learn(world, BUG, day="2026-11-01")
    learn(world, RETIRE, day="2026-11-05")
    learn(world, BUG, day=day)
    assert world.titles() == titles


REVERSALS = {
    "it is among the rejected": {
        "title": "Sessions are kept in Postgres",
        "decided": "Session state is a table in Postgres.",
        "why": "Sessions must be revocable.",
        "rejected": "Signed cookies.",
    },
    "the same words say the opposite": {
        "title": "Sessions never live in signed cookies",
        "decided": "Session state is never kept in signed cookies.",
        "why": "There is Redis to operate.",
    },
}


@pytest.mark.parametrize("reversal", REVERSALS.values(), ids=REVERSALS)
def test_a_choice_that_was_since_reversed_is_held(world, reversal):
    world.session().exchange("Move the sessions to the database")
    world.model.replies(operation("ADD decision", "Move the sessions to the", **reversal))
    world.run()
    [newer] = world.json("list")
    world.session(day="2026-03-01").exchange(CHOICE_PROMPT)
    world.model.replies(CHOICE)
    world.run()
    assert world.titles() == [reversal["title"]]
    assert f"{newer['id'][-8:]} rests on newer dialogue" in world.cli("review").stdout


def test_going_back_to_a_rejected_choice_is_no_such_case(world):
    world.session(day="2026-03-01").exchange("Move the sessions to the database")
    fields = REVERSALS["it is among the rejected"]
    world.model.replies(operation("ADD decision", "Move the sessions to the", **fields))
    world.run()
    learn(world, CHOICE)
    assert CHOICE_TITLE in world.titles()


def test_the_past_adds_the_stories_that_nothing_reversed(world):
    learn(world, BUG)
    learn(world, CHOICE, day="2026-03-01")
    assert sorted(world.titles()) == [CHOICE_TITLE, BUG_TITLE]
