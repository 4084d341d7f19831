"""Which stores have changed since they were read. One that has not costs a `stat`."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from metadocs.base.database import Database
from metadocs.base.denials import remedy_for
from metadocs.base.errors import Problem, decode_problems, encode_problems
from metadocs.base.stamps import FileStamp, of_file
from metadocs.base.text import digest, visible
from metadocs.config import Config
from metadocs.scanner import Scanner
from metadocs.sources import Reading, Source, Store, all_sources
from metadocs.sources.conversation import GIVE_UP_SECONDS
from metadocs.sources.limits import TooLarge

_TRIPPED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class ChangedStore:
    source: Source
    store: Store
    modified: float
    stamp: str
    cursor: str
    # An estimate of the work that reading it takes.
    unread_bytes: int
    # For a store that has waited unchanged: when it is settled by its own date, which may be ahead.
    settled_by: float = 0

    def readings(self, now: float) -> Iterator[Reading]:
        """A shape that trips a reader costs that one store, and not the whole run."""
        try:
            yield from self.source.read(self.store, self.cursor, max(now, self.settled_by))
        except (TooLarge, MemoryError) as error:
            cause = (
                str(error) if isinstance(error, TooLarge) else "it needs more memory than there is"
            )
            raise OSError(errno.EFBIG, cause, self.store.path) from None
        except _TRIPPED as error:
            cause = f"its format is not one that metadocs knows ({type(error).__name__})"
            raise OSError(None, cause, self.store.path) from error


class Bookmarks:
    def __init__(self, db: Database, failures: list[Problem]) -> None:
        self._db = db
        self._failures = failures
        self._unseen = {
            row[0]: row[1:] for row in db.rows("SELECT path, stamp, cursor, settles_at FROM files")
        }
        self.stores_seen = 0

    def changed_stores(
        self, config: Config, sources: Iterable[Source] | None, now: float
    ) -> list[ChangedStore]:
        """Oldest first, so that a turn belongs to the session it was said in, not to a fork."""
        # A store is read again, from the start, when any of these changes.
        kept_out = (config.include_headless, config.excluded_projects, config.excluded_folders)
        settings = digest(
            Scanner.configured(config).fingerprint, repr((kept_out, config.index_work))
        )[:8]
        changed = [
            file
            for source in sources or all_sources()
            if sources or config.value_of(f"sources.{source.agent}.enabled")
            for file in self._changed_in(source, _roots(source, config), settings, now)
        ]
        # The turns of a deleted transcript stay. Only the bookmark goes.
        self._db.many("DELETE FROM files WHERE path = ?", [(path,) for path in self._unseen])
        return sorted(changed, key=lambda one: (one.source.second_hand, one.modified, one.store))

    def record(self, file: ChangedStore, reading: Reading) -> None:
        self._db.execute(
            "REPLACE INTO files VALUES (?, ?, ?, ?, ?, nullif(?, '[]'))",
            [
                *(os.fsencode(file.store.path), file.source.agent, file.stamp),
                *(reading.cursor, reading.settles_at, encode_problems(reading.problems)),
            ],
        )

    def record_unreadable(self, source: Source, path: str | None, error: OSError) -> None:
        path = path or error.filename
        is_large = error.errno == errno.EFBIG
        usual = "Shorten it or move it away." if is_large else "Make it readable or remove it."
        problem = Problem(
            "transcript_unreadable",
            f"Cannot read {visible(error.filename or path)}: {error.strerror}.",
            remedy_for(error.strerror, usual) + " It is tried again on each run.",
        )
        self._failures.append(problem)
        self._unseen.pop(os.fsencode(path), None)
        self._db.execute(
            "REPLACE INTO files VALUES (?, ?, '', '', NULL, ?)",
            [os.fsencode(path), source.agent, encode_problems([problem])],
        )

    def _changed_in(
        self, source: Source, roots: list[str], settings: str, now: float
    ) -> Iterator[ChangedStore]:
        found = source.find(roots, partial(self.record_unreadable, source, None))
        for store in dict.fromkeys(found):
            self.stores_seen += 1
            try:
                info = _stat_regular_file(store.path)
            except OSError as error:
                if os.path.lexists(store.path):
                    self.record_unreadable(source, store.path, error)
                continue
            identity = f"{source.version}:{settings}:{info.st_ino}:"
            files = (FileStamp.of(info), *filter(None, map(of_file, store.others)))
            stamp = identity + ":".join(one.written for one in files)
            old, cursor, settles_at = self._unseen.pop(os.fsencode(store.path), ("", "", None))
            waits = settles_at is not None and now < settles_at <= now + GIVE_UP_SECONDS
            if stamp != old or not (settles_at is None or waits):
                cursor = cursor if old.startswith(identity) else ""
                read = int(old.split(":")[3]) if cursor else 0
                unread = info.st_size - read if read <= info.st_size else info.st_size
                written = max(one.modified_ns for one in files) / 1e9
                settled_by = written + GIVE_UP_SECONDS + 1 if stamp == old and written > now else 0
                yield ChangedStore(source, store, info.st_mtime, stamp, cursor, unread, settled_by)


def standing_problems(db: Database) -> list[Problem]:
    rows = db.rows("SELECT problems FROM files WHERE problems IS NOT NULL ORDER BY path")
    return [problem for row in rows for problem in decode_problems(row[0])]


def files_by_source(db: Database) -> dict[str, tuple[int, int]]:
    """How many there are, and how many of them have a problem."""
    rows = db.rows("SELECT source, count(*), count(problems) FROM files GROUP BY 1")
    return {source: (found, troubled) for source, found, troubled in rows}


def _roots(source: Source, config: Config) -> list[str]:
    roots = (*map(str, source.roots()), *config.value_of(f"sources.{source.agent}.folders"))
    return list({os.path.realpath(root): root for root in reversed(roots)}.values())[::-1]


def _stat_regular_file(path: str) -> os.stat_result:
    info = os.stat(path)
    if not stat.S_ISREG(info.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", path)
    return info
