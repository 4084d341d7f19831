"""What agents are given comes back in their transcripts, and must not grow the memory."""

import json
import re
import shlex
import sys
import time
from datetime import date

import pytest

from metadocs import config
from metadocs.base.paths import Paths
from metadocs.base.text import utc_day
from metadocs.job import run as job
from tests.hooks import moments
from tests.support import eager_model
from tests.support.agents import codex, write_lines
from tests.support.mcp_client import in_process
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

RULE_PROMPT = "Always name database migrations after their ticket number"
RULE = operation(
    "ADD note",
    RULE_PROMPT,
    title="Migrations carry their ticket",
    type="rule",
    scope="project",
    text="The name of each database migration starts with its ticket number.",
)
RETOLD = "Back then the weekend filter mixed up local dates and UTC ones, so Monday had no rows."


@pytest.fixture
def agent(world, monkeypatch):
    world.session().exchange(BUG_PROMPT, BUG_ANSWER).exchange(CHOICE_PROMPT).exchange(RULE_PROMPT)
    world.model.replies(BUG, CHOICE, RULE)
    assert run()["added"] == 3
    monkeypatch.chdir(world.checkout())
    with in_process() as connected:
        yield connected


def run():
    paths = Paths.locate()
    report = job.run(paths, config.load(paths.config_file), job.Options(), lambda *_: None)
    assert report.failures == []
    return report.counts


def later_session(world, project="shop"):
    return world.session(project, day=utc_day(time.time() + 86_400))


def be_eager(world):
    world.configure(engine_command=shlex.join([sys.executable, "-IS", eager_model.__file__]))


def unwrapped(text):
    return re.sub(r"(?m)^</?metadocs-.*\n?", "", text)


def test_ten_cycles_of_recalling_and_distilling_add_nothing(world, agent):
    be_eager(world)
    head, dropped = world.git("rev-parse", "HEAD"), 0
    started = json.loads(world.cli("hook", "session-start", cwd=world.checkout()).stdout)
    brief = started["hookSpecificOutput"]["additionalContext"]
    for cycle in range(10):
        found = agent.call("recall", query=("empty export", "signed cookies")[cycle % 2])
        echoes = [
            f"{brief}\n{found}",
            unwrapped(found),
            unwrapped(brief),
            f"According to the project's memory: {unwrapped(found).splitlines()[1]}",
            RETOLD,
        ]
        session = later_session(world, "shop" if cycle < 7 else "blog")
        session.exchange("What do we know about the export and the sessions?", echoes[cycle % 5])

        counts = run()

        dropped += counts.pop("dropped")
        assert {name: count for name, count in counts.items() if count} == {"calls": 1}, cycle
    assert dropped > 100
    assert world.git("rev-parse", "HEAD") == head
    assert world.json("review") == []


def in_claude(world, cycle, given, answer):
    """Claude Code records hook context twice, as attachments."""
    session = later_session(world).user("Please have a look")
    for name, text in given:
        if name == "PostToolUse":
            session.call(command=moments.PIPED).result("1 failed")
        printed = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
        about = {"hookName": name, "hookEvent": name, "toolUseID": f"toolu_{cycle}"}
        ran = {"type": "hook_success", "content": "", "stdout": json.dumps(printed), "exitCode": 0}
        session.record("attachment", attachment=ran | about)
        added = {"type": "hook_additional_context", "content": [text]}
        session.record("attachment", attachment=added | about)
    session.assistant(answer)


def in_codex(world, cycle, given, answer):
    """Codex records it as a message of the developer."""
    thread = f"01a2ac74-0000-7000-8000-{cycle:012}"
    records = [
        codex.meta(str(world.checkout()), thread),
        codex.event("task_started", turn_id=f"turn-{cycle}"),
        codex.said("paginated", "user", f"Please have look number {cycle}"),
    ]
    for _, text in given:
        item = {"type": "message", "role": "developer"}
        item["content"] = [{"type": "input_text", "text": text}]
        item["content_item_kinds"] = ["hooks.additional_context"]
        records.append({"type": "response_item", "payload": item})
    records.append(codex.said("paginated", "agent", answer, "final_answer"))
    records.append(codex.event("task_complete", last_agent_message=answer))
    stamp = f"{date.fromordinal(date.today().toordinal() + 1)}T09:{cycle:02}:00.000Z"
    write_lines(codex.rollout(world.home, thread), [{"timestamp": stamp} | one for one in records])


