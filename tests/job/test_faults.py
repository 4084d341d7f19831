"""Whatever disturbs a run, the next one ends as an undisturbed one does."""

import random
import signal
import subprocess
import sys

import pytest

from tests.support.faults import Scene, wait
from tests.support.needs import system_program
from tests.support.world import CHECKOUT, is_alive, wait_until

pytestmark = pytest.mark.slow

SHARES = 4
PRIVATE_MOUNTS = [system_program("unshare") or "/bin/false", "--map-root-user", "--mount"]


@pytest.fixture
def scene(bare_world):
    return Scene(bare_world.root)


@pytest.mark.parametrize("share", range(SHARES))
def test_a_kill_at_every_step(scene, share):
    scene.machine.configure(parallel_calls=1)
    repeated_calls, step = 0, share + 1
    while scene.run_until_step(step):
        repeated_calls += scene.recover()
        scene.reset()
        scene.machine.configure(parallel_calls=1)
        step += SHARES
    assert step > 50
    # The one step that can cost a call is the saving of its reply, and there are two replies.
    assert repeated_calls <= 2


@pytest.mark.parametrize("hook", ["pre-commit", "reference-transaction", "post-commit", "pre-push"])
def test_a_kill_that_takes_git_with_it(scene, hook):
    pid_file = scene.root / "pid"
    scene.machine.hook(hook, f'rm "$0"; kill -9 $(cat "{pid_file}") $PPID')
    pid = scene.start("run", prepare=lambda: wait_until(pid_file.exists))
    pid_file.with_suffix(".new").write_text(str(pid))
    pid_file.with_suffix(".new").rename(pid_file)
    assert wait(pid) == -signal.SIGKILL
    assert "run_interrupted" in scene.machine.problems()
    scene.recover()


def test_a_full_disk(bare_world):
    if subprocess.run([*PRIVATE_MOUNTS, "/bin/true"], capture_output=True).returncode:
        pytest.skip("no private mount namespace can be made")
    rooms = [0, *random.Random(1).sample(range(20, 600, 4), 5)]
    driver = [
        sys.executable,
        "-m",
        "tests.support.faults",
        bare_world.root / "tmp",
        *map(str, rooms),
    ]
    done = subprocess.run([*PRIVATE_MOUNTS, *driver], cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) >= 3


def test_stale_git_locks(scene):
    for clone in (scene.machine.repo, scene.machine.team):
        for lock in ("index.lock", "refs/heads/main.lock", "refs/remotes/origin/main.lock"):
            (clone / ".git" / lock).touch()
    scene.recover()


def test_a_commit_hook_that_fails(scene):
    machine = scene.machine
    hook = machine.program(
        "pre-commit", "echo 'the hook says no' >&2; exit 1", machine.team / ".git/hooks"
    )
    for _ in range(2):
        machine.run(code=1)
    assert "the hook says no" in machine.problems()["commit_failed"]
    assert machine.git("status", "--porcelain", at=machine.team) == ""
    hook.unlink()
    assert scene.recover() == 0


@pytest.mark.parametrize("ending", ["timeout", "kill"])
def test_an_engine_that_hangs(scene, ending):
    machine = scene.machine
    machine.configure(timeout=2 if ending == "timeout" else 600, parallel_calls=1)
    machine.model.follow({"hang": True})
    with machine.start("run") as run:
        engine = machine.model.hanging_processes()
        if ending == "kill":
            run.kill()
        run.communicate()
    assert run.returncode == (1 if ending == "timeout" else -signal.SIGKILL)
    wait_until(lambda: not any(map(is_alive, engine)))
    machine.configure(timeout=600)
    machine.model.follow(*scene.rules)
    scene.recover()


def test_several_writers_at_once(scene):
    notes = {"Said meanwhile": "shop", "Told the team meanwhile": "api"}
    commands = [["run"], ["run"], ["sync"]]
    commands += [["remember", text, "--project", project] for text, project in notes.items()]
    assert [wait(pid) for pid in [scene.start(*command) for command in commands]] == [0] * 5
    assert scene.recover(also=notes) == 0
