"""A session of Cline's SDK: the messages as the model saw them, beside a manifest."""

import re
from pathlib import Path
from typing import Any

from metadocs.base.loose_json import at, list_at, loaded, objects_at, text_at
from metadocs.base.text import digest
from metadocs.sources.conversation import Conversation
from metadocs.sources.fields import joined_text, moment
from metadocs.sources.harness_text import answers_text, unwrap
from metadocs.sources.model import Reading
from metadocs.sources.whole_json import feed_whole, side_file
from metadocs.sources.work import take_finished_call

SUFFIX = ".messages.json"

_TYPED = re.compile(r'<user_input(?: mode="\w+")?>')
# A skill or workflow, put in the place of its slash command.
_COMMAND = re.compile(r'<user_command slash="([^"\n]*)">(.*?)(?:</user_command>|\Z)', re.DOTALL)
_TEAM_ORDER = "spawn a team of agents for the following task:"
_CANNED = (
    "[TASK RESUMPTION]",
    "The user approved switching to act mode. Continue with the approved plan now.",
    "System-delivered teammate async run updates:",
    "<hook_context",
)
# It ends the copy of an older task, which is read from the task's own folder.
_END_OF_TASK = "Warning: this is a legacy conversation, which means tool names may have changed."
_DENIALS = ("User denied the tool execution", "The user denied this edit.")
_EXIT_CODE = re.compile(r"Command exited with code (\d{1,4})")


def manifest_of(path: str) -> str:
    return path.removesuffix(SUFFIX) + ".json"


def read(path: Path, now: float) -> list[Reading]:
    manifest = side_file(Path(manifest_of(str(path))))
    conversation = Conversation(path.name.removesuffix(SUFFIX), path.stat().st_mtime)
    conversation.folder = text_at(manifest, "cwd") or text_at(manifest, "workspace_root")

    def take(whole: object) -> bool:
        if at(whole, "agent") in ("subagent", "teammate"):
            return True
        conversation.session_id = text_at(whole, "sessionId") or conversation.session_id
        automated = at(whole, "origin", "mode") == "automation"
        conversation.attended = at(manifest, "interactive") is not False and not automated
        _Messages(conversation).take_all(list_at(whole, "messages"))
        return isinstance(at(whole, "messages"), list) and not conversation.drifted

    report = feed_whole(path, take)
    return [conversation.reading(now), report]


class _Messages:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._calls: dict[str, dict[str, Any]] = {}
        self._wraps_prompts = self._working = False

    def take_all(self, messages: list[Any]) -> None:
        ends = [n for n, one in enumerate(messages, 1) if _text_of(one).startswith(_END_OF_TASK)]
        for message in messages[ends[0] if ends else 0 :]:
            role, time = at(message, "role"), moment(at(message, "ts"))
            # Its own id is short. A fork keeps both that and the time.
            uid = text_at(message, "id") if time else ""
            uid = uid and digest(uid, str(time))[:32]
            if role not in ("user", "assistant") or not _is_readable(message):
                self._conversation.unknown(is_prompt=role == "user")
            elif _is_hidden(message):
                continue
            elif role == "assistant":
                self._take_reply(uid, message, time)
            else:
                for number, result in enumerate(_blocks(message, "tool_result")):
                    words = self._take_result(result)
                    self._conversation.interject(uid and f"{uid}:{number}", words, time)
                self._take_prompt(uid, message, time)

    def _take_prompt(self, uid: str, message: object, time: float | None) -> None:
        text = _text_of(message)
        if wrapper := _TYPED.search(text):
            self._wraps_prompts = True
            text = text[wrapper.end() :].rsplit("</user_input>", 1)[0]
        # Notices of loops and mistakes bear no mark but this.
        elif _blocks(message, "tool_result") or (self._wraps_prompts and self._working):
            return
        text = _COMMAND.sub(_as_typed, unwrap(text, ["mode_notice"]))
        if text.startswith(_CANNED):
            self._conversation.machine("notice")
        else:
            self._conversation.user(uid, text, time, mid_turn=True)
        self._working = True

    def _take_reply(self, uid: str, message: object, time: float | None) -> None:
        calls = _blocks(message, "tool_use")
        self._calls |= {text_at(call, "id"): call for call in calls}
        self._working = bool(calls)
        handed_in = [one for one in calls if one.get("name") == "submit_and_exit"]
        if handed_in:
            summary = text_at(handed_in[-1], "input", "summary")
            self._conversation.assistant(uid, summary, time, final=True)
        elif calls:
            self._conversation.tool()
        else:
            self._conversation.assistant(uid, _text_of(message), time, bool(at(message, "metrics")))

    def _take_result(self, result: dict[str, Any]) -> str:
        """Returns the person's words in it."""
        call = self._calls.get(text_at(result, "tool_use_id"))
        name, arguments, content = text_at(call, "name"), at(call, "input"), result.get("content")
        printed = text_at(content) or joined_text(objects_at(content))
        # A result is stored as it is, or as JSON within a text.
        value = loaded(printed) or content
        if (refusal := text_at(value, "error") or printed).startswith(_DENIALS):
            return refusal.partition("\n<feedback>\n")[2].rpartition("\n</feedback>")[0]
        if result.get("is_error"):
            return ""
        work = self._conversation.work
        if name == "ask_question":
            # With nobody to ask, the CLI picks the first option itself.
            asked = self._conversation.attended
            return answers_text([(text_at(arguments, "question"), printed)]) if asked else ""
        if name == "run_commands":
            for one in objects_at(value):
                failed = _EXIT_CODE.fullmatch(text_at(one, "error"))
                if failed or one.get("success") is True:
                    exit_code = int(failed[1]) if failed else 0
                    work.ran(text_at(one, "query"), text_at(one, "result"), exit_code)
        elif at(value, "success") is True:
            take_finished_call(work, name, arguments, "", None)
        return ""


def _as_typed(command: re.Match[str]) -> str:
    own = command[2].removeprefix(_TEAM_ORDER) if command[2].startswith(_TEAM_ORDER) else ""
    return f"/{command[1]}{own}"


def _blocks(message: object, kind: str) -> list[dict[str, Any]]:
    return [block for block in objects_at(message, "content") if block.get("type") == kind]


def _text_of(message: object) -> str:
    return text_at(message, "content") or joined_text(_blocks(message, "text"))


def _is_readable(message: object) -> bool:
    blocks = objects_at(message, "content")
    return isinstance(at(message, "content"), str | list) and all(
        (block.get("type") == "text") == ("text" in block) for block in blocks
    )


def _is_hidden(message: object) -> bool:
    """Reminders, summaries and errors, which Cline does not show as dialogue either."""
    shown_as = at(message, "metadata", "displayRole")
    return shown_as in ("system", "status", "error") or (
        at(message, "role") == "user"
        and not _blocks(message, "tool_result")
        and (
            at(message, "metadata", "userRunSpan") == 0
            or text_at(message, "metadata", "kind").endswith(("_notice", "_reminder"))
        )
    )
