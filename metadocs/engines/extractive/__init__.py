"""The engine that needs no model: rules pick verbatim sentences, and stay quiet in doubt.

It reads the same prompt and writes the same protocol as a model, so the same gates apply.
"""

import re
from collections.abc import Iterator

from metadocs.base.markers import marker
from metadocs.base.usage import Usage
from metadocs.engines.base import Engine, Prompt, Reply
from metadocs.engines.extractive import rules
from metadocs.engines.extractive.turns import PromptTurn, sessions_in

_TITLE_CHARS = 80


class ExtractiveEngine(Engine):
    def locate(self) -> str:
        return "built in, uses no model"

    def complete(self, prompt: Prompt) -> Reply:
        tag, sessions = sessions_in(prompt.text)
        lines = [line for turns in sessions for line in _operations(turns, tag)]
        return Reply("\n".join([*lines, marker("DONE", tag)]), Usage())


def _operations(turns: list[PromptTurn], tag: str) -> Iterator[str]:
    for find in rules.ALL:
        for pick in find(turns):
            if any(turn.is_new for turn, _ in pick.evidence):
                yield marker(f"ADD {pick.kind}", tag)
                yield f"title: {_title(pick.title)}"
                yield from (f"{name}: {value}" for name, value in pick.fields.items())
                yield from (f'evidence: {turn.number} "{words}"' for turn, words in pick.evidence)


def _title(sentence: str) -> str:
    words = re.sub(r"[`*]", "", sentence).rstrip(".:!?")
    if len(words) > _TITLE_CHARS:
        words = words[:_TITLE_CHARS].rpartition(" ")[0].rstrip(",;:") + " …"
    return words[:1].upper() + words[1:] if words.partition(" ")[0].isalpha() else words
