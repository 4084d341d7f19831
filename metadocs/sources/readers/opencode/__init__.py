"""OpenCode: sessions and their messages, in a SQLite database that changes in place."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from metadocs.base.loose_json import text_at
from metadocs.sources import places
from metadocs.sources.conversation import Conversation
from metadocs.sources.foreign_db import ForeignDb, read_sessions
from metadocs.sources.model import Reading, Source, Store
from metadocs.sources.readers.opencode import tables
from metadocs.sources.readers.opencode.dialogue import Narrator

_find = partial(places.find_databases, r"opencode(?:-[\w.-]+)?\.db")


def _read(store: Store, cursor: str, now: float) -> Iterator[Reading]:
    return read_sessions(store.path, tables.NAMES, cursor, now, tables.marks, _load)


def _load(db: ForeignDb, key: str) -> Conversation:
    session = tables.load(db, key)
    conversation = Conversation(key, db.modified)
    conversation.attended = session.attended
    # A session that was moved names its present folder, and each move the one before.
    moves = (one.data for one in session.messages if one.kind == "location-switched")
    origin = text_at(next(moves, None), "previous", "location", "directory")
    conversation.folder = origin or session.folder
    narrator = Narrator(conversation)
    for conversation.place, message in enumerate(session.messages):
        narrator.take(message)
    ids = [message.id for message in session.messages]
    if session.undone in ids:
        conversation.withdraw_from(ids.index(session.undone))
    return conversation


def _roots() -> list[Path]:
    folder = places.data_home() / "opencode"
    # A relative name is within the usual folder.
    return [folder / os.path.expanduser(os.environ.get("OPENCODE_DB", ""))]


SOURCE = Source("opencode", 2, _roots, ("OPENCODE_DB",), _find, _read)
