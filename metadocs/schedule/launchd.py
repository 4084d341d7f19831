"""A launchd agent, on macOS."""

import os
import plistlib
import sys
from datetime import time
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
        start = time.fromisoformat(job.daily_at)
        plist = plistlib.loads((bundled("launchd") / f"{_LABEL}.plist").read_bytes())
        plist["ProgramArguments"] = list(job.argv)
        plist["EnvironmentVariables"] = job.environment
        plist["StartCalendarInterval"] = {"Hour": start.hour, "Minute": start.minute}
        plist["StandardOutPath"] = plist["StandardErrorPath"] = str(job.paths.scheduler_log)
        write_atomically(_file(), plistlib.dumps(plist))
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


def _file() -> Path:
    return Path.home() / "Library/LaunchAgents" / f"{_LABEL}.plist"


def _service() -> str:
    return f"gui/{os.getuid()}/{_LABEL}"
