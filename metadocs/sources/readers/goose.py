"""goose: a SQLite database whose rows are deleted and inserted again, and earlier JSON Lines."""

from collections.abc import Iterable, Iterator
from functools import partial
from os.path import getmtime
from pathlib import Path

from metadocs.base.loose_json import at, list_at, loaded, object_at, objects_at, text_at
from metadocs.sources import places
from metadocs.sources.conversation import Conversation
from metadocs.sources.fields import moment
from metadocs.sources.foreign_db import ForeignDb, read_sessions
from metadocs.sources.harness_text import answers_text
from metadocs.sources.logfile import Record, feed
from metadocs.sources.model import OnError, Reading, Source, Store
from metadocs.sources.work import take_finished_call

_TOOL_BLOCKS = ("toolRequest", "toolResponse", "frontendToolRequest", "toolConfirmationRequest")
_OTHER_BLOCKS = (
    *("thinking", "redactedThinking", "reasoning", "image", "document", "error"),
    "systemNotification",
    *("actionRequired", "contextLengthExceeded", "summarizationRequested", "conversationCompacted"),
)


def _find(roots: list[str], on_error: OnError) -> Iterator[Store]:
    for root in roots:
        [folder] = places.narrowed(root, "sessions", "data/sessions")[:1]
        for path in places.files_under(folder, 0, r"sessions\.db", on_error):
            yield places.database_store(path)
        yield from map(Store, places.files_under(folder, 0, r"(?s).*\.jsonl", on_error))


def _read(store: Store, cursor: str, now: float) -> Iterable[Reading]:
    if not store.path.endswith(".jsonl"):
        return read_sessions(store.path, ("sessions", "messages"), cursor, now, _sessions, _load)
    conversation = Conversation(Path(store.path).stem, getmtime(store.path))
    report = feed(store.path, conversation, partial(_take_line, conversation, {}))
    return [conversation.reading(now), report]


def _sessions(db: ForeignDb) -> dict[str, str]:
    rows = db.rows(
        "SELECT session_id, count(*) || ':' || max(rowid) || ':' || total(length(content_json)) "
        "|| ':' || total(created_timestamp) AS mark FROM messages GROUP BY session_id"
    )
    return {str(row["session_id"]): str(row["mark"]) for row in rows}


def _load(db: ForeignDb, key: str) -> Conversation:
    # Columns come and go with the schema's version.
    [session] = db.rows("SELECT * FROM sessions WHERE id = ?", [key]) or [{}]
    conversation = Conversation(key, db.modified, layout="database")
    if session.get("session_type") in ("sub_agent", "hidden"):
        return conversation
    conversation.folder = text_at(session, "working_dir")
    scheduled = session.get("session_type") == "scheduled" or session.get("schedule_id")
    conversation.attended = not scheduled
    calls: dict[str, object] = {}
    for row in db.rows("SELECT * FROM messages WHERE session_id = ? ORDER BY rowid", [key]):
        message = {
            "id": row.get("message_id"),
            "role": row.get("role"),
            "created": row["created_timestamp"],
            "content": loaded(row["content_json"]),
            "metadata": loaded(row.get("metadata_json")),
        }
        _take_message(conversation, calls, message)
    return conversation


def _take_line(conversation: Conversation, calls: dict[str, object], record: Record) -> bool:
    if "working_dir" in record:
        conversation.folder = text_at(record, "working_dir")
        conversation.attended = not record.get("schedule_id")
    elif "role" in record:
        _take_message(conversation, calls, record)
    return "working_dir" in record or "role" in record


def _take_message(conversation: Conversation, calls: dict[str, object], message: Record) -> None:
    blocks, role = objects_at(message, "content"), message.get("role")
    kinds = [text_at(block, "type") for block in blocks]
    text = "\n\n".join(filter(None, map(_shown_text, blocks)))
    uid, time = text_at(message, "id"), moment(message.get("created"))
    has_text = any("text" in block for block in blocks if block.get("type") == "text")
    known = has_text or message.get("content") == [] or set(kinds) & {*_TOOL_BLOCKS, *_OTHER_BLOCKS}
    if "actionRequired" in kinds:
        for block in blocks:
            conversation.interject(uid, _form_answers(calls, at(block, "data")), time)
    if at(message, "metadata", "userVisible") is False or set(kinds) == {"actionRequired"}:
        return
    if role not in ("user", "assistant") or not known:
        conversation.unknown(is_prompt=role == "user")
    elif set(kinds) & set(_TOOL_BLOCKS):
        conversation.tool()
        for block in blocks:
            _take_tool_block(conversation, calls, block)
    elif role == "user":
        conversation.user(uid, text, time)
    else:
        conversation.more(uid, text, time)


def _shown_text(block: Record) -> str:
    if block.get("type") == "error":
        return text_at(block, "message").strip()
    shown = "user" in (list_at(block, "annotations", "audience") or ["user"])
    return text_at(block, "text").strip() if shown and block.get("type") == "text" else ""


def _form_answers(calls: dict[str, object], action: object) -> str:
    if at(action, "actionType") == "elicitation":
        calls[text_at(action, "id")] = action
    if at(action, "actionType") != "elicitationResponse":
        return ""
    fields = object_at(action, "user_data") or object_at(action, "userData")
    given = "\n".join(f"{name}: {value}" for name, value in fields.items())
    return answers_text([(text_at(calls.get(text_at(action, "id")), "message"), given)])


def _take_tool_block(conversation: Conversation, calls: dict[str, object], block: Record) -> None:
    if block.get("type") == "toolRequest":
        calls[text_at(block, "id")] = at(block, "toolCall", "value")
    elif at(block, "toolResult", "status") == "success":
        call, result = calls.pop(text_at(block, "id"), None), at(block, "toolResult", "value")
        parts = objects_at(result) or objects_at(result, "content")
        output = text_at(parts[0], "text") if parts else ""
        # No exit code is recorded, and in older versions not even that there was an error.
        exit_code = -1 if at(result, "isError") else None
        name = text_at(call, "name").removeprefix("developer__")
        if not output.startswith("The user has declined"):
            take_finished_call(conversation.work, name, at(call, "arguments"), output, exit_code)


def _roots() -> list[Path]:
    moved = places.from_environment("GOOSE_PATH_ROOT", Path())
    return [(moved / "data" if moved.is_absolute() else places.data_home() / "goose") / "sessions"]


SOURCE = Source("goose", 2, _roots, ("GOOSE_PATH_ROOT",), _find, _read)
