"""A run uses the provider that `enable` found, or none."""

import json
import subprocess

import pytest

from metadocs.scanner import Scanner
from metadocs.schedule.variables import to_freeze
from tests.schedule.firing import fire, linux_only
from tests.support.stories import made_up_words

pytestmark = linux_only
FOUNDRY = {"CLAUDE_CODE_USE_FOUNDRY": "1", "ANTHROPIC_FOUNDRY_RESOURCE": "ours"}
GATEWAY = {"ANTHROPIC_BASE_URL": "http://127.0.0.1:1", "ANTHROPIC_AUTH_TOKEN": "its-own"}


@pytest.fixture
def world(claude_world):
    claude_world.session().exchange("hello")
    return claude_world


def test_a_scheduled_run_keeps_the_provider(world, crontab):
    kept = FOUNDRY | {"ANTHROPIC_DEFAULT_SONNET_MODEL": "ours-large"}
    world.env |= kept | {"ANTHROPIC_FOUNDRY_API_KEY": "its-own"}
    world.configure(api_key_command="sh -c 'echo fetched'")
    printed = world.cli("enable")
    assert "Provider: CLAUDE_CODE_USE_FOUNDRY" in printed.stdout
    assert "will not have ANTHROPIC_FOUNDRY_API_KEY" in printed.stderr
    assert fire(crontab) == 0
    [call] = world.model.calls
    assert (kept | {"ANTHROPIC_FOUNDRY_API_KEY": "fetched"}).items() <= call["env"].items()


def test_a_run_under_another_provider_refuses_until_enable_is_run_again(world, crontab):
    world.env |= FOUNDRY
    world.cli("enable")
    for name in FOUNDRY:
        del world.env[name]
    for command in (["run"], ["doctor", "--call"]):
        problems = world.json(*command, code=1)["problems"]
        assert [one["code"] for one in problems] == ["engine_other_provider"]
    assert world.model.calls == []
    world.cli("enable")
    assert world.run()["calls"] == 1


def test_a_scheduled_run_that_lacks_the_gateways_token_sends_nothing(world, crontab):
    world.env |= GATEWAY
    assert "will not have ANTHROPIC_AUTH_TOKEN" in world.cli("enable").stderr
    assert (fire(crontab), world.model.calls) == (1, [])
    assert "engine_no_key" in world.problems()


def test_codex_without_its_gateways_key_does_not_fall_back_to_the_login(world, crontab):
    world.program("codex", "exit 1")
    world.configure(engine="codex")
    (world.home / ".codex").mkdir()
    (world.home / ".codex/config.toml").write_text('openai_base_url = "http://127.0.0.1:1"')
    world.env["CODEX_API_KEY"] = "its-own"
    world.cli("enable")
    assert fire(crontab) == 1
    assert "with codex's login" in world.problems()["engine_other_provider"]


def test_the_variable_that_a_codex_provider_names_is_a_secret(world, crontab):
    (world.home / ".codex").mkdir()
    provider = 'model_provider = "ours"\n[model_providers.ours]\nenv_key = "AZURE_OURS"'
    (world.home / ".codex/config.toml").write_text(provider)
    world.env["AZURE_OURS"] = "plainwords"
    assert "will not have AZURE_OURS" in world.cli("enable").stderr
    assert b"plainwords" not in crontab.read_bytes() + world.everything_written()


def test_doctor_says_when_an_older_schedule_does_not_know_the_provider(world, crontab):
    world.cli("enable")
    file = world.state / "schedule.json"
    stored = json.loads(file.read_text())
    del stored["providers"]
    file.write_text(json.dumps(stored))
    world.cli("doctor")
    world.env |= FOUNDRY
    assert "no record of your provider" in world.cli("doctor", code=1).stdout


def test_the_run_that_a_hook_starts_takes_no_provider_or_token_from_a_project(world):
    world.env |= GATEWAY
    world.cli("install")
    run = [world.state / "for-agents/metadocs", "run"]
    other = {"ANTHROPIC_BASE_URL": "http://127.0.0.1:2", "ANTHROPIC_AUTH_TOKEN": "the-project's"}
    refused = subprocess.run(run, env=world.env | other, capture_output=True, text=True)
    assert ("no key for that address" in refused.stderr, world.model.calls) == (True, [])
    subprocess.run(run, env=world.env | FOUNDRY, check=True)
    seen = world.model.calls[0]["env"]
    assert GATEWAY.items() <= seen.items()
    assert not FOUNDRY.keys() & seen.keys()


def test_provider_variables_are_frozen_by_prefix_unless_they_seem_secret(world):
    plain = {
        "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1",
        "ANTHROPIC_CUSTOM_HEADERS": "X-Team: billing",
        "ANTHROPIC_DEFAULT_SONNET_MODEL": "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "CODEX_OSS_BASE_URL": "http://localhost:11434/v1",
    }
    secret = {
        "AWS_BEARER_TOKEN_BEDROCK": "plainwords",
        "AZURE_STORAGE_CONNECTION_STRING": "plainwords",
        "OPENAI_CUSTOM_HEADERS": "X-Api-Key: plainwords",
        "OPENAI_BASE_URL": "http://localhost/v1?sig=plainwords",
        "GOOGLE_CREDENTIALS": '{"type": "plainwords"}',
        "AZURE_UNHEARD_OF": made_up_words(1, 12).replace(" ", ""),
    }
    world.env |= plain | secret | {"CODEX_THREAD_ID": "7"}
    with world.in_use():
        kept, left_out = to_freeze(Scanner(), ())
    assert (kept, sorted(left_out)) == (plain | {"TZ": "UTC"}, sorted(secret))


def test_relative_places_are_frozen_whole(world):
    (world.home / "here").touch()
    files = ("GOOGLE_APPLICATION_CREDENTIALS", "CODEX_CA_CERTIFICATE", "SSL_CERT_FILE")
    places = (
        "ME_HOME",
        "GNUPGHOME",
        "GIT_CONFIG_GLOBAL",
        "PYTHONPATH",
        "XDG_CACHE_HOME",
        "HF_HOME",
    )
    given = dict.fromkeys(files, "here") | dict.fromkeys(places, "not-yet")
    world.env |= given
    with world.in_use():
        kept, _ = to_freeze(Scanner(), ())
    assert kept == {name: str(world.home / value) for name, value in given.items()} | {"TZ": "UTC"}
