"""The index's projects, in step with those that the home repo records."""

from collections.abc import Iterator
from contextlib import contextmanager

from metadocs.base.database import Database
from metadocs.base.paths import Paths
from metadocs.index.schema import open_index
from metadocs.projects.registry import Registry
from metadocs.scanner import Scanner
from metadocs.store.memory import Memory


@contextmanager
def open_registry(
    paths: Paths, memory: Memory, scanner: Scanner
) -> Iterator[tuple[Database, Registry]]:
    """In one transaction. Only the person's own records are adopted, never a team's."""
    with open_index(paths) as db, db.transaction():
        registry = Registry(db, scanner)
        registry.adopt(memory.own_projects())
        yield db, registry
