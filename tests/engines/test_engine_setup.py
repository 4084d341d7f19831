"""How `init` chooses an engine, and how `doctor` proves it."""

import sys

import pytest

from tests.support.stories import BUG, made_up_token

URL = "http://localhost:8080/v1"


@pytest.mark.parametrize(
    ("installed", "picked"), [(["codex", "claude"], "claude"), (["codex"], "codex")]
)
def test_init_picks_an_installed_agent_and_says_which(bare_world, installed, picked):
    for name in installed:
        bare_world.program(name, "exit 1")
    assert f"{picked} (found on the PATH" in bare_world.cli("init", "memory").stdout
    bare_world.program("claude", "exit 1")
    assert bare_world.json("init", "memory")["engine"] == picked


def test_init_with_no_agent_says_what_the_choices_are(bare_world):
    printed = bare_world.cli("init", "memory")
    assert "none chosen" in printed.stdout
    for choice in ("neither", "--engine codex", "--base-url", "--engine-command", "extractive"):
        assert choice in printed.stderr
    assert bare_world.json("init", "memory", "--engine", "extractive")["problems"] == []


def test_init_leaves_settings_that_rely_on_the_default_engine(bare_world):
    bare_world.set_up()
    bare_world.program("codex", "exit 1")
    assert bare_world.json("init", "memory")["engine"] == "claude"


def test_a_base_url_chooses_the_openai_engine_and_a_kept_model_is_pointed_out(bare_world):
    bare_world.set_up(engine="claude", model="opus")
    printed = bare_world.cli("init", "memory", "--base-url", f"{URL}/chat/completions")
    assert f"openai at {URL}, model opus" in printed.stdout
    assert "`model` did not" in printed.stderr
    assert "review all" in printed.stderr


@pytest.mark.parametrize(
    "options",
    [
        ["--engine", "openai"],
        ["--engine", "codex", "--base-url", URL],
        ["--base-url", "localhost:8080"],
        ["--base-url", "http://localhost:port/v1"],
        ["--base-url", f"http://me:{made_up_token()}@localhost/v1"],
        ["--base-url", f"{URL}?key={made_up_token()}"],
    ],
    ids=range(6),
)
def test_init_refuses_a_missing_or_bad_base_url(bare_world, options):
    refusal = bare_world.cli("init", "memory", *options, code=2).stderr
    assert "--base-url" in refusal
    assert made_up_token() not in refusal
    assert not bare_world.repo.exists()


def test_doctor_proves_the_engine_with_one_call_that_holds_no_dialogue(claude_world):
    world = claude_world
    world.session().exchange("something private")
    world.cli("index")
    world.model.replies(BUG)
    assert "answered in the protocol" in world.cli("doctor", "--call").stdout
    [prompt] = world.model.prompts
    assert "something private" not in prompt
    assert (world.titles(), world.json("status")["spent"]["calls"]) == ([], 1)
    world.model.follow({"raw": "Good morning to you!"})
    assert "broke the protocol" in world.cli("doctor", "--call", code=1).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="macOS always uses launchd")
@pytest.mark.parametrize(
    ("settings", "program"),
    [({"engine": "codex"}, "codex"), ({"engine": "openai", "api_key_command": "vault x"}, "vault")],
)
def test_doctor_knows_what_a_scheduled_run_of_each_engine_needs(world, settings, program):
    world.fake_crontab()
    world.configure(**settings)
    world.cli("enable")
    complaint = f"`{program}` is not on the PATH that was frozen"
    assert complaint in world.cli("doctor", code=1).stdout
    world.program(program, "exit 1")
    assert complaint not in world.cli("doctor", code=1).stdout
