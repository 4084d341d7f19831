"""What recall and the page ask of the index. Those that take its file never wait or fail."""

import os
from pathlib import Path

from metadocs.base.connection import peek
from metadocs.base.database import Database
from metadocs.base.stamps import of_file
from metadocs.base.text import valid_unicode


def projects_at(index: Path, folder: str) -> list[str]:
    """The ids of those whose sessions were held there, the earliest first."""
    sql = "SELECT project FROM aliases WHERE alias = ? ORDER BY rowid"
    return [key for (key,) in peek(index, sql, [valid_unicode(f"path:{folder}")])]


def folders_of(index: Path, project: str) -> list[str]:
    sql = "SELECT alias FROM aliases WHERE project = ? AND alias LIKE 'path:/%' ORDER BY rowid"
    return [alias.removeprefix("path:") for (alias,) in peek(index, sql, [project])]


def aliases(index: Path) -> list[tuple[str, str]]:
    """Each with its project's id."""
    return peek(index, "SELECT alias, project FROM aliases")


def labels(index: Path) -> dict[str, str]:
    """By the project's id."""
    return dict(peek(index, "SELECT id, label FROM projects"))


def read_to_the_end(index: Path, source: str) -> set[str]:
    """The real paths of its one-file stores in which nothing is new, waiting or unreadable."""
    is_done = "settles_at IS NULL AND problems IS NULL"
    rows = peek(index, f"SELECT path, stamp FROM files WHERE source = ? AND {is_done}", [source])
    return {
        os.path.realpath(path)
        for path, stamp in ((os.fsdecode(path), stamp) for path, stamp in rows)
        if (now := of_file(path)) and stamp.endswith(f":{now.inode}:{now.written}")
    }


def last_run_failed(index: Path) -> bool:
    runs = peek(index, "SELECT finished, failures FROM runs ORDER BY key DESC LIMIT 2")
    # The newest run may be unfinished because it is still going.
    if runs and runs[0][0] is None:
        del runs[0]
    return any(finished is None or failures != "[]" for finished, failures in runs[:1])


def tokens_by_day(db: Database, since: float) -> dict[str, int]:
    sql = (
        "SELECT date(time, 'unixepoch', 'localtime'), sum(input_tokens + output_tokens) "
        "FROM calls WHERE time >= ? GROUP BY 1"
    )
    return {row[0]: row[1] for row in db.rows(sql, [since])}
