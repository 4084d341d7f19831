"""`sessions ID --purge`."""

import sys

import click

from metadocs.base.text import counted
from metadocs.cli.asking import agrees, has_terminal, stop_unless_agreed
from metadocs.cli.context import load
from metadocs.cli.output import complain, say
from metadocs.cli.progress import showing_progress
from metadocs.cli.writing import HISTORY_REMAINS, named, writing
from metadocs.entries.entry import Entry
from metadocs.job import purge


def purge_session(typed_id: str, yes: bool, keep_entries: bool) -> None:
    if not yes and not has_terminal():
        raise click.UsageError("A purge cannot be undone, so with no terminal it needs --yes.")
    paths, config = load()
    if not yes:
        # The lock is not kept while the person thinks.
        with showing_progress() as progress:
            turns = purge.count_turns(paths, config, typed_id, progress)
        stop_unless_agreed(f"Erase {counted(turns, 'turn')} from the index, for good?")
    with showing_progress() as progress:
        session, dialogue, unread = purge.erase(paths, config, typed_id, progress)
    say(f"Erased the dialogue of {session.id}. The agent's own transcript is untouched.")
    complain("Error", unread)
    own, confirmed = purge.entries_quoting(paths, config, dialogue)
    if own or confirmed:
        _list(own, "came from it")
        _list(confirmed, "it only confirmed, to stay without its quotes")
        question = "Forget what came from it, and remove its quotes?"
        if keep_entries or not (yes or agrees(question)):
            say("All is kept as it is. `metadocs forget ID --reason …` removes an entry.")
        else:
            with writing() as writer:
                purge.forget(writer, dialogue, own)
            done = f"Forgot {len(own):,}, and took the quotes out of {len(confirmed):,}."
            say(f"{done} {HISTORY_REMAINS}")
    if unread:
        say("Not every transcript could be read. If this session's is among them, purge it again.")
        sys.exit(1)


def _list(entries: list[Entry], what: str) -> None:
    if entries:
        say(f"{counted(len(entries), 'entry', 'entries')} {what}:")
    for entry in entries:
        say(f"  {named(entry)}")
