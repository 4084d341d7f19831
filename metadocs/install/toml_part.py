"""Our MCP server, in Codex's config.toml."""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from metadocs.base.jsonc import line_end
from metadocs.install.launcher import is_ours
from metadocs.install.part import SERVER, THEIR_SERVER, Part, Unusable, Wanted

_TABLE = "mcp_servers"
_OUR_HEADER = re.compile(rf"""\s*\[\s*["']?{_TABLE}["']?\s*\.\s*["']?{SERVER}["']?\s*[.\]]""")
_ANY_HEADER = re.compile(r"\s*\[")


class TomlPart(Part):
    """Edits lines where it can: tomlkit takes the comments after a table away with the table."""

    gives = "MCP server"

    def wire(self, text: str, wanted: Wanted) -> str:
        import tomlkit

        data = _load(text)
        present = data[_TABLE].get(SERVER)
        if present is not None and _program(data) in (None, wanted.launcher):
            return text
        entry = {"command": wanted.launcher, "args": ["serve"]}
        data[_TABLE][SERVER] = {**(present or entry), "command": wanted.launcher}

        def edit(servers: Any) -> None:
            if present is None:
                servers[SERVER] = tomlkit.inline_table()
                servers[SERVER].update(entry)
            servers[SERVER]["command"] = wanted.launcher

        table = f"[{_TABLE}.{SERVER}]\n{tomlkit.dumps(entry)}".replace("\n", line_end(text))
        return _checked(data, text + (line_end(text) if text else "") + table, text, edit)

    def unwire(self, text: str, original: str = "") -> str:
        data = _load(text)
        if _program(data) is None:
            return text
        del data[_TABLE][SERVER]
        return _checked(data, _without_our_lines(text), text, lambda servers: servers.pop(SERVER))

    def launchers(self, text: str) -> set[str]:
        return set(filter(None, [_program(_load(text))]))

    def cautions(self, text: str) -> list[str]:
        data = _load(text)
        return [THEIR_SERVER] if SERVER in data[_TABLE] and not _program(data) else []


def _load(text: str) -> dict[str, Any]:
    try:
        # As text, since a `nan` would make the file unequal to itself.
        data = tomllib.loads(text, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise Unusable(f"it is not valid TOML: {error}") from None
    if not isinstance(data.setdefault(_TABLE, {}), dict):
        raise Unusable(f"`{_TABLE}` is not a table")
    return data


def _program(data: dict[str, Any]) -> str | None:
    entry = data[_TABLE].get(SERVER)
    program = entry.get("command") if isinstance(entry, dict) else None
    return program if is_ours(program) else None


def _without_our_lines(text: str) -> str:
    kept: list[str] = []
    inside = False
    for line in re.findall(r".*\n|.+", text):
        if _ANY_HEADER.match(line):
            inside = bool(_OUR_HEADER.match(line))
            if inside and kept and not kept[-1].strip():
                kept.pop()
        if not inside or line.strip()[:1] in ("", "#"):
            kept.append(line)
    return "".join(kept)


def _checked(
    expected: dict[str, Any], by_lines: str, text: str, edit: Callable[[Any], object]
) -> str:
    """The first of two ways of editing whose result means exactly what it should."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    with suppress(Unusable):
        if _load(by_lines) == expected:
            return by_lines
    with suppress(Unusable, TOMLKitError, ValueError):
        document = tomlkit.parse(text)
        edit(document[_TABLE])
        if _load(edited := tomlkit.dumps(document)) == expected:
            return edited
    raise Unusable(f"`{_TABLE}` is written in a form that cannot be changed safely")
