"""What the real `codex` cannot be made to do. The rest is in test_codex_program.py."""

import json
import shlex

import pytest

from tests.support.stories import made_up_token

CATALOG = json.dumps({"models": [{"slug": "any", "priority": 1}]})


def pose_as_codex(world, *events):
    printed = shlex.quote("\n".join(map(json.dumps, events)))
    world.program("codex", f"[ $1 = debug ] && echo '{CATALOG}' || echo {printed}")
    world.set_up(engine="codex")
    world.session().exchange("hello")


def failure_of(world):
    result = world.run(code=1)
    assert (result["parked"], result["pending_sessions"]) == (0, 1)
    [problem] = result["problems"]
    return problem


def test_a_codex_with_no_catalog_is_too_old(bare_world):
    pose_as_codex(bare_world)
    bare_world.program("codex", "echo \"error: unrecognized subcommand 'models'\" >&2; exit 2")
    assert failure_of(bare_world)["code"] == "engine_too_old"


def test_a_reply_that_used_a_tool_is_discarded(bare_world):
    used = {"type": "item.completed", "item": {"type": "command_execution"}}
    pose_as_codex(bare_world, used, {"type": "turn.completed"})
    assert failure_of(bare_world)["code"] == "engine_not_caged"


def test_output_of_another_shape_is_a_failure(bare_world):
    pose_as_codex(bare_world, [], {"type": [], "item": 3}, "words")
    assert "gave no result" in failure_of(bare_world)["message"]


@pytest.mark.parametrize(
    "line",
    [
        'base_url = "http://me:SECRET@localhost/v1"',
        'query_params = { key = "SECRET" }',
        'auth = { command = "echo", args = ["SECRET"] }',
    ],
)
def test_a_secret_that_only_a_command_line_could_carry_is_refused(bare_world, line):
    pose_as_codex(bare_world)
    bare_world.env["CODEX_HOME"] = str(bare_world.root)
    provider = f'model_provider = "ours"\n[model_providers.ours]\n{line}'
    (bare_world.root / "config.toml").write_text(provider.replace("SECRET", made_up_token()))
    assert "would show on a command line" in failure_of(bare_world)["message"]
