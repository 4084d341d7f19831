"""Making someone else's markdown inert while keeping its formatting.

Labels, lists, tables, quotations, lower headings, web links and code stay byte for byte. HTML and
images are escaped. A text that could still pass for our own structure is escaped whole.
"""

import re
from functools import cache
from typing import TYPE_CHECKING

from metadocs.base.text import Fences, visible
from metadocs.entries import document, markdown

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# A markdown parser is not linear, so it is not given more.
_PARSED_CHARS = 20_000
_LABEL = r"\*[A-Z][a-z ]{1,10}:\*\*"
_LABELLED = re.compile(rf"(\*{_LABEL} ?)?(.*)")
# In a line as `escape_line` leaves it: HTML, a reference, an image, a definition or an odd link.
_RISKY = re.compile(r"&lt;|&amp;|!&#91;|\]&#58;|\]&#40;(?!https?://|[\w./#-]+\))")
_MARKER = re.compile(r"^(?:<!--|<{7}|={7}|>{7}|\|{7})", re.MULTILINE)


def inert(body: str) -> str:
    """A body that metadocs wrote comes back as it is."""
    fences = Fences()
    lines = _trimmed(body).split("\n")
    kept = _trimmed("\n".join(line if fences.holds(line) else _prose(line) for line in lines))
    plain = markdown.escape(visible(markdown.unescape(body)).strip())
    escaped = _trimmed(re.sub(rf"(?m)^&#42;(?={_LABEL})", "*", plain))
    return kept if kept == escaped or _is_inert(kept) else escaped


def _trimmed(text: str) -> str:
    """As an entry reads it back."""
    return "\n".join(map(str.rstrip, text.split("\n"))).strip()


def _prose(line: str) -> str:
    found = _LABELLED.match(line)
    assert found
    label, rest = found.groups("")
    if not _RISKY.search(markdown.escape_line(rest)):
        return line
    plain = visible(markdown.unescape_line(rest))
    # It may have been escaped with a space at its end, which is not stored.
    return line if markdown.escape(f"{plain} ") == f"{rest} " else label + markdown.escape(plain)


def _is_inert(body: str) -> bool:
    """Whether our parser and a git host's both see one entry, and the next after it."""
    if len(body) > _PARSED_CHARS or _MARKER.search(body):
        return False
    text = f"## One\n\n{body}\n\n## Next\n"
    ours = document.parse("any/notes.md", text.encode())
    if ours.fault or len(ours.sections) != 2 or ours.sections[0].body != body:
        return False
    found: dict[str, object] = {}
    blocks = _parser().parse(text, found)
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    headings = [one.map for one in blocks if one.type == "heading_open" and one.tag in ("h1", "h2")]
    last = text.count("\n")
    return (
        headings == [[0, 1], [last - 1, last]]
        and not found.get("references")
        and not any(one.type in ("html_block", "html_inline", "image") for one in tokens)
    )


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table")
