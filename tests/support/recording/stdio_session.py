"""Driving an agent's program over JSON-RPC on its standard streams, on a scratch machine."""

import json
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from tests.support.loopback_only import loopback_only
from tests.support.mock_openai import MockOpenAi

_PATIENCE_SECONDS = 180
_LONGEST_TEXT = 400


class ScratchMachine:
    """A home with one checkout, and an environment built from nothing."""

    def __init__(self, home, project, api):
        self.home, self.project, self.api = home, home / project, api
        self.env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "TZ": "UTC", "DO_NOT_TRACK": "1"}
        subprocess.run(["git", "init", "-qb", "main", self.project], env=self.env, check=True)

    def keep(self, file, target):
        """Copy a transcript, less this machine's paths and the program's long prompts."""
        lines = file.read_text().replace(str(self.home), "/home/dev").splitlines()
        target.parent.mkdir(parents=True, exist_ok=True)
        kept = (json.dumps(_trimmed(json.loads(line)), separators=(",", ":")) for line in lines)
        target.write_text("".join(f"{line}\n" for line in kept))


@contextmanager
def scratch_machine(project):
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        loopback_only(),
        MockOpenAi() as api,
    ):
        yield ScratchMachine(Path(home).resolve(), project, api)


class StdioPeer:
    """`answers` has, by method, the replies to the program's own requests, in order."""

    def __init__(self, process, framed):
        self._process, self._framed, self._ids = process, framed, count(1)
        self._unclaimed = []
        self.answers = {}

    def call(self, method, **params):
        self.send(id=(key := next(self._ids)), method=method, params=params)
        reply = self.wait_for(lambda one: one.get("id") == key and "method" not in one)
        assert "error" not in reply, reply
        return reply["result"]

    def wait_for(self, is_wanted):
        while not (found := next(filter(is_wanted, self._unclaimed), None)):
            message = self._receive()
            if "id" in message and "method" in message:
                self.send(id=message["id"], result=self.answers[message["method"]].pop(0))
            else:
                self._unclaimed.append(message)
        self._unclaimed.remove(found)
        return found

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        header = b"Content-Length: %d\r\n\r\n" % len(body)
        self._process.stdin.write(header + body if self._framed else body + b"\n")
        self._process.stdin.flush()

    def _receive(self):
        line = self._process.stdout.readline()
        assert line, "the program has ended"
        if self._framed:
            self._process.stdout.readline()
            line = self._process.stdout.read(int(line.partition(b":")[2]))
        return json.loads(line)


@contextmanager
def stdio_peer(machine, argv, framed=False):
    """`framed` messages have a Content-Length header. Others are one to a line."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(argv, env=machine.env, cwd=machine.project, **pipes) as process:
        watchdog = threading.Timer(_PATIENCE_SECONDS, process.kill)
        watchdog.start()
        try:
            yield StdioPeer(process, framed)
        finally:
            watchdog.cancel()
            process.terminate()


def _trimmed(value):
    if isinstance(value, dict):
        return {key: _trimmed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_trimmed(item) for item in value]
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return f"{value.lstrip().splitlines()[0][:40]} [cut]"
    return value
