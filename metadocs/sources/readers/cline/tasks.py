"""A task of Cline's extension up to version 3: the list of what its panel showed."""

import re
from os.path import basename
from pathlib import Path

from metadocs.base.loose_json import at, list_at, loaded, objects_at, text_at
from metadocs.sources.conversation import Conversation
from metadocs.sources.fields import moment
from metadocs.sources.harness_text import answers_text
from metadocs.sources.model import Reading
from metadocs.sources.whole_json import feed_whole, side_file

_FOLDER = re.compile(r"^# Current Working Directory \((/.*)\) Files$", re.MULTILINE)
_EDITS = ("editedExistingFile", "newFileCreated", "fileDeleted")
_OTHER_TOOLS = ("use_mcp_server", "browser_action_launch", "use_subagents")
_SAVED = re.compile(r"successfully saved to (.*)")
_RAN = re.compile(
    r"\s*Command (?:executed\.|executed successfully \(exit code (0)\)\."
    r"|failed with exit code (\d{1,4})\.)(?:\nOutput:\n)?"
)
# What follows a result in a request.
_NEXT_BLOCK = re.compile(
    r"\n\n(?:\[Tool\]\n|\[\w+ for '|<environment_details>|\n?# (?:TODO LIST|task_progress))"
)


def read(path: Path, now: float) -> list[Reading]:
    conversation = Conversation(path.parent.name, path.stat().st_mtime)
    panel = _Panel(conversation)

    def take(whole: object) -> bool:
        for place, entry in enumerate(list_at(whole)):
            panel.take(entry, is_first=not place)
        return isinstance(whole, list) and not conversation.drifted

    report = feed_whole(path, take)
    conversation.folder = conversation.folder or _listed_folder(path.parent)
    return [conversation.reading(now), report]


class _Panel:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._question = ""
        # Asked for since the last request to the model, which then says how they went.
        self._commands: list[str] = []
        self._edits: list[str] = []

    def take(self, entry: object, is_first: bool) -> None:
        conversation = self._conversation
        kind, text = text_at(entry, text_at(entry, "type")), text_at(entry, "text")
        time = moment(at(entry, "ts"))
        uid = str(round(time * 1000)) if time else ""
        if at(entry, "type") not in ("ask", "say") or not kind:
            conversation.unknown()
        elif at(entry, "partial"):
            return
        elif kind == "task" or (is_first and kind == "text"):
            conversation.user(uid, text, time)
        elif is_first:
            conversation.unknown(is_prompt=True)
        elif kind == "user_feedback" and self._question:
            self._answer(uid, text, time)
        elif kind == "user_feedback":
            conversation.user(uid, text, time, mid_turn=True)
        elif kind == "text" and text.strip():
            conversation.assistant(uid, text, time)
            conversation.goes_on()
        elif kind in ("completion_result", "plan_completion_result"):
            conversation.assistant(uid, text.removesuffix("HAS_CHANGES"), time, final=True)
        elif kind in ("followup", "plan_mode_respond", "plan_mode_response"):
            self._take_ask(uid, kind, text, time)
        elif kind == "resume_task":
            conversation.abort()
        else:
            self._take_step(kind, text)

    def _take_ask(self, uid: str, kind: str, text: str, time: float | None) -> None:
        # Early versions wrote the bare text.
        fields = loaded(text) if text.startswith("{") else None
        chosen, choice_id = text_at(fields, "selected"), uid and f"{uid}:choice"
        if kind == "followup":
            self._conversation.tool()
            self._question = text_at(fields, "question") if fields else text
            if chosen:
                self._answer(choice_id, chosen, time)
        else:
            plan = text_at(fields, "response") if fields else text
            self._conversation.assistant(uid, plan, time, final=True)
            if chosen:
                self._conversation.user(choice_id, chosen, time)

    def _answer(self, uid: str, text: str, time: float | None) -> None:
        self._conversation.interject(uid, answers_text([(self._question, text)]), time)
        self._question = ""

    def _take_step(self, kind: str, text: str) -> None:
        if kind == "api_req_started":
            self._question = ""
            self._take_results(text_at(loaded(text), "request"))
        elif kind == "command":
            self._commands.append(text.removesuffix("REQ_APP"))
        elif kind == "tool":
            call = loaded(text)
            self._edits += [text_at(call, "path")] if at(call, "tool") in _EDITS else []
        elif kind not in _OTHER_TOOLS:
            return
        self._conversation.tool()

    def _take_results(self, request: str) -> None:
        conversation = self._conversation
        if not conversation.folder and (named := _FOLDER.findall(request)):
            conversation.folder = named[-1]
        saved = "\n".join(_SAVED.findall(request))
        for path in self._edits:
            if basename(path) in saved or "Successfully applied patch" in request:
                conversation.work.edited(path)
        for command in self._commands:
            result = request.partition(f"[execute_command for '{command}'] Result:")[2]
            if ran := _RAN.match(result):
                output = _NEXT_BLOCK.split(result[ran.end() :], maxsplit=1)[0]
                code = ran[1] or ran[2]
                conversation.work.ran(command, output, int(code) if code else None)
        self._commands, self._edits = [], []


def _listed_folder(task: Path) -> str:
    """A window with several folders gives the model only their names."""
    history = objects_at(side_file(task.parent.parent / "state/taskHistory.json"))
    listed = next((one for one in history if one.get("id") == task.name), None)
    return text_at(listed, "cwdOnTaskInitialization") or text_at(listed, "shadowGitConfigWorkTree")
