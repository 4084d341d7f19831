"""A scratch machine: a home, a PATH of chosen programs, and ways to run metadocs on it."""

import json
import logging
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from click.testing import CliRunner

from metadocs import config
from metadocs.cli import cli, context
from metadocs.writing.create import create_repo
from tests.support.needs import system_program
from tests.support.transcripts import Transcript

CHECKOUT = Path(__file__).parents[2]
_TOOLS = {name: system_program(name) for name in ("git", "sh", "cat", "sleep", "rm")}


class FakeModel:
    def __init__(self, world):
        self.folder = world.root / "model"
        self.folder.mkdir()
        script = Path(__file__).with_name("fake_model.py")
        self._command = shlex.join([sys.executable, "-IS", str(script), str(self.folder)])
        self._world = world
        self.program = world.program("fake-model", f'exec {self._command} "$@"')
        self.follow()

    def pose_as_claude(self):
        self._world.program("claude", f'exec {self._command} "$@"')

    def follow(self, *rules):
        (self.folder / "rules.json").write_text(json.dumps(rules))

    def replies(self, *operations):
        self.follow({"reply": "".join(operations)})

    @property
    def calls(self):
        log = self.folder / "calls.jsonl"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        # A full disk can cut a record short, and the next then shares its line.
        return [json.loads(line[line.rindex('{"prompt": ') :]) for line in lines]

    @property
    def prompts(self):
        """Without the instructions."""
        return [call["prompt"][call["prompt"].index("Project: ") :] for call in self.calls]

    def hanging_processes(self):
        wait_until((self.folder / "pids").exists)
        return [int(pid) for pid in (self.folder / "pids").read_text().split()]


class World:
    def __init__(self, root):
        self.root = root.resolve()
        self.home = self.root / "home dir"
        self.state = self.home / "state"
        self.repo = self.home / "memory"
        self.bin = self.root / "bin"
        for folder in (self.home, self.bin, self.root / "tmp"):
            folder.mkdir()
        for name, path in _TOOLS.items():
            (self.bin / name).symlink_to(path)
        self.env = {
            "HOME": str(self.home),
            "METADOCS_HOME": str(self.state),
            "PATH": str(self.bin),
            "TMPDIR": str(self.root / "tmp"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "TZ": "UTC",
        }
        self.model = FakeModel(self)

    def set_up(self, **settings):
        create_repo(self.repo)
        self.configure(repo=str(self.repo), **settings)

    def configure(self, **settings):
        dotted = {key.replace("__", "."): value for key, value in settings.items()}
        config.save(self.state / "config.toml", dotted)

    def program(self, name, script, folder=None):
        path = (folder or self.bin) / name
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    def fake_crontab(self, text=""):
        """The person's own must never be touched, so this one is a file. None is no crontab yet."""
        file = self.root / "crontab"
        if text is not None:
            file.write_text(text)
        listing = f'cat "{file}" 2>/dev/null || {{ echo "no crontab for you" >&2; exit 1; }}'
        self.program("crontab", f'if [ "$1" = -l ]; then {listing}; else cat > "{file}"; fi')
        return file

    def hook(self, name, script):
        return self.program(name, script, self.repo / ".git/hooks")

    def start(self, *arguments, python=("-m", "metadocs"), **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        argv = [sys.executable, *python, *map(str, arguments)]
        return subprocess.Popen(argv, env=self.env, **{"cwd": self.home, **pipes, **options})

    def cli(self, *arguments, code=0, stdin=b"", cwd=None):
        """In this process, which spares the command its start-up."""
        # The environment belongs to every thread, and a hook writes past `sys.stdout`.
        if arguments[:1] == ("hook",) or threading.current_thread() is not threading.main_thread():
            return self.process(*arguments, code=code, stdin=stdin, cwd=cwd or self.home)
        with self.in_use(cwd):
            done = CliRunner().invoke(
                cli, [*map(str, arguments)], stdin, catch_exceptions=False, prog_name="metadocs"
            )
        return self._checked(arguments, code, done.exit_code, done.stdout_bytes, done.stderr_bytes)

    def process(self, *arguments, code=0, stdin=b"", **options):
        """As `cli`, but as a process of its own."""
        process = self.start(*arguments, **options)
        out, err = process.communicate(stdin, timeout=300)
        return self._checked(arguments, code, process.returncode, out, err)

    def patient_hook(self, event, sent, *python_options):
        """A hook's process that no deadline cuts short."""
        python = ("-P", *python_options, Path(__file__).with_name("patient_hook.py"))
        return self.process("hook", event, stdin=json.dumps(sent).encode(), python=python)

    def _checked(self, arguments, expected, code, *printed):
        out, err = (stream.decode(errors="surrogateescape") for stream in printed)
        assert "Traceback" not in err
        assert "has a bug" not in err, (self.state / "logs/metadocs.log").read_text()
        assert expected in (None, code), out + err
        return subprocess.CompletedProcess(arguments, code, out, err)

    @contextmanager
    def in_use(self, cwd=None):
        """Make this process what a new one on this machine would be."""
        env, folder, umask = dict(os.environ), os.getcwd(), os.umask(0o077)
        _become(self.env, cwd or self.home)
        try:
            yield
        finally:
            _become(env, folder)
            os.umask(umask)

    def json(self, *arguments, code=0):
        return json.loads(self.cli(*arguments, "--json", code=code).stdout)

    def run(self, *arguments, code=0):
        return self.json("run", *arguments, code=code)

    def titles(self):
        return [entry["title"] for entry in self.json("list")]

    def problems(self):
        return {problem["code"]: problem["message"] for problem in self.json("status")["problems"]}

    def dialogue(self, transcript):
        return [turn["text"] for turn in self.json("sessions", transcript.id)["dialogue"]]

    def git(self, *arguments, at=None):
        person = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"]
        argv = ["git", "-C", str(at or self.repo), *person, *map(str, arguments)]
        done = subprocess.run(argv, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def checkout(self, name="shop", remote=None):
        folder = self.root / "code" / name
        if not (folder / ".git").exists():
            folder.mkdir(parents=True, exist_ok=True)
            self.git("init", "-q", at=folder)
            self.git("commit", "-q", "--allow-empty", "-m", f"Start {name} {remote}", at=folder)
        if remote:
            self.git("remote", "add", "origin", remote, at=folder)
        return folder

    def session(self, project="shop", **options):
        cwd = project if isinstance(project, Path) else self.checkout(project)
        return Transcript(self.home / ".claude/projects/any", cwd, **options)

    def forget_local_state(self):
        for file in self.state.glob("*.db*"):
            file.unlink()
        shutil.rmtree(self.repo / ".git/metadocs")

    def everything_written(self):
        """The bytes of our own files, of every git object, and of every prompt."""
        files = [*self.state.rglob("*"), *self.repo.rglob("*")]
        objects = subprocess.check_output(
            ["git", "-C", self.repo, "cat-file", "--batch-all-objects", "--batch"], env=self.env
        )
        stored = b"".join(file.read_bytes() for file in files if file.is_file())
        return stored + objects + "".join(self.model.prompts).encode()


def wait_until(condition, seconds=30, every=0.02):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(every)
    return found


def is_alive(pid):
    state = subprocess.run(["/bin/ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def _become(env, folder):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(folder)
    time.tzset()
    tempfile.tempdir = None
    context.scanner.cache_clear()
    logger = logging.getLogger("metadocs")
    for handler in [one for one in logger.handlers if not isinstance(one, logging.NullHandler)]:
        logger.removeHandler(handler)
        handler.close()
