"""What every command and tool says of a project's name that it cannot use."""

from typing import cast

from metadocs.base.errors import Failure, Problem
from metadocs.base.paths import Paths
from metadocs.config import Config, parse_setting
from metadocs.entries import layout
from metadocs.entries.project import unknown_project
from metadocs.index.privacy import is_excluded
from metadocs.index.schema import open_index
from metadocs.index.selection import Selection
from metadocs.projects.labels import projects_by_name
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
    return unknown_project(meant, labels - hidden, lacks, projects)


def unmatched_in_setting(paths: Paths, key: str, typed: str) -> list[Problem]:
    """A mistyped exclusion keeps nothing out. It is kept, since the project may be yet to come."""
    known = projects_by_name(paths.index_file)
    names = cast(tuple[str, ...], parse_setting(key, typed))
    return [
        unknown_project(name, [one.label for one in known]).problem
        for name in names
        if known and name not in ("git", "all")
        if not any(one.is_or_was_named(name) for one in known)
    ]
