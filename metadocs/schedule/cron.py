"""A marked block in the crontab. Every other line stays byte for byte.

Cron never makes up for a missed time, so the line fires hourly and the job exits unless due.
"""

import re
import shlex
import shutil
from collections.abc import Callable
from contextlib import suppress
from datetime import time
from pathlib import Path

from metadocs.base import processes
from metadocs.base.errors import Failure
from metadocs.base.files import write_atomically
from metadocs.schedule.commands import TRIAL_SECONDS, run_command, try_command
from metadocs.schedule.job import ScheduledJob

_BEGIN = b"# BEGIN metadocs (written by `metadocs enable`, removed by `metadocs disable`)"
_END = b"# END metadocs"
# Debian's cron refuses a command of 1,000 bytes.
_LONGEST_COMMAND = 950


class Cron:
    name = "cron"

    def is_available(self) -> bool:
        return shutil.which("crontab") is not None

    def is_installed(self) -> bool:
        return _BEGIN in try_command("crontab", "-l").stdout

    def install(self, job: ScheduledJob) -> list[str]:
        before, after = _around_block(_read())
        minute = time.fromisoformat(job.daily_at).minute
        block = b"\n".join([_BEGIN, f"{minute} * * * * {_command(job)}".encode(), _END, b""])
        separator = b"\n" if before and not before.endswith(b"\n") else b""
        run_command("crontab", "-", stdin=before + separator + block + after)
        return ["your crontab"]

    def run_once(self, job: ScheduledJob, is_done: Callable[[], bool]) -> None:
        # Cron cannot be asked to start a job, and adds next to nothing to its environment.
        with suppress(processes.TimedOut):
            result = processes.run(
                job.argv, timeout=TRIAL_SECONDS, cwd=Path.home(), env=job.environment
            )
            with job.paths.scheduler_log.open("ab") as log:
                log.write(result.stderr)

    def remove(self) -> list[str]:
        current = _read() if self.is_available() else b""
        rest = b"".join(_around_block(current))
        if rest == current:
            return []
        run_command("crontab", "-", stdin=rest)
        return ["the metadocs block of your crontab"]


def _command(job: ScheduledJob) -> str:
    assignments = (f"{name}={shlex.quote(value)}" for name, value in job.environment.items())
    command = f"{' '.join(assignments)} {shlex.join(job.argv)}"
    command += f" >> {shlex.quote(str(job.paths.scheduler_log))} 2>&1"
    if len(command.encode()) + command.count("%") > _LONGEST_COMMAND or "\\" in command:
        write_atomically(job.paths.job_script, f"{command}\n".encode())
        command = shlex.join(["/bin/sh", str(job.paths.job_script)])
    # To cron, a bare % is a line break.
    return command.replace("%", "\\%")


def _read() -> bytes:
    result = try_command("crontab", "-l")
    if not result.code:
        return result.stdout
    # The second is how BusyBox says it.
    if re.search(r"no crontab|can't open .*: No such file", result.complaint):
        return b""
    raise Failure(
        "schedule_failed",
        f"Cannot read your crontab, so it was left alone: {result.complaint}.",
        "Make `crontab -l` work, then run the command again.",
    )


def _around_block(crontab: bytes) -> tuple[bytes, bytes]:
    lines = crontab.splitlines(keepends=True)
    begins = [place for place, line in enumerate(lines) if line.startswith(b"# BEGIN metadocs")]
    ends = [place for place, line in enumerate(lines) if line.rstrip() == _END]
    if not begins and not ends:
        return crontab, b""
    if len(begins) != 1 or len(ends) != 1 or begins > ends:
        raise Failure(
            "schedule_failed",
            "The metadocs block of your crontab has a missing or repeated marker, so the crontab "
            "was left alone.",
            "Delete the block with `crontab -e`, then run the command again.",
        )
    return b"".join(lines[: begins[0]]), b"".join(lines[ends[0] + 1 :])
