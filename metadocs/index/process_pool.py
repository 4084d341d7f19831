"""Python processes that answer requests, for work that needs more than one core.

Not `multiprocessing`: its workers outlive a parent that is killed, and forked ones would hold our
locks. A helper here inherits only its two pipes, and ends when they close.
"""

import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue

# Answers that may wait for their turn, so that one long request leaves no helper idle.
_AHEAD = 12
_LENGTH_BYTES = 8
_SERVE = f"""
import importlib, sys
module, *sys.path = sys.argv[1:]
answer = importlib.import_module(module).start()
requests, answers = sys.stdin.buffer, sys.stdout.buffer
while length := requests.read({_LENGTH_BYTES}):
    reply = answer(requests.read(int.from_bytes(length)))
    answers.write(len(reply).to_bytes({_LENGTH_BYTES}) + reply)
    answers.flush()
"""


@contextmanager
def answers(module: str, requests: Iterable[bytes], count: int) -> Iterator[Iterator[bytes | None]]:
    """Each request's answer, in order, or None if its helper has died or could not start.

    The module's `start()` returns the function that answers.
    """
    idle: SimpleQueue[subprocess.Popen[bytes] | None] = SimpleQueue()

    def ask(request: bytes) -> bytes | None:
        helper = idle.get()
        try:
            return _exchange(helper, request) if helper else None
        finally:
            idle.put(helper)

    def in_order() -> Iterator[bytes | None]:
        waiting: deque[Future[bytes | None]] = deque()
        for request in requests:
            waiting.append(threads.submit(ask, request))
            if len(waiting) > _AHEAD:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    with ExitStack() as stack:
        helpers = [_start(module, stack) for _ in range(count)]
        threads = stack.enter_context(ThreadPoolExecutor(count))
        for helper in helpers:
            idle.put(helper)
            if helper:
                # First of all, since a thread may be waiting for it.
                stack.callback(helper.kill)
        yield in_order()


def _start(module: str, stack: ExitStack) -> "subprocess.Popen[bytes] | None":
    # Isolated, and given our own import path, so that it runs the same code as we do.
    flags = "-IB" if sys.dont_write_bytecode else "-I"
    try:
        helper = subprocess.Popen(
            [
                sys.executable,
                flags,
                "-X",
                f"utf8={sys.flags.utf8_mode}",
                "-c",
                _SERVE,
                module,
                *sys.path,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError:
        return None
    stack.callback(_close, helper)
    return helper


def _exchange(helper: "subprocess.Popen[bytes]", request: bytes) -> bytes | None:
    assert helper.stdin and helper.stdout
    with suppress(OSError, MemoryError, OverflowError):
        helper.stdin.write(len(request).to_bytes(_LENGTH_BYTES) + request)
        helper.stdin.flush()
        length = int.from_bytes(helper.stdout.read(_LENGTH_BYTES))
        if length and len(answer := helper.stdout.read(length)) == length:
            return answer
    helper.kill()
    return None


def _close(helper: "subprocess.Popen[bytes]") -> None:
    # Closing flushes what a dead helper never read.
    with suppress(OSError), helper:
        helper.kill()
    helper.wait()
