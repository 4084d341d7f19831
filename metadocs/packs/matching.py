"""Which project a pack is made from, and which of the importer's it belongs to."""

import os
import re
from collections.abc import Collection
from dataclasses import replace

from metadocs.base.database import Database
from metadocs.base.errors import Failure
from metadocs.base.text import digest, visible
from metadocs.entries import layout
from metadocs.entries.project import Project, free_label, slug
from metadocs.packs.format import PackedProject
from metadocs.projects.registry import Marks, Registry, all_projects, best_match
from metadocs.scanner import Scanner
from metadocs.store.memory import Memory
from metadocs.store.repo import Repo

_PROJECT_ID = re.compile(r"[0-9a-f]{16}")
# With the longest suffix, a label is still short enough to be its own slug.
_LABEL_CHARS = 31


def source(memory: Memory, name: str) -> Project:
    """The project of that name or id. A folder that was made by hand is one with no id."""
    recorded = {one.id: one for one in memory.projects() if one.is_named(name)}
    if len(recorded) > 1:
        raise Failure(
            "ambiguous_project",
            f"{len(recorded)} projects are called {name}.",
            f"Give one of their ids: {', '.join(recorded)}.",
        )
    if recorded:
        return next(iter(recorded.values()))
    folders = _folders(memory.home)
    if label := next((one for one in (name, slug(name)) if one in folders), None):
        return Project("", label)
    names = sorted(folders | {one.label for one in memory.projects()})
    raise Failure(
        "unknown_project",
        f"No project with entries is called {name}.",
        f"Choose one of: {', '.join(names)}." if names else "Try `metadocs run` first.",
    )


def as_indexed(db: Database, project: Project) -> tuple[Project, list[str]]:
    """The project with any aliases that it has gained since its last entry, and its checkouts."""
    marks = _marks(db).get(project.id, Marks())
    gained = (one for one in marks.aliases if one.startswith(("remote:", "root:")))
    folders = [alias.removeprefix("path:") for alias in marks.paths]
    return replace(project, aliases=tuple(sorted({*project.aliases, *gained}))), folders


def destination(
    db: Database, memory: Memory, scanner: Scanner, packed: PackedProject, chosen: str | None
) -> tuple[Project, bool]:
    """Where a pack lands, and whether that project is new. A pack never alters a known one."""
    registry = Registry(db, scanner)
    registry.adopt(memory.own_projects())
    # The checkout that the person stands in may have had no session yet.
    registry.project_here(os.getcwd())
    if chosen is not None:
        named = registry.named(chosen)
        return named or registry.add_by_name(chosen), not named
    known = {project.id: project for project in all_projects(db)}
    aliases = sorted(
        {one for one in packed.aliases if one == visible(one) and not scanner.find(one)}
    )
    key = _by_identity(aliases, _marks(db)) or _id_for(packed, aliases)
    if key in known:
        return known[key], False
    taken = {*(one.label for one in known.values()), *map(slug, os.listdir(memory.home.root))}
    label = free_label(_plain_label(scanner.redact(visible(packed.label))), key, taken)
    return Project(key, label, tuple(aliases)), True


def _by_identity(aliases: Collection[str], known: dict[str, Marks]) -> str | None:
    seen = Marks.sorted_from(list(aliases))
    # A pack does not say which of a renamed repository's remotes is the current one.
    same_remote = [key for key, one in known.items() if set(seen.remotes) & set(one.remotes)]
    same_root = {key: one for key, one in known.items() if set(seen.roots) & set(one.roots)}
    return max(same_remote, default=None) or best_match(seen, same_root)


def _id_for(packed: PackedProject, aliases: list[str]) -> str:
    """Derived as the index derives it, so that a checkout seen later is this project."""
    if aliases:
        return digest(aliases[0])[:16]
    if packed.id and _PROJECT_ID.fullmatch(packed.id):
        return packed.id
    return digest("pack", packed.id or packed.label)[:16]


def _plain_label(name: str) -> str:
    label = slug(slug(name)[:_LABEL_CHARS])
    return label if label == slug(label) else "project"


def _marks(db: Database) -> dict[str, Marks]:
    aliases: dict[str, list[str]] = {}
    for alias, project in db.rows("SELECT alias, project FROM aliases ORDER BY alias"):
        aliases.setdefault(project, []).append(alias)
    return {project: Marks.sorted_from(found) for project, found in aliases.items()}


def _folders(repo: Repo) -> set[str]:
    return set(filter(None, map(layout.project_of, repo.all_paths())))
