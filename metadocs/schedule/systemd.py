"""A systemd user timer, on Linux."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from metadocs.base.files import write_atomically
from metadocs.base.templates import render
from metadocs.schedule.commands import TRIAL_SECONDS, run_command, try_command
from metadocs.schedule.job import ScheduledJob

_TIMER = "metadocs.timer"
_UNITS = ("metadocs.service", _TIMER)
_SYSTEMCTL = ("systemctl", "--user")


class Systemd:
    name = "systemd"

    def is_available(self) -> bool:
        return not try_command(*_SYSTEMCTL, "show-environment").code

    def is_installed(self) -> bool:
        return (_folder() / _TIMER).exists() and not try_command(
            *_SYSTEMCTL, "is-enabled", _TIMER
        ).code

    def install(self, job: ScheduledJob) -> list[str]:
        for unit, text in units_for(job).items():
            write_atomically(_folder() / unit, text.encode())
        run_command(*_SYSTEMCTL, "daemon-reload")
        run_command(*_SYSTEMCTL, "enable", "--now", _TIMER)
        return [str(_folder() / unit) for unit in _UNITS]

    def run_once(self, job: ScheduledJob, is_done: Callable[[], bool]) -> None:
        run_command(
            *("systemd-run", "--user", "--wait", "--collect", "--quiet"),
            f"--property=RuntimeMaxSec={TRIAL_SECONDS}",
            f"--property=StandardError=append:{job.paths.scheduler_log}",
            *(f"--setenv={name}={value}" for name, value in job.environment.items()),
            *("--", job.argv[0], *(word.replace("$", "$$") for word in job.argv[1:])),
        )

    def remove(self) -> list[str]:
        present = [_folder() / unit for unit in _UNITS if (_folder() / unit).exists()]
        if present:
            try_command(*_SYSTEMCTL, "disable", "--now", _TIMER)
            for file in present:
                file.unlink()
            try_command(*_SYSTEMCTL, "daemon-reload")
        return [str(file) for file in present]


def units_for(job: ScheduledJob) -> dict[str, str]:
    # systemd refuses these characters in a program's path, but not in an argument.
    launcher = ["/usr/bin/env"] if re.search(r"""['"\\$]""", job.argv[0]) else []
    values = {
        "command": " ".join(_quoted(word.replace("$", "$$")) for word in (*launcher, *job.argv)),
        "environment": [_quoted(f"{name}={value}") for name, value in job.environment.items()],
        "daily_at": job.daily_at,
    }
    return {unit: render("systemd", f"{unit}.j2", **values) for unit in _UNITS}


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd/user"
