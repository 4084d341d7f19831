"""Erasing a session's dialogue and work from the index, for good."""

import time
from contextlib import suppress

from metadocs.base.database import Database
from metadocs.config import Config
from metadocs.index.backlog import TRACKS, Backlog
from metadocs.index.bookmarks import Bookmarks
from metadocs.index.ingest import Ingest
from metadocs.projects.registry import Registry
from metadocs.scanner import Scanner
from metadocs.sources.conversation import GIVE_UP_SECONDS

# Its turns, those that a fork shares, and those that a rewind withdrew.
_TURNS = (
    "SELECT turn FROM members WHERE session = ?1 "
    "UNION SELECT key FROM turns WHERE first_session = ?1"
)


def index_unfinished_turn(db: Database, config: Config, session_id: str) -> None:
    """A turn that awaits its answer is not indexed yet, and so would outlive a purge."""
    scanner = Scanner.configured(config)
    ingest = Ingest(db, Registry(db, scanner), scanner, config)
    later = time.time() + 2 * GIVE_UP_SECONDS
    with db.transaction():
        for file in Bookmarks(db, []).changed_stores(config, None, later):
            # The refresh before this has reported a file that cannot be read.
            with suppress(OSError):
                for reading in file.readings(later):
                    if reading.session_id == session_id:
                        ingest.store(file.source, reading)


def texts_of(db: Database, session: int) -> set[str]:
    return {
        text for (text,) in db.rows(f"SELECT text FROM texts WHERE turn IN ({_TURNS})", [session])
    }


def sessions_sharing(db: Database, session: int) -> list[tuple[str, str]]:
    """The agent and id of the session, and of each that has or had one of its turns."""
    rows = db.rows(
        f"SELECT agent, id FROM sessions WHERE key = ?1 "
        f"OR key IN (SELECT session FROM members WHERE turn IN ({_TURNS})) "
        f"OR key IN (SELECT first_session FROM turns WHERE key IN ({_TURNS}))",
        [session],
    )
    return [(agent, name) for agent, name in rows]


def purge(db: Database, session: int) -> None:
    """The turns' ids stay, so that reading the transcript again does not bring them back."""
    with db.transaction():
        db.execute(f"UPDATE turns SET author = 'purged' WHERE key IN ({_TURNS})", [session])
        db.execute(f"DELETE FROM texts WHERE turn IN ({_TURNS})", [session])
        db.execute(f"DELETE FROM work WHERE turn IN ({_TURNS})", [session])
        for track in TRACKS:
            mine = f"FROM backlog WHERE track = ?2 AND turn IN ({_TURNS})"
            # A saved reply may quote it, so the rest of such a batch is pending again.
            batches = db.rows(f"SELECT DISTINCT batch {mine}", [session, track])
            Backlog(db, track).release(batch for (batch,) in batches)
            db.execute(f"DELETE {mine}", [session, track])
    db.empty_log()
