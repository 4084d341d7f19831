"""Which of the person's own projects a team's project is."""

from dataclasses import replace

from metadocs.base.database import Database
from metadocs.entries.project import NO_CHECKOUT, Project, free_label
from metadocs.projects.registry import Registry, all_projects


def as_mine(db: Database, registry: Registry, project: Project, is_named: bool) -> Project | None:
    """A name alone never ties one of the person's checkouts to a team, unless they name it."""
    own, mine = all_projects(db), registry.recognise(project)
    if is_named and not project.aliases:
        mine = mine or registry.named(project.label)
    elif mine and mine.id != project.id and not (mine.aliases and project.aliases):
        mine = None
    elif mine and mine.aliases and not project.aliases:
        return None
    label = free_label(project.label, project.id, {one.label for one in own})
    mine = mine or replace(project, label=label)
    aliases = {*mine.aliases, *project.aliases} or (set() if is_named else {NO_CHECKOUT + mine.id})
    return replace(mine, aliases=tuple(sorted(aliases)))
