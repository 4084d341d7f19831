"""The tables of OpenCode 1 and 2, read as one.

An upgrade copies each session to the new tables under the same ids, and keeps the old ones.
"""

from collections import defaultdict
from typing import Any, NamedTuple

from metadocs.base.loose_json import at, list_at, loaded, object_at, objects_at, text_at
from metadocs.sources.fields import moment
from metadocs.sources.foreign_db import ForeignDb
from metadocs.sources.work.common_tools import EDITORS, SHELLS

# By table of sessions: the tables of what was said in them.
_GENERATIONS = {
    "session": ("message", "part", "session_message"),
    "session_v2": ("session_message", "session_part"),
}
NAMES = (*_GENERATIONS, *(name for names in _GENERATIONS.values() for name in names))
_TELLING_TOOLS = (*SHELLS, *EDITORS, "question", "plan_exit")
# Tool calls are sifted in SQL, so that megabytes of files that were read are not parsed here.
_OLD_PARTS = f"""
    SELECT message_id,
        CASE WHEN NOT json_valid(CAST(data AS TEXT)) THEN NULL
            WHEN json_extract(CAST(data AS TEXT), '$.type') IS NOT 'tool' THEN data
            WHEN json_extract(CAST(data AS TEXT), '$.tool') IN {_TELLING_TOOLS} THEN data
            WHEN json_extract(CAST(data AS TEXT), '$.state.status') = 'error' THEN data
            ELSE '{{"type": "tool"}}' END AS data
    FROM part WHERE session_id = ? ORDER BY id
"""
_NEW_PARTS = "SELECT message_id, type, data FROM session_part WHERE session_id = ? ORDER BY ordinal"


class StoredMessage(NamedTuple):
    id: str
    kind: str
    time: float | None
    data: object
    parts: list[Any]


class StoredSession(NamedTuple):
    folder: str
    attended: bool
    # An undo first marks its place with a message's id, and deletes the rows later.
    undone: str
    messages: list[StoredMessage]


def marks(db: ForeignDb) -> dict[str, str]:
    """For each session, something that changes when it does."""
    found: dict[str, str] = defaultdict(str)
    for sessions in _session_tables(db):
        # The session's own time of change can lag behind its parts.
        required, *others = _GENERATIONS[sessions]
        counts = " || '/' || ".join(
            f"(SELECT count(*) || ':' || total(time_updated) FROM {name} WHERE session_id = s.id)"
            for name in (required, *filter(db.has_table, others))
        )
        query = f"SELECT *, {counts} AS mark FROM {sessions} AS s WHERE parent_id IS NULL"
        for row in db.rows(f"{query} ORDER BY time_created"):
            found[str(row["id"])] += f"{row['mark']}/{row.get('time_updated')}/{_undone(row)};"
    return found


def load(db: ForeignDb, key: str) -> StoredSession:
    rows = {
        name: row
        for name in _session_tables(db)
        for row in db.rows(f"SELECT * FROM {name} WHERE id = ?", [key])
    }
    old = _old_messages(db, key) if "session" in rows else []
    # The originals are read and not their copies, to whose prompts an upgrade adds its own words.
    copied = {message.id for message in old}
    # OpenCode 1 has the new table too, and whatever it writes there repeats the old ones.
    later = _new_messages(db, key) if "session_v2" in rows or not old else []
    new = [message for message in later if message.id not in copied]
    last = rows.get("session_v2") or rows.get("session", {})
    went_on = any(message.kind == "user" for message in new)
    return StoredSession(
        text_at(last, "directory"),
        # Only OpenCode 1 leaves this sign of `opencode run`, and an upgrade does not copy it.
        not _cannot_ask(rows.get("session", {})),
        _undone(last) or ("" if went_on else _undone(rows.get("session", {}))),
        old + new,
    )


def _session_tables(db: ForeignDb) -> list[str]:
    """With neither, a query fails and names what is missing."""
    return [name for name in _GENERATIONS if db.has_table(name)] or ["session"]


def _undone(session: dict[str, Any]) -> str:
    return text_at(loaded(session.get("revert")), "messageID")


def _cannot_ask(session: dict[str, Any]) -> bool:
    rules = objects_at(loaded(session.get("permission")))
    return any((one.get("permission"), one.get("action")) == ("question", "deny") for one in rules)


def _old_messages(db: ForeignDb, key: str) -> list[StoredMessage]:
    parts: dict[str, list[Any]] = defaultdict(list)
    for row in db.rows(_OLD_PARTS, [key]):
        parts[row["message_id"]].append(loaded(row["data"]))
    query = "SELECT * FROM message WHERE session_id = ? ORDER BY time_created, id"
    messages = []
    for row in db.rows(query, [key]):
        data, time = loaded(row["data"]), moment(row["time_created"])
        kind = text_at(data, "role")
        messages.append(StoredMessage(str(row["id"]), kind, time, data, parts[row["id"]]))
    return messages


def _new_messages(db: ForeignDb, key: str) -> list[StoredMessage]:
    if not db.has_table("session_message"):
        return []
    parts: dict[str, list[Any]] = defaultdict(list)
    for row in db.rows(_NEW_PARTS, [key]) if db.has_table("session_part") else []:
        parts[row["message_id"]].append({"type": row["type"], **object_at(loaded(row["data"]))})
    query = "SELECT id, type, time_created, data FROM session_message WHERE session_id = ?"
    messages = []
    for row in db.rows(f"{query} ORDER BY seq", [key]):
        data, kind = loaded(row["data"]), text_at(row, "type")
        if kind == "user":
            content = [{"type": "text", "text": at(data, "text")}]
        else:
            content = list_at(data, "content") or parts[row["id"]]
        messages.append(
            StoredMessage(str(row["id"]), kind, moment(row["time_created"]), data, content)
        )
    return messages
