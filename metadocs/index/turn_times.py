"""The times that the turns on this machine bear, whether or not they are indexed yet."""

import time
from contextlib import suppress

from metadocs.base.database import Database
from metadocs.config import Config
from metadocs.index.bookmarks import Bookmarks
from metadocs.sources.conversation import GIVE_UP_SECONDS


def turn_times_from(db: Database, config: Config, start: float) -> set[float]:
    """Also of a turn that still awaits its answer. The index is not changed."""
    times = {row[0] for row in db.rows("SELECT time FROM turns WHERE time >= ?", [start])}
    later = time.time() + 2 * GIVE_UP_SECONDS
    with db.rehearsal():
        changed = Bookmarks(db, []).changed_stores(config, None, later)
    for file in changed:
        # A run reports a file that cannot be read.
        with suppress(OSError):
            for reading in file.readings(max(later, file.modified + 2 * GIVE_UP_SECONDS)):
                said = (one for exchange in reading.exchanges for one in exchange.messages)
                times.update(one.time for one in said if one.time >= start)
    return times
