"""One run that does a bit of everything, and ways to disturb it.

The run fetches and merges, commits a hand edit, distils for a private and a shared project,
holds an operation, and pushes to two remotes. Whatever disturbs it, the next run must end as an
undisturbed one does.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

import psutil

from metadocs.base import database
from tests.support.people import Machine, bare_remote
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    CHOICE,
    CHOICE_PROMPT,
    CHOICE_TITLE,
    fact,
    operation,
)
from tests.support.world import wait_until

_EXPERIMENT = "An experiment"
_GIT_WRITES = {"commit", "commit-tree", "update-index", "update-ref", "reset", "fetch", "push"}


class Scene:
    def __init__(self, root):
        self.root, self._snapshot = root / "scene", root / "snapshot"
        self.root.mkdir()
        machine = self.machine = Machine(self.root / "laptop", "Owner")
        self.remotes = [bare_remote(machine, name) for name in ("home.git", "crew.git")]
        machine.cli("init", self.remotes[0])
        machine.learn(CHOICE, said=CHOICE_PROMPT)
        machine.cli("remember", "The first of the team's", "--project", "api")
        machine.cli("share", self.remotes[1], "--projects", "api", "--yes")
        machine.cli("sync")
        other = Machine(self.root / "other", "Owner")
        other.cli("init", self.remotes[0])
        other.cli("remember", "From the other laptop", "--project", "shop")
        other.cli("remember", "Also for the team", "--project", "api")
        other.cli("sync")
        shutil.rmtree(other.root)
        self._set_work()
        _copy(self.root, self._snapshot)
        self.calls_before = len(machine.model.calls)
        machine.run()
        self.expected = self._outcome()
        assert [len(part) for part in self.expected] == [7, 1]
        self.reset()

    def _set_work(self):
        machine = self.machine
        (machine.repo / "shop/notes.md").write_text("## Typed by hand\n\nNot yet committed.\n")
        machine.session(machine.shop()).exchange("The export is empty", BUG_ANSWER)
        machine.session(machine.checkout("api")).exchange("a fact of the api")
        retire = operation(f"RETIRE HANDLE({CHOICE_TITLE})", "The export is empty", reason="Gone.")
        unfounded = operation("ADD user", "never said at all", title="Held", where="Nowhere.")
        personal = operation("ADD user", "a fact of the api", title="Tickets", where="The tracker.")
        self.rules = [
            {"when": "of the api", "reply": fact(1, "a fact of the api") + personal},
            {"reply": BUG + retire + unfounded},
        ]
        machine.model.follow(*self.rules)

    def reset(self):
        shutil.rmtree(self.root)
        _copy(self._snapshot, self.root)

    def start(self, *arguments, prepare=lambda: None):
        """The command in a child of this process, which spares it the imports."""
        if pid := os.fork():
            return pid
        code = 70
        try:
            prepare()
            code = self.machine.cli(*arguments, code=None).returncode
        except OSError:
            code = 1
        finally:
            os._exit(code)

    def run_until_step(self, step):
        """Whether the run got as far as that step, and was killed just before it."""
        return wait(self.start("run", prepare=lambda: _die_before(step))) == -signal.SIGKILL

    def run_for(self, seconds, with_children, clock_shift=0):
        """Whether the run lasted that long, and was killed. Its gits may die with it."""
        pid = self.start("run", prepare=lambda: self._move_clock(clock_shift))
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if os.waitpid(pid, os.WNOHANG)[0]:
                return False
            time.sleep(min(left, 0.01))
        os.kill(pid, signal.SIGSTOP)
        for child in psutil.Process(pid).children() if with_children else ():
            with suppress(psutil.NoSuchProcess):
                if child.name() == "git":
                    child.kill()
        os.kill(pid, signal.SIGKILL)
        return wait(pid) == -signal.SIGKILL

    def _move_clock(self, shift):
        """For a child. Files keep the kernel's time."""
        if not shift:
            return
        now, now_ns = time.time, time.time_ns
        time.time, time.time_ns = lambda: now() + shift, lambda: now_ns() + shift * 10**9

        class Shifted(datetime):
            @classmethod
            def now(cls, tz=None):
                return cls.fromtimestamp(time.time(), tz)

        for name, module in sys.modules.items():
            if name.startswith("metadocs.") and vars(module).get("datetime") is datetime:
                module.datetime = Shifted
        moment = f"{int(time.time())} +0000"
        self.machine.env |= {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}

    def let_gits_end(self):
        """Those that outlived a killed run."""
        wait_until(lambda: str(self.root) not in _processes("args"))

    def back_up(self, clone):
        self.let_gits_end()
        shutil.rmtree(backup := self.root / "backup", ignore_errors=True)
        _copy(clone, backup)

    def restore(self, clone):
        self.let_gits_end()
        shutil.rmtree(clone)
        _copy(self.root / "backup", clone)

    @contextmanager
    def on_another_branch(self, clone):
        """With a commit of the person's, which must get no other and reach no remote."""
        machine = self.machine
        self.let_gits_end()
        # As a person does when git names a lock that a killed git has left.
        for lock in list((clone / ".git").rglob("*.lock")):
            lock.unlink()
        machine.git("switch", "-qc", "side", at=clone)
        (clone / "scratch.txt").write_text("Not for the memory.\n")
        machine.git("add", "scratch.txt", at=clone)
        machine.git("commit", "-qm", _EXPERIMENT, "scratch.txt", at=clone)
        yield
        self.let_gits_end()
        assert machine.git("log", "-1", "--format=%s", "side", at=clone) == _EXPERIMENT
        machine.git("switch", "-q", "main", at=clone)
        machine.git("branch", "-qD", "side", at=clone)

    def recover(self, also=()):
        """Run again, and check the result. Returns how many model calls were made twice."""
        machine = self.machine
        machine.run()
        entries, held = self._outcome()
        found, wanted = [one for one in entries if one[2] not in also], self.expected[0]
        assert found == wanted, f"These entries differ: {set(found) ^ set(wanted)}"
        assert held == self.expected[1], f"Held: {held}, and not {self.expected[1]}"
        assert len(entries) == len(self.expected[0]) + len(also)
        status = machine.json("status")
        left = (status["problems"], status["pending_sessions"], status["parked"])
        assert left == ([], 0, 0), left
        for clone, remote in zip((machine.repo, machine.team), self.remotes, strict=True):
            assert machine.git("status", "--porcelain", at=clone) == ""
            assert machine.git("rev-parse", "HEAD", at=clone) == machine.git(
                "rev-parse", "main", at=remote
            )
            history = machine.git("log", "-p", at=clone)
            assert "forgotten" not in history
            assert _EXPERIMENT not in history
            for repo in (clone, remote):
                machine.git("fsck", "--strict", at=repo)
        self.let_gits_end()
        return len(machine.model.calls) - self.calls_before - 2

    def _outcome(self):
        shown = ("repo", "file", "title", "body", "hand_edited", "receipts")
        entries = sorted(tuple(str(one[key]) for key in shown) for one in self.machine.json("list"))
        return entries, [one["title"] for one in self.machine.json("review")]


