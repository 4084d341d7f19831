"""`join`: reading a team's entries, and from now on adding to them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from metadocs.base.errors import WrongUse, collect_failures
from metadocs.entries.project import NO_CHECKOUT, Project, free_label, unknown_project
from metadocs.index.backlog import Backlog, track_of
from metadocs.index.schema import open_index
from metadocs.index.selection import Selection
from metadocs.projects.registry import Registry
from metadocs.store.team import TeamRepo
from metadocs.sync.sync import about_unfit, sync_repo
from metadocs.teams import membership
from metadocs.teams.homecoming import drop_untouched_copies
from metadocs.teams.sync_all import SyncReport, one_at_a_time, prepare_search
from metadocs.writing.writer import Writer


@dataclass(frozen=True)
class JoinedProject:
    """One of the team's projects, as the person has it."""

    mine: Project
    folders: list[str]
    pending_sessions: int
    home_label: str
    private_entries: int


def join(
    writer: Writer,
    address: str,
    names: list[str],
    update_index: Callable[[], object],
    sends_quotes: Callable[[TeamRepo], bool],
) -> tuple[TeamRepo, dict[str, JoinedProject], SyncReport]:
    """`sends_quotes` is asked only if the team keeps them."""
    with one_at_a_time(writer):
        team, unfit = membership.enter(writer, address, None)
        report = SyncReport(warnings=about_unfit(unfit, team.name))
        sync_repo(writer, team, push=False)
        # So that the person's checkouts are known, and the names that they have.
        update_index()
        matched = _matched(writer, team, names, report)
        quotes = team.team.quotes and sends_quotes(team)
        membership.agree(writer, team, list(matched.values()), quotes, team.team.review)
        drop_untouched_copies(writer, team)
        report.add(sync_repo(writer, team))
    prepare_search(writer, report)
    return team, {label: _joined(writer, mine) for label, mine in matched.items()}, report


def _matched(
    writer: Writer, team: TeamRepo, names: list[str], report: SyncReport
) -> dict[str, Project]:
    """For each of the team's projects that the person is to add to, what they know it as."""
    theirs = team.projects()
    if unknown := [name for name in names if not any(one.is_named(name) for one in theirs)]:
        wrong = unknown_project(unknown[0], [one.label for one in theirs], known=theirs)
        raise WrongUse(f"{wrong} You now read `{team.name}`, and this added no project.")
    matched = {}
    with writer.memory.registry(writer.scanner) as registry:
        for project in theirs:
            if names and not any(map(project.is_named, names)):
                continue
            if not (mine := _as_mine(registry, project, is_named=bool(names))):
                continue
            with collect_failures(report.warnings):
                membership.refuse_if_shared_elsewhere(writer, mine, team)
                matched[project.label] = mine
    return matched


def _as_mine(registry: Registry, project: Project, is_named: bool) -> Project | None:
    """A name alone never ties one of the person's checkouts to a team, unless they name it."""
    own, mine = registry.all(), registry.recognise(project)
    if is_named and not project.aliases:
        mine = mine or registry.named(project.label)
    elif mine and mine.id != project.id and not (mine.aliases and project.aliases):
        mine = None
    elif mine and mine.aliases and not project.aliases:
        return None
    label = free_label(project.label, project.id, {one.label for one in own})
    # Without what it has absorbed, which could be any of the person's projects.
    mine = mine or Project(project.id, label, project.aliases)
    aliases = {*mine.aliases, *project.aliases} or (set() if is_named else {NO_CHECKOUT + mine.id})
    return replace(mine, aliases=tuple(sorted(aliases)))


def _joined(writer: Writer, mine: Project) -> JoinedProject:
    home = writer.memory.home
    with open_index(writer.paths) as db:
        folders = Registry(db, writer.scanner).folders_of(mine.id)
        selection = Selection.configured(db, writer.config).narrowed(mine.id, None)
        pending = Backlog(db, track_of(writer.config.engine)).pending_sessions(selection)
    label = home.as_recorded(mine, writer.scanner).label
    return JoinedProject(mine, folders, pending, label, len(home.entries_of(label)))
