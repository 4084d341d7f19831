"""What OpenCode's messages mean."""

import re

from metadocs.base.loose_json import at, list_at, objects_at, text_at
from metadocs.sources.conversation import Conversation
from metadocs.sources.fields import joined_text
from metadocs.sources.harness_text import accepted_plan, answers_text
from metadocs.sources.plan_drafts import PlanDrafts
from metadocs.sources.readers.opencode.tables import StoredMessage
from metadocs.sources.work import exit_code_in, take_finished_call
from metadocs.sources.work.common_tools import SHELLS

_BOOKKEEPING = (
    *("synthetic", "system", "skill", "shell", "compaction"),
    *("agent-switched", "model-switched"),
)
_OLD_REFUSAL = (
    "The user rejected permission to use this specific tool call with the following feedback: "
)
# A rule's refusal, and that of `opencode run`, are recorded just as the person's reason is.
_NOBODYS_REFUSALS = ("Permission denied: ", "This non-interactive run cannot ")
# An upgrade adds this to a prompt, and a later fork keeps it.
_LOST_ATTACHMENT = re.compile(r"^\[Attachment unavailable after migration: .*\]$", re.MULTILINE)
_PLAN_FILE = re.compile(r"(?:^|/)\.?opencode/plans?/[^/]+\.md$")


class Narrator:
    """Tells a conversation of each message."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._plans = PlanDrafts()

    def take(self, message: StoredMessage) -> None:
        conversation = self._conversation
        if message.kind in ("user", "assistant") and not _is_readable(message):
            conversation.unknown(is_prompt=message.kind == "user")
        elif message.kind == "user":
            self._take_prompt(message)
        elif message.kind == "assistant":
            self._take_reply(message)
        elif message.kind == "idle":
            conversation.end()
        elif message.kind == "location-switched":
            moved_to = text_at(message.data, "location", "directory")
            conversation.folder = moved_to or conversation.folder
        elif message.kind not in _BOOKKEEPING and (
            not message.kind or message.parts or at(message.data, "text")
        ):
            conversation.unknown()

    def _take_prompt(self, message: StoredMessage) -> None:
        text = _LOST_ATTACHMENT.sub("", _spoken(message.parts))
        if any(at(part, "type") == "compaction" for part in message.parts):
            self._conversation.end()
        elif at(message.data, "metadata", "schedule"):
            self._conversation.machine("scheduled")
        else:
            self._conversation.user(message.id, text, message.time)

    def _take_reply(self, message: StoredMessage) -> None:
        conversation, data = self._conversation, message.data
        if at(data, "summary") is True:
            return
        calls = [place for place, part in enumerate(message.parts) if at(part, "type") == "tool"]
        for number, place in enumerate(calls):
            self._take_call(message, message.parts[place], f"{message.id}:{number}")
        finish = at(data, "finish")
        if at(data, "error"):
            conversation.abort()
        elif not at(data, "time", "completed") or finish == "tool-calls" or (calls and not finish):
            conversation.tool()
        else:
            after_tools = message.parts[calls[-1] + 1 :] if calls else message.parts
            conversation.assistant(message.id, _spoken(after_tools), message.time, final=True)

    def _take_call(self, message: StoredMessage, part: object, uid: str) -> None:
        name, state = text_at(part, "tool") or text_at(part, "name"), at(part, "state")
        self._conversation.interject(uid, self._words_in(name, state), message.time)
        exit_code = exit_code_in(state, "metadata", "exit")
        # A command that was stopped is completed too, but has no exit code.
        if at(state, "status") != "completed" or (name in SHELLS and exit_code is None):
            return
        arguments = at(state, "input")
        path = text_at(arguments, "filePath") or text_at(arguments, "path")
        if not _PLAN_FILE.search(path):
            output = text_at(state, "output") or joined_text(objects_at(state, "content"))
            take_finished_call(self._conversation.work, name, arguments, output, exit_code)
        elif name == "write":
            self._plans.write(path, text_at(arguments, "content"))
        elif name == "edit":
            old, new = text_at(arguments, "oldString"), text_at(arguments, "newString")
            self._plans.edit(path, old, new, bool(at(arguments, "replaceAll")))

    def _words_in(self, name: str, state: object) -> str:
        """The person's: the reason for a refusal, answers, or a plan that they accepted."""
        if at(state, "status") != "completed":
            reason = text_at(state, "error") or text_at(state, "error", "message")
            if at(state, "error", "type") == "permission.rejected":
                return "" if reason.startswith(_NOBODYS_REFUSALS) else reason
            return reason.removeprefix(_OLD_REFUSAL) if reason.startswith(_OLD_REFUSAL) else ""
        if name == "question":
            asked = list_at(state, "input", "questions")
            given = list_at(state, "metadata", "answers")
            return answers_text(
                (text_at(question, "question"), ", ".join(map(text_at, list_at(answer))))
                for question, answer in zip(asked, given, strict=False)
            )
        return accepted_plan(self._plans.text()) if name == "plan_exit" else ""


def _is_readable(message: StoredMessage) -> bool:
    if message.kind == "assistant" and not (message.parts or at(message.data, "time")):
        return False
    return all(
        isinstance(at(part, "text"), str)
        if (kind := text_at(part, "type")) == "text"
        else kind == "reasoning" or (kind and not at(part, "text"))
        for part in message.parts
    )


def _spoken(parts: list[object]) -> str:
    return joined_text(
        [
            part
            for part in objects_at(parts)
            if part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))
        ]
    )
