"""What in an entry's text may be a file or a commit. Only git can tell which of them are."""

import re
import time
from typing import NamedTuple

from metadocs.base.language import clauses
from metadocs.base.text import start_of_day
from metadocs.entries.ids import written_at
from metadocs.recall.search.terms import spaced

_URL = re.compile(r"://\S*")
# Round brackets count only as a whole folder, as in `app/(shop)/page.tsx`.
_NAME = re.compile(r"(?:[\w.@+~/\[\]-]|(?<=/)\([\w.-]+\)(?=/))+")
_SPACED_PATH = re.compile(r"`([\w.-]+/[\w./ -]{1,99} [\w./-]{1,99}\.\w{1,8})`")
_FILE = re.compile(r".*[^/]/.*|.*\.[A-Za-z]\w{0,11}|\w*(?:Docker|Make|Just|Proc|Gem|Rake)file")
_COMMIT = re.compile(r"(?<![\w/.#-])[0-9a-f]{7,40}(?![\w/-])")
_HEX = re.compile(r"[0-9a-f][0-9a-f]{6}")
_EXTENSION = re.compile(r"\.[A-Za-z]")
_UNDOING = re.compile(
    r"(?i)\b(?:revert|rolled back|abandon|unmerged|never merged|not merged)"
    "|回滚|撤销|取り消|差し戻"
)
_MOST = 40
_DAY = 86_400
# The work that an entry tells of is often committed some hours after it was discussed.
_GRACE = _DAY // 4


class Citation(NamedTuple):
    text: str
    is_commit: bool
    # Of a commit: its sentence speaks of reverting, so that may be the very thing it records.
    may_be_history: bool


def in_text(text: str) -> list[Citation]:
    found: dict[tuple[str, bool], bool] = {}
    for line in _URL.sub("", text).split("\n"):
        # Most lines name no commit, and are not worth taking apart.
        is_plain = line.isascii() and not (_HEX.search(line) or _SPACED_PATH.search(line))
        if is_plain:
            found |= dict.fromkeys(((name, False) for name in _files_in(line)), False)
            continue
        for sentence in clauses(line):
            # Chinese and Japanese put no space around a name, but may also be a part of it.
            both = sentence if sentence.isascii() else f"{spaced(sentence)}\n{sentence}"
            cited = [(name, False) for name in _files_in(both)]
            cited += [(commit, True) for commit in _COMMIT.findall(both)]
            for one in cited:
                is_history = one[1] and bool(_UNDOING.search(sentence))
                found[one] = found.get(one, False) or is_history
    return [Citation(*one, is_history) for one, is_history in found.items()][:_MOST]


def _files_in(text: str) -> list[str]:
    if not ("/" in text or "file" in text or _EXTENSION.search(text)):
        return []
    words = [word for word in text.split() if "." in word or "/" in word or "file" in word]
    names = map(_trimmed, (*_SPACED_PATH.findall(text), *_NAME.findall(" ".join(words))))
    return [name for name in names if len(name) < 300 and _FILE.fullmatch(name)]


def _trimmed(name: str) -> str:
    return name.rstrip(".]/").lstrip("[").removeprefix("./")


def period(entry_id: str, day: str) -> tuple[float, float | None]:
    """From when history bears on an entry, and by when the code was as the entry knew it."""
    try:
        start = start_of_day(day)
    except ValueError:
        return time.time() - 365 * _DAY, None
    # An id tells when the entry was first written, unless it was derived from typed text.
    written = written_at(entry_id) or 0
    latest = start + _DAY + _GRACE
    return start, written if start <= written < latest else latest
