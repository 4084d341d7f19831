import os
import sys
from dataclasses import replace

import click

from metadocs.base.errors import Failure
from metadocs.base.text import counted
from metadocs.cli.context import yes_option
from metadocs.cli.output import complain, say
from metadocs.cli.writing import has_terminal, writing
from metadocs.store.team import Membership, memberships
from metadocs.sync.sync import sync_repo
from metadocs.teams import joining, leaving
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
        membership = _membership(memberships(writer.memory.home), name)
        if not yes and has_terminal():
            click.confirm(f"Leave `{membership.name}`?", abort=True)
        team = next((one for one in writer.memory.teams if one.id == membership.id), None)
        if team is None and (writer.memory.teams_dir / membership.name).exists():
            complain("Error", writer.memory.problems)
            sys.exit(1)
        if team is None:
            joining.end(writer, membership)
            say(f"Left `{membership.name}`. This machine had no clone, so no entries came home.")
            return
        # Your other machines may have added entries of yours.
        stale = sync_repo(writer, team, push=False).failure
        left = leaving.leave(writer, team, keep_all)
    brought = counted(left.brought_home, "entry is", "entries are")
    say(f"Left `{membership.name}`. {brought} now in your home repo.")
    say(f"What was pushed stays at {membership.remote}.")
    if left.kept_in:
        say(f"The clone had changes that were never pushed, so it is kept in {left.kept_in}.")
    if stale:
        complain("Warning", [replace(stale, remedy="Entries that were not fetched stay there.")])


def _membership(listed: list[Membership], typed: str | None) -> Membership:
    if not listed:
        raise Failure("no_team", "You are in no team.", "`share` starts one, and `join` joins one.")
    matches = [
        one
        for one in listed
        if typed is None
        or typed in (one.name, one.id)
        or one.remote in (typed, os.path.abspath(typed))
    ]
    if len(matches) != 1:
        raise click.UsageError(f"Name one of your teams: {', '.join(one.name for one in listed)}.")
    return matches[0]
