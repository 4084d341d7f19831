"""An unattended run leaves the person their quota, and goes on after the reset."""

import time
from datetime import datetime

import pytest

from metadocs.engines.claude.allowance import allowances_in
from tests.support.clocks import clock_off_by

HOUR, DAY = 3_600, 86_400


@pytest.fixture
def at(bare_world):
    """Moves the clock to so many hours after tomorrow's noon. `at.noon` is that time."""

    def move(hours):
        return clock_off_by(bare_world, move.noon + hours * HOUR - time.time())

    move.noon = (time.time() // DAY + 1) * DAY + 12 * HOUR
    with move(0):
        yield move


def used(at, five_hour, weekly=0.1, hours=2, **rule):
    windows = {
        "five_hour": {"utilization": five_hour, "resetsAt": at.noon + hours * HOUR},
        "seven_day": {"utilization": weekly, "resetsAt": at.noon + 3 * DAY},
    }
    return {"limits": {"status": "allowed", "unifiedWindows": windows}, **rule}


def sessions(world, count):
    for number in range(count):
        world.session(f"project{number}").exchange(f"hello {number}")


def scheduled(world):
    done = world.run("--scheduled")
    assert done["problems"] == []
    return done["calls"], done["pending_sessions"]


def moment(iso):
    return datetime.fromisoformat(iso).timestamp()


def test_it_stops_at_the_share_says_when_it_resumes_and_does(claude_world, at):
    world = claude_world
    world.fake_crontab()
    world.cli("enable")
    sessions(world, 4)
    world.model.follow(used(at, 0.4, times=1), used(at, 0.5))
    assert scheduled(world) == (2, 2)

    status = world.json("status")
    assert (status["problems"], status["last_run"]["ok"]) == ([], True)
    assert moment(status["quota"]["resumes"]) == at.noon + 2 * HOUR
    assert status["schedule"]["next_run"] == status["quota"]["resumes"]
    said = world.cli("status").stdout
    assert "50% of the five-hour allowance, 10% of the weekly allowance" in said
    assert "14:00 (`quota.share` is 50%)" in said

    world.model.follow(used(at, 0.01, hours=7))
    with at(1):
        assert scheduled(world)[0] == 0
    with at(2.5):
        assert scheduled(world) == (2, 0)
        world.session().exchange("for tomorrow")
        assert scheduled(world)[0] == 0


def test_the_weekly_share_costs_no_call_on_later_days(claude_world, at):
    world = claude_world
    sessions(world, 2)
    world.model.follow(used(at, 0.6, weekly=0.7))
    assert scheduled(world) == (1, 1)
    world.session().exchange("indexed all the same")
    with at(24):
        assert scheduled(world) == (0, 2)
    world.model.follow()
    with at(73):
        assert scheduled(world) == (2, 0)


def test_a_higher_share_lets_it_go_on_within_the_days_cap(claude_world, at):
    world = claude_world
    world.configure(max_calls=3)
    sessions(world, 4)
    world.model.follow(used(at, 0.6))
    assert scheduled(world) == (1, 3)
    world.cli("config", "quota.share", "80%")
    assert scheduled(world) == (2, 1)
    assert scheduled(world)[0] == 0
    assert "percentage" in world.cli("config", "quota.share", "0.5", code=None).stderr


def test_a_run_by_hand_shows_the_share_and_goes_on(claude_world, at):
    sessions(claude_world, 3)
    claude_world.model.follow(used(at, 0.62))
    done = claude_world.cli("run")
    assert "3 calls" in done.stdout
    assert "Quota used: 62% of the five-hour allowance" in done.stdout
    assert done.stderr.count("An unattended run would stop here") == 1


def test_the_schedule_takes_over_from_another_unattended_run(claude_world, at):
    world = claude_world
    assert scheduled(world) == (0, 0)
    sessions(world, 2)
    world.model.follow(used(at, 0.62))
    said = world.cli("run", "--unattended").stdout
    assert "1 session still pending, to leave you your quota" in said
    assert "resume after the reset at" in said
    with at(3):
        assert scheduled(world) == (1, 0)


def test_a_call_that_reports_no_allowance_ends_the_wait(claude_world, at):
    sessions(claude_world, 2)
    claude_world.model.follow(used(at, 0.9, times=1))
    assert scheduled(claude_world) == (1, 1)
    claude_world.cli("doctor", "--call")
    assert scheduled(claude_world) == (1, 0)


def test_calls_at_once_do_not_run_past_the_share(claude_world, at):
    world = claude_world
    sessions(world, 10)
    rules = [used(at, step / 10, times=1) for step in range(1, 11)]
    # The third call waits for two more, so those three do run side by side, and it ends last.
    rules[2]["until"] = 5
    world.model.follow(*rules)
    assert scheduled(world) == (5, 5)
    assert world.json("status")["quota"]["allowances"][0]["percent_used"] == 50


def test_a_daily_budget_holds_for_any_engine_until_midnight(world, at):
    sessions(world, 1)
    one_call = world.run()["quota"]["tokens_today"]
    world.configure(quota__daily_tokens=one_call * 5 // 2)
    sessions(world, 5)
    assert scheduled(world) == (2, 3)
    assert moment(world.json("status")["quota"]["resumes"]) == at.noon + 12 * HOUR
    assert "`quota.daily_tokens` is spent" in world.cli("status").stdout
    with at(11.5):
        assert scheduled(world)[0] == 0
    with at(12.5):
        assert scheduled(world) == (3, 0)


@pytest.mark.parametrize(
    ("info", "found"),
    [
        ({"rateLimitType": "five_hour", "status": "allowed", "resetsAt": 50}, []),
        ({"rateLimitType": "five_hour", "utilization": 0.8, "resetsAt": 50}, [(80, 50)]),
        ({"rateLimitType": "seven_day_opus", "status": "rejected", "resetsAt": 50}, [(100, 50)]),
        ({"unifiedWindows": {"five_hour": {"utilization": 0.57}}}, [(57, 5 * HOUR)]),
        (
            {"unifiedWindows": {"five_hour": {"utilization": 1, "resetsAt": 1e11}}},
            [(100, 6 * HOUR)],
        ),
        ({"unifiedWindows": {"five_hour": [], "other": {"utilization": 1}}}, []),
        ("junk", []),
    ],
)
def test_older_and_odd_reports(info, found):
    allowances = allowances_in([{"rate_limit_info": info}], asked_at=0)
    assert [(one.percent_used, one.resets_at) for one in allowances] == found
