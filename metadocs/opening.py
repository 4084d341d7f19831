"""Opening the memory for writing. It joins the writer to what must follow its commits."""

from collections.abc import Iterator
from contextlib import contextmanager

from metadocs.base.errors import Problem, collect_failures
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.store.memory import Memory
from metadocs.writing.review import ReviewQueue
from metadocs.writing.writer import Writer


@contextmanager
def open_writer(paths: Paths, config: Config, memory: Memory | None = None) -> Iterator[Writer]:
    """Takes no run lock, so a change never waits for a run. A long-lived memory spares parsing."""
    if memory:
        memory.look_again()
    memory = memory or Memory(paths, config)
    with ReviewQueue(paths) as queue:
        yield Writer(paths, config, memory, queue, lambda: refresh_preferences(paths, config))


def refresh_preferences(paths: Paths, config: Config) -> list[Problem]:
    """The blocks in agents' own files. Only those who use them load the installer."""
    problems: list[Problem] = []
    with collect_failures(problems):
        if paths.has_preference_blocks():
            from metadocs.install import preferences

            problems += preferences.refresh(paths, config)
    return problems
