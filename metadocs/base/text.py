"""Small text helpers that several layers share."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, datetime

from metadocs.base.patterns import lazy_pattern

_TERMINAL_ESCAPE = lazy_pattern(r"\x1b\[[0-9;?]*[ -/]*[@-~]")
# Controls, bidirectional overrides and Unicode tags can hide text from a reader.
_INVISIBLE = lazy_pattern(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
)
_PLAIN_ASCII = bytes([*b"\t\n", *range(0x20, 0x7F)])
_SURROGATE = lazy_pattern("[\ud800-\udfff]")
_FENCE = lazy_pattern(r"[ \t]*+(?:(?:[-*+]|[0-9]{1,9}[.)]) +)?(?:(`{3,}+)[^`]*$|(~{3,}+))")


def valid_unicode(text: str) -> str:
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def visible(text: str) -> str:
    """The text with plain line ends and nothing that could steer a terminal."""
    # Most text has nothing to hide, and that is much quicker to check than to mend.
    unusual = text.encode(errors="surrogatepass").translate(None, _PLAIN_ASCII)
    if unusual.decode(errors="surrogatepass").isprintable():
        return text
    text = _TERMINAL_ESCAPE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    return valid_unicode(_INVISIBLE.sub("", text))


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def both_ends(text: str, most: int) -> str:
    """Without its middle, if it is too long: a log says at its ends what went wrong."""
    return text if len(text) <= most else f"{text[: most // 2]}\n{text[-most // 2 :]}"


def size_in_bytes(text: str) -> int:
    return len(text.encode(errors="replace"))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()


def short_hash(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:16]


def utc_day(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).date().isoformat()


def local_minute(timestamp: float) -> str:
    return f"{datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}"


def start_of_day(day: str) -> float:
    """In UTC, and never before 1970."""
    return max(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp(), 0)


class Fences:
    """Follows markdown code fences through a text, a line at a time."""

    def __init__(self) -> None:
        self.open = ""

    def holds(self, line: str) -> bool:
        """Whether this next line is part of a fenced block, the fences included."""
        if self.open:
            bare = line.strip()
            if bare.startswith(self.open) and not bare.strip(self.open[0]):
                self.open = ""
            return True
        if ("```" in line or "~~~" in line) and (match := _FENCE.match(line)):
            self.open = match[1] or match[2]
        return bool(self.open)


def blocks(text: str) -> Iterator[tuple[str | None, list[str]]]:
    """Split markdown into (opening fence, code lines) and (None, prose lines)."""
    fences = Fences()
    opener: str | None = None
    lines: list[str] = []
    for line in text.split("\n"):
        fences.holds(line)
        if bool(fences.open) == (opener is not None):
            lines.append(line)
            continue
        if lines or opener is not None:
            yield opener, lines
        opener, lines = (line if fences.open else None), []
    if lines or opener is not None:
        yield opener, lines
