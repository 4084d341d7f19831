"""Which project a folder belongs to. A project is a repository, not a folder name."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from metadocs.base import git
from metadocs.base.database import Database
from metadocs.base.paths import holds_home
from metadocs.base.text import digest, valid_unicode
from metadocs.entries.project import Project, best_match, counterpart, free_label, id_by_name
from metadocs.projects.checkout import Checkout, inspect, normalise_remote
from metadocs.scanner import Scanner


class Registry:
    """Resolves each folder once, and remembers the answer for when the folder is gone."""

    def __init__(self, db: Database, scanner: Scanner) -> None:
        self._db = db
        self._scanner = scanner
        self._resolved: dict[tuple[str, str], str] = {}

    def adopt(self, shared: Iterable[Project]) -> None:
        """Take on the memory repo's projects, so that a new index agrees with it."""
        known = {project.id: project for project in all_projects(self._db)}
        shared = list(shared)
        unclaimed = {key: known[key] for key in known.keys() - {one.id for one in shared}}
        for project in shared:
            mine = known.get(project.id)
            # Another machine knew the repository first, by another id.
            if twin := counterpart(project, unclaimed.values()):
                self._fold(unclaimed.pop(twin.id).id, into=project.id)
            elif mine and mine.label == project.label and set(project.aliases) <= set(mine.aliases):
                continue
            rival = self._db.value("SELECT id FROM projects WHERE label = ?", [project.label])
            if rival and rival != project.id:
                self._relabel(rival, free_label(project.label, rival, self._labels()))
            self._db.execute(
                "INSERT OR IGNORE INTO projects VALUES (?, ?, ?)",
                [project.id, project.label, "git" if project.aliases else "folder"],
            )
            self._relabel(project.id, project.label)
            self._add_aliases(project.id, project.aliases)

    def resolve(self, folder: str, recorded_remote: str = "") -> str:
        if (folder, recorded_remote) not in self._resolved:
            self._resolved[folder, recorded_remote] = self._resolve(folder, recorded_remote)
        return self._resolved[folder, recorded_remote]

    def project_here(self, folder: str) -> Project | None:
        """The project of a checkout, or of a plain folder that sessions have been held in."""
        known = self._last_resolved(folder)
        if not _project_checkout(Path(folder)) and (not known or holds_home(Path(folder))):
            return None
        return self.named(self.resolve(folder))

    def all(self) -> list[Project]:
        return all_projects(self._db)

    def named(self, name: str) -> Project | None:
        return next((one for one in all_projects(self._db) if one.is_named(name)), None)

    def add_by_name(self, name: str) -> Project:
        """A project with no folder yet. The first one of that name to be seen becomes it."""
        key = id_by_name(name)
        project = Project(key, free_label(self._scanner.redact(name), key, self._labels()))
        self.adopt([project])
        return project

    def is_unresolved(self, project: str) -> bool:
        return self._kind(project) == "missing"

    def is_checkout(self, project: str) -> bool:
        return self._kind(project) == "git"

    def revisit_unresolved(self) -> None:
        """A missing folder may be back, or turn out to be a worktree of a project seen since."""
        plain = "SELECT path FROM folders JOIN projects ON id = project WHERE kind = 'folder'"
        for (path,) in self._db.rows(plain):
            if os.path.lexists(f"{path}/.git"):
                self._resolve(path)
        for path, old in self._db.rows(
            "SELECT path, project FROM folders JOIN projects ON id = project WHERE kind = 'missing'"
        ):
            new = self._resolve(path) if os.path.isdir(path) else self._remembered_checkout(path)
            if new and new != old:
                self._db.execute("DELETE FROM aliases WHERE project = ?", [old])
                self._fold(old, into=new)

    def recognise(self, project: Project) -> Project | None:
        """The person's own checkout of a project that someone else recorded."""
        own = {one.id: one for one in all_projects(self._db)}
        by_upstream = best_match(project.aliases, self._sharing_an_alias(project.aliases))
        return counterpart(project, own.values()) or own.get(by_upstream or "")

    def folders_of(self, project: str) -> list[str]:
        listed = self._db.rows(
            "SELECT path FROM folders WHERE project = ? ORDER BY path", [project]
        )
        return [row[0] for row in listed]

    def _fold(self, old: str, into: str) -> None:
        for table in ("sessions", "turns", "folders", "aliases"):
            self._db.execute(
                f"UPDATE OR REPLACE {table} SET project = ? WHERE project = ?", [into, old]
            )
        self._db.execute("UPDATE OR IGNORE projects SET id = ? WHERE id = ?", [into, old])
        self._db.execute("DELETE FROM projects WHERE id = ?", [old])

    def _resolve(self, folder: str, recorded_remote: str = "") -> str:
        path = Path(os.path.realpath(folder)) if folder.startswith("/") else None
        if path and os.path.isdir(path):
            checkout = _project_checkout(path)
            project = self._of_checkout(checkout) if checkout else self._of_path(path, "folder")
        elif remote := normalise_remote(recorded_remote):
            aliases = [f"remote:{remote}", f"path:{path or folder}"]
            project = self._find_or_add(aliases, remote.rpartition("/")[2], "git")
        else:
            project = self._of_missing(folder, path)
        self._db.execute("REPLACE INTO folders VALUES (?, ?)", [self._storable(folder), project])
        return project

    def _of_missing(self, folder: str, path: Path | None) -> str:
        if project := self._last_resolved(folder) or self._remembered_checkout(folder):
            return project
        if path and (around := _project_checkout(git.nearest_folder(path), above=path)):
            return self._of_checkout(around)
        return self._of_path(path or Path(folder or "unknown"), "missing")

    def _remembered_checkout(self, folder: str) -> str | None:
        path = Path(os.path.realpath(folder) if folder.startswith("/") else folder)
        for place in (path, *path.parents):
            if place != path and holds_home(place):
                break
            project = self._db.value(
                "SELECT project FROM aliases JOIN projects ON id = project "
                "WHERE alias = ? AND kind = 'git' ORDER BY aliases.rowid DESC",
                [self._storable(f"path:{place}")],
            )
            if project:
                return str(project)
        return None

    def _of_checkout(self, checkout: Checkout) -> str:
        return self._find_or_add(checkout.aliases, checkout.name, "git")

    def _of_path(self, path: Path, kind: str) -> str:
        return self._find_or_add([f"path:{path}"], path.name, kind)

    def _find_or_add(self, aliases: list[str], name: str, kind: str) -> str:
        seen = [self._storable(alias) for alias in aliases]
        project = best_match(seen, self._sharing_an_alias(seen))
        unclaimed = (
            "SELECT id FROM projects WHERE id = ? AND id NOT IN (SELECT project FROM aliases)"
        )
        project = project or self._db.value(unclaimed, [id_by_name(name)])
        if project is None:
            # Derived, so that two machines give one repository the same id.
            project = digest(seen[0])[:16]
            label = free_label(self._scanner.redact(valid_unicode(name)), project, self._labels())
            self._db.execute(
                "INSERT OR IGNORE INTO projects VALUES (?, ?, ?)", [project, label, kind]
            )
        elif kind == "git" or self._kind(project) == "missing":
            self._db.execute("UPDATE projects SET kind = ? WHERE id = ?", [kind, project])
        self._add_aliases(project, seen)
        return project

    def _sharing_an_alias(self, aliases: Sequence[str]) -> dict[str, list[str]]:
        """No other project can match."""
        sql = (
            "SELECT alias, project FROM aliases WHERE project IN "
            "(SELECT project FROM aliases WHERE alias IN (SELECT value FROM json_each(?)))"
        )
        return by_project(self._db.rows(sql, [json.dumps(aliases)]))

    def _add_aliases(self, project: str, aliases: Iterable[str]) -> None:
        self._db.many(
            "INSERT OR IGNORE INTO aliases VALUES (?, ?)", [(alias, project) for alias in aliases]
        )

    def _last_resolved(self, folder: str) -> str | None:
        sql = "SELECT project FROM folders WHERE path = ?"
        project: str | None = self._db.value(sql, [self._storable(folder)])
        return project

    def _relabel(self, project: str, label: str) -> None:
        self._db.execute("UPDATE projects SET label = ? WHERE id = ?", [label, project])

    def _kind(self, project: str) -> str:
        return str(self._db.value("SELECT kind FROM projects WHERE id = ?", [project]))

    def _labels(self) -> set[str]:
        return {row[0] for row in self._db.rows("SELECT label FROM projects")}

    def _storable(self, key: str) -> str:
        key = valid_unicode(key)
        # The form that is stored wins, so that a change of patterns splits no project.
        sql = "SELECT alias FROM aliases WHERE alias IN (?, ?)"
        stored = self._db.value(sql, [key, hashed(key)])
        return stored or (hashed(key) if self._scanner.find(key) else key)


