import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from metadocs.base.connection import peek
from metadocs.base.files import try_lock
from metadocs.base.markers import IN_ENGINE_CALL
from metadocs.base.paths import Paths
from metadocs.hooks import background, hosts
from metadocs.hooks.cues import asks_to_remember
from tests.support.mcp_client import in_process
from tests.support.recalling import put, wait_for_catch_up
from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, BUG_TITLE
from tests.support.world import wait_until

ERROR = "OperationalError: could not obtain lock on row in relation invoices"
ASK = "From now on name branches after the zebra ticket"


@pytest.fixture
def shop(world):
    """A project with one bug."""
    folder = world.checkout()
    bug = {"title": "Billing hung", "text": f"`{ERROR}`", "cause": "Two.", "fix": "Lock in order."}
    with in_process() as agent:
        agent.call("remember", kind="bug", project=str(folder), **bug)
    return folder


def printed(world, event, *options, **sent):
    sent = {"session_id": "s1", "cwd": str(world.checkout()), **sent}
    done = world.cli("hook", event, *options, stdin=json.dumps(sent).encode())
    assert done.stderr == ""
    return done.stdout


def hook(world, event, *options, **sent):
    return json.loads(printed(world, event, *options, **sent) or "{}")


def context(world, event, **sent):
    return hook(world, event, **sent).get("hookSpecificOutput", {}).get("additionalContext", "")


def is_locked(world, name):
    with try_lock(world.state / name, 0) as is_free:
        return not is_free


def test_a_session_starts_with_the_brief_in_each_agents_shape(world, shop):
    brief = world.cli("brief", cwd=shop).stdout.strip()
    assert "Billing hung" in brief
    shared = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": brief}}
    assert hook(world, "session-start") == shared
    assert hook(world, "SessionStart", "--agent=gemini") == shared
    from_cursor = {"cwd": None, "workspace_roots": [str(shop)], "cursor_version": "3"}
    assert hook(world, "sessionStart", "--agent", "cursor", **from_cursor) == {
        "additional_context": brief
    }
    assert hook(world, "session-start", **from_cursor) == {}
    assert printed(world, "session-start", "--agent", "opencode") == f"{brief}\n"


@pytest.mark.parametrize(
    ("agent", "event", "answer", "shape"),
    [
        ("codex", "prompt", {"to_agent": "x"}, '"UserPromptSubmit", "additionalContext": "x"'),
        ("gemini", "prompt", {"to_agent": "x"}, '"BeforeAgent", "additionalContext": "x"'),
        ("cursor", "prompt", {"to_agent": "x"}, '{"continue": true, "additional_context": "x"}'),
        ("cursor", "prompt", {}, '{"continue": true}'),
        ("gemini", "stop", {"to_person": "x"}, '{"systemMessage": "x"}'),
        ("gemini", "before-tool", {"refusal": "x"}, '{"decision": "deny", "reason": "x"}'),
        ("cursor", "before-tool", {"refusal": "x"}, '"permission": "deny"'),
    ],
)
def test_the_shapes_of_other_answers(agent, event, answer, shape):
    call = hosts.HookCall(event, agent, "s", ".", "", "", False, False)
    assert shape in hosts.render(call, hosts.Answer(**answer))


def test_a_known_error_brings_its_bug_once(world, shop):
    prompt = f"it fails:\nTraceback (most recent call last):\npsycopg.{ERROR}\nwhy?"
    assert context(world, "prompt", prompt="Please tidy up the invoices page") == ""
    assert "Lock in order" in context(world, "UserPromptSubmit", prompt=prompt)
    assert context(world, "prompt", prompt=prompt) == ""
    assert "Lock in order" in context(world, "prompt", prompt=prompt, session_id="s2")
    hook(world, "session-start", source="compact")
    assert "Lock in order" in context(world, "prompt", prompt=prompt)


def test_what_a_hook_said_is_not_taken_for_the_persons_prompt(world, shop):
    hook(world, "prompt", prompt=f"<hook_context>{ASK}. {ERROR}</hook_context>\nhello")
    assert hook(world, "stop") == {}


