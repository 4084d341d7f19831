"""The real `codex` tells the MCP server which of its threads is calling."""

import json
import subprocess
import sys
import threading

import pytest

from tests.engines.test_codex_program import PROGRAM, configure_codex
from tests.support.loopback_only import loopback_only
from tests.support.mock_openai import MockOpenAi, Says, calls, prompt_of
from tests.support.needs import needs

pytestmark = [
    pytest.mark.slow,
    needs(PROGRAM, "the real codex is not installed: scripts/install-codex does it"),
]


def test_the_main_thread_may_remember_and_a_subagent_may_not(world):
    told, finished = {}, threading.Event()

    def model(request):
        who = "sub" if "SUBTASK" in prompt_of(request) else "main"
        results = [one for one in request["input"] if one.get("type") == "function_call_output"]
        if not results:
            return calls("remember", "mcp__metadocs", text=f"A note from the {who} thread")
        told[who] = json.dumps(results[0])
        if who == "sub":
            finished.set()
        elif len(results) == 1:
            return calls("spawn_agent", "multi_agent_v1", message="SUBTASK")
        finished.wait(90)
        return Says("Finished.")

    with loopback_only(), MockOpenAi() as api:
        api.script = [model]
        configure_codex(
            world,
            *(f'openai_base_url = "{api.url}"', 'model = "gpt-5.5"'),
            *("features.plugins = false", "features.apps = false", "[mcp_servers.metadocs]"),
            *(f"command = {json.dumps(sys.executable)}", 'args = ["-m", "metadocs", "serve"]'),
            *("required = true", "startup_timeout_sec = 60"),
            'default_tools_approval_mode = "approve"',
            f"env.METADOCS_HOME = {json.dumps(str(world.state))}",
        )
        env = world.env | {"CODEX_API_KEY": "dummy-key"}
        argv = [PROGRAM, "exec", "-"]
        subprocess.run(argv, input=b"Hello", env=env, cwd=world.checkout(), timeout=180, check=True)

    assert "Stored and live" in told["main"]
    assert "A subagent cannot" in told["sub"]
    assert world.titles() == ["A note from the main thread"]
