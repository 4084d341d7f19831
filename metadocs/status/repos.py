"""The state of one repo: its files, and how it stands with its remote."""

from dataclasses import dataclass

from metadocs.base.errors import Problem
from metadocs.entries.project import counterpart
from metadocs.store.git_repo import Repo
from metadocs.store.repo import Memory
from metadocs.store.team import TeamMemory
from metadocs.sync.ledger import last_sync
from metadocs.sync.remote import Remote
from metadocs.writing.writer import Desk


@dataclass(frozen=True)
class RepoStatus:
    path: str
    role: str
    name: str
    entries: int
    remote: str | None
    last_sync: float | None
    # Commits that the remote has not got.
    unpushed: int


def look_at_repo(
    desk: Desk, memory: Memory, repos: list[RepoStatus], problems: list[Problem]
) -> None:
    """What was found before a failure stays in the two lists."""
    repo = Repo(memory.root)
    remote, record = Remote.of(repo), last_sync(repo)
    team = memory if isinstance(memory, TeamMemory) else None
    repos.append(
        RepoStatus(
            str(memory.root),
            *(("team", team.name) if team else ("home", "home")),
            entries=len(memory.all_entries()),
            remote=remote.address if remote else None,
            last_sync=record.time,
            unpushed=remote.unpushed() if remote else 0,
        )
    )
    if record.problem and (remote or desk.config.push):
        problems.append(record.problem)
    problems += _only_read(desk, team) if team else []
    memory.tombstones()
    survey = desk.writer(memory).survey()
    problems += [*survey.blocked.values(), *survey.notices]
    repo.require_settled()


def _only_read(desk: Desk, team: TeamMemory) -> list[Problem]:
    """A project that came to the team later gets nothing until the person has agreed."""
    membership = team.membership
    worked_on = desk.shelf.home.projects()
    return [
        Problem(
            "team_project_unjoined",
            f"The team `{team.name}` has `{project.label}`, but your entries on it stay private.",
            f"To add to it from now on: `metadocs join {membership.remote} --projects "
            f"{project.label}`.",
        )
        for project in team.projects()
        if counterpart(project, worked_on)
        and desk.shelf.memory_of(project) is desk.shelf.home
        and project.id not in membership.declined
    ]
