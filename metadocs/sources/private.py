"""Text that is never kept: what is marked as private, and what came from the memory."""

import re

from metadocs.entries.wrapper_tags import without_recalled

# A tag in backticks is being talked about, not used.
_TAG = re.compile(r"`</?private>`|<(/?)private>", re.IGNORECASE)


def has_private(text: str) -> bool:
    return any(tag[1] == "" for tag in _TAG.finditer(text))


def without_private(text: str) -> str:
    return without_recalled(_without_tagged(text))


def _without_tagged(text: str) -> str:
    """A tag that is never closed hides the rest of its message."""
    if "<" not in text:
        return text
    kept, position, depth = [], 0, 0
    for tag in _TAG.finditer(text):
        if tag[1] == "":
            if not depth:
                kept.append(text[position : tag.start()])
            depth += 1
        elif tag[1] == "/" and depth:
            depth -= 1
            position = tag.end()
    if not kept:
        return text
    if not depth:
        kept.append(text[position:])
    return "".join(kept).strip()
