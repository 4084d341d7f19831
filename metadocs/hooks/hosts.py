"""What each agent sends to a hook, and the shape in which it takes the answer."""

import json
import os
import select
import time
from typing import Any, NamedTuple

from metadocs.base.loose_json import at, loaded

AGENTS = ("claude", "codex", "copilot", "cursor", "gemini", "opencode")
# Each event, and the agents' own names for it. Claude Code's and Codex's is the first.
EVENTS = {
    "session-start": ("SessionStart", "session.created"),
    "prompt": ("UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt", "userPromptSubmitted"),
    "stop": ("Stop", "AfterAgent", "session.idle", "agentStop"),
    "session-end": ("SessionEnd",),
    "before-tool": ("PreToolUse", "BeforeTool", "beforeMCPExecution"),
    "after-tool": ("PostToolUse", "PostToolUseFailure", "AfterTool"),
    "subagent-start": ("SubagentStart",),
    "compact": ("PreCompact", "PostCompact", "session.compacted"),
}
_GEMINI_NAMES = {"prompt": "BeforeAgent", "after-tool": "AfterTool"}
# Where the agents put a tool's result, and the keys under which that has text.
_RESULT_KEYS = ("tool_response", "toolResult", "tool_output")
_OUTPUT_KEYS = ("stdout", "stderr", "output", "llmContent", "textResultForLlm", "error_message")
_FILE_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path")
_EDIT_KEYS = ("old_string", "new_string", "oldString", "newString", "old_str", "new_str")
_INPUT_SECONDS = 1.5
MAX_INPUT_BYTES = 16 * 2**20


class HookCall(NamedTuple):
    event: str
    agent: str
    session: str
    folder: str
    prompt: str
    tool: str
    # Its id. Empty for the main agent.
    subagent: str
    # Cursor also runs Claude Code's hooks, beside its own.
    is_duplicate: bool
    # Of the tool: what it ran or the patch that it applied, the file it was given, what it printed.
    command: str = ""
    file: str = ""
    output: str = ""
    failed: bool = False
    # The session goes on with all that it had been given.
    is_resumed: bool = False
    # The text that an editing tool took out and put in.
    edit: str = ""


class Answer(NamedTuple):
    to_agent: str = ""
    to_person: str = ""
    # Why a tool may not be called.
    refusal: str = ""


def parse_arguments(argv: list[str]) -> tuple[str, str]:
    """The event and the agent. Raises ValueError."""
    words = [word for argument in argv for word in argument.split("=", 1)]
    agent = "claude"
    if "--agent" in words[:-1]:
        place = words.index("--agent")
        agent = words[place + 1]
        del words[place : place + 2]
    if agent not in AGENTS:
        raise ValueError(f"--agent must be one of {', '.join(AGENTS)}.")
    for event, names in EVENTS.items():
        if len(words) == 1 and _plain(words[0]) in map(_plain, (event, *names)):
            return event, agent
    raise ValueError(f"give one of {', '.join(EVENTS)}, and at most --agent.")


def read_call(event: str, agent: str) -> HookCall:
    return call_from(event, agent, _read_object())


def call_from(event: str, agent: str, sent: dict[str, Any]) -> HookCall:
    given = _unpacked(sent.get("tool_input") or sent.get("toolArgs"), "command")
    # A hook that calls the server names the few fields that it needs, at the top.
    arguments = sent | given
    return HookCall(
        event,
        agent,
        # Copilot's subagents have sessions of their own, except at their start.
        session=_text(sent, "conversation_id", "session_id", "parentAgentId", "sessionId"),
        folder=_text(sent, "cwd", "workspace_roots") or ".",
        prompt=_text(sent, "prompt"),
        tool=_text(sent, "tool_name", "toolName"),
        subagent=_text(sent, "agent_id", "agentId"),
        is_duplicate=agent == "claude" and "cursor_version" in sent,
        command=_text(arguments, "command", "patchText", "input"),
        file=_text(arguments, *_FILE_KEYS),
        output=_output(sent, agent),
        failed=sent.get("hook_event_name") == "PostToolUseFailure" or bool(_text(sent, "error")),
        is_resumed=sent.get("source") == "resume",
        edit="\n".join(filter(None, (_text(arguments, key) for key in _EDIT_KEYS))),
    )