def wait(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _die_before(step):
    """A step is a lasting effect: a database write, a file's replacement or removal, or a git."""

    def count():
        nonlocal step
        step -= 1
        if step == 0:
            os.kill(os.getpid(), signal.SIGKILL)

    def execute(self, sql, parameters=(), real=database.Database.execute):
        only_looks = sql.split()[0] in ("SELECT", "PRAGMA", "BEGIN")
        if sql == "COMMIT" or not (self._connection.in_transaction or only_looks):
            count()
        return real(self, sql, parameters)

    def audit(event, details):
        writes = event == "subprocess.Popen" and _GIT_WRITES & set(details[1])
        if writes or (event in ("os.rename", "os.remove") and os.path.lexists(details[0])):
            count()

    database.Database.execute = execute
    sys.addaudithook(audit)


def _processes(columns):
    argv = ["/bin/ps", "-axww", "-o", columns]
    return subprocess.run(argv, capture_output=True, text=True, errors="replace").stdout


def _copy(source, target):
    subprocess.run(["/bin/cp", "-a", source, target], check=True)


def fill_the_disk(folder, rooms):
    """For a private mount namespace: each run has only so many kilobytes free."""
    subprocess.run(["/bin/mount", "-t", "tmpfs", "-o", "size=24m", "none", folder], check=True)
    scene, filler = Scene(folder), folder / "filler"
    failed = 0
    for kilobytes in rooms:
        filler.write_bytes(bytes(max(shutil.disk_usage(folder).free - 1024 * kilobytes, 0)))
        done = scene.machine.start("run")
        said = b"".join(done.communicate()).decode()
        assert done.returncode in (0, 1), said
        assert "Traceback" not in said, said
        assert "has a bug" not in said, said
        failed += done.returncode
        filler.unlink()
        scene.machine.model.follow(*scene.rules)
        scene.recover()
        scene.reset()
    return failed


if __name__ == "__main__":
    print(fill_the_disk(Path(sys.argv[1]), [int(room) for room in sys.argv[2:]]))
