"""Spreading a large backlog of stores over the processor's cores.

Workers only save time. The results come in order, and whatever they do not deliver is read by the
caller, so the index ends up the same with or without them.
"""

import logging
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing
from typing import TypeVar

from metadocs.config import Config
from metadocs.index import worker
from metadocs.index.bookmarks import ChangedStore
from metadocs.index.worker import Prepared, ReadRequest
from metadocs.scanner import Scanner
from metadocs.sources import all_sources

# Below this, starting workers takes longer than they save.
WORTH_WORKERS_BYTES = 32_000_000
JOB_BYTES = 4_000_000
# Each takes about 30 MB, and the one process that writes could not keep up with many more.
_MOST_WORKERS = 3
# Answers that may wait for their turn, so that one long request leaves no worker idle.
_AHEAD = 12
# What opening a store costs, as the bytes that could be read in that time.
_BYTES_PER_STORE = 20_000

Question = TypeVar("Question")
Result = TypeVar("Result")

log = logging.getLogger(__name__)


def read_ahead(
    files: list[ChangedStore], config: Config, now: float
) -> Generator[Prepared | None, None, None]:
    """One item for each file. Close it to stop the workers."""
    workers, delivered = min(_cores(), _MOST_WORKERS, len(files)), 0
    if (
        workers > 1
        and sum(map(_weight, files)) >= WORTH_WORKERS_BYTES
        # A worker knows a source only by its name.
        and {file.source for file in files} <= set(all_sources())
    ):
        scanner = Scanner.configured(config)
        groups = (
            [(one.source.agent, one.store, one.cursor) for one in it] for it in _groups(files)
        )
        requests = (ReadRequest(one, now, scanner, config.include_headless) for one in groups)
        with closing(in_workers(worker.answer, requests, workers)) as answers:
            for answer in answers:
                yield from answer
                delivered += len(answer)
    yield from [None] * (len(files) - delivered)


def in_workers(
    work: Callable[[Question], Result], requests: Iterable[Question], count: int
) -> Generator[Result, None, None]:
    """The results in order. They end early if a worker dies or cannot start."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # A worker starts in the person's folder, and must import nothing from there.
    safe_path = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    waiting: deque[Future[Result]] = deque()
    try:
        # Forked workers would hold our locks.
        pool = ProcessPoolExecutor(count, get_context("spawn"), worker.start)
        try:
            for request in requests:
                waiting.append(pool.submit(work, request))
                if len(waiting) > _AHEAD:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
    except (BrokenExecutor, OSError, NotImplementedError) as error:
        log.debug("Reading on without workers: %s", error)
    finally:
        if safe_path is None:
            del os.environ["PYTHONSAFEPATH"]
        else:
            os.environ["PYTHONSAFEPATH"] = safe_path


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
