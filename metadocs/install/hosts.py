"""Each agent: how to tell that it is here, where its files are, and what goes in them."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from metadocs.install import hook_lists
from metadocs.install.block_part import BlockPart
from metadocs.install.json_parts import JsonPart, ServerEntry
from metadocs.install.part import Part
from metadocs.install.plugin_part import PluginPart
from metadocs.install.toml_part import TomlPart
from metadocs.sources.places import config_home, from_environment

TITLES = {
    "claude": "Claude Code",
    "codex": "Codex",
    "copilot": "Copilot CLI",
    "cursor": "Cursor",
    "gemini": "Gemini CLI",
    "opencode": "OpenCode",
    "goose": "goose",
}
NEXT_STEPS = {
    "codex-hooks": "Codex skips new hooks until you trust them: start it, and type /hooks.",
}

# These names are stored in install.json.
PARTS: dict[str, Part] = {
    "claude-server": JsonPart(ServerEntry("mcpServers", "stdio")),
    "claude-hooks": JsonPart(hooks=hook_lists.CLAUDE),
    "codex-server": TomlPart(),
    "codex-hooks": JsonPart(hooks=hook_lists.CODEX),
    "copilot-server": JsonPart(ServerEntry("mcpServers", "stdio", more={"tools": ["*"]})),
    "copilot-hooks": JsonPart(hooks=hook_lists.COPILOT, required={"version": 1}),
    "cursor-server": JsonPart(
        ServerEntry("mcpServers", "stdio"), dialect="comments and trailing commas"
    ),
    "cursor-hooks": JsonPart(hooks=hook_lists.CURSOR, dialect="comments", required={"version": 1}),
    "gemini-settings": JsonPart(ServerEntry("mcpServers"), hook_lists.GEMINI, dialect="comments"),
    "opencode-server": JsonPart(
        ServerEntry("mcp", "local", one_list=True), dialect="comments and trailing commas"
    ),
    "opencode-plugin": PluginPart(),
    "preferences": BlockPart(),
}


@dataclass(frozen=True)
class Target:
    agent: str
    part_name: str
    path: Path

    @property
    def part(self) -> Part:
        return PARTS[self.part_name]


@dataclass(frozen=True)
class Host:
    name: str
    folder: Path
    programs: tuple[str, ...]
    files: dict[str, Path]
    instructions: tuple[Path, ...] = ()

    @property
    def is_found(self) -> bool:
        places = (self.folder, *self.files.values(), *self.instructions)
        return any(map(os.path.exists, places)) or any(map(shutil.which, self.programs))

    @property
    def wiring(self) -> list[Target]:
        return [Target(self.name, part, path) for part, path in self.files.items()]

    @property
    def blocks(self) -> list[Target]:
        return [
            Target(self.name, "preferences", path)
            for path in self.instructions
            if os.path.isfile(path)
        ]


def all_hosts() -> list[Host]:
    return [_claude(), _codex(), _copilot(), _cursor(), _gemini(), _opencode(), _goose()]


def _claude() -> Host:
    folder = from_environment("CLAUDE_CONFIG_DIR", Path.home() / ".claude")
    usual = from_environment("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
    # Claude Code still prefers the file of its earliest versions, where there is one.
    state = _first_present(folder / ".config.json", usual)
    files = {"claude-server": state, "claude-hooks": folder / "settings.json"}
    return Host("claude", folder, ("claude",), files)


def _codex() -> Host:
    folder = from_environment("CODEX_HOME", Path.home() / ".codex")
    files = {"codex-server": folder / "config.toml", "codex-hooks": folder / "hooks.json"}
    return Host("codex", folder, ("codex",), files, (folder / "AGENTS.md",))


def _copilot() -> Host:
    folder = from_environment("COPILOT_HOME", Path.home() / ".copilot")
    files = {
        "copilot-server": folder / "mcp-config.json",
        "copilot-hooks": folder / "hooks/metadocs.json",
    }
    return Host("copilot", folder, ("copilot",), files)


def _cursor() -> Host:
    folder = Path.home() / ".cursor"
    files = {"cursor-server": folder / "mcp.json", "cursor-hooks": folder / "hooks.json"}
    return Host("cursor", folder, ("cursor", "cursor-agent"), files)


def _gemini() -> Host:
    folder = from_environment("GEMINI_CLI_HOME", Path.home()) / ".gemini"
    return Host("gemini", folder, ("gemini",), {"gemini-settings": folder / "settings.json"})


def _opencode() -> Host:
    folder = from_environment("OPENCODE_CONFIG_DIR", config_home() / "opencode")
    files = {
        "opencode-server": _first_present(folder / "opencode.jsonc", folder / "opencode.json"),
        "opencode-plugin": folder / "plugins/metadocs.js",
    }
    return Host("opencode", folder, ("opencode",), files, (folder / "AGENTS.md",))


def _goose() -> Host:
    moved = from_environment("GOOSE_PATH_ROOT", Path())
    folder = moved / "config" if moved.is_absolute() else config_home() / "goose"
    # goose reads all of these, so one is enough.
    hints = (folder / ".goosehints", folder / "AGENTS.md", Path.home() / ".agents/AGENTS.md")
    return Host("goose", folder, (), {}, (_first_present(*hints),))


def _first_present(*paths: Path) -> Path:
    """Or else the last."""
    return next(filter(os.path.exists, paths), paths[-1])
