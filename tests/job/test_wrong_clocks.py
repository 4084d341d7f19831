"""No stored time is trusted past the present."""

import json
import os
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest

from metadocs.base import clock
from metadocs.base.paths import Paths
from metadocs.base.text import utc_day
from metadocs.entries.entry import Entry, Receipt, newest_receipts
from metadocs.entries.kinds import OPEN_NOTE_DAYS
from metadocs.hooks import background
from metadocs.index.ledger import RunRecord
from metadocs.schedule import timing
from tests.support.backups import back_up, new_machine, restore
from tests.support.clocks import clock_off_by
from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, RETIRE, UPDATE, learn, operation

HOUR, DAY = 3600, 86_400
YEARS = 3650 * DAY
FUTURE = utc_day(time.time() + YEARS)
OPEN = operation(
    "ADD note", BUG_PROMPT, title="Export to check", type="open", scope="project", text="Not run."
)


@contextmanager
def time_passed(world, seconds):
    uptime = clock.uptime
    with clock_off_by(world, seconds), patch.object(clock, "uptime", lambda: uptime() + seconds):
        yield


def say(world, text, answered=True):
    chat = world.session()
    chat.clock = datetime.fromtimestamp(time.time(), UTC).replace(tzinfo=None)
    chat.tick = timedelta(0)
    return chat.exchange(text) if answered else chat.user(text)


def switch(world, command):
    world.cli(command)
    os.utime(world.repo / ".metadocs/pauses.json", (time.time(), time.time()))


def distilled(world):
    assert world.run()["pending_sessions"] == 0
    sent = "".join(world.model.prompts)
    return [when for when in ("before", "during", "after") if f"said {when}" in sent]


@pytest.mark.parametrize(("reply", "outcome"), [(UPDATE, "updated"), (RETIRE, "retired")])
def test_a_turn_from_the_future_blocks_no_correction(world, reply, outcome):
    learn(world, BUG, day=FUTURE)
    assert world.json("list")[0]["date"] == clock.today()
    assert learn(world, reply, day="2026-11-20")[outcome] == 1


def test_an_entry_that_was_stored_under_a_fast_clock_blocks_none_either(world):
    with clock_off_by(world, YEARS):
        learn(world, BUG, day=FUTURE)
    assert f"date={FUTURE}" in (world.repo / "shop/bugs.md").read_text()
    assert world.json("list")[0]["date"] <= clock.today()
    assert learn(world, UPDATE, day="2026-11-20")["updated"] == 1
    assert world.json("list")[0]["date"] == "2026-11-20"


def test_an_entry_that_is_held_in_memory_follows_a_clock_that_is_put_right(world):
    entry = Entry("shop/notes.md", f"## A note\n<!-- metadocs date={FUTURE} -->\n\nText.\n")
    with clock_off_by(world, YEARS + DAY):
        assert entry.day == FUTURE
    assert entry.day == ""


def test_a_reply_that_was_saved_under_a_slow_clock_keeps_its_day(world):
    learn(world, BUG, day="2026-11-03")
    world.session(day="2026-11-20").exchange(BUG_PROMPT, BUG_ANSWER)
    world.cli("index")
    world.model.replies(UPDATE)
    hook = world.program("pre-commit", "exit 1", world.repo / ".git/hooks")
    with clock_off_by(world, -YEARS):
        world.cli("run", code=1)
    hook.unlink()
    counts = world.run()
    assert (counts["calls"], counts["updated"]) == (0, 1)
    assert world.json("list")[0]["date"] == "2026-11-20"


def test_a_session_from_the_future_is_not_taken_for_the_last_word(world):
    first = world.session(day=FUTURE).exchange("said first")
    os.utime(first.path, (time.time() - HOUR,) * 2)
    world.session().exchange("said second")
    world.run()
    [prompt] = world.model.prompts
    assert prompt.index("said first") < prompt.index("said second")


def test_receipts_from_the_future_make_way_first():
    days = (FUTURE, "2026-11-01", "2026-11-02", "2026-11-03")
    receipts = [Receipt(day, "user", "claude", "1", day) for day in days]
    assert newest_receipts(receipts) == tuple(receipts[1:])


