from dataclasses import replace

import click

from metadocs.base.text import counted
from metadocs.cli.asking import stop_unless_agreed
from metadocs.cli.context import yes_option
from metadocs.cli.output import complain, say
from metadocs.cli.writing import writing
from metadocs.store.team import memberships
from metadocs.teams import leaving
from metadocs.teams.sync_all import one_at_a_time


@click.command()
@click.argument("name", metavar="[TEAM]", required=False)
@click.option("--keep-all", is_flag=True, help="Keep a copy of your teammates' entries too.")
@yes_option
def leave(name: str | None, keep_all: bool, yes: bool) -> None:
    """Undo `share` or `join`. Your own entries come back to your home repo.

    TEAM is a name or a remote, and is needed only if you are in several. The team keeps
    what it already has, and gets nothing more.

    \b
    metadocs leave
    metadocs leave shop-memory --keep-all
    """
    with writing() as writer, one_at_a_time(writer):
        membership = leaving.membership_named(memberships(writer.memory.home), name)
        stop_unless_agreed(f"Leave `{membership.name}`?", yes)
        left = leaving.leave(writer, membership, keep_all)
    if left is None:
        say(f"Left `{membership.name}`. This machine had no clone, so no entries came home.")
        return
    brought = counted(left.brought_home, "entry is", "entries are")
    say(f"Left `{membership.name}`. {brought} now in your home repo.")
    say(f"What was pushed stays at {membership.remote}.")
    if left.kept_in:
        say(f"The clone had changes that were never pushed, so it is kept in {left.kept_in}.")
    if stale := left.stale:
        complain("Warning", [replace(stale, remedy="Entries that were not fetched stay there.")])
