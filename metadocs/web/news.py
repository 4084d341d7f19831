"""What is new since the person last looked. The mark is the one that `digest` moves."""

import time
from collections.abc import Container, Iterable, Sequence

from metadocs.base.files import write_atomically
from metadocs.base.paths import Paths
from metadocs.status.digest import last_looked
from metadocs.store.timeline import Step, news


class News:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        # The mark is one time, so it can pass a step only once all earlier ones were seen.
        self._kept: set[tuple[str, str]] = set()

    def unseen(self, steps: Sequence[Step], live: Container[str]) -> list[Step]:
        found = news(steps, live, last_looked(self._paths))
        return [step for step in found if (step.commit.id, step.entry_id) not in self._kept]

    def keep(self, kept: Iterable[Step], unseen: Sequence[Step]) -> None:
        self._kept |= {(step.commit.id, step.entry_id) for step in kept}
        left = (
            step.arrived for step in unseen if (step.commit.id, step.entry_id) not in self._kept
        )
        # Git counts whole seconds, and another commit may yet be made in this one.
        mark = min([*left, int(time.time())]) - 1
        if mark > last_looked(self._paths):
            write_atomically(self._paths.looked_file, str(mark).encode())
