"""Proving the job from inside the scheduler, whose logins and permissions are not the shell's.

It makes no model call.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

from metadocs import config as settings
from metadocs.base.errors import (
    Problem,
    collect_failures,
    decode_problems,
    encode_problems,
)
from metadocs.base.files import write_atomically
from metadocs.base.paths import Paths
from metadocs.engines import engine_for
from metadocs.schedule import protected_folders, providers
from metadocs.schedule.job import ScheduledJob
from metadocs.schedule.manager import Scheduler

_LOGIN_REMEDY = (
    "If `metadocs doctor` finds the login, only the scheduler cannot reach it. Keep the token of "
    "`claude setup-token` in a password store, and set `api_key_command` to a command that "
    "prints it."
)


def try_job(scheduler: Scheduler, job: ScheduledJob) -> list[Problem]:
    """What would stop a scheduled run."""
    findings = job.paths.data_dir / f"trial-{os.getpid()}.json"
    trial = replace(job, argv=(job.argv[0], "-P", "-m", __name__, str(findings)))
    failures: list[Problem] = []
    try:
        with collect_failures(failures):
            scheduler.run_once(trial, findings.exists)
        if findings.exists():
            return decode_problems(findings.read_text())
    finally:
        findings.unlink(missing_ok=True)
    # A failed command is quoted whole, with all of the job's environment.
    cause = failures[0].message.rpartition("` failed: ")[2] if failures else "it gave no answer."
    return [
        Problem(
            "schedule_unproven",
            f"The job could not be tried under {scheduler.name}: {cause}",
            f"Read {job.paths.scheduler_log}, and `metadocs status` after the first run.",
        )
    ]


def _look(paths: Paths) -> list[Problem]:
    problems: list[Problem] = []
    with collect_failures(problems):
        config = settings.load(paths.config_file)
        with collect_failures(problems):
            problems += protected_folders.denied(paths, config)
        engine = engine_for(config)
        providers.require_recorded(paths, config, engine)
        engine.examine()
    return [_as_scheduled(problem) for problem in problems]


def _as_scheduled(problem: Problem) -> Problem:
    lacks_login = problem.code == "engine_logged_out" and "`claude`" in problem.message
    remedy = f"{problem.remedy} {_LOGIN_REMEDY}" if lacks_login else problem.remedy
    return Problem(problem.code, f"A scheduled run would fail. {problem.message}", remedy)


if __name__ == "__main__":
    write_atomically(Path(sys.argv[1]), encode_problems(_look(Paths.locate())).encode())
