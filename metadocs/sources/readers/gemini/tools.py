"""Gemini CLI's tool calls: the work that they did, and the person's words in their results."""

import re
from typing import NamedTuple

from metadocs.base.loose_json import at, list_at, loaded, object_at, text_at
from metadocs.sources.harness_text import accepted_plan, answers_text
from metadocs.sources.jsonl import NeedsWholeFile
from metadocs.sources.logfile import Record
from metadocs.sources.plan_drafts import PlanDrafts
from metadocs.sources.work import WorkRecorder, take_finished_call
from metadocs.sources.work.common_tools import EDITORS
from metadocs.sources.work.recorder import may_be_work

_SHELL = "run_shell_command"
# What the shell tool puts after a command's output.
_SHELL_TRAILER = re.compile(
    r"(?:Error: \(none\)|Exit Code: (\d{1,4}|\(none\))|Signal: .*|Background PIDs: .*"
    r"|Process Group PGID: .*|</untrusted_context>|)"
)
# In plan mode the call names a bare file, and only its result shows where that went.
_WROTE_PLAN = re.compile(r"/\.gemini/tmp/[^\n]{1,300}/plans/")
_OBJECTION = "Plan rejected. User feedback: "


class ToolCall(NamedTuple):
    # Among the calls of its message.
    number: int
    name: str
    arguments: Record
    output: str = ""
    drafts_plan: bool = False


def telling_calls(calls: list[Record]) -> tuple[ToolCall, ...]:
    """Those that were carried out and matter, without the contents of files."""
    kept = []
    for number, call in enumerate(calls):
        response = at(call, "result", 0, "functionResponse", "response")
        name, output = text_at(call, "name"), text_at(response, "output")
        if call.get("status") != "success" or (at(response, "error") and name != _SHELL):
            continue
        arguments = object_at(call, "args")
        did_work = name == _SHELL and may_be_work(text_at(arguments, "command"))
        if did_work or name in ("ask_user", "exit_plan_mode"):
            kept.append(ToolCall(number, name, arguments, output))
        elif name in EDITORS and _WROTE_PLAN.search(output[:1000].partition("\n")[0]):
            kept.append(ToolCall(number, name, arguments, drafts_plan=True))
        elif name in EDITORS:
            kept.append(ToolCall(number, name, {"file_path": arguments.get("file_path")}))
    return tuple(kept)


def take_call(call: ToolCall, work: WorkRecorder, plans: PlanDrafts, partial: bool) -> str:
    """Returns the person's words in it."""
    arguments, output = call.arguments, call.output
    if call.name == "ask_user":
        given = at(loaded(output), "answers")
        return answers_text(
            (text_at(question, "question"), text_at(given, str(number)))
            for number, question in enumerate(list_at(arguments, "questions"))
        )
    if call.name == "exit_plan_mode":
        return _verdict(call, plans, partial)
    if call.drafts_plan and call.name == "write_file":
        plans.write(text_at(arguments, "file_path"), text_at(arguments, "content"))
    elif call.drafts_plan:
        old, new = text_at(arguments, "old_string"), text_at(arguments, "new_string")
        plans.edit(text_at(arguments, "file_path"), old, new, bool(arguments.get("allow_multiple")))
    elif call.name != _SHELL:
        take_finished_call(work, call.name, arguments, "", None)
    elif "Output: " in output and not output.startswith("Command was"):
        take_finished_call(work, call.name, arguments, *_shell_result(output))
    return ""


def _verdict(call: ToolCall, plans: PlanDrafts, partial: bool) -> str:
    if call.output.startswith(_OBJECTION):
        return call.output.removeprefix(_OBJECTION).rpartition("\n\nThe plan is stored at: ")[0]
    # With nobody to ask, it approves the plan itself and goes on in YOLO mode.
    if not call.output.startswith("Plan approved.") or "YOLO" in call.output.partition("\n")[0]:
        return ""
    file = text_at(call.arguments, "plan_filename") or text_at(call.arguments, "plan_path")
    plan = plans.text(file)
    if partial and not plan:
        raise NeedsWholeFile
    return accepted_plan(plan)


def _shell_result(text: str) -> tuple[str, int]:
    """The output and the exit code, which is left out when it is 0."""
    lines, exit_code = text.partition("Output: ")[2].split("\n"), 0
    while lines and (trailer := _SHELL_TRAILER.fullmatch(lines[-1])):
        if trailer[1]:
            exit_code = int(trailer[1]) if trailer[1].isdigit() else -1
        lines.pop()
    return "\n".join(lines).removeprefix("(empty)"), exit_code
