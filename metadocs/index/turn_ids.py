"""Which stored turn an id means, when one turn has several ids or one id means several turns."""

import hashlib
import sqlite3
from collections.abc import Iterable

from metadocs.base.database import Database
from metadocs.sources import Message

# A step of the index's schema. A turn's hash is of its role and its text as it was read, so it is
# there for a turn whose text is not kept. `copied` is what its reader said of it.
TURN_IDS_STEP = """
CREATE TABLE other_ids (
    uid TEXT NOT NULL,
    agent TEXT NOT NULL,
    turn INTEGER NOT NULL,
    PRIMARY KEY (uid, agent)
) WITHOUT ROWID;
CREATE TABLE turn_hashes (turn INTEGER PRIMARY KEY, hash INTEGER NOT NULL, copied INTEGER NOT NULL);
CREATE INDEX turns_by_hash ON turn_hashes (hash)
"""

# Within the limit on a statement's parameters.
_IDS_AT_ONCE = 500
_TURN = "key, session, author, source_chars, time, folder, hash"
_HASHED = "LEFT JOIN turn_hashes ON turn_hashes.turn = key"


def known_turns(db: Database, agent: str, uids: Iterable[str]) -> dict[str, sqlite3.Row]:
    """By id. A turn's own id wins over another's second one."""
    wanted = list(uids)
    found: dict[str, sqlite3.Row] = {}
    for first in range(0, len(wanted), _IDS_AT_ONCE):
        some = wanted[first : first + _IDS_AT_ONCE]
        marks = ", ".join(f"?{number + 2}" for number in range(len(some)))
        rows = db.rows(
            f"SELECT other.uid, {_TURN} FROM other_ids AS other JOIN turns ON key = other.turn "
            f"{_HASHED} WHERE other.agent = ?1 AND other.uid IN ({marks}) UNION ALL "
            f"SELECT uid, {_TURN} FROM turns {_HASHED} WHERE agent = ?1 AND uid IN ({marks})",
            [agent, *some],
        )
        found |= {row["uid"]: row for row in rows}
    return found


def add_ids(db: Database, agent: str, turns: dict[str, int]) -> None:
    db.many(
        "REPLACE INTO other_ids VALUES (?, ?, ?)", [(uid, agent, key) for uid, key in turns.items()]
    )


def text_hash(role: str, text: str) -> int:
    hashed = hashlib.sha256(f"{role} {text}".encode(errors="replace")).digest()
    return int.from_bytes(hashed[:8], signed=True)


def means_another(turn: sqlite3.Row, message: Message, folder: str) -> bool:
    """Other words alone are a turn that was reworded, or an answer that grew."""
    elsewhere = turn["folder"] != folder or (
        message.role == "user" and turn["time"] != message.time
    )
    return elsewhere and turn["hash"] not in (None, text_hash(message.role, message.text))
