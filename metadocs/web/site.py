"""What the page keeps between requests. It is all in memory, and ends with the command."""

import secrets
import threading
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

from metadocs import config as settings
from metadocs.base.errors import Failure, Problem
from metadocs.base.files import read_if_present
from metadocs.base.paths import Paths, team_roots
from metadocs.config import Config
from metadocs.entries import layout
from metadocs.entries.entry import Entry
from metadocs.opening import open_writer
from metadocs.recall import open_recall
from metadocs.scanner import Scanner
from metadocs.status import news
from metadocs.status.news import NewsItem
from metadocs.store.memory import Located, Memory
from metadocs.store.timeline import Step, Timeline
from metadocs.web.checkup import Checkup
from metadocs.writing.undo import recording
from metadocs.writing.writer import Writer

_NOTICES_KEPT = 200
_LISTS_KEPT = 20
_QUOTES_KEPT = 5_000

Undo = Callable[[Writer], object]
Value = TypeVar("Value")


@dataclass
class Notice:
    """What the page says after a change, and the way back from it."""

    text: str
    undo: Undo | None = None
    warnings: Sequence[Problem] = ()


class Site:
    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self.config = Config()
        self.scanner = Scanner()
        self.timeline = Timeline()
        self.checkup = Checkup(paths)
        self.notices: dict[str, Notice] = {}
        # What was new when each of the last overviews was opened.
        self.lists: dict[str, Sequence[NewsItem]] = {}
        self.quotes: dict[str, str] = {}
        # With the monotonic time until which it is good enough.
        self.stale_count = 0, 0.0
        self._memory: Memory | None = None
        self._made_for: object = None
        self.warm_up = threading.Thread(target=self._fill_search_cache, name="page", daemon=True)
        self.warm_up.start()

    def refresh(self) -> None:
        """A memory notices changed files by itself, but not changed settings or formats."""
        self.config = settings.load(self.paths.config_file)
        roots = [self.config.require_repo(), *team_roots(self.paths)]
        records = {root: read_if_present(root / layout.REPO_RECORD) for root in roots}
        if (self.config, records) != self._made_for:
            self._memory, self._made_for = None, (self.config, records)
            self.scanner = Scanner.configured(self.config)
        self.memory.look_again()

    @property
    def memory(self) -> Memory:
        self._memory = self._memory or Memory(self.paths, self.config)
        return self._memory

    def writer(self) -> AbstractContextManager[Writer]:
        return open_writer(self.paths, self.config, self.memory)

    @contextmanager
    def changing(self) -> Iterator[tuple[Writer, Undo]]:
        """A writer, and the way back from all that the block does with it."""
        with self.writer() as writer, recording(writer) as undo:
            yield writer, undo

    def news(self, live: Container[str]) -> list[NewsItem]:
        steps = self.timeline.steps(self.memory)
        # Only before this launch's first decision, so that each of those can be undone.
        if not (self.lists or self.notices):
            with suppress(Failure, OSError):
                news.compact_decisions(self.paths, steps)
        return news.undecided(news.kept_so_far(self.paths), steps, live)

    def live(self) -> dict[str, Located]:
        return {one.entry.id: one for one in self.memory.all_entries()}

    def last_known(self, entry_id: str) -> Entry | None:
        """For an entry that is gone."""
        steps = (one for one in self.timeline.steps(self.memory) if one.entry_id == entry_id)
        return next(filter(None, map(Step.entry, steps)), None)

    def post(self, notice: Notice) -> str:
        """The key under which the next page finds it."""
        return _put(self.notices, notice, _NOTICES_KEPT)

    def link_key(self, quote: str) -> str:
        """Stands for the words in an address, which a browser keeps in its history."""
        return _put(self.quotes, quote, _QUOTES_KEPT)

    def remember_list(self, items: Sequence[NewsItem]) -> str:
        return _put(self.lists, items, _LISTS_KEPT)

    def _fill_search_cache(self) -> None:
        """From nothing this takes seconds in a large memory, so it starts before it is needed."""
        # A search that meets the same failure reports it.
        with (
            suppress(Failure, OSError),
            open_recall(self.paths, settings.load(self.paths.config_file)),
        ):
            pass


def _put(kept: dict[str, Value], value: Value, most: int) -> str:
    """Under a new key, which it returns. Past `most`, the oldest goes."""
    key = secrets.token_hex(4)
    kept[key] = value
    if len(kept) > most:
        del kept[next(iter(kept))]
    return key
