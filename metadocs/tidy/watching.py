"""Telling by stamps alone that there is nothing to tidy. An idle run loads no more than this."""

from metadocs.base import stamps
from metadocs.base.database import Database
from metadocs.base.git import WorkTree
from metadocs.base.text import digest
from metadocs.index.selection import Selection
from metadocs.store.memory import Memory
from metadocs.tidy import state


def stamp_of(db: Database, memory: Memory, selection: Selection) -> str:
    """Changes with the memory, the choice of projects, and the folders that they are known in."""
    folders = db.value("SELECT count(*) FROM aliases")
    chosen = digest(
        *sorted(selection.projects), *map(str, selection.excluded_folders.prefixes), str(folders)
    )
    return stamps.take([repo.root for repo in memory.repos], chosen).whole


def refs_of(top: str) -> str:
    tree = WorkTree.at(top)
    return tree.refs_stamp() if tree else ""


def has_moved(db: Database, memory: Memory, selection: Selection, with_instructions: bool) -> bool:
    watched = state.load(db, state.WATCHED, state.Watched)
    if watched and watched.with_instructions != with_instructions:
        return True
    if not watched or watched.stamp != stamp_of(db, memory, selection):
        return True
    return any(refs_of(top) != refs for top, refs in watched.refs.items())
