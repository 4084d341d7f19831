"""A spare copy of each repo's documents and records, as of its last commit, kept outside it.

Dialogue counts as done once its entries are committed, so a repo that goes back in time would
lose them. The copy has no history: what is forgotten or purged leaves it with the same commit.
"""

import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

from metadocs.base.database import Database
from metadocs.base.paths import Paths

HOME = "home"

# A released step never changes: add one to the end.
SCHEMA = (
    """
CREATE TABLE repos (
    repo TEXT PRIMARY KEY,
    root TEXT NOT NULL,
    owner TEXT NOT NULL,
    head TEXT NOT NULL,
    rules TEXT NOT NULL,
    is_ahead INTEGER NOT NULL DEFAULT 0,
    synced TEXT NOT NULL DEFAULT '',
    address TEXT NOT NULL DEFAULT ''
);
CREATE TABLE files (
    repo TEXT NOT NULL,
    path BLOB NOT NULL,
    blob TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (repo, path)
);
CREATE TABLE commits (repo TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (repo, id)) WITHOUT ROWID;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)
""",
)


class Copied(NamedTuple):
    """What the copy of one repo was made from."""

    root: str
    owner: str
    head: str
    # The fingerprint of the secret rules that it was checked by.
    rules: str
    # The repo was seen to have gone back, and has not yet caught up.
    is_ahead: bool = False
    # The remote's commit at the last sync, and the remote's address.
    synced: str = ""
    address: str = ""


class Spare(Database):
    """`repo` is HOME, or a team's id."""

    def __init__(self, paths: Paths) -> None:
        super().__init__(
            paths.data_dir / "spare.db", SCHEMA, if_damaged="It is then made again from the repos."
        )

    def copied(self, repo: str) -> Copied | None:
        row = self.row(f"SELECT {', '.join(Copied._fields)} FROM repos WHERE repo = ?", [repo])
        return Copied(*row) if row else None

    def note(self, repo: str, copied: Copied) -> None:
        self.execute("REPLACE INTO repos VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [repo, *copied])

    def blobs(self, repo: str) -> dict[str, str]:
        rows = self.rows("SELECT path, blob FROM files WHERE repo = ?", [repo])
        return {os.fsdecode(path): blob for path, blob in rows}

    def files(self, repo: str) -> dict[str, bytes]:
        rows = self.rows("SELECT path, content FROM files WHERE repo = ?", [repo])
        return {os.fsdecode(path): content for path, content in rows}

    def all_paths(self) -> set[str]:
        return {os.fsdecode(path) for (path,) in self.rows("SELECT CAST(path AS BLOB) FROM files")}

    def put(self, repo: str, path: str, blob: str, content: bytes) -> None:
        row = [repo, os.fsencode(path), blob, content]
        self.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", row)

    def remove(self, repo: str, paths: Iterable[str]) -> None:
        rows = [(repo, os.fsencode(path)) for path in paths]
        self.many("DELETE FROM files WHERE repo = ? AND path = ?", rows)

    def commits(self, repo: str) -> set[str]:
        """The ids of all that the copy has been through."""
        return {key for (key,) in self.rows("SELECT id FROM commits WHERE repo = ?", [repo])}

    def add_commits(self, repo: str, commits: Iterable[str]) -> None:
        self.many("INSERT OR IGNORE INTO commits VALUES (?, ?)", [(repo, one) for one in commits])

    def keep_only(self, repos: Collection[str]) -> None:
        for (repo,) in self.rows("SELECT repo FROM repos"):
            if repo not in repos:
                self.drop(repo)

    def drop(self, repo: str) -> None:
        with self.transaction():
            for table in ("repos", "files", "commits"):
                self.execute(f"DELETE FROM {table} WHERE repo = ?", [repo])
