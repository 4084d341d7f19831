import json
import os

import pytest

from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, BUG_TITLE, made_up_token
from tests.support.world import is_alive, wait_until


def failure(**report):
    return {"exit": 1, "raw": "It went wrong", "report": {"is_error": True, **report}}


def test_claude_is_caged_exactly(claude_world):
    world = claude_world
    world.session().exchange("/context see @/etc/passwd")
    world.cli("run", cwd=world.checkout())
    [call] = world.model.calls
    *flags, system, _, output_format, verbose, _, settings = call["argv"]
    assert flags == [
        *("-p", "--safe-mode", "--setting-sources", "user", "--tools", "", "--strict-mcp-config"),
        *("--disable-slash-commands", "--no-session-persistence", "--max-turns", "1"),
        *("--model", "sonnet", "--system-prompt-file"),
    ]
    assert (output_format, verbose, os.path.exists(system)) == ("json", "--verbose", False)
    assert json.loads(settings) == {
        "language": "",
        "cleanupPeriodDays": 36500,
        "env": {
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
            "CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",
            "CLAUDE_CODE_MAX_RETRIES": "2",
        },
    }
    assert call["prompt"].startswith("metadocs ")
    assert " @/etc" not in call["prompt"]
    assert (call["files"], call["cwd"].startswith(world.env["TMPDIR"])) == ([], True)
    assert call["env"]["USER"]
    assert "1 call, 1,000 tokens in, 50 out, cost $0.25" in world.cli("status").stdout


@pytest.mark.parametrize(
    ("settings", "billed"),
    [
        ({}, None),
        ({"api_key_env": "ANTHROPIC_API_KEY"}, "stray"),
        ({"api_key_command": "sh -c 'echo chosen'"}, "chosen"),
    ],
)
def test_an_api_key_is_passed_only_when_configured(claude_world, settings, billed):
    claude_world.configure(**settings)
    claude_world.env |= {"ANTHROPIC_API_KEY": "stray", "ANTHROPIC_AUTH_TOKEN": "stray"}
    claude_world.session().exchange("hello")
    claude_world.run()
    env = claude_world.model.calls[0]["env"]
    assert (env.get("ANTHROPIC_API_KEY"), env.get("ANTHROPIC_AUTH_TOKEN")) == (billed, None)


def test_a_configured_key_that_is_missing_does_not_fall_back_to_the_login(claude_world):
    claude_world.configure(api_key_env="WORK_KEY")
    claude_world.session().exchange("hello")
    assert "WORK_KEY" in claude_world.cli("run", code=1).stderr
    assert claude_world.model.calls == []


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        (failure(api_error="no_credential"), "engine_logged_out"),
        (failure(api_error_status=401), "engine_logged_out"),
        (failure(api_error="usage_limit_reached"), "engine_over_quota"),
        (failure(api_error_status=429), "engine_over_quota"),
        (failure(api_error_status=529), "engine_offline"),
        (failure(api_error="connection_failed"), "engine_offline"),
        (failure(api_error_status=404), "engine_bad_model"),
        ({**failure(), "exit": 0}, "engine_failed"),
        ({"exit": 1, "stderr": "error: unknown option '--safe-mode'"}, "engine_too_old"),
    ],
)
def test_an_engine_that_is_down_ends_the_run_and_a_later_one_catches_up(claude_world, rule, code):
    world = claude_world
    world.session("shop").exchange(BUG_PROMPT, BUG_ANSWER)
    world.session("blog").exchange("hello")
    world.model.follow(rule)
    result = world.run(code=1)
    assert (result["calls"], result["parked"], result["pending_sessions"]) == (1, 0, 2)
    assert list(world.problems()) == [code]
    world.model.follow({"when": BUG_PROMPT, "reply": BUG})
    world.run()
    assert (world.titles(), world.problems()) == ([BUG_TITLE], {})


@pytest.mark.parametrize(
    "rule",
    [
        failure(terminal_reason="prompt_too_long"),
        failure(api_error="max_output_tokens"),
        failure(stop_reason="refusal"),
        {"report": {"num_turns": 2}},
        {"raw": "", "report": {"num_turns": 2}},
    ],
)
def test_a_prompt_that_gets_no_whole_reply_is_split(claude_world, rule):
    claude_world.session().exchange("word " * 3000 + BUG_PROMPT, BUG_ANSWER)
    claude_world.model.follow({**rule, "longer_than": 12_000}, {"when": "weekend", "reply": BUG})
    result = claude_world.run()
    assert (result["calls"], result["added"], result["pending_sessions"]) == (3, 1, 0)


def test_a_missing_claude_is_never_replaced_by_another_engine(bare_world):
    bare_world.set_up()
    bare_world.session().exchange("From now on, always run the linter first.")
    assert "`claude` was not found" in bare_world.cli("run", "--scheduled", code=1).stderr
    assert bare_world.titles() == []


def test_a_timeout_kills_the_whole_group_and_frees_the_lock(world):
    world.configure(timeout=2)
    world.session().exchange("hello")
    world.model.follow({"hang": True, "times": 1})
    assert world.run(code=1)["parked"] == 0
    wait_until(lambda: not any(map(is_alive, world.model.hanging_processes())))
    assert "timed out" in world.problems()["engine_timeout"]
    assert world.run()["calls"] == 1


def test_a_child_that_keeps_the_pipes_open_neither_hangs_the_run_nor_survives(world):
    script = f'sleep 300 & echo $! > "{world.root}/pid"; exec "{world.model.program}"'
    world.configure(engine_command=str(world.program("untidy", script)))
    world.session().exchange("hello")
    assert world.run()["pending_sessions"] == 0
    wait_until(lambda: not is_alive(int((world.root / "pid").read_text())))


def test_endless_output_is_stopped(world):
    world.configure(engine_command="cat /dev/zero")
    world.session().exchange("hello")
    assert "over 4 MiB" in world.cli("run", code=1).stderr


def test_a_failing_command_is_quoted_without_its_secrets(world):
    world.session().exchange("hello")
    world.model.follow({"exit": 7, "stderr": f"bad key {made_up_token()}"})
    for _ in range(2):
        assert "status 7: bad key [REDACTED:github-token]" in world.cli("run", code=1).stderr
    assert list(world.problems()) == ["engine_failed", "runs_failing"]
    assert made_up_token().encode() not in world.everything_written()
