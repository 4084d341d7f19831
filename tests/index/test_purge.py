"""What a purge must reach, and what it must leave."""

import pytest

from tests.support import stories
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_PROMPT,
    BUG_TITLE,
    CHOICE,
    CHOICE_PROMPT,
    CHOICE_TITLE,
    UPDATE,
    operation,
)


def purge(world, chat, *options):
    return world.cli("sessions", chat.id, "--purge", "--yes", *options).stdout


def in_local_state(world, text):
    return any(text in file.read_bytes() for file in world.state.rglob("*") if file.is_file())


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize("answered", [False, True])
def test_it_reaches_what_was_said_since_the_last_index(world, indexed, answered):
    chat, other = world.session(), world.session().user("still waiting")
    if indexed:
        chat.exchange("hello")
        world.cli("index")
    chat.user("my CANARY")
    if answered:
        chat.assistant("Noted.")
    purge(world, chat)
    assert [one["id"] for one in world.json("sessions")] == [chat.id]
    chat.exchange("said afterwards")
    other.assistant("Here.")
    world.run()
    assert b"CANARY" not in world.everything_written()
    assert (world.dialogue(chat)[-2], len(world.dialogue(other))) == ("said afterwards", 2)


def test_it_reaches_a_held_item_that_has_no_receipts(world):
    chat = world.session().exchange("my CANARY")
    fields = {"title": "The CANARY", "type": "fact", "scope": "project", "text": "It sings."}
    world.model.replies(operation("ADD note", "never said at all", **fields))
    world.run()
    stories.learn(world, stories.fact(1, "never said at all"))
    purge(world, chat)
    assert (len(world.json("review")), in_local_state(world, b"CANARY")) == (1, False)


def test_purging_a_fork_reaches_what_came_from_the_shared_turns_only(world):
    parent = world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(BUG, stories.fact(1, "please look") + 'evidence: 1 "never said at all"\n')
    world.run()
    fork = parent.fork().exchange("go on")
    parent.exchange(CHOICE_PROMPT)
    world.model.replies(CHOICE)
    world.run()
    purge(world, fork, "--keep-entries")
    assert (world.json("review"), world.titles()) == ([], [BUG_TITLE, CHOICE_TITLE])
    purge(world, fork)
    assert world.titles() == [CHOICE_TITLE]


@pytest.mark.parametrize("typed", [False, True])
def test_an_entry_that_it_only_confirmed_stays_and_loses_that_receipt(world, typed):
    stories.learn(world, BUG)
    file = world.repo / "shop/bugs.md"
    if typed:
        lines = file.read_text().splitlines(keepends=True)
        file.write_text("".join([*lines[:3], *lines[4:-2]]))
    before = file.read_text()
    chat = world.session(day="2026-11-05").exchange("the same CANARY again")
    world.model.replies(BUG.replace('"compared local dates with UTC ones"', '"same CANARY again"'))
    chat.exchange(BUG_PROMPT, BUG_ANSWER)
    assert world.run()["merged"] == 1
    world.configure(review="all")
    stories.learn(world, UPDATE, day="2026-11-06")

    assert "only confirmed" in purge(world, chat)

    assert file.read_text() == before
    assert (len(world.json("review")), in_local_state(world, b"CANARY")) == (1, False)


def test_its_options_alone_are_refused_and_not_ignored(world):
    chat = world.session().exchange(CHOICE_PROMPT)
    for option in ("--yes", "--keep-entries"):
        assert "go with --purge" in world.cli("sessions", chat.id, option, code=2).stderr
