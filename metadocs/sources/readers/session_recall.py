"""A session-recall index, for sessions whose own transcripts have expired."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from metadocs.base.loose_json import text_at
from metadocs.sources import places
from metadocs.sources.conversation import Conversation
from metadocs.sources.fields import moment
from metadocs.sources.foreign_db import ForeignDb, read_sessions
from metadocs.sources.harness_text import classify_text
from metadocs.sources.model import Reading, Source, Store
from metadocs.sources.readers.codex.thread import INJECTED

# Its first versions read Claude Code only.
_AGENT = "coalesce(source, 'claude')"
_find = partial(places.find_databases, r"index\.db")


def _read(store: Store, cursor: str, now: float) -> Iterator[Reading]:
    return read_sessions(store.path, ("chunks",), cursor, now, _sessions, _load)


def _sessions(db: ForeignDb) -> dict[str, str]:
    rows = db.rows(
        f"SELECT {_AGENT} AS agent, session_id, "
        "count(*) || ':' || total(length(text)) || ':' || total(ts) "
        "AS mark FROM chunks WHERE session_id != '' GROUP BY 1, 2 ORDER BY min(ts)"
    )
    return {json.dumps([str(row["agent"]), str(row["session_id"])]): row["mark"] for row in rows}


def _load(db: ForeignDb, key: str) -> Conversation:
    agent, session_id = json.loads(key)
    conversation = Conversation(session_id, db.modified, layout="recall")
    conversation.agent = agent
    rows = db.rows(
        f"SELECT uuid, role, text, project, cwd, ts FROM chunks WHERE {_AGENT} = ? "
        "AND session_id = ? ORDER BY turn_index, rowid",
        [agent, session_id],
    )
    previous = None
    for row in rows:
        conversation.folder = text_at(row, "cwd") or conversation.folder or text_at(row, "project")
        uid, text, time = text_at(row, "uuid"), text_at(row, "text"), moment(row["ts"])
        # The index has narration and summaries too. Of a turn's texts, the last is its answer.
        if row["role"] == "assistant":
            add = conversation.more if uid and uid == previous else conversation.assistant
            add(uid, text, time)
        elif row["role"] != "user":
            conversation.unknown()
        elif not text.lstrip().startswith(INJECTED) and classify_text(text).kind != "noise":
            conversation.user(uid, text, time)
        previous = uid
    return conversation


def _roots() -> list[Path]:
    return [
        places.from_environment("SESSION_RECALL_DB_PATH", places.data_home() / "session-recall")
    ]


SOURCE = Source(
    "session-recall", 1, _roots, ("SESSION_RECALL_DB_PATH",), _find, _read, second_hand=True
)
