"""SQLite files that `Database` does not suit, since they must not be migrated or waited for."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

_PEEK_SECONDS = 0.2


def connect(place: Path | str, busy_seconds: float) -> sqlite3.Connection:
    connection = sqlite3.connect(place, timeout=busy_seconds, isolation_level=None)
    # Text that is deleted must not linger in free pages.
    connection.execute("PRAGMA secure_delete = ON")
    return connection


def peek(file: Path, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
    """No rows if the file cannot be read: `status` is the one to complain of that."""
    if file.exists():
        with suppress(sqlite3.Error), closing(connect(file, _PEEK_SECONDS)) as db:
            return db.execute(sql, parameters).fetchall()
    return []
