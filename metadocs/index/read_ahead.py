"""Spreading a large backlog of stores over the processor's cores.

Helpers only save time. The results come in order, and whatever a helper does not deliver is read
by the caller, so the index ends up the same with or without them.
"""

import logging
import os
from collections.abc import Generator, Iterator

from metadocs.config import Config
from metadocs.index.bookmarks import ChangedStore
from metadocs.index.worker import Prepared, ReadRequest, unpack
from metadocs.scanner import Scanner
from metadocs.sources import all_sources

# Below this, starting helpers takes longer than they save.
WORTH_HELPERS_BYTES = 32_000_000
JOB_BYTES = 4_000_000
# Each takes about 30 MB, and the one process that writes could not keep up with many more.
_MOST_HELPERS = 3
# What opening a store costs, as the bytes that could be read in that time.
_BYTES_PER_STORE = 20_000

log = logging.getLogger(__name__)


def read_ahead(
    files: list[ChangedStore], config: Config, now: float
) -> Generator[Prepared | None, None, None]:
    """One item for each file. Close it to stop the helpers."""
    helpers = min(_cores(), _MOST_HELPERS)
    if (
        min(helpers, len(files)) < 2
        or sum(map(_weight, files)) < WORTH_HELPERS_BYTES
        # A helper knows a source only by its name.
        or not {file.source for file in files} <= set(all_sources())
    ):
        yield from [None] * len(files)
        return
    from metadocs.index.process_pool import answers

    scanner = Scanner.configured(config)
    jobs = [
        ReadRequest(
            [(one.source.agent, one.store, one.cursor) for one in group],
            now,
            scanner,
            config.include_headless,
        )
        for group in _groups(files)
    ]
    with answers("metadocs.index.worker", map(ReadRequest.packed, jobs), helpers) as answered:
        for job, answer in zip(jobs, answered, strict=True):
            if answer is None:
                log.debug("No helper read %s", job.stores[0][1].path)
            yield from unpack(answer) if answer else [None] * len(job.stores)


def _groups(files: list[ChangedStore]) -> Iterator[list[ChangedStore]]:
    group: list[ChangedStore] = []
    weight = 0
    for file in files:
        if group and weight + _weight(file) > JOB_BYTES:
            yield group
            group, weight = [], 0
        group.append(file)
        weight += _weight(file)
    yield group


def _weight(file: ChangedStore) -> int:
    return file.unread_bytes + _BYTES_PER_STORE


def _cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1
