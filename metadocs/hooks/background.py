"""Work that outlives a hook. Each job has a lock, so at most one process does it.

A run is asked for with an empty file for the session, whose time is when it is due.
"""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from metadocs import config as settings
from metadocs.base import clock, processes
from metadocs.base.files import make_private_dir, try_lock
from metadocs.base.paths import Paths

_LOOK_SECONDS = 1
# Long enough to outlast a hook that is only looking at the lock.
_LOCK_SECONDS = 0.5
_RUN_SECONDS = 86_400
# -P, so that a project's files are never imported in place of ours.
_PYTHON = (sys.executable, "-P", "-m")


def run_in(paths: Paths, session: str, seconds: int, only_postpone: bool) -> None:
    file = paths.due_runs_dir / session
    if only_postpone and not file.exists():
        return
    make_private_dir(file.parent)
    # Dated under another name, or it would be due for an instant.
    scratch = file.with_name(f".{session}.{os.getpid()}")
    scratch.touch(0o600)
    due = time.time() + seconds
    os.utime(scratch, (due, due))
    scratch.replace(file)
    start("wait")


def start(job: str) -> None:
    paths = Paths.locate()
    with try_lock(_lock(paths, job), 0) as is_free:
        if not is_free:
            return
    # A relative METADOCS_HOME would mean another folder there.
    chosen = {"METADOCS_HOME": str(paths.data_dir)} if os.environ.get("METADOCS_HOME") else {}
    # It holds none of the agent's pipes, which the agent would wait for.
    subprocess.Popen(
        [*_PYTHON, __name__, job],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env=os.environ | chosen,
        start_new_session=True,
    )


def _wait(paths: Paths) -> None:
    # Looked at again without the lock: a hook may have counted on us just as we were leaving.
    while _due_times(paths):
        with try_lock(_lock(paths, "wait"), _LOCK_SECONDS) as won:
            if not won:
                return
            while times := _due_times(paths):
                _step(paths, times)


def _step(paths: Paths, times: dict[Path, float]) -> None:
    config = settings.load(paths.config_file)
    wanted, furthest = config.run_after_session, clock.latest() + config.quiet_minutes * 60
    due = [file for file, when in times.items() if not (wanted and time.time() < when <= furthest)]
    # A run that is going may have read the transcripts too early, so ours comes after it.
    if not due or (wanted and _is_running(paths)):
        time.sleep(_LOOK_SECONDS)
        return
    for file in due:
        file.unlink(missing_ok=True)
    if wanted:
        # How it went is in the log and in `status`, as for any run.
        processes.run([*_PYTHON, "metadocs", "run", "--unattended"], timeout=_RUN_SECONDS)


def _catch_up(paths: Paths) -> None:
    from metadocs.recall import open_recall

    with try_lock(_lock(paths, "catch-up"), _LOCK_SECONDS) as won:
        if won:
            with open_recall(paths, settings.load(paths.config_file)) as recall:
                recall.checker.catch_up()


def _is_running(paths: Paths) -> bool:
    with try_lock(paths.run_lock, 0) as is_free:
        return not is_free


def _due_times(paths: Paths) -> dict[Path, float]:
    times = {}
    for file in paths.due_runs_dir.glob("[!.]*"):
        with suppress(FileNotFoundError):
            times[file] = file.stat().st_mtime
    return times


def _lock(paths: Paths, job: str) -> Path:
    return paths.hooks_dir / f"{job}.lock"


if __name__ == "__main__":
    try:
        {"wait": _wait, "catch-up": _catch_up}[sys.argv[1]](Paths.locate())
    except Exception as error:
        from metadocs.diagnostics.failures import report

        report(error, "A hook's background job")
