"""Markdown as passages, each with the words that it stands under. Quick enough for a hook."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from metadocs.base.text import blocks, one_line, visible

_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_HEADING = re.compile(r" {0,3}#{1,6}\s+")
_ITEM = re.compile(r"\s*(?:(?:[-*+]|[0-9]{1,9}[.)])\s+|\|)")


class Passage(NamedTuple):
    """A paragraph, an item of a list, a row of a table, or a line of code."""

    text: str
    heading: str
    # The paragraph that leads to its list or its code, such as "Do not:".
    lead_in: str


def passages(markdown: str) -> Iterator[Passage]:
    heading = lead_in = ""
    for fence, lines in blocks(visible(markdown)):
        if fence is not None:
            yield from (Passage(one_line(line), heading, lead_in) for line in lines if line.strip())
            continue
        for text in _paragraphs(_COMMENT.sub("", "\n".join(lines))):
            if found := _HEADING.match(text):
                heading, lead_in = one_line(text[found.end() :]), ""
            elif found := _ITEM.match(text):
                yield Passage(one_line(text[found.end() :]), heading, lead_in)
            else:
                yield Passage(one_line(text), heading, "")
                lead_in = one_line(text) if text.rstrip("*_ ").endswith(":") else ""


def _paragraphs(prose: str) -> Iterator[str]:
    lines: list[str] = []
    for line in [*prose.split("\n"), ""]:
        is_break = not line.strip() or _ITEM.match(line) or _HEADING.match(line)
        if lines and (is_break or _HEADING.match(lines[0])):
            yield " ".join(lines)
            lines = []
        if line.strip():
            lines.append(line)