def test_an_open_note_from_the_future_expires_in_the_usual_time(world):
    learn(world, OPEN, day=FUTURE)
    due = utc_day(time.time() + OPEN_NOTE_DAYS * DAY)
    text = (world.repo / "shop/notes.md").read_text()
    assert f"expires={due}" in text
    # As the first release stored it.
    entry = Entry("shop/notes.md", text[text.index("## ") :])
    stored = entry.with_keys(date=FUTURE, expires=FUTURE).with_origin("distiller")
    assert (stored.day, stored.last_day) == (clock.today(), due)
    assert entry.with_keys(date=FUTURE, expires=FUTURE).last_day == FUTURE, "typed by hand"


def test_a_rejection_under_a_fast_clock_does_not_settle_later_dialogue(world):
    world.configure(model_may_retire=False)
    learn(world, BUG)
    learn(world, RETIRE, day="2026-11-04")
    with clock_off_by(world, YEARS):
        world.cli("reject", world.json("review")[0]["id"])
    world.session(day="2026-11-20").exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(RETIRE.replace("The export is gone.", "A warehouse feed took its place."))
    assert world.run()["held"] == 1


@pytest.mark.parametrize("state_lost", [False, True])
@pytest.mark.parametrize("fast", [2 * HOUR, YEARS])
@pytest.mark.parametrize(
    "wrong_for", ["resume", "talk resume", "pause talk resume", "pause", "talk"]
)
def test_a_pause_covers_what_was_said_in_it_and_no_more(world, wrong_for, fast, state_lost):
    steps = {
        "before": lambda: say(world, "said before"),
        "pause": lambda: switch(world, "pause"),
        "talk": lambda: say(world, "said during"),
        "resume": lambda: switch(world, "resume"),
        "after": lambda: say(world, "said after"),
    }
    for number, (name, step) in enumerate(steps.items()):
        wrong = fast * (name in wrong_for.split())
        with time_passed(world, 60 * number), clock_off_by(world, wrong):
            step()
    if state_lost:
        world.forget_local_state()
    # By now two hours are no longer ahead.
    with time_passed(world, DAY):
        assert distilled(world) == ["before", "after"]


def test_a_prompt_that_was_unanswered_at_the_resume_stays_private(world):
    switch(world, "pause")
    with clock_off_by(world, 2 * HOUR):
        chat = say(world, "said during", answered=False)
        switch(world, "resume")
    chat.assistant("Done.")
    with time_passed(world, DAY):
        assert distilled(world) == []


def test_a_restart_ends_a_pause_at_the_latest(world):
    switch(world, "pause")
    say(world, "said during")
    with clock_off_by(world, YEARS):
        switch(world, "resume")
    with clock_off_by(world, HOUR):
        say(world, "said after")
    with clock_off_by(world, HOUR + 1), patch.object(clock, "uptime", lambda: 2):
        assert distilled(world) == ["after"]


def test_the_uptime_of_another_machine_moves_no_pause(world):
    with clock_off_by(world, -2 * HOUR):
        switch(world, "pause")
    with clock_off_by(world, -HOUR):
        say(world, "said during")
    with patch.object(clock, "uptime", lambda: 60):
        switch(world, "resume")
        file = back_up(world)
    new = new_machine(world)
    with patch.object(clock, "uptime", lambda: 100 * HOUR):
        restore(new, file)
    seen = json.loads((new.state / "pauses.json").read_text())["pauses"]
    assert [one["until"] for one in seen] == [one["end"] for one in seen] != []


def test_a_clock_that_falls_back_lets_nothing_out(world):
    switch(world, "pause")
    say(world, "said during")
    switch(world, "resume")
    with clock_off_by(world, -YEARS):
        world.run()
    assert distilled(world) == []


def record_pause(world, start, end):
    """As another laptop or the first release would."""
    pauses = {"pauses": [{"start": start, "end": end}]}
    (world.repo / ".metadocs/pauses.json").write_text(json.dumps(pauses))
    os.utime(world.repo / ".metadocs/pauses.json", (time.time(), time.time()))
    world.git("add", "-A")
    world.git("commit", "-m", "Pause")


