"""When agents were given which entries. It holds ids, sizes and times, and no text.

A hook writes here, so the file is neither migrated, waited for nor flushed to the disk.
"""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from metadocs.base import clock
from metadocs.base.connection import connect, peek
from metadocs.base.errors import Failure
from metadocs.base.text import digest

KEPT_DAYS = 180
MOST_KEPT = 20_000
# These are recorded even when they find nothing.
SEARCHES = ("search", "recall")
# What every session or subagent gets, needed or not. Were this use, the brief would choose itself.
AT_START = ("brief", "subagent")

_FILE = "deliveries.db"
_DAY = 86_400
_HOOK_WAITS_SECONDS = 0.05
_COMMAND_WAITS_SECONDS = 10
_USES_WEIGHED = 2_000
_SCHEMA = """
CREATE TABLE IF NOT EXISTS deliveries (
    time REAL NOT NULL,
    moment TEXT NOT NULL,
    session TEXT,
    project TEXT,
    size INTEGER NOT NULL,
    entries TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS deliveries_by_time ON deliveries (time);
"""


class Delivery(NamedTuple):
    time: float
    moment: str
    # A hash of the agent's id for it.
    session: str | None
    # The id of the one that the agent was in.
    project: str | None
    # In bytes. 0 for a search that found nothing.
    size: int
    # The ids of those given with their text, the best first.
    entries: Sequence[str]


def note_delivery(
    data_dir: Path,
    moment: str,
    session: str | None,
    project: str | None,
    size: int,
    entries: Sequence[str],
) -> None:
    now = time.time()
    row = (now, moment, _hashed(session) if session else None, project, size, json.dumps(entries))
    if not (data_dir / _FILE).exists():
        (data_dir / _FILE).touch(0o600)
    with _opened(data_dir, _HOOK_WAITS_SECONDS) as db:
        db.execute("BEGIN IMMEDIATE")
        newest = db.execute("INSERT INTO deliveries VALUES (?, ?, ?, ?, ?, ?)", row).lastrowid or 0
        db.execute("DELETE FROM deliveries WHERE rowid <= ?", [newest - MOST_KEPT])
        db.execute("DELETE FROM deliveries WHERE time < ?", [now - KEPT_DAYS * _DAY])
        db.execute("COMMIT")


def deliveries_since(data_dir: Path, start: float) -> list[Delivery]:
    """The oldest first."""
    if not (data_dir / _FILE).exists():
        return []
    with _opened(data_dir, _COMMAND_WAITS_SECONDS) as db:
        rows = db.execute(
            "SELECT * FROM deliveries WHERE time BETWEEN ? AND ? ORDER BY time",
            [start, clock.latest()],
        )
        return [Delivery._make((*row[:-1], json.loads(row[-1]))) for row in rows]


def use_by_entry(data_dir: Path) -> dict[str, float]:
    """An entry counts once in a session, or else in a day, and by less the lower its place was."""
    rows = peek(
        data_dir / _FILE,
        "SELECT value, 1.0 / (1 + min(key)) FROM "
        "(SELECT * FROM deliveries WHERE moment NOT IN (?, ?) AND json_valid(entries) "
        "ORDER BY rowid DESC LIMIT ?), json_each(entries) "
        "GROUP BY value, coalesce(session, date(time, 'unixepoch'))",
        [*AT_START, _USES_WEIGHED],
    )
    use: Counter[str] = Counter()
    for entry_id, weight in rows:
        use[entry_id] += weight
    return dict(use)


def erase_session(data_dir: Path, session: str) -> None:
    """Where its rows cannot be picked out, all go: a purge matters more than the counts."""
    if not (data_dir / _FILE).exists():
        return
    try:
        with _opened(data_dir, _COMMAND_WAITS_SECONDS) as db:
            db.execute("DELETE FROM deliveries WHERE session = ?", [_hashed(session)])
    except Failure:
        (data_dir / _FILE).unlink(missing_ok=True)


def _hashed(session: str) -> str:
    return digest(session)[:16]


@contextmanager
def _opened(data_dir: Path, busy_seconds: float) -> Iterator[sqlite3.Connection]:
    try:
        with closing(connect(data_dir / _FILE, busy_seconds)) as db:
            db.execute("PRAGMA synchronous = OFF")
            db.executescript(_SCHEMA)
            yield db
    except (sqlite3.Error, json.JSONDecodeError) as error:
        raise Failure(
            "deliveries_unavailable",
            f"Cannot use {data_dir / _FILE}: {error}.",
            "Check the free disk space and the file's permissions. If it is damaged, delete it: "
            "only the counts of `metadocs stats` are lost.",
        ) from error