def checkout_folders(db: Database) -> list[str]:
    """Every place on this machine where a checkout has been seen."""
    paths = "SELECT alias FROM aliases JOIN projects ON id = project WHERE kind = 'git'"
    return [
        alias.removeprefix("path:") for (alias,) in db.rows(paths) if alias.startswith("path:/")
    ]


def all_projects(db: Database) -> list[Project]:
    """With the aliases that mean the same on any machine."""
    aliases = known_aliases(db)
    return [
        Project(key, label, portable(aliases.get(key, ())))
        for key, label in db.rows("SELECT id, label FROM projects ORDER BY label")
    ]


def known_aliases(db: Database) -> dict[str, list[str]]:
    return by_project(db.rows("SELECT alias, project FROM aliases ORDER BY alias"))


def by_project(rows: Iterable[Iterable[str]]) -> dict[str, list[str]]:
    aliases: dict[str, list[str]] = {}
    for alias, project in rows:
        aliases.setdefault(project, []).append(alias)
    return aliases


def portable(aliases: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({one for one in aliases if one.startswith(("remote:", "root:"))}))


def hashed(key: str) -> str:
    """The stored form of a key that holds a secret. Redacting would make two keys one."""
    return re.sub(r"(?s)\A([a-z-]+:)?.*", rf"\g<1>#{digest(key)[:32]}", key, count=1)


def _project_checkout(folder: Path, above: Path | None = None) -> Checkout | None:
    """The checkout around a folder, unless it is only a dotfiles repo around the whole home."""
    checkout = inspect(folder)
    if checkout and holds_home(Path(checkout.top)) and (above or folder) != Path(checkout.top):
        return None
    return checkout
