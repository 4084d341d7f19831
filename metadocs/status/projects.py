"""Every project that the memory or the session index knows."""

from collections import Counter
from dataclasses import dataclass

from metadocs.base.paths import Paths
from metadocs.base.text import utc_day
from metadocs.config import Config
from metadocs.entries.project import Project, counterpart
from metadocs.index.privacy import is_excluded
from metadocs.index.schema import open_index
from metadocs.index.selection import Selection
from metadocs.projects.registry import Registry
from metadocs.scanner import Scanner
from metadocs.store.memory import Memory
from metadocs.store.team import memberships

_SESSIONS = (
    "SELECT project, count(DISTINCT session), max(time) FROM turns "
    "WHERE session IS NOT NULL AND author IN ('person', 'script') GROUP BY project"
)


@dataclass(frozen=True)
class ProjectRow:
    # None for a folder that was made by hand.
    id: str | None
    name: str
    entries: int
    sessions: int = 0
    last_session: str | None = None
    team: str | None = None
    # `distilled`, `not selected` or `excluded` by the settings, or `only read` from its team.
    state: str = "distilled"
    folders: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    former_names: tuple[str, ...] = ()


def list_projects(paths: Paths, config: Config, memory: Memory) -> list[ProjectRow]:
    with open_index(paths) as db, db.rehearsal():
        registry = Registry(db, Scanner.configured(config))
        registry.adopt(memory.own_projects())
        own, selected = registry.all(), Selection.configured(db, config).projects
        folders = {one.id: tuple(registry.folders_of(one.id)) for one in own}
        sessions = {key: (count, utc_day(last)) for key, count, last in db.rows(_SESSIONS)}
    projects = {one.id: one for one in own}
    read = {
        theirs.id: (theirs, team.name)
        for team in memory.teams
        for theirs in team.projects()
        if not counterpart(theirs, own)
    }
    ids = {
        repo: {one.label: (counterpart(one, own) or one).id for one in repo.projects()}
        for repo in memory.repos
    }
    by_label = {one.label: one.id for one in own}
    counts = Counter(
        ids[repo].get(entry.project) or by_label.get(entry.project) or entry.project
        for repo, entry in memory.all_entries()
        if entry.project
    )
    rows = [
        ProjectRow(
            key,
            one.label,
            counts.pop(key, 0),
            sessions=sessions[key][0] if key in sessions else 0,
            last_session=sessions[key][1] if key in sessions else None,
            team=_team_of(memory, one),
            state=_state(one, config, key in selected or key not in sessions),
            folders=folders[key],
            aliases=one.aliases,
            former_names=_former_names(one),
        )
        for key, one in projects.items()
    ]
    rows += [
        ProjectRow(key, one.label, counts.pop(key, 0), team=team, state="only read")
        for key, (one, team) in read.items()
    ]
    rows += [ProjectRow(None, name, count) for name, count in counts.items()]
    return sorted(rows, key=lambda row: (not row.entries, row.name))


def _team_of(memory: Memory, project: Project) -> str | None:
    return next((one.name for one in memberships(memory.home) if one.shares(project)), None)


def _state(project: Project, config: Config, is_selected: bool) -> str:
    if is_excluded(project, config):
        return "excluded"
    return "distilled" if is_selected else "not selected"


def _former_names(project: Project) -> tuple[str, ...]:
    return tuple(sorted({one.label for one in project.former} - {project.label}))
