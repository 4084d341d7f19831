"""What `enable` proves from inside the scheduler, and enabling under launchd."""

import os
import shlex
import sys
from pathlib import Path

import pytest

from metadocs import config
from metadocs.base.paths import Paths
from metadocs.schedule import protected_folders
from metadocs.schedule.launchd import Launchd
from tests.schedule.firing import linux_only


@pytest.fixture
def launchd(claude_world, monkeypatch):
    """The folder of its jobs."""
    jobs = claude_world.root / "launchd"
    jobs.mkdir()
    script = Path(__file__).with_name("fake_launchctl.py")
    command = shlex.join([sys.executable, "-IS", str(script), str(jobs)])
    claude_world.program("launchctl", f'exec {command} "$@"')
    monkeypatch.setattr(Launchd, "is_available", lambda _: True)
    return jobs


@pytest.mark.slow
def test_enabling_twice_leaves_the_job_loaded(claude_world, launchd):
    for _ in range(2):
        printed = claude_world.cli("enable")
        assert ("it works" in printed.stdout, printed.stderr) == (True, "")
    assert (launchd / "local.metadocs.run").read_text() == "loaded"
    assert (launchd / "local.metadocs.trial").read_text() == "leaving"
    assert (list(claude_world.state.glob("*trial*")), claude_world.model.calls) == ([], [])


@pytest.mark.slow
def test_a_login_that_only_the_terminal_has_is_found_out(claude_world, launchd):
    claude_world.program(
        "claude", '[ -z "$XPC_SERVICE_NAME" ] || [ -n "$CLAUDE_CODE_OAUTH_TOKEN" ]'
    )
    claude_world.cli("doctor")
    assert "claude setup-token" in claude_world.cli("enable").stderr
    claude_world.configure(api_key_command="sh -c 'echo sk-ant-oat'")
    assert "it works" in claude_world.cli("enable").stdout


def test_a_checkout_in_a_protected_folder_is_warned_of(claude_world, launchd):
    folder = claude_world.home / "Documents/shop"
    folder.parent.mkdir()
    claude_world.session(claude_world.checkout().rename(folder)).exchange("hello")
    claude_world.cli("index")
    warning = claude_world.cli("enable").stderr
    assert f"out of {folder.parent}, " in warning
    assert "Full Disk Access" in warning


def test_a_folder_that_is_denied_is_named(world, monkeypatch):
    def listdir(folder):
        raise PermissionError(1, "Operation not permitted", folder)

    paths = Paths.at(world.state)
    settings = config.load(paths.config_file)
    assert protected_folders.denied(paths, settings) == []
    with monkeypatch.context() as patched:
        patched.setattr(os, "listdir", listdir)
        [problem] = protected_folders.denied(paths, settings)
    assert str(world.repo) in problem.message


@linux_only
def test_under_systemd_the_trial_is_a_unit_with_the_frozen_environment(world):
    world.program("systemctl", "")
    assert "could not be tried under systemd" in world.cli("enable").stderr
    world.program(
        "systemd-run",
        """for word; do
            shift
            case $word in
                --setenv=*) set -- "$@" "${word#--setenv=}";;
                --*) ;;
                *) set -- "$@" "$word";;
            esac
        done
        exec /usr/bin/env -i "$@" """,
    )
    world.env["MY_KEY"] = "in-the-shell-only"
    assert "it works" in world.cli("enable").stdout
    world.model.pose_as_claude()
    world.configure(engine="claude", api_key_env="MY_KEY")
    assert "would fail. There is no API key" in world.cli("enable").stderr
