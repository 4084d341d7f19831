"""The official MCP client, for tests that are not async."""

import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from metadocs.mcp.server import MemoryServer


class Agent:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self.client.list_tools).tools}

    def call(self, tool, meta=None, **arguments):
        result = self._result(tool, meta, arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def refused(self, tool, meta=None, **arguments):
        result = self._result(tool, meta, arguments)
        assert result.is_error, result.content[0].text
        assert "has a bug" not in result.content[0].text
        return result.content[0].text

    def _result(self, tool, meta, arguments):
        return self._portal.call(lambda: self.client.call_tool(tool, arguments, meta=meta))


def over_stdio(world, folder, *options, **how):
    argv = ["-m", "metadocs", "serve", *options]
    server = StdioServerParameters(command=sys.executable, args=argv, env=world.env, cwd=folder)
    return _connected(server, **how)


def in_process():
    return _connected(MemoryServer(read_only=False))


@contextmanager
def _connected(server, **how):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **how)) as client,
    ):
        yield Agent(portal, client)
