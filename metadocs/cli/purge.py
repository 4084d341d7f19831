"""`sessions ID --purge`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from metadocs.base.database import Database
from metadocs.base.errors import Failure, Problem
from metadocs.base.files import try_lock
from metadocs.base.text import counted
from metadocs.cli.context import load
from metadocs.cli.output import complain, say
from metadocs.cli.progress import showing_progress
from metadocs.cli.writing import HISTORY_REMAINS, has_terminal, named, writing
from metadocs.distill.provenance import Purged
from metadocs.distill.report import RunReport
from metadocs.entries.entry import Entry
from metadocs.index.purge import index_unfinished_turn, purge
from metadocs.index.schema import open_index
from metadocs.index.sessions import Session, find_session, list_sessions
from metadocs.job.run import Options, update_index
from metadocs.store.git_repo import GitRepo
from metadocs.store.history import History
from metadocs.store.memory import Located, Memory
from metadocs.writing import operations
from metadocs.writing.review import ReviewQueue


def purge_session(typed_id: str, yes: bool, keep_entries: bool) -> None:
    if not yes and not has_terminal():
        raise click.UsageError("A purge cannot be undone, so with no terminal it needs --yes.")
    if not yes:
        # The lock is not kept while the person thinks.
        with _up_to_date(typed_id) as (_, session, _):
            question = f"Erase {counted(session.turns, 'turn')} from the index, for good?"
        click.confirm(question, abort=True)
    paths, config = load()
    with _up_to_date(typed_id) as (db, session, unread), ReviewQueue(paths) as queue:
        purged = Purged.by_purging(db, session.key)
        queue.erase(lambda held: purged.may_be_in(held.proposal))
        queue.erase_receipts(purged.gave)
        purge(db, session.key)
    say(f"Erased the dialogue of {session.id}. The agent's own transcript is untouched.")
    complain("Error", unread)
    if config.repo:
        _offer_to_forget(Memory(paths, config), purged, yes, keep_entries)
    if unread:
        say("Not every transcript could be read. If this session's is among them, purge it again.")
        sys.exit(1)


@contextmanager
def _up_to_date(typed_id: str) -> Iterator[tuple[Database, Session, list[Problem]]]:
    """The index with all that the session has said, under the run lock, and what was not read."""
    paths, config = load()
    with try_lock(paths.run_lock, wait=1) as won, open_index(paths) as db:
        if not won:
            raise Failure(
                "run_in_progress",
                "A run is in progress, and may be using this dialogue.",
                "Stop it with `metadocs pause`, or let it finish, then purge again.",
            )
        with showing_progress() as progress:
            unread = update_index(paths, db, config, Options(), progress, RunReport()).failures
        # By its whole id, a session is found even if its only turn is unfinished.
        index_unfinished_turn(db, config, typed_id)
        session = find_session(list_sessions(db, config), typed_id)
        if session.id != typed_id:
            index_unfinished_turn(db, config, session.id)
        yield db, session, unread


def _offer_to_forget(memory: Memory, purged: Purged, yes: bool, keep_entries: bool) -> None:
    quoting = [one for one in memory.all_entries() if any(map(purged.gave, one.entry.receipts))]
    own = [one.entry for one in quoting if _came_from(purged, one) and not memory.teammate(*one)]
    confirmed = [one.entry for one in quoting if one.entry not in own]
    if not quoting:
        return
    _list(own, "came from it")
    _list(confirmed, "it only confirmed, to stay without its quotes")
    question = "Forget what came from it, and remove its quotes?"
    if keep_entries or not (yes or click.confirm(question)):
        say("All is kept as it is. `metadocs forget ID --reason …` removes an entry.")
        return
    with writing() as writer:
        gone = {entry.id for entry in own}
        operations.forget(writer, sorted(gone), "its session was purged")
        writer.queue.erase(lambda held: held.proposal.entry_id in gone)
        operations.remove_receipts(writer, purged.gave, "a session that it quoted was purged")
    say(f"Forgot {len(own):,}, and took the quotes out of {len(confirmed):,}. {HISTORY_REMAINS}")


def _came_from(purged: Purged, found: Located) -> bool:
    entry, history = found.entry, History(GitRepo(found.repo.root))
    if entry.origin == "person":
        return False
    written = history.as_last_distilled(entry) or entry
    # To a team's history, sharing looks like the writing of an entry with all its receipts.
    if found.repo is not found.repo.home:
        private = History(GitRepo(found.repo.home.root)).as_last_distilled(entry)
        written = (
            private if private and private.meta.get("date") == written.meta.get("date") else written
        )
    return any(map(purged.gave, written.receipts))


def _list(entries: list[Entry], what: str) -> None:
    if entries:
        say(f"{counted(len(entries), 'entry', 'entries')} {what}:")
    for entry in entries:
        say(f"  {named(entry)}")
