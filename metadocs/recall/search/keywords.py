"""Search by words: bm25 over the words of any text, each joined to the next by OR."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from metadocs.base.language import FILLER
from metadocs.base.text import both_ends
from metadocs.recall.cache import Cache
from metadocs.recall.search import spellings
from metadocs.recall.search.terms import is_unspaced, joined, parts, tokens

_QUERY_CHARS = 40_000
_MOST_WORDS = 300
# A longer query was pasted, so its last word is whole.
_TYPED_CHARS = 200
# Of title, tags, body and quotes.
_COLUMN_WEIGHTS = "4, 3, 1, 1"
# What FTS5 gives a word that is repeated without end: its k1 + 1.
_SATURATED = 2.2
# A small memory says little about how rare a word is.
_LEAST_ENTRIES = 30
# In an unspaced script, a pair that no entry has most likely lies across two words.
_ACROSS_WORDS = 0.2


@dataclass(slots=True)
class Match:
    # bm25, in units of a word that one entry alone has, so that it keeps its scale at any size.
    score: float = 0
    # The rarities of the query's words that the entry has, however often, and their number.
    weight: float = 0
    words: int = 0


class Matches(NamedTuple):
    by_key: dict[int, Match]
    words: list[str]
    # Of the whole query. No score reaches it.
    weight: float


def matches(cache: Cache, text: str) -> Matches:
    """Every entry that has a word of the text."""
    words = _words_of(text)
    entries = cache.rows("SELECT count(*) FROM entries")[0][0]
    found: dict[int, Match] = {}
    total = 0.0
    for word in words:
        strengths = _strengths(cache, word, entries)
        rarity = _rarity(len(strengths), entries)
        if not strengths and is_unspaced(word[0]):
            rarity = _ACROSS_WORDS
        total += rarity
        for key, strength in strengths:
            match = found.get(key) or found.setdefault(key, Match())
            match.score += rarity * strength
            match.weight += rarity
            match.words += 1
    return Matches(found, words, total)


def in_heading(cache: Cache, key: int, words: Collection[str]) -> int:
    """How many of the words are in the entry's title or tags."""
    sql = "SELECT 1 FROM words WHERE words MATCH ? AND rowid = ?"
    return sum(bool(cache.rows(sql, [f'{{title tags}}: "{word}"', key])) for word in words)


def starting_with(cache: Cache, text: str) -> set[int]:
    """The entries that have every word of the text, of which the last may be unfinished."""
    words = [part for token in tokens(text[:_TYPED_CHARS]) for part in parts(token)]
    if not words or len(text) > _TYPED_CHARS:
        return set()
    spellings.catch_up(cache)
    found = _holders(cache, "spellings", f'"{words[-1]}"*')
    for word in set(words[:-1]) - FILLER:
        found &= _holders(cache, "words", f'"{word}"')
    return found


def _words_of(text: str) -> list[str]:
    """They hold only letters and digits, so no text is FTS5 syntax."""
    found: list[str] = []
    for token in dict.fromkeys(tokens(both_ends(text, _QUERY_CHARS))):
        found += parts(token)
        if len(parts(token)) > 1 and not is_unspaced(token[0]):
            found.append(joined(token))
    words = list(dict.fromkeys([word for word in found if word not in FILLER] or found))
    # A long log says what went wrong at one of its ends.
    del words[_MOST_WORDS // 2 : -_MOST_WORDS // 2]
    return words


def _strengths(cache: Cache, word: str, entries: int) -> list[tuple[int, float]]:
    """For each entry that has the word, how much it is about it, from 0 to 1.

    FTS5's own idf is divided out, since it is nil for a word that half of the entries have.
    """
    sql = f"SELECT rowid, -bm25(words, {_COLUMN_WEIGHTS}) FROM words WHERE words MATCH ?"
    rows = cache.rows(sql, [f'"{word}"'])
    odds = (entries - len(rows) + 0.5) / (len(rows) + 0.5)
    idf = math.log(odds) if odds > 1 else 1e-6
    return [(key, min(score / idf / _SATURATED, 1)) for key, score in rows]


def _rarity(holders: int, entries: int) -> float:
    """Lucene's idf, scaled to be 1 for a word that one entry has, or none."""
    entries = max(entries, holders, _LEAST_ENTRIES) + 1
    return math.log(entries / (max(holders, 1) + 0.5)) / math.log(entries / 1.5)


def _holders(cache: Cache, table: str, expression: str) -> set[int]:
    sql = f"SELECT rowid FROM {table} WHERE {table} MATCH ?"
    return {key for (key,) in cache.rows(sql, [expression])}
