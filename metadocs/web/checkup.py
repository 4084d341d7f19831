"""The status, gathered beside the requests, since in a large memory it takes seconds."""

import threading
import time
from concurrent.futures import Future
from contextlib import suppress

from metadocs import config
from metadocs.base.paths import Paths
from metadocs.status.gather import Status, gather

_PATIENCE_SECONDS = 0.4
# A slow check is not repeated for each click of a review.
_REUSED_SECONDS = 60


class Checkup:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._lock = threading.Lock()
        self._latest: Future[Status] | None = None
        self._reused_until = 0.0

    def soon(self) -> Status | None:
        """None if it is not ready at once."""
        with self._lock:
            earlier = self._latest
            is_recent = time.monotonic() < self._reused_until
            check = earlier if earlier and is_recent else self._start()
        with suppress(TimeoutError):
            return check.result(0 if check is earlier else _PATIENCE_SECONDS)
        return None

    def fresh(self) -> None:
        """Wait for a new check, which `latest` then gives."""
        with self._lock:
            check = self._start()
        check.exception()

    def latest(self) -> Status:
        return (self._latest or self._start()).result()

    def _start(self) -> "Future[Status]":
        if self._latest is None or self._latest.done():
            self._latest = Future()
            threading.Thread(
                target=self._gather, args=[self._latest], name="page", daemon=True
            ).start()
        return self._latest

    def _gather(self, check: "Future[Status]") -> None:
        started = time.monotonic()
        try:
            status = gather(self._paths, config.load(self._paths.config_file))
        except Exception as error:
            check.set_exception(error)
            return
        was_slow = time.monotonic() - started > _PATIENCE_SECONDS
        self._reused_until = time.monotonic() + _REUSED_SECONDS if was_slow else 0
        check.set_result(status)
