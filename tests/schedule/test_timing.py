from datetime import datetime

import pytest

from metadocs.base.errors import Problem
from metadocs.index.ledger import RunRecord
from metadocs.schedule.timing import is_due, is_overdue, next_run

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
        ([ran(10, 4, failure="engine_offline", calls=9)], False),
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
