"""The work in a turn's tool calls, and in those of the subagents that it started."""

import os
import re
from contextlib import suppress

import msgspec
from msgspec import Raw, Struct

from metadocs.base.loose_json import objects_at, text_at
from metadocs.sources.jsonl import BUFFER_BYTES, Lines
from metadocs.sources.readers.claude.records import DECODER, Block, Record, parse
from metadocs.sources.work import WorkRecorder

_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_DELEGATES = ("Task", "Agent")
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d+)\n?")
_DID_NOT_FINISH = re.compile(
    r"<tool_use_error>|The user doesn|Permission (?:for|to) |\[Request interrupted|\w+:\w+ hook"
    r"|Command (?:running in|was manually) background|Command timed out|.*moved to the background"
    r"|.*(?:tool|command|action).* (?:(?:was|is) (?:blocked|denied)|requires? approval)"
)
_AGENT_ID = re.compile(rb'"agentId": ?"([\w-]{1,80})"')
# A progress record opens with the subagent's message, and may go on for megabytes.
_PROGRESS_OPENING = 2048
# Of a result that comes in parts, since joining them doubles their memory.
_LONGEST_PART = 1_000_000


class _Arguments(Struct):
    command: str = ""
    file_path: str = ""
    notebook_path: str = ""
    run_in_background: bool | None = None


class _Progress(Struct):
    message: Record


class ToolCalls:
    """A result is parsed only if it is a command's, since results are most of a transcript."""

    def __init__(self, transcript: str, recorder: WorkRecorder, of_subagent: bool = False) -> None:
        self.recorder = recorder
        self._transcript = transcript
        self._of_subagent = of_subagent
        self._waiting: dict[str | None, tuple[Block, str]] = {}
        self._subagents: ToolCalls | None = None

    def take(self, record: Record, blocks: list[Block]) -> None:
        if record.git_branch and not self._of_subagent:
            self.recorder.branch = record.git_branch
        for block in blocks:
            if block.type == "tool_use" and self._matters(block):
                self._waiting[block.id] = block, record.cwd or ""
            elif block.type == "tool_result" and block.tool_use_id in self._waiting:
                self._take_result(record, block, *self._waiting.pop(block.tool_use_id))

    def take_progress(self, data: Raw) -> None:
        """Some versions copy each record of a subagent into the session's own transcript."""
        opening = memoryview(data)[:_PROGRESS_OPENING].tobytes()
        if b'"tool_use' in opening:
            with suppress(ValueError, RecursionError):
                self._take_from_subagent(msgspec.json.decode(data, type=_Progress).message)

    def _matters(self, call: Block) -> bool:
        if call.name == "Bash":
            return not self._of_subagent or b"commit" in bytes(call.input)
        return call.name in _EDITORS or (call.name in _DELEGATES and not self._of_subagent)

    def _take_result(self, record: Record, result: Block, call: Block, folder: str) -> None:
        if call.name in _DELEGATES:
            if agent := _AGENT_ID.search(record.tool_use_result):
                self._read_subagent(agent[1].decode())
            return
        try:
            given = msgspec.json.decode(call.input, type=_Arguments)
        except (ValueError, RecursionError):
            return
        if call.name == "Bash" and not given.run_in_background:
            self._take_output(given.command, result, folder)
        elif (
            not result.is_error
            and b"The user doesn" not in memoryview(result.content)[:64].tobytes()
        ):
            self.recorder.edited(given.file_path or given.notebook_path, folder)

    def _take_output(self, command: str, result: Block, folder: str) -> None:
        content = parse(result.content)
        parts = (text_at(one, "text")[-_LONGEST_PART:] for one in objects_at(content))
        output = text_at(content) or "\n".join(parts)
        exit_code = 0
        if result.is_error and (stated := _EXIT_CODE.match(output)):
            exit_code, output = int(stated[1][:4]), output[stated.end() :]
        elif result.is_error:
            exit_code = -1
        if not _DID_NOT_FINISH.match(output[:300]):
            self.recorder.ran(command, output, exit_code, folder, commits_only=self._of_subagent)

    def _read_subagent(self, agent: str) -> None:
        own_folder = f"{self._transcript.removesuffix('.jsonl')}/subagents"
        for folder in (own_folder, os.path.dirname(self._transcript)):
            # Its work is an extra, so a file that is missing or damaged is no fault of the session.
            if os.path.isfile(path := f"{folder}/agent-{agent}.jsonl"):
                with suppress(OSError), open(path, "rb", buffering=BUFFER_BYTES) as file:
                    for record in Lines(file, DECODER):
                        self._take_from_subagent(record)

    def _take_from_subagent(self, record: Record | None) -> None:
        if self._subagents is None:
            self._subagents = ToolCalls(self._transcript, self.recorder, of_subagent=True)
        if record and record.message and isinstance(record.message.content, list):
            self._subagents.take(record, record.message.content)
