"""A scratch machine whose clock can be set, and whose metadocs may be a release's."""

import json
import shutil
import subprocess
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import httpx
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.support.mcp_client import Agent
from tests.support.page import Visitor
from tests.support.world import World

DAY = 86_400
# Long past, so that a test which escapes the set clock fails today and not some day.
FIRST_DAY = datetime(2025, 3, 3, 9, tzinfo=UTC).timestamp()
LAST_DAY = FIRST_DAY + 40 * DAY
OPENED = LAST_DAY + 8 * 3600
# The home repo stores it, so it cannot be a scratch path. `.gitconfig` leads it to `team.git`.
TEAM_REMOTE = "git@example.com:acme/memory.git"


class DatedWorld(World):
    def __init__(self, root, python):
        root.mkdir(exist_ok=True)
        super().__init__(root)
        self.python = str(python)
        self.crontab = self.fake_crontab()
        self.team = self.state / "teams/acme"
        self.remote = self.root / "team.git"
        (self.root / "clock").mkdir()
        shutil.copy(Path(__file__).with_name("clock.py"), self.root / "clock/sitecustomize.py")
        self.env |= {"PYTHONPATH": str(self.root / "clock"), "USER": "dev"}
        self.set_clock(OPENED)

    def set_clock(self, when):
        self._shift = when - time.time()
        (self.root / "clock/shift").write_text(str(self._shift))

    @property
    def now(self):
        return time.time() + self._shift

    def cli(self, *arguments, **options):
        """Only a process of its own gets the clock, and can be a release."""
        return self.process(*arguments, **options)

    def git(self, *arguments, at=None):
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{int(self.now)} +0000")
        argv = ["git", "-C", at or self.repo, *arguments]
        return subprocess.check_output(argv, env=self.env | dates, text=True).strip()

    def start(self, *arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        argv = [self.python, "-m", "metadocs", *map(str, arguments)]
        return subprocess.Popen(argv, **{"env": self.env, "cwd": self.home, **pipes, **options})

    def write(self, path, text):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text)

    def say(self, project, *exchanges, **options):
        """A new session, dated now."""
        session = self.session(project, **options)
        session.clock = datetime.fromtimestamp(self.now, UTC).replace(tzinfo=None)
        for exchange in exchanges:
            session.exchange(*([exchange] if isinstance(exchange, str) else exchange))
        return session

    def ids(self):
        return {entry["title"]: entry["id"] for entry in self.json("list")}

    def held(self):
        return {item["title"]: item for item in self.json("review")}

    def stand_in(self, name):
        """For a scheduler's own program. Returns the file of what it is asked."""
        asked = self.root / "tmp" / name
        self.program(name, f'echo "$@" >> "{asked}"')
        return asked

    def as_installed(self, argv, env=None, sent=None):
        """With no more of an environment than an agent or a scheduler gives."""
        done = subprocess.run(
            ["/bin/sh", "-c", argv] if isinstance(argv, str) else argv,
            env={"HOME": str(self.home), "PATH": str(self.bin)} if env is None else env,
            input=json.dumps(sent or {}),
            cwd=self.home,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    @contextmanager
    def agent(self, project="billing"):
        """Connected to the server that `install` gave to Claude Code."""
        wired = json.loads((self.home / ".claude.json").read_text())["mcpServers"]["metadocs"]
        # The client would fill in these from the real environment.
        env = dict.fromkeys(("LOGNAME", "SHELL", "TERM", "USER"), "")
        server = StdioServerParameters(
            command=wired["command"],
            args=wired["args"],
            env=env | {"HOME": str(self.home), "PATH": str(self.bin)},
            cwd=self.root / "code" / project,
        )
        with (
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(Client(server)) as client,
        ):
            yield portal, Agent(portal, client)

    @contextmanager
    def visitor(self):
        with self.start("ui", "--no-open") as server:
            try:
                address = server.stdout.readline().decode().strip()
                assert address, server.stderr.read()
                door = httpx.get(address, trust_env=False, verify=False, timeout=120)
                base = door.headers["location"].rstrip("/")
                visitor = Visitor(SimpleNamespace(address=address, port=door.url.port, base=base))
                with closing(visitor.http):
                    yield visitor
            finally:
                server.kill()
