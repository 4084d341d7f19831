"""What every command and tool says of a project's name that it cannot use."""

from typing import cast

from metadocs.base.errors import Failure, Problem
from metadocs.base.paths import Paths
from metadocs.config import Config, parse_setting
from metadocs.entries import layout
from metadocs.entries.project import Project, unknown_project
from metadocs.index import queries
from metadocs.index.privacy import is_excluded
from metadocs.index.schema import open_index
from metadocs.index.selection import Selection
from metadocs.projects.registry import all_projects
from metadocs.store.memory import Memory


def not_among_projects(paths: Paths, config: Config, name: str, lacks: str = "entries") -> Failure:
    """An agent may read it, so it names no project that the person keeps out."""
    with open_index(paths) as db:
        selected = Selection.configured(db, config).projects
        projects = [one for one in all_projects(db) if one.id in selected or one.is_named(name)]
    folders = set()
    if config.repo:
        memory = Memory(paths, config)
        projects += memory.projects()
        folders = set(filter(None, map(layout.project_of, memory.home.all_paths())))
    hidden = {one.label for one in projects if is_excluded(one, config) and not one.is_named(name)}
    labels = {one.label for one in projects} | folders
    # It may be an id.
    meant = next((one.label for one in projects if one.is_named(name)), name)
    return unknown_project(meant, labels - hidden, lacks)


def unmatched_in_setting(paths: Paths, key: str, typed: str) -> list[Problem]:
    """A mistyped exclusion keeps nothing out. It is kept, since the project may be yet to come."""
    known = [Project(*one) for one in queries.labels(paths.index_file).items()]
    names = cast(tuple[str, ...], parse_setting(key, typed))
    return [
        unknown_project(name, [one.label for one in known]).problem
        for name in names
        if known and name not in ("git", "all") and not any(one.is_named(name) for one in known)
    ]
