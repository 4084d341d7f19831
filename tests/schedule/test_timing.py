from datetime import datetime

import pytest

from metadocs.base.errors import Problem
from metadocs.index.ledger import RunRecord
from metadocs.schedule.timing import calls_spent, is_due, is_overdue, next_run

NOW = datetime(2026, 11, 10, 9, 0)


def ran(day, hour, scheduled=True, failure=None, calls=1):
    started = datetime(2026, 11, day, hour).timestamp()
    failures = [Problem(failure, "", "")] if failure else []
    return RunRecord(started, started + 1, scheduled, {"calls": calls}, failures)


@pytest.mark.parametrize(
    ("runs", "due"),
    [
        ([], True),
        ([ran(10, 4)], False),
        ([ran(10, 3)], True),
        ([ran(2, 4)], True),
        ([ran(10, 8), ran(2, 4)], False),
        ([ran(10, 8, scheduled=False), ran(9, 4)], True),
        ([ran(10, 4, failure="engine_over_quota")], False),
        ([ran(10, 4, failure="engine_offline")], True),
        ([ran(10, 4, failure="engine_offline", calls=9)], True),
        ([ran(20, 4)], True),
    ],
)
def test_a_slot_is_made_up_for_once(runs, due):
    assert is_due("03:30", runs, NOW) is due
    assert next_run("03:30", runs, NOW) == (NOW if due else datetime(2026, 11, 11, 3, 30))


def test_overdue_counts_from_the_last_scheduled_run_or_from_enabling():
    long_ago = datetime(2026, 11, 1).timestamp()
    assert is_overdue(long_ago, [ran(10, 8, scheduled=False), ran(8, 4)], NOW)
    assert not is_overdue(long_ago, [ran(9, 4)], NOW)
    assert not is_overdue(NOW.timestamp() - 60, [], NOW)


def test_a_run_that_was_cut_off_is_tried_once_more():
    cut_off = RunRecord(datetime(2026, 11, 10, 4).timestamp(), None, True, {}, [])
    assert [is_due("03:30", [cut_off] * count, NOW) for count in (1, 2)] == [True, False]


def test_only_answered_calls_of_this_slot_are_spent():
    offline = [ran(10, hour, failure="engine_offline", calls=n) for hour, n in ((5, 1), (4, 9))]
    others = [ran(10, 8, scheduled=False, calls=5), ran(9, 4, calls=5)]
    assert calls_spent("03:30", [*offline, *others], NOW) == 8


def test_a_run_that_sleep_cut_off_goes_on_within_the_days_cap(claude_world):
    world = claude_world
    world.configure(max_calls=3, parallel_calls=1)
    for project in "abcde":
        world.session(project).exchange(f"hello {project}")
    lost = {"exit": 1, "report": {"is_error": True, "api_error": "connection_failed"}}
    world.model.follow({"times": 2}, lost)
    assert world.run("--scheduled", code=1)["pending_sessions"] == 3
    world.model.follow()
    result = world.run("--scheduled")
    assert (result["calls"], result["pending_sessions"]) == (1, 2)
    assert world.run("--scheduled")["calls"] == 0
