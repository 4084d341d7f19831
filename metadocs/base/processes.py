"""The one place that starts other programs. `index` and `hooks` start more processes of our own."""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

_CHUNK = 1 << 16
# Reads a process group's id, then kills that group unless a second line follows. If we are
# killed the pipe closes, so even `kill -9` leaves no engine running.
_WATCHDOG = 'read group || exit; read finished || kill -s KILL -- "-$group"'


class TimedOut(Exception):
    pass


class TooMuchOutput(Exception):
    pass


class Finished(NamedTuple):
    code: int
    stdout: bytes
    stderr: bytes

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def complaint(self) -> str:
        """The program's last words, for an error message."""
        said = (self.stderr.strip() or self.stdout.strip()).decode(errors="replace")
        lines = [line.strip() for line in said.splitlines() if line.strip()]
        return " ".join(lines[-6:]) or f"exit status {self.code}"


def run(
    argv: Sequence[str],
    *,
    timeout: float,
    stdin: bytes = b"",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    contained: bool = False,
    max_output: int | None = None,
) -> Finished:
    """Run a program with no terminal, and kill its whole process group if it overruns.

    The group of a `contained` program also dies when the program exits, and when we do.
    """
    with ExitStack() as stack:
        watch = stack.enter_context(_watchdog()) if contained else None
        pipe = subprocess.PIPE
        process = stack.enter_context(
            subprocess.Popen(
                argv, stdin=pipe, stdout=pipe, stderr=pipe, cwd=cwd, env=env, start_new_session=True
            )
        )
        try:
            if watch:
                watch(process.pid)
            stdout, stderr = _converse(process, stdin, time.monotonic() + timeout, max_output)
        except BaseException:
            _stop_group(process)
            raise
        if contained:
            _signal_group(process, signal.SIGKILL)
        return Finished(process.returncode, stdout, stderr)


@contextmanager
def conversation(
    argv: Sequence[str], env: Mapping[str, str], timeout: float, check: Callable[[Finished], None]
) -> Iterator["subprocess.Popen[bytes]"]:
    """A program that answers on its pipes until the block ends. `check` is told how it ended."""
    deadline, pipe = time.monotonic() + timeout, subprocess.PIPE
    with subprocess.Popen(
        argv, stdin=pipe, stdout=pipe, stderr=pipe, env=env, start_new_session=True
    ) as process:
        # Its death ends any read that is waiting for it.
        timer = threading.Timer(timeout, _signal_group, (process, signal.SIGKILL))
        timer.start()
        try:
            yield process
        finally:
            stdout, stderr = process.communicate()
            timer.cancel()
            if time.monotonic() > deadline:
                raise TimedOut
            check(Finished(process.returncode, stdout, stderr))


@contextmanager
def _watchdog() -> Iterator[Callable[[int], object]]:
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={},
        start_new_session=True,
    ) as dog:
        assert dog.stdin
        descriptor = dog.stdin.fileno()
        try:
            yield lambda group: os.write(descriptor, b"%d\n" % group)
        finally:
            dog.kill()


def _converse(
    process: "subprocess.Popen[bytes]", stdin: bytes, deadline: float, max_output: int | None
) -> tuple[bytes, bytes]:
    """Like `communicate`, but done when the program exits, even if a child keeps its pipes."""
    assert process.stdin and process.stdout and process.stderr
    unsent = memoryview(stdin)
    received = {process.stdout.fileno(): bytearray(), process.stderr.fileno(): bytearray()}
    os.set_blocking(process.stdin.fileno(), False)
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdin, selectors.EVENT_WRITE)
        for descriptor in received:
            selector.register(descriptor, selectors.EVENT_READ)
        while selector.get_map():
            exited = process.poll() is not None
            ready = selector.select(0 if exited else 0.05)
            if exited and not ready:
                break
            if time.monotonic() > deadline:
                raise TimedOut
            for key, _ in ready:
                if key.fd not in received:
                    if not (unsent := _send(key.fd, unsent)):
                        selector.unregister(process.stdin)
                        process.stdin.close()
                elif chunk := os.read(key.fd, _CHUNK):
                    received[key.fd] += chunk
                else:
                    selector.unregister(key.fd)
            if max_output and sum(map(len, received.values())) > max_output:
                raise TooMuchOutput
    try:
        process.wait(max(deadline - time.monotonic(), 0.1))
    except subprocess.TimeoutExpired:
        raise TimedOut from None
    stdout, stderr = received.values()
    return bytes(stdout), bytes(stderr)


def _send(descriptor: int, unsent: memoryview) -> memoryview:
    try:
        return unsent[os.write(descriptor, unsent[:_CHUNK]) :]
    except BlockingIOError:
        return unsent
    except BrokenPipeError:
        return unsent[:0]


def _stop_group(process: "subprocess.Popen[bytes]") -> None:
    # Ask first, so that git can remove its lock files.
    _signal_group(process, signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        process.wait(1)
    _signal_group(process, signal.SIGKILL)


def _signal_group(process: "subprocess.Popen[bytes]", number: int) -> None:
    # macOS answers EPERM for a group that holds only zombies.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)
