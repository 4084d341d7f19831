"""Whether a file's entry bears on the work in hand. A long file has parts that share nothing."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from metadocs.base.language import clauses
from metadocs.recall.freshness import names
from metadocs.recall.hit import Hit

# Some 400 lines.
_LONG_BYTES = 16_000
_READ_BYTES = 1_000_000
_ENTRY_CHARS = 5_000
_WORD = re.compile(r"\w+")


def in_hand(
    hits: Sequence[Hit], file: str, part: str, is_subject: Callable[[Hit], bool] | None
) -> list[Hit]:
    """Those that the work points to, and then those that hold for the whole file.

    `part` is the text that a call changed or showed. Without `is_subject`, nothing is known of
    what the session is about, and then no entry is kept back.
    """
    touched, text = set(_WORD.findall(part)), _text_if_long(file) if is_subject else ""
    pointed_to, general = [], []
    for hit in hits:
        named = _names_in(hit)
        if not touched.isdisjoint(named) or (is_subject and is_subject(hit)):
            pointed_to.append(hit)
        elif not text or _is_about_all(hit, os.path.basename(file), named, text):
            general.append(hit)
    return pointed_to + general


def _is_about_all(hit: Hit, file_name: str, named: set[str], text: str) -> bool:
    """Its title names the file, or its text does and names nothing in it."""
    if file_name in hit.title:
        return True
    return file_name in hit.body and not any(name in text for name in named)


def _names_in(hit: Hit) -> set[str]:
    said = clauses(f"{hit.title}\n{hit.body[:_ENTRY_CHARS]}")
    return {name.text for clause in said for name in names.in_clause(clause)}


def _text_if_long(file: str) -> str:
    with suppress(OSError):
        if os.path.getsize(file) > _LONG_BYTES:
            with open(file, encoding="utf-8", errors="replace") as opened:
                return opened.read(_READ_BYTES)
    return ""
