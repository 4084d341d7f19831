import json
import plistlib
import sqlite3
import subprocess
from contextlib import closing

import pytest

from metadocs.base.paths import Paths
from metadocs.diagnostics.logs import MAX_BYTES
from metadocs.scanner import Scanner
from metadocs.schedule.job import freeze
from metadocs.schedule.launchd import Launchd
from tests.schedule.firing import fire, linux_only
from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, BUG_TITLE, made_up_token

THEIRS = b"MAILTO=me\n# caf\xe9\n0  0 * * *\t/bin/backup   \n"


def pass_days(world, days):
    with closing(sqlite3.connect(world.state / "index.db")) as db, db:
        db.execute("UPDATE runs SET started = started - ?", [days * 86_400])
    file = world.state / "schedule.json"
    schedule = json.loads(file.read_text())
    file.write_text(json.dumps(schedule | {"enabled_at": schedule["enabled_at"] - days * 86_400}))


@linux_only
def test_enabling_twice_and_disabling_leaves_other_lines_as_they_are(world, crontab):
    crontab.write_bytes(THEIRS)
    world.cli("enable")
    crontab.write_bytes(crontab.read_bytes() + b"@reboot later\n")
    world.cli("enable")
    assert crontab.read_bytes().count(b"run --scheduled") == 1
    world.cli("disable")
    assert crontab.read_bytes() == THEIRS + b"@reboot later\n"
    assert world.json("status")["schedule"] is None
    assert "No run was scheduled" in world.cli("disable").stdout


@linux_only
def test_a_crontab_that_is_unreadable_or_unclear_is_left_alone(world, crontab):
    crontab.write_bytes(unclear := b"# BEGIN metadocs\n" + THEIRS)
    assert "left alone" in world.cli("enable", code=1).stderr
    world.program("crontab", f'[ "$1" = -l ] && {{ echo denied >&2; exit 1; }}; cat > "{crontab}"')
    assert "denied" in world.cli("enable", code=1).stderr
    assert crontab.read_bytes() == unclear


@linux_only
@pytest.mark.parametrize("more_path", ["/odd 100% 'folder'", "/long" * 300])
def test_the_frozen_job_runs_and_a_missed_run_happens_once(claude_world, crontab, more_path):
    world = claude_world
    world.configure(engine="claude")
    world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    world.env["CLAUDE_CONFIG_DIR"] = str((world.home / ".claude").rename(world.home / "my agent"))
    world.env["PATH"] += f":{more_path}"
    world.model.replies(BUG)
    world.cli("enable")
    assert max(map(len, crontab.read_bytes().splitlines())) < 1000

    assert (fire(crontab), world.titles()) == (0, [BUG_TITLE])
    assert world.model.calls[0]["env"]["PATH"] == world.env["PATH"]
    assert world.model.calls[0]["env"]["USER"]
    pass_days(world, 3)
    assert "run_overdue" in world.problems()
    fire(crontab)
    made_up = world.json("status")
    fire(crontab)
    assert world.json("status") == made_up
    assert made_up["problems"] == []
    assert made_up["last_run"]["started"] < made_up["schedule"]["next_run"]
    assert (world.state / "scheduler.log").read_text() == ""
    with closing(sqlite3.connect(world.state / "index.db")) as db:
        assert db.execute("SELECT count(*) FROM runs").fetchone() == (2,)


@linux_only
def test_no_secret_is_frozen(world, crontab):
    token = made_up_token()
    world.env |= dict.fromkeys(("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "OTHER"), token)
    world.env["HTTPS_PROXY"] = f"http://me:{token}@proxy.example:3128"
    assert "HTTPS_PROXY, ANTHROPIC_API_KEY, CLAUDE_CODE_OAUTH_TOKEN" in world.cli("enable").stderr
    assert token.encode() not in crontab.read_bytes() + world.everything_written()


@linux_only
def test_status_notices_a_schedule_that_is_out_of_date(world, crontab):
    world.cli("enable")
    assert "metadocs enable" in world.cli("config", "daily_at", "12:00").stderr
    assert "12:00" in world.problems()["schedule_stale"]
    crontab.unlink()
    assert "no longer installed" in world.problems()["schedule_stale"]


@linux_only
def test_with_no_scheduler_the_error_names_the_way_out(world):
    assert "Install cron" in world.cli("enable", code=1).stderr


@linux_only
def test_systemd_is_preferred_and_takes_over_from_cron(world, crontab):
    world.cli("enable")
    world.program("systemctl", f'echo "$@" >> "{world.root}/asked"')
    world.cli("enable")
    timer = world.home / ".config/systemd/user/metadocs.timer"
    assert "OnCalendar=*-*-* 03:30:00\nPersistent=true" in timer.read_text()
    assert "OnStartupSec=" in timer.read_text()
    assert crontab.read_text() == ""
    world.cli("disable")
    asked = (world.root / "asked").read_text()
    assert asked.index("enable --now metadocs.timer") < asked.index("disable --now metadocs.timer")
    assert not list(timer.parent.iterdir())


def test_the_launchd_agent(world):
    world.program("launchctl", f'[ $1 != print ] && echo "$1" >> "{world.root}/asked"')
    job = freeze(Paths.at(world.state), "07:05", Scanner())
    [written] = Launchd().install(job)
    with open(written, "rb") as file:
        agent = plistlib.load(file)
    assert (agent["StartCalendarInterval"], agent["RunAtLoad"]) == ({"Hour": 7, "Minute": 5}, True)
    subprocess.run(agent["ProgramArguments"], env=agent["EnvironmentVariables"], check=True)
    assert world.json("status")["last_run"]["scheduled"]
    assert Launchd().remove() == [written]
    assert (world.root / "asked").read_text().split() == [
        "bootout",
        "enable",
        "bootstrap",
        "bootout",
    ]


def test_logs_rotate(world):
    (world.state / "logs").mkdir()
    logs = [world.state / "logs/metadocs.log", world.state / "scheduler.log"]
    for log in logs:
        log.write_bytes(b"x" * (MAX_BYTES + 1))
    world.cli("run", "--scheduled")
    for log in logs:
        assert log.stat().st_size < 1000 < log.with_suffix(".log.1").stat().st_size
