"""The parts of the marker protocol that prompts, engines and the index all rely on."""

import re

# Keeps a prompt from starting with a slash command, and identifies a transcript of our own call.
FIRST_LINE = "metadocs distillation request, marker protocol 1."

MARKER = re.compile(r"=== (?P<words>[A-Z]+(?: \S+)*?) (?P<tag>[0-9a-f]{8}) ===")


def marker(words: str, tag: str) -> str:
    return f"=== {words} {tag} ==="
