"""What a scheduler is to run, and the environment that is frozen for it."""

import os
import sys
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.paths import Paths, user_name
from metadocs.scanner import Scanner
from metadocs.schedule.variables import absolute_folders, to_freeze


@dataclass(frozen=True)
class ScheduledJob:
    argv: tuple[str, ...]
    environment: dict[str, str]
    daily_at: str
    paths: Paths
    # Variables that were not frozen because they hold a secret.
    left_out: tuple[str, ...] = ()


def freeze(
    paths: Paths, daily_at: str, scanner: Scanner, secret_names: Collection[str] = ()
) -> ScheduledJob:
    """A scheduler starts a job with almost nothing, and in another folder."""
    kept, left_out = to_freeze(scanner, secret_names)
    environment = {
        "HOME": str(Path.home()),
        "USER": user_name(),
        "PATH": absolute_folders(os.get_exec_path()),
        **kept,
    }
    if os.environ.get("METADOCS_HOME"):
        environment["METADOCS_HOME"] = str(paths.data_dir)
    # An agent's socket under /tmp is gone at the next login, but these places last.
    if os.environ.get("SSH_AUTH_SOCK", "").startswith(("/run/user/", f"{Path.home()}/")):
        environment["SSH_AUTH_SOCK"] = os.environ["SSH_AUTH_SOCK"]
    # -P keeps a folder called `metadocs` in the working directory from being imported.
    argv = (sys.executable, "-P", "-m", "metadocs", "run", "--scheduled")
    for name, value in (*environment.items(), ("The path of Python", sys.executable)):
        if not value.isprintable():
            raise Failure(
                "schedule_failed",
                f"{name} holds a line break or another character that a scheduler cannot take.",
                "Change it, then run `metadocs enable` again.",
            )
    return ScheduledJob(argv, environment, daily_at, paths, tuple(left_out))
