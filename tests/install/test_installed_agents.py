"""After `install`, the real agents send the memory to their model, which is a mock on loopback."""

import json
import subprocess

import pytest

from tests.engines.test_claude_program import PROGRAM as CLAUDE
from tests.engines.test_codex_program import PROGRAM as CODEX
from tests.engines.test_codex_program import configure_codex
from tests.support.loopback_only import loopback_only
from tests.support.mock_api import MockApi, UsesTool
from tests.support.mock_openai import MockOpenAi, Says, as_stream
from tests.support.needs import needs, system_program
from tests.support.stories import BUG, BUG_ANSWER, BUG_FIELDS, BUG_PROMPT, BUG_TITLE

pytestmark = pytest.mark.slow

needs_claude = needs(CLAUDE, "the real claude is not installed: scripts/install-claude does it")
needs_codex = needs(CODEX, "the real codex is not installed: scripts/install-codex does it")
NODE = system_program("node")
PREFERENCE = "Sign off every answer as Wombat"
QUERY = {"query": "export empty on Mondays"}
# The brief names the bug, but only `recall` tells its fix.
FIX = BUG_FIELDS["fix"]
FINISHED = ("Finished.", "end_turn")


@pytest.fixture
def project(world):
    """A checkout with one distilled bug, for an owner with one preference."""
    world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(BUG)
    assert world.run()["added"] == 1
    (world.repo / "USER.md").write_text(f"## Manners\n\n{PREFERENCE}\n")
    folder = world.checkout()
    (folder / "metadocs").mkdir()
    (folder / "metadocs/__init__.py").write_text("raise SystemExit('the wrong metadocs')")
    return folder


def start_agent(world, project, argv, **variables):
    """As from a desktop: without METADOCS_HOME, and with a PATH that lacks git and Python."""
    bare = world.root / "agent bin"
    bare.mkdir(exist_ok=True)
    (bare / "sh").symlink_to(world.bin / "sh")
    env = {"HOME": str(world.home), "TMPDIR": world.env["TMPDIR"], "PATH": str(bare), **variables}
    done = subprocess.run(
        argv, input="Hello", env=env, cwd=project, timeout=180, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def claude(world, project, *script):
    world.cli("install", "--agent", "claude")
    with loopback_only(), MockApi() as api:
        api.script = [*script, FINISHED]
        start_agent(
            world,
            project,
            [CLAUDE, "-p", "--permission-mode", "default", "--allowedTools", "mcp__metadocs,Agent"],
            ANTHROPIC_BASE_URL=api.url,
            ANTHROPIC_API_KEY="dummy-key",
            DISABLE_TELEMETRY="1",
            DISABLE_ERROR_REPORTING="1",
            DISABLE_AUTOUPDATER="1",
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        )
        api.shutdown()
    return api.requests


def tool_results(request):
    contents = (message["content"] for message in request["messages"])
    blocks = (block for one in contents if isinstance(one, list) for block in one)
    return json.dumps([block for block in blocks if block["type"] == "tool_result"])


@needs_claude
def test_claude_sends_the_brief_and_a_recall_result(world, project):
    first, second = claude(world, project, UsesTool("mcp__metadocs__recall", QUERY))
    opening = json.dumps(first["messages"])
    assert "<metadocs-brief " in opening
    assert PREFERENCE in opening
    assert BUG_TITLE in opening
    assert FIX not in json.dumps(first)
    assert FIX in tool_results(second)


@needs_claude
def test_claude_lets_its_main_agent_forget_but_not_a_subagent(world, project):
    [bug] = world.json("list", "--kind", "bug")
    forget = UsesTool("mcp__metadocs__forget", {"id": bug["id"], "reason": "It is out of date"})
    task = {"description": "Tidy", "prompt": "Tidy up", "run_in_background": False}
    requests = claude(world, project, UsesTool("Agent", task), forget, FINISHED, forget)
    assert "subagent" in tool_results(requests[2]).lower()
    assert f"Retired {bug['id']}" in tool_results(requests[-1])


def calls_recall(request):
    call = {"type": "function_call", "call_id": "call_1", "arguments": json.dumps(QUERY)}
    call |= {"namespace": "mcp__metadocs", "name": "recall"}
    return as_stream(
        [
            {"type": "response.output_item.done", "item": call},
            {"type": "response.completed", "response": {"id": "resp_0"}},
        ]
    )


@needs_codex
def test_codex_sends_the_brief_and_a_recall_result(world, project):
    with loopback_only(), MockOpenAi() as api:
        configure_codex(
            world,
            *(f'openai_base_url = "{api.url}"', 'model = "gpt-5.5"'),
            *("features.plugins = false", "features.apps = false"),
            # Codex adds a server's tools when it is ready, and the mock is quicker than a model.
            "mcp_optional_startup_grace_ms = 60000",
        )
        world.cli("install")
        api.script = [calls_recall, Says("Finished.")]
        # The flag stands in for the person, who trusts new hooks with /hooks.
        argv = [CODEX, "exec", "--dangerously-bypass-hook-trust", "-"]
        start_agent(world, project, argv, CODEX_API_KEY="dummy-key")
    first, second = api.requests
    assert PREFERENCE in json.dumps(first["input"])
    assert BUG_TITLE in json.dumps(first["input"])
    assert FIX not in json.dumps(first)
    [result] = [item for item in second["input"] if item.get("type") == "function_call_output"]
    assert FIX in json.dumps(result)


# Calls the plugin as OpenCode does, for a main session and a subagent's.
AS_OPENCODE = """
const { Metadocs } = await import(process.argv[1])
const get = async ({ path }) => ({ data: { parentID: path.id === "sub" ? "main" : undefined } })
const plugin = await Metadocs({ client: { session: { get } }, directory: process.cwd() })
const seen = {}
for (const sessionID of ["main", "sub"]) {
  const system = []
  const parts = [{ id: "p", messageID: "m", type: "text", text: "From now on use tabs" }]
  await plugin["experimental.chat.system.transform"]({ sessionID }, { system })
  await plugin["chat.message"]({ sessionID }, { parts })
  await plugin.event({ event: { type: "session.idle", properties: { sessionID } } })
  await plugin["chat.message"]({ sessionID }, { parts })
  const write = plugin["tool.execute.before"]({ tool: "metadocs_forget", sessionID })
  seen[sessionID] = { system, added: parts.slice(1), wrote: await write.then(() => 1, () => 0) }
}
console.log(JSON.stringify(seen))
"""


@needs(NODE, "node is not installed")
def test_the_opencode_plugin_runs_under_node(world, project):
    world.cli("install", "--agent", "opencode")
    plugin = world.home / ".config/opencode/plugins/metadocs.js"
    (plugin.parent / "package.json").write_text('{"type": "module"}')

    def seen():
        argv = [NODE, "--input-type=module", "-e", AS_OPENCODE, plugin.as_uri()]
        return json.loads(subprocess.check_output(argv, cwd=project, env=world.env, timeout=120))

    main, subagent = seen().values()
    [brief], [nudge] = main["system"], main["added"]
    assert PREFERENCE in brief
    assert nudge["synthetic"]
    assert "`remember`" in nudge["text"]
    assert (main["wrote"], subagent) == (1, {"system": [], "added": [], "wrote": 0})
    (world.state / "for-agents/metadocs").unlink()
    assert seen()["main"] == {"system": [], "added": [], "wrote": 1}
