"""The comment by which promoted text is found again, and shown to be as it was written."""

import re

from metadocs.base.text import digest

END = "<!-- /metadocs:promoted -->"


def mark(entry_id: str, text: str) -> str:
    return f"<!-- metadocs:promoted id={entry_id} sum={checksum(text)} -->"


def marks_in(text: str, entry_id: str | None = None) -> list[re.Match[str]]:
    """Those of one entry, or of any. Each has the group `sum`."""
    wanted = re.escape(entry_id) if entry_id else r"\S+"
    return list(re.finditer(rf"<!-- metadocs:promoted id={wanted} sum=(?P<sum>\w*) -->", text))


def checksum(text: str) -> str:
    """Line ends, empty lines and trailing spaces are git's and editors' to change."""
    lines = (line.rstrip() for line in text.removeprefix("\ufeff").splitlines())
    return digest(*filter(None, lines))[:12]
