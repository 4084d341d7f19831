"""Reading another program's SQLite database while it is in use, and changing nothing."""

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from metadocs.base.loose_json import loaded, object_at
from metadocs.base.stamps import FileStamp
from metadocs.sources.conversation import Conversation, drift
from metadocs.sources.fields import moment
from metadocs.sources.model import Reading
from metadocs.sources.unread_tables import TIME_COLUMN, TableSize, TableWatch, may_hold_dialogue

_BUSY_SECONDS = 5
# In a cursor, beside the sessions' marks.
_WATCH = "\0watch"


class UnknownSchema(Exception):
    pass


class ForeignDb:
    """Only the named tables can be read: these files also hold credentials.

    Of the others, the rows can be counted and dated.
    """

    def __init__(self, path: str, tables: Collection[str]) -> None:
        self.path = path
        self._real = Path(os.path.realpath(path))
        self._opened_as = self._stamp()
        self.modified = self._real.stat().st_mtime
        self._tables = {*(table.lower() for table in tables), "sqlite_master"}
        # A reader of a closed WAL database would leave -wal and -shm files beside it.
        with self._real.open("rb") as file:
            in_wal_mode = file.read(20)[18:] == b"\2\2"
        self._unlocked = in_wal_mode and not os.path.exists(f"{self._real}-wal")
        if in_wal_mode and not self._unlocked:
            self.modified = max(self.modified, os.stat(f"{self._real}-wal").st_mtime)
        uri = f"{self._real.as_uri()}?mode=ro{'&immutable=1' * self._unlocked}"
        with self._translated():
            self._connection = sqlite3.connect(
                uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None
            )
        self._connection.row_factory = sqlite3.Row
        self._connection.text_factory = lambda data: data.decode(errors="replace")
        self._connection.set_authorizer(self._authorise)

    def close(self) -> None:
        self._connection.close()

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        with self._translated():
            found = [dict(row) for row in self._connection.execute(sql, parameters)]
        if self._unlocked and self._stamp() != self._opened_as:
            raise OSError(None, "it changed while it was being read", self.path)
        return found

    def has_table(self, name: str) -> bool:
        return bool(self.rows("SELECT 1 FROM sqlite_master WHERE name = ?", [name]))

    def unread_tables(self) -> dict[str, TableSize]:
        """Those that no reader knows, but that look as if they held dialogue."""
        sizes = {}
        listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
        for name in (str(row["name"]) for row in self.rows(listed)):
            if name.lower() in self._tables:
                continue
            table = '"{}"'.format(name.replace('"', '""'))
            columns = [str(row["name"]) for row in self.rows(f"PRAGMA table_info({table})")]
            if may_hold_dialogue(name, columns, self._tables):
                time = next(filter(TIME_COLUMN.fullmatch, columns), "NULL")
                [row] = self.rows(f"SELECT count(*) AS size, max({time}) AS newest FROM {table}")
                sizes[name] = TableSize(row["size"], moment(row["newest"]))
        return sizes

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Several queries see one state. Kept short, since it can hold up the file's owner."""
        self.rows("BEGIN")
        try:
            yield
        finally:
            self._connection.rollback()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if str(error).startswith(("no such", "access to")):
                raise UnknownSchema(str(error)) from None
            raise OSError(None, str(error), self.path) from None
        except UnicodeDecodeError:
            # SQLite's complaint quoted some of the damage.
            raise OSError(None, "the database is damaged", self.path) from None

    def _authorise(self, action: int, table: str | None, column: str | None, *_: str | None) -> int:
        named = action != sqlite3.SQLITE_READ or (table or "").lower() in self._tables
        allowed = named or not column or TIME_COLUMN.fullmatch(column)
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    def _stamp(self) -> str:
        return FileStamp.of(self._real.stat()).written


def read_sessions(
    path: str,
    tables: Collection[str],
    cursor: str,
    now: float,
    list_sessions: Callable[[ForeignDb], Mapping[str, str]],
    load: Callable[[ForeignDb, str], Conversation],
) -> Iterator[Reading]:
    """Read the sessions whose mark, which `list_sessions` gives each one, has changed."""
    before = object_at(loaded(cursor))
    # The watch starts from all the dialogue that there is.
    before = before if _WATCH in before else {}
    done: dict[str, object] = {}
    drifted, watch = [], TableWatch(before.get(_WATCH))
    with closing(ForeignDb(path, tables)) as db:
        try:
            # A file with no tables at all has only just been made.
            marks = list_sessions(db) if db.rows("SELECT 1 FROM sqlite_master") else {}
            for key, mark in marks.items():
                if before.get(key) == mark:
                    done[key] = mark
                    continue
                with db.snapshot():
                    conversation = load(db, key)
                watch.see(reading := conversation.reading(now))
                yield reading
                if conversation.drifted:
                    drifted.append(conversation.session_id)
                elif reading.settles_at is None:
                    done[key] = mark
            growing, done[_WATCH] = watch.judge(db.unread_tables())
        except UnknownSchema as error:
            yield Reading(problems=[drift(path, f"its tables ({error}) are")])
            return
    where = f"session {drifted[0]} and {len(drifted) - 1:,} more are" if drifted[1:] else ""
    problems = [drift(path, where or f"session {drifted[0]} is")] if drifted else []
    if growing and not problems:
        table = f"its table {growing[0][:80]!a}"
        problems.append(drift(path, f"it grows but its dialogue does not, and {table} is"))
    yield Reading(cursor=json.dumps(done), problems=problems)
