"""The IDE's database: conversations and their bubbles, as JSON under keys."""

from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from metadocs.base.loose_json import at, list_at, loaded, objects_at, text_at
from metadocs.base.text import digest
from metadocs.sources.conversation import Conversation
from metadocs.sources.fields import moment
from metadocs.sources.foreign_db import ForeignDb, UnknownSchema, read_sessions
from metadocs.sources.harness_text import answers_text
from metadocs.sources.model import Reading
from metadocs.sources.work import exit_code_in, take_finished_call
from metadocs.sources.work.common_tools import EDITORS, SHELLS

# ItemTable, in the same file, holds the login.
_TABLES = ("cursorDiskKV", "composerHeaders")
_PERSON, _ASSISTANT = 1, 2
# A range and not LIKE, so that the key's index is used.
_WITH_PREFIX = "FROM cursorDiskKV WHERE key >= ?1 || ':' AND key < ?1 || ';'"


def read(path: str, cursor: str, now: float) -> Iterator[Reading]:
    reader = _Reader(Path(path).parent.parent / "workspaceStorage")
    return read_sessions(path, _TABLES, cursor, now, reader.sessions, reader.load)


class _Reader:
    def __init__(self, workspaces: Path) -> None:
        self._workspaces = workspaces
        self._headers: dict[str, dict[str, Any]] = {}

    def sessions(self, db: ForeignDb) -> dict[str, str]:
        if db.has_table("composerHeaders"):
            self._headers = {
                str(one.get("composerId")): one for one in db.rows("SELECT * FROM composerHeaders")
            }
        keys = [row["key"] for row in db.rows(f"SELECT key {_WITH_PREFIX}", ["composerData"])]
        if not keys and _has_keys(db, "bubbleId"):
            raise UnknownSchema("there are messages but no conversations")
        marks = {}
        for key in (key.partition(":")[2] for key in keys):
            [bubbles] = db.rows(
                f"SELECT count(*), total(length(value)) {_WITH_PREFIX}", [f"bubbleId:{key}"]
            )
            marks[key] = digest(repr(_stored(db, f"composerData:{key}")), str(bubbles))[:16]
        return marks

    def load(self, db: ForeignDb, key: str) -> Conversation:
        stored, header = _stored(db, f"composerData:{key}"), self._headers.get(key, {})
        data = loaded(stored)
        changed = moment(at(data, "lastUpdatedAt")) or moment(at(data, "createdAt"))
        conversation = Conversation(key, changed or db.modified, layout="ide")
        if (
            stored is None
            or header.get("isSubagent") in (1, "1", "true")
            or at(data, "isSubagent")
            or at(data, "subagentInfo")
        ):
            return conversation
        conversation.folder = self._folder(key, data, text_at(header, "workspaceId"))
        listings = (at(data, "fullConversationHeadersOnly"), at(data, "conversation"))
        if not any(isinstance(listing, list) for listing in listings):
            conversation.drifted = data is None or _has_keys(db, f"bubbleId:{key}")
        headers = objects_at(data, "fullConversationHeadersOnly")
        if headers[1:] and all(
            _stored(db, f"bubbleId:{key}:{text_at(one, 'bubbleId')}") is None for one in headers
        ):
            conversation.unknown()
        for entry in headers or objects_at(data, "conversation"):
            uid = text_at(entry, "bubbleId")
            bubble = _stored(db, f"bubbleId:{key}:{uid}") if headers else None
            if bubble is not None or not headers:
                _take(conversation, uid, loaded(bubble) if headers else entry, entry)
            elif entry.get("type") == _ASSISTANT:
                # A header can be written before its bubble. Its turn then waits.
                conversation.goes_on()
            else:
                conversation.end()
        if at(data, "status") == "generating" or at(data, "generatingBubbleIds"):
            conversation.goes_on()
        elif at(data, "status") == "completed":
            conversation.end()
        return conversation

    def _folder(self, key: str, data: object, workspace: str) -> str:
        """Empty for a window with no folder, or with a remote or multi-root one."""
        uri = at(data, "workspaceIdentifier", "uri")
        if at(uri, "scheme") in (None, "file") and (folder := text_at(uri, "fsPath")):
            return folder
        workspace = workspace or text_at(data, "workspaceIdentifier", "id")
        workspace = workspace or self._workspace_of.get(key, "")
        file = self._workspaces / Path(workspace).name / "workspace.json"
        url = text_at(loaded(file.read_bytes()), "folder") if workspace and file.is_file() else ""
        return unquote(url.removeprefix("file://")) if url.startswith("file://") else ""

    @cached_property
    def _workspace_of(self) -> dict[str, str]:
        """Before version 3.12, only each workspace's own database lists its conversations."""
        found = {}
        for file in self._workspaces.glob("*/state.vscdb"):
            with (
                suppress(OSError, UnknownSchema),
                closing(ForeignDb(str(file), ["ItemTable"])) as db,
            ):
                for row in db.rows(
                    "SELECT value FROM ItemTable WHERE key = 'composer.composerData'"
                ):
                    for composer in objects_at(loaded(row["value"]), "allComposers"):
                        found[text_at(composer, "composerId")] = file.parent.name
        return found


