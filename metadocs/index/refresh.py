"""Bringing the index up to date."""

import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from metadocs.base.database import Database
from metadocs.base.errors import Problem
from metadocs.config import Config
from metadocs.entries.project import Project
from metadocs.index import unreadable
from metadocs.index.backlog import replace_text
from metadocs.index.bookmarks import Bookmarks, ChangedStore
from metadocs.index.ingest import Ingest
from metadocs.index.read_ahead import read_ahead
from metadocs.index.stored_words import reclassify_if_rules_changed
from metadocs.index.work_ingest import WorkIngest
from metadocs.index.worker import Prepared
from metadocs.projects.registry import Registry
from metadocs.scanner import Scanner
from metadocs.sources import Reading, Source

_FILES_PER_TRANSACTION = 100
_PAGE_OF_TEXTS = "SELECT turn, text FROM texts WHERE turn > ? ORDER BY turn LIMIT 500"


@dataclass
class Refreshed:
    files: int = 0
    files_read: int = 0
    new_turns: int = 0
    warnings: list[Problem] = field(default_factory=list)
    failures: list[Problem] = field(default_factory=list)


def refresh(
    db: Database,
    config: Config,
    sources: Iterable[Source] | None,
    shared_projects: Iterable[Project],
    on_progress: Callable[[int, int], None],
) -> Refreshed:
    """`sources` stands in for the configured ones."""
    scanner = Scanner.configured(config)
    scrub_if_rules_changed(db, scanner)
    reclassify_if_rules_changed(db)
    WorkIngest(db, scanner, config).apply_rules_if_changed()
    registry = Registry(db, scanner)
    ingest = Ingest(db, registry, scanner, config)
    result = Refreshed()
    now = time.time()
    with db.transaction():
        registry.adopt(shared_projects)
        bookmarks = Bookmarks(db, result.failures)
        changed = bookmarks.changed_stores(config, sources, now)
    result.files = bookmarks.stores_seen
    with closing(read_ahead(changed, config, now)) as ahead:
        for first in range(0, len(changed), _FILES_PER_TRANSACTION):
            with db.transaction():
                for file in changed[first : first + _FILES_PER_TRANSACTION]:
                    result.warnings += _read(file, next(ahead), ingest, bookmarks, now)
                    result.files_read += 1
                    on_progress(result.files_read, len(changed))
    with db.transaction():
        errors = registry.revisit(partial(_is_in_settings, config))
        result.failures += unreadable.record(db, config, errors)
    result.new_turns = ingest.new_turns
    return result


def scrub_if_rules_changed(db: Database, scanner: Scanner) -> None:
    """Redact stored dialogue again after the secret rules have changed."""
    with db.once_for("scanner", scanner.fingerprint) as due:
        after = -1
        while due and (page := db.rows(_PAGE_OF_TEXTS, [after])):
            for turn, text in page:
                replace_text(db, turn, text, scanner.redact(text))
            after = page[-1]["turn"]


def _is_in_settings(config: Config, project: Project) -> bool:
    return any(map(project.is_or_was_named, (*config.projects, *config.excluded_projects)))


def _read(
    file: ChangedStore, prepared: Prepared | None, ingest: Ingest, bookmarks: Bookmarks, now: float
) -> list[Problem]:
    """Store a file's sessions and its bookmark. Returns what there is to say about it."""
    whole = Reading()
    readings: Iterable[Reading]
    readings, clean_texts = prepared or (file.readings(now), {})
    try:
        for reading in readings:
            ingest.store(file.source, reading, clean_texts)
            whole.cursor = reading.cursor or whole.cursor
            whole.settles_at = min(
                filter(None, (reading.settles_at, whole.settles_at)), default=None
            )
            whole.problems += reading.problems
            whole.notices += reading.notices
    except FileNotFoundError:
        # It was moved or compressed just now, and is found in its new place next time.
        return []
    except OSError as error:
        bookmarks.record_unreadable(file.source, file.store.path, error)
        return []
    bookmarks.record(file, whole)
    return whole.problems + whole.notices
