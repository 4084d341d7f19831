"""Which of our hooks each agent gets, under the agent's own names."""

from metadocs.install.json_parts import Hook, Hooks
from metadocs.install.part import SERVER

_SECONDS = 10
# Codex allows no more than this at the end of a session.
_LAST_SECONDS = 3
# After a tool. We give up before this ourselves.
_TOOL_SECONDS = 1

_CALL = {name: name for name in ("hook_event_name", "session_id", "cwd", "tool_name")}
# It sends "" for a field that is missing. Whole objects would carry the contents of files.
_CLAUDE_FIELDS = _CALL | {
    "agent_id": "agent_id",
    "command": "tool_input.command",
    "file_path": "tool_input.file_path",
    "notebook_path": "tool_input.notebook_path",
    "old_string": "tool_input.old_string",
    "new_string": "tool_input.new_string",
    "stdout": "tool_response.stdout",
    "stderr": "tool_response.stderr",
    "error": "error",
}
# It skips a hook that names a missing field, as `agent_id` is for the main agent.
_CODEX_FIELDS = _CALL | {"tool_input": "tool_input", "tool_response": "tool_response"}
_CLAUDE_TOOLS = "Bash|Read|Edit|MultiEdit|Write|NotebookEdit"
_COPILOT_TOOLS = "bash|read_bash|view|edit|create|apply_patch"
_GEMINI_TOOLS = "^(run_shell_command|read_file|write_file|replace)$"

_SHARED = (
    Hook("SessionStart", "session-start", _SECONDS),
    Hook("UserPromptSubmit", "prompt", _SECONDS),
    Hook("PreToolUse", "before-tool", _SECONDS, f"^mcp__{SERVER}__(remember|forget)$"),
    Hook("Stop", "stop", _SECONDS),
    Hook("SessionEnd", "session-end", _LAST_SECONDS),
    Hook("SubagentStart", "subagent-start", _SECONDS),
    Hook("PreCompact", "compact", _SECONDS),
)

CLAUDE = Hooks(
    "claude",
    (
        *_SHARED,
        Hook("PostToolUse", "after-tool", _TOOL_SECONDS, _CLAUDE_TOOLS, _CLAUDE_FIELDS),
        Hook("PostToolUseFailure", "after-tool", _TOOL_SECONDS, "Bash", _CLAUDE_FIELDS),
    ),
    off_switch=(("disableAllHooks",), True),
)
CODEX = Hooks(
    "codex",
    (*_SHARED, Hook("PostToolUse", "after-tool", _TOOL_SECONDS, "Bash|apply_patch", _CODEX_FIELDS)),
)
COPILOT = Hooks(
    "copilot",
    (
        Hook("sessionStart", "session-start", _SECONDS),
        Hook("userPromptSubmitted", "prompt", _SECONDS),
        Hook("preToolUse", "before-tool", _SECONDS, f"{SERVER}-(remember|forget)"),
        # A command that exits with an error is a success to it.
        Hook("postToolUse", "after-tool", _TOOL_SECONDS, _COPILOT_TOOLS),
        Hook("subagentStart", "subagent-start", _SECONDS),
        Hook("preCompact", "compact", _SECONDS),
        Hook("agentStop", "stop", _SECONDS),
        Hook("sessionEnd", "session-end", _LAST_SECONDS),
    ),
    grouped=False,
    timeout_key="timeoutSec",
)
CURSOR = Hooks(
    "cursor",
    (
        Hook("sessionStart", "session-start", _SECONDS),
        Hook("beforeSubmitPrompt", "prompt", _SECONDS),
        Hook("stop", "stop", _SECONDS),
        Hook("sessionEnd", "session-end", _LAST_SECONDS),
        Hook("postToolUse", "after-tool", _TOOL_SECONDS, "Shell|Read|Write"),
        Hook("postToolUseFailure", "after-tool", _TOOL_SECONDS, "Shell"),
        Hook("preCompact", "compact", _SECONDS),
    ),
    grouped=False,
    typed=False,
)
GEMINI = Hooks(
    "gemini",
    (
        Hook("SessionStart", "session-start", _SECONDS * 1000),
        Hook("BeforeAgent", "prompt", _SECONDS * 1000),
        Hook("AfterAgent", "stop", _SECONDS * 1000),
        Hook("SessionEnd", "session-end", _LAST_SECONDS * 1000),
        Hook("AfterTool", "after-tool", _TOOL_SECONDS * 1000, _GEMINI_TOOLS),
    ),
    off_switch=(("hooksConfig", "enabled"), False),
)