def _has_keys(db: ForeignDb, prefix: str) -> bool:
    return bool(db.rows(f"SELECT 1 {_WITH_PREFIX} LIMIT 1", [prefix]))


def _stored(db: ForeignDb, key: str) -> object:
    rows = db.rows("SELECT value FROM cursorDiskKV WHERE key = ?", [key])
    return rows[0]["value"] if rows else None


def _take(conversation: Conversation, uid: str, bubble: object, entry: dict[str, Any]) -> None:
    kind = at(bubble, "type") or entry.get("type")
    time = moment(at(bubble, "createdAt")) or moment(entry.get("createdAt"))
    # Every bubble has the tool fields, so their values count and not their presence.
    calls = any(at(bubble, "toolFormerData", name) for name in ("name", "tool", "toolCallId"))
    if kind not in (_PERSON, _ASSISTANT) or not (calls or isinstance(at(bubble, "text"), str)):
        conversation.unknown(is_prompt=kind == _PERSON)
    elif kind == _PERSON and (
        at(bubble, "isSimulatedMsg") or at(entry, "grouping", "isSimulatedMsg")
    ):
        conversation.machine("notice", uid, text_at(bubble, "text"), time)
    elif kind == _PERSON:
        conversation.user(uid, text_at(bubble, "text"), time)
    elif calls:
        conversation.interject(uid, _answers(at(bubble, "toolFormerData")), time)
        conversation.goes_on()
        _take_call(conversation, at(bubble, "toolFormerData"))
    elif not at(bubble, "isThought"):
        conversation.assistant(uid, text_at(bubble, "text"), time)


def _answers(call: object) -> str:
    if at(call, "name") != "ask_question":
        return ""
    asked = {text_at(one, "id"): one for one in objects_at(loaded(at(call, "params")), "questions")}
    answers = []
    for answer in objects_at(loaded(at(call, "result")), "answers"):
        question = asked.get(text_at(answer, "questionId"))
        picked = list_at(answer, "selectedOptionIds")
        options = (one for one in objects_at(question, "options") if one.get("id") in picked)
        given = [*(text_at(one, "label") for one in options), text_at(answer, "freeformText")]
        answers.append((text_at(question, "prompt"), "\n".join(filter(None, given))))
    return answers_text(answers)


def _take_call(conversation: Conversation, call: object) -> None:
    name = text_at(call, "name")
    if name not in (*SHELLS, *EDITORS) or at(call, "status") != "completed":
        return
    arguments = loaded(at(call, "rawArgs")) or loaded(at(call, "params"))
    result = loaded(at(call, "result"))
    if at(call, "userDecision") != "rejected" and not at(result, "rejected"):
        exit_code = exit_code_in(result, "exitCodeV2") or exit_code_in(result, "exitCode")
        take_finished_call(conversation.work, name, arguments, text_at(result, "output"), exit_code)
