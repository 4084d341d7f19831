"""Showing how a long run is getting on: a bar on a terminal, and plain lines elsewhere."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from metadocs.cli.context import scanner
from metadocs.cli.output import remark
from metadocs.diagnostics.logs import RedactingFormatter
from metadocs.distill.report import Progress

_SECONDS_BETWEEN_LINES = 2


class _Remarks(logging.Handler):
    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__(logging.INFO)
        self._show = show
        self.setFormatter(RedactingFormatter("%(message)s", scanner()))

    def emit(self, record: logging.LogRecord) -> None:
        self._show(self.format(record))


@contextmanager
def showing_progress() -> Iterator[Progress]:
    logger = logging.getLogger("metadocs")
    logger.setLevel(logging.DEBUG)
    with _bar() if sys.stderr.isatty() else _lines() as (progress, show):
        logger.addHandler(handler := _Remarks(show))
        try:
            yield progress
        finally:
            logger.removeHandler(handler)


@contextmanager
def _lines() -> Iterator[tuple[Progress, Callable[[str], None]]]:
    last = time.monotonic()

    def progress(doing: str, done: int, total: int) -> None:
        nonlocal last
        # A model call takes long, so each is announced. Files go by too fast for that.
        if doing != "Indexing":
            remark(f"{doing} ({done + 1:,} of {total:,})")
        elif time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            remark(f"{doing} ({done:,} of {total:,})")

    yield progress, remark


@contextmanager
def _bar() -> Iterator[tuple[Progress, Callable[[str], None]]]:
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Looking for new dialogue", total=None)
        yield (
            lambda doing, done, total: bar.update(
                task, description=doing, completed=done, total=total
            ),
            lambda text: bar.console.print(text, markup=False, highlight=False),
        )
