"""Giving entries back: search, the brief, and how far each entry can be trusted.

Hooks call this at every prompt. While the cache is current it loads only cheap modules and starts
no process, so whatever is slow to import is imported where it is needed.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.recall.cache import Cache
from metadocs.recall.hit import Freshness, Hit
from metadocs.recall.recall import PAUSED, Recall
from metadocs.recall.selection import OWN, PERSONAL, Filters

__all__ = ["OWN", "PAUSED", "PERSONAL", "Filters", "Freshness", "Hit", "Recall", "open_recall"]


@contextmanager
def open_recall(paths: Paths, config: Config) -> Iterator[Recall]:
    """The memory as it is now. Open it afresh for each request, in the thread that uses it."""
    with closing(Cache(paths, config)) as cache:
        cache.bring_up_to_date()
        yield Recall(cache, paths, config)
