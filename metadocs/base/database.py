"""SQLite files: opened privately, migrated once, and named in every error."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from metadocs.base.errors import Failure
from metadocs.base.files import make_private_dir, try_lock

Parameters = Sequence[object] | Mapping[str, object]
Result = TypeVar("Result")
_BUSY_SECONDS = 30
# Enough that a bulk write does not spill pages which it is about to change again.
_CACHE_KIB = 12_000


class Database:
    """`schema` lists the migrations in order; its length is the format's version."""

    def __init__(self, path: Path, schema: Sequence[str], if_damaged: str) -> None:
        self.path = path
        self._if_damaged = if_damaged
        make_private_dir(path.parent)
        if not path.exists():
            os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
        self._connection = self._guard(
            sqlite3.connect, path, timeout=_BUSY_SECONDS, isolation_level=None
        )
        self._connection.row_factory = sqlite3.Row
        try:
            self._upgrade(schema)
            # Text that is redacted after the fact must not linger in free pages.
            self.execute("PRAGMA secure_delete = ON")
            self.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        except BaseException:
            self._connection.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self._guard(self._connection.execute, sql, parameters)

    def insert(self, sql: str, parameters: Parameters) -> int:
        """The new row's key."""
        return self.execute(sql, parameters).lastrowid or 0

    def many(self, sql: str, rows: Iterable[Parameters]) -> None:
        self._guard(self._connection.executemany, sql, rows)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        return self._guard(self.execute(sql, parameters).fetchall)

    def row(self, sql: str, parameters: Parameters = ()) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, parameters)), None)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        found = self.row(sql, parameters)
        return found[0] if found else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        except BaseException:
            self._connection.rollback()
            raise

    @contextmanager
    def once_for(self, fact: str, value: str) -> Iterator[bool]:
        """Yield whether a fact has a new value. If so the block is a transaction that stores it."""
        if self.value("SELECT value FROM facts WHERE name = ?", [fact]) == value:
            yield False
            return
        with self.transaction():
            yield True
            self.execute("REPLACE INTO facts VALUES (?, ?)", [fact, value])
        self.empty_log()

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """A transaction that is always undone."""
        self.execute("BEGIN")
        try:
            yield
        finally:
            self._connection.rollback()

    def empty_log(self) -> None:
        """So that what was just erased does not linger in the write-ahead log."""
        self.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def check_integrity(self) -> None:
        if (verdict := self.value("PRAGMA quick_check(1)")) != "ok":
            raise self._damaged(" ".join(verdict.split()))

    def _upgrade(self, schema: Sequence[str]) -> None:
        version = self.value("PRAGMA user_version")
        if version > len(schema):
            raise Failure(
                "database_newer",
                f"{self.path} has format {version}, from a newer metadocs.",
                "Upgrade metadocs.",
            )
        if version < len(schema):
            with try_lock(self.path.with_name("migration.lock"), _BUSY_SECONDS):
                self.execute("PRAGMA page_size = 8192")
                self.execute("PRAGMA journal_mode = WAL")
                if (version := self._create_if_new(schema)) < len(schema):
                    self._guard(_migrate, self.path, schema, version)

    def _create_if_new(self, schema: Sequence[str]) -> int:
        """Returns the version, which another process may have raised meanwhile."""
        with self.transaction():
            if not self.value("PRAGMA user_version"):
                for number in range(1, len(schema) + 1):
                    for statement in _statements(schema, number):
                        self.execute(statement)
            return int(self.value("PRAGMA user_version"))

    def _guard(self, call: Callable[..., Result], *arguments: object, **options: object) -> Result:
        try:
            return call(*arguments, **options)
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.Error as error:
            unreadable = str(error).startswith(("no such", "Could not decode"))
            if unreadable or not isinstance(error, sqlite3.OperationalError):
                raise self._damaged(str(error).partition(" with text")[0]) from error
            raise Failure(
                "database_unavailable",
                f"Cannot use {self.path}: {error}.",
                "Check the free disk space and the file's permissions, close any program that "
                "has it open, then run the command again.",
            ) from error

    def _damaged(self, cause: str) -> Failure:
        return Failure(
            "database_damaged",
            f"The database {self.path} is damaged ({cause}), and was left as it is.",
            f"Restore it from a backup, or move it aside. {self._if_damaged}",
        )


def _migrate(path: Path, schema: Sequence[str], version: int) -> None:
    # Imported here because it is slow to load and rarely needed.
    import sqlite_utils

    def step(number: int) -> Callable[[sqlite_utils.Database], None]:
        def apply(db: sqlite_utils.Database) -> None:
            for statement in _statements(schema, number):
                db.execute(statement)

        return apply

    migrations = sqlite_utils.Migrations("metadocs")
    for number in range(version + 1, len(schema) + 1):
        migrations(name=f"m{number:03}")(step(number))
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS)
    with closing(sqlite_utils.Database(connection, execute_plugins=False)) as db:
        migrations.apply(db)


def _statements(schema: Sequence[str], number: int) -> list[str]:
    """What leads to this version from the one before."""
    return [*schema[number - 1].split(";\n"), f"PRAGMA user_version = {number}"]
