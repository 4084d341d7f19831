"""Which dialogue is to be distilled, and the stated reason for all that is not."""

import json
from dataclasses import dataclass, replace

from metadocs.base.database import Database
from metadocs.base.text import start_of_day
from metadocs.config import Config
from metadocs.config.settings import AGENTS
from metadocs.index.privacy import ExcludedFolders, is_excluded
from metadocs.projects.registry import all_projects, unreadable_folders

# The SQL form of a selection, over `turns` and `sessions`.
IN_A_PAUSE = (
    "EXISTS (SELECT 1 FROM pauses "
    "WHERE turns.time BETWEEN pauses.start AND coalesce(pauses.stop, 1e99))"
)
IN_EXCLUDED_FOLDER = "turns.folder IN (SELECT value FROM json_each(:excluded))"
SELECTED = f"""
    sessions.has_prompt AND turns.time >= :since
    AND (turns.author = 'person' OR (turns.author = 'script' AND :headless))
    AND sessions.source IN (SELECT value FROM json_each(:sources))
    AND turns.project IN (SELECT value FROM json_each(:projects))
    AND NOT {IN_A_PAUSE} AND NOT {IN_EXCLUDED_FOLDER}
"""


@dataclass(frozen=True)
class Selection:
    projects: frozenset[str]
    since: str
    include_headless: bool
    sources: tuple[str, ...]
    excluded_folders: ExcludedFolders
    excluded_in_index: str

    @classmethod
    def configured(cls, db: Database, config: Config) -> "Selection":
        if config.projects == ("git",):
            chosen = [row[0] for row in db.rows("SELECT id FROM projects WHERE kind = 'git'")]
        else:
            chosen = [
                project.id
                for project in all_projects(db)
                if config.projects == ("all",) or any(map(project.is_or_was_named, config.projects))
            ]
        sources = tuple(one for one in AGENTS if config.value_of(f"sources.{one}.enabled"))
        excluded = {one.id for one in all_projects(db) if is_excluded(one, config)}
        folders = ExcludedFolders(config.excluded_folders)
        return cls(
            frozenset(chosen) - excluded - set(unreadable_folders(db)),
            config.since,
            config.include_headless,
            sources,
            folders,
            folders.in_index(db),
        )

    def narrowed(self, project: str | None, since: str | None) -> "Selection":
        projects = self.projects & {project} if project else self.projects
        return replace(self, projects=projects, since=since or self.since)

    @property
    def parameters(self) -> dict[str, object]:
        return {
            "projects": json.dumps(sorted(self.projects)),
            "sources": json.dumps(self.sources),
            "excluded": self.excluded_in_index,
            "since": start_of_day(self.since) if self.since else 0,
            "headless": self.include_headless,
        }


def store_pauses(db: Database, pauses: list[tuple[float, float | None]]) -> None:
    """The spans of time whose dialogue is private."""
    if pauses != [tuple(row) for row in db.rows("SELECT * FROM pauses")]:
        with db.transaction():
            db.execute("DELETE FROM pauses")
            db.many("INSERT INTO pauses VALUES (?, ?)", pauses)
