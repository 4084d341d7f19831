"""Two versions of a text, as rows to show."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from metadocs.base.text import visible
from metadocs.entries.entry import Entry
from metadocs.entries.redaction import redacted
from metadocs.scanner import Scanner

_WORD = re.compile(r"\w+|\W")
# Matching words takes quadratic time at worst, so a longer change is shown by whole lines.
_MOST_WORDS = 2_000
_ALIKE = 0.5


@dataclass(frozen=True)
class Row:
    change: Literal["same", "removed", "added", "skipped"]
    # Each stretch of the line, and whether it is what differs.
    parts: tuple[tuple[str, bool], ...] = ()


def between_entries(
    before: Entry | None,
    after: Entry | None,
    scanner: Scanner,
    receipts: bool = True,
    context: int | None = None,
) -> list[Row]:
    return between(_source(before, receipts), _source(after, receipts), scanner, context)


def between(before: str, after: str, scanner: Scanner, context: int | None = 2) -> list[Row]:
    # First, since a secret is not found once it is cut into lines and words.
    old, new = _lines(redacted(before, scanner)), _lines(redacted(after, scanner))
    matcher = SequenceMatcher(None, old, new)
    groups = [matcher.get_opcodes()] if context is None else matcher.get_grouped_opcodes(context)
    rows: list[Row] = []
    for group in groups:
        if rows:
            rows.append(Row("skipped"))
        for change, old_from, old_to, new_from, new_to in group:
            if change == "equal":
                rows += (Row("same", ((line, False),)) for line in old[old_from:old_to])
            else:
                rows += _changed(old[old_from:old_to], new[new_from:new_to])
    return rows


def _changed(old: list[str], new: list[str]) -> list[Row]:
    removed = [Row("removed", ((line, False),)) for line in old]
    added = [Row("added", ((line, False),)) for line in new]
    for place, pair in enumerate(zip(old, new, strict=False)):
        was, now = map(_WORD.findall, pair)
        if len(was) + len(now) > _MOST_WORDS:
            continue
        matcher = SequenceMatcher(None, was, now)
        if matcher.ratio() >= _ALIKE:
            steps = matcher.get_opcodes()
            left = (("".join(was[start:end]), how != "equal") for how, start, end, _, _ in steps)
            right = (("".join(now[start:end]), how != "equal") for how, _, _, start, end in steps)
            removed[place], added[place] = Row("removed", tuple(left)), Row("added", tuple(right))
    return removed + added


def _source(entry: Entry | None, receipts: bool) -> str:
    if entry is None:
        return ""
    marks = [f"{key}: {entry.meta[key]}" for key in ("tags", "expires") if entry.meta.get(key)]
    quotes = [receipt.render() for receipt in entry.receipts if receipts]
    return "\n".join([f"## {entry.title}", *marks, entry.body, *quotes])


def _lines(text: str) -> list[str]:
    """Without blank ones. A character that would be invisible is spelled out."""
    lines = (line.rstrip() for line in text.removeprefix("\ufeff").split("\n"))
    return [line if visible(line) == line else _spelled(line) for line in lines if line]


def _spelled(line: str) -> str:
    return "".join(one if visible(one) == one else f"<U+{ord(one):04X}>" for one in line)
