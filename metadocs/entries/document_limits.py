"""How large a document may be. Each limit is told from the bytes, before any of them is parsed."""

import string
from collections.abc import Iterator

from metadocs.base.patterns import lazy_pattern
from metadocs.base.text import Fences

MAX_BYTES = 16 * 2**20
# Memory follows these more closely than it follows the bytes.
MAX_WORDS = 2_000_000
MAX_LINES = 500_000
MAX_HEADINGS = 25_000
MAX_ENTRY_BYTES = 2 * 2**20

OVER_MAX_BYTES = f"it is over {MAX_BYTES >> 20} MiB"

_HEADING_OR_FENCE = lazy_pattern(
    r"\n(?:(?P<heading>##?+)(?:[ \t]|\xc2\xa0)|[-*+.)0-9 \t]*+(?:```|~~~).*)"
)
_LETTERS = bytes(
    chr(code) in string.ascii_letters + string.digits or 0x80 <= code < 0xE0 for code in range(256)
)


def excess_in(content: bytes) -> str:
    """Which limit it is over, if any."""
    if len(content) > MAX_BYTES:
        return OVER_MAX_BYTES
    # Most documents are too small to be over any.
    if len(content) <= 2 * MAX_HEADINGS:
        return ""
    if content.count(b"\n") > MAX_LINES:
        return f"it has over {MAX_LINES:,} lines"
    if _words_in(content) > MAX_WORDS:
        return f"it has over {MAX_WORDS:,} words"
    longest = last = 0
    for number, start in enumerate(_headings(content), start=1):
        if number > MAX_HEADINGS:
            return f"it has over {MAX_HEADINGS:,} headings"
        longest, last = max(longest, start - last), start
    if max(longest, len(content) - last) > MAX_ENTRY_BYTES:
        return f"it has over {MAX_ENTRY_BYTES >> 20} MiB under one heading"
    return ""


def _words_in(content: bytes) -> int:
    """A character of three bytes or more costs as much as two: Chinese is compared by pairs."""
    wide = len(content) - len(content.translate(None, bytes(range(0xE0, 0x100))))
    return (b"\0" + content.translate(_LETTERS)).count(b"\0\1") + wide


def _headings(content: bytes) -> Iterator[int]:
    """Where those of the first and second level start."""
    fences = Fences()
    for found in _HEADING_OR_FENCE.finditer("\n" + content.decode("latin-1")):
        if not fences.holds(found[0][1:]) and found["heading"]:
            yield found.start()
