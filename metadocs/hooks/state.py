"""The little that one hook of a session leaves for the next. It holds no text of a prompt."""

import json
import time
from contextlib import suppress
from typing import Any, Self

from metadocs.base.files import write_atomically
from metadocs.base.paths import Paths
from metadocs.base.text import digest
from metadocs.hooks.hosts import HookCall

FORMAT = 1
_KEPT_SECONDS = 7 * 86_400


class SessionState:
    """State that is missing, damaged or of another format is as good as none."""

    # The memory's last write when the person asked for something to be remembered.
    asked_at: int | None
    # The person has been told that nothing was.
    told: bool
    # The ids of the bugs that the agent has been given.
    shown: list[str]

    def __init__(self, paths: Paths, call: HookCall) -> None:
        # A subagent has its parent's session id, but not its context.
        self.key = "" if call.by_subagent else digest(call.agent, call.session or call.folder)[:16]
        self._folder = paths.data_dir / "hooks"
        self._file = self._folder / f"{self.key}.json"
        self.clear()
        self._empty = self._values()
        with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
            stored = json.loads(self._file.read_bytes())
            if stored["format"] == FORMAT:
                self.asked_at, self.told = stored["asked_at"], stored["told"]
                self.shown = list(stored["shown"])
        self._before = self._values()

    def clear(self) -> None:
        self.asked_at, self.told, self.shown = None, False, []

    def remove_old(self) -> None:
        """Of sessions that never said that they had ended."""
        for file in self._folder.glob("*.json"):
            with suppress(OSError):
                if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    file.unlink()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self.key or self._values() == self._before:
            return
        with suppress(OSError):
            if self._values() == self._empty:
                self._file.unlink()
            else:
                write_atomically(self._file, json.dumps(self._values()).encode())

    def _values(self) -> dict[str, Any]:
        kept = {"asked_at": self.asked_at, "told": self.told, "shown": [*self.shown]}
        return {"format": FORMAT, **kept}
