"""OpenCode: sessions, messages and their parts, in a SQLite database that changes in place."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from metadocs.base.loose_json import at, loaded, objects_at, text_at
from metadocs.sources import places
from metadocs.sources.conversation import Conversation
from metadocs.sources.fields import joined_text, moment
from metadocs.sources.foreign_db import ForeignDb, read_sessions
from metadocs.sources.model import Reading, Source, Store
from metadocs.sources.work import exit_code_in, take_finished_call
from metadocs.sources.work.common_tools import EDITORS, SHELLS

_TABLES = ("session", "message", "part", "session_message")
# Tool calls are sifted in SQL, so that megabytes of files that were read are not parsed here.
_PARTS = f"""
    SELECT message_id,
        CASE WHEN NOT json_valid(CAST(data AS TEXT)) THEN NULL
            WHEN json_extract(CAST(data AS TEXT), '$.type') IS NOT 'tool' THEN data
            WHEN json_extract(CAST(data AS TEXT), '$.tool') IN {(*SHELLS, *EDITORS)} THEN data
            ELSE '{{"type": "tool"}}' END AS data
    FROM part WHERE session_id = ? ORDER BY id
"""
_find = partial(places.find_databases, r"opencode(?:-[\w.-]+)?\.db")


def _read(store: Store, cursor: str, now: float) -> Iterator[Reading]:
    return read_sessions(store.path, _TABLES, cursor, now, _sessions, _load)


def _sessions(db: ForeignDb) -> dict[str, str]:
    # The session's own time of change can lag behind its parts.
    mark = "SELECT count(*) || ':' || total(time_updated) FROM {} WHERE session_id = session.id"
    rows = db.rows(
        f"SELECT *, ({mark.format('message')}) || '/' || ({mark.format('part')}) AS mark "
        "FROM session WHERE parent_id IS NULL ORDER BY time_created"
    )
    return {
        str(row["id"]): f"{row['mark']}/{row.get('time_updated')}/{_undone(row)}" for row in rows
    }


def _undone(session: dict[str, Any]) -> str:
    """An undo first marks its place with a message's id, and deletes the rows later."""
    return text_at(loaded(session.get("revert")), "messageID")


def _load(db: ForeignDb, key: str) -> Conversation:
    [session] = db.rows("SELECT * FROM session WHERE id = ?", [key]) or [{}]
    conversation = Conversation(key, db.modified)
    conversation.folder = text_at(session, "directory")
    # `opencode run` has nobody to ask, and says so in the session's permissions.
    rules = objects_at(loaded(session.get("permission")))
    conversation.attended = not any(
        (one.get("permission"), one.get("action")) == ("question", "deny") for one in rules
    )
    parts: dict[str, list[Any]] = defaultdict(list)
    for row in db.rows(_PARTS, [key]):
        parts[row["message_id"]].append(loaded(row["data"]))
    messages = db.rows(
        "SELECT id, time_created, data FROM message WHERE session_id = ? ORDER BY time_created, id",
        [key],
    )
    # Later versions may move the dialogue to this table.
    if not messages and db.has_table("session_message"):
        moved = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'user' LIMIT 1"
        conversation.drifted = bool(db.rows(moved, [key]))
    for conversation.place, row in enumerate(messages):
        time = moment(row["time_created"])
        _take(conversation, str(row["id"]), loaded(row["data"]), parts[row["id"]], time)
        for part in parts[row["id"]]:
            _take_call(conversation, part)
    ids = [row["id"] for row in messages]
    if (undone := _undone(session)) in ids:
        conversation.withdraw_from(ids.index(undone))
    return conversation


def _take(
    conversation: Conversation, uid: str, message: object, parts: list[Any], time: float | None
) -> None:
    kinds = [text_at(part, "type") for part in parts]
    said = [
        one
        for one in parts
        if at(one, "type") == "text" and not (one.get("synthetic") or one.get("ignored"))
    ]
    role, finish = at(message, "role"), at(message, "finish")
    renamed = any(at(one, "text") and one.get("type") not in ("text", "reasoning") for one in parts)
    unreadable = renamed or "" in kinds or any("text" not in part for part in said)
    if role not in ("user", "assistant") or unreadable:
        conversation.unknown(is_prompt=role == "user")
    elif role == "user" and "compaction" in kinds:
        conversation.end()
    elif role == "user":
        conversation.user(uid, joined_text(said), time)
    elif at(message, "summary") is True:
        return
    elif at(message, "error"):
        conversation.abort()
    elif (
        not at(message, "time", "completed")
        or finish == "tool-calls"
        or (not finish and "tool" in kinds)
    ):
        conversation.tool()
    else:
        after_tools = parts[len(kinds) - kinds[::-1].index("tool") :] if "tool" in kinds else parts
        conversation.assistant(
            uid, joined_text([one for one in said if one in after_tools]), time, final=True
        )


def _take_call(conversation: Conversation, part: object) -> None:
    name, state = text_at(part, "tool"), at(part, "state")
    exit_code = exit_code_in(state, "metadata", "exit")
    # A command that was stopped is completed too, but has no exit code.
    if at(state, "status") == "completed" and (name not in SHELLS or exit_code is not None):
        output = text_at(state, "output")
        take_finished_call(conversation.work, name, at(state, "input"), output, exit_code)


def _roots() -> list[Path]:
    folder = places.data_home() / "opencode"
    # A relative name is within the usual folder.
    return [folder / os.path.expanduser(os.environ.get("OPENCODE_DB", ""))]


SOURCE = Source("opencode", 1, _roots, ("OPENCODE_DB",), _find, _read)
