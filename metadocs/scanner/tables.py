"""Secrets in a column of a table, known by the label at its head."""

import re
from collections.abc import Iterator

from metadocs.scanner.finding import Finding
from metadocs.scanner.values import is_code, is_slug, is_stand_in, looks_chosen, looks_random

_HEAD = re.compile(
    r"[ *`\"]*+(?:[\w-]{1,20}[ _])?(?:(password|passwd|passphrase)|secret|token|api[ _]?key)"
    r"[ *`\"]*"
)
_HINTS = ("passw", "passphrase", "secret", "token", "key")
_FRAME = " \r*`\"'"


def find(text: str, lowered: str) -> Iterator[Finding]:
    if "\n" not in text or not any(hint in lowered for hint in _HINTS):
        return
    # No line has a separator.
    if not any(mark in text for mark in "|\t;") and text.count(",") == text.count(", "):
        return
    separator, width, end = "", 0, -1
    columns: dict[int, str] = {}
    for line in lowered.split("\n"):
        start, end = end + 1, end + 1 + len(line)
        if columns and line.count(separator) == width:
            yield from _in_row(text[start:end].split(separator), start, columns)
        elif (separator := _separator(line)) and any(hint in line for hint in _HINTS):
            width = line.count(separator)
            heads = enumerate(map(_HEAD.fullmatch, line.rstrip("\r").split(separator)))
            columns = {place: "password" if one[1] else "secret" for place, one in heads if one}
        else:
            columns = {}


def _separator(line: str) -> str:
    # Between tabs, or before a comma and a space, an unframed name is more likely code.
    if "|" in line:
        return "|"
    if "\t" in line and line[0] != "\t":
        return "\t"
    if ", " in line or line.endswith((",", ";")):
        return ""
    return "," if "," in line else ";" if ";" in line else ""


def _in_row(cells: list[str], start: int, columns: dict[int, str]) -> Iterator[Finding]:
    for place, cell in enumerate(cells):
        if place in columns and _is_secret(value := cell.strip(_FRAME), columns[place]):
            first = start + cell.index(value)
            yield Finding(first, first + len(value), columns[place])
        start += len(cell) + 1


def _is_secret(value: str, kind: str) -> bool:
    judged = value[:96]
    fits = looks_chosen(judged) if kind == "password" else len(value) >= 16 and looks_random(judged)
    if not fits or " " in value:
        return False
    return not (is_slug(judged) or is_stand_in(judged) or is_code(judged, in_prose=True))
