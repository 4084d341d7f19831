"""GitHub Copilot CLI: a JSON Lines log of events for each session."""

import os
import re
from collections.abc import Iterator
from functools import partial
from os.path import getmtime
from pathlib import Path

from metadocs.base.loose_json import at, loaded, objects_at, text_at
from metadocs.sources import places
from metadocs.sources.conversation import Conversation
from metadocs.sources.fields import moment
from metadocs.sources.harness_text import accepted_plan, answers_text
from metadocs.sources.logfile import Record, feed
from metadocs.sources.model import OnError, Reading, Source, Store
from metadocs.sources.work import take_finished_call
from metadocs.sources.work.common_tools import SHELLS

_BOOKKEEPING = ("session.", "tool.", "hook.", "system.", "subagent.", "skill.", "permission.")
_EXITED = re.compile(r"<[^<>\n]*(?:exited|completed) with exit code (\d{1,4})>\s*\Z")
_ANSWERED = re.compile(r"User (?:responded|selected):(.*)", re.DOTALL)
_REFUSED = "The user rejected this tool call. User feedback:"
_PLAN_REFUSED = "Plan not approved. User feedback:"
_PLAN_REFUSED_FOOTER = "\n\nPlease update the plan based on this feedback"
_UNKNOWN_MESSAGE = re.compile(
    r"(user|human|assistant)\.(?:prompt|input|text|reply|response|message)\w*"
)


def _find(roots: list[str], on_error: OnError) -> Iterator[Store]:
    for root in roots:
        [folder] = places.narrowed(root, "session-state")
        for entry in places.listing(folder, on_error):
            if entry.name.endswith(".jsonl"):
                yield Store(entry.path)
            elif os.path.exists(events := f"{entry.path}/events.jsonl"):
                yield Store(events)


def _read(store: Store, cursor: str, now: float) -> list[Reading]:
    path = Path(store.path)
    name = path.parent.name if path.name == "events.jsonl" else path.stem
    conversation = Conversation(name, getmtime(store.path))
    # A reply is written whole, with its tool requests, so a last one without any is the answer.
    conversation.confirm_seconds = 0
    report = feed(store.path, conversation, partial(_take, conversation, {}))
    conversation.folder = conversation.folder or _workspace_folder(path.with_name("workspace.yaml"))
    return [conversation.reading(now), report]


def _take(conversation: Conversation, calls: dict[str, Record], event: Record) -> bool:
    kind, data = text_at(event, "type"), event.get("data")
    uid, time = text_at(event, "id"), moment(event.get("timestamp"))
    if event.get("agentId") or at(data, "parentToolCallId"):
        return True
    if kind in ("session.start", "session.resume", "session.context_changed"):
        conversation.session_id = text_at(data, "sessionId") or conversation.session_id
        conversation.folder = (
            text_at(data, "context", "cwd") or text_at(data, "cwd") or conversation.folder
        )
        conversation.remote = _remote(at(data, "context") or data)
        branch = text_at(data, "context", "branch") or text_at(data, "branch")
        conversation.work.branch = branch or conversation.work.branch
    elif kind == "user.message" and isinstance(at(data, "content"), str):
        _take_prompt(conversation, uid, data, time)
    elif kind == "assistant.message" and (
        isinstance(at(data, "content"), str) or at(data, "toolRequests")
    ):
        _take_reply(conversation, uid, data, time)
        calls |= {text_at(one, "toolCallId"): one for one in objects_at(data, "toolRequests")}
    elif kind == "tool.execution_complete":
        call = calls.pop(text_at(data, "toolCallId"), {})
        conversation.interject(uid, _words_in_result(call, data), time)
        _take_result(conversation, call, data)
    elif kind == "session.task_complete":
        conversation.assistant(uid, text_at(data, "summary"), time, final=True)
    elif kind in ("abort", "session.error", "session.shutdown"):
        conversation.end()
    elif (found := _UNKNOWN_MESSAGE.fullmatch(kind)) and not kind.endswith(("_delta", "_start")):
        conversation.unknown(is_prompt=found[1] != "assistant")
    else:
        return kind.startswith((*_BOOKKEEPING, "assistant."))
    return True


def _remote(context: object) -> str:
    on_github = text_at(context, "hostType") == "github"
    host = text_at(context, "repositoryHost") or ("github.com" if on_github else "")
    name = text_at(context, "repository")
    return f"https://{host}/{name}" if host and name else ""


def _take_prompt(conversation: Conversation, uid: str, data: object, time: float | None) -> None:
    text, source = text_at(data, "content"), text_at(data, "source")
    if source.startswith("schedule-"):
        conversation.machine("scheduled", uid, text, time)
    elif source.startswith("skill-") or at(data, "isAutopilotContinuation"):
        # The same turn goes on.
        return
    elif source.startswith(("agent-", "system")):
        conversation.machine("notice", uid, text, time)
    else:
        conversation.user(uid, text, time, mid_turn=True)


def _take_reply(conversation: Conversation, uid: str, data: object, time: float | None) -> None:
    index, count = at(data, "chunkIndex"), at(data, "chunkCount")
    in_chunks = isinstance(index, int) and isinstance(count, int)
    add = conversation.more if in_chunks and index else conversation.assistant
    add(uid, text_at(data, "content"), time)
    if at(data, "toolRequests"):
        conversation.tool()
    elif in_chunks and index + 1 < count:
        conversation.goes_on()


def _words_in_result(call: Record, data: object) -> str:
    """Only the agent's own tools count, since any other can print what it likes."""
    output, error = text_at(data, "result", "content"), text_at(data, "error", "message")
    arguments = _arguments(call)
    if at(data, "error", "code") == "denied" and error.startswith(_REFUSED):
        return error.removeprefix(_REFUSED)
    if call.get("name") == "ask_user" and (answer := _ANSWERED.match(output)):
        asked = text_at(arguments, "question") or text_at(arguments, "message")
        return answers_text([(asked, answer[1].strip())])
    if call.get("name") == "exit_plan_mode" and output.startswith("Plan approved"):
        return accepted_plan(text_at(arguments, "summary"))
    if call.get("name") == "exit_plan_mode" and output.startswith(_PLAN_REFUSED):
        return output.removeprefix(_PLAN_REFUSED).partition(_PLAN_REFUSED_FOOTER)[0]
    return ""


def _arguments(call: Record) -> object:
    return loaded(call.get("arguments")) or call.get("arguments")


def _take_result(conversation: Conversation, call: Record, data: object) -> None:
    name, output = text_at(call, "name"), text_at(data, "result", "content")
    arguments = _arguments(call)
    if at(data, "success") is not True:
        return
    if name not in SHELLS:
        take_finished_call(conversation.work, name, arguments, "", None)
    elif exited := _EXITED.search(output):
        output = output[: exited.start()]
        take_finished_call(conversation.work, name, arguments, output, int(exited[1]))


def _workspace_folder(file: Path) -> str:
    text = file.read_text(errors="replace") if file.is_file() else ""
    found = re.search(r"""^cwd: *["']?(/.*?)["']?\s*$""", text, re.MULTILINE)
    return found[1] if found else ""


def _roots() -> list[Path]:
    return [places.from_environment("COPILOT_HOME", Path.home() / ".copilot") / "session-state"]


SOURCE = Source("copilot", 2, _roots, ("COPILOT_HOME",), _find, _read)
