"""Which credential `claude` is given for which address."""

import pytest

from metadocs.engines import EngineDown
from metadocs.engines.claude.account import ADDRESS, CREDENTIALS, ClaudeAccount

BEARER, KEY, LOGIN, _, FOUNDRY_KEY = CREDENTIALS
GATEWAY, OTHER = {ADDRESS: "http://127.0.0.1:1"}, {ADDRESS: "http://127.0.0.1:2"}
FOUNDRY = {"CLAUDE_CODE_USE_FOUNDRY": "1"}
BEDROCK_GATEWAY = {"CLAUDE_CODE_USE_BEDROCK": "1", "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1"}
SETUP_TOKEN = "-".join(["sk", "ant", "oat01", "dummy"])


@pytest.mark.parametrize(
    ("shell", "stored", "key", "given"),
    [
        (GATEWAY | {BEARER: "its", KEY: "stray", LOGIN: "mine"}, {}, "", {BEARER: "its"}),
        (GATEWAY | {BEARER: "its"}, {}, "for-anthropic", {BEARER: "its"}),
        (GATEWAY | {KEY: "its", LOGIN: "mine"}, {}, "", {KEY: "its"}),
        (GATEWAY | {KEY: "stray"}, {}, "chosen", {BEARER: "chosen", KEY: "chosen"}),
        ({BEARER: "its"}, GATEWAY, "", {BEARER: "its"}),
        (OTHER | {BEARER: "the-other's"}, GATEWAY | {KEY: "its"}, "", {}),
        ({ADDRESS: "https://api.anthropic.com/", BEARER: "stray"}, {}, "", {}),
        ({}, {}, SETUP_TOKEN, {LOGIN: SETUP_TOKEN}),
        (FOUNDRY | {BEARER: "stray"}, {}, "chosen", {FOUNDRY_KEY: "chosen"}),
        (FOUNDRY, {}, SETUP_TOKEN, {}),
        (BEDROCK_GATEWAY | {BEARER: "its"}, {}, "", {BEARER: "its"}),
    ],
)
def test_an_address_goes_with_its_own_credential(shell, stored, key, given):
    env = ClaudeAccount(shell, stored).environment(key, "")
    assert {name: env[name] for name in CREDENTIALS if name in env} == given


@pytest.mark.parametrize(
    ("shell", "stored", "key"),
    [
        (GATEWAY, {}, ""),
        ({}, GATEWAY, ""),
        (GATEWAY | {LOGIN: "mine"}, {}, ""),
        (GATEWAY, {}, SETUP_TOKEN),
        (GATEWAY | {"CLAUDE_CODE_USE_BEDROCK": "0"}, {}, ""),
        (GATEWAY | {BEARER: "its"}, {BEARER: ""}, ""),
        (OTHER | {BEARER: "the-other's"}, GATEWAY, ""),
    ],
)
def test_a_gateway_without_its_credential_is_refused(shell, stored, key):
    with pytest.raises(EngineDown, match="no key for that address"):
        ClaudeAccount(shell, stored).environment(key, OTHER[ADDRESS])


def test_settings_that_cannot_be_read_stop_the_call(claude_world):
    claude_world.session().exchange("hello")
    (claude_world.home / ".claude/settings.json").write_text('{"env": {')
    assert "Cannot tell the model provider" in claude_world.cli("run", code=1).stderr
    assert claude_world.model.calls == []


def test_a_token_that_the_gateway_quotes_is_not_written(claude_world):
    claude_world.env |= GATEWAY | {BEARER: "plainwords"}
    claude_world.session().exchange("hello")
    claude_world.model.follow({"exit": 1, "raw": "Unknown: plainwords"})
    assert "Unknown: [REDACTED" in claude_world.cli("run", code=1).stderr
    assert b"plainwords" not in claude_world.everything_written()
