"""The little that one hook of a session leaves for the next. It holds no text of a prompt."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from metadocs.base.jsonfile import JsonFile
from metadocs.base.paths import Paths
from metadocs.base.text import digest
from metadocs.hooks import given
from metadocs.hooks.hosts import HookCall

_KEPT_SECONDS = 7 * 86_400


@dataclass
class SessionState:
    format: int = 1
    # The memory's last write when the person asked for something to be remembered.
    asked_at: int | None = None
    # The person has been told that nothing was.
    told: bool = False
    # The bugs that release 1 gave. They move to `Given` at the session's next prompt.
    shown: tuple[str, ...] = ()

    def clear(self) -> None:
        self.asked_at, self.told, self.shown = None, False, ()


def session_key(call: HookCall) -> str:
    """A subagent has none: it has its parent's session id, but not its context."""
    return "" if call.subagent else digest(call.agent, call.session or call.folder)[:16]


@contextmanager
def session_state(paths: Paths, call: HookCall) -> Iterator[SessionState]:
    key = session_key(call)
    file = JsonFile(paths.hooks_dir / f"{key}.json", SessionState)
    before = SessionState()
    with suppress(OSError):
        before = file.read() or before
    state = replace(before)
    try:
        yield state
    finally:
        with suppress(OSError):
            if state == SessionState() != before:
                file.path.unlink()
            elif key and state != before:
                file.write(state)


def remove_old(paths: Paths) -> None:
    """Of sessions that never said that they had ended, or were not resumed."""
    for file in [*paths.hooks_dir.glob("*.json"), *paths.hooks_dir.glob(f"*{given.SUFFIX}")]:
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                file.unlink()
