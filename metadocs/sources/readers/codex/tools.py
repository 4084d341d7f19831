"""The work in a thread's tool calls.

A rollout tells of a call in the model's items, in an event, or in both. The first to give its end
counts.
"""

import re
import shlex
from dataclasses import dataclass, field
from urllib.parse import unquote

from metadocs.base.loose_json import at, list_at, loaded, object_at, objects_at, text_at
from metadocs.sources.conversation import Conversation
from metadocs.sources.work import exit_code_in

ENDINGS = ("exec_command_end", "CommandExecution", "patch_apply_end", "FileChange")
_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
_EXITED = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,4})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_PATCHED = "Success. Updated the following files"


@dataclass
class _OpenCall:
    id: str
    command: str
    folder: str
    patch: str = ""
    output: list[str] = field(default_factory=list)


class ThreadTools:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._waiting: dict[str, _OpenCall] = {}
        # Commands whose result comes with a later `write_stdin`, by their session id.
        self._running: dict[str, _OpenCall] = {}
        self._ended: set[str] = set()

    def take_call(self, item: object) -> None:
        call_id, name = text_at(item, "call_id"), text_at(item, "name")
        given = loaded(at(item, "arguments")) or at(item, "action")
        folder = text_at(given, "workdir") or text_at(given, "working_directory")
        if name == "apply_patch":
            patch = text_at(item, "input") or text_at(given, "input")
            self._waiting[call_id] = _OpenCall(call_id, "", folder, patch)
        elif name in _SHELLS or at(item, "type") == "local_shell_call":
            line = text_at(given, "cmd") or _command_line(given)
            patch = line if "*** Begin Patch" in line else ""
            self._waiting[call_id] = _OpenCall(call_id, "" if patch else line, folder, patch)
        elif name == "write_stdin" and (call := self._running.get(str(at(given, "session_id")))):
            self._waiting[call_id] = call
            # What is typed into a program can make it show anything.
            if text_at(given, "chars").strip():
                self._ended.add(call.id)

    def take_output(self, item: object) -> None:
        call = self._waiting.pop(text_at(item, "call_id"), None)
        if call is None or call.id in self._ended:
            return
        text = text_at(item, "output") or text_at(item, "output", "content")
        text = text or "".join(text_at(one, "text") for one in objects_at(item, "output"))
        head, _, output = text.partition("\nOutput:\n")
        exit_code = int(exited[1]) if (exited := _EXITED.search(head)) else None
        if text.startswith("{"):
            whole = loaded(text)
            output, exit_code = (
                text_at(whole, "output"),
                exit_code_in(whole, "metadata", "exit_code"),
            )
        call.output.append(output)
        if call.patch and _PATCHED in text:
            self._conversation.work.patched(call.patch, call.folder)
        elif exit_code is not None:
            self._ran(call, exit_code)
        elif running := _RUNNING.search(head):
            self._running[running[1]] = call

    def take_ending(self, ending: object) -> None:
        call_id = text_at(ending, "call_id") or text_at(ending, "id")
        status = text_at(ending, "status")
        if call_id in self._ended or status == "declined" or at(ending, "source") == "user_shell":
            return
        exit_code = exit_code_in(ending, "exit_code")
        if exit_code is not None and (line := _command_line(ending)):
            folder = text_at(ending, "cwd")
            if folder.startswith("file://"):
                folder = unquote(folder.removeprefix("file://"))
            self._ran(
                _OpenCall(call_id, line, folder, output=[text_at(ending, "aggregated_output")]),
                exit_code,
            )
        elif at(ending, "success") is True or status == "completed":
            for path, change in object_at(ending, "changes").items():
                self._conversation.work.edited(path)
                self._conversation.work.edited(text_at(change, "move_path"))

    def _ran(self, call: _OpenCall, exit_code: int) -> None:
        if call.id:
            self._ended.add(call.id)
        output = "".join(call.output)
        self._conversation.work.ran(call.command, output, exit_code, call.folder)


def _command_line(holder: object) -> str:
    words = [word for word in list_at(holder, "command") if isinstance(word, str)]
    if len(words) == 3 and words[1] in ("-c", "-lc"):
        return words[2]
    return text_at(holder, "command") or shlex.join(words)
