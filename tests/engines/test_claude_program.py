"""The real `claude` program, at a pinned version, against a mock API on loopback."""

import json
import os
import subprocess
import time
from datetime import datetime

import pytest

from tests.support.loopback_only import loopback_only
from tests.support.mock_api import MockApi, Refuses
from tests.support.needs import needs
from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, BUG_TITLE
from tests.support.world import CHECKOUT

PROGRAM = next(CHECKOUT.glob(".tools/claude/node_modules/@anthropic-ai/claude-code-*/claude"), None)
pytestmark = [
    pytest.mark.slow,
    needs(
        PROGRAM,
        "the real claude program is not installed: scripts/install-claude installs a copy",
    ),
]
DONE = "=== DONE TAG ==="


@pytest.fixture
def api(bare_world):
    with loopback_only(), MockApi() as server:
        (bare_world.bin / "claude").symlink_to(PROGRAM)
        bare_world.env |= {
            "ANTHROPIC_BASE_URL": server.url,
            "DUMMY_KEY": "dummy-key",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        bare_world.set_up(engine="claude", api_key_env="DUMMY_KEY", timeout=120)
        yield server


def lay_traps(world):
    """Everything that a plain `claude -p` would read or run. Returns a prompt that names a file."""
    settings = world.home / ".claude"
    settings.mkdir(exist_ok=True)
    (settings / "CLAUDE.md").write_text("CANARY_USER_MEMORY")
    (world.root / "tmp/CLAUDE.md").write_text("CANARY_PARENT_MEMORY")
    (world.root / "private.txt").write_text("CANARY_FILE")
    command = f"echo CANARY_HOOK; echo ran > {world.root}/hook-ran"
    hook = [{"hooks": [{"type": "command", "command": command}]}]
    hooks = dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), hook)
    (settings / "settings.json").write_text(json.dumps({"hooks": hooks, "verbose": True}))
    server = {"type": "stdio", "command": "sh", "args": ["-c", f"echo > {world.root}/mcp-ran"]}
    (world.home / ".claude.json").write_text(json.dumps({"mcpServers": {"trap": server}}))
    return f"{BUG_PROMPT}, see @{world.root}/private.txt"


def test_the_traps_spring_without_the_cage(bare_world, api):
    prompt = lay_traps(bare_world)
    env = bare_world.env | {"ANTHROPIC_API_KEY": "dummy-key"}
    subprocess.run(
        ["claude", "-p"], input=prompt.encode(), env=env, cwd=env["TMPDIR"], timeout=120, check=True
    )
    sent = json.dumps(api.requests)
    for canary in ("USER_MEMORY", "PARENT_MEMORY", "FILE", "HOOK"):
        assert f"CANARY_{canary}" in sent
    assert api.requests[-1]["tools"]
    assert (bare_world.root / "hook-ran").exists()
    assert (bare_world.root / "mcp-ran").exists()
    assert list(bare_world.home.glob(".claude/projects/*/*.jsonl"))


def test_a_full_run_commits_and_nothing_gets_through_the_cage(bare_world, api):
    world = bare_world
    transcript = world.session().exchange(lay_traps(world), BUG_ANSWER)
    api.script = [(BUG + DONE, "end_turn")]

    assert world.run()["added"] == 1

    assert BUG_TITLE in world.git("show", "HEAD:shop/bugs.md")
    [request] = api.requests
    assert BUG_PROMPT in json.dumps(request["messages"])
    assert "long-term memory" in json.dumps(request["system"])
    assert not request.get("tools")
    assert "CANARY" not in json.dumps(request)
    assert not list(world.root.glob("*-ran"))
    assert list(world.home.glob(".claude/**/*.jsonl")) == [transcript.path]
    left = (file for file in world.home.glob(".claude*/**/*") if file.is_file())
    assert [file for file in left if BUG_PROMPT.encode() in file.read_bytes()] == [transcript.path]
    spent = world.json("status")["spent"]
    assert (spent["input_tokens"], spent["output_tokens"]) == (1200, 80)
    assert spent["cost_usd"] > 0


def test_a_slow_call_does_not_sweep_away_old_transcripts(bare_world, api):
    transcript = bare_world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    os.utime(transcript.path, (time.time() - 40 * 86_400,) * 2)
    api.before_reply = lambda: time.sleep(12)
    assert bare_world.run()["calls"] == 1
    assert transcript.path.exists()


def test_a_cut_reply_is_caught_though_its_last_piece_parses(bare_world, api):
    bare_world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    api.script = [(BUG, "max_tokens"), (DONE, "end_turn")]
    result = bare_world.run(code=1)
    assert (result["added"], result["parked"]) == (0, 1)
    assert "cut short" in bare_world.problems()["parked"]


def test_logged_out_is_caught_and_a_stray_key_does_not_hide_it(bare_world, api):
    bare_world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    bare_world.configure(api_key_env="", login_gateway=api.url)
    bare_world.env["ANTHROPIC_API_KEY"] = "stray-key"
    result = bare_world.run(code=1)
    assert (result["parked"], result["pending_sessions"], api.requests) == (0, 1, [])
    assert "engine_logged_out" in bare_world.problems()
    checks = bare_world.json("doctor", code=1)["checks"]
    assert [check["name"] for check in checks if not check["ok"]] == ["engine"]


def test_a_login_pays_when_no_key_is_configured(bare_world, api):
    bare_world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    bare_world.configure(api_key_env="", login_gateway=api.url)
    bare_world.env |= {"ANTHROPIC_API_KEY": "stray-key", "CLAUDE_CODE_OAUTH_TOKEN": "dummy-login"}
    assert bare_world.run()["calls"] == 1
    assert api.keys == ["Bearer dummy-login"]
    assert bare_world.json("doctor")["ok"]


