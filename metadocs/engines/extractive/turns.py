"""The prompt's dialogue, taken apart into sentences and code."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from metadocs.base import language
from metadocs.base.markers import MARKER
from metadocs.base.text import blocks

_LONGEST_SENTENCE = 400
_BULLET = re.compile(r"\s*(?:[-*+]|[0-9]+[.)])\s+")


@dataclass(frozen=True)
class PromptTurn:
    number: int
    role: str
    is_new: bool
    text: str

    @cached_property
    def prose(self) -> list[str]:
        return [line for opener, lines in blocks(self.text) if opener is None for line in lines]

    @cached_property
    def code(self) -> list[tuple[str, list[str]]]:
        """Each fenced block's language and lines."""
        return [(opener.strip("`~ "), lines) for opener, lines in blocks(self.text) if opener]

    @cached_property
    def code_lines(self) -> list[str]:
        lines = (line.strip() for _, block in self.code for line in block)
        return [line for line in lines if _usable(line)]

    @cached_property
    def sentences(self) -> list[str]:
        """Leaves out headings, tables and quotations."""
        found: list[str] = []
        for line in self.prose:
            if not line.lstrip().startswith(("#", "|", ">")):
                bullet = _BULLET.match(line)
                found += _split_outside_code(line[bullet.end() if bullet else 0 :].strip())
        return [sentence for sentence in found if _usable(sentence)]


def sessions_in(prompt: str) -> tuple[str, list[list[PromptTurn]]]:
    """The prompt's tag, and the turns of each session."""
    named = re.search(r"^Tag: ([0-9a-f]{8})$", prompt, re.MULTILINE)
    tag = named[1] if named else ""
    markers = [found for found in MARKER.finditer(prompt) if found["tag"] == tag]
    sessions: list[list[PromptTurn]] = []
    for found, following in pairwise(markers):
        name, *details = found["words"].split()
        if name == "SESSION":
            sessions.append([])
        elif name in ("TURN", "EARLIER"):
            text = prompt[found.end() : following.start()].strip()
            sessions[-1].append(PromptTurn(int(details[0]), details[1], name == "TURN", text))
    return tag, sessions


def phrases(pattern: str) -> re.Pattern[str]:
    """Matches whole words in any letter case, but not the parts of a path or name."""
    return re.compile(rf"(?<![\w/.-])(?:{pattern})(?![\w/-])", re.IGNORECASE)


def _split_outside_code(line: str) -> list[str]:
    sentences: list[str] = []
    in_code = False
    for part in filter(None, language.sentences(line)):
        if in_code and len(sentences[-1]) <= _LONGEST_SENTENCE:
            sentences[-1] += " " + part
        else:
            sentences.append(part)
        in_code = sentences[-1].count("`") % 2 == 1
    return sentences


def _usable(text: str) -> bool:
    """Short enough to quote, and unable to upset the protocol."""
    return 0 < len(text) <= _LONGEST_SENTENCE and not re.search("```|~~~|===", text)
