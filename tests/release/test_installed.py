"""What a release wired into agents and schedulers still runs, and can be taken out.

The hooks' and the server's answers are compared in `test_record.py`.
"""

import plistlib
import re
import shlex

import pytest

from tests.release.dated_world import DAY
from tests.release.story import ERROR, FACTS
from tests.release.survey import installed_hooks

pytestmark = pytest.mark.slow

PLIST = "Library/LaunchAgents/local.metadocs.run.plist"
UNITS = ".config/systemd/user"


def under_cron(world, _):
    [line] = re.findall(r"(?m)^# BEGIN metadocs.*\n(.*)", world.crontab.read_text())
    return line.split(" ", 5)[5], {}


def under_systemd(world, recording):
    recording.unpack(world, "systemd")
    unit = (world.home / UNITS / "metadocs.service").read_text()
    assignments = re.findall(r'(?m)^Environment="(\w+)=(.*)"$', unit)
    return shlex.split(re.search(r"(?m)^ExecStart=(.*)", unit)[1]), dict(assignments)


def under_launchd(world, recording):
    recording.unpack(world, "launchd")
    agent = plistlib.loads((world.home / PLIST).read_bytes())
    return agent["ProgramArguments"], agent["EnvironmentVariables"]


@pytest.mark.parametrize(
    ("job", "program", "told"),
    [
        (under_cron, None, None),
        (under_systemd, "systemctl", "disable"),
        (under_launchd, "launchctl", "bootout"),
    ],
    ids=["cron", "systemd", "launchd"],
)
def test_the_scheduled_job_runs_when_due_and_disable_removes_it(
    released, recording, job, program, told
):
    asked = program and released.stand_in(program)
    command, env = job(released, recording)
    # The release has had today's run.
    assert (released.as_installed(command, env), released.model.calls) == ("", [])
    released.set_clock(released.now + DAY)
    assert released.as_installed(command, env) == ""
    assert (released.state / "scheduler.log").read_text() == ""
    status = released.json("status")
    assert [status["last_run"][key] for key in ("scheduled", "ok")] == [True, True]
    assert any(FACTS["Payment terms"] in prompt for prompt in released.model.prompts)
    assert job.__name__ == f"under_{status['schedule']['scheduler']}"
    assert not [one for one in status["problems"] if one["code"].startswith(("run", "schedule"))]

    released.cli("disable")
    assert released.crontab.read_text() == recording.read("before")["crontab"]
    assert [*released.home.glob(f"{UNITS}/*"), *released.home.glob(PLIST)] == []
    assert not (released.state / "schedule.json").exists()
    assert not asked or told in asked.read_text()


def test_a_session_that_began_under_the_release_is_not_told_of_a_bug_twice(released):
    def answer(session):
        sent = {"session_id": session, "cwd": str(released.root / "code/billing"), "prompt": ERROR}
        launcher = released.state / "for-agents/metadocs"
        return released.as_installed([launcher, "hook", "prompt", "--agent", "claude"], sent=sent)

    assert answer("earlier") == ""
    assert ERROR in answer("another")


def agents_files(world):
    folders = (".claude", ".codex", ".cursor", ".gemini", ".config")
    files = [file for name in folders for file in (world.home / name).rglob("*")]
    return {
        str(file.relative_to(world.home)): file.read_text()
        for file in (world.home / ".claude.json", *files)
        if file.is_file() and file.suffix != ".jsonl"
    }


def test_remove_leaves_the_agents_files_as_they_were(released, recording):
    released.cli("install", "--remove")
    assert agents_files(released) == recording.read("before")["agents"]
    assert not (released.home / ".config/opencode/plugins").exists()
    assert not (released.state / "for-agents").exists()


def test_installing_again_doubles_no_hook_and_can_still_be_undone(released, recording):
    before = list(installed_hooks(released))
    released.cli("install")
    assert [one for one in installed_hooks(released) if one in before] == before
    released.cli("install", "--remove")
    assert agents_files(released) == recording.read("before")["agents"]


def test_the_block_of_preferences_is_kept_up(released, recording):
    file = released.home / ".codex/AGENTS.md"
    assert "British English" in file.read_text()
    released.cli("forget", released.ids()["British English"], "--reason", "wrong")
    assert file.read_text().startswith(recording.read("before")["agents"][".codex/AGENTS.md"])
    assert "British English" not in file.read_text()
