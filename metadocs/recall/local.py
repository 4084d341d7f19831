"""Glances at the session index and the review queue. They change nothing, and wait for nobody."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from metadocs.base.paths import Paths
from metadocs.base.text import counted


def peek(file: Path, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
    """No rows if the file cannot be read: `status` is the one to complain of that."""
    if not file.exists():
        return []
    try:
        with closing(sqlite3.connect(file, timeout=0.2)) as db:
            return db.execute(sql, parameters).fetchall()
    except sqlite3.Error:
        return []


def needs_attention(paths: Paths, untrusted: int) -> str:
    """One line for the person, or nothing. Teammates' `untrusted` entries wait in no queue."""
    runs = peek(paths.index_file, "SELECT finished, failures FROM runs ORDER BY key DESC LIMIT 3")
    # The newest run may be unfinished because it is still going.
    ended = runs[1:] if runs and runs[0][0] is None else runs
    held = peek(paths.review_file, "SELECT count(*) FROM held WHERE state = 'waiting'")
    news = []
    if ended and (ended[0][0] is None or ended[0][1] != "[]"):
        news.append("runs are failing (`metadocs status` says why)")
    if count := untrusted + (held[0][0] if held else 0):
        news.append(f"{counted(count, 'item waits', 'items wait')} for review (`metadocs review`)")
    return f"Tell the person once that in metadocs {' and '.join(news)}." if news else ""
