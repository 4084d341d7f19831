"""Which project a pack is made from, and which of the importer's it belongs to."""

import os
import re
from dataclasses import replace

from metadocs.base.database import Database
from metadocs.base.errors import Failure
from metadocs.base.text import digest, visible
from metadocs.entries import layout
from metadocs.entries.project import Project, best_match, free_label, slug
from metadocs.packs.format import PackedProject
from metadocs.projects.registry import Registry, all_projects, known_aliases, portable
from metadocs.scanner import Scanner
from metadocs.store.memory import Memory
from metadocs.store.repo import Repo

_PROJECT_ID = re.compile(r"[0-9a-f]{16}")
# With the longest suffix, a label is still short enough to be its own slug.
_LABEL_CHARS = 31


def source(memory: Memory, name: str) -> Project | None:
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
    return None


def as_indexed(db: Database, project: Project) -> tuple[Project, list[str]]:
    """The project with any aliases that it has gained since its last entry, and its checkouts."""
    aliases = known_aliases(db).get(project.id, [])
    folders = [alias.removeprefix("path:") for alias in aliases if alias.startswith("path:")]
    return replace(project, aliases=portable([*project.aliases, *aliases])), folders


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
    key = best_match(aliases, known_aliases(db)) or _id_for(packed, aliases)
    if key in known:
        return known[key], False
    taken = {*(one.label for one in known.values()), *map(slug, os.listdir(memory.home.root))}
    label = free_label(_plain_label(scanner.redact(visible(packed.label))), key, taken)
    return Project(key, label, tuple(aliases)), True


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


def _folders(repo: Repo) -> set[str]:
    return set(filter(None, map(layout.project_of, repo.all_paths())))
