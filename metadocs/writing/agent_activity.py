"""What the server and the hooks both need to know about agents and the memory."""

import os
from contextlib import suppress

from metadocs.base.paths import Paths, team_roots

_WRITE_MARK = "agent-wrote"

SUBAGENT_REFUSED = (
    "A subagent cannot change the memory. Tell the main agent what you found, and let it decide."
)


def note_write(paths: Paths) -> None:
    """An agent has tried to store something. What is held or merged makes no commit."""
    with suppress(OSError):
        (paths.data_dir / _WRITE_MARK).touch(0o600)


def last_write(paths: Paths, repo: str) -> int:
    """A number that changes when an agent stores something, or any repo gets a commit."""
    logs = [f"{root}/.git/logs/HEAD" for root in (repo, *team_roots(paths))]
    times = [0]
    for file in (str(paths.data_dir / _WRITE_MARK), *logs):
        with suppress(OSError):
            times.append(os.stat(file).st_mtime_ns)
    return max(times)