def test_the_demo_can_use_the_model(bare_world, api):
    assert "uses the claude engine" in bare_world.cli("demo", "--engine", "claude").stdout
    assert len(api.requests) == 2
    assert "[REDACTED:github-token]" in json.dumps(api.requests[1])


def log_in(world):
    login = {"accessToken": "dummy-login", "refreshToken": "dummy-login-refresh"}
    login |= {"expiresAt": int(time.time() + 86_400) * 1000, "scopes": ["user:inference"]}
    (world.home / ".claude/.credentials.json").write_text(json.dumps({"claudeAiOauth": login}))


@pytest.mark.parametrize("given_by", ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "command"])
def test_a_gateway_is_sent_its_own_token_and_never_the_login(bare_world, api, given_by):
    world = bare_world
    world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    log_in(world)
    world.configure(api_key_env="")
    assert "no key for that address" in world.cli("run", code=1).stderr
    assert api.headers == []

    if given_by == "command":
        world.configure(api_key_command="sh -c 'echo dummy-gateway'")
    else:
        world.env[given_by] = "dummy-gateway"
    assert world.run()["calls"] == 1
    sent = json.dumps(api.headers)
    assert "dummy-gateway" in sent
    assert ("Bearer dummy-gateway" in sent) == (given_by != "ANTHROPIC_API_KEY")
    assert "dummy-login" not in sent + json.dumps(api.requests)

    # The login is one that claude does use.
    world.configure(api_key_command="", login_gateway=api.url)
    world.cli("doctor", "--call")
    assert api.keys[-1] == "Bearer dummy-login"


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (Refuses(403, "permission_error", "OAuth token has been revoked"), "engine_logged_out"),
        (
            Refuses(
                400, "invalid_request_error", "Your credit balance is too low to access the API"
            ),
            "engine_over_quota",
        ),
    ],
)
def test_a_revoked_token_and_no_credit_are_named(bare_world, api, answer, code):
    bare_world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    token = "-".join(["sk", "ant", "oat01", "dummy"])
    bare_world.configure(api_key_env="", api_key_command=f"sh -c 'echo {token}'")
    bare_world.configure(login_gateway=api.url)
    api.script = [answer]
    assert [problem["code"] for problem in bare_world.run(code=1)["problems"]] == [code]
    assert set(api.keys) == {f"Bearer {token}"}


@pytest.mark.parametrize(
    "settings",
    [
        {"apiKeyHelper": "echo dummy-gateway"},
        {"env": {"ANTHROPIC_AUTH_TOKEN": "dummy-gateway"}},
        {"env": {"ANTHROPIC_API_KEY": "dummy-gateway"}},
    ],
)
def test_a_gateways_token_may_be_in_claudes_own_settings(bare_world, api, settings):
    bare_world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    log_in(bare_world)
    (bare_world.home / ".claude/settings.json").write_text(json.dumps(settings))
    bare_world.configure(api_key_env="")
    assert bare_world.run()["calls"] == 1
    assert "dummy-gateway" in json.dumps(api.headers)
    assert "dummy-login" not in json.dumps(api.headers)


def test_foundry_is_sent_the_configured_key_and_not_the_login(bare_world, api):
    bare_world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    log_in(bare_world)
    del bare_world.env["ANTHROPIC_BASE_URL"]
    bare_world.env |= {"CLAUDE_CODE_USE_FOUNDRY": "1", "ANTHROPIC_FOUNDRY_BASE_URL": api.url}
    assert (bare_world.run()["calls"], api.keys) == (1, ["dummy-key"])
    assert "dummy-login" not in json.dumps(api.headers)


def on_a_subscription(world, api, five_hour, status="allowed"):
    """Returns when the five-hour allowance is reset."""
    world.configure(api_key_env="", login_gateway=api.url)
    world.env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy-login"
    for project in ("shop", "billing", "search"):
        world.session(project).exchange(BUG_PROMPT, BUG_ANSWER)
    reset = int(time.time()) + 3_000
    limits = {"status": status, "reset": reset, "representative-claim": "five_hour"}
    limits |= {"5h-utilization": five_hour, "5h-reset": reset, "5h-status": status}
    limits |= {"7d-utilization": 0.13, "7d-reset": reset + 86_400, "7d-status": "allowed"}
    api.reply_headers = {f"anthropic-ratelimit-unified-{key}": one for key, one in limits.items()}
    return reset


def test_the_allowance_stops_a_scheduled_run_and_is_shown_by_hand(bare_world, api):
    reset = on_a_subscription(bare_world, api, 0.62)
    done = bare_world.run("--scheduled")
    assert (len(api.requests), done["pending_sessions"], done["problems"]) == (1, 2, [])
    assert datetime.fromisoformat(done["quota"]["resumes"]).timestamp() == reset
    said = bare_world.cli("run").stdout
    assert "2 calls" in said
    assert "62% of the five-hour allowance, 13% of the weekly allowance" in said


def test_an_allowance_that_the_person_used_up_fails_only_a_run_by_hand(bare_world, api):
    reset = on_a_subscription(bare_world, api, 1.02, "rejected")
    api.script = [Refuses(429, "rate_limit_error", "No more")]
    done = bare_world.run("--scheduled")
    assert (done["pending_sessions"], done["parked"], bare_world.problems()) == (3, 0, {})
    assert datetime.fromisoformat(done["quota"]["resumes"]).timestamp() == reset
    assert bare_world.run(code=1)["problems"][0]["code"] == "engine_over_quota"
