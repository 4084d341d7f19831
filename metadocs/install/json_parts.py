"""Our MCP server and our hooks, in the JSON files of agents."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from metadocs.base import jsonc
from metadocs.base.jsonc import Steps
from metadocs.base.loose_json import at, list_at, object_at, text_at
from metadocs.install.launcher import is_ours
from metadocs.install.part import HOOK_TOOL, SERVER, THEIR_SERVER, Part, Unusable, Wanted

_SERVER_HOOK = {"type": "mcp_tool", "server": SERVER, "tool": HOOK_TOOL}


@dataclass(frozen=True)
class ServerEntry:
    table: str
    typed: str = ""
    # OpenCode has the program and its arguments in one list.
    one_list: bool = False
    more: Mapping[str, object] = field(default_factory=dict)

    @property
    def steps(self) -> Steps:
        return (self.table, SERVER)

    @property
    def program_steps(self) -> Steps:
        return (*self.steps, "command", *([0] if self.one_list else []))

    def entry(self, launcher: str) -> dict[str, object]:
        typed: dict[str, object] = {"type": self.typed} if self.typed else {}
        if self.one_list:
            return typed | {"command": [launcher, "serve"]}
        return typed | {"command": launcher, "args": ["serve"], **self.more}


@dataclass(frozen=True)
class Hook:
    # The agent's name for the moment, and ours.
    when: str
    event: str
    # In the agent's own unit.
    timeout: int
    matcher: str = ""
    # If it has any, the agent sends these to the running server, and starts no process.
    fields: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Hooks:
    agent: str
    hooks: tuple[Hook, ...]
    # Cursor and Copilot list commands directly. The others put them in groups.
    grouped: bool = True
    # A setting of the agent's, and the value of it that turns all hooks off.
    off_switch: tuple[Steps, bool] | None = None
    typed: bool = True
    timeout_key: str = "timeout"

    def command(self, hook: Hook, launcher: str) -> str:
        return shlex.join([launcher, "hook", hook.event, "--agent", self.agent])

    def entry(self, hook: Hook, launcher: str) -> dict[str, object]:
        handler: dict[str, object] = {"type": "command"} if self.typed else {}
        if hook.fields:
            handler = {**_SERVER_HOOK, "input": self.input(hook)}
        else:
            handler["command"] = self.command(hook, launcher)
        handler[self.timeout_key] = hook.timeout
        matcher: dict[str, object] = {"matcher": hook.matcher} if hook.matcher else {}
        return matcher | {"hooks": [handler]} if self.grouped else handler | matcher

    def input(self, hook: Hook) -> dict[str, str]:
        return {"agent": self.agent} | {key: f"${{{path}}}" for key, path in hook.fields.items()}


@dataclass(frozen=True)
class JsonPart(Part):
    server: ServerEntry | None = None
    hooks: Hooks | None = None
    # What the agent itself can read. A file that it would reject is not one to add to.
    dialect: Literal["plain", "comments", "comments and trailing commas"] = "plain"
    required: Mapping[str, object] = field(default_factory=dict)

    @property
    def gives(self) -> str:
        named = (("MCP server", self.server), ("hooks", self.hooks))
        return " and ".join(name for name, present in named if present)

    def wire(self, text: str, wanted: Wanted) -> str:
        data = _load(text, self.dialect)
        if jsonc.is_blank(text):
            end = jsonc.line_end(text)
            text = f"{text}{end}{{}}{end}" if text.strip() else f"{{}}{end}"
        for key, value in self.required.items():
            if key not in data:
                text = jsonc.append(text, (), key, value)
        if self.server:
            text = _wire_server(text, self.server, wanted.launcher)
        if self.hooks:
            for hook in self.hooks.hooks:
                text = _wire_hook(text, self.hooks, hook, wanted.launcher)
        return text

    def unwire(self, text: str, original: str = "") -> str:
        before = _load(original)
        while found := next(self._ours(_load(text)), None):
            text = _remove_and_prune(text, found[0], before)
        return text

    def launchers(self, text: str) -> set[str]:
        return {program for _, program in self._ours(_load(text)) if program}

    def cautions(self, text: str) -> list[str]:
        data, found = _load(text), []
        has_server = self.server and at(data, *self.server.steps) is not None
        if self.server and has_server and not is_ours(at(data, *self.server.program_steps)):
            found.append(THEIR_SERVER)
        if self.hooks and self.hooks.off_switch:
            steps, off = self.hooks.off_switch
            if at(data, *steps) is off:
                found.append(f"`{'.'.join(map(str, steps))}` turns all hooks off")
        return found

    def _ours(self, data: Any) -> Iterator[tuple[Steps, str]]:
        """Where each of our entries is, and the program that it starts, if any."""
        if self.server and is_ours(program := at(data, *self.server.program_steps)):
            yield self.server.steps, program
        if not self.hooks:
            return
        for when in object_at(data, "hooks"):
            for steps, handler in _handlers(data, when):
                if _calls_the_server(handler):
                    yield steps, ""
                elif program := _launcher_in(text_at(handler, "command")):
                    yield steps, program


def _load(text: str, dialect: str = "comments and trailing commas") -> dict[str, Any]:
    if not text.strip(" \t\r\n") or (dialect != "plain" and jsonc.is_blank(text)):
        return {}
    try:
        data = json.loads(text) if dialect == "plain" else jsonc.load(text, dialect != "comments")
    except json.JSONDecodeError as error:
        commented = text.startswith(("//", "/*"), error.pos) and dialect == "plain"
        cause = "this agent allows no comments" if commented else error.msg.removesuffix(" at")
        raise Unusable(f"line {error.lineno} is not valid JSON ({cause})") from None
    except (ValueError, RecursionError):
        raise Unusable("it is nested too deeply, or has a number that is too long") from None
    if not isinstance(data, dict):
        raise Unusable("it is not a JSON object")
    return data


def _handlers(data: Any, when: str) -> Iterator[tuple[Steps, dict[str, Any]]]:
    """Each hook for this moment, in a group or not, and where it is."""
    for place, one in enumerate(list_at(data, "hooks", when)):
        inner = [("hooks", index) for index in range(len(list_at(one, "hooks")))]
        for steps in [(), *inner]:
            if isinstance(handler := at(one, *steps), dict):
                yield ("hooks", when, place, *steps), handler


def _calls_the_server(handler: dict[str, Any]) -> bool:
    return all(handler.get(key) == value for key, value in _SERVER_HOOK.items())


def _launcher_in(command: str) -> str | None:
    try:
        words = shlex.split(command)
    except ValueError:
        return None
    # With more words than we write, the person has made it their own.
    is_plain = len(words) == 5 and words[1::2] == ["hook", "--agent"]
    return words[0] if is_plain and is_ours(words[0]) else None


def _wire_server(text: str, server: ServerEntry, launcher: str) -> str:
    text = _with_container(text, (server.table,), {})
    data = _load(text)
    if SERVER not in data[server.table]:
        return jsonc.append(text, (server.table,), SERVER, server.entry(launcher))
    # Only the program is ours to change: the person may have added `--read-only`.
    program = at(data, *server.program_steps)
    moved = is_ours(program) and program != launcher
    return jsonc.replace(text, server.program_steps, launcher) if moved else text


def _wire_hook(text: str, hooks: Hooks, hook: Hook, launcher: str) -> str:
    text = _with_container(_with_container(text, ("hooks",), {}), ("hooks", hook.when), [])
    for steps, handler in _handlers(_load(text), hook.when):
        if hook.fields and _calls_the_server(handler):
            return _with_value(text, steps, "input", hooks.input(hook))
        command = text_at(handler, "command")
        if re.search(rf"\bmetadocs['\"]? +hook +{hook.event}\b", command):
            moved = _launcher_in(command) not in (None, launcher)
            new = hooks.command(hook, launcher)
            return jsonc.replace(text, (*steps, "command"), new) if moved else text
    return jsonc.append(text, ("hooks", hook.when), None, hooks.entry(hook, launcher))


def _with_value(text: str, steps: Steps, key: str, value: object) -> str:
    parent = at(_load(text), *steps)
    if key not in parent:
        return jsonc.append(text, steps, key, value)
    return text if parent[key] == value else jsonc.replace(text, (*steps, key), value)


def _with_container(text: str, steps: tuple[str, ...], empty: object) -> str:
    parent = at(_load(text), *steps[:-1])
    if steps[-1] not in parent:
        return jsonc.append(text, steps[:-1], steps[-1], empty)
    if not isinstance(parent[steps[-1]], type(empty)):
        raise Unusable(f"`{'.'.join(steps)}` is not {'a list' if empty == [] else 'an object'}")
    return text


def _remove_and_prune(text: str, steps: Steps, before: Any) -> str:
    data = _load(text)
    if steps[-2:] == ("hooks", 0) and len(steps) > 3 and len(at(data, *steps[:-1])) == 1:
        # The group was there for this hook alone.
        steps = steps[:-2]
    text = jsonc.remove(text, steps)
    while len(steps := steps[:-1]) and not at(_load(text), *steps) and at(before, *steps) is None:
        if jsonc.has_comments(text, steps):
            break
        text = jsonc.remove(text, steps)
    return text
