"""Which project a folder belongs to. A project is a repository, not a folder name."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from metadocs.base import git
from metadocs.base.database import Database
from metadocs.base.text import digest, valid_unicode
from metadocs.entries.project import Project, counterpart, free_label, id_by_name
from metadocs.projects.checkout import Checkout, inspect, normalise_remote
from metadocs.scanner import Scanner


@dataclass(frozen=True)
class Marks:
    """The aliases by which a checkout or a known project can be recognised."""

    remotes: tuple[str, ...] = ()
    # Remotes other than `origin`, which unrelated projects can share.
    upstreams: tuple[str, ...] = ()
    roots: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()

    @classmethod
    def sorted_from(cls, aliases: list[str]) -> "Marks":
        def of(*prefixes: str) -> tuple[str, ...]:
            return tuple(alias for alias in aliases if alias.startswith(prefixes))

        return cls(of("remote:", "local-remote:"), of("upstream:"), of("root:"), of("path:"))

    @property
    def aliases(self) -> tuple[str, ...]:
        return self.remotes + self.upstreams + self.roots + self.paths


def best_match(seen: Marks, known: Mapping[str, Marks]) -> str | None:
    ranked = [(rank, key) for key, marks in known.items() if (rank := _likeness(seen, marks))]
    return max(ranked)[1] if ranked else None


def _likeness(seen: Marks, known: Marks) -> int:
    same_root = bool(set(seen.roots) & set(known.roots))
    same_place = bool(set(seen.paths) & set(known.paths))
    if seen.remotes and seen.remotes[0] in known.remotes:
        return 5
    if same_root and same_place:  # The remote was renamed.
        return 4
    # A fork that names its upstream, or one remote reached by another host name.
    if same_root and (_names(seen.remotes + seen.upstreams) & _names(known.remotes)):
        return 3
    if same_root and _names(seen.remotes) & _names(known.upstreams):
        return 3
    # With remotes on both sides, a shared first commit is only a shared template.
    if seen.remotes and known.remotes:
        return 0
    if same_root:
        return 2
    # A plain folder that has become a checkout, or a checkout that has had its first commit.
    return 1 if seen.paths[0] in known.paths and not (seen.roots and known.roots) else 0


def _names(remotes: tuple[str, ...]) -> set[tuple[str, ...]]:
    """Each remote's owner and repository, whatever host and scheme lead to it."""
    paths = (alias.partition(":")[2].replace("/_git/", "/").split("/") for alias in remotes)
    return {tuple(path[-2:]) for path in paths}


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
            if (
                mine
                and not twin
                and mine.label == project.label
                and set(project.aliases) <= set(mine.aliases)
            ):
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
        known = self._db.value(
            "SELECT project FROM folders WHERE path = ?", [self._storable(folder)]
        )
        if not _project_checkout(Path(folder)) and (not known or _holds_home(Path(folder))):
            return None
        return self.named(self.resolve(folder))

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
        for row in self._db.rows(
            "SELECT path, project FROM folders JOIN projects ON id = project WHERE kind = 'missing'"
        ):
            path, old = row
            new = self._resolve(path) if os.path.isdir(path) else self._remembered_checkout(path)
            if new and new != old:
                self._db.execute("DELETE FROM aliases WHERE project = ?", [old])
                self._fold(old, into=new)

    def recognise(self, project: Project) -> Project | None:
        """The person's own checkout of a project that someone else recorded."""
        own = all_projects(self._db)
        seen = Marks.sorted_from([*project.aliases, "path:"])
        key = best_match(seen, self._sharing_an_alias(seen))
        return counterpart(project, own) or next((one for one in own if one.id == key), None)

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
        self._remember(folder, project)
        return project

    def _of_missing(self, folder: str, path: Path | None) -> str:
        remembered = self._db.value(
            "SELECT project FROM folders WHERE path = ?", [self._storable(folder)]
        )
        if project := remembered or self._remembered_checkout(folder):
            return str(project)
        if path and (around := _project_checkout(git.nearest_folder(path), above=path)):
            return self._of_checkout(around)
        return self._of_path(path or Path(folder or "unknown"), "missing")

    def _remembered_checkout(self, folder: str) -> str | None:
        path = Path(os.path.realpath(folder) if folder.startswith("/") else folder)
        for place in (path, *path.parents):
            if place != path and _holds_home(place):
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
        seen = Marks.sorted_from([self._storable(alias) for alias in aliases])
        project = best_match(seen, self._sharing_an_alias(seen))
        unclaimed = (
            "SELECT id FROM projects WHERE id = ? AND id NOT IN (SELECT project FROM aliases)"
        )
        project = project or self._db.value(unclaimed, [id_by_name(name)])
        if project is None:
            # Derived, so that two machines give one repository the same id.
            project = digest(seen.aliases[0])[:16]
            label = free_label(self._scanner.redact(valid_unicode(name)), project, self._labels())
            self._db.execute(
                "INSERT OR IGNORE INTO projects VALUES (?, ?, ?)", [project, label, kind]
            )
        elif kind == "git" or self._kind(project) == "missing":
            self._db.execute("UPDATE projects SET kind = ? WHERE id = ?", [kind, project])
        self._add_aliases(project, seen.aliases)
        return project

    def _sharing_an_alias(self, seen: Marks) -> dict[str, Marks]:
        candidates = {
            row["project"]
            for alias in seen.aliases
            for row in self._db.rows("SELECT project FROM aliases WHERE alias = ?", [alias])
        }
        query = "SELECT alias FROM aliases WHERE project = ?"
        return {
            project: Marks.sorted_from([row[0] for row in self._db.rows(query, [project])])
            for project in candidates
        }

    def _add_aliases(self, project: str, aliases: Iterable[str]) -> None:
        self._db.many(
            "INSERT OR IGNORE INTO aliases VALUES (?, ?)", [(alias, project) for alias in aliases]
        )

    def _remember(self, folder: str, project: str) -> None:
        self._db.execute("REPLACE INTO folders VALUES (?, ?)", [self._storable(folder), project])

    def _relabel(self, project: str, label: str) -> None:
        self._db.execute("UPDATE projects SET label = ? WHERE id = ?", [label, project])

    def _kind(self, project: str) -> str:
        return str(self._db.value("SELECT kind FROM projects WHERE id = ?", [project]))

    def _labels(self) -> set[str]:
        return {row[0] for row in self._db.rows("SELECT label FROM projects")}

    def _storable(self, key: str) -> str:
        """A key that holds a secret is hashed, since redacting would make two keys one."""
        key = valid_unicode(key)
        hashed = re.sub(r"(?s)\A([a-z-]+:)?.*", rf"\g<1>#{digest(key)[:32]}", key, count=1)
        # The form that is stored wins, so that a change of patterns splits no project.
        stored = self._db.value("SELECT alias FROM aliases WHERE alias IN (?, ?)", [key, hashed])
        return stored or (hashed if self._scanner.find(key) else key)


def checkout_folders(db: Database) -> list[str]:
    """Every place on this machine where a checkout has been seen."""
    paths = "SELECT alias FROM aliases JOIN projects ON id = project WHERE kind = 'git'"
    return [
        alias.removeprefix("path:") for (alias,) in db.rows(paths) if alias.startswith("path:/")
    ]


def all_projects(db: Database) -> list[Project]:
    aliases: dict[str, list[str]] = {}
    for alias, project in db.rows("SELECT alias, project FROM aliases ORDER BY alias"):
        if alias.startswith(("remote:", "root:")):
            aliases.setdefault(project, []).append(alias)
    return [
        Project(key, label, tuple(aliases.get(key, ())))
        for key, label in db.rows("SELECT id, label FROM projects ORDER BY label")
    ]


def _project_checkout(folder: Path, above: Path | None = None) -> Checkout | None:
    """The checkout around a folder, unless it is only a dotfiles repo around the whole home."""
    checkout = inspect(folder)
    if checkout and _holds_home(Path(checkout.top)) and (above or folder) != Path(checkout.top):
        return None
    return checkout


def _holds_home(folder: Path) -> bool:
    return Path(os.path.realpath(Path.home())).is_relative_to(folder)
