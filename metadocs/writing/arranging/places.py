"""Finding the project that the person names, and where it is kept."""

from collections.abc import Iterable

from metadocs.base.errors import Failure
from metadocs.entries import layout
from metadocs.entries.project import Project, counterpart, slug
from metadocs.store.project_names import not_among_projects
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo
from metadocs.writing.writer import Writer


def own_project(writer: Writer, name: str) -> Project:
    """One that the person writes to, by their name for it or by their team's."""
    memory = writer.memory
    writer.keep_renamed_folders()
    with memory.registry(writer.scanner) as registry:
        if found := registry.named(name):
            return found
        for team in memory.teams:
            for theirs in (one for one in team.projects() if one.is_named(name)):
                if not (mine := counterpart(theirs, team.membership.projects)):
                    raise _only_read(theirs, team)
                return counterpart(mine, registry.all()) or mine
        if slug(name) in map(layout.project_of, memory.home.all_paths()):
            return registry.add_by_name(name)
    raise not_among_projects(writer.paths, writer.config, name)


def teams_among(repos: Iterable[Repo]) -> list[TeamRepo]:
    return [repo for repo in dict.fromkeys(repos) if isinstance(repo, TeamRepo)]


def _only_read(project: Project, team: TeamRepo) -> Failure:
    return Failure(
        "project_only_read",
        f"`{project.label}` is a project of the team `{team.name}` that you only read.",
        f"Run `metadocs join {team.membership.remote} --projects {project.label}` first.",
    )
