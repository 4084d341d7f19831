"""Every engine, declared once. Its code is the module of the same name in `metadocs.engines`."""

from collections.abc import Iterable
from typing import NamedTuple

# Settings that make sense only for the engine that they were given for.
PER_ENGINE = ("model", "api_key_env", "api_key_command")
_FOR_AGENTS = (*PER_ENGINE, "login_gateway")
# By the setting that an engine needs: the option of `init` that gives it.
OPTION_FOR = {"engine_command": "--engine-command CMD", "base_url": "--base-url URL"}


class EngineKind(NamedTuple):
    class_name: str
    # What it is, for someone who has to choose.
    summary: str
    # The engine settings that it heeds, and the one that it cannot do without.
    settings: tuple[str, ...] = ()
    needs: str = ""
    # It runs the program of its own name, so `init` can find it on the PATH.
    is_agent: bool = False
    # Without a model it spends nothing, writes drafts, and keeps watermarks of its own.
    uses_model: bool = True


# Agents come in order of preference: the tighter cage first.
ENGINES = {
    "claude": EngineKind("ClaudeEngine", "Claude Code", _FOR_AGENTS, is_agent=True),
    "codex": EngineKind("CodexEngine", "Codex", _FOR_AGENTS, is_agent=True),
    "openai": EngineKind(
        "OpenAiEngine",
        "an OpenAI-compatible server such as Ollama or llama.cpp",
        (*PER_ENGINE, "base_url", "context_tokens"),
        needs="base_url",
    ),
    "command": EngineKind("CommandEngine", "any program", ("engine_command",), "engine_command"),
    "extractive": EngineKind("ExtractiveEngine", "no model", uses_model=False),
}


def alternatives(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}"
