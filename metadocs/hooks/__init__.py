"""`metadocs hook EVENT`. An agent waits for it, so it loads little, ends in time and exits 0."""

import os
import threading
import time
from contextlib import suppress

from metadocs.base.markers import is_inside_an_engine_call
from metadocs.hooks import hosts
from metadocs.hooks.hosts import Answer, HookCall

# Within the ten seconds that `install` asks agents to allow.
LIMIT_SECONDS = 5.0
# After a tool an agent waits at most a second, which includes the start of Python.
TOOL_SECONDS = 0.8


def main(argv: list[str]) -> int:
    if is_inside_an_engine_call():
        return 0
    try:
        event, agent = hosts.parse_arguments(argv)
    except ValueError as wrong:
        # Not exit 2, which agents take as an order to block the prompt.
        _write(2, f"metadocs hook: {wrong}\n")
        return 0
    # A thread and not an alarm, which would have to wait for SQLite to return.
    seconds = TOOL_SECONDS if event == "after-tool" else LIMIT_SECONDS
    deadline = time.monotonic() + seconds
    timer = threading.Timer(seconds, _give_up, [event])
    timer.daemon = True
    timer.start()
    with suppress(Exception, KeyboardInterrupt):
        call = hosts.read_call(event, agent)
        _write(1, respond(call, deadline))
    timer.cancel()
    return 0


def respond(call: HookCall, deadline: float) -> str:
    """What the agent reads. Nobody is listening after `deadline`, by the monotonic clock."""
    return hosts.render(call, _answer(call, deadline))


def _answer(call: HookCall, deadline: float) -> Answer:
    if call.is_duplicate:
        return Answer()
    try:
        from metadocs.hooks.events import answer

        return answer(call, deadline)
    except Exception as error:
        from metadocs.diagnostics.failures import report

        said = report(error, f"The {call.event} hook")
        # Once a session is loud enough.
        return Answer(to_person=f"metadocs: {said}" if call.event == "session-start" else "")


def _give_up(event: str) -> None:
    try:
        if event in ("session-start", "prompt", "after-tool", "subagent-start"):
            from metadocs.hooks import background

            # A cache that takes longer than this to build would otherwise never be finished.
            background.start("catch-up")
    finally:
        os._exit(0)


def _write(descriptor: int, text: str) -> None:
    """Not through `sys.stdout`, whose failure to flush at exit would change the exit status."""
    with suppress(OSError), open(descriptor, "wb", closefd=False) as out:
        out.write(text.encode(errors="replace"))
