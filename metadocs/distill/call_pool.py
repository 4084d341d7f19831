"""Engine calls that are under way. Nothing else of a run leaves the main thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from metadocs.engines import Reply

Label = TypeVar("Label")
Answer = Reply | Exception

# A signal that the system hands to another thread does not wake this one.
_LOOK_SECONDS = 0.2


class CallPool(Generic[Label]):
    def __init__(self) -> None:
        self._count = 0
        self._ended: SimpleQueue[tuple[Label, Answer]] = SimpleQueue()

    def __len__(self) -> int:
        """The calls whose answers have not been taken."""
        return self._count

    def start(self, label: Label, ask: Callable[[], Reply], alone: bool) -> None:
        """A call that is alone needs no thread, and has ended when this returns."""

        def call() -> None:
            try:
                self._ended.put((label, ask()))
            except Exception as error:
                self._ended.put((label, error))

        if alone:
            call()
        else:
            # Ctrl-C must not wait for it. Its program has a watchdog, and dies when we exit.
            threading.Thread(target=call, daemon=True).start()
        self._count += 1

    def answers(self, at_least: int) -> Iterator[tuple[Label, Answer]]:
        """Waits for so many, and goes on with any others that have come."""
        while at_least > 0 or not self._ended.empty():
            with suppress(Empty):
                ended = self._ended.get(timeout=_LOOK_SECONDS)
                self._count -= 1
                at_least -= 1
                yield ended