@pytest.mark.slow
def test_ten_cycles_of_delivery_at_the_moments_of_need_add_nothing(world):
    shop = moments.shop(world)
    be_eager(world)
    run()
    head, dropped = world.git("rev-parse", "HEAD"), 0
    for cycle in range(10):
        agent, record = (("claude", in_claude), ("codex", in_codex))[cycle % 2]
        session = moments.Session(shop, agent, f"s{cycle}")
        given = [
            ("PostToolUse", session.runs(moments.PIPED, moments.ERROR)),
            ("PostToolUse", session.runs(f"cat {moments.FILE}")),
            ("SubagentStart", session.hook("subagent-start", agent_id="a1")),
        ]
        session.hook("compact")
        given.append(("UserPromptSubmit", session.hook("prompt", prompt=moments.ERROR)))
        texts = [text for _, text in given]
        assert all(texts)
        echoes = ["\n".join([*texts, unwrapped(texts[1])]), *map(unwrapped, texts)]
        record(world, cycle, given, echoes[cycle % 5])

        counts = run()

        dropped += counts.pop("dropped")
        assert {name: count for name, count in counts.items() if count} == {"calls": 1}, cycle
    assert dropped >= 10
    assert world.git("rev-parse", "HEAD") == head
    assert world.json("review") == []


def test_the_eager_model_does_add_what_was_not_recalled(world, agent):
    be_eager(world)
    later_session(world).exchange("What do we know about the export?", RETOLD)
    assert run()["added"]


def test_a_wrapper_never_reaches_the_index_or_the_model(world, agent):
    found = agent.call("recall", query="empty export")
    session = later_session(world).exchange(f"{found}\nIs this right?", f"It says:\n{found}")
    world.model.follow()
    run()
    assert world.dialogue(session) == ["\nIs this right?", "It says:\n"]


def test_a_correction_and_a_new_story_get_through_beside_an_echo(world, agent):
    echo = unwrapped(agent.call("recall", query="export Mondays") + "\n")
    echo += unwrapped(agent.call("recall", query="sessions cookies"))
    correction = "No, sessions moved to Postgres last week"
    news = "The yearly export timed out because `export/rows.py` loaded every invoice at once"
    later_session(world).exchange("What do we know?", echo).exchange(correction, f"{echo}\n{news}.")
    world.model.replies(
        operation(
            f"UPDATE HANDLE({CHOICE_TITLE})",
            correction,
            "Session state is kept in signed cookies",
            title="Sessions live in Postgres",
            decided="Session state is kept in Postgres.",
        ),
        operation(
            "ADD note",
            news,
            "compared local dates with UTC ones",
            title="The yearly export timed out",
            type="gotcha",
            scope="project",
            text="`export/rows.py` loads every invoice at once.",
        ),
        BUG,
    )

    counts = run()

    assert (counts["updated"], counts["added"], counts["dropped"]) == (1, 1, 1)
    quotes = {one["title"]: [r["quote"] for r in one["receipts"]] for one in world.json("list")}
    # The later session is dated tomorrow, and a receipt from the future counts as the oldest.
    assert quotes["Sessions live in Postgres"] == [correction, "Keep sessions in cookies"]
    assert quotes["The yearly export timed out"] == [news]
    assert len(quotes[BUG_TITLE]) == 1


def test_an_echo_does_not_bring_back_what_the_agent_then_retired(world, agent):
    found = agent.call("recall", query="empty export")
    agent.call("forget", id=re.search(r'id="(\w+)"', found)[1], reason="The export is gone.")
    later_session(world).exchange("Is that still so?", unwrapped(found))
    assert run()["added"] == 0
    assert BUG_TITLE not in world.titles()


@pytest.mark.parametrize("command", [["brief"], ["search", "empty export"]], ids=" ".join)
def test_what_an_agent_read_through_a_command_adds_nothing_either(world, agent, command):
    be_eager(world)
    printed = world.cli(*command, cwd=world.checkout()).stdout
    # Less the line of project, kind and date, which says nothing of the entry's story.
    echo = re.sub(r"(?m)^ +shop, .*", "", unwrapped(printed))
    later_session(world).exchange("What do we know about the export?", echo)
    counts = run()
    assert counts.pop("dropped")
    assert {name: count for name, count in counts.items() if count} == {"calls": 1}
