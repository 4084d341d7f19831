"""A session's requests: each is a prompt, and the parts of the response to it."""

import re
from collections.abc import Iterator
from os.path import basename
from typing import Any

from metadocs.base.loose_json import at, list_at, objects_at, text_at
from metadocs.base.text import visible
from metadocs.sources.conversation import Conversation
from metadocs.sources.fields import moment
from metadocs.sources.readers.copilot_chat.changes import ChangeLog
from metadocs.sources.readers.copilot_chat.questions import Questions
from metadocs.sources.readers.copilot_chat.workspace import path_of
from metadocs.sources.work import WorkRecorder, exit_code_in

_PENDING, _COMPLETE, _CANCELLED, _FAILED, _NEEDS_INPUT = range(5)
_DENIED, _SKIPPED = 0, 5
_NOT_TYPED = (
    *("isSystemInitiated", "confirmation", "origin"),
    *("hiddenFromTranscript", "requestHiddenFromTranscript"),
)
# What the buttons below a plan send.
_START, _SAVE_PLAN = "Start implementation", "#createFile the plan as is into an untitled file"
_TOOL = "toolInvocationSerialized"
# These are often called after the answer is given.
_CLOSING_TOOLS = ("manage_todo_list", "task_complete")
_TEXT_EDITS = ("textEditGroup", "notebookEditGroup")
# An edit is shown within a fence of its own, which is empty without it.
_EDIT = "\0"
_EMPTY_FENCE = re.compile(r"(?m)^`{3,9}\w{0,20}\s{0,9}\0[\0\s]{0,99}`{3,9}$")


def take_session(conversation: Conversation, log: ChangeLog, folders: list[str]) -> None:
    conversation.session_id = text_at(log.session, "sessionId") or conversation.session_id
    conversation.folder = folders[0] if folders else ""
    requests = list_at(log.session, "requests")
    kept = {text_at(one, "requestId") for one in requests if not _is_undone(one)}
    for request in (*log.removed, *filter(_is_undone, requests)):
        if text_at(request, "requestId") not in kept:
            _take_request(conversation, request)
    conversation.withdraw_from(0)
    for request in (one for one in requests if not _is_undone(one)):
        # With several folders open, a turn belongs where its edits are.
        edited = [path for part in objects_at(request, "response") for path in _edits_in(part)]
        holders = (one for path in edited for one in folders if path.startswith(f"{one}/"))
        conversation.folder = next(holders, conversation.folder)
        _take_request(conversation, request)


def _is_undone(request: object) -> bool:
    """With a stop, only the edits after that are undone."""
    mark = at(request, "shouldBeRemovedOnSend")
    return bool(at(request, "isHidden") or (mark and not at(mark, "afterUndoStop")))


def _take_request(conversation: Conversation, request: object) -> None:
    uid, time = text_at(request, "requestId"), moment(at(request, "timestamp"))
    message = at(request, "message")
    text = message if isinstance(message, str) else at(message, "text")
    if not isinstance(text, str) or not isinstance(at(request, "response") or [], list):
        conversation.unknown(is_prompt=True)
        return
    ended = moment(at(request, "modelState", "completedAt"))
    # A fork gives each request a new id, and one new time for both its start and its end.
    conversation.copied = time is not None and ended == time
    if text == _START or text.startswith(_SAVE_PLAN):
        conversation.machine("stock")
    elif any(at(request, name) for name in _NOT_TYPED):
        conversation.machine("notice")
    else:
        conversation.user(uid, text_at(text), time)
    answer = _take_parts(conversation, request, uid, time)
    state = at(request, "modelState", "value")
    if state in (_CANCELLED, _FAILED) or at(request, "isCanceled") or _failed(request):
        conversation.abort()
    elif state in (_PENDING, _NEEDS_INPUT):
        conversation.tool()
    else:
        is_over = state == _COMPLETE or at(request, "result") is not None
        conversation.assistant(uid and f"{uid}:answer", answer, ended or time, final=is_over)


def _failed(request: object) -> bool:
    return bool(at(request, "result", "errorDetails"))


def _take_parts(conversation: Conversation, request: object, uid: str, time: float | None) -> str:
    """Returns the text that no work follows."""
    pieces: list[str] = []
    before_closing, questions = "", Questions(request)
    for number, part in enumerate(objects_at(request, "response")):
        kind = part.get("kind")
        for path in _edits_in(part):
            conversation.work.edited(path)
        if kind in ("questionCarousel", "planReview"):
            conversation.interject(uid and f"{uid}:{number}", questions.words_in(part), time)
        if kind in (_TOOL, "questionCarousel", "planReview"):
            _take_command(conversation.work, part)
            is_closing = part.get("toolId") in _CLOSING_TOOLS
            before_closing = (_joined(pieces) or before_closing) if is_closing else ""
            pieces = []
        elif kind is None and not isinstance(part.get("value", ""), str):
            conversation.unknown()
        else:
            pieces.append(_EDIT if kind in _TEXT_EDITS else _text_in(part))
    return _joined(pieces) or before_closing


def _joined(pieces: list[str]) -> str:
    text = "".join(pieces)
    if _EDIT in text:
        text = re.sub(r"\n{3,}", "\n\n", _EMPTY_FENCE.sub("", text).replace(_EDIT, ""))
    return text.strip()


def _text_in(part: dict[str, Any]) -> str:
    kind, target = part.get("kind"), part.get("inlineReference")
    if kind == "inlineReference":
        file = basename(path_of(at(target, "uri") or target))
        return f"`{text_at(part, 'name') or text_at(target, 'name') or file}`"
    if kind in ("markdownContent", "markdownVuln"):
        return text_at(part, "content", "value")
    return text_at(part, "value") if kind is None else ""


def _edits_in(part: dict[str, Any]) -> Iterator[str]:
    if part.get("kind") in (*_TEXT_EDITS, "externalEdit"):
        yield path_of(part.get("uri"))
    elif part.get("kind") == "workspaceEdit":
        for edit in objects_at(part, "edits"):
            yield from (path_of(edit.get(end)) for end in ("oldResource", "newResource"))


def _take_command(work: WorkRecorder, part: dict[str, Any]) -> None:
    terminal, confirmed = part.get("toolSpecificData"), part.get("isConfirmed")
    if confirmed is False or at(confirmed, "type") in (_DENIED, _SKIPPED):
        return
    # Only a command that ran to its end has an exit code.
    if (exit_code := exit_code_in(terminal, "terminalCommandState", "exitCode")) is not None:
        lines = at(terminal, "commandLine")
        line = text_at(lines, "userEdited") or text_at(lines, "original")
        output = visible(text_at(terminal, "terminalCommandOutput", "text"))
        work.ran(line, output, exit_code, path_of(at(terminal, "cwd")))
