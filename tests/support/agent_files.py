"""Agents' own files as people have them, and `install` run in this process."""

import json
import os

from click.testing import CliRunner

from metadocs.cli import cli

THEIR_SERVER = {"db": {"command": "db-mcp", "args": ["--name", "café"]}}
THEIR_HOOK = {"hooks": [{"type": "command", "command": "say 'done'"}]}
LIVED_IN = {
    ".claude.json": json.dumps({"numStartups": 4, "mcpServers": THEIR_SERVER}, indent=2),
    ".claude/settings.json": json.dumps({"hooks": {"Stop": [THEIR_HOOK]}}, indent=4) + "\n",
    ".codex/config.toml": '# mine\nmodel = "small"\n\n[mcp_servers.db]\ncommand = "db" # old\n',
    ".codex/hooks.json": '{"hooks":{}}',
    ".copilot/mcp-config.json": json.dumps({"mcpServers": THEIR_SERVER}, indent=2),
    ".copilot/hooks/metadocs.json": '{"version": 1}\n',
    ".cursor/mcp.json": '{\n\t"mcpServers": { }\n}\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "./audit.sh"}]}}\n',
    ".gemini/settings.json": '// mine\n{\n  "ui": {"theme": "a//b"} // dark\n  /* end */\n}\n',
    ".config/opencode/opencode.jsonc": '{\n  "mcp": {\n    "db": {"type": "local"},\n  },\n}\n',
}


def lay(world, files):
    for name, content in files.items():
        path = world.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def snapshot(world):
    """All of the home but our own folders, with modes and links."""
    ours = (world.state, world.repo)
    return {
        str(path.relative_to(world.home)): (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for path in world.home.rglob("*")
        if not any(path.is_relative_to(folder) for folder in ours)
    }


def install(*arguments, code=0):
    result = CliRunner().invoke(cli, ["install", *arguments, "--json"], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return json.loads(result.stdout)


def actions(world, result):
    return {os.path.relpath(one["path"], world.home): one["action"] for one in result["files"]}
