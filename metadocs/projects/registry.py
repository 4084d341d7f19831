"""Which project a folder belongs to. A project is a repository, not a folder name."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from metadocs.base import git
from metadocs.base.database import Database
from metadocs.base.denials import exists
from metadocs.base.paths import holds_home
from metadocs.base.text import digest, valid_unicode
from metadocs.entries.project import (
    Project,
    best_match,
    counterpart,
    free_label,
    id_by_alias,
    id_by_name,
    is_only_named,
)
from metadocs.projects.checkout import Checkout, inspect, nearest_with_git, normalise_remote
from metadocs.projects.labels import Labels, former_names
from metadocs.projects.sightings import Sighting, Sightings
from metadocs.scanner import Scanner

# The only alias of a placeholder for a folder that could not be looked into. It matches no other.
_UNREADABLE = "unreadable:"


class Registry:
    """Resolves each folder once, and remembers the answer for when the folder is gone."""

    def __init__(self, db: Database, scanner: Scanner) -> None:
        self._db = db
        self._scanner = scanner
        self._labels = Labels(db)
        self._sightings = Sightings(db.path.parent)
        self._resolved: dict[tuple[str, str], str] = {}

    def adopt(self, shared: Iterable[Project]) -> None:
        """Take on the memory repo's projects, so that a new index agrees with it."""
        known = {project.id: project for project in all_projects(self._db)}
        shared = list(shared)
        self._labels.recorded |= {one.id for one in shared}
        unclaimed = {key: known[key] for key in known.keys() - {one.id for one in shared}}
        for project in shared:
            mine = known.get(project.id)
            for key in sorted(project.absorbed & unclaimed.keys()):
                self._absorb(unclaimed.pop(key).id, into=project.id)
                mine = None
            # Another machine knew the repository first, by another id.
            if twin := counterpart(project, unclaimed.values()):
                self._fold(unclaimed.pop(twin.id).id, into=project.id)
            elif mine and _knows_all(mine, project):
                continue
            self._labels.vacate(project.label, project.id)
            self._db.execute(
                "INSERT OR IGNORE INTO projects VALUES (?, ?, ?)",
                [project.id, project.label, "git" if project.aliases else "folder"],
            )
            self._labels.set(project.id, project.label)
            self._add_aliases(project.id, project.aliases)
            self._labels.set_former(project)

    def resolve(self, folder: str, recorded_remote: str = "") -> str:
        """`recorded_remote` is from the transcript: a URL, or the checkout of a work tree."""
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
        """A name that no project has now leads to the one that had it."""
        known = all_projects(self._db)
        now = (one for one in known if one.is_named(name))
        return next(now, None) or next((one for one in known if one.is_or_was_named(name)), None)

    def with_id(self, project: str) -> Project:
        label = self._db.value("SELECT label FROM projects WHERE id = ?", [project])
        aliases = self._db.rows("SELECT alias FROM aliases WHERE project = ?", [project])
        former = former_names(self._db).get(project, ())
        return Project(project, label, portable(alias for (alias,) in aliases), former)

    def add_by_name(self, name: str) -> Project:
        """A project with no folder yet. The first one of that name to be seen becomes it."""
        key = id_by_name(name)
        project = Project(key, free_label(self._scanner.redact(name), key, self._labels.taken()))
        self.adopt([project])
        return project

    def is_unresolved(self, project: str) -> bool:
        return self._kind(project) == "missing"

    def may_be_checkout(self, project: str) -> bool:
        return self._kind(project) == "git" or project in unreadable_folders(self._db)

    def revisit(self, is_in_settings: Callable[[Project], bool]) -> dict[str, OSError]:
        """Look again at each folder that is not known to be in a checkout.

        It may be back, readable, or a work tree of a project seen since. A plain folder that the
        settings name stays itself. Returns what still cannot be looked into, by project.
        """
        errors = {}
        doubtful = (
            "SELECT alias, id, kind FROM aliases JOIN projects ON id = project WHERE kind != 'git'"
        )
        for alias, old, kind in self._db.rows(doubtful):
            prefix, _, folder = alias.partition(":")
            was_unreadable = f"{prefix}:" == _UNREADABLE
            try:
                new = self._identify(folder) if was_unreadable else self._second_look(folder, kind)
            except OSError as error:
                errors[old] = error
                continue
            if not new or new == old or (kind == "folder" and is_in_settings(self.with_id(old))):
                continue
            if was_unreadable and self._kind(new) != "git":
                # Those that only visited it belong with their sessions after all.
                self._db.execute(
                    "UPDATE turns SET project = (SELECT project FROM sessions "
                    "WHERE key = first_session) WHERE project = ?",
                    [old],
                )
            self._db.execute("DELETE FROM aliases WHERE project = ?", [old])
            self._fold(old, into=new)
        self._labels.drop_needless_suffixes(is_in_settings)
        return errors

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

    def _absorb(self, old: str, into: str) -> None:
        """With a checkout among them, the two are a checkout's project."""
        if self._kind(old) == "git" or self.is_unresolved(into):
            self._db.execute("UPDATE projects SET kind = ? WHERE id = ?", [self._kind(old), into])
        self._fold(old, into)

    def _fold(self, old: str, into: str) -> None:
        for table in ("sessions", "turns", "folders", "aliases"):
            self._db.execute(
                f"UPDATE OR REPLACE {table} SET project = ? WHERE project = ?", [into, old]
            )
        self._db.execute("UPDATE OR IGNORE projects SET id = ? WHERE id = ?", [into, old])
        self._db.execute("DELETE FROM projects WHERE id = ?", [old])
        self._resolved.clear()

    def _resolve(self, folder: str, recorded_remote: str) -> str:
        try:
            project = self._identify(folder, recorded_remote)
        except OSError as error:
            project = self._of_unreadable(folder, recorded_remote, error)
        self._db.execute("REPLACE INTO folders VALUES (?, ?)", [self._storable(folder), project])
        return project

    def _identify(self, folder: str, recorded_remote: str = "") -> str:
        """Raises OSError where it cannot tell."""
        if not (path := _real(folder)) or not _is_there(path):
            return self._as_recorded(folder, recorded_remote) or self._of_missing(folder, path)
        if not (checkout := _project_checkout(path)):
            return self._of_path(path, "folder")
        # The index now knows more, and knows it later, than a hook did.
        self._sightings.forget(checkout.top)
        return self._of_checkout(checkout)

    def _second_look(self, folder: str, kind: str) -> str | None:
        """For a plain or missing folder. It starts git only where a checkout may have come."""
        if not (path := _real(folder)):
            return None
        if not _is_there(path):
            return self._remembered_checkout(path)
        marked = nearest_with_git(path)
        may_be_checkout = marked and marked in _outward(path)
        return self._identify(folder) if may_be_checkout or kind == "missing" else None

    def _as_recorded(self, folder: str, recorded_remote: str) -> str | None:
        here = f"path:{_real(folder) or folder}"
        if remote := normalise_remote(recorded_remote):
            return self._find_or_add([f"remote:{remote}", here], remote.rpartition("/")[2], "git")
        if (main := _real(recorded_remote)) and (project := self._checkout_at(main)):
            self._add_aliases(project, [self._storable(here)])
            return project
        return None

    def _checkout_at(self, path: Path) -> str | None:
        with suppress(OSError):
            if _is_there(path):
                checkout = _project_checkout(path)
                return self._of_checkout(checkout) if checkout else None
        return self._remembered_checkout(path)

    def _of_unreadable(self, folder: str, recorded_remote: str, error: OSError) -> str:
        if recorded := self._as_recorded(folder, recorded_remote):
            return recorded
        if (known := self._last_resolved(folder)) and not self.is_unresolved(known):
            return known
        # A path that cannot be stored cannot be tried again, so its transcript has to be.
        if self._storable(alias := _UNREADABLE + folder) != alias:
            raise error
        project = id_by_alias(alias)
        self._add(project, Path(folder).name, "missing")
        self._add_aliases(project, [alias])
        return project

    def _of_missing(self, folder: str, path: Path | None) -> str:
        known = self._last_resolved(folder)
        if known in unreadable_folders(self._db):
            known = None
        if path and (seen := self._remembered_checkout(path, only_sighted=bool(known))):
            return seen
        if known:
            return known
        if path and (around := _project_checkout(git.nearest_folder(path), above=path)):
            return self._of_checkout(around)
        return self._of_path(path or Path(folder or "unknown"), "missing")

    def _remembered_checkout(self, path: Path, only_sighted: bool = False) -> str | None:
        """The closest one around the folder that a hook or the index has seen."""
        for place in _outward(path):
            if sighting := self._sightings.at(str(place)):
                return self._of_sighting(str(place), sighting)
            project = self._db.value(
                "SELECT project FROM aliases JOIN projects ON id = project "
                "WHERE alias = ? AND kind = 'git' ORDER BY aliases.rowid DESC",
                [self._storable(f"path:{place}")],
            )
            if project:
                return None if only_sighted else str(project)
        return None

    def _of_sighting(self, top: str, sighting: Sighting) -> str:
        seen = Checkout(top, (sighting.main or top,), tuple(sighting.remotes), "")
        with suppress(OSError):
            main = inspect(Path(sighting.main)) if os.path.isdir(sighting.main) else None
            # Unless another repository has taken that folder since.
            if main and (not seen.remotes or set(seen.remotes) & set(main.remotes)):
                seen = replace(main, top=top)
        return self._of_checkout(seen)

    def _of_checkout(self, checkout: Checkout) -> str:
        return self._find_or_add(checkout.aliases, checkout.name, "git")

    def _of_path(self, path: Path, kind: str) -> str:
        return self._find_or_add([f"path:{path}"], path.name, kind)

    def _find_or_add(self, aliases: list[str], name: str, kind: str) -> str:
        seen = [self._storable(alias) for alias in aliases]
        project = best_match(seen, self._sharing_an_alias(seen))
        project = project or self._waiting_for(name, id_by_alias(seen[0]))
        if project is None:
            project = id_by_alias(seen[0])
            self._add(project, name, kind)
        elif kind == "git" or self._kind(project) == "missing":
            self._db.execute("UPDATE projects SET kind = ? WHERE id = ?", [kind, project])
        self._add_aliases(project, seen)
        return project

    def _waiting_for(self, name: str, key: str) -> str | None:
        """The project that has absorbed this id, or else one with that name and no folder yet."""
        former = former_names(self._db)
        heirs = (one for one, listed in former.items() if any(old.id == key for old in listed))
        if heir := next(heirs, None):
            return heir
        unclaimed = "SELECT id, label FROM projects WHERE id NOT IN (SELECT project FROM aliases)"
        for one, label in self._db.rows(unclaimed):
            project = Project(one, label, (), former.get(one, ()))
            if one == id_by_name(name) or (is_only_named(project) and project.is_named(name)):
                return project.id
        return None

    def _add(self, project: str, name: str, kind: str) -> None:
        label = self._labels.claim(self._scanner.redact(valid_unicode(name)), project, kind)
        self._db.execute("INSERT OR IGNORE INTO projects VALUES (?, ?, ?)", [project, label, kind])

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

    def _kind(self, project: str) -> str:
        return str(self._db.value("SELECT kind FROM projects WHERE id = ?", [project]))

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


