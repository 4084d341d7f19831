"""What agents on this machine were given from memory, so that its echo can be told from news.

Only hashes of words are kept: an entry that is forgotten leaves no text here.
"""

import re
import time
from pathlib import Path
from typing import NamedTuple

from metadocs.base.clock import believed
from metadocs.base.database import Database
from metadocs.base.text import digest
from metadocs.entries.wrapper_tags import ENTRY

# Long after its last use, so that a backlog is still covered.
KEPT_DAYS = 180
_DAY = 86_400
_FILE = "given.db"
# A whole entry, or any other line that is not a wrapper's tag.
_PIECE = re.compile(rf"(?ms)^<{ENTRY} [^\n]*\n(.*?)\n</{ENTRY}>$|^(?!</?metadocs-)([^\n]+)")
_INDEX_MARKS = re.compile(r"^\S{1,8} \([^)]*\) ")

# A released step never changes: add one to the end.
SCHEMA = (
    """
CREATE TABLE given (
    digest TEXT PRIMARY KEY,
    first REAL NOT NULL,
    last REAL NOT NULL,
    words TEXT NOT NULL
)
""",
)


class Served(NamedTuple):
    words: frozenset[int]
    # When an agent first had it.
    time: float


def note_served(data_dir: Path, output: str) -> None:
    """Record what an agent is about to read. Most calls find nothing to write."""
    now = time.time()
    texts = (entry or _INDEX_MARKS.sub("", line) for entry, line in _PIECE.findall(output))
    by_digest = {digest(text)[:16]: text for text in texts if text.strip()}
    if not by_digest:
        return
    with _open(data_dir) as db:
        query = "SELECT last FROM given WHERE digest = ?"
        due = [key for key in by_digest if (db.value(query, [key]) or 0) < now - _DAY]
        if not due:
            return
        from metadocs.entries.similarity import words_of

        rows = [(key, now, " ".join(map(str, words_of(by_digest[key])))) for key in due]
        with db.transaction():
            db.many(
                "INSERT INTO given VALUES (?1, ?2, ?2, ?3) "
                "ON CONFLICT (digest) DO UPDATE SET last = ?2",
                rows,
            )
            db.execute("DELETE FROM given WHERE last < ?", [now - KEPT_DAYS * _DAY])


def all_served(data_dir: Path) -> list[Served]:
    if not (data_dir / _FILE).exists():
        return []
    with _open(data_dir) as db:
        rows = db.rows("SELECT words, first FROM given")
    return [Served(frozenset(map(int, words.split())), believed(first)) for words, first in rows]


def _open(data_dir: Path) -> Database:
    return Database(
        data_dir / _FILE,
        SCHEMA,
        if_damaged="What agents recalled until now may then be taken for new when they repeat it.",
    )
