"""The marks of our own model calls, which prompts, engines, hooks and the index rely on."""

import os
import re

# Keeps a prompt from starting with a slash command, and identifies a transcript of our own call.
FIRST_LINE = "metadocs distillation request, marker protocol 1."
# In an engine's environment. An agent that we started passes it on to its hooks.
IN_ENGINE_CALL = "METADOCS_ENGINE_CALL"

MARKER = re.compile(r"=== (?P<words>[A-Z]+(?: \S+)*?) (?P<tag>[0-9a-f]{8}) ===")


def marker(words: str, tag: str) -> str:
    return f"=== {words} {tag} ==="


def is_inside_an_engine_call() -> bool:
    return bool(os.environ.get(IN_ENGINE_CALL))