def test_the_nudge_comes_once_and_never_restarts_a_turn(world, shop):
    assert hook(world, "prompt", prompt=ASK) == {}
    assert b"zebra" not in world.everything_written()
    assert hook(world, "stop", session_id="s2") == {}
    assert list(hook(world, "Stop")) == ["systemMessage"]
    assert hook(world, "stop") == {}
    assert "`remember`" in context(world, "prompt", prompt="go on")
    assert hook(world, "prompt", prompt="go on") == {}
    assert list(world.state.glob("hooks/*.json")) == []


@pytest.mark.parametrize("way", ["held", "command", "read-only"])
def test_there_is_no_nudge_if_something_was_stored_or_nothing_can_be(world, shop, way):
    world.configure(review="all", agents__read_only=way == "read-only")
    hook(world, "prompt", prompt=ASK)
    if way == "held":
        with in_process() as agent:
            assert "held" in agent.call("remember", text=ASK, project=str(shop))
    elif way == "command":
        world.cli("remember", ASK, cwd=shop)
    assert hook(world, "stop") == {}


@pytest.mark.parametrize(
    ("prompt", "asks"),
    [
        ("remember: we use pnpm", True),
        ("Good. Remember that staging needs the VPN.", True),
        ("fix it, and please remember to bump the version", True),
        ("Can you remember that I like tabs?", True),
        ("use uv from now on", True),
        ("Don’t forget we ship on Mondays", True),
        ("I don't remember where it is", False),
        ("Do you remember the fix?", False),
        ("remember that bug we had?", False),
        ("Remember me checkbox is broken", False),
        ('add a "from now on" label, and `remember(x)`', False),
        ("```\n# remember to close it\n```", False),
        ("<private>remember my pin</private> hi", False),
    ],
)
def test_what_counts_as_asking_to_remember(prompt, asks):
    assert asks_to_remember(prompt) == asks


def test_only_a_subagents_write_is_denied(world):
    write = {"tool_name": "mcp__metadocs__forget"}
    denied = hook(world, "PreToolUse", agent_id="a1", **write)["hookSpecificOutput"]
    assert (denied["hookEventName"], denied["permissionDecision"]) == ("PreToolUse", "deny")
    assert hook(world, "before-tool", agent_type="reviewer", **write) == {}
    for tool in ("mcp__metadocs__recall", "mcp__other__remember"):
        assert hook(world, "before-tool", agent_id="a1", tool_name=tool) == {}


def test_a_pause_silences_hooks(world, shop):
    world.cli("pause")
    assert hook(world, "session-start") == {}
    assert hook(world, "prompt", prompt=f"{ASK}. {ERROR}") == {}
    assert hook(world, "stop") == {}


def test_no_hook_fires_inside_an_engine_call(world, shop):
    world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    world.run()
    assert context(world, "session-start")
    world.env = world.model.calls[0]["env"]
    assert IN_ENGINE_CALL in world.env
    assert hook(world, "session-start") == {}


@pytest.mark.parametrize(
    "stdin",
    [
        b"\xff\x00 not json",
        b"[" * 100_000,
        b'{"cwd": "\\u0000", "session_id": "../\\ud800", "prompt": "remember \\ud800"}',
        b'{"cwd": 1, "prompt": {}, "workspace_roots": [[]]}',
        json.dumps({"prompt": "remember, a. `<private>" * 200_000}).encode(),
    ],
    ids=["binary", "deep", "odd text", "odd types", "huge"],
)
def test_any_input_is_survived(world, shop, stdin):
    done = world.cli("hook", "prompt", stdin=stdin)
    assert (done.stdout, done.stderr) == ("", "")
    assert not (world.state / "logs/metadocs.log").exists()


def test_wrong_usage_and_odd_pipes_still_exit_0(world, shop):
    assert "session-start" in world.cli("hook", "lunch").stderr
    assert "cursor" in world.cli("hook", "stop", "--agent", "vim").stderr
    with world.start("hook", "session-start", cwd=shop) as never_closed:
        assert b"Billing hung" in never_closed.stdout.read()
    with world.start("hook", "session-start", cwd=shop) as not_listening:
        not_listening.stdout.close()
    assert (never_closed.returncode, not_listening.returncode) == (0, 0)


def test_without_a_set_up_a_hook_says_and_writes_nothing(bare_world):
    assert hook(bare_world, "session-start") == {}
    assert not bare_world.state.exists()


