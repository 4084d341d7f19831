"""The state of one repo: its files, and how it stands with its remote."""

from dataclasses import dataclass

from metadocs.base.errors import Problem
from metadocs.base.git.remote import Remote
from metadocs.entries.project import counterpart
from metadocs.store import shortfall
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo
from metadocs.sync.ledger import last_sync
from metadocs.writing.writer import Writer

_SEEN_AFRESH = ("repo_detached", "repo_other_branch")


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
    writer: Writer, repo: Repo, repos: list[RepoStatus], problems: list[Problem]
) -> None:
    """What was found before a failure stays in the two lists."""
    git_repo = GitRepo(repo.root)
    remote, record = Remote.of(git_repo, git_repo.own_branch()), last_sync(git_repo)
    team = repo if isinstance(repo, TeamRepo) else None
    repos.append(
        RepoStatus(
            str(repo.root),
            role="team" if team else "home",
            name=team.name if team else "home",
            entries=len(repo.all_entries()),
            remote=remote.address if remote else None,
            last_sync=record.time,
            unpushed=remote.unpushed() if remote else 0,
        )
    )
    failure = record.problem if remote or writer.config.push else None
    if failure and failure.code not in _SEEN_AFRESH:
        problems.append(failure)
    if team:
        problems += _only_read(writer, team)
    repo.tombstones()
    survey = writer.survey(repo)
    problems += [*survey.blocked.values(), *survey.notices]
    git_repo.require_settled()
    if writer.spare_of(repo).is_ahead():
        problems.append(
            Problem(
                "repo_gone_back",
                f"{repo.root} has gone back in time: it was restored, reset or made again.",
                "`metadocs run` brings the entries back from this machine's spare copy, with no "
                "model call.",
            )
        )
    elif not team:
        problems += shortfall.unreported(writer.paths, writer.memory)


def _only_read(writer: Writer, team: TeamRepo) -> list[Problem]:
    """A project that came to the team later gets nothing until the person has agreed."""
    membership = team.membership
    worked_on = writer.memory.home.projects()
    return [
        Problem(
            "team_project_unjoined",
            f"The team `{team.name}` has `{project.label}`, but your entries on it stay private.",
            f"To add to it from now on: `metadocs join {membership.remote} --projects "
            f"{project.label}`.",
        )
        for project in team.projects()
        if counterpart(project, worked_on)
        and writer.memory.repo_of(project) is writer.memory.home
        and project.id not in membership.declined
    ]
