"""Running a scheduler's own commands: `launchctl`, `systemctl` and `crontab`."""

import os

from metadocs.base import processes
from metadocs.base.errors import Failure

_SECONDS = 60
TRIAL_SECONDS = _SECONDS


def try_command(*argv: str, stdin: bytes = b"") -> processes.Finished:
    """One that hangs or cannot start has failed like any other."""
    try:
        env = {**os.environ, "LC_ALL": "C"}
        return processes.run(argv, stdin=stdin, timeout=_SECONDS, env=env)
    except processes.TimedOut:
        return processes.Finished(1, b"", b"it did not answer in time")
    except OSError as error:
        return processes.Finished(127, b"", f"{argv[0]}: {error.strerror}".encode())


def run_command(*argv: str, stdin: bytes = b"") -> None:
    result = try_command(*argv, stdin=stdin)
    if result.code:
        raise Failure(
            "schedule_failed",
            f"`{' '.join(argv)}` failed: {result.complaint}.",
            "Mend what it reports, then run the command again.",
        )
