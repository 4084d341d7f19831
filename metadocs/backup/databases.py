"""The copy of a database: taken while it is in use, and checked."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from metadocs.backup.archive import Unfit
from metadocs.backup.contents import INBOX, STATE
from metadocs.base.connection import connect
from metadocs.base.database import Database
from metadocs.base.paths import Paths
from metadocs.base.plain_paths import is_plain_path
from metadocs.index.schema import open_index
from metadocs.store.spare import Spare
from metadocs.writing.review import ReviewQueue

_BUSY_SECONDS = 30
# Other people and programs put files there.
_OTHERS = (f"{STATE}/teams/", INBOX)
_OPENERS: tuple[Callable[[Paths], Database], ...] = (open_index, ReviewQueue, Spare)


def is_database(name: str) -> bool:
    """By its name in the archive. One that was moved aside has another ending, and is only kept."""
    is_ours = name.startswith(f"{STATE}/") and not name.startswith(_OTHERS)
    return is_ours and name.endswith((".db", ".sqlite", ".sqlite3"))


def copy(source: Path, target: Path) -> None:
    """As of one moment, with what is still in its write-ahead log. No writer waits."""
    target.touch(0o600)
    try:
        with closing(connect(source, _BUSY_SECONDS)) as db, closing(sqlite3.connect(target)) as to:
            db.backup(to)
    except sqlite3.Error as error:
        raise Unfit(f"{source} cannot be copied ({error})") from None


def check(file: Path, called: str) -> None:
    try:
        with closing(sqlite3.connect(file)) as db:
            db.execute("PRAGMA trusted_schema = OFF")
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict != "ok":
        raise Unfit(f"{called} is damaged ({' '.join(verdict.split())})")


def upgrade(paths: Paths, scratch: Path) -> None:
    """Migrate them now, so that one which cannot be opened is refused while nothing has changed."""
    for open_in in _OPENERS:
        with open_in(paths) as db, open_in(Paths.at(scratch)) as new:
            found, wanted = _parts(db), _parts(new)
            if wanted - found or any(kind in ("trigger", "view") for kind, _ in found - wanted):
                raise Unfit(f"{db.path.name} does not have the tables that metadocs makes")
    # They are written to a repo that has gone back in time.
    with Spare(paths) as spare:
        if not all(map(is_plain_path, spare.all_paths())):
            raise Unfit(f"{spare.path.name} names a file outside its repo")


def is_unused(paths: Paths, file: Path) -> bool:
    """As `status` or `doctor` leaves them on a machine where nothing is set up."""
    if file not in (paths.index_file, paths.review_file):
        return False
    try:
        with closing(connect(file, _BUSY_SECONDS)) as db:
            found = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            # The rest of the index is about its turns. Any table of the queue may hold a decision.
            tables = {"turns"} if file == paths.index_file else {row[0] for row in found}
            tables -= {"facts"}
            return not any(db.execute(f'SELECT 1 FROM "{one}"').fetchone() for one in tables)
    except sqlite3.Error:
        return False


def _parts(db: Database) -> set[tuple[str, str]]:
    return {(kind, name) for kind, name in db.rows("SELECT type, name FROM sqlite_master")}
