"""What the page keeps between requests. It is all in memory, and ends with the command."""

import secrets
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass

from metadocs import config as settings
from metadocs.base.errors import Failure, Problem
from metadocs.base.files import read_if_present
from metadocs.base.paths import Paths, team_roots
from metadocs.config import Config
from metadocs.entries import layout
from metadocs.opening import open_writer
from metadocs.recall import open_recall
from metadocs.scanner import Scanner
from metadocs.store.memory import Located, Memory
from metadocs.store.timeline import Timeline
from metadocs.web.checkup import Checkup
from metadocs.web.news import News
from metadocs.writing.writer import Writer

_NOTICES_KEPT = 200

Undo = Callable[[Writer], object]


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
        self.news = News(paths)
        self.checkup = Checkup(paths)
        self.notices: dict[str, Notice] = {}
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

    def live(self) -> dict[str, Located]:
        return {one.entry.id: one for one in self.memory.all_entries()}

    def post(self, notice: Notice) -> str:
        """The key under which the next page finds it."""
        key = secrets.token_hex(4)
        self.notices[key] = notice
        if len(self.notices) > _NOTICES_KEPT:
            del self.notices[next(iter(self.notices))]
        return key

    def _fill_search_cache(self) -> None:
        """From nothing this takes seconds in a large memory, so it starts before it is needed."""
        # A search that meets the same failure reports it.
        with (
            suppress(Failure, OSError),
            open_recall(self.paths, settings.load(self.paths.config_file)),
        ):
            pass
