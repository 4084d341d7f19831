"""pause, exclusions, private text, purge and redo."""

import shlex
import sys
from datetime import UTC, datetime, timedelta

import pytest

from metadocs.sources.private import without_private
from tests.support import stories
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_PROMPT,
    BUG_TITLE,
    CHOICE,
    CHOICE_PROMPT,
    CHOICE_TITLE,
    operation,
)


def say_now(world, text):
    chat = world.session()
    chat.clock, chat.tick = datetime.now(UTC).replace(tzinfo=None), timedelta(0)
    return chat.exchange(text)


@pytest.mark.parametrize("state_lost", [False, True])
def test_what_is_said_during_a_pause_is_never_distilled(world, state_lost):
    world.session().exchange("said before")
    world.cli("pause")
    say_now(world, "said during")
    assert "Paused" in world.cli("run").stdout
    assert (world.json("status")["paused"], world.model.calls) == (True, [])
    world.cli("resume")
    say_now(world, "said after")
    if state_lost:
        world.forget_local_state()
    assert world.run()["pending_sessions"] == 0
    [prompt] = world.model.prompts
    assert [f"said {when}" in prompt for when in ("before", "during", "after")] == [
        True,
        False,
        True,
    ]
    assert [one["skipped"] for one in world.json("sessions")] == [None, "said during a pause", None]
    assert world.git("status", "--porcelain") == ""


def test_a_pause_stops_a_run_at_its_next_step_and_keeps_the_reply(world):
    world.session("shop").exchange(BUG_PROMPT, BUG_ANSWER)
    world.session("blog", day="2026-11-04").exchange("hello")
    pause = f"os.system('{shlex.quote(sys.executable)} -m metadocs pause >&2')"
    world.model.follow({"python": pause, "reply": BUG, "times": 1})
    assert (world.run()["calls"], world.titles()) == (1, [])
    world.cli("resume")
    assert (world.run()["calls"], world.titles()) == (1, [BUG_TITLE])


@pytest.mark.parametrize("key", ["exclude.projects", "exclude.folders"])
def test_what_is_excluded_is_neither_stored_nor_sent_until_it_is_let_in(world, key):
    client = world.checkout("client")
    world.session(client).exchange("indexed before")
    world.cli("index")
    world.cli("config", key, "client" if key == "exclude.projects" else client)
    world.session(client / "src").exchange("confidential")
    world.session("client-two").exchange("hello")
    assert world.run()["calls"] == 1
    assert b"confidential" not in world.everything_written()
    assert [one["skipped"] for one in world.json("sessions")].count("excluded") == 2
    world.cli("config", key, "[]")
    world.run()
    assert "indexed before" in world.model.prompts[1]
    assert "confidential" in world.model.prompts[1]


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("a <private>x</private> b <PRIVATE>y\nz</Private>c", "a  b c"),
        ("a <private>x <private>y</private> z</private> b", "a  b"),
        ("a <private>never closed", "a"),
        ("<private>all</private>", ""),
        ("use `<private>` tags </private>", "use `<private>` tags </private>"),
    ],
)
def test_private_text(said, kept):
    assert without_private(said) == kept


def test_private_text_is_never_indexed(world):
    chat = world.session().exchange("fix it <private>my diagnosis</private>", "<private>diagnosis")
    world.run()
    assert world.dialogue(chat) == ["fix it"]
    assert b"diagnosis" not in world.everything_written()


def test_a_purge_erases_a_session_for_good_and_forgets_what_came_from_it(world):
    chat = world.session().exchange(f"{BUG_PROMPT} CANARY", BUG_ANSWER)
    start = chat.last
    chat.exchange("abandoned CANARY")
    other = world.session().exchange(CHOICE_PROMPT)
    unsound = stories.fact(1, "look CANARY") + 'evidence: 1 "never said at all"\n'
    world.model.replies(BUG, CHOICE, unsound)
    world.run()
    chat.last = start
    chat.exchange("pending CANARY")
    world.cli("index")
    assert "needs --yes" in world.cli("sessions", chat.id, "--purge", code=2).stderr

    assert BUG_TITLE in world.cli("sessions", chat.id, "--purge", "--yes").stdout

    chat.path.touch()
    chat.fork()
    assert (world.run()["calls"], world.titles()) == (0, [CHOICE_TITLE])
    assert world.json("sessions", chat.id)["skipped"] == "purged"
    assert not any(
        b"CANARY" in file.read_bytes() for file in world.state.rglob("*") if file.is_file()
    )
    world.cli("sessions", other.id, "--purge", "--yes", "--keep-entries")
    assert (world.dialogue(other), world.titles()) == ([], [CHOICE_TITLE])


def test_redo_honours_tombstones_and_hand_edits_and_makes_no_twins(world):
    world.session().exchange(BUG_PROMPT, BUG_ANSWER).exchange(CHOICE_PROMPT)
    world.session("blog").exchange("not this project")
    forgotten, retired, fresh = (
        stories.fact(seed, quote)
        for seed, quote in enumerate(["please look", "we have no Redis", "It now converts"])
    )
    world.model.follow({"when": BUG_PROMPT, "reply": BUG + CHOICE + forgotten + retired})
    world.run()
    world.cli("forget", world.json("list", "--kind", "note")[0]["id"], "--reason", "noise")
    world.session(day="2026-11-09").exchange("that is over now")
    world.model.replies(
        operation(
            f"RETIRE HANDLE({stories.made_up_words('title 1', 3)})", "that is over", reason="Over."
        )
    )
    world.run()
    file = world.repo / "shop/decisions.md"
    file.write_text(edited := file.read_text().replace("to operate", "to look after"))
    fields = {
        "symptom": "A blank export.",
        "cause": "Dates in two zones were mixed.",
        "fix": "Use UTC.",
        "proof": "A test.",
    }
    reworded = operation("ADD bug", "compared local dates with UTC", title="Mixed zones", **fields)
    world.model.replies(reworded, CHOICE, forgotten, retired, fresh)

    assert "needs --project" in world.cli("run", "--redo", code=2).stderr
    assert world.run("--redo", "--project", "shop", "--dry-run")["backlog"]["sessions"] == 2
    assert world.run()["calls"] == 0
    result = world.run("--redo", "--project", "shop")

    assert [result[name] for name in ("calls", "merged", "dropped", "added")] == [1, 2, 2, 1]
    assert file.read_text() == edited
