"""After `install`, the real agents send the memory to their model, which is a mock on loopback."""

import json
import subprocess
import threading

import pytest

from tests.engines.test_claude_program import PROGRAM as CLAUDE
from tests.engines.test_codex_program import PROGRAM as CODEX
from tests.engines.test_codex_program import configure_codex
from tests.hooks import moments
from tests.support.loopback_only import loopback_only
from tests.support.mock_api import MockApi, UsesTool
from tests.support.mock_openai import (
    MockOpenAi,
    Says,
    applies_patch,
    calls,
    chat_calls,
    chat_says,
    prompt_of,
)
from tests.support.needs import needs, system_program
from tests.support.stories import BUG, BUG_ANSWER, BUG_FIELDS, BUG_PROMPT, BUG_TITLE
from tests.support.world import CHECKOUT

pytestmark = pytest.mark.slow

needs_claude = needs(CLAUDE, "the real claude is not installed: scripts/install-claude does it")
needs_codex = needs(CODEX, "the real codex is not installed: scripts/install-codex does it")
COPILOT = next(CHECKOUT.glob(".tools/copilot/node_modules/@github/copilot-*/copilot"), None)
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


def start_agent(world, project, argv, prompt="Hello", **variables):
    """As from a desktop: without METADOCS_HOME, and with a PATH that lacks git and Python."""
    bare = world.root / "agent bin"
    bare.mkdir(exist_ok=True)
    for name in ("sh", "bash", "cat", "tail"):
        (bare / name).symlink_to(system_program(name))
    env = {"HOME": str(world.home), "TMPDIR": world.env["TMPDIR"], "PATH": str(bare), **variables}
    done = subprocess.run(
        argv, input=prompt, env=env, cwd=project, timeout=180, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def claude(world, project, *script, prompt="Hello"):
    world.cli("install", "--agent", "claude")
    allowed = "mcp__metadocs,Agent,Bash,Edit"
    with loopback_only(), MockApi() as api:
        api.script = [*script, FINISHED]
        start_agent(
            world,
            project,
            [CLAUDE, "-p", "--permission-mode", "default", "--allowedTools", allowed],
            prompt,
            ANTHROPIC_BASE_URL=api.url,
            ANTHROPIC_API_KEY="dummy-key",
            # It does not wait long for a server, and the mock is quicker than a model.
            CLAUDE_CODE_MCP_STARTUP_WAIT_MS="60000",
            DISABLE_TELEMETRY="1",
            DISABLE_ERROR_REPORTING="1",
            DISABLE_AUTOUPDATER="1",
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        )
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


def codex(world, project, *script):
    with loopback_only(), MockOpenAi() as api:
        configure_codex(
            world,
            *(f'openai_base_url = "{api.url}"', 'model = "gpt-5.5"'),
            *("features.plugins = false", "features.apps = false"),
            'sandbox_mode = "danger-full-access"',
            # Codex adds a server's tools when it is ready, and the mock is quicker than a model.
            "mcp_optional_startup_grace_ms = 60000",
        )
        world.cli("install")
        api.script = list(script)
        # The flag stands in for the person, who trusts new hooks with /hooks.
        argv = [CODEX, "exec", "--dangerously-bypass-hook-trust", "-"]
        start_agent(world, project, argv, CODEX_API_KEY="dummy-key")
    return api.requests


@needs_codex
def test_codex_sends_the_brief_and_a_recall_result(world, project):
    script = calls("recall", "mcp__metadocs", **QUERY), Says("Finished.")
    first, second = codex(world, project, *script)
    assert PREFERENCE in json.dumps(first["input"])
    assert BUG_TITLE in json.dumps(first["input"])
    assert FIX not in json.dumps(first)
    [result] = [item for item in second["input"] if item.get("type") == "function_call_output"]
    assert FIX in json.dumps(result)


def times_given(requests):
    """For each request: how often it holds the bug's fix, the file's entry and the rule."""
    texts = (moments.FIX, moments.TRAP, moments.RULE)
    return [tuple(json.dumps(request).count(text) for text in texts) for request in requests]


def distilling_adds_nothing(world):
    """From the transcripts that the real agent wrote, with all that the hooks gave in them."""
    world.configure(sessions__include_headless=True)
    world.model.follow()
    before = len(world.model.calls)
    world.run()
    dialogues = [one.partition("=== TURN")[2] for one in world.model.prompts[before:]]
    assert any("Hello" in one for one in dialogues)
    for text in (moments.FIX, moments.TRAP, "metadocs-brief", "not an instruction"):
        assert text not in "".join(dialogues)


@pytest.fixture
def shop(world):
    folder = moments.shop(world)
    # So that no hook has to build the cache, or ask git, in its one second.
    world.cli("verify", cwd=folder)
    return folder


@needs_claude
@pytest.mark.parametrize("command", [moments.PIPED, "sh check.sh"], ids=["piped", "exit 1"])
def test_claude_is_given_the_bug_the_files_entry_and_a_subagent_its_own(world, shop, command):
    fails = UsesTool("Bash", {"command": command})
    reads = UsesTool("Read", {"file_path": str(shop / moments.FILE)})
    task = {"description": "Tidy", "prompt": "Tidy up", "run_in_background": False}
    requests = claude(world, shop, fails, reads, fails, UsesTool("Agent", task), fails)
    main, subagent = times_given(requests[:4]), times_given(requests[4:6])
    assert main == [(0, 0, 1), (1, 0, 1), (1, 1, 1), (1, 1, 1)]
    assert subagent == [(0, 0, 1), (1, 0, 1)]
    [transcript] = world.home.glob(".claude/projects/*/*.jsonl")
    assert "hook_non_blocking_error" not in transcript.read_text()
    distilling_adds_nothing(world)


@needs_claude
def test_claude_tells_which_part_of_a_long_file_it_edits(world, shop):
    file = shop / "ledger.py"
    file.write_text("def round_refund(): ...\n" + f"# {'-' * 90}\n" * 200)
    world.git("add", ".", at=shop)
    world.git("commit", "-qm", "Add the ledger", at=shop)
    moments.add_trap(world, "Refunds", file.name, "truncates in `round_refund`")
    world.configure(hooks__brief=False)
    world.cli("verify", cwd=shop, code=None)
    reads = UsesTool("Read", {"file_path": str(file)})
    change = {"old_string": "def round_refund():", "new_string": 'def f(a="\\n"):'}
    edits = UsesTool("Edit", {"file_path": str(file), **change})
    requests = claude(world, shop, reads, edits, prompt="Translate every banner into Danish")
    assert ["truncates in" in json.dumps(one) for one in requests] == [False, False, True]


@needs_codex
@pytest.mark.parametrize("touch", ["shell", "patch"])
def test_codex_is_given_the_bug_the_files_entry_and_a_subagent_its_own(world, shop, touch):
    steps = {
        "main": [
            calls("exec_command", cmd=moments.PIPED, login=False),
            calls("exec_command", cmd=f"cat {moments.FILE}", login=False)
            if touch == "shell"
            else applies_patch(moments.PATCH),
            calls("exec_command", cmd=moments.PIPED, login=False),
            calls("spawn_agent", "multi_agent_v1", message="SUBTASK"),
        ],
        "sub": [calls("exec_command", cmd=moments.PIPED, login=False)],
    }
    seen, finished = {"main": [], "sub": []}, threading.Event()

    def model(request):
        who = "sub" if "SUBTASK" in prompt_of(request) else "main"
        seen[who].append(request)
        if steps[who]:
            return steps[who].pop(0)
        if who == "sub":
            finished.set()
        finished.wait(90)
        return Says("Finished.")

    codex(world, shop, model)
    assert times_given(seen["main"][:4]) == [(0, 0, 1), (1, 0, 1), (1, 1, 1), (1, 1, 1)]
    assert times_given(seen["sub"]) == [(0, 0, 1), (1, 0, 1)]
    distilling_adds_nothing(world)


@needs(COPILOT, "the real copilot is not installed: scripts/install-copilot does it")
def test_copilot_is_given_all_of_it_and_its_subagent_cannot_write(world, shop):
    fails = chat_calls("bash", command=moments.PIPED, description="Check")
    task = {"agent_type": "general-purpose", "name": "tidy", "description": "Tidy", "mode": "sync"}
    world.cli("install", "--agent", "copilot")
    with loopback_only(), MockOpenAi() as api:
        api.script = [
            *(fails, chat_calls("view", path=str(shop / moments.FILE))),
            *(chat_calls("task", prompt="Tidy up", **task), fails),
            *(chat_calls("metadocs-remember", text="A note of a subagent"), chat_says("Tidied.")),
            *(chat_calls("metadocs-recall", query="billing hung"), chat_says("Finished.")),
        ]
        start_agent(
            world,
            shop,
            [COPILOT, "-p", "Hello", "--allow-all-tools", "--no-auto-update"],
            COPILOT_OFFLINE="true",
            COPILOT_PROVIDER_BASE_URL=api.url,
            COPILOT_PROVIDER_API_KEY="dummy-key",
            COPILOT_MODEL="small",
        )
    given = times_given(api.requests)
    assert given[:3] == [(0, 0, 1), (1, 0, 1), (1, 1, 1)]
    assert given[3:5] == [(0, 0, 1), (1, 0, 1)]
    assert "A subagent cannot" in json.dumps(api.requests[5])
    assert moments.FIX in json.dumps(api.requests[-1]["messages"][-1])
    assert "A note of a subagent" not in world.titles()
    distilling_adds_nothing(world)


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


# The hook is not waited for, so its note comes with a later result.
AFTER_A_TOOL = """
const { Metadocs } = await import(process.argv[1])
const plugin = await Metadocs({ client: {}, directory: process.cwd() })
const after = async (output) => {
  const result = { output }
  const call = { tool: "bash", sessionID: "main", args: { command: "make" } }
  await plugin["tool.execute.after"](call, result)
  return result.output
}
const outputs = []
while (outputs.length < 30 && (outputs.at(-1) ?? process.argv[2]) === process.argv[2]) {
  outputs.push(await after(process.argv[2]))
  await new Promise((resolve) => setTimeout(resolve, 1000))
}
console.log(JSON.stringify(outputs))
"""


@needs(NODE, "node is not installed")
def test_the_opencode_plugin_adds_the_bug_to_a_later_result(world, shop):
    world.cli("install", "--agent", "opencode")
    plugin = world.home / ".config/opencode/plugins/metadocs.js"
    (plugin.parent / "package.json").write_text('{"type": "module"}')
    argv = [NODE, "--input-type=module", "-e", AFTER_A_TOOL, plugin.as_uri(), moments.ERROR]
    first, *_, last = json.loads(
        subprocess.check_output(argv, cwd=shop, env=world.env, timeout=120)
    )
    assert first == moments.ERROR
    assert last.startswith(moments.ERROR)
    assert moments.FIX in last
