"""The real systemd verifier and the real cron daemon."""

import os
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from metadocs.base.paths import Paths
from metadocs.scanner import Scanner
from metadocs.schedule.job import freeze
from metadocs.schedule.systemd import units_for
from tests.support.needs import needs, system_program
from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, BUG_TITLE
from tests.support.world import wait_until

pytestmark = pytest.mark.slow

ANALYZE = system_program("systemd-analyze")
CRON, CRONTAB, UNSHARE, MOUNT = map(system_program, ("cron", "crontab", "unshare", "mount"))


def can_hide_the_machines_crontabs():
    if not (CRON and UNSHARE and os.geteuid() == 0):
        return False
    return subprocess.run([UNSHARE, "--mount", "true"], capture_output=True).returncode == 0


@needs(ANALYZE, "systemd-analyze is not installed")
@pytest.mark.parametrize("folder", ["my tools 100%", 'o\'brien "$HOME" \\'])
def test_the_systemd_units_verify(world, folder):
    python = world.program("python", "", world.root / folder)
    os.environ["PATH"] += f":{python.parent}"
    job = freeze(Paths.at(world.state), "03:30", Scanner())
    units = units_for(replace(job, argv=(str(python), *job.argv[1:])))
    for name, text in units.items():
        (world.root / name).write_text(text)
    verdict = subprocess.run(
        [
            ANALYZE,
            "--user",
            "--recursive-errors=no",
            "verify",
            *(world.root / name for name in units),
        ],
        env=world.env | {"XDG_RUNTIME_DIR": world.env["TMPDIR"]},
        capture_output=True,
        text=True,
    )
    assert (verdict.returncode, verdict.stdout + verdict.stderr) == (0, "")


@pytest.mark.skipif(
    not can_hide_the_machines_crontabs(), reason="needs Debian's cron, root and a mount namespace"
)
def test_a_real_cron_fires_the_job(world):
    world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(BUG)
    soon = datetime.now(UTC) + timedelta(seconds=70)
    world.configure(daily_at=f"{soon:%H:%M}")
    (world.bin / "crontab").symlink_to(CRONTAB)
    world.env["PATH"] += ":/100% odd"
    script = f"""
        set -e
        for dir in /var/spool/cron/crontabs /etc/cron.d /run; do {MOUNT} -t tmpfs none $dir; done
        {MOUNT} --bind /dev/null /etc/crontab
        "$0" -m metadocs enable
        exec {CRON} -f
    """
    argv = [UNSHARE, "--mount", "/bin/sh", "-c", script, sys.executable]
    with subprocess.Popen(argv, env=world.env) as cron:
        try:
            log = world.state / "logs/metadocs.log"
            wait_until(lambda: log.exists() and "Run finished" in log.read_text(), seconds=150)
        finally:
            cron.kill()
    assert world.titles() == [BUG_TITLE]
    assert world.json("status")["last_run"]["scheduled"]
