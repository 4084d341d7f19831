"""A launchd agent, on macOS."""

import datetime
import os
import plistlib
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from metadocs.base.files import bundled, write_atomically
from metadocs.schedule.commands import TRIAL_SECONDS, run_command, try_command
from metadocs.schedule.job import ScheduledJob

_LABEL = "local.metadocs.run"
_TRIAL_LABEL = "local.metadocs.trial"
# launchd kills a job that has not left 20 seconds after it was told to.
_LEAVING_SECONDS = 30
_LOOK_SECONDS = 0.2
_RETRIES = 3


class Launchd:
    name = "launchd"

    def is_available(self) -> bool:
        return sys.platform == "darwin"

    def is_installed(self) -> bool:
        return _file().exists() and _is_loaded(_LABEL)

    def install(self, job: ScheduledJob) -> list[str]:
        start = datetime.time.fromisoformat(job.daily_at)
        plist = _plist_for(job)
        plist["StartCalendarInterval"] = {"Hour": start.hour, "Minute": start.minute}
        write_atomically(_file(), plistlib.dumps(plist))
        _load(_LABEL, _file())
        return [str(_file())]

    def run_once(self, job: ScheduledJob, is_done: Callable[[], bool]) -> None:
        plist = _plist_for(job) | {"Label": _TRIAL_LABEL}
        del plist["StartInterval"]
        # Not among the launch agents, where it would be loaded at each login.
        file = job.paths.data_dir / f"{_TRIAL_LABEL}.plist"
        write_atomically(file, plistlib.dumps(plist))
        try:
            _load(_TRIAL_LABEL, file)
            _wait_until(is_done, TRIAL_SECONDS)
        finally:
            try_command("launchctl", "bootout", _service(_TRIAL_LABEL))
            file.unlink()

    def remove(self) -> list[str]:
        if not _file().exists():
            return []
        try_command("launchctl", "bootout", _service(_LABEL))
        _file().unlink()
        return [str(_file())]


def _plist_for(job: ScheduledJob) -> dict[str, Any]:
    plist: dict[str, Any] = plistlib.loads((bundled("launchd") / f"{_LABEL}.plist").read_bytes())
    plist["ProgramArguments"] = list(job.argv)
    plist["EnvironmentVariables"] = job.environment
    plist["StandardOutPath"] = plist["StandardErrorPath"] = str(job.paths.scheduler_log)
    return plist


def _load(label: str, file: Path) -> None:
    # `bootout` returns while a running job is still leaving, and `bootstrap` fails until it has.
    try_command("launchctl", "bootout", _service(label))
    _wait_until(lambda: not _is_loaded(label), _LEAVING_SECONDS)
    try_command("launchctl", "enable", _service(label))
    bootstrap = ("launchctl", "bootstrap", f"gui/{os.getuid()}", str(file))
    for attempt in range(_RETRIES):
        if not try_command(*bootstrap).code:
            return
        time.sleep(_LOOK_SECONDS * 3**attempt)
    run_command(*bootstrap)


def _wait_until(condition: Callable[[], bool], seconds: int) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(_LOOK_SECONDS)


def _is_loaded(label: str) -> bool:
    return not try_command("launchctl", "print", _service(label)).code


def _file() -> Path:
    return Path.home() / "Library/LaunchAgents" / f"{_LABEL}.plist"


def _service(label: str) -> str:
    return f"gui/{os.getuid()}/{label}"
