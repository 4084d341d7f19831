"""Git's own lock files, which it leaves behind when it is killed."""

import logging
import time
from contextlib import suppress
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.git import WorkTree

_PATIENCE_SECONDS = 15
# Programs that use a git library hold these locks too, but only for moments.
_GRACE_SECONDS = 0.5

log = logging.getLogger(__name__)


def clear_stale(tree: WorkTree) -> None:
    """Wait for a working git. A lock is stale when no git process is working in the repo."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while locks := _locks(tree):
        time.sleep(_GRACE_SECONDS)
        if locks == _locks(tree) and not _git_is_working_in(tree.top):
            for lock in locks:
                log.info("Removed the stale git lock %s.", lock)
                lock.unlink(missing_ok=True)
        elif time.monotonic() > deadline:
            raise Failure(
                "repo_busy",
                f"Another git process holds {next(iter(locks))}.",
                "Let it finish. If there is none, delete that file.",
            )


def _locks(tree: WorkTree) -> dict[Path, int]:
    found = {}
    for lock in tree.lock_files():
        with suppress(FileNotFoundError):
            found[lock] = lock.stat().st_ctime_ns
    return found


def _git_is_working_in(top: str) -> bool:
    # A lock is rarely left, and this is slow to import.
    import psutil

    for process in psutil.process_iter(["name", "cwd"]):
        folder = process.info["cwd"] if process.info["name"] == "git" else None
        if folder and Path(folder).is_relative_to(top):
            return True
    return False
