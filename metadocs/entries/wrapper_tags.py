"""The wrappers around text that is given to an agent, and taking such text out of a transcript."""

from metadocs.base.patterns import lazy_pattern

ENTRY = "metadocs-entry"
INDEX = "metadocs-index"
BRIEF = "metadocs-brief"

# An opening tag counts only with an attribute, so that prose which names a wrapper is kept.
_TAG = lazy_pattern(rf'<({ENTRY}|{INDEX}|{BRIEF}) [a-z]+=\\?"|</({ENTRY}|{INDEX}|{BRIEF})>')


def without_recalled(text: str) -> str:
    """The text less each whole wrapper. One that is never closed takes nothing with it."""
    if "<metadocs-" not in text:
        return text
    opened: dict[str, int] = {}
    spans = []
    for tag in _TAG.finditer(text):
        if tag[1]:
            opened[tag[1]] = tag.start()
        elif tag[2] in opened:
            spans.append((opened.pop(tag[2]), tag.end()))
    kept, position = [], 0
    for start, end in sorted(spans):
        kept.append(text[position:start])
        position = max(position, end)
    return "".join([*kept, text[position:]])
