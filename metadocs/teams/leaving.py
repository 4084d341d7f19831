"""Leaving a team: the person's entries come home before the clone is put away."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from metadocs.base.errors import Failure, Problem, WrongUse
from metadocs.store.team import Membership, TeamRepo
from metadocs.sync.clones import put_away
from metadocs.sync.sync import sync_repo
from metadocs.teams.homecoming import Homecoming
from metadocs.teams.membership import end
from metadocs.writing.writer import Writer


@dataclass(frozen=True)
class Left:
    brought_home: int
    # The clone, if it had anything that its remote lacks.
    kept_in: Path | None
    # Why the last fetch failed.
    stale: Problem | None = None


def membership_named(listed: list[Membership], typed: str | None) -> Membership:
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
        raise WrongUse(f"Name one of your teams: {', '.join(one.name for one in listed)}.")
    return matches[0]


def leave(writer: Writer, membership: Membership, keep_all: bool) -> Left | None:
    """None if this machine has no clone. The remote keeps what was pushed to it."""
    memory = writer.memory
    if team := next((one for one in memory.teams if one.id == membership.id), None):
        # The person's other machines may have added entries of theirs.
        stale = sync_repo(writer, team, push=False).failure
        return replace(bring_home(writer, team, keep_all), stale=stale)
    if (memory.teams_dir / membership.name).exists():
        raise Failure.of(memory.problems[0])
    end(writer, membership)
    return None


def bring_home(writer: Writer, team: TeamRepo, keep_all: bool) -> Left:
    # So that an entry which was only just deleted by hand has its tombstone.
    with suppress(Failure):
        writer.keep_hand_edits(team)
    brought = writer.edit(writer.memory.home, Homecoming(writer, team, keep_all).stage)
    writer.memory.look_again()
    return Left(brought, put_away(team.root))
