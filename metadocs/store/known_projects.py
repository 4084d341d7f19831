"""The index's projects, in step with those that the home repo records."""

from collections.abc import Iterator
from contextlib import contextmanager

from metadocs.base.database import Database
from metadocs.base.paths import Home
from metadocs.index.schema import open_index
from metadocs.projects.registry import Registry
from metadocs.scanner import Scanner
from metadocs.store.memory import Shelf


@contextmanager
def open_registry(
    home: Home, shelf: Shelf, scanner: Scanner
) -> Iterator[tuple[Database, Registry]]:
    """In one transaction. Only the person's own records are adopted, never a team's."""
    with open_index(home) as db, db.transaction():
        registry = Registry(db, scanner)
        registry.adopt(shelf.own_projects())
        yield db, registry
