"""A launchd agent, on macOS."""

import os
import plistlib
import sys
from pathlib import Path

from metadocs.base.files import bundled, write_atomically
from metadocs.schedule.job import ScheduledJob, ask, tell

_LABEL = "local.metadocs.run"


class Launchd:
    name = "launchd"

    def is_available(self) -> bool:
        return sys.platform == "darwin"

    def is_installed(self) -> bool:
        return _file().exists() and not ask("launchctl", "print", _service()).code

    def install(self, job: ScheduledJob) -> list[str]:
        write_atomically(_file(), plist_for(job))
        ask("launchctl", "bootout", _service())
        ask("launchctl", "enable", _service())
        tell("launchctl", "bootstrap", f"gui/{os.getuid()}", str(_file()))
        return [str(_file())]

    def remove(self) -> list[str]:
        if not _file().exists():
            return []
        ask("launchctl", "bootout", _service())
        _file().unlink()
        return [str(_file())]


def plist_for(job: ScheduledJob) -> bytes:
    fixed = plistlib.loads((bundled("launchd") / f"{_LABEL}.plist").read_bytes())
    return plistlib.dumps(
        {
            **fixed,
            "ProgramArguments": list(job.argv),
            "EnvironmentVariables": job.environment,
            "StartCalendarInterval": {"Hour": job.hour, "Minute": job.minute},
            "StandardOutPath": str(job.paths.scheduler_log),
            "StandardErrorPath": str(job.paths.scheduler_log),
        }
    )


def _file() -> Path:
    return Path.home() / "Library/LaunchAgents" / f"{_LABEL}.plist"


def _service() -> str:
    return f"gui/{os.getuid()}/{_LABEL}"
