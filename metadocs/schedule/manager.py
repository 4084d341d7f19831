"""Choosing a scheduler, and remembering what was installed."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from metadocs.base.errors import Failure
from metadocs.base.files import make_private_dir, read_if_present
from metadocs.base.jsonfile import JsonFile
from metadocs.base.paths import Paths
from metadocs.schedule.cron import Cron
from metadocs.schedule.job import ScheduledJob
from metadocs.schedule.launchd import Launchd
from metadocs.schedule.systemd import Systemd


class Scheduler(Protocol):
    name: str

    def is_available(self) -> bool: ...

    def is_installed(self) -> bool: ...

    def install(self, job: ScheduledJob) -> list[str]:
        """Returns the places that were written."""

    def run_once(self, job: ScheduledJob, is_done: Callable[[], bool]) -> None:
        """Start it now, as a scheduled run would be started, and wait for it."""

    def remove(self) -> list[str]:
        """Returns what was removed."""


SCHEDULERS: dict[str, Scheduler] = {one.name: one for one in (Launchd(), Systemd(), Cron())}


@dataclass(frozen=True)
class Schedule:
    scheduler: str
    daily_at: str
    enabled_at: float
    python: str
    path: str
    version: int = 1
    # By engine. The first release recorded none.
    providers: dict[str, str] = field(default_factory=dict)


def available() -> Scheduler | None:
    return next((one for one in SCHEDULERS.values() if one.is_available()), None)


def enable(job: ScheduledJob, providers: dict[str, str]) -> tuple[Schedule, list[str]]:
    scheduler = available()
    if scheduler is None:
        raise Failure(
            "no_scheduler",
            "There is no systemd user session here, and no `crontab` on the PATH.",
            "Install cron, or run `metadocs run --unattended` from a scheduler of your own.",
        )
    make_private_dir(job.paths.data_dir)
    # Made here, since the scheduler would make it readable by all.
    job.paths.scheduler_log.touch(mode=0o600)
    written = scheduler.install(job)
    schedule = Schedule(
        scheduler.name,
        job.daily_at,
        time.time(),
        job.argv[0],
        job.environment["PATH"],
        providers=providers,
    )
    _file(job.paths).write(schedule)
    for other in SCHEDULERS.values():
        if other is not scheduler and other.is_installed():
            other.remove()
    return schedule, written


def disable(paths: Paths) -> list[str]:
    """Looks in every scheduler, so that it also works when our own record is lost."""
    recorded = read_if_present(paths.schedule_file) or b""
    removed = [
        place
        for name, scheduler in SCHEDULERS.items()
        if f'"{name}"'.encode() in recorded or scheduler.is_installed()
        for place in scheduler.remove()
    ]
    paths.schedule_file.unlink(missing_ok=True)
    paths.job_script.unlink(missing_ok=True)
    return removed


def installed(paths: Paths) -> Schedule | None:
    if not (schedule := _file(paths).read()):
        return None
    try:
        time.strptime(schedule.daily_at, "%H:%M")
        SCHEDULERS[schedule.scheduler]
    except (ValueError, KeyError) as error:
        raise _file(paths).damaged(str(error)) from None
    return schedule


def _file(paths: Paths) -> JsonFile[Schedule]:
    remedy = "Run `metadocs enable` to write it again."
    return JsonFile(paths.schedule_file, Schedule, "schedule", remedy)
