"""Taking secrets out of what is shown. A hand, a teammate or git's history may have left some."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from metadocs.base.text import visible

if TYPE_CHECKING:
    from metadocs.entries.entry import Entry
    from metadocs.scanner import Scanner

_ESCAPE = re.compile(r"&#?\w+;|%[0-9A-Fa-f]{2}|\\_")


@lru_cache(maxsize=1024)
def redacted(text: str, scanner: "Scanner") -> str:
    """Also of a secret that an escape or an invisible character breaks up. Else it is unchanged."""
    shown = visible(text)
    clean = _without_escaped_secrets(scanner.redact(shown), scanner)
    return text if clean == shown else clean


def redacted_entry(entry: "Entry", scanner: "Scanner", is_cleared: bool = False) -> "Entry":
    """To show, never to save: its id may differ, and it may seem to be edited by hand.

    `is_cleared` says that this scanner has found nothing in its text as it is written.
    """
    path = "/".join(redacted(part, scanner) for part in visible(entry.path).split("/"))
    if (raw := visible(entry.raw)) == entry.raw and is_cleared:
        raw = _without_escaped_secrets(raw, scanner)
    else:
        raw = redacted(raw, scanner)
    return entry if (path, raw) == (entry.path, entry.raw) else replace(entry, path=path, raw=raw)


def _without_escaped_secrets(text: str, scanner: "Scanner") -> str:
    if not _ESCAPE.search(text):
        return text
    return "\n".join(_unescaped_if_secret(line, scanner) for line in text.split("\n"))


def _unescaped_if_secret(line: str, scanner: "Scanner") -> str:
    if not _ESCAPE.search(line):
        return line
    # Only here, since every command loads this module.
    import html

    plain = visible(unquote(html.unescape(line.replace("\\_", "_"))))
    clean = scanner.redact(plain)
    return line if clean == plain else clean.replace("\n", " ")
