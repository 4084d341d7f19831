"""Fitting prose to a terminal, which would otherwise break it in the middle of a word."""

import re

from metadocs.base.text import Fences

# A `code span` is part of one word, so that a command can be copied whole.
_WORD = re.compile(r" *(?:`[^`]*`|[^ ])+")
_NARROWEST = 20


def wrap(text: str, width: int, hang: int = 0) -> str:
    """A line goes on at its own indent, plus `hang`. Fenced code is left as it is."""
    fences = Fences()
    return "\n".join(
        line if fences.holds(line) else _wrap_line(line, width, hang) for line in text.split("\n")
    )


def _wrap_line(line: str, width: int, hang: int) -> str:
    indent = len(line) - len(line.lstrip(" ")) + hang
    if len(line) <= width or width - indent < _NARROWEST:
        return line
    lines = [""]
    for word in _WORD.findall(line.rstrip(" ")):
        if len(lines[-1]) > indent and len(lines[-1] + word) > width:
            lines.append(" " * indent + word.lstrip(" "))
        else:
            lines[-1] += word
    return "\n".join(lines)
