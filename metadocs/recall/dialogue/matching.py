"""Any text as FTS5 expressions, and the passage of a turn that matches them best."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing

from metadocs.base.language import FILLER, UNSPACED
from metadocs.base.text import both_ends, one_line, shorten, visible
from metadocs.index.words import SPACER, TOKENIZER, spaced

_QUERY_CHARS = 20_000
_MOST_WORDS = 64
_SNIPPET_CHARS = 320
_LEAD_CHARS = 80
_STRETCH_CHARS = 2_000
_OPEN, _CLOSE = "\x01", "\x02"
# No ASCII punctuation, so a word in quotes is never FTS5 syntax.
_WORD = re.compile(rf"[{UNSPACED}]+|[^{UNSPACED}\s!-/:-@\[-`{{-~\u2010-\u2027]+")


def expressions(query: str) -> list[str]:
    """The strictest first: the words in a row, all that are telling, and any of those."""
    query = visible(both_ends(query, _QUERY_CHARS))
    words = [word for word in _WORD.findall(query) if any(map(str.isalnum, word))]
    if not words:
        return []
    telling = [word for word in words if word.lower() not in FILLER] or words
    terms = list(dict.fromkeys(_quoted(piece) for word in telling for piece in _pieces(word)))
    if len(terms) > _MOST_WORDS:
        # A long log says at its ends what went wrong.
        terms = terms[: _MOST_WORDS // 2] + terms[-_MOST_WORDS // 2 :]
    in_a_row = _quoted(" ".join(words)[: _MOST_WORDS * 8])
    return list(dict.fromkeys([in_a_row, " AND ".join(terms), " OR ".join(terms)]))


def snippet(text: str, strictest_first: Sequence[str]) -> str:
    """One line around the most distinct matches."""
    plain = one_line(visible(text))
    matches = _matches(plain, strictest_first)

    def distinct_after(place: int) -> int:
        end = place + _SNIPPET_CHARS - _LEAD_CHARS
        return len({word for at, word in matches if place <= at < end})

    best = max((at for at, _ in matches), key=distinct_after, default=0)
    start = max(min(best - _LEAD_CHARS, len(plain) - _SNIPPET_CHARS), 0)
    if not start:
        return shorten(plain, _SNIPPET_CHARS)
    start = max(plain.find(" ", start, best) + 1, start)
    return "…" + shorten(plain[start:], _SNIPPET_CHARS)


def _matches(text: str, strictest_first: Sequence[str]) -> list[tuple[int, str]]:
    """Those of the best stretch, each with its place. Only SQLite knows how it stems words."""
    # FTS5 takes quadratic time to mark up one long text.
    stretches = (
        (start, spaced(text[start : start + _STRETCH_CHARS + _SNIPPET_CHARS]))
        for start in range(0, len(text), _STRETCH_CHARS)
    )
    sql = "SELECT rowid, highlight(turn, 0, ?, ?) FROM turn(?) ORDER BY rank LIMIT 1"
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE turn USING fts5 (text, tokenize = '{TOKENIZER}')")
        db.executemany("INSERT INTO turn (rowid, text) VALUES (?, ?)", stretches)
        rows = (db.execute(sql, [_OPEN, _CLOSE, one]).fetchone() for one in strictest_first)
        start, marked = next(filter(None, rows), (0, ""))
    found = re.finditer(f"{_OPEN}(.*?){_CLOSE}", marked.replace(SPACER, ""))
    return [(start + one.start() - 2 * before, one[1].lower()) for before, one in enumerate(found)]


def _pieces(word: str) -> list[str]:
    """Where no space tells the words apart, each pair of characters stands in for one."""
    if len(word) > 2 and re.match(f"[{UNSPACED}]", word):
        return [word[at : at + 2] for at in range(len(word) - 1)]
    return [word]


def _quoted(words: str) -> str:
    return f'"{spaced(words)}"'
