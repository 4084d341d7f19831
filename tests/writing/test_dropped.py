"""Whatever is dropped is listed with its reason, and can be taken after all."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from metadocs.base.text import utc_day
from metadocs.distill.protocol import MAX_OPERATION_CHARS, MAX_OPERATIONS
from tests.support.clocks import clock_off_by
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_FIELDS,
    BUG_PROMPT,
    BUG_TITLE,
    CHOICE,
    CHOICE_TITLE,
    RETIRE,
    UPDATE,
    fact,
    learn,
    made_up_token,
    operation,
)

UNQUOTED = operation("ADD bug", "words that nobody said", **BUG_FIELDS)
NO_CAUSE = operation("ADD bug", BUG_PROMPT, title="Half a story", symptom="The zebra is striped.")


def dropped(world):
    return world.json("review", "--dropped")


def entry(world, title=BUG_TITLE):
    return next(one for one in world.json("list") if one["title"] == title)


def in_queue(world):
    return b"".join(file.read_bytes() for file in world.state.glob("review.db*"))


def age(world, days):
    with closing(sqlite3.connect(world.state / "review.db")) as db, db:
        db.execute("UPDATE held SET time = time - ?", [days * 86_400])


def echo(world):
    """A later session in which the agent repeats the bug, and the model records it again."""
    world.cli("show", entry(world)["id"])
    tomorrow = utc_day(time.time() + 86_400)
    session = world.session(day=tomorrow).exchange("What was that about?", BUG_ANSWER)
    quote = "compared local dates with UTC ones"
    text = "The weekend filter compared local dates with UTC ones, like a giraffe."
    note = operation("ADD note", quote, title="Dates", type="fact", scope="project", text=text)
    world.model.replies(note)
    return session


def test_a_reversal_after_the_brief_is_applied(world):
    title = "Protocol v2 is used only on the source side; push stays on v1 receive-pack"
    why = "the gain is all in listing refs"
    world.session().exchange("which protocol?", f"Only fetch gets v2, since {why}.")
    world.model.replies(operation("ADD decision", why, title=title, decided="Fetch.", why=why))
    world.run()
    assert title in world.cli("brief", cwd=world.checkout()).stdout
    order = "Move push from v1 receive-pack to protocol v2 as well"
    later = world.session(day=time.strftime("%Y-%m-%d"))
    later.exchange(f"{order}.", "Done. Push now uses protocol v2 on the target side.")
    world.model.replies(operation("UPDATE e1", order, title="Protocol v2 is used for push"))
    assert world.run()["updated"] == 1


def test_an_echo_is_listed_and_can_be_taken(world):
    learn(world, BUG)
    assert "Nothing was dropped" in world.cli("review", "--dropped").stderr
    echo(world)
    assert "review --dropped" in world.cli("run").stdout
    assert "review --dropped" in world.cli("status").stdout
    assert (world.json("status")["dropped"], world.json("review")) == (1, [])
    [one] = dropped(world)
    assert (one["code"], one["title"], one["obstacle"]) == ("echo", "Dates", None)
    assert "giraffe" in one["body"]
    listing = world.cli("review", "--dropped").stdout
    assert "giraffe" in listing
    assert "only repeats" in listing
    assert "review --dropped" in world.cli("show", one["id"], code=1).stderr

    assert "Taken: add" in world.cli("approve", one["id"][-8:]).stdout

    assert entry(world, "Dates")["body"] == one["body"]
    assert dropped(world) == []
    world.cli("approve", one["id"], code=1)


def test_a_change_is_taken_on_top_of_what_the_entry_has_become(world):
    learn(world, BUG, day="2026-11-09")
    assert learn(world, UPDATE, day="2026-11-02")["dropped"] == 1
    cause = operation(f"UPDATE HANDLE({BUG_TITLE})", BUG_PROMPT, cause="A wrong zone.")
    assert learn(world, cause, day="2026-11-10")["updated"] == 1
    [one] = dropped(world)
    assert one["code"] == "outdated"
    assert "+**Fix:** Drop the filter." in world.cli("review", "--dropped").stdout
    # An entry's id never takes what was dropped about it.
    world.cli("approve", one["entry_id"], code=1)
    world.cli("approve", one["id"])
    assert "A wrong zone." in entry(world)["body"]
    assert "Drop the filter." in entry(world)["body"]


def test_a_change_to_a_retired_entry_is_taken_once_that_is_restored(world):
    learn(world, BUG)
    key = entry(world)["id"]
    assert learn(world, RETIRE, UPDATE, day="2026-11-04")["dropped"] == 1
    [one] = dropped(world)
    assert (one["code"], one["body"]) == ("gone", "fix: Drop the filter.")
    assert "Drop the filter." in world.cli("review", "--dropped").stdout
    assert "restore" in world.cli("approve", one["id"], code=1).stderr
    world.cli("restore", key)
    world.cli("approve", one["id"])
    assert "Drop the filter." in entry(world)["body"]


def test_the_twin_of_a_forgotten_entry_is_listed_without_its_text(world):
    learn(world, BUG)
    key = entry(world)["id"]
    world.cli("forget", key, "--reason", "private")
    assert learn(world, BUG, day="2026-11-04")["dropped"] == 1
    [one] = dropped(world)
    assert (one["code"], one["title"], one["body"], one["quotes"]) == ("forgotten", None, None, [])
    assert key[-8:] in world.cli("review", "--dropped").stdout
    assert "restore" in world.cli("approve", one["id"], code=1).stderr
    for word in (b"weekend", b"Monday", b"UTC"):
        assert word not in in_queue(world)


@pytest.mark.parametrize("first", ["forget", "run"])
def test_the_echo_of_a_forgotten_entry_loses_its_text_whichever_came_first(world, first):
    learn(world, BUG)
    key = entry(world)["id"]
    echo(world)
    steps = [("forget", key, "--reason", "private"), ("run",)]
    for step in steps if first == "forget" else steps[::-1]:
        world.cli(*step)
    assert b"weekend" not in in_queue(world)
    assert [one["code"] for one in dropped(world)] == ["forgotten"]


def test_what_was_rejected_and_its_twin_are_listed_and_can_be_taken(world):
    world.configure(review="all")
    learn(world, BUG)
    world.cli("reject", world.json("review")[0]["id"])
    assert learn(world, BUG, day="2026-11-04")["dropped"] == 1
    rejected, twin = dropped(world)
    assert rejected["code"] == twin["code"] == "rejected"
    world.cli("approve", rejected["id"])
    assert world.titles() == [BUG_TITLE]
    assert "Taken: merged into" in world.cli("approve", twin["id"]).stdout
    assert world.titles() == [BUG_TITLE]


def test_a_rejection_loses_its_text_when_its_twin_is_forgotten(world):
    learn(world, UNQUOTED)
    world.cli("reject", world.json("review")[0]["id"])
    learn(world, BUG, day="2026-11-04")
    world.cli("approve", world.json("review")[0]["id"])
    world.cli("forget", entry(world)["id"], "--reason", "private")
    assert [(one["code"], one["body"]) for one in dropped(world)] == [("forgotten", None)]
    with closing(sqlite3.connect(world.state / "review.db")) as db:
        assert db.execute("SELECT entry FROM held WHERE state != 'approved'").fetchall() == [("",)]


def test_what_was_archived_is_listed_for_30_days_more(world):
    learn(world, UNQUOTED)
    age(world, 31)
    assert "review --dropped" in world.cli("run").stderr
    age(world, 29)
    [one] = dropped(world)
    assert one["code"] == "archived"
    assert "its receipts fail" in one["reason"]
    world.cli("approve", one["id"])
    assert world.titles() == [BUG_TITLE]


@pytest.mark.parametrize("days", [[400], [400, 400], [-400]])
def test_a_wrong_clock_takes_nothing_out_of_review(world, days):
    learn(world, *[UNQUOTED] * (days[0] > 0))
    for ahead in days:
        with clock_off_by(world, ahead * 86_400):
            learn(world, UNQUOTED)
    for _ in range(2):
        world.run()
        assert len(world.json("review")) == 1


@pytest.mark.parametrize(("days", "left"), [([29], 1), ([31], 0), ([-400, 31], 0)])
def test_it_is_erased_after_30_days_even_if_the_clock_was_fast(world, days, left):
    learn(world, BUG)
    echo(world)
    world.run()
    for passed in days:
        age(world, passed)
        world.run()
    assert len(dropped(world)) == left
    assert (b"giraffe" in in_queue(world)) == bool(left)


@pytest.mark.parametrize("days", [[-400], [-400, -400], [400, -400]])
def test_a_slow_clock_takes_nothing_off_either_list(world, days):
    learn(world, BUG, UNQUOTED)
    echo(world)
    world.run()
    for ahead in days:
        with clock_off_by(world, ahead * 86_400):
            world.run()
    for _ in range(2):
        world.run()
        assert (len(dropped(world)), len(world.json("review"))) == (1, 1)


def test_what_is_held_while_the_clock_stays_slow_is_not_old_once_it_is_right(world):
    world.session().exchange(BUG_PROMPT)
    world.run()
    world.session(day="2025-01-01").exchange(f"{BUG_PROMPT} again")
    world.cli("index")
    world.model.replies(UNQUOTED)
    with clock_off_by(world, -400 * 86_400):
        assert [world.run(*only)["held"] for only in (["--max-calls", "0"], [])] == [0, 1]
    world.run()
    assert len(world.json("review")) == 1


def test_a_purge_erases_it(world):
    learn(world, BUG)
    session = echo(world)
    world.run()
    world.cli("sessions", session.id, "--purge", "--yes")
    assert dropped(world) == []
    assert b"giraffe" not in in_queue(world)


def after_one_bad_reply(world, bad, repaired):
    session = world.session().exchange(BUG_PROMPT, BUG_ANSWER).exchange("Keep sessions in cookies")
    world.model.follow({"reply": bad, "times": 1}, {"reply": repaired})
    assert world.run()["calls"] == 2
    return session


def test_what_a_repair_leaves_out_of_a_discarded_reply_is_listed(world):
    after_one_bad_reply(world, BUG + CHOICE + NO_CAUSE, BUG)
    found = {one["title"]: one for one in dropped(world)}
    assert {title: one["code"] for title, one in found.items()} == {
        CHOICE_TITLE: "discarded",
        "Half a story": "malformed",
    }
    assert "`cause`" in found["Half a story"]["reason"]
    world.cli("approve", *(one["id"] for one in found.values()))
    assert entry(world, CHOICE_TITLE)["kind"] == "decision"
    assert "The zebra is striped." in entry(world, "Half a story")["body"]


def test_operations_past_a_limit_are_listed(world):
    long = operation("ADD note", BUG_PROMPT, title="Long", text="so on " * MAX_OPERATION_CHARS)
    many = [fact(seed, BUG_PROMPT) for seed in range(MAX_OPERATIONS)]
    after_one_bad_reply(world, "".join([long, *many]), "")
    assert [one["code"] for one in dropped(world)] == ["over_limit"] * (MAX_OPERATIONS + 1)


def test_a_malformed_operation_keeps_no_secret_stays_personal_and_is_purged(world):
    token = made_up_token()
    bad = operation("ADD user", BUG_PROMPT, title="My zebra", how=f"Log in with {token}")
    session = after_one_bad_reply(world, bad, "")
    [one] = dropped(world)
    assert (one["code"], one["project"]) == ("malformed", None)
    assert token.encode() not in in_queue(world) + json.dumps(one).encode()
    world.cli("sessions", session.id, "--purge", "--yes")
    assert b"zebra" not in in_queue(world)


def test_a_new_secret_rule_reaches_what_was_dropped(world):
    learn(world, BUG)
    echo(world)
    world.run()
    world.configure(secrets__patterns=["giraffe"])
    assert "giraffe" not in json.dumps(dropped(world))
    assert b"giraffe" not in in_queue(world)