def test_a_resume_from_elsewhere_holds_from_when_it_arrived(world):
    for when, off in (
        ("before", -2 * HOUR),
        ("during", -60),
        ("during", YEARS - 60),
        ("after", 60),
    ):
        with clock_off_by(world, off):
            say(world, f"said {when}")
    record_pause(world, time.time() - HOUR, time.time() + YEARS)
    with time_passed(world, HOUR):
        assert distilled(world) == ["before", "after"]


def test_a_stored_pause_that_ends_before_it_starts_still_covers_its_dialogue(world):
    start = time.time() + YEARS
    with clock_off_by(world, -HOUR):
        say(world, "said before")
    with clock_off_by(world, YEARS):
        record_pause(world, start, None)
    with clock_off_by(world, 60):
        say(world, "said during")
    with clock_off_by(world, 120):
        record_pause(world, start, time.time())
    with time_passed(world, HOUR):
        say(world, "said after")
        assert distilled(world) == ["before", "after"]


def test_a_stored_resume_from_the_future_was_over_by_the_next_commit(world):
    start = time.time()
    say(world, "said during")
    with clock_off_by(world, YEARS):
        record_pause(world, start, time.time())
    with time_passed(world, HOUR):
        world.cli("remember", "Prefer short commits.")
    with time_passed(world, 2 * HOUR):
        say(world, "said after")
    with time_passed(world, DAY):
        assert distilled(world) == ["after"]


def test_a_resume_by_a_laptop_with_a_slow_clock_lets_nothing_out(world):
    start = time.time()
    record_pause(world, start, None)
    say(world, "said during")
    world.run()
    record_pause(world, start, start - HOUR)
    with time_passed(world, 60):
        say(world, "said after")
        assert distilled(world) == ["after"]


def test_a_transcript_dated_ahead_settles_once_it_has_waited(world):
    chat = world.session().user("never answered")
    os.utime(chat.path, (time.time() + YEARS,) * 2)
    assert [world.run()["calls"] for _ in range(2)] == [0, 0]
    with time_passed(world, DAY):
        assert world.run()["calls"] == 1


def test_a_wait_that_was_set_under_a_fast_clock_is_not_kept(world):
    chat = world.session().user("never answered")
    os.utime(chat.path, (time.time() + YEARS,) * 2)
    with clock_off_by(world, YEARS):
        assert world.run()["calls"] == 0
    assert world.run()["calls"] == 1


def test_a_look_under_a_fast_clock_hides_no_later_news(world):
    with clock_off_by(world, YEARS):
        world.cli("digest")
    learn(world, BUG)
    assert world.json("status")["new_entries"] == 1


def test_a_run_under_a_fast_clock_is_neither_news_nor_recent_for_good(world):
    with clock_off_by(world, YEARS):
        learn(world, BUG)
    world.cli("remember", "Prefer short commits.")
    with time_passed(world, HOUR):
        world.cli("digest")
        assert world.json("status")["new_entries"] == 0
    assert max(one["time"] for one in world.json("log")) < FUTURE


def test_a_run_under_a_fast_clock_fills_no_slot_and_hides_no_missed_one():
    def run(moment, scheduled=True):
        return RunRecord(moment.timestamp(), moment.timestamp(), scheduled, {}, [])

    now = datetime(2026, 11, 10, 12)
    misdated_then_by_hand = [run(now - timedelta(2), False), run(now - timedelta(hours=1))]
    assert timing.is_due("03:00", misdated_then_by_hand, now)
    ahead, long_ago = now + timedelta(999), now - timedelta(9)
    assert timing.is_overdue(long_ago.timestamp(), [run(ahead), run(long_ago)], now)
    assert timing.is_overdue(ahead.timestamp(), [run(long_ago)], now)


def test_a_hook_under_a_fast_clock_does_not_put_off_its_run(world):
    world.configure(hooks__run_after_session=True)
    learn(world)
    world.session().exchange("said later")
    due = world.state / "session"
    due.touch()
    with world.in_use():
        background._step(Paths.locate(), {due: time.time() + YEARS})
    assert "said later" in world.model.prompts[-1]
