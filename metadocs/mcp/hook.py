"""`hook after-tool`, answered by the running server so that the agent waits for no process."""

import asyncio
import time
from collections.abc import Mapping
from typing import Any

from metadocs import hooks
from metadocs.base.markers import is_inside_an_engine_call
from metadocs.hooks import hosts


class ToolHook:
    def __init__(self) -> None:
        # Calls that overran, as when the cache is being built. They are left to finish.
        self._late: set[asyncio.Task[str]] = set()

    async def answer(self, sent: dict[str, Any], meta: Mapping[str, Any]) -> str:
        """What the command would print. It never fails, since the agent would show that."""
        # What holds up a late call would hold up this one too.
        if self._late or is_inside_an_engine_call():
            return ""
        agent = sent["agent"] if sent.get("agent") in hosts.AGENTS else "claude"
        # Codex can name a subagent only here.
        if (thread := meta.get("threadId")) and thread != sent.get("session_id"):
            sent = {"agent_id": thread} | sent
        call = hosts.call_from("after-tool", agent, sent)
        deadline = time.monotonic() + hooks.TOOL_SECONDS
        work = asyncio.create_task(asyncio.to_thread(hooks.respond, call, deadline))
        await asyncio.wait([work], timeout=hooks.TOOL_SECONDS)
        if work.done():
            return work.result()
        self._late.add(work)
        work.add_done_callback(self._late.discard)
        return ""
