"""The search cache. It holds nothing that the repos do not, so a rebuild settles any doubt."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple

from metadocs import __version__
from metadocs.base import own_code, stamps
from metadocs.base.connection import connect
from metadocs.base.database import Parameters
from metadocs.base.errors import Failure, Problem, decode_problems
from metadocs.base.files import try_lock
from metadocs.base.paths import Paths, team_roots
from metadocs.base.text import digest
from metadocs.config import Config

# Raise this after changing the tables, or anything that is worked out to fill them.
FORMAT = 17
_BUSY_SECONDS = 20
_LOCK_SECONDS = 120
_HURRIED_SECONDS = 0.2
_DAMAGE = ("SQLITE_ERROR", "SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_IOERR_SHORT_READ")

_SCHEMA = f"""
PRAGMA page_size = 16384;
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value NOT NULL);
-- The stamps of a file and of the records that bear on it, as they were when it was read.
CREATE TABLE documents (name TEXT PRIMARY KEY, stamp TEXT NOT NULL, records TEXT NOT NULL);
CREATE TABLE projects (id TEXT NOT NULL, label TEXT NOT NULL, aliases TEXT NOT NULL);
-- Narrow, so that filtering all of it is quick. `scope` is the project's id, `label:NAME` for a
-- folder that has no record, or empty for a personal entry.
CREATE TABLE entries (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    document TEXT NOT NULL,
    -- Hashes of its text, and of what else it was described by.
    sum BLOB NOT NULL,
    circumstances TEXT NOT NULL,
    hand_edited INTEGER NOT NULL,
    id TEXT NOT NULL,
    scope TEXT NOT NULL,
    project TEXT,
    kind TEXT NOT NULL,
    topic TEXT,
    standing INTEGER NOT NULL,
    is_trap INTEGER NOT NULL,
    author TEXT,
    date TEXT,
    expires TEXT,
    draft INTEGER NOT NULL,
    withheld INTEGER NOT NULL,
    awaits_review INTEGER NOT NULL,
    pinned INTEGER NOT NULL DEFAULT 0,
    shadowed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX entries_by_document ON entries (document);
CREATE INDEX entries_by_scope ON entries (scope);
CREATE INDEX entries_by_id ON entries (id);
CREATE INDEX entries_waiting ON entries (shadowed) WHERE awaits_review;
CREATE TABLE contents (entry INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE VIRTUAL TABLE words USING fts5 (title, tags, body, quotes, tokenize = 'porter ascii');
-- The same words unstemmed. `search/spellings.py` fills it.
CREATE VIRTUAL TABLE spellings USING fts5 (text, tokenize = 'ascii', detail = none, content = '');
-- Relative to the checkout, but a cited path may lack the folders in front.
CREATE TABLE files (
    entry INTEGER NOT NULL, path TEXT NOT NULL, is_cited INTEGER NOT NULL, closeness REAL NOT NULL
);
CREATE INDEX files_by_path ON files (path);
CREATE INDEX files_by_entry ON files (entry);
CREATE TABLE errors (
    entry INTEGER NOT NULL, is_test INTEGER NOT NULL, anchor TEXT NOT NULL, words TEXT NOT NULL
);
CREATE INDEX errors_by_anchor ON errors (anchor);
CREATE INDEX errors_by_entry ON errors (entry);
-- `json` is empty for an entry that was found to cite nothing.
CREATE TABLE citations (entry INTEGER PRIMARY KEY, json TEXT NOT NULL);
-- Redacted entries whose claims no one has needed yet.
CREATE TABLE unread (
    entry INTEGER PRIMARY KEY, path TEXT NOT NULL, raw TEXT NOT NULL, occurrence INTEGER NOT NULL
);
CREATE TABLE checks (
    entry INTEGER NOT NULL,
    checkout TEXT NOT NULL,
    head TEXT NOT NULL,
    verdict TEXT NOT NULL,
    PRIMARY KEY (entry, checkout)
) WITHOUT ROWID;
CREATE TABLE vectors (entry INTEGER PRIMARY KEY, model TEXT NOT NULL, vector BLOB NOT NULL);
CREATE TRIGGER entry_gone AFTER DELETE ON entries BEGIN
    DELETE FROM contents WHERE entry = old.key;
    DELETE FROM files WHERE entry = old.key;
    DELETE FROM errors WHERE entry = old.key;
    DELETE FROM citations WHERE entry = old.key;
    DELETE FROM unread WHERE entry = old.key;
    DELETE FROM checks WHERE entry = old.key;
    DELETE FROM vectors WHERE entry = old.key;
END;
CREATE TRIGGER entry_read AFTER INSERT ON citations BEGIN
    DELETE FROM unread WHERE entry = new.entry;
END;
PRAGMA user_version = {FORMAT};
COMMIT;
"""

Refill = Callable[["Cache", stamps.Stamps], None]


class Hurry(NamedTuple):
    """Of someone who would rather have an answer that lacks some entries than none."""

    # The entries of this folder's project come first.
    folder: str
    # By the monotonic clock.
    until: float


class Cache:
    def __init__(self, paths: Paths, config: Config, refill: Refill, in_a_hurry: bool) -> None:
        self.notices: list[Problem] = []
        self.path = paths.search_file
        self.is_paused = False
        # Why some team's entries are missing.
        self.repo_problems: list[Problem] = []
        # The last refill was cut short. It holds nothing that it should not, but lacks entries.
        self.is_behind = False
        # Whether `keep` waits for a busy file as long as other writes do.
        self.is_patient = False
        self._refill = refill
        self._in_a_hurry = in_a_hurry
        self._config = config
        self._roots = [config.require_repo(), *team_roots(paths)]
        self._in_memory = False
        self._connection: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self._connected().execute(sql, parameters)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return self.execute(sql, parameters).fetchall()

    def fact(self, name: str) -> Any:
        found = self.rows("SELECT value FROM facts WHERE name = ?", [name])
        return found[0][0] if found else None

    def set_fact(self, name: str, value: object) -> None:
        self.execute("REPLACE INTO facts VALUES (?, ?)", [name, value])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE")
        with self._connected():
            yield

    def keep(self, sql: str, rows: Sequence[Parameters]) -> None:
        """Store what would only be worked out again, unless the file is busy or read-only."""
        self._wait_when_busy(_BUSY_SECONDS if self.is_patient else _HURRIED_SECONDS)
        with suppress(sqlite3.OperationalError), self.transaction():
            self._connected().executemany(sql, rows)
        self._wait_when_busy(_BUSY_SECONDS)

    def keep_fact(self, name: str, value: object) -> None:
        self.keep("REPLACE INTO facts VALUES (?, ?)", [(name, value)])

    def bring_up_to_date(self) -> None:
        with suppress(sqlite3.Error, ValueError):
            if self.path.exists() and self._has_format() and self._is_current(self._stamps()):
                return
        self.renew(afresh=False)

    def renew(self, afresh: bool) -> None:
        wait = _HURRIED_SECONDS if self._in_a_hurry else _LOCK_SECONDS
        try:
            with try_lock(self.path.with_suffix(".lock"), wait) as won:
                if won:
                    self.close()
                    self._fill_or_rebuild(afresh or not self.path.exists())
                elif self._in_a_hurry:
                    self._fill_a_copy(afresh)
                else:
                    raise Failure(
                        "search_busy",
                        f"Another metadocs has been updating {self.path} for {_LOCK_SECONDS} s.",
                        "Wait for it or stop it, then try again.",
                    )
        except (OSError, sqlite3.OperationalError) as error:
            # A full disk, or an agent's read-only sandbox, need not stop a search.
            self._fill_a_copy(afresh)
            self.notices.append(
                Problem(
                    "search_cache_unavailable",
                    f"Cannot write {self.path} ({error}), so each search reads what has changed.",
                    "Check the free disk space and the file's permissions.",
                )
            )

    def start_over(self) -> None:
        self.close()
        if not self._in_memory:
            self.path.with_name(f"{self.path.name}-journal").unlink(missing_ok=True)
            if not self.path.exists():
                self.path.touch(0o600)
            # Emptied and not replaced, so that all processes go on locking one file.
            os.truncate(self.path, 0)
        self._connected().executescript(_SCHEMA)

    def _fill_a_copy(self, afresh: bool) -> None:
        """In memory, starting from what the file has."""
        self.close()
        self._in_memory = True
        if self.path.exists():
            with suppress(sqlite3.Error), closing(connect(self.path, _HURRIED_SECONDS)) as stored:
                # A backup would wait for its lock without end.
                stored.executescript("BEGIN; SELECT count(*) FROM facts")
                stored.backup(self._connected())
        self._fill_or_rebuild(afresh)

    def _fill_or_rebuild(self, afresh: bool) -> None:
        try:
            self._fill(afresh)
        except (sqlite3.Error, json.JSONDecodeError) as error:
            if not is_damage(error):
                raise
            self._fill(afresh=True)

    def _fill(self, afresh: bool) -> None:
        if afresh or not self._has_format():
            self.start_over()
        if not self._is_current(now := self._stamps()):
            now.let_settle()
            self._refill(self, now)
            self.is_behind = not self._is_current(now)

    def _has_format(self) -> bool:
        return bool(self.rows("PRAGMA user_version")[0][0] == FORMAT)

    def _is_current(self, now: stamps.Stamps) -> bool:
        return self._read_state() == now.whole

    def _read_state(self) -> object:
        """Returns the stamp. In one read, so that another process's rebuild cannot hide a pause."""
        sql = "SELECT name, value FROM facts WHERE name IN ('stamp', 'paused', 'problems')"
        facts = dict(self.rows(sql))
        self.is_paused = bool(facts.get("paused"))
        self.repo_problems = decode_problems(facts.get("problems", "[]"))
        return facts.get("stamp")

    def _stamps(self) -> stamps.Stamps:
        rules = (*self._config.secret_patterns, "", *self._config.allowed_secrets)
        return stamps.take(self._roots, digest(__version__, own_code.CHECKS, *rules))

    def _wait_when_busy(self, seconds: float) -> None:
        self.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = connect(":memory:" if self._in_memory else self.path, _BUSY_SECONDS)
        return self._connection


def is_damage(error: sqlite3.Error | json.JSONDecodeError) -> bool:
    # There is no code for text that cannot be decoded.
    return getattr(error, "sqlite_errorname", _DAMAGE[0]).startswith(_DAMAGE)