def render(call: HookCall, answer: Answer) -> str:
    """Nothing here makes an agent stop, or go on when it would have stopped."""
    if call.agent == "opencode":
        said = answer.refusal or answer.to_agent
        return said and f"{said}\n"
    shape = {"cursor": _for_cursor, "copilot": _for_copilot}.get(call.agent, _for_the_rest)
    shaped = shape(call, answer)
    return f"{json.dumps(shaped)}\n" if shaped else ""


def _text(sent: dict[str, Any], *keys: str) -> str:
    values = (sent.get(key) for key in keys)
    firsts = (one[0] if isinstance(one, list) and one else one for one in values)
    return next((one for one in firsts if one and isinstance(one, str)), "")


def _unpacked(value: object, key: str) -> dict[str, Any]:
    """An object may come as JSON in a string. Any other value is put under `key`."""
    parsed = loaded(value) if isinstance(value, str) and value.startswith("{") else value
    if isinstance(parsed, dict):
        return parsed
    return {key: value} if value else {}


def _output(sent: dict[str, Any], agent: str) -> str:
    result = next((sent[key] for key in _RESULT_KEYS if sent.get(key)), None)
    # Only Cursor packs it. From the others, a string that looks like JSON is what was printed.
    if agent == "cursor" or not isinstance(result, str):
        fields = sent | _unpacked(result, "output")
    else:
        fields = sent | {"output": result}
    texts = [*map(fields.get, _OUTPUT_KEYS), fields.get("error"), at(fields, "error", "message")]
    return "\n".join(one for one in texts if one and isinstance(one, str))


def _for_copilot(call: HookCall, answer: Answer) -> dict[str, Any]:
    if answer.refusal:
        return {"permissionDecision": "deny", "permissionDecisionReason": answer.refusal}
    return {"additionalContext": answer.to_agent} if answer.to_agent else {}


def _for_cursor(call: HookCall, answer: Answer) -> dict[str, Any]:
    if answer.refusal:
        return {"permission": "deny", "agent_message": answer.refusal}
    context = {"additional_context": answer.to_agent} if answer.to_agent else {}
    return {"continue": True, **context} if call.event == "prompt" else context


def _for_the_rest(call: HookCall, answer: Answer) -> dict[str, Any]:
    if answer.refusal and call.agent == "gemini":
        return {"decision": "deny", "reason": answer.refusal}
    shaped: dict[str, Any] = {"systemMessage": answer.to_person} if answer.to_person else {}
    specific = {"additionalContext": answer.to_agent} if answer.to_agent else {}
    if answer.refusal:
        specific = {"permissionDecision": "deny", "permissionDecisionReason": answer.refusal}
    if specific:
        shaped["hookSpecificOutput"] = {"hookEventName": _event_name(call), **specific}
    return shaped


def _event_name(call: HookCall) -> str:
    """An answer under another name than the call's is dropped."""
    if call.agent == "gemini" and call.event in _GEMINI_NAMES:
        return _GEMINI_NAMES[call.event]
    if call.event == "after-tool" and call.failed:
        return "PostToolUseFailure"
    return EVENTS[call.event][0]


def _read_object() -> dict[str, Any]:
    """Whatever arrives, or does not: an agent may leave its end of the pipe open."""
    received = bytearray()
    deadline = time.monotonic() + _INPUT_SECONDS
    try:
        while not os.isatty(0) and len(received) < MAX_INPUT_BYTES:
            left = deadline - time.monotonic()
            if left < 0 or not select.select([0], [], [], left)[0]:
                break
            if not (chunk := os.read(0, 2**20)):
                break
            received += chunk
        sent = json.loads(received.decode("utf-8-sig", "replace"))
    except (OSError, ValueError, RecursionError):
        return {}
    return sent if isinstance(sent, dict) else {}


def _plain(name: str) -> str:
    return "".join(filter(str.isalpha, name.lower()))
