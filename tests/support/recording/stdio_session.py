"""Driving an agent's program over JSON-RPC on its standard streams."""

import json
import subprocess
import threading
from contextlib import contextmanager
from itertools import count

_PATIENCE_SECONDS = 180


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
def stdio_peer(home, argv, framed=False):
    """`framed` messages have a Content-Length header. Others are one to a line."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(argv, env=home.env, cwd=home.shop, **pipes) as process:
        watchdog = threading.Timer(_PATIENCE_SECONDS, process.kill)
        watchdog.start()
        try:
            yield StdioPeer(process, framed)
        finally:
            watchdog.cancel()
            process.terminate()
