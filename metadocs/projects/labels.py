"""Which project has which name. One that is no checkout keeps a name only until one wants it."""

import json
from collections.abc import Callable
from pathlib import Path

from metadocs.base.connection import peek
from metadocs.base.database import Database
from metadocs.entries.project import Former, Project, free_label, slug

_RANK = {"missing": 0, "folder": 1, "git": 2}
# Starts the name of the fact that holds a project's `former`.
_FORMER = "former "


class Labels:
    def __init__(self, db: Database) -> None:
        self._db = db
        # The ids of projects that the memory repo has. Their labels are its folders.
        self.recorded: set[str] = set()

    def taken(self) -> set[str]:
        return {row[0] for row in self._db.rows("SELECT label FROM projects")}

    def claim(self, name: str, project: str, kind: str) -> str:
        """The best label that the project may have. It is free afterwards."""
        rival = self._db.row("SELECT id, kind FROM projects WHERE label = ?", [slug(name)])
        if rival and rival["id"] not in self.recorded and _RANK[rival["kind"]] < _RANK[kind]:
            self.vacate(slug(name), project)
        return free_label(name, project, self.taken())

    def vacate(self, label: str, project: str) -> None:
        """Give another name to any other project that has this one."""
        rival = self._db.value("SELECT id FROM projects WHERE label = ?", [label])
        if rival and rival != project:
            self.set(rival, free_label(label, rival, self.taken()))

    def set(self, project: str, label: str) -> None:
        self._db.execute("UPDATE projects SET label = ? WHERE id = ?", [label, project])

    def set_former(self, project: Project) -> None:
        name, listed = _FORMER + project.id, [[one.label, one.id] for one in project.former]
        self._db.execute("DELETE FROM facts WHERE name = ?", [name])
        if listed:
            self._db.execute("INSERT INTO facts VALUES (?, ?)", [name, json.dumps(listed)])

    def drop_needless_suffixes(self, is_in_use: Callable[[Project], bool]) -> None:
        suffixed = "SELECT id, label, kind FROM projects WHERE label LIKE '%-' || substr(id, 1, 4)"
        for key, label, kind in self._db.rows(suffixed):
            if key not in self.recorded and not is_in_use(project := Project(key, label)):
                name = without_suffix(project)
                if self.claim(name, key, kind) == name:
                    self.set(key, name)


def former_names(db: Database) -> dict[str, tuple[Former, ...]]:
    """By the project's id."""
    rows = db.rows("SELECT id, value FROM projects JOIN facts ON name = ? || id", [_FORMER])
    return {key: _decoded(value) for key, value in rows}


def projects_by_name(index: Path) -> list[Project]:
    """With their names, past and present, and no aliases. It never waits or fails."""
    sql = "SELECT id, label, value FROM projects LEFT JOIN facts ON name = ? || id"
    rows = peek(index, sql, [_FORMER])
    return [Project(key, label, (), _decoded(value or "[]")) for key, label, value in rows]


def _decoded(fact: str) -> tuple[Former, ...]:
    return tuple(Former(*one) for one in json.loads(fact))


def without_suffix(project: Project) -> str:
    """The name that it would have if no other project had it."""
    return project.label.removesuffix(f"-{project.id[:4]}")