def test_damaged_state_is_survived_and_a_lost_repo_is_told_to_the_person(world, shop):
    hook(world, "prompt", prompt=f"{ASK}. {ERROR}")
    for file in [*world.state.glob("hooks/*.*"), *world.state.glob("*.db")]:
        file.write_bytes(b'{"format": 1, "shown": 3}' * 40)
    assert "Lock in order" in context(world, "prompt", prompt=ERROR)
    world.repo.rename(world.home / "moved")
    assert "metadocs init" in hook(world, "session-start")["systemMessage"]
    assert hook(world, "prompt", prompt=ASK) == {}
    assert "repo_missing" in (world.state / "logs/metadocs.log").read_text()


def test_a_hook_that_is_kept_waiting_gives_up_and_the_cache_is_built_after_it(world, shop):
    impatient = "from metadocs import hooks; hooks.LIMIT_SECONDS = 1; hooks.main(['session-start'])"
    world.cli("search", "anything", cwd=shop)
    put(world.repo, "shop", "New")
    with closing(sqlite3.connect(world.state / "search.db", isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        done = subprocess.run(
            [sys.executable, "-c", impatient], input=b"{}", capture_output=True, timeout=20
        )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert not (world.state / "given.db").exists()
    wait_until(lambda: peek(world.state / "search.db", "SELECT 1 FROM words('New')"))
    wait_for_catch_up(world)


def test_the_session_start_hook_loads_nothing_heavy(world, shop):
    # The first hook leaves work for a background job, and starting that job loads more.
    hook(world, "session-start")
    wait_for_catch_up(world)
    world.env["PYTHONPROFILEIMPORTTIME"] = "1"
    done = world.cli("hook", "session-start", cwd=shop)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlite3" in loaded
    assert not loaded & {"click", "mcp", "msgspec", "git", "logging", "metadocs.scanner"}


def test_no_run_is_started_unless_that_is_turned_on(world):
    hook(world, "stop")
    hook(world, "session-end")
    assert not (world.state / "hooks").exists()


def test_one_process_waits_for_all_sessions_and_runs_when_one_ends(world, monkeypatch):
    world.configure(hooks__run_after_session=True)
    world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(BUG)
    try:
        hook(world, "stop")
        wait_until(lambda: is_locked(world, "hooks/wait.lock"))
        hook(world, "stop", session_id="s2")
        with monkeypatch.context() as patched:
            patched.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a second process"))
            background.run_in(Paths.locate(), "s3", 600, only_postpone=False)
        assert len(list(world.state.glob("hooks/due/*"))) == 3
        assert world.model.calls == []
        hook(world, "session-end")
        wait_until((world.repo / "shop/bugs.md").exists, 120)
    finally:
        world.configure(hooks__run_after_session=False)
        wait_until(lambda: not is_locked(world, "hooks/wait.lock"), 120)
    assert world.titles() == [BUG_TITLE]


def test_a_quiet_session_is_distilled_after_a_run_that_is_going(world):
    world.configure(hooks__run_after_session=True, hooks__quiet_minutes=0)
    world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    with try_lock(world.state / "run.lock", 0):
        hook(world, "stop")
        wait_until(lambda: is_locked(world, "hooks/wait.lock"))
        assert list(world.state.glob("hooks/due/*"))
    wait_until(lambda: not is_locked(world, "hooks/wait.lock"), 120)
    assert len(world.model.calls) == 1


def test_a_run_that_a_hook_starts_stops_for_the_quota(world):
    world.configure(hooks__run_after_session=True, quota__daily_tokens=1)
    for project in ("shop", "billing"):
        world.session(project).exchange(BUG_PROMPT, BUG_ANSWER)
    hook(world, "session-end")
    wait_until(lambda: world.model.calls, 120)
    wait_until(lambda: not is_locked(world, "hooks/wait.lock"), 120)
    last = world.json("status")["last_run"]
    assert (last["ok"], last["calls"], last["stopped_for_quota"]) == (True, 1, True)


def test_codex_gets_a_brief_that_fits_in_its_bytes(world):
    for number in range(30):
        put(world.repo, None, f"偏好{number}", "提交之前先运行测试。" * 30)
    claude, codex = (
        hook(world, "session-start", "--agent", agent)["hookSpecificOutput"]["additionalContext"]
        for agent in ("claude", "codex")
    )
    assert 5_000 < len(codex.encode()) < 9_000 < len(claude.encode())
