"""What each agent sends to a hook, and the shape in which it takes the answer."""

import json
import os
import select
import time
from typing import Any, NamedTuple

AGENTS = ("claude", "codex", "cursor", "gemini", "opencode")
# Each event, and the agents' own names for it. Claude Code's and Codex's is the first.
EVENTS = {
    "session-start": ("SessionStart", "session.created"),
    "prompt": ("UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt"),
    "stop": ("Stop", "AfterAgent", "session.idle"),
    "session-end": ("SessionEnd",),
    "before-tool": ("PreToolUse", "BeforeTool", "beforeMCPExecution"),
}
_INPUT_SECONDS = 1.5
_INPUT_BYTES = 16 * 2**20


class HookCall(NamedTuple):
    event: str
    agent: str
    session: str
    folder: str
    prompt: str
    tool: str
    by_subagent: bool
    # Cursor also runs Claude Code's hooks, beside its own.
    is_duplicate: bool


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
    sent = _read_object()

    def text(*keys: str) -> str:
        values = (sent.get(key) for key in keys)
        firsts = (one[0] if isinstance(one, list) and one else one for one in values)
        return next((one for one in firsts if one and isinstance(one, str)), "")

    return HookCall(
        event,
        agent,
        session=text("conversation_id", "session_id"),
        folder=text("cwd", "workspace_roots") or ".",
        prompt=text("prompt"),
        tool=text("tool_name"),
        by_subagent=bool(sent.get("agent_id")),
        is_duplicate=agent == "claude" and "cursor_version" in sent,
    )


def render(call: HookCall, answer: Answer) -> str:
    """Nothing here makes an agent stop, or go on when it would have stopped."""
    if call.agent == "opencode":
        said = answer.refusal or answer.to_agent
        return said and f"{said}\n"
    shaped = _for_cursor(call, answer) if call.agent == "cursor" else _for_the_rest(call, answer)
    return f"{json.dumps(shaped)}\n" if shaped else ""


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
        is_gemini_prompt = call.agent == "gemini" and call.event == "prompt"
        name = "BeforeAgent" if is_gemini_prompt else EVENTS[call.event][0]
        shaped["hookSpecificOutput"] = {"hookEventName": name, **specific}
    return shaped


def _read_object() -> dict[str, Any]:
    """Whatever arrives, or does not: an agent may leave its end of the pipe open."""
    received = bytearray()
    deadline = time.monotonic() + _INPUT_SECONDS
    try:
        while not os.isatty(0) and len(received) < _INPUT_BYTES:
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
