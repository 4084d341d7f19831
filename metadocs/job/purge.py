"""Erasing a session's dialogue, and what the memory has from it."""

from collections.abc import Iterator
from contextlib import contextmanager

from metadocs.base.database import Database
from metadocs.base.errors import Failure, Problem
from metadocs.base.files import try_lock
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.distill.provenance import Purged
from metadocs.distill.report import Progress, RunReport
from metadocs.entries.entry import Entry
from metadocs.index.purge import index_unfinished_turn, purge
from metadocs.index.schema import open_index
from metadocs.index.sessions import Session, find_session, list_sessions
from metadocs.job.run import update_index
from metadocs.opening import open_writer
from metadocs.recall import ask
from metadocs.recall.deliveries import erase_session
from metadocs.store.git_repo import GitRepo
from metadocs.store.history import QUOTES_PURGED, History
from metadocs.store.memory import Located, Memory
from metadocs.sync.catch_up import catch_up
from metadocs.writing import operations
from metadocs.writing.review import ReviewQueue
from metadocs.writing.writer import Writer


def count_turns(paths: Paths, config: Config, typed_id: str, progress: Progress) -> int:
    with _up_to_date(paths, config, typed_id, progress) as (_, session, _):
        return session.turns


def erase(
    paths: Paths, config: Config, typed_id: str, progress: Progress
) -> tuple[Session, Purged, list[Problem]]:
    """From the index and from what is held. The problems are transcripts that could not be read."""
    with (
        _up_to_date(paths, config, typed_id, progress) as (db, session, unread),
        ReviewQueue(paths) as queue,
    ):
        purged = Purged.by_purging(db, session.key)
        queue.erase(lambda held: purged.may_be_in(held.proposal))
        queue.erase_receipts(purged.gave)
        purge(db, session.key)
    erase_session(paths.data_dir, session.id)
    return session, purged, unread


def entries_quoting(
    paths: Paths, config: Config, purged: Purged
) -> tuple[list[Entry], list[Entry]]:
    """The person's entries that came from the dialogue, and those that it only confirmed."""
    if not config.repo:
        return [], []
    memory = Memory(paths, config)
    # Or what a restored repo lacks for now would outlive the purge.
    with open_writer(paths, config, memory) as writer:
        for repo in memory.repos:
            catch_up(writer, repo)
    quoting = [one for one in memory.all_entries() if any(map(purged.gave, one.entry.receipts))]
    own = [one.entry for one in quoting if _came_from(purged, one) and not memory.teammate(*one)]
    return own, [one.entry for one in quoting if one.entry not in own]


def forget(writer: Writer, purged: Purged, entries: list[Entry]) -> None:
    """Forget these, and take the dialogue's quotes out of all others."""
    gone = {entry.id for entry in entries}
    operations.forget(writer, sorted(gone), "its session was purged")
    writer.queue.erase(lambda held: held.proposal.entry_id in gone)
    operations.remove_receipts(writer, purged.gave, QUOTES_PURGED)
    # The search cache has the quotes until its next question.
    ask(writer.paths, writer.config, lambda _: None)


@contextmanager
def _up_to_date(
    paths: Paths, config: Config, typed_id: str, progress: Progress
) -> Iterator[tuple[Database, Session, list[Problem]]]:
    """The index with all that the session has said, under the run lock, and what was not read."""
    with try_lock(paths.run_lock, wait=1) as won, open_index(paths) as db:
        if not won:
            raise Failure(
                "run_in_progress",
                "A run is in progress, and may be using this dialogue.",
                "Stop it with `metadocs pause`, or let it finish, then purge again.",
            )
        unread = update_index(paths, db, config, progress, RunReport()).failures
        # By its whole id, a session is found even if its only turn is unfinished.
        index_unfinished_turn(db, config, typed_id)
        session = find_session(list_sessions(db, config), typed_id)
        if session.id != typed_id:
            index_unfinished_turn(db, config, session.id)
        yield db, session, unread


def _came_from(purged: Purged, found: Located) -> bool:
    entry, history = found.entry, History(GitRepo(found.repo.root))
    if entry.origin == "person":
        return False
    written = history.as_last_distilled(entry) or entry
    # To a team's history, sharing looks like the writing of an entry with all its receipts.
    if found.repo is not found.repo.home:
        private = History(GitRepo(found.repo.home.root)).as_last_distilled(entry)
        if private and private.meta.get("date") == written.meta.get("date"):
            written = private
    return any(map(purged.gave, written.receipts))