def unreadable_folders(db: Database) -> dict[str, str]:
    """By the id of each one's placeholder, whose dialogue waits until its project is known."""
    rows = db.rows(f"SELECT alias, project FROM aliases WHERE alias GLOB '{_UNREADABLE}*'")
    return {project: alias.removeprefix(_UNREADABLE) for alias, project in rows}


def all_projects(db: Database) -> list[Project]:
    """With the aliases that mean the same on any machine."""
    aliases, former = known_aliases(db), former_names(db)
    return [
        Project(key, label, portable(aliases.get(key, ())), former.get(key, ()))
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


def _knows_all(mine: Project, recorded: Project) -> bool:
    is_same = (mine.label, mine.former) == (recorded.label, recorded.former)
    return is_same and set(recorded.aliases) <= set(mine.aliases)


def _real(folder: str) -> Path | None:
    return Path(os.path.realpath(folder)) if folder.startswith("/") else None


def _is_there(path: Path) -> bool:
    """Raises PermissionError."""
    return exists(path) and os.path.isdir(path)


def _outward(path: Path) -> Iterator[Path]:
    """The folder and its parents, short of those that hold the home folder."""
    yield path
    yield from takewhile(lambda place: not holds_home(place), path.parents)


def _project_checkout(folder: Path, above: Path | None = None) -> Checkout | None:
    """The checkout around a folder, unless it is only a dotfiles repo around the whole home."""
    checkout = inspect(folder)
    if checkout and holds_home(Path(checkout.top)) and (above or folder) != Path(checkout.top):
        return None
    return checkout
